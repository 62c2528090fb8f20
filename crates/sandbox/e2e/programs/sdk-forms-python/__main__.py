import pulumi
import pulumi_aws as aws
import pulumi_eks as eks

cluster = eks.Cluster(
    "main", skip_default_node_group=True, pod_identity_agent=True, primary_security_group_tags={"team": "data"}
)
eks.PodIdentity("cart", cluster=cluster, namespace="shop", service_account="cart")
eks.Karpenter("karpenter", cluster=cluster)
pulumi.export("kubeconfig", eks.Kubeconfig("ops", cluster=cluster, profile_name="ops").kubeconfig_json)


def forms(other: pulumi.StackReference, role: aws.iam.Role, extra: aws.ec2.SecurityGroup) -> None:
    """Only type-checked."""
    exported, found = other.require_output("anything"), aws.ec2.get_security_group_output()
    eks.ManagedNodeGroup(
        "",
        cluster=exported,
        node_role=role.arn,
        extra_node_security_groups=[extra, extra.id, extra.arn, "sg-1", found.id, {"id": "sg-2"}, exported],
    )
    eks.ManagedNodeGroup("", eks.ManagedNodeGroupArgs(cluster="shared", node_role="nodes"))
    eks.NodeGroup("", cluster=cluster.eks_cluster, node_security_group=extra.id, cluster_ingress_rule="sgrule-1")
    eks.NodeGroupV2("", cluster=cluster.eks_cluster.arn, instance_profile="nodes", extra_node_security_groups=exported)
    eks.NodeGroupV2("", cluster=cluster.core, extra_node_security_groups=aws.ec2.get_security_groups_output().ids)
    eks.NodeGroupSecurityGroup("", eks_cluster="shared", cluster_security_group="sg-1", vpc_id="vpc-1")
    eks.Addon("", cluster="shared", addon_name="coredns")
    eks.FargateProfile("", cluster="shared", selectors=[aws.eks.FargateProfileSelectorArgs(namespace="jobs")])
    eks.ServiceAccountRole("", cluster=exported, namespace="shop", service_account="cart")
    eks.Cluster(
        "",
        service_role=role.name,
        instance_roles=[role, role.arn, exported],
        cluster_security_group=found.id,
        node_group_options={"extra_node_security_groups": [extra, "sg-1"]},
        fargate=eks.FargateProfileArgs(subnet_ids=["subnet-1"]),
    )

    # Strict mode fails if these are not errors.
    eks.NodeGroupV2("", cluster=cluster, extra_node_security_groups=[role])  # type: ignore[list-item]
    eks.Cluster("", primary_tags={})  # type: ignore[call-overload]
