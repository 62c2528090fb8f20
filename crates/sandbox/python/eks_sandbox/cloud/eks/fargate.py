"""Fargate profiles."""

from ..errors import require
from ..region import Json, Region
from . import access
from .api import operation
from .cluster_rules import check_name, subnets_of
from .state import cluster_of, new_id


def _is_public(region: Region, subnet: Json) -> bool:
    in_vpc = [{"Name": "vpc-id", "Values": [subnet["VpcId"]]}]
    tables = region.call("ec2", "describe_route_tables", Filters=in_vpc)["RouteTables"]
    own = [
        table for table in tables if any(link.get("SubnetId") == subnet["SubnetId"] for link in table["Associations"])
    ]
    main = [table for table in tables if any(link.get("Main") for link in table["Associations"])]
    return any(route.get("GatewayId", "").startswith("igw-") for table in own or main for route in table["Routes"])


@operation
def create_fargate_profile(region: Region, request: Json) -> Json:
    cluster, name = cluster_of(region, request), request["fargateProfileName"]
    check_name(name, 100)
    require(not name.lower().startswith("eks-"), "The name of a Fargate profile cannot start with eks-")
    region.require_role(request["podExecutionRoleArn"])
    selectors = request.get("selectors", [])
    require(1 <= len(selectors) <= 5, "A Fargate profile has 1 to 5 selectors")
    for selector in selectors:
        require(selector.get("namespace"), "Every selector needs a namespace")
        require(len(selector.get("labels", {})) <= 5, "A selector can have at most 5 labels")
    vpc = cluster.data["resourcesVpcConfig"]
    subnets = request.get("subnets") or vpc["subnetIds"]
    for subnet in subnets_of(region, subnets, vpc["vpcId"]):
        require(not _is_public(region, subnet), f"Subnet {subnet['SubnetId']} is not a private subnet")
    arn = region.arn(f"fargateprofile/{cluster.name}/{name}/{new_id()}")
    profile = cluster.fargate_profiles.add(
        name, request | {"fargateProfileArn": arn, "subnets": subnets, "status": "ACTIVE"}
    )
    access.add_automatic_entry(region, cluster, request["podExecutionRoleArn"], "FARGATE_LINUX")
    return {"fargateProfile": profile}


@operation
def describe_fargate_profile(region: Region, request: Json) -> Json:
    return {"fargateProfile": cluster_of(region, request).fargate_profiles[request["fargateProfileName"]]}


@operation
def list_fargate_profiles(region: Region, request: Json) -> Json:
    return {"fargateProfileNames": list(cluster_of(region, request).fargate_profiles)}


@operation
def delete_fargate_profile(region: Region, request: Json) -> Json:
    profile = cluster_of(region, request).fargate_profiles.remove(request["fargateProfileName"])
    return {"fargateProfile": profile | {"status": "DELETING"}}
