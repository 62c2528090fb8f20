// What a `Cluster` offers beyond its schema, and the role that can create one.

import * as aws from "@pulumi/aws";
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";

import { Cluster, ClusterArgs } from "./cluster";
import { withAwsProvider } from "./internal/awsProvider";
import { warnOfUnused } from "./internal/unused";
import { NodeGroup } from "./nodeGroup";
import { ClusterNodeGroupOptionsArgs, KubeconfigOptionsArgs, RoleMappingArgs } from "./types/input";

declare module "./cluster" {
    interface Cluster {
        /**
         * Puts Kubernetes objects on this cluster when it is their `provider` option. It is registered on first use,
         * as `NAME-provider`.
         */
        provider: k8s.Provider;

        /**
         * Adds a `NodeGroup` whose nodes are in the cluster's node security group. That needs a launch configuration,
         * which accounts opened since October 2024 cannot create: there, use `NodeGroupV2`.
         */
        createNodeGroup(name: string, args: ClusterNodeGroupOptionsArgs): NodeGroup;
    }
}

/** Another name for `ClusterArgs`. */
export interface ClusterOptions extends ClusterArgs {}

/** Another name for `types.input.KubeconfigOptionsArgs`. */
export interface KubeconfigOptions extends KubeconfigOptionsArgs {}

/** Another name for `types.input.RoleMappingArgs`. */
export interface RoleMapping extends RoleMappingArgs {}

/** What `getRoleProvider` makes. */
export interface CreationRoleProvider {
    /** A role that may create clusters. */
    role: aws.iam.Role;
    /** An AWS provider that has assumed the role. */
    provider: pulumi.ProviderResource;
}

const providers = new WeakMap<Cluster, k8s.Provider>();

Object.defineProperty(Cluster.prototype, "provider", {
    get(this: Cluster): k8s.Provider {
        if (!providers.has(this)) {
            // The public way to a resource's name is its URN, which arrives too late for naming a child.
            const name = (this as unknown as { __name: string }).__name;
            const options = { parent: this, aliases: [{ name }] };
            this.provider = new k8s.Provider(`${name}-provider`, { kubeconfig: this.kubeconfigJson }, options);
        }
        return providers.get(this)!;
    },
    set(this: Cluster, provider: k8s.Provider) {
        providers.set(this, provider);
    },
});

// The third argument is not declared, but JavaScript programs can pass it.
Cluster.prototype.createNodeGroup = function (name, args, awsProvider?: pulumi.ProviderResource) {
    const fromCluster = {
        cluster: this.core,
        nodeSecurityGroup: this.nodeSecurityGroup,
        clusterIngressRule: this.eksClusterIngressRule,
    };
    // Existing stacks have the group at their top level. Making the cluster its parent would replace the nodes.
    const options = pulumi.mergeOptions(
        { providers: [this.provider], aliases: [{ parent: this }] },
        withAwsProvider("NodeGroup", awsProvider),
    );
    const group = new NodeGroup(name, { ...args, ...fromCluster }, options);
    warnOfUnused(group, args, "Use `new eks.NodeGroupV2` instead.", Object.keys(fromCluster));
    return group;
};

/** How long IAM may take before a new role can be assumed. */
const PROPAGATION_MILLISECONDS = 30_000;

/** The trust policy, with the line breaks and indentation that stacks hold. */
function trustAccount(partition: string, account: string): string {
    const lines: [number, string][] = [
        [0, "{"],
        [12, `"Version": "2012-10-17",`],
        [12, `"Statement": [`],
        [16, "{"],
        [16, `"Effect": "Allow",`],
        [16, `"Principal": {`],
        [20, `"AWS": "arn:${partition}:iam::${account}:root"`],
        [16, "},"],
        [16, `"Action": "sts:AssumeRole"`],
        [16, "}"],
        [12, "]"],
        [8, "}"],
    ];
    return lines.map(([indent, line]) => " ".repeat(indent) + line).join("\n");
}

/**
 * Makes a role, and an AWS provider that has assumed it, for a cluster's `creationRoleProvider`. The role is then the
 * cluster's first administrator, rather than whoever deploys.
 *
 * @param name The start of the resources' names.
 * @param region The new provider's region.
 * @param profile The profile from which the new provider assumes the role.
 * @param parent The role's parent.
 * @param provider The AWS provider that creates the role.
 */
export function getRoleProvider(
    name: string,
    region?: pulumi.Input<aws.Region | string>,
    profile?: pulumi.Input<string>,
    parent?: pulumi.ComponentResource,
    provider?: pulumi.ProviderResource,
): CreationRoleProvider {
    const { partition } = aws.getPartitionOutput({}, { parent });
    const { accountId } = aws.getCallerIdentityOutput({}, { parent });
    const role = new aws.iam.Role(
        `${name}-eksClusterCreatorRole`,
        {
            assumeRolePolicy: pulumi.all([partition, accountId]).apply((found) => trustAccount(...found)),
            description: `Admin access to eks-${name}`,
        },
        { parent, provider },
    );

    const underRole = { parent: role, provider };
    const Statement = ["eks:*", "iam:PassRole"].map((Action) => ({ Effect: "Allow" as const, Action, Resource: "*" }));
    const policy = new aws.iam.RolePolicy(
        `${name}-eksClusterCreatorPolicy`,
        { role, policy: { Version: "2012-10-17", Statement } },
        underRole,
    );
    const roleArn = pulumi.all([role.arn, policy.urn]).apply(async ([arn]) => {
        if (!pulumi.runtime.isDryRun()) {
            await new Promise((resolve) => setTimeout(resolve, PROPAGATION_MILLISECONDS));
        }
        return arn;
    });
    const settings = { region, profile, assumeRoles: [{ roleArn }] };
    return { role, provider: new aws.Provider(`${name}-eksClusterCreatorEntity`, settings, underRole) };
}
