"""Our own `.proto` files against the descriptors in Pulumi's Python package."""

import subprocess
import sys

import pytest
from google.protobuf import descriptor_pb2, descriptor_pool
from google.protobuf.descriptor import FieldDescriptor
from pulumi.runtime.proto import alias_pb2, engine_pb2, errors_pb2, provider_pb2, resource_pb2

from harness import REPOSITORY

PROTO = REPOSITORY / "crates/pulumi-component/proto"
PULUMI_FILES = [module.DESCRIPTOR for module in (alias_pb2, engine_pb2, errors_pb2, provider_pb2, resource_pb2)]
# Older engines, the sandbox's among them, still send this result.
RETIRED = {("SKIP", 2)}


def compiled(name, tmp_path):
    target = tmp_path / "descriptors"
    flags = [f"--proto_path={PROTO}", f"--descriptor_set_out={target}", "--include_imports"]
    subprocess.run([sys.executable, "-m", "grpc_tools.protoc", *flags, name], check=True)
    pool = descriptor_pool.DescriptorPool()
    for file in descriptor_pb2.FileDescriptorSet.FromString(target.read_bytes()).file:
        pool.Add(file)
    return pool.FindFileByName(name)


def differences(ours, theirs):
    """Where a message of ours would be written or read otherwise than Pulumi's."""
    for field in ours.fields:
        other = theirs.fields_by_number.get(field.number)
        if other is None:
            yield f"{field.full_name} is not in Pulumi's message"
            continue
        opaque = (field.type, other.type) == (FieldDescriptor.TYPE_BYTES, FieldDescriptor.TYPE_MESSAGE)
        if (field.name, field.is_repeated) != (other.name, other.is_repeated) or not (
            opaque or field.type == other.type
        ):
            yield f"{field.full_name} is not {other.full_name}"
        elif other.has_presence and not other.message_type and not field.has_presence:
            yield f"{field.full_name} must be optional"
        elif field.message_type:
            yield from differences(field.message_type, other.message_type)
        elif field.enum_type and not numbers(field.enum_type) <= numbers(other.enum_type) | RETIRED:
            yield f"{field.full_name} has other values"


def numbers(enum):
    return {(value.name, value.number) for value in enum.values}


@pytest.mark.parametrize("name", sorted(file.name for file in PROTO.glob("*.proto")))
def test_our_calls_and_fields_are_pulumis(name, tmp_path):
    ours, pulumi = compiled(name, tmp_path), PULUMI_FILES[0].pool
    pairs = []
    for service in ours.services_by_name.values():
        for method in service.methods:
            other = pulumi.FindMethodByName(method.full_name)
            pairs += [(method.input_type, other.input_type), (method.output_type, other.output_type)]
    # Some messages travel inside a `bytes` field or an error's details.
    published = {name: found for file in PULUMI_FILES for name, found in file.message_types_by_name.items()}
    pairs += [(found, published[name]) for name, found in ours.message_types_by_name.items() if name in published]
    assert pairs
    assert sorted({difference for pair in pairs for difference in differences(*pair)}) == []
