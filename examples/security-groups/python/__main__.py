import pulumi
import pulumi_aws as aws
import pulumi_eks as eks

vpc = aws.ec2.get_vpc_output(default=True)
database = aws.ec2.SecurityGroup("database-clients", vpc_id=vpc.id)
shared = aws.ec2.get_security_group_output(vpc_id=vpc.id, name="default")

# A resource and an id.
cluster = eks.Cluster("main", node_group_options={"extra_node_security_groups": [database, shared.id]})

# A computed list of ids.
eks.NodeGroupV2("batch", cluster=cluster, extra_node_security_groups=pulumi.Output.all(database.id, shared.id))

# An ARN.
eks.ManagedNodeGroup("web", cluster=cluster, extra_node_security_groups=[database.arn])
