"""Prints what the `pulumi_eks` on the path offers: modules, classes, parameters, results, keys and enum values."""

import enum
import inspect
import json

import pulumi_eks


def returned(function):
    return inspect.get_annotations(function).get("return")


def members(cls):
    if issubclass(cls, enum.Enum):
        yield from (f".{name}={member.value}" for name, member in cls.__members__.items())
        return
    yield from (f"[{key}]" for key in inspect.get_annotations(cls))
    for name, member in vars(cls).items():
        if name in ("__init__", "_internal_init") or not name.startswith("_"):
            yield f".{name}"
            if isinstance(member, property) and member.fset is None:
                yield f".{name} -> {returned(member.fget)}"
            elif inspect.isfunction(member):
                yield f".{name} -> {returned(member)}"
                for parameter in inspect.signature(member).parameters.values():
                    yield f".{name}({parameter.name})"
                    if parameter.default is not parameter.empty:
                        yield f".{name}({parameter.name}) is optional"
            elif inspect.isclass(member):
                yield from (f".{name}{inner}" for inner in members(member))


def names(module):
    for name, value in vars(module).items():
        if name.startswith("_"):
            continue
        if inspect.ismodule(value) and value.__name__.startswith(f"{module.__name__}."):
            yield value.__name__
            if name == "outputs":
                yield from names(value)
        elif inspect.isclass(value) and value.__module__.startswith(module.__name__):
            yield from (f"{module.__name__}.{name}{member}" for member in ["", *members(value)])


print(json.dumps(list(names(pulumi_eks))))
