import pulumi
import pulumi_eks as eks

cluster = eks.Cluster("main", skip_default_node_group=True, create_instance_role=True)

pulumi.export("core", cluster.core)
pulumi.export("clusterName", cluster.eks_cluster.name)
