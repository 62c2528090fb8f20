import * as eks from "@pulumi/eks";

const cluster = new eks.Cluster("main", { skipDefaultNodeGroup: true, createInstanceRole: true });

export const core = cluster.core;
export const clusterName = cluster.eksCluster.name;
