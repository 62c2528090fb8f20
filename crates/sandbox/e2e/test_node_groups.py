"""What managed and self-managed groups take without a launch template of the program's own."""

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
    user_data,
)
from networks import make_network, subnets_of
from roles import NODE_POLICIES, Role, make_node_profile

check = Checks()
AUTOSCALER = "k8s.io/cluster-autoscaler/"


def test_node_groups(sandbox, subtests):
    make_node_profile(sandbox, "windows-nodes")
    given = make_network(sandbox, ["private"]) | {"keyArn": sandbox.client("kms").create_key()["KeyMetadata"]["Arn"]}
    sandbox.ec2.create_key_pair(KeyName="ops")
    stack = sandbox.project("crates/sandbox/e2e/programs/node-groups", given)
    deploy(stack, subtests)
    check.run(subtests, sandbox, given)

    # A new release rolls the group that names it. The sizes that the autoscaler owns stay as they are.
    stack.edit("90 } }\n      releaseVersion: 1.35.0-20260101", "90 } }\n      releaseVersion: 1.35.0-20260202")
    stack.edit("desiredSize: 0", "desiredSize: 3")
    stack.edit("desiredCapacity: 0", "desiredCapacity: 1")
    assert {(step.op, step.name) for step in stack.up().steps} == {
        ("update", "spot"),
        ("update", "spot-launchTemplate"),
    }
    assert "-v20260202" in image_of(sandbox, "spot")["Name"]
    name = node_group(sandbox, "spot")["AutoScalingGroupName"]
    [refresh] = sandbox.client("autoscaling").describe_instance_refreshes(AutoScalingGroupName=name)[
        "InstanceRefreshes"
    ]
    assert refresh["Preferences"]["MinHealthyPercentage"] == 90


def test_a_windows_group_warns_of_a_cluster_without_windows_support(sandbox):
    program = """
        resources:
          cluster: { type: eks:Cluster, properties: { skipDefaultNodeGroup: true } }
          windows: { type: eks:ManagedNodeGroup, properties: { cluster: "${cluster}", operatingSystem: Windows } }
    """
    warnings = sandbox.program(program, {"eks:edition": "2027"}).preview().warnings
    assert warnings
    assert all("windows-prerequisite" in warning and "windowsSupport: true" in warning for warning in warnings)


def volumes(sandbox, name):
    return {device["DeviceName"]: device["Ebs"] for device in launch_settings(sandbox, name)["BlockDeviceMappings"]}


@check
def remote_access_moves_into_the_template(sandbox, _):
    [ssh] = attached_groups(sandbox, "batch") - {primary_group(sandbox)}
    [source] = sandbox.ec2.describe_security_groups(
        Filters=[{"Name": "tag:Name", "Values": ["cluster-nodeSecurityGroup"]}]
    )["SecurityGroups"]
    assert launch_settings(sandbox, "batch")["KeyName"] == "ops"
    assert ports_open(sandbox, source=source["GroupId"], target=ssh) == {(22, 22)}


@check
def a_managed_group_makes_its_role(sandbox, _):
    role = Role(sandbox, node_group(sandbox, "web")["nodeRole"])
    assert (role.services, role.aws_policies) == (["ec2.amazonaws.com"], NODE_POLICIES)
    assert access_entries(sandbox)[role.arn] == "EC2_LINUX"


@check
def root_volumes(sandbox, given):
    keyed = {"Encrypted": True, "KmsKeyId": given["keyArn"]}
    sized = {"VolumeType": "gp3", "VolumeSize": 100, "Iops": 4000, "Throughput": 250}
    assert volumes(sandbox, "web") == {"/dev/xvda": keyed | sized}
    kept = {"VolumeType": "io2", "VolumeSize": 50, "Iops": 1000, "Encrypted": False, "DeleteOnTermination": False}
    assert volumes(sandbox, "tuned") == {"/dev/xvda": kept}
    assert volumes(sandbox, "inference") == {"/dev/xvda": keyed, "/dev/xvdb": keyed | {"VolumeType": "gp3"}}


@check
def repair_and_update_pace(sandbox, _):
    group = node_group(sandbox, "web")
    assert (group["nodeRepairConfig"], group["updateConfig"]) == ({"enabled": True}, {"maxUnavailablePercentage": 33})


@check
def metadata_options_and_instance_tags(sandbox, _):
    for name, team in [("web", "web"), ("inference", "models")]:
        template = launch_settings(sandbox, name)
        options = template["MetadataOptions"]
        assert (options["HttpTokens"], options["HttpPutResponseHopLimit"]) == ("required", 1)
        tagged = {found["ResourceType"]: tags_of(found) for found in template["TagSpecifications"]}
        assert tagged == {kind: {"team": team} for kind in ("instance", "volume", "network-interface")}


@check
def capacity_reservations(sandbox, _):
    def reservation(name):
        template = launch_settings(sandbox, name)
        return template["CapacityReservationSpecification"], template.get("InstanceMarketOptions", {}).get("MarketType")

    def target(identifier):
        return {"CapacityReservationTarget": {"CapacityReservationId": identifier}}

    assert reservation("training") == reservation("inference") == (target("cr-0123456789abcdef0"), "capacity-block")
    assert reservation("tuned") == (target("cr-0fedcba9876543210"), None)
    assert reservation("desktops") == ({"CapacityReservationPreference": "none"}, None)
    block = node_group(sandbox, "training")
    assert (block["capacityType"], block.get("instanceTypes", [])) == ("CAPACITY_BLOCK", [])
    assert launch_settings(sandbox, "training")["InstanceType"] == "p5.48xlarge"
    assert node_group(sandbox, "tuned")["capacityType"] == "ON_DEMAND"


@check
def availability_zones(sandbox, given):
    a, b = given["privateSubnetIds"]
    assert [subnets_of(node_group(sandbox, name)) for name in ("batch", "inference", "web")] == [{a}, {b}, {a, b}]


@check
def cluster_autoscaler_tags(sandbox, _):
    [made_by_eks] = node_group(sandbox, "batch")["resources"]["autoScalingGroups"]
    described = sandbox.client("autoscaling").describe_auto_scaling_groups(AutoScalingGroupNames=[made_by_eks["name"]])
    for pool, group in [("batch", *described["AutoScalingGroups"]), ("inference", node_group(sandbox, "inference"))]:
        tags = {key.removeprefix(AUTOSCALER): value for key, value in tags_of(group).items() if AUTOSCALER in key}
        assert tags == {
            "enabled": "true",
            sandbox.cluster()["name"]: "owned",
            "node-template/label/pool": pool,
            "node-template/taint/pool": f"{pool}:NoSchedule",
        }


@check
def pinned_releases(sandbox, _):
    assert node_group(sandbox, "web")["releaseVersion"] == "1.35.0-20260101"
    for name in ("spot", "tuned"):
        assert image_of(sandbox, name)["Name"].endswith("/amazon-eks-node-al2023-x86_64-standard-1.35-v20260101")
    assert image_of(sandbox, "inference")["Name"] == "bottlerocket/aws-k8s-1.35-nvidia/x86_64/1.50.0"


@check
def mixed_instances(sandbox, _):
    group = node_group(sandbox, "spot")
    policy = group["MixedInstancesPolicy"]
    types = [override["InstanceType"] for override in policy["LaunchTemplate"]["Overrides"]]
    assert types == ["m7i.large", "m6i.large", "m6a.large"]
    shares = policy["InstancesDistribution"]
    assert (shares["OnDemandBaseCapacity"], shares["OnDemandPercentageAboveBaseCapacity"]) == (1, 25)
    assert shares["SpotAllocationStrategy"] == "capacity-optimized"
    assert (group["CapacityRebalance"], group["DefaultInstanceWarmup"]) == (True, 120)


@check
def windows_support(sandbox, _):
    assert "AmazonEKSVPCResourceController" in Role(sandbox, sandbox.cluster()["roleArn"]).aws_policies
    assert json.loads(addons(sandbox)["vpc-cni"]["configurationValues"])["enableWindowsIpam"] == "true"


@check
def windows_nodes(sandbox, _):
    cluster, managed, entries = sandbox.cluster(), node_group(sandbox, "windows"), access_entries(sandbox)
    assert managed["amiType"] == "WINDOWS_CORE_2022_x86_64"
    assert entries[managed["nodeRole"]] == entries[Role(sandbox, "windows-nodes").arn] == "EC2_WINDOWS"
    assert list(volumes(sandbox, "windows")) == list(volumes(sandbox, "desktops")) == ["/dev/sda1"]
    assert image_of(sandbox, "desktops")["Name"].endswith("Windows_Server-2025-English-Full-EKS_Optimized-1.35")
    script = user_data(sandbox, "desktops")
    assert script.startswith("<powershell>")
    for part in (
        "Start-EKSBootstrap.ps1",
        f"-EKSClusterName '{cluster['name']}'",
        f"-APIServerEndpoint '{cluster['endpoint']}'",
        f"-Base64ClusterCA '{cluster['certificateAuthority']['data']}'",
        f"-ServiceCIDR '{cluster['kubernetesNetworkConfig']['serviceIpv4Cidr']}'",
        "--node-labels=pool=desktops",
    ):
        assert part in script
