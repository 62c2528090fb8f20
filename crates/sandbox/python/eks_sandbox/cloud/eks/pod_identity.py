"""Pod Identity associations."""

from ..errors import require
from ..region import Json, Region, digest
from .api import operation
from .state import Cluster, cluster_of, new_id, picked


def _check(region: Region, association: Json) -> None:
    role = association["roleArn"]
    region.require_role(role)
    trust = str(region.call("iam", "get_role", RoleName=role.rsplit("/", 1)[-1])["Role"]["AssumeRolePolicyDocument"])
    trusted = all(word in trust for word in ("pods.eks.amazonaws.com", "sts:AssumeRole", "sts:TagSession"))
    require(trusted, f"The trust policy of {role} must let pods.eks.amazonaws.com assume it and tag the session")
    require(not association.get("policy") or association["disableSessionTags"], "A policy needs disableSessionTags")


def associate(region: Region, cluster: Cluster, request: Json) -> Json:
    account = picked(request, "namespace", "serviceAccount")
    taken = any(picked(other, *account) == account for other in cluster.identities.values())
    require(not taken, f"The service account {request['serviceAccount']} has an association", "ResourceInUseException")
    association_id = f"a-{digest(new_id(), 17)}"
    association = {
        "clusterName": cluster.name,
        "associationId": association_id,
        "associationArn": region.arn(f"podidentityassociation/{cluster.name}/{association_id}"),
        "disableSessionTags": False,
    } | request
    _check(region, association)
    return cluster.identities.add(association_id, association)


@operation
def create_pod_identity_association(region: Region, request: Json) -> Json:
    return {"association": associate(region, cluster_of(region, request), request)}


@operation
def describe_pod_identity_association(region: Region, request: Json) -> Json:
    return {"association": cluster_of(region, request).identities[request["associationId"]]}


@operation
def list_pod_identity_associations(region: Region, request: Json) -> Json:
    wanted = picked(request, "namespace", "serviceAccount")
    associations = cluster_of(region, request).identities.values()
    return {"associations": [found for found in associations if picked(found, *wanted) == wanted]}


@operation
def update_pod_identity_association(region: Region, request: Json) -> Json:
    association = cluster_of(region, request).identities[request["associationId"]]
    _check(region, association | request)
    association |= request
    return {"association": association}


@operation
def delete_pod_identity_association(region: Region, request: Json) -> Json:
    return {"association": cluster_of(region, request).identities.remove(request["associationId"])}
