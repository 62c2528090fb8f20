"""The client's side of the control socket. The server keeps what was asked for until the connection closes.

Run as a program, this is the `aws` or `kubernetes` plugin: it leases an adapter and prints its port.
It imports little, since the engine starts it many times.
"""

import json
import select
import socket
import sys


class Lease:
    """One request to the server, and the lifetime of its result."""

    def __init__(self, control: str, kind: str, **arguments: object) -> None:
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.connect(control)
        self.socket.sendall(json.dumps({"kind": kind, **arguments}).encode() + b"\n")
        self._lines = self.socket.makefile()
        self.granted = self.receive()

    def receive(self) -> dict[str, str]:
        message: dict[str, str] = json.loads(self._lines.readline() or '{"error": "the sandbox has stopped"}')
        if "error" in message:
            raise RuntimeError(message["error"])
        return message

    def close(self) -> None:
        """Gives the lease back, and waits until the server has let go of it."""
        self.socket.shutdown(socket.SHUT_WR)
        self._lines.read()
        self._lines.close()
        self.socket.close()


def serve_plugin(control: str, account: str, package: str, version: str) -> None:
    lease = Lease(control, "adapter", account=account, package=package, version=version)
    print(lease.granted["port"], flush=True)
    # The engine holds our standard input and never writes to it, so it is readable once the engine is gone.
    select.select([sys.stdin, lease.socket], [], [])


if __name__ == "__main__":
    try:
        serve_plugin(*sys.argv[1:5])
    except KeyboardInterrupt:
        sys.exit(0)
