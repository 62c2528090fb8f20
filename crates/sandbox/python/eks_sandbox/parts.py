"""Where `cargo sandbox` put the programs and SDKs that it installed."""

import os
from pathlib import Path

CRATE = Path(__file__).resolve().parents[2]


def part(name: str) -> Path:
    """The location of a part, such as `pulumi` or `node-sdks`."""
    found = optional_part(name)
    if found is None:
        raise SystemExit(f"error: the sandbox's `{name}` is not set up. Start this through `cargo sandbox`.")
    return found


def optional_part(name: str) -> Path | None:
    """The location of a part that only some runs need."""
    location = os.environ.get("SANDBOX_" + name.upper().replace("-", "_"))
    return Path(location) if location else None
