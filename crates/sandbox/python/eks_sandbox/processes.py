"""Child processes that cannot outlive the process that started them."""

import functools
import socket
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from . import reaper


@functools.cache
def _reaper() -> subprocess.Popen[bytes]:
    command = [sys.executable, "-m", reaper.__name__]
    return subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, start_new_session=True)


def _tell_reaper(line: str) -> None:
    pipe = _reaper().stdin
    assert pipe is not None
    pipe.write(f"{line}\n".encode())


class Child(subprocess.Popen[str]):
    """A process that is ended, with all it started, by `stop`, by leaving its `with` block, or by our own end."""

    def __init__(self, command: Sequence[str | Path], **options: Any) -> None:
        defaults: dict[str, Any] = {"stdin": subprocess.DEVNULL, "start_new_session": True, "text": True}
        super().__init__(command, **(defaults | options))
        _tell_reaper(f"+{self.pid}")

    def stop(self) -> None:
        reaper.kill_family(self.pid)
        self.wait()
        _tell_reaper(f"-{self.pid}")

    def __exit__(self, *error: Any) -> None:
        self.stop()
        super().__exit__(*error)


def free_port() -> int:
    """A loopback port for a server that cannot pick its own."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])
