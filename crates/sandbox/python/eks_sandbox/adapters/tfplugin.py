"""The messages of Terraform's plugin protocol 5, with only the fields that the adapter uses."""

from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

# Fields are `name=number:type`, and a `*` before the type means repeated.
_MESSAGES = {
    "Value": "msgpack=1:bytes",
    "Step": "attribute=1:string key=2:string index=3:int64",
    "Path": "steps=1:*Step",
    "Diagnostic": "severity=1:int64 summary=2:string detail=3:string path=4:Path",
    "Attribute": "name=1:string type=2:bytes required=4:bool optional=5:bool computed=6:bool",
    "NestedBlock": "name=1:string block=2:Block nesting=3:int64 min_items=4:int64 max_items=5:int64",
    "Block": "attributes=2:*Attribute blocks=3:*NestedBlock",
    "Schema": "block=2:Block",
    "NamedSchema": "name=1:string schema=2:Schema",
    "GetSchemaRequest": "",
    "GetSchemaResponse": "provider=1:Schema resources=2:*NamedSchema data_sources=3:*NamedSchema "
    "diagnostics=4:*Diagnostic",
    "ConfigureRequest": "terraform_version=1:string config=2:Value",
    "ConfigureResponse": "diagnostics=1:*Diagnostic",
    "ValidateResourceTypeConfigRequest": "type_name=1:string config=2:Value",
    "ValidateResourceTypeConfigResponse": "diagnostics=1:*Diagnostic",
    "PlanResourceChangeRequest": "type_name=1:string prior=2:Value proposed=3:Value config=4:Value private=5:bytes",
    "PlanResourceChangeResponse": "state=1:Value requires_replace=2:*Path private=3:bytes diagnostics=4:*Diagnostic",
    "ApplyResourceChangeRequest": "type_name=1:string prior=2:Value planned=3:Value config=4:Value private=5:bytes",
    "ApplyResourceChangeResponse": "state=1:Value private=2:bytes diagnostics=3:*Diagnostic",
    "ReadResourceRequest": "type_name=1:string state=2:Value private=3:bytes",
    "ReadResourceResponse": "state=1:Value diagnostics=2:*Diagnostic private=3:bytes",
    "Imported": "state=2:Value private=3:bytes",
    "ImportResourceStateRequest": "type_name=1:string id=2:string",
    "ImportResourceStateResponse": "imported=1:*Imported diagnostics=2:*Diagnostic",
    "ReadDataSourceRequest": "type_name=1:string config=2:Value",
    "ReadDataSourceResponse": "state=1:Value diagnostics=2:*Diagnostic",
}

SEVERITY_ERROR = 1
NESTING_LIST, NESTING_SET = 2, 3


def _build() -> descriptor_pool.DescriptorPool:
    file = descriptor_pb2.FileDescriptorProto(name="tfplugin5.proto", package="tfplugin5")
    for message_name, fields in _MESSAGES.items():
        described = file.message_type.add(name=message_name)
        for text in fields.split():
            name, number, kind = text.replace("=", ":").split(":")
            field = described.field.add(name=name, number=int(number))
            field.label = field.LABEL_REPEATED if kind.startswith("*") else field.LABEL_OPTIONAL
            if (kind := kind.lstrip("*")) in _MESSAGES:
                field.type, field.type_name = field.TYPE_MESSAGE, f".tfplugin5.{kind}"
            else:
                field.type = getattr(field, f"TYPE_{kind.upper()}")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return pool


_POOL = _build()


def message(name: str) -> Any:
    """The class of a message."""
    return message_factory.GetMessageClass(_POOL.FindMessageTypeByName(f"tfplugin5.{name}"))
