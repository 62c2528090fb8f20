"""What edition 2027 chooses where a program says nothing."""

import json

from checks import Checks, deploy
from harness import tags_of
from holdings import (
    access_entries,
    addons,
    attached_groups,
    image_of,
    launch_settings,
    node_group,
    ports_open,
    primary_group,
    security_group,
    user_data,
)
from networks import make_network, subnets_of
from roles import Role, make_node_profile

check = Checks()
SELF_MANAGED = ("cluster", "neuron")
GROUPS = (*SELF_MANAGED, "nvidia", "driverless")


def test_defaults_of_an_ipv6_cluster(sandbox, subtests):
    make_node_profile(sandbox, "nodes")
    network = make_network(sandbox, ipv6=True)
    stack = sandbox.project("crates/sandbox/e2e/programs/edition-defaults", network)
    stack.env["AWS_PROFILE"] = "my-own-profile"
    deploy(stack, subtests)
    check.run(subtests, sandbox, network | {"state": stack.resources()})


def test_auto_mode_with_mappings(sandbox, subtests):
    program = """
        resources:
          cluster:
            type: eks:Cluster
            properties:
              autoMode: { enabled: true }
              ebsCsiDriver: true
              roleMappings: [{ roleArn: "arn:aws:iam::111122223333:role/ci", username: ci, groups: [deploy] }]
    """
    deploy(sandbox.program(program, {"eks:edition": "2027"}), subtests)
    assert sandbox.cluster()["accessConfig"]["authenticationMode"] == "API_AND_CONFIG_MAP"
    # CoreDNS and the EBS driver are built in, so only the storage class is left to make.
    assert addons(sandbox) == {}
    storage = sandbox.kubernetes().get("storage.k8s.io/v1", "StorageClass", "gp3")
    assert storage["provisioner"] == "ebs.csi.eks.amazonaws.com"
    assert storage["parameters"] == {"type": "gp3", "encrypted": "true"}
    assert storage["metadata"]["annotations"]["storageclass.kubernetes.io/is-default-class"] == "true"


def default_role(sandbox):
    name = launch_settings(sandbox, "cluster")["IamInstanceProfile"]["Name"]
    [role] = sandbox.iam.get_instance_profile(InstanceProfileName=name)["InstanceProfile"]["Roles"]
    return Role(sandbox, role["RoleName"])


@check
def access_entries_admit_self_managed_nodes(sandbox, _):
    assert sandbox.cluster()["accessConfig"]["authenticationMode"] == "API"
    entries = access_entries(sandbox)
    assert entries[default_role(sandbox).arn] == entries[Role(sandbox, "nodes").arn] == "EC2_LINUX"


@check
def three_logs_are_kept(sandbox, _):
    cluster = sandbox.cluster()
    assert {"enabled": True, "types": ["api", "audit", "authenticator"]} in cluster["logging"]["clusterLogging"]
    [group] = sandbox.client("logs").describe_log_groups()["logGroups"]
    assert (group["logGroupName"], group["retentionInDays"]) == (f"/aws/eks/{cluster['name']}/cluster", 7)


@check
def nodes_have_imdsv2_and_encrypted_gp3(sandbox, _):
    for name in GROUPS:
        template = launch_settings(sandbox, name)
        options, [disk] = template["MetadataOptions"], template["BlockDeviceMappings"]
        assert (options["HttpTokens"], options["HttpPutResponseHopLimit"]) == ("required", 2), name
        assert (disk["Ebs"]["VolumeType"], disk["Ebs"]["Encrypted"]) == ("gp3", True), name


@check
def accelerators_get_their_image(sandbox, _):
    assert node_group(sandbox, "nvidia")["amiType"] == "AL2023_x86_64_NVIDIA"
    assert node_group(sandbox, "driverless")["amiType"] == "AL2023_x86_64_STANDARD"
    assert "/x86_64/neuron/" in image_of(sandbox, "neuron")["Name"]


@check
def nodes_are_private(sandbox, given):
    for name in GROUPS:
        assert subnets_of(node_group(sandbox, name)) == set(given["privateSubnetIds"]), name
        interfaces = launch_settings(sandbox, name).get("NetworkInterfaces", [])
        assert not any("AssociatePublicIpAddress" in interface for interface in interfaces), name


@check
def self_managed_nodes_and_the_primary_group_reach_each_other(sandbox, _):
    for name in SELF_MANAGED:
        [nodes], primary = attached_groups(sandbox, name), primary_group(sandbox)
        assert ports_open(sandbox, source=nodes, target=primary) == {"all"}, name
        assert ports_open(sandbox, source=primary, target=nodes) == {"all"}, name


@check
def tags_reach_everything_that_takes_them(_, given):
    def has_team(tags):
        return any(tag["key"] == "team" for tag in tags) if isinstance(tags, list) else "team" in (tags or {})

    children = [resource for resource in given["state"] if resource["type"].startswith("aws:")]
    taggable = [child for child in children if {"tags", "tagsAll"} & set(child["outputs"])]
    assert len({child["type"] for child in taggable}) >= 10
    assert [child["urn"] for child in taggable if not has_team(child["outputs"].get("tags"))] == []


@check
def tags_reach_instances_and_the_specific_map_wins(sandbox, _):
    assert sandbox.cluster()["tags"]["tier"] == "control-plane"
    for name, tier in [("cluster", "general"), ("neuron", "general"), ("nvidia", "models")]:
        tagged = {it["ResourceType"]: tags_of(it) for it in launch_settings(sandbox, name)["TagSpecifications"]}
        assert tagged["instance"] == tagged["volume"] == {"team": "shop", "tier": tier}, name


@check
def ipv6_works(sandbox, _):
    cluster = sandbox.cluster()
    [control_plane] = cluster["resourcesVpcConfig"]["securityGroupIds"]
    for group in (control_plane, *attached_groups(sandbox, "cluster"), *attached_groups(sandbox, "neuron")):
        rules = security_group(sandbox, group)["IpPermissionsEgress"]
        assert [found["CidrIpv6"] for rule in rules for found in rule["Ipv6Ranges"]] == ["::/0"]
    for role in (default_role(sandbox), Role(sandbox, node_group(sandbox, "nvidia")["nodeRole"])):
        assert all(role.grants(f"ec2:{it}") for it in ("AssignIpv6Addresses", "DescribeSubnets", "CreateTags"))
    assert cluster["kubernetesNetworkConfig"]["serviceIpv6Cidr"] in user_data(sandbox, "neuron")


@check
def addons_have_the_default_version_and_coredns_follows_the_nodes(sandbox, given):
    versions = {name: addon["addonVersion"] for name, addon in addons(sandbox).items()}
    assert versions == dict.fromkeys(["coredns", "kube-proxy", "vpc-cni"], "v1.36.0-eksbuild.1")
    [coredns] = [resource for resource in given["state"] if resource["urn"].endswith("::cluster-coredns")]
    assert any(urn.endswith("aws:autoscaling/group:Group::cluster") for urn in coredns["dependencies"])


@check
def the_ambient_profile_is_not_stored(_, given):
    assert "get-token" in json.dumps(given["state"])
    assert "my-own-profile" not in json.dumps(given["state"])


@check
def kubelet_arguments_arrive_as_a_shell_would_split_them(sandbox, _):
    assert "--eviction-hard=memory.available<500Mi" in user_data(sandbox, "cluster")
