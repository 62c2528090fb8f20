"""What EKS refuses in a cluster, new or changed."""

import re
from ipaddress import IPv4Network, ip_network

from ..errors import require
from ..region import Json, Region
from .state import minor
from .tags import check_tags

OFFERED_MINORS = range(32, 38)
DEFAULT_VERSION = "1.36"
MODES = ["CONFIG_MAP", "API_AND_CONFIG_MAP", "API"]

_PRIVATE = [IPv4Network(block) for block in ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16")]
_REFUSED_ZONE_IDS = {"use1-az3", "usw1-az2", "cac1-az3"}


def check_name(name: str, longest: int) -> None:
    valid = re.fullmatch(r"[0-9A-Za-z][\w-]*", name, re.ASCII) and len(name) <= longest
    require(valid, f"The name {name} must be 1 to {longest} letters, digits, hyphens and underscores")


def subnets_of(region: Region, ids: list[str], vpc: str | None = None) -> list[Json]:
    """The subnets, which must exist and share a VPC."""
    require(ids, "At least one subnet is required")
    subnets: list[Json] = region.call("ec2", "describe_subnets", SubnetIds=ids)["Subnets"]
    vpc = vpc or subnets[0]["VpcId"]
    require(all(subnet["VpcId"] == vpc for subnet in subnets), f"Subnets specified must belong to the VPC {vpc}")
    return subnets


def check_cluster(region: Region, cluster: Json) -> None:
    check_name(cluster["name"], 100)
    check_tags(cluster["tags"])
    require(minor(cluster["version"]) in OFFERED_MINORS, f"unsupported Kubernetes version {cluster['version']}")
    _check_placement(region, cluster["resourcesVpcConfig"], cluster["kubernetesNetworkConfig"])
    _check_endpoint(cluster["resourcesVpcConfig"])
    _check_auto_mode(cluster)
    for encryption in cluster.get("encryptionConfig", []):
        key = encryption["provider"]["keyArn"]
        require(f":kms:{region.name}:" in key, f"The key {key} must be in the cluster's region")
    if cluster.get("remoteNetworkConfig", {}).get("remoteNodeNetworks"):
        mode = cluster["accessConfig"]["authenticationMode"]
        require(mode != "CONFIG_MAP", "Hybrid nodes need the API or API_AND_CONFIG_MAP authentication mode")


def _check_placement(region: Region, vpc: Json, network: Json) -> None:
    subnets = subnets_of(region, vpc["subnetIds"], vpc["vpcId"])
    zones = {subnet["AvailabilityZoneId"] for subnet in subnets}
    require(len(zones) >= 2, "Subnets specified must be in at least two different AZs")
    refused = ", ".join(zones & _REFUSED_ZONE_IDS)
    require(not refused, f"EKS does not support control planes in {refused}", "UnsupportedAvailabilityZoneException")
    if groups := vpc["securityGroupIds"]:
        require(len(groups) <= 4, "A cluster can have at most 4 security groups")
        found = region.call("ec2", "describe_security_groups", GroupIds=groups)["SecurityGroups"]
        require(all(group["VpcId"] == vpc["vpcId"] for group in found), "Security groups must be in the subnets' VPC")
    if network["ipFamily"] == "ipv6":
        require("serviceIpv4Cidr" not in network, "An IPv6 cluster cannot have a serviceIpv4Cidr")
        dual_stack = all(subnet.get("Ipv6CidrBlockAssociationSet") for subnet in subnets)
        require(dual_stack, "Every subnet of an IPv6 cluster needs an IPv6 block")
        return
    services = IPv4Network(network["serviceIpv4Cidr"], strict=False)
    valid = 12 <= services.prefixlen <= 24 and any(services.subnet_of(block) for block in _PRIVATE)
    require(valid, f"The service range {services} must be private, and between /12 and /24")
    for block in vpc_blocks(region, vpc["vpcId"]):
        require(not services.overlaps(block), f"The service range {services} overlaps the VPC's {block}")


def vpc_blocks(region: Region, vpc_id: str) -> list[IPv4Network]:
    vpc = region.call("ec2", "describe_vpcs", VpcIds=[vpc_id])["Vpcs"][0]
    return [IPv4Network(association["CidrBlock"]) for association in vpc["CidrBlockAssociationSet"]]


def _check_endpoint(vpc: Json) -> None:
    reachable = vpc["endpointPublicAccess"] or vpc["endpointPrivateAccess"]
    require(reachable, "Private and public endpoint access cannot both be false")
    require(len(vpc["publicAccessCidrs"]) <= 40, "At most 40 blocks can be in publicAccessCidrs")
    for block in vpc["publicAccessCidrs"]:
        allowed = block.endswith("/0") or ip_network(block, strict=False).is_global
        require(allowed, f"The following CIDRs are not allowed in publicAccessCidrs: [{block}]")


def is_auto_mode(cluster: Json) -> bool:
    return bool(cluster.get("computeConfig", {}).get("enabled"))


def _check_auto_mode(cluster: Json) -> None:
    storage = cluster.get("storageConfig", {}).get("blockStorage", {})
    balancing = cluster["kubernetesNetworkConfig"].get("elasticLoadBalancing", {})
    switches = {is_auto_mode(cluster), bool(storage.get("enabled")), bool(balancing.get("enabled"))}
    require(len(switches) == 1, "Auto Mode's compute, block storage and load balancing must all be on or all be off")
    if is_auto_mode(cluster):
        compute = cluster["computeConfig"]
        mode = cluster["accessConfig"]["authenticationMode"]
        require(mode != "CONFIG_MAP", "Auto Mode needs the API or API_AND_CONFIG_MAP authentication mode")
        paired = bool(compute.get("nodePools")) == bool(compute.get("nodeRoleArn"))
        require(paired, "Auto Mode's nodePools and nodeRoleArn must be given together")
