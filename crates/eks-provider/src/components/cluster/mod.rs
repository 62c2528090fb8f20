//! `eks:index:Cluster`. [`plan`] resolves and checks; this module registers the children in their order.

mod addons;
mod args;
mod aws_auth;
mod checks;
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
    inputs::{
        Maybe,
        choices::AccessEntryType,
        named::{Held, Named, Names, role_arn},
        tags, version_text,
    },
    kubernetes,
    node::{auto_scaling::AutoScaling, security_group::NodeSecurityGroup, self_managed::Owner},
    preflight::Preflight,
};
use default_group::Provided;
use eks_model::{edition::Fix, text::json};
use outputs::{Declared, NodeGroupData, Outputs};
use plan::Plan;
use pulumi_component::{Component, Encode, Output, Record, Result, Scope, Value};

/// The part of `core` that the cluster's own children read.
#[derive(Encode)]
struct EarlyCore {
    #[pulumi(flatten)]
    declared: Declared,
    cluster_security_group: Maybe<Named<ec2::SecurityGroup>>,
}

fn all_done<'a>(steps: impl IntoIterator<Item = &'a Output<()>>) -> Output<()> {
    Output::all(steps.into_iter().cloned()).done()
}

fn text_of(resource: &Option<Record>, path: &'static str) -> Output<String> {
    resource.as_ref().map(|resource| resource.text(path)).unwrap_or_default()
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
        let node_entry = plan.node_entry.zip(node_roles.single.as_ref());
        let node_entry = node_entry.map(|(kind, role)| {
            ("defaultNodeGroupInstanceRole".to_owned(), entries::of_nodes(role_arn(&scope, role), kind))
        });
        let auto_mode_entry = control_plane.unadmitted_role.clone().map(|arn| {
            let entry = entries::with_policy(&scope, arn, "node", "AmazonEKSAutoNodePolicy");
            ("autoModeNodeRole".to_owned(), options::AccessEntry { r#type: Some(AccessEntryType::Ec2.into()), ..entry })
        });
        let generated = node_entry.into_iter().chain(plan.listed_entries).chain(auto_mode_entry).collect();
        let entries = plan.entries.register(&scope, &facts.name, generated, &general_tags);
        let granted = all_done(entries.iter().map(|entry| &entry.granted));
        let fargate = plan.fargate.map(|profile| profile.with_role(&scope, None, &roles));
        let aws_auth = shape.mode.has_config_map().then(|| {
            // A creator that is no administrator may write to the cluster only through an entry.
            let waits = self.bootstrap_cluster_creator_admin_permissions.is_some();
            let all = if waits { node_roles.all.with(&granted) } else { node_roles.all.clone() };
            aws_auth::register(&scope, fixes, &self, &all, fargate.as_ref().map(|profile| profile.role_arn.clone()))
        });
        let mapped = aws_auth.as_ref().map(Record::done).unwrap_or_default();
        let access = granted.with(&mapped);
        let storage_classes = storage::register(&scope, plan.storage_classes, &access);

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
            fargate.map(|profile| profile.register_for_cluster(&scope, &facts, general_tags, &access));
        let provided = Provided {
            profile: node_roles.profile,
            security_group: node_security_group.as_ref().map(|made| Named::of(&made.group)),
            api_rule: node_security_group.as_ref().map(|made| Named::of(&made.api_rule).with(&made.rules)),
        };
        let node_group_options = default_group.completed(&provided);
        let mut default_node_group = None;
        if shape.default_group {
            let admitted = entries.iter().filter(|made| made.entry.r#type.is_some()).map(|made| &made.granted);
            facts.ready = all_done(admitted.chain([&mapped, &networked]));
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
        let (group, security_groups) = default_node_group.unzip();
        let nodes = group.as_ref().map(Record::done).unwrap_or_default();
        let on_fargate = fargate_profile.as_ref().map(Record::done).unwrap_or_default();
        addons.register_after_nodes(&addon_target, &shape, (&on_fargate, &nodes), &roles, &facts);

        let kubeconfig = credentials.exported(&target).with(&all_done([&access, &nodes, &on_fargate]));
        let cluster_security_group = control_plane.security_group.as_ref().map(Held::named);
        let instance_roles = Held::list(&node_roles.all);
        let (node_group, api_rule) = node_security_group.map(|made| (made.group, made.api_rule)).unzip();
        Ok(Outputs {
            eks_cluster: Held::of(cluster),
            kubeconfig_json: kubeconfig.map(json::compact),
            kubeconfig: kubeconfig.clone(),
            aws_provider: None,
            cluster_security_group: cluster_security_group.clone(),
            cluster_security_group_id: control_plane
                .security_group
                .as_ref()
                .map_or(facts.primary_group_id.clone(), |group| group.id(&scope)),
            node_security_group: node_group.as_ref().map(Held::of),
            node_security_group_id: node_group.map_or(facts.primary_group_id.clone(), |group| group.id()),
            primary_security_group_id: facts.primary_group_id,
            eks_cluster_ingress_rule: api_rule.as_ref().map(Held::of),
            cluster_ingress_rule_id: text_of(&api_rule, "securityGroupRuleId"),
            instance_roles: instance_roles.clone(),
            default_node_group_asg_name: text_of(&group, "name"),
            default_node_group: group.zip(security_groups).map(|(group, groups)| NodeGroupData {
                auto_scaling_group: Held::of(&group),
                node_security_group: groups.node_security_group,
                node_security_group_id: groups.node_security_group_id,
                extra_node_security_groups: groups.extra_node_security_groups,
            }),
            fargate_profile_id: text_of(&fargate_profile, "id"),
            fargate_profile_status: text_of(&fargate_profile, "status"),
            oidc_provider_arn: text_of(&oidc_provider, "arn"),
            oidc_issuer: facts.issuer.map(|url| url.trim_start_matches("https://").to_owned()),
            oidc_provider_url: facts.issuer,
            auto_mode_node_role_name: control_plane.auto_mode_role_name.clone(),
            core: CoreData {
                declared,
                cluster: Held::of(cluster),
                endpoint: facts.endpoint,
                kubeconfig,
                provider: Held::of(&provider),
                aws_provider: None,
                cluster_iam_role: Held::named(&control_plane.role),
                cluster_security_group,
                instance_roles,
                node_group_options,
                eks_node_access: aws_auth.as_ref().map(Held::of),
                access_entry_resources: Some(entries.iter().map(|made| Held::of(&made.resource)).collect()),
                access_entries: Some(entries.into_iter().map(|made| made.entry).collect()),
                vpc_cni,
                storage_classes: Some(storage_classes),
                fargate_profile: fargate_profile.as_ref().map(Held::of),
                oidc_provider: oidc_provider.as_ref().map(Held::of),
                encryption_config: control_plane.encryption,
                auto_mode_node_role_name: Some(control_plane.auto_mode_role_name),
            },
        })
    }
}
