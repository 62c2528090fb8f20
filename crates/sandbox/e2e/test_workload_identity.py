"""`PodIdentity`, `ServiceAccountRole`, their presets, and the identities of add-ons."""

import json

from checks import Checks, deploy
from holdings import addons
from roles import Role, listed, pod_identities

check = Checks()


def test_workload_identity(sandbox, subtests):
    stack = sandbox.project("crates/sandbox/e2e/programs/workload-identity")
    deploy(stack, subtests)
    check.run(subtests, sandbox, stack.outputs())


def role_of(sandbox, account):
    return Role(sandbox, pod_identities(sandbox)[account]["roleArn"])


@check
def pod_identity(sandbox, outputs):
    role = role_of(sandbox, "web/shop")
    assert (role.services, role.trust["Action"]) == (["pods.eks.amazonaws.com"], ["sts:AssumeRole", "sts:TagSession"])
    assert role.aws_policies == {"AWSXrayWriteOnlyAccess"}
    assert role.resources("s3:GetObject") == {"arn:aws:s3:::shop-assets/*"}
    assert outputs["shopRoleArn"] == role.arn
    assert outputs["shopAssociation"] == pod_identities(sandbox)["web/shop"]["associationId"]
    assert "eks-pod-identity-agent" in addons(sandbox)


@check
def a_role_in_another_account(sandbox, _):
    target, association = "arn:aws:iam::111122223333:role/reader", pod_identities(sandbox)["web/relay"]
    assert (association["targetRoleArn"], association["disableSessionTags"]) == (target, True)
    assert role_of(sandbox, "web/relay").resources("sts:AssumeRole") == {target}


@check
def service_account_role(sandbox, outputs):
    account = sandbox.kubernetes().get("v1", "ServiceAccount", "reports")
    role = Role(sandbox, account["metadata"]["annotations"]["eks.amazonaws.com/role-arn"])
    [provider] = sandbox.iam.list_open_id_connect_providers()["OpenIDConnectProviderList"]
    issuer = sandbox.cluster()["identity"]["oidc"]["issuer"].removeprefix("https://")
    assert listed(role.trust["Principal"]["Federated"]) == [provider["Arn"]]
    assert role.trust["Condition"] == {
        "StringEquals": {f"{issuer}:aud": "sts.amazonaws.com", f"{issuer}:sub": "system:serviceaccount:default:reports"}
    }
    assert role.aws_policies == {"AmazonS3ReadOnlyAccess"}
    wildcard = Role(sandbox, outputs["systemRole"])
    assert wildcard.trust["Condition"]["StringLike"] == {f"{issuer}:sub": "system:serviceaccount:kube-system:*"}
    assert wildcard.resources("sqs:ListQueues") == {"*"}


@check
def presets_for_storage_and_the_network(sandbox, outputs):
    assert role_of(sandbox, "kube-system/ebs-csi-controller-sa").aws_policies == {"AmazonEBSCSIDriverPolicy"}
    role = Role(sandbox, outputs["systemRole"])
    assert role.aws_policies == {"AmazonEFSCSIDriverPolicy", "AmazonEKS_CNI_Policy"}
    assert role.grants("ec2:AssignIpv6Addresses")


@check
def presets_for_dns(sandbox, outputs):
    change = "route53:ChangeResourceRecordSets"
    assert role_of(sandbox, "external-dns/external-dns").resources(change) == {
        "arn:aws:route53:::hostedzone/Z0123456789"
    }
    [challenge] = Role(sandbox, outputs["systemRole"]).grants(change)
    assert listed(challenge["Resource"]) == ["arn:aws:route53:::hostedzone/*"]
    assert listed(challenge["Condition"]["ForAllValues:StringEquals"][f"{change}RecordTypes"]) == ["TXT"]


@check
def presets_that_are_limited_to_the_cluster(sandbox, _):
    name, role = sandbox.cluster()["name"], role_of(sandbox, "kube-system/controllers")
    assert (role.name, role.tags) == ("controllers", {"team": "platform"})
    [resize] = role.grants("autoscaling:SetDesiredCapacity")
    assert resize["Condition"] == {"StringEquals": {f"aws:ResourceTag/kubernetes.io/cluster/{name}": "owned"}}
    [delete] = role.grants("elasticloadbalancing:DeleteLoadBalancer")
    assert f'"aws:ResourceTag/elbv2.k8s.aws/cluster": "{name}"' in json.dumps(delete["Condition"])


@check
def addons_and_their_identities(sandbox, outputs):
    installed, identity = addons(sandbox), pod_identities(sandbox)["kube-system/efs-csi-controller-sa"]
    assert installed["aws-efs-csi-driver"]["podIdentityAssociations"] == [identity["associationArn"]]
    assert installed["aws-efs-csi-driver"]["addonArn"] == outputs["efsAddonArn"]
    assert Role(sandbox, identity["roleArn"]).name.startswith("efsRole")


@check
def the_ebs_driver_waits_for_managed_nodes(sandbox, _):
    [nodes] = sandbox.node_groups()
    assert addons(sandbox)["aws-ebs-csi-driver"]["createdAt"] >= nodes["createdAt"]
    [storage] = sandbox.kubernetes().request("GET", "/apis/storage.k8s.io/v1/storageclasses")["items"]
    assert (storage["provisioner"], storage["parameters"]) == ("ebs.csi.aws.com", {"type": "gp3", "encrypted": "true"})
