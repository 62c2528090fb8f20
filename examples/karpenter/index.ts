import * as eks from "@pulumi/eks";
import * as k8s from "@pulumi/kubernetes";

// In the account's default VPC. The controller and CoreDNS run on the default group.
const cluster = new eks.Cluster("main", { podIdentityAgent: true, instanceType: "m7g.large" });
const karpenter = new eks.Karpenter("karpenter", { cluster });
const provider = new k8s.Provider("main", { kubeconfig: cluster.kubeconfigJson });

const chart = new k8s.helm.v3.Release(
    "karpenter",
    {
        name: "karpenter",
        chart: "oci://public.ecr.aws/karpenter/karpenter",
        version: "1.14.1",
        namespace: karpenter.namespace,
        values: karpenter.helmValues,
    },
    { provider, dependsOn: cluster },
);

const nodeClass = new k8s.yaml.v2.ConfigGroup(
    "node-class",
    { objs: [karpenter.ec2NodeClass] },
    { provider, dependsOn: chart },
);

new k8s.apiextensions.CustomResource(
    "node-pool",
    {
        apiVersion: "karpenter.sh/v1",
        kind: "NodePool",
        metadata: { name: "default" },
        spec: {
            template: {
                spec: {
                    nodeClassRef: { group: "karpenter.k8s.aws", kind: "EC2NodeClass", name: "default" },
                    requirements: [{ key: "karpenter.sh/capacity-type", operator: "In", values: ["spot", "on-demand"] }],
                },
            },
            limits: { cpu: 100 },
        },
    },
    { provider, dependsOn: nodeClass },
);
