//! `eks:index:Cluster`. [`plan`] resolves and checks; this module registers the children in their order.

mod access;
mod addons;
mod args;
mod aws_auth;
mod checks;
mod children;
mod control_plane;
mod credentials;
mod default_group;
mod entries;
mod existing;
mod network;
mod node_roles;
pub mod options;
mod outputs;
mod plan;
mod primary_tags;
mod shape;
mod storage;

pub use args::Cluster;
pub use outputs::CoreData;

use super::addon::Target;
use crate::{
    aws::{ec2, iam::OpenIdConnectProvider},
    facts::ClusterFacts,
    inputs::{Maybe, named::Named, tags, version_text},
    kubernetes,
    node::{auto_scaling::AutoScaling, security_group::NodeSecurityGroup, self_managed::Owner},
    preflight::Preflight,
};
use children::Children;
use default_group::Provided;
use eks_model::edition::Fix;
use outputs::{Declared, Outputs};
use plan::Plan;
use pulumi_component::{Component, Encode, Record, Result, Scope, Value};

/// The part of `core` that the cluster's own children read.
#[derive(Encode)]
struct EarlyCore {
    #[pulumi(flatten)]
    declared: Declared,
    cluster_security_group: Maybe<Named<ec2::SecurityGroup>>,
}

impl Component for Cluster {
    const TYPE: &str = "eks:index:Cluster";
    type Outputs = Outputs;

    async fn construct(self, scope: Scope) -> Result<Outputs> {
        let mut preflight = Preflight::new(&scope);
        let plan = Plan::new(&mut preflight, &self).await;
        let fixes = preflight.conclude().await?;
        let Plan { shape, network, declared, default_group, addons, credentials, .. } = plan;
        let general_tags = tags::everywhere(fixes, &self.tags);

        // Roles and the control plane.
        let boundary = declared.permissions_boundary.as_ref().map(|arn| arn.map(|arn| Some(arn.clone())));
        let roles =
            crate::role::RoleDefaults { tags: self.tags.clone(), permissions_boundary: boundary.unwrap_or_default() };
        let builder = control_plane::Builder {
            scope: &scope,
            fixes,
            args: &self,
            shape: &shape,
            network: &network,
            roles: &roles,
        };
        let control_plane = builder.register(plan.auto_mode);
        let node_roles = plan.node_roles.register(&scope, fixes, &shape, &roles);
        let cluster = &control_plane.cluster;
        let core = scope.record_of(EarlyCore {
            declared: declared.clone(),
            cluster_security_group: control_plane.security_group.clone(),
        });
        let mut facts = ClusterFacts::of(cluster.text("name"), cluster, &core, &scope.record(&Value::Null.into()));
        facts.version = version_text(&self.version).unwrap_or(facts.version);
        plan.primary_tags.register(&scope, &facts.primary_group_id);
        let oidc_provider = shape.oidc_provider.then(|| {
            let (url, client_id_lists) = (facts.issuer.clone(), vec!["sts.amazonaws.com"]);
            scope.add("oidcProvider", OpenIdConnectProvider { url, client_id_lists, tags: general_tags.clone() })
        });

        // Access.
        let target = facts.for_kubeconfig();
        let provider = scope.add(
            "eks-k8s",
            kubernetes::Provider::new(
                credentials.inner(&target),
                &self.enable_config_map_mutable,
                &scope.stack().environment,
            ),
        );
        let scope = scope.using("kubernetes", &provider);
        let access = plan.access.register(&scope, &builder, &facts.name, (&control_plane, &node_roles));
        let storage_classes = storage::register(&scope, plan.storage_classes, &access.ready);

        // What nodes need, then the nodes, then what needs nodes.
        let addon_target = Target {
            scope: scope.clone(),
            fixes,
            cluster: facts.name.clone(),
            version: facts.version.clone(),
            tags: self.tags.clone(),
        };
        let (vpc_cni, networked) = addons.register_before_nodes(&addon_target, self.windows_support == Some(true));
        let node_security_group = shape.default_security_groups.then(|| {
            let group = NodeSecurityGroup {
                vpc_id: network.vpc_id.clone(),
                control_plane_id: facts.control_plane_group_id.clone(),
                specific_tags: self.node_security_group_tags.clone(),
                general_tags: self.tags.clone(),
                ipv6_egress: shape.ipv6 && fixes.has(Fix::Ipv6),
            };
            group.register(&scope, fixes, &facts)
        });
        let fargate_profile =
            access.fargate.map(|profile| profile.register_for_cluster(&scope, &facts, general_tags, &access.ready));
        let provided = Provided {
            profile: node_roles.profile,
            security_group: node_security_group.as_ref().map(|made| Named::of(&made.group)),
            api_rule: node_security_group.as_ref().map(|made| Named::of(&made.api_rule).with(&made.rules)),
        };
        let node_group_options = default_group.completed(&provided);
        let mut default_node_group = None;
        if shape.default_group {
            facts.ready = access.nodes_admitted.with(&networked);
            facts.veil = facts.veil.with(&crate::facts::veil(&scope.record_of(default_group.given.clone())));
            // The checks that waited for the cluster's own answers run now, before the group's first child.
            let mut preflight = Preflight::new(&scope);
            let group = AutoScaling::plan(
                &mut preflight,
                &default_group.paths,
                Owner::Cluster,
                default_group.completed(&provided),
                &facts,
            )
            .await;
            default_node_group = Some(group.register(&scope, preflight.conclude().await?, &facts));
        }
        let nodes = default_node_group.as_ref().map(|(group, _)| group.done()).unwrap_or_default();
        let on_fargate = fargate_profile.as_ref().map(Record::done).unwrap_or_default();
        addons.register_after_nodes(&addon_target, &shape, (&on_fargate, &nodes), &roles, &facts);

        let kubeconfig = credentials.exported(&target).with(&access.ready).with(&nodes).with(&on_fargate);
        let children = Children {
            control_plane,
            instance_roles: node_roles.all,
            oidc_provider,
            provider,
            entries: access.entries,
            aws_auth: access.aws_auth,
            storage_classes,
            vpc_cni,
            node_security_group,
            fargate_profile,
            default_node_group,
        };
        Ok(children.outputs(&scope, facts, declared, (kubeconfig, node_group_options)))
    }
}
