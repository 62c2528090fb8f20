//! `eks:index:NodeGroupSecurityGroup`.

use crate::{
    aws::ec2,
    facts::{ClusterFacts, ClusterInput},
    inputs::{
        Held, Tags, Text,
        named::{Named, Names},
        tags,
    },
    node::security_group::{NodeSecurityGroup, has_working_ipv6},
    preflight::Preflight,
};
use pulumi_component::{Component, Decode, Describe, Encode, Output, Result, Scope};

/// A security group with the rules that self-managed nodes need, for several groups to share.
#[derive(Decode, Describe)]
pub struct NodeGroupSecurityGroup {
    /// The cluster's VPC.
    vpc_id: Text,
    /// The cluster, in any form.
    eks_cluster: Output<ClusterInput>,
    /// The control plane's security group, which gets a rule for the nodes.
    cluster_security_group: Output<Named<ec2::SecurityGroup>>,
    /// Tags for the security group.
    tags: Option<Tags>,
}

#[derive(Encode, Describe)]
pub struct Outputs {
    /// The security group.
    security_group: Held<ec2::SecurityGroup>,
    /// The rule that lets the nodes reach the API server.
    security_group_rule: Held<ec2::SecurityGroupRule>,
}

impl Component for NodeGroupSecurityGroup {
    const TYPE: &str = "eks:index:NodeGroupSecurityGroup";
    type Outputs = Outputs;

    async fn construct(self, scope: Scope) -> Result<Outputs> {
        let mut preflight = Preflight::new(&scope);
        let facts = ClusterFacts::resolve(&mut preflight, "eksCluster", &self.eks_cluster);
        if preflight.has(eks_model::edition::Fix::LinkSecurityGroups) {
            preflight.need(&facts.primary_group_id);
        }
        let general_tags = tags::everywhere(preflight.fixes(), &facts.tags(&mut preflight, "tags").await);
        tags::check(&mut preflight, "tags", &self.tags, &general_tags, tags::OF_NODES);
        let group = NodeSecurityGroup {
            vpc_id: self.vpc_id,
            control_plane_id: self.cluster_security_group.id(&scope),
            specific_tags: self.tags,
            general_tags,
            ipv6_egress: has_working_ipv6(&mut preflight, "eksCluster", &facts).await,
        };
        let registered = group.register(&scope, preflight.conclude().await?, &facts);
        Ok(Outputs { security_group: Held::of(&registered.group), security_group_rule: Held::of(&registered.api_rule) })
    }
}
