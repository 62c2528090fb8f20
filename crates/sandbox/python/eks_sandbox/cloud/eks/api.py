"""EKS's wire format, taken from botocore's model of the API."""

import functools
import json
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote

import botocore.session
from botocore import xform_name
from werkzeug import Request, Response

from ..errors import AwsError
from ..region import Json, Region

Handler = Callable[[Region, Json], Json]
_handlers: dict[str, Handler] = {}


def operation(handler: Handler) -> Handler:
    """Makes a function answer the operation of its name: `create_cluster` answers `CreateCluster`."""
    _handlers[handler.__name__] = handler
    return handler


@functools.cache
def _routes() -> list[tuple[re.Pattern[str], Any]]:
    model = botocore.session.Session().get_service_model("eks")
    routes = []
    for described in map(model.operation_model, model.operation_names):
        path = re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", described.http["requestUri"])
        routes.append((re.compile(f"{described.http['method']} {path}"), described))
    return routes


def parse(request: Request) -> tuple[str, Json]:
    """The operation's name, and its parameters from the path, the query and the body."""
    line = f"{request.method} {request.environ['RAW_URI'].split('?')[0]}"
    for pattern, described in _routes():
        if found := pattern.fullmatch(line):
            parameters = json.loads(request.get_data() or "{}")
            parameters.pop("clientRequestToken", None)
            for name, shape in described.input_shape.members.items():
                location, wire_name = shape.serialization.get("location"), shape.serialization.get("name", name)
                if location == "uri":
                    parameters[name] = unquote(found[wire_name])
                elif location == "querystring" and (given := request.args.getlist(wire_name)):
                    parameters[name] = given if shape.type_name == "list" else given[0]
            return described.name, parameters
    raise AwsError("UnknownOperationException", f"EKS has no operation at {line}")


def answer(region: Region, action: str, parameters: Json) -> Response:
    handler = _handlers.get(xform_name(action))
    if handler is None:
        raise AwsError("UnknownOperationException", f"the sandbox's EKS does not emulate {action}")
    return Response(json.dumps(handler(region, parameters)), content_type="application/json")
