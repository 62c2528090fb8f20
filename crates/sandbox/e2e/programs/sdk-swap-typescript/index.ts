import * as aws from "@pulumi/aws";
import * as eks from "@pulumi/eks";
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";

const platform = new pulumi.ComponentResource("test:index:Platform", "platform");
// Its tags show which resources a helper gave to it.
const tagging = new aws.Provider("tagging", { region: "us-west-2", defaultTags: { tags: { via: "tagging" } } });

const creator: eks.CreationRoleProvider = eks.getRoleProvider("creator", "us-west-2", undefined, platform, tagging);

const admins: eks.RoleMapping = { roleArn: creator.role.arn, username: "admin", groups: ["system:masters"] };
const options: eks.ClusterOptions = {
    skipDefaultNodeGroup: true,
    skipDefaultSecurityGroups: false,
    createInstanceRole: true,
    authenticationMode: eks.AuthenticationMode.API_AND_CONFIG_MAP,
    creationRoleProvider: creator,
    roleMappings: [admins],
    kubeProxyAddonOptions: {},
};
const cluster = new eks.Cluster("main", options, { parent: platform });
const nodeRole = cluster.instanceRoles.apply((roles) => roles[0]);

const managed: eks.ManagedNodeGroupOptions = { cluster, nodeRole, instanceTypes: ["m6i.large"] };
eks.createManagedNodeGroup("plain", managed);
eks.createManagedNodeGroup("placed", managed, platform, tagging);

cluster.createNodeGroup("batch", { instanceType: "m6i.large", labels: { work: "batch" } });

const tags: eks.InputTags = { team: pulumi.output("data") };
const [nodes, toControlPlane] = eks.createNodeGroupSecurityGroup(
    "isolated",
    {
        vpcId: cluster.core.vpcId,
        clusterSecurityGroup: cluster.clusterSecurityGroup.apply((group) => group!),
        eksCluster: cluster.eksCluster,
        tags,
    },
    platform,
    tagging,
);

const fast: eks.StorageClass = {
    type: "io1",
    zones: ["us-west-2a", pulumi.output("us-west-2b")],
    iopsPerGb: 10,
    encrypted: true,
    kmsKeyId: "arn:aws:kms:us-west-2:111122223333:key/volumes",
    default: true,
    allowVolumeExpansion: true,
    metadata: { name: "fast", annotations: { team: "data" } },
    mountOptions: ["noatime"],
    reclaimPolicy: "Retain",
    volumeBindingMode: "WaitForFirstConsumer",
};
eks.createStorageClass("fast", fast, { provider: cluster.provider });
const cold: eks.EBSVolumeType = "sc1";
eks.createStorageClass("cold", { type: cold, encrypted: false }, { provider: cluster.provider });

new k8s.core.v1.ConfigMap(
    "settings",
    { metadata: { name: "settings" }, data: { greeting: "hello" } },
    { provider: cluster.provider },
);

const asAdmin: eks.KubeconfigOptions = { roleArn: creator.role.arn };
export const kubeconfig = cluster.getKubeconfig(asAdmin).result;
export const isolated = { group: nodes.id, ruleFrom: toControlPlane.sourceSecurityGroupId };
