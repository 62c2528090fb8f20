"""A cluster with a managed and a self-managed group."""

import pulumi
import pulumi_eks as eks

# In the account's default VPC, with a role and an instance profile for its nodes.
cluster = eks.Cluster("main", skip_default_node_group=True, create_instance_role=True)

eks.ManagedNodeGroup(
    "web",
    cluster=cluster,
    node_role=cluster.instance_roles[0],
    instance_types=["m7g.large"],
    scaling_config={"min_size": 1, "desired_size": 2, "max_size": 5},
)

eks.NodeGroupV2(
    "batch",
    cluster=cluster,
    instance_type=pulumi.Config().require("batchInstanceType"),
    min_size=1,
    desired_capacity=1,
    max_size=3,
)

pulumi.export("clusterName", cluster.eks_cluster.name)
pulumi.export("kubeconfig", pulumi.Output.secret(cluster.kubeconfig_json))
