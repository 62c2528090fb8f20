"""What the plugin puts on a real Kubernetes API server."""

import yaml

PROGRAM = """
    config:
      group: {type: string, default: operators}
    resources:
      main:
        type: eks:Cluster
        properties:
          roleMappings:
            - {roleArn: "arn:aws:iam::444455556666:role/ops", username: "ops:{{SessionName}}", groups: ["${group}"]}
          userMappings:
            - {userArn: "arn:aws:iam::444455556666:user/audit", username: audit, groups: [viewers]}
          storageClasses:
            fast: {type: gp2, encrypted: true, metadata: {name: fast}}
          vpcCniOptions: {securityContextPrivileged: true}
"""


def test_aws_auth_a_storage_class_and_the_cni_patch_reach_the_api_server(sandbox):
    def rows(key):
        return yaml.safe_load(kubernetes.get("v1", "ConfigMap", "aws-auth", "kube-system")["data"][key])

    stack = sandbox.program(PROGRAM)
    stack.up()
    kubernetes = sandbox.kubernetes()
    [profile] = sandbox.iam.list_instance_profiles()["InstanceProfiles"]
    operators = {"rolearn": "arn:aws:iam::444455556666:role/ops", "username": "ops:{{SessionName}}"}
    nodes = {
        "rolearn": profile["Roles"][0]["Arn"],
        "username": "system:node:{{EC2PrivateDNSName}}",
        "groups": ["system:bootstrappers", "system:nodes"],
    }
    assert rows("mapRoles") == [operators | {"groups": ["operators"]}, nodes]
    assert [(row["username"], row["groups"]) for row in rows("mapUsers")] == [("audit", ["viewers"])]
    storage = kubernetes.get("storage.k8s.io/v1", "StorageClass", "fast")
    assert storage["parameters"] == {"type": "gp2", "encrypted": "true"}
    [cni] = kubernetes.get("apps/v1", "DaemonSet", "aws-node", "kube-system")["spec"]["template"]["spec"]["containers"]
    assert cni["securityContext"] == {"privileged": True}
    stack.expect_no_changes()

    stack.configure({"group": "platform"})
    assert [step.name for step in stack.up().steps] == ["main-nodeAccess"]
    assert rows("mapRoles") == [operators | {"groups": ["platform"]}, nodes]
