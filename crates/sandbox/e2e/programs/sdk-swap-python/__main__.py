import pulumi
import pulumi_aws as aws
import pulumi_eks as eks

cluster = eks.Cluster(
    "main",
    authentication_mode=eks.AuthenticationMode.API_AND_CONFIG_MAP,
    node_group_options={"instance_type": "m6i.large", "node_root_volume_size": 30, "labels": {"snake_case": "kept"}},
    kube_proxy_addon_options=eks.KubeProxyAddonOptionsArgs(),
    storage_classes={"fast": eks.StorageClassArgs(type="io1", iops_per_gb=10)},
    user_mappings=[{"user_arn": "arn:aws:iam::111122223333:user/ops", "username": "ops", "groups": ["viewers"]}],
)

eks.ManagedNodeGroup(
    "web",
    eks.ManagedNodeGroupArgs(
        cluster=cluster,
        node_role=cluster.instance_roles[0],
        scaling_config=aws.eks.NodeGroupScalingConfigArgs(min_size=1, desired_size=2, max_size=5),
    ),
)

isolated = eks.NodeGroupSecurityGroup(
    "isolated",
    vpc_id=cluster.core.vpc_id,
    eks_cluster=cluster.eks_cluster,
    cluster_security_group=aws.ec2.SecurityGroup("control-plane", vpc_id=cluster.core.vpc_id),
)
eks.NodeGroupV2("batch", cluster=cluster.core, instance_type="m6i.large")
eks.Addon("agent", cluster=cluster, addon_name="eks-pod-identity-agent")

pulumi.export("kubeconfig", cluster.get_kubeconfig(profile_name="ops"))
pulumi.export("instanceType", cluster.core.node_group_options.instance_type)
pulumi.export("isolated", isolated.security_group.id)
