"""What Terraform's core does around a provider's plan: proposing a new state, and reading off the changes."""

import json
from collections.abc import Iterator
from typing import Any

from .protocol import UNKNOWN
from .shapes import Shape


def proposed_state(config: Any, prior: Any, shape: Shape) -> Any:
    """The configuration, with the computed attributes that it leaves unset taken from the prior state."""
    if config in (None, UNKNOWN) or prior is None:
        return config
    if shape.kind == "list":
        return [proposed_state(item, prior[i] if i < len(prior) else None, shape.item) for i, item in enumerate(config)]
    if shape.kind == "set":
        return [_proposed_member(item, prior, shape.item) for item in config]
    proposed = {}
    for name, field in shape.fields.items():
        if field.block:
            proposed[name] = proposed_state(config[name], prior[name], field.shape)
        else:
            proposed[name] = prior[name] if field.computed and config[name] is None else config[name]
    return proposed


def _proposed_member(config: Any, priors: list[Any], shape: Shape) -> Any:
    """A set's member continues the prior member that it differs from in computed attributes only."""
    for prior in priors:
        proposed = proposed_state(config, prior, shape)
        if _canonical(proposed, shape) == _canonical(prior, shape):
            return proposed
    return config


def _canonical(value: Any, shape: Shape) -> Any:
    """A form in which equal values compare equal: null, empty and false are alike, and sets have no order."""
    if not value or value == UNKNOWN:
        return value or None
    if shape.is_sequence:
        items = [_canonical(item, shape.item) for item in value]
        if shape.kind == "set":
            items.sort(key=lambda item: json.dumps(item, sort_keys=True))
        return items if any(items) else None
    if shape.kind == "object":
        members = {name: _canonical(value[name], field.shape) for name, field in shape.fields.items()}
        return {name: member for name, member in members.items() if member is not None} or None
    return value


def changes(
    prior: Any, planned: Any, shape: Shape, forcing: list[list[str]], path: str = ""
) -> Iterator[tuple[str, bool]]:
    """The Pulumi paths that differ, each with whether it is on one of the `forcing` paths of attribute names."""
    if _canonical(prior, shape) == _canonical(planned, shape):
        return
    comparable = prior and planned and planned != UNKNOWN
    if comparable and shape.single:
        yield from changes(prior[0], planned[0], shape.item, forcing, path)
    elif comparable and shape.kind == "object":
        for name, field in shape.fields.items():
            if field.settable and name != "id":
                below = [steps[1:] for steps in forcing if steps[:1] == [name] or not steps]
                yield from changes(prior[name], planned[name], field.shape, below, f"{path}.{field.name}".lstrip("."))
    else:
        yield path, bool(forcing)
