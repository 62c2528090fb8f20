"""The HTTP server in front of the gateway.

The AWS SDK for Go closes a connection whose answer arrives before it has noticed the end of its own request, and
loses what it has not read by then. So connections stay open, and an answer is sent in one piece.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from werkzeug import Response


@dataclass
class Message:
    """A request as it arrived."""

    method: str
    path: str
    headers: dict[str, str]
    data: bytes


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


def listen(answer: Callable[[Message], Response]) -> str:
    """Serves on a loopback port for as long as the process lives, and returns the address."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True
        wbufsize = 1 << 20

        def do_GET(self) -> None:
            data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            response = answer(Message(self.command, self.path, dict(self.headers), data))
            self.send_response_only(response.status_code)
            response.content_length = len(response.get_data())
            for name, value in response.headers:
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(response.get_data())

        do_DELETE = do_HEAD = do_PATCH = do_POST = do_PUT = do_GET

    server = _Server(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"
