"""Runs a Python project for the engine as an inline program of the Automation API.

Usage: python_host.py SDK_FOLDER [FLAGS...] ENGINE_ADDRESS. It stands in for `pulumi-language-python`.
"""

import os
import runpy
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import grpc
from pulumi.automation._server import LanguageServer
from pulumi.runtime.proto import language_pb2_grpc


class Host(LanguageServer):
    def __init__(self) -> None:
        super().__init__(self._run_project)

    def Run(self, request: Any, context: Any) -> Any:
        os.chdir(request.info.program_directory)
        self._entry_point = os.path.abspath(request.info.entry_point)
        # An inline program finds the engine's address among its arguments.
        request.args[:] = [sys.argv[-1]]
        return super().Run(request, context)  # type: ignore[no-untyped-call]

    def _run_project(self) -> None:
        sys.path.insert(0, os.getcwd())
        runpy.run_path(self._entry_point, run_name="__main__")


def main() -> None:
    # Last, so that SDKs on PYTHONPATH win.
    sys.path.append(sys.argv[1])
    server = grpc.server(ThreadPoolExecutor(4))
    language_pb2_grpc.add_LanguageRuntimeServicer_to_server(Host(), server)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    print(port, flush=True)
    with suppress(KeyboardInterrupt):
        sys.stdin.read()
    # The engine is done or gone, and the program's threads may still be waiting for it.
    os._exit(0)


if __name__ == "__main__":
    main()
