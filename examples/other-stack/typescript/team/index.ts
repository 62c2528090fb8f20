import * as eks from "@pulumi/eks";
import * as pulumi from "@pulumi/pulumi";

const platform = new pulumi.StackReference(`${pulumi.getOrganization()}/platform/${pulumi.getStack()}`);

// `core` brings the cluster's instance profile along.
new eks.NodeGroupV2("batch", { cluster: platform.requireOutput("core") });

// Here the name is enough, and the rest is looked up.
const name = platform.requireOutput("clusterName");
const web = new eks.ManagedNodeGroup("web", { cluster: name });
new eks.Addon("metrics", { cluster: name, addonName: "metrics-server" }, { dependsOn: [web] });
