import * as aws from "@pulumi/aws";
import * as eks from "@pulumi/eks";

const policies = ["AmazonEKSWorkerNodePolicy", "AmazonEKS_CNI_Policy", "AmazonEC2ContainerRegistryPullOnly"];
const role = new aws.iam.Role("nodes", {
    assumeRolePolicy: aws.iam.assumeRolePolicyForPrincipal({ Service: "ec2.amazonaws.com" }),
    managedPolicyArns: policies.map((name) => `arn:aws:iam::aws:policy/${name}`),
});

const cluster = new eks.Cluster("main", {
    authenticationMode: "API",
    skipDefaultNodeGroup: true,
    accessEntries: { nodes: { principalArn: role.arn, type: "EC2_LINUX" } },
});

// This group waits for the entry above.
new eks.ManagedNodeGroup("web", { cluster, nodeRole: role });

// This one makes a role, and EKS makes its entry.
new eks.ManagedNodeGroup("batch", { cluster });
