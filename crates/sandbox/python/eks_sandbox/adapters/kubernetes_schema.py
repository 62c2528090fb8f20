"""The `kubernetes` package schema: loosely typed, since the API server judges each object."""

from .protocol import Properties

_ANY = {"$ref": "pulumi.json#/Any"}
_KINDS = {
    "apps/v1:DaemonSet": "spec",
    "apps/v1:Deployment": "spec",
    "core/v1:ConfigMap": "data binaryData immutable",
    "core/v1:Namespace": "spec",
    "core/v1:ServiceAccount": "automountServiceAccountToken",
    "storage.k8s.io/v1:StorageClass": """provisioner parameters reclaimPolicy volumeBindingMode allowVolumeExpansion
        allowedTopologies mountOptions""",
}
_MODULES = {"storage.k8s.io/v1": "storage/v1"}


def package_schema() -> Properties:
    text = {"type": "string"}
    text_map = {"type": "object", "additionalProperties": text}
    metadata = {"name": text, "namespace": text, "uid": text, "labels": text_map, "annotations": text_map}
    common = {"apiVersion": text, "kind": text, "metadata": {"$ref": "#/types/kubernetes:meta%2Fv1:ObjectMeta"}}
    resources = {}
    for kind, fields in _KINDS.items():
        properties = common | dict.fromkeys(fields.split(), _ANY)
        for variant in ("", "Patch"):
            resources[f"kubernetes:{kind}{variant}"] = {"inputProperties": properties, "properties": properties}
    mode = {"compatibility": "kubernetes20"}
    return {
        "name": "kubernetes",
        "language": {
            "nodejs": mode | {"moduleToPackage": _MODULES},
            "python": mode | {"moduleNameOverrides": _MODULES},
        },
        "provider": {"inputProperties": {"kubeconfig": text, "enableConfigMapMutable": {"type": "boolean"}}},
        "resources": resources,
        "types": {"kubernetes:meta/v1:ObjectMeta": {"type": "object", "properties": metadata}},
    }
