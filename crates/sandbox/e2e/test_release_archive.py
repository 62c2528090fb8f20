"""`scripts/release.sh` packs the binaries under test, in place of a release build, and Pulumi installs the result."""

import hashlib
import os
import shutil
import subprocess
import tarfile
import tomllib

from harness import CLI, PLUGIN, REPOSITORY

VERSION = tomllib.loads((REPOSITORY / "Cargo.toml").read_text())["workspace"]["package"]["version"]


def release(checkout):
    """Runs the script in a checkout that has the binaries already, with a `cargo` that does everything but build."""
    for file, folder in [
        (REPOSITORY / "scripts/release.sh", "scripts"),
        (REPOSITORY / "LICENSE", "."),
        (PLUGIN, "target/release"),
        (CLI, "target/release"),
    ]:
        (checkout / folder).mkdir(parents=True, exist_ok=True)
        shutil.copy(file, checkout / folder)
    cargo = checkout / "cargo"
    cargo.write_text(f'#!/bin/sh\n[ "$1" = build ] && exit\ncd "{REPOSITORY}" && exec "{shutil.which("cargo")}" "$@"\n')
    cargo.chmod(0o755)
    env = os.environ | {"PATH": f"{checkout}{os.pathsep}{os.environ['PATH']}", "CARGO_TARGET_DIR": "target"}
    return checkout / subprocess.check_output([checkout / "scripts/release.sh"], env=env, text=True).strip()


def test_the_archive_installs_and_deploys_the_quickstart(sandbox, tmp_path):
    archive = release(tmp_path / "checkout")
    system = os.uname()
    architecture = {"x86_64": "amd64", "aarch64": "arm64"}.get(system.machine, system.machine)
    assert archive.name == f"pulumi-resource-eks-v{VERSION}-{system.sysname.lower()}-{architecture}.tar.gz"
    with tarfile.open(archive) as packed:
        assert packed.getnames() == ["pulumi-resource-eks", "pulumi-eks", "LICENSE"]
    checksum = archive.with_name(f"{archive.name}.sha256").read_text()
    assert checksum.split() == [hashlib.sha256(archive.read_bytes()).hexdigest(), archive.name]

    sandbox.use_plugin(None)
    stack = sandbox.project("examples/quickstart")
    stack.pulumi("plugin", "install", "resource", "eks", VERSION, "--file", str(archive))
    stack.up()
    assert [group["status"] for group in sandbox.node_groups()] == ["ACTIVE"]
