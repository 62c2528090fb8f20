import * as aws from "@pulumi/aws";
import * as eks from "@pulumi/eks";
import * as pulumi from "@pulumi/pulumi";

const cluster = new eks.Cluster("main", {
    skipDefaultNodeGroup: true,
    podIdentityAgent: true,
    primarySecurityGroupTags: { team: "data" },
});
const identity = { cluster, namespace: "shop", serviceAccount: "cart" };
new eks.PodIdentity("cart", identity);
new eks.Karpenter("karpenter", { cluster });
export const kubeconfig = new eks.Kubeconfig("ops", { cluster, profileName: "ops" }).kubeconfigJson;

// The component has no input for this argument.
eks.createManagedNodeGroup("web", { cluster, region: "us-east-1" });

const extra = new aws.ec2.SecurityGroup("extra");
eks.createNodeGroupSecurityGroup(
    "by-arn",
    {
        vpcId: extra.vpcId,
        clusterSecurityGroup: "arn:aws:ec2:us-west-2:111122223333:security-group/sg-0123456789abcdef0",
        eksCluster: "arn:aws:eks:us-west-2:111122223333:cluster/shared",
    },
    cluster,
);

/** Only type-checked. */
export async function forms(other: pulumi.StackReference, role: aws.iam.Role): Promise<void> {
    const clusters = [
        cluster,
        cluster.core,
        cluster.eksCluster,
        cluster.eksCluster.arn,
        "shared",
        other.requireOutput("cluster"),
        aws.eks.getClusterOutput({ name: "shared" }),
        await aws.eks.getCluster({ name: "shared" }),
    ] as const;
    const groups = [extra, extra.id, extra.arn, "sg-1", aws.ec2.getSecurityGroupOutput({}), other.getOutput("group")];
    const roles = [role, role.arn, "nodes", aws.iam.getRoleOutput({ name: "nodes" }), other.getOutput("role")];

    for (const cluster of clusters) {
        new eks.ManagedNodeGroup("", { cluster, nodeRole: roles[0], extraNodeSecurityGroups: groups });
        new eks.NodeGroup("", { cluster, nodeSecurityGroup: groups[0], clusterIngressRule: "sgrule-1" });
        new eks.NodeGroupV2("", { cluster, instanceProfile: "nodes", extraNodeSecurityGroups: other.getOutput("ids") });
        new eks.NodeGroupSecurityGroup("", { eksCluster: cluster, clusterSecurityGroup: groups[0], vpcId: "vpc-1" });
        new eks.Addon("", { cluster, addonName: "coredns" });
        new eks.FargateProfile("", { cluster, selectors: [{ namespace: "jobs" }] });
        new eks.ServiceAccountRole("", { ...identity, cluster });
        eks.createManagedNodeGroup("", { cluster, extraNodeSecurityGroups: aws.ec2.getSecurityGroupsOutput({}).ids });
    }
    new eks.Cluster("", {
        serviceRole: roles[0],
        instanceRoles: roles,
        clusterSecurityGroup: groups[0],
        nodeGroupOptions: { extraNodeSecurityGroups: groups },
    });
    cluster.createNodeGroup("", { extraNodeSecurityGroups: groups, instanceProfile: other.getOutput("profile") });

    // @ts-expect-error A number names no security group.
    new eks.NodeGroupV2("", { cluster, extraNodeSecurityGroups: [7] });
    // @ts-expect-error There is no such input.
    new eks.Cluster("", { primaryTags: {} });
}
