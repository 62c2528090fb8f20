import * as eks from "@pulumi/eks";

const cluster = new eks.Cluster("main", {
    skipDefaultNodeGroup: true,
    // On the primary group and on the additional one.
    clusterSecurityGroupTags: { team: "platform" },
    // On the primary group alone.
    primarySecurityGroupTags: { "karpenter.sh/discovery": "demo" },
});

export const primarySecurityGroupId = cluster.primarySecurityGroupId;
