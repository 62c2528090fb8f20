"""The views of the plugin's schema that the generator is given."""

import re
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import unquote

Json = dict[str, Any]

_FOREIGN = re.compile(r"/(\w+)/v([\d.]+)/schema\.json#/(\w+)/?(.*)")
_IDENTIFIED = "#/types/eks:index:Identified"
_BRIDGED = {"compatibility": "tfbridge20"}
_KUBERNETES = {"compatibility": "kubernetes20"}
_STORAGE = {"storage.k8s.io/v1": "storage/v1"}
# How each package's own SDKs name their modules and types.
_CONVENTIONS: dict[str, Json] = {
    "aws": {
        "meta": {"moduleFormat": "(.*)(?:/[^/]*)"},
        "language": {"nodejs": _BRIDGED, "python": _BRIDGED},
    },
    "kubernetes": {
        "language": {
            "nodejs": _KUBERNETES | {"moduleToPackage": _STORAGE},
            "python": _KUBERNETES | {"moduleNameOverrides": _STORAGE},
        },
    },
}


def _references(node: Any) -> Iterator[str]:
    if isinstance(node, dict):
        if "$ref" in node:
            yield node["$ref"]
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from _references(child)


def _with_unions(node: Any, change: Callable[[Json], Json]) -> Any:
    """A copy in which every union has gone through `change`."""
    if isinstance(node, list):
        return [_with_unions(child, change) for child in node]
    if not isinstance(node, dict):
        return node
    copy = {key: _with_unions(child, change) for key, child in node.items()}
    return change(copy) if "oneOf" in copy else copy


def dependencies(schema: Json) -> list[Json]:
    """Outlines of the packages that the schema refers to. Generated code needs their names, not their properties."""
    packages: dict[str, Json] = {}
    for found in filter(None, map(_FOREIGN.fullmatch, _references(schema))):
        name, version, section, token = found.groups()
        outline = packages.setdefault(name, {"name": name, "version": version, **_CONVENTIONS[name]})
        if token:
            outline.setdefault(section, {})[unquote(token)] = {"type": "object"}
    return list(packages.values())


def for_outputs(schema: Json) -> Json:
    """The schema, with only the resource where an input also takes its id.

    `ClusterNodeGroupOptions` is both an input and a part of `core`, and programs read properties of its resources.
    """

    def narrow(union: Json) -> Json:
        if _IDENTIFIED not in _references(union["oneOf"]):
            return union
        resource: Json = union["oneOf"][0]
        return {key: value for key, value in union.items() if key != "oneOf"} | resource

    narrowed: Json = _with_unions(schema, narrow)
    return narrowed


def with_settings(schema: Json, language: str, settings: Json) -> Json:
    """The schema, with more settings for one language's generator."""
    return schema | {"language": {language: schema["language"][language] | settings}}
