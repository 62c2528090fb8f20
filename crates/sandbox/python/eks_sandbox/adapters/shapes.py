"""The type of a Terraform value, with the name that Pulumi gives each attribute."""

import json
from dataclasses import dataclass, field
from typing import Any

from . import names, tfplugin


@dataclass
class Shape:
    kind: str
    """`string`, `number`, `bool`, `dynamic`, `list`, `set`, `map` or `object`."""
    element: "Shape | None" = None
    fields: "dict[str, Field]" = field(default_factory=dict)
    """An object's attributes and blocks, by their Terraform names."""
    single: bool = False
    """A list or set that Pulumi shows as its one item."""

    @property
    def item(self) -> "Shape":
        assert self.element is not None
        return self.element

    @property
    def is_sequence(self) -> bool:
        return self.kind in ("list", "set")


@dataclass
class Field:
    name: str
    """The name in Pulumi."""
    shape: Shape
    required: bool = False
    settable: bool = True
    computed: bool = False
    block: bool = False


def block_shape(block: Any, path: str) -> Shape:
    """The shape of a block of the provider's schema. `path` starts with the resource's name."""
    fields = {}
    for attribute in block.attributes:
        shape = _type_shape(json.loads(attribute.type), f"{path}.{attribute.name}")
        settable = attribute.required or attribute.optional
        fields[attribute.name] = Field("", shape, attribute.required, settable, attribute.computed)
    for nested in block.blocks:
        inner = f"{path}.{nested.name}"
        shape = block_shape(nested.block, inner)
        if kind := {tfplugin.NESTING_LIST: "list", tfplugin.NESTING_SET: "set"}.get(nested.nesting):
            shape = Shape(kind, shape, single=nested.max_items == 1 or names.is_single(inner))
        fields[nested.name] = Field("", shape, required=nested.min_items > 0, block=True)
    return _object(fields)


def _type_shape(described: Any, path: str) -> Shape:
    if isinstance(described, str):
        return Shape(described)
    kind, inner = described[:2]
    if kind == "object":
        return _object({name: Field("", _type_shape(member, f"{path}.{name}")) for name, member in inner.items()})
    return Shape(kind, _type_shape(inner, path), single=kind != "map" and names.is_single(path))


def _object(fields: dict[str, Field]) -> Shape:
    for name, member in fields.items():
        inflect = member.shape.is_sequence and not member.shape.single and names.plural(name) not in fields
        member.name = names.camel(names.plural(name) if inflect else name)
    return Shape("object", fields=fields)
