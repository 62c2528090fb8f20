import json

import pulumi_aws as aws
import pulumi_eks as eks

policies = ["AmazonEKSWorkerNodePolicy", "AmazonEKS_CNI_Policy", "AmazonEC2ContainerRegistryPullOnly"]
trust = {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "ec2.amazonaws.com"}}
role = aws.iam.Role(
    "nodes",
    assume_role_policy=json.dumps({"Version": "2012-10-17", "Statement": [trust]}),
    managed_policy_arns=[f"arn:aws:iam::aws:policy/{name}" for name in policies],
)

cluster = eks.Cluster(
    "main",
    authentication_mode=eks.AuthenticationMode.API,
    skip_default_node_group=True,
    access_entries={"nodes": {"principal_arn": role.arn, "type": eks.AccessEntryType.EC2_LINUX}},
)

# This group waits for the entry above.
eks.ManagedNodeGroup("web", cluster=cluster, node_role=role)

# This one makes a role, and EKS makes its entry.
eks.ManagedNodeGroup("batch", cluster=cluster)
