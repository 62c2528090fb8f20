import * as aws from "@pulumi/aws";
import * as eks from "@pulumi/eks";
import * as pulumi from "@pulumi/pulumi";

const vpc = aws.ec2.getVpcOutput({ default: true });
const database = new aws.ec2.SecurityGroup("database-clients", { vpcId: vpc.id });
const shared = aws.ec2.getSecurityGroupOutput({ vpcId: vpc.id, name: "default" });

// A resource and a lookup's result.
const cluster = new eks.Cluster("main", { nodeGroupOptions: { extraNodeSecurityGroups: [database, shared] } });

// A computed list of ids.
new eks.NodeGroupV2("batch", { cluster, extraNodeSecurityGroups: pulumi.all([database.id, shared.id]) });

// An ARN.
new eks.ManagedNodeGroup("web", { cluster, extraNodeSecurityGroups: [database.arn] });
