//! The outputs of `Cluster`.

use super::options::AccessEntry;
use crate::{
    aws::{self, autoscaling, ec2, eks, iam},
    components::vpc_cni::VpcCniAddon,
    inputs::{Held, Maybe, Tags, Text, choices::AuthenticationMode, mirrored::Encryption},
    kubernetes,
    node::args::AutoScalingArgs,
    subnets::Ids,
};
use pulumi_component::{
    Component, Describe, Encode, Map, Output, Record,
    schema::{Json, Types},
};

#[derive(Encode, Describe)]
pub struct Outputs {
    /// The EKS cluster.
    pub eks_cluster: Held<eks::Cluster>,
    /// What node groups and add-ons need of the cluster. Export this for another stack.
    pub core: CoreData,
    /// A kubeconfig whose users wait for the cluster's access and its default group. It names no profile.
    pub kubeconfig: Output<Json>,
    /// The same kubeconfig as JSON text.
    pub kubeconfig_json: Text,
    /// Never set: children get the providers that the cluster was given.
    #[pulumi(required)]
    pub aws_provider: Option<Held<aws::Provider>>,
    /// The security group on the control plane beside the primary one, unless there is none.
    pub cluster_security_group: Option<Held<ec2::SecurityGroup>>,
    /// That group's id, or else the primary group's.
    pub cluster_security_group_id: Text,
    /// The id of the primary security group, which EKS makes and gives to managed nodes.
    pub primary_security_group_id: Text,
    /// The security group for self-managed nodes, unless there is none.
    pub node_security_group: Option<Held<ec2::SecurityGroup>>,
    /// That group's id, or else the primary group's.
    pub node_security_group_id: Text,
    /// The rule that lets that group reach the API server.
    pub eks_cluster_ingress_rule: Option<Held<ec2::SecurityGroupRule>>,
    /// That rule's id, or empty.
    pub cluster_ingress_rule_id: Text,
    /// The roles of the nodes, each as a resource or an ARN, as it was given.
    pub instance_roles: Output<Vec<Held<iam::Role>>>,
    /// The default group, unless there is none.
    pub default_node_group: Option<NodeGroupData>,
    /// The name of its Auto Scaling group, or empty.
    pub default_node_group_asg_name: Text,
    /// The id of the Fargate profile, or empty.
    pub fargate_profile_id: Text,
    /// The status of the Fargate profile, or empty.
    pub fargate_profile_status: Text,
    /// The ARN of the OIDC provider, or empty without `createOidcProvider`.
    pub oidc_provider_arn: Text,
    /// The URL of the cluster's OIDC issuer.
    pub oidc_provider_url: Text,
    /// That URL without `https://`, as the conditions of a trust policy take it.
    pub oidc_issuer: Text,
    /// The name of the role that was made for Auto Mode's nodes, or empty.
    pub auto_mode_node_role_name: Text,
}

/// A cluster's default group.
#[derive(Encode, Describe)]
pub struct NodeGroupData {
    /// The Auto Scaling group.
    pub auto_scaling_group: Held<autoscaling::Group>,
    /// The nodes' security group, or its id if that is what was given.
    pub node_security_group: Held<ec2::SecurityGroup>,
    /// The id of the nodes' security group.
    pub node_security_group_id: Text,
    /// The extra security groups, each as a resource or an id, as it was given.
    pub extra_node_security_groups: Output<Vec<Held<ec2::SecurityGroup>>>,
}

/// The part of `core` that follows from the inputs, and so is there before the cluster is.
#[derive(Clone, Encode, Describe)]
pub struct Declared {
    /// The VPC.
    pub vpc_id: Text,
    /// The subnets for nodes, the public ones first.
    pub subnet_ids: Ids,
    /// The public subnets, if they were named apart.
    pub public_subnet_ids: Option<Ids>,
    /// The private subnets, if they were named apart.
    pub private_subnet_ids: Option<Ids>,
    /// The cluster's `tags`.
    pub tags: Option<Tags>,
    /// The cluster's `nodeSecurityGroupTags`.
    pub node_security_group_tags: Option<Tags>,
    /// The authentication mode that the program declares.
    pub authentication_mode: Maybe<AuthenticationMode>,
    /// `ipv4` or `ipv6`.
    pub ip_family: Maybe<String>,
    /// The cluster's `permissionsBoundary`.
    pub permissions_boundary: Maybe<String>,
    /// Whether the cluster is prepared for Windows nodes.
    pub windows_support: Option<bool>,
    /// Whether the cluster has the Pod Identity agent.
    pub pod_identity_agent: Option<bool>,
}

/// What node groups and add-ons need of a cluster.
#[derive(Encode, Describe)]
pub struct CoreData {
    #[pulumi(flatten)]
    pub declared: Declared,
    /// The EKS cluster.
    pub cluster: Held<eks::Cluster>,
    /// The URL of the API server.
    pub endpoint: Text,
    /// A kubeconfig that names no profile.
    #[pulumi(schema = Option<Json>)]
    pub kubeconfig: Output<Json>,
    /// The Kubernetes provider with which the cluster's own objects are written.
    pub provider: Held<kubernetes::Provider>,
    /// Never set: children get the providers that the cluster was given.
    pub aws_provider: Option<Held<aws::Provider>>,
    /// The control plane's role, as a resource or an ARN, as it was given.
    pub cluster_iam_role: Held<iam::Role>,
    /// The security group on the control plane beside the primary one.
    pub cluster_security_group: Option<Held<ec2::SecurityGroup>>,
    /// The roles of the nodes, each as a resource or an ARN, as it was given.
    pub instance_roles: Output<Vec<Held<iam::Role>>>,
    /// The default group's inputs, with the cluster's own instance profile, security group and rule among them.
    pub node_group_options: AutoScalingArgs,
    /// The `aws-auth` ConfigMap.
    pub eks_node_access: Option<Held<kubernetes::ConfigMap>>,
    /// The access entries, the generated ones too.
    pub access_entries: Option<Vec<AccessEntry>>,
    /// Their resources, in the same order.
    pub access_entry_resources: Option<Vec<Held<eks::AccessEntry>>>,
    /// The names of their principals, in the same order. A preview knows these before it knows the ARNs.
    pub access_entry_principals: Option<Vec<Text>>,
    /// The VPC CNI add-on.
    #[pulumi(schema = Option<VpcCni>)]
    pub vpc_cni: Option<Record>,
    /// The storage classes by name.
    pub storage_classes: Option<Map<Held<kubernetes::StorageClass>>>,
    /// The Fargate profile.
    pub fargate_profile: Option<Held<eks::FargateProfile>>,
    /// The OIDC provider.
    pub oidc_provider: Option<Held<iam::OpenIdConnectProvider>>,
    /// How Kubernetes secrets are encrypted.
    pub encryption_config: Option<Encryption>,
    /// The name of the role that was made for Auto Mode's nodes, or empty.
    pub auto_mode_node_role_name: Maybe<String>,
}

struct VpcCni;

impl Describe for VpcCni {
    fn describe(types: &mut Types) -> Json {
        types.external(format!("#/resources/{}", VpcCniAddon::TYPE))
    }
}
