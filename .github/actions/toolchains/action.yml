name: Toolchains
description: Installs the languages that the tests and the SDK build need.

runs:
  using: composite
  steps:
    - run: rustup toolchain install stable --no-self-update --component clippy,rustfmt && rustup default stable
      shell: bash
    - uses: mamba-org/setup-micromamba@v2
      with:
        init-shell: none
    - uses: actions/setup-go@v6
      with:
        go-version: stable
        cache: false
    - uses: actions/setup-node@v5
      with:
        node-version: 22
    - uses: actions/setup-python@v6
      with:
        python-version: "3.12"
