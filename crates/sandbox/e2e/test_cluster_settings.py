"""The settings of the control plane, `FargateProfile` and `Kubeconfig`."""

import json

from checks import Checks, deploy
from holdings import access_entries, security_group
from networks import make_network, subnets_of
from roles import Role, administrators, listed, make_role

check = Checks()
OWN_ROLES = ("admin", "hybrid")
LOG_GROUP = "/aws/eks/shop/cluster"


def test_cluster_settings(sandbox, subtests):
    anything = {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "*", "Resource": "*"}]}
    boundary = sandbox.iam.create_policy(PolicyName="boundary", PolicyDocument=json.dumps(anything))["Policy"]["Arn"]
    given = {name: make_role(sandbox, name) for name in OWN_ROLES} | {"boundary": boundary}
    given |= make_network(sandbox, ["private", "controlPlane"])
    sandbox.client("logs").create_log_group(logGroupName=LOG_GROUP)
    sandbox.client("logs").create_log_stream(logGroupName=LOG_GROUP, logStreamName="earlier")
    stack = sandbox.project("crates/sandbox/e2e/programs/cluster-settings", given)
    deploy(stack, subtests)
    check.run(subtests, sandbox, given | stack.outputs())

    # The sandbox has no upgrade insights to override, so it refuses the call that asks for that.
    stack.configure({"version": "1.36"})
    with sandbox.fault("refuse", "UpdateClusterVersion", '"force":true'):
        assert "UpdateClusterVersion" in stack.up(fails=True).output


@check
def only_the_admins_administer(sandbox, given):
    assert administrators(sandbox) == {given["admin"], "arn:aws:iam::111122223333:role/auditors"}


@check
def hybrid_nodes(sandbox, given):
    entries, cluster = access_entries(sandbox), sandbox.cluster()
    assert entries[given["hybrid"]] == "HYBRID_LINUX"
    assert cluster["remoteNetworkConfig"] == {
        "remoteNodeNetworks": [{"cidrs": ["172.16.0.0/18"]}],
        "remotePodNetworks": [{"cidrs": ["172.16.64.0/18"]}],
    }
    rules = security_group(sandbox, *cluster["resourcesVpcConfig"]["securityGroupIds"])["IpPermissions"]
    admitted = {(it["CidrIp"], rule["FromPort"], rule["ToPort"]) for rule in rules for it in rule["IpRanges"]}
    assert admitted == {("172.16.0.0/18", 443, 443), ("172.16.64.0/18", 443, 443)}


@check
def the_existing_log_group_is_taken_over(sandbox, _):
    logs = sandbox.client("logs")
    [group] = logs.describe_log_groups()["logGroups"]
    assert (group["logGroupName"], group["retentionInDays"]) == (LOG_GROUP, 30)
    assert [it["logStreamName"] for it in logs.describe_log_streams(logGroupName=LOG_GROUP)["logStreams"]] == [
        "earlier"
    ]


@check
def secrets_have_a_rotating_key(sandbox, _):
    cluster, kms = sandbox.cluster(), sandbox.client("kms")
    key = kms.describe_key(KeyId="alias/eks/shop")["KeyMetadata"]
    assert cluster["encryptionConfig"] == [{"resources": ["secrets"], "provider": {"keyArn": key["Arn"]}}]
    assert kms.get_key_rotation_status(KeyId=key["KeyId"])["KeyRotationEnabled"]
    assert Role(sandbox, cluster["roleArn"]).resources("kms:Decrypt") == {key["Arn"]}


@check
def every_role_has_the_boundary(sandbox, given):
    made = [found["RoleName"] for found in sandbox.iam.list_roles()["Roles"] if found["RoleName"] not in OWN_ROLES]
    assert {name.partition("-")[0] for name in made} == {"cluster", "jobs", "nodes", "shop", "reports", "karpenter"}
    assert {Role(sandbox, name).boundary for name in made} == {given["boundary"]}


@check
def nodes_keep_out_of_the_control_planes_subnets(sandbox, given):
    assert set(sandbox.cluster()["resourcesVpcConfig"]["subnetIds"]) == set(given["controlPlaneSubnetIds"])
    groups = sandbox.node_groups() + sandbox.self_managed_groups()
    assert [subnets_of(group) for group in groups] == [set(given["privateSubnetIds"])] * 2


@check
def karpenter_leaves_the_tags_to_the_program(sandbox, _):
    assert sandbox.ec2.describe_tags(Filters=[{"Name": "key", "Values": ["karpenter.sh/discovery"]}])["Tags"] == []


@check
def zonal_shift_and_capacity(sandbox, _):
    cluster = sandbox.cluster()
    assert (cluster["zonalShiftConfig"], cluster["controlPlaneScalingConfig"]) == (
        {"enabled": True},
        {"tier": "tier-xl"},
    )


@check
def windows_support_without_the_cni_addon(sandbox, _):
    settings = sandbox.kubernetes().get("v1", "ConfigMap", "amazon-vpc-cni", "kube-system")
    assert settings["data"] == {"enable-windows-ipam": "true"}


@check
def a_further_fargate_profile(sandbox, given):
    [name] = sandbox.eks.list_fargate_profiles(clusterName="shop")["fargateProfileNames"]
    profile = sandbox.eks.describe_fargate_profile(clusterName="shop", fargateProfileName=name)["fargateProfile"]
    assert profile["selectors"] == [{"namespace": "jobs", "labels": {"compute": "fargate"}}]
    assert subnets_of(profile) == set(given["privateSubnetIds"])
    role = Role(sandbox, profile["podExecutionRoleArn"])
    assert role.aws_policies == {"AmazonEKSFargatePodExecutionRolePolicy"}
    sources = listed(role.trust["Condition"]["ArnLike"]["aws:SourceArn"])
    assert sources == [f"arn:aws:eks:us-west-2:{sandbox.id}:fargateprofile/shop/*"]


@check
def a_kubeconfig_with_credentials(sandbox, given):
    [cluster], [user] = given["kubeconfig"]["clusters"], given["kubeconfig"]["users"]
    assert cluster["cluster"]["server"] == sandbox.cluster()["endpoint"]
    command = user["user"]["exec"]
    assert " ".join(command["args"]).endswith(f"shop --output json --role {given['admin']} --profile staging")
    assert {"name": "AWS_CONFIG_FILE", "value": "aws.ini"} in command["env"]
