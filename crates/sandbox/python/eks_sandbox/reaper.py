"""Ends the sandbox's processes once their owner is gone, even if it was killed.

Run as a program, it reads `+PID` and `-PID` lines, and at the end of its input kills what is still listed.
"""

import os
import sys
from contextlib import suppress

import psutil


def family(leader: int) -> list[psutil.Process]:
    """A process, its descendants, and the members of the session that it leads, which outlive it as orphans."""
    found = []
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):
            if pid == leader or os.getsid(pid) == leader:
                found += [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
    return list(dict.fromkeys(found))


def kill_family(leader: int) -> None:
    for process in family(leader):
        with suppress(psutil.Error):
            process.kill()


def main() -> None:
    leaders: set[int] = set()
    for line in sys.stdin:
        (leaders.add if line.startswith("+") else leaders.discard)(int(line[1:]))
    for leader in leaders:
        kill_family(leader)


if __name__ == "__main__":
    main()
