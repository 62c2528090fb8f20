import pulumi
import pulumi_eks as eks

cluster = eks.Cluster(
    "main",
    skip_default_node_group=True,
    # On the primary group and on the additional one.
    cluster_security_group_tags={"team": "platform"},
    # On the primary group alone.
    primary_security_group_tags={"karpenter.sh/discovery": "demo"},
)

pulumi.export("primarySecurityGroupId", cluster.primary_security_group_id)
