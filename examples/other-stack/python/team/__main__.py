import pulumi
import pulumi_eks as eks

platform = pulumi.StackReference(f"{pulumi.get_organization()}/platform/{pulumi.get_stack()}")

# `core` brings the cluster's instance profile along.
eks.NodeGroupV2("batch", cluster=platform.require_output("core"))

# Here the name is enough, and the rest is looked up.
name = platform.require_output("clusterName")
web = eks.ManagedNodeGroup("web", cluster=name)
eks.Addon("metrics", cluster=name, addon_name="metrics-server", opts=pulumi.ResourceOptions(depends_on=[web]))
