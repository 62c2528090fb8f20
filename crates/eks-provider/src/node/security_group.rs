//! The security group of self-managed nodes, and its rules.

use crate::{
    aws::ec2::{SecurityGroup, SecurityGroupRule as Rule, Traffic},
    facts::ClusterFacts,
    inputs::{Tags, Text, tags},
    preflight::Preflight,
};
use eks_model::edition::{Fix, Fixes};
use pulumi_component::{Output, Record, Scope};

/// A node security group that is about to be registered.
pub struct NodeSecurityGroup {
    pub vpc_id: Text,
    /// The group on the control plane's side of the rules.
    pub control_plane_id: Text,
    pub specific_tags: Option<Tags>,
    pub general_tags: Option<Tags>,
    pub ipv6_egress: bool,
}

/// A node security group that is registered.
#[derive(Clone)]
pub struct Registered {
    pub group: Record,
    /// The rule that lets the nodes reach the API server.
    pub api_rule: Record,
    /// All its rules.
    pub rules: Output<()>,
}

/// Whether a cluster gets what [`Fix::Ipv6`] adds.
pub async fn has_working_ipv6(preflight: &mut Preflight, path: &str, facts: &ClusterFacts) -> bool {
    preflight.has(Fix::Ipv6) && preflight.decide(path, &facts.ipv6).await.unwrap_or(false)
}

impl NodeSecurityGroup {
    pub fn register(self, scope: &Scope, fixes: Fixes, facts: &ClusterFacts) -> Registered {
        let built_in =
            tags::merge([&tags::tag("Name", scope.child_name("nodeSecurityGroup")), &tags::owned_by(&facts.name)]);
        let tags =
            tags::layered(fixes, &built_in, &self.specific_tags, &self.general_tags).map(|tags| tags.with(&facts.veil));
        let group = scope.add("nodeSecurityGroup", SecurityGroup::new(&self.vpc_id.with(&facts.veil), tags));
        let (nodes, control_plane) = (group.id(), self.control_plane_id.with(&facts.veil));
        let https = Traffic::Tcp(443, 443);
        let api_rule = Rule::ingress(&control_plane, https, "Allow pods to communicate with the cluster API Server");
        let api_rule = scope.add("eksClusterIngressRule", api_rule.sent_by_group(&nodes));

        let kubelets = "Allow worker Kubelets and pods to receive communication from the cluster control plane";
        let extensions =
            "Allow pods running extension API servers on port 443 to receive communication from cluster control plane";
        let mut rules = vec![
            (
                "eksNodeIngressRule",
                Rule::ingress(&nodes, Traffic::All, "Allow nodes to communicate with each other").sent_by_itself(),
            ),
            (
                "eksNodeClusterIngressRule",
                Rule::ingress(&nodes, Traffic::Tcp(1025, 65535), kubelets).sent_by_group(&control_plane),
            ),
            (
                "eksExtApiServerClusterIngressRule",
                Rule::ingress(&nodes, https, extensions).sent_by_group(&control_plane),
            ),
            ("eksNodeInternetEgressRule", Rule::egress(&nodes)),
        ];
        if self.ipv6_egress {
            rules.push(("eksNodeIpv6EgressRule", Rule::ipv6_egress(&nodes)));
        }
        if fixes.has(Fix::LinkSecurityGroups) {
            let primary = &facts.primary_group_id;
            rules.extend([
                (
                    "eksNodePrimaryIngressRule",
                    Rule::ingress(&nodes, Traffic::All, "From the primary security group").sent_by_group(primary),
                ),
                (
                    "eksPrimaryNodeIngressRule",
                    Rule::ingress(primary, Traffic::All, "From self-managed nodes").sent_by_group(&nodes),
                ),
            ]);
        }
        let rules =
            Output::all(rules.into_iter().map(|(suffix, rule)| scope.add(suffix, rule).done())).with(&api_rule.done());
        Registered { group, api_rule, rules: rules.done() }
    }
}
