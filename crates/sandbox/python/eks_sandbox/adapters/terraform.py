"""Running terraform-provider-aws, the code that the real `aws` plugin wraps."""

import functools
import json
import os
import subprocess
import threading
from collections import defaultdict
from typing import Any

import grpc

from .. import credentials
from ..parts import part
from ..processes import Child
from . import tfplugin, values
from .protocol import MESSAGE_LIMITS, Properties, Refused
from .shapes import Shape, block_shape

_HANDSHAKE = {
    "TF_PLUGIN_MAGIC_COOKIE": "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
    "PLUGIN_PROTOCOL_VERSIONS": "5",
}
_QUIET = dict.fromkeys(("TF_LOG_SDK", "TF_LOG_PROVIDER", "TF_LOG_PROVIDER_AWS", "TF_LOG_AWS_BASE"), "off")
# The setting of the provider's own replayed tests. Outside them it replays nothing, and only drops the pauses between
# two polls. Our AWS is consistent at once, so there is nothing to wait for.
_NO_PAUSES = {"VCR_MODE": "REPLAY_ONLY", "VCR_PATH": os.devnull}


class Provider:
    """One provider process."""

    def __init__(self, env: dict[str, str]) -> None:
        binary = next(part("servers").glob("plugins/**/terraform-provider-aws*"))
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self._child = Child([binary], env=env | _HANDSHAKE | _QUIET | _NO_PAUSES | {"GOGC": "200"}, **options)
        greeting = self._child.stdout.readline() if self._child.stdout else ""
        if "|unix|" not in greeting:
            raise Refused(f"{binary} did not start")
        self._channel = grpc.insecure_channel(f"unix:{greeting.split('|')[3]}", options=MESSAGE_LIMITS)

    def ask(self, method: str, **fields: Any) -> Any:
        """Makes a call, and leaves the reply's diagnostics to the caller."""
        request = tfplugin.message(f"{method}Request")(**fields)
        reply = self._channel.unary_unary(f"/tfplugin5.Provider/{method}")(request.SerializeToString())
        return tfplugin.message(f"{method}Response").FromString(reply)

    def call(self, method: str, **fields: Any) -> Any:
        """Makes a call that must succeed."""
        reply = self.ask(method, **fields)
        if failures := errors(reply):
            raise Refused("; ".join(failures))
        return reply

    def stop(self) -> None:
        self._channel.close()
        self._child.stop()


def errors(reply: Any) -> list[str]:
    def text(diagnostic: Any) -> str:
        path = ".".join(step.attribute for step in diagnostic.path.steps if step.attribute)
        return ": ".join(filter(None, [path, diagnostic.summary, diagnostic.detail]))

    return [text(found) for found in reply.diagnostics if found.severity == tfplugin.SEVERITY_ERROR]


class Schemas:
    """The provider's own description of its configuration, resources and data sources."""

    def __init__(self) -> None:
        cached = part("servers") / "terraform-provider-aws.schema"
        if not cached.exists():
            provider = Provider({})
            draft = cached.with_suffix(f".{os.getpid()}")
            draft.write_bytes(provider.call("GetSchema").SerializeToString())
            draft.replace(cached)
            provider.stop()
        described = tfplugin.message("GetSchemaResponse").FromString(cached.read_bytes())
        self.config = block_shape(described.provider.block, "provider")
        self._blocks = {entry.name: entry.schema.block for entry in described.resources}
        self._blocks |= {f"data.{entry.name}": entry.schema.block for entry in described.data_sources}
        self._shapes: dict[str, Shape] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._blocks

    def shape(self, name: str) -> Shape:
        """The shape of `aws_vpc`, or of `data.aws_vpc`."""
        if name not in self._shapes:
            self._shapes[name] = block_shape(self._blocks[name], name)
        return self._shapes[name]


_loading = threading.Lock()
_load_schemas = functools.cache(Schemas)


def schemas() -> Schemas:
    with _loading:
        return _load_schemas()


class ProviderPool:
    """Keeps one configured process for each account and configuration, across Pulumi commands."""

    def __init__(self, endpoint: str) -> None:
        self._endpoint = endpoint
        self._running: dict[str, dict[str, Provider]] = defaultdict(dict)
        self._locks: dict[str, threading.Lock] = defaultdict(threading.Lock)

    def get(self, account: str, config: Properties) -> Provider:
        key = json.dumps(config, sort_keys=True)
        with self._locks[account]:
            if key not in self._running[account]:
                self._running[account][key] = self._start(account, config)
            return self._running[account][key]

    def stop(self, account: str) -> None:
        with self._locks[account]:
            for provider in self._running.pop(account, {}).values():
                provider.stop()

    def _start(self, account: str, config: Properties) -> Provider:
        # A long answer can be lost on a busy machine (see `listener`). The default of 25 tries would hide a crash.
        fixed = {"skipMetadataApiCheck": True, "s3UsePathStyle": True, "maxRetries": 3}
        packed = values.pack(values.to_terraform(config | fixed, schemas().config))
        provider = Provider(credentials.environment(self._endpoint, account))
        try:
            provider.call("Configure", terraform_version="1.12.0", config=packed)
        except Refused:
            provider.stop()
            raise
        return provider
