import * as eks from "@pulumi/eks";
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";

const nodeCount = new pulumi.Config().requireNumber("nodeCount");

// In the account's default VPC, with a role and an instance profile for its nodes.
const cluster = new eks.Cluster("main", { skipDefaultNodeGroup: true, createInstanceRole: true });

eks.createManagedNodeGroup("web", {
    cluster,
    nodeRole: cluster.instanceRoles.apply((roles) => roles[0]),
    instanceTypes: ["m7g.large"],
    scalingConfig: { minSize: 1, desiredSize: nodeCount, maxSize: 5 },
});

// This helper makes a launch configuration, which accounts opened since October 2024 cannot.
// On those, use `new eks.NodeGroupV2`.
cluster.createNodeGroup("batch", { instanceType: "m6i.large", minSize: 1, desiredCapacity: 1, maxSize: 3 });

new k8s.core.v1.ConfigMap(
    "settings",
    { metadata: { name: "settings" }, data: { greeting: "hello" } },
    { provider: cluster.provider },
);

export const clusterName = cluster.eksCluster.name;
export const kubeconfig = pulumi.secret(cluster.kubeconfigJson);
