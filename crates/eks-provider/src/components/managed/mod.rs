//! `eks:index:ManagedNodeGroup`.

mod args;
mod boot;
mod checks;
mod efa;
mod launch;
mod own_template;
mod role;

pub use args::ManagedNodeGroup;

use crate::{
    aws::{
        autoscaling::{self, GroupTag},
        eks::NodeGroup,
    },
    facts::{ClusterFacts, ClusterInput},
    inputs::{
        Held, List, Maybe, Tags, Text, choices::CapacityType, field, filled, mirrored::ScalingConfig, nonempty, tags,
    },
    naming::short_hash,
    node::{DEFAULT_INSTANCE_TYPE, GroupSizes, Paths, instances::Instances, placement, template},
    preflight::{Preflight, check},
    subnets::Ids,
};
use eks_model::{edition::Fix, rules, user_data::Taint};
use launch::Launch;
use pulumi_component::{Component, Describe, Encode, Output, Record, Result, Scope, apply};

#[derive(Encode, Describe)]
pub struct Outputs {
    /// The node group.
    node_group: Held<NodeGroup>,
    /// The ARN of the nodes' role.
    node_role_arn: Text,
    /// The name of the placement group, which is empty without EFA.
    placement_group_name: Text,
}

impl ManagedNodeGroup {
    fn resolve_cluster(&self, preflight: &mut Preflight) -> ClusterFacts {
        let name = filled(&self.cluster_name);
        let (path, cluster) = match (&self.cluster, &name) {
            (Some(cluster), _) => ("cluster", cluster.clone()),
            (None, Some(name)) => ("clusterName", name.map(|name| ClusterInput::named(name))),
            (None, None) => {
                preflight.refuse(rules::general::MISSING_INPUT.at("cluster", "The group needs a cluster."));
                ("cluster", Output::unknown())
            }
        };
        let facts = ClusterFacts::resolve(preflight, path, &cluster);
        facts.require_details(preflight);
        if let Some(name) = name.filter(|_| self.cluster.is_some()) {
            check!(preflight, path = "clusterName", |name, actual = facts.name| {
                let conflict = || rules::general::CONFLICTING_INPUTS.at(&path, format!("This is {name}, but `cluster` is {actual}."));
                (name != actual).then(conflict).into_iter().collect()
            });
        }
        facts
    }

    fn plain_taints(&self) -> Maybe<Vec<Taint>> {
        let plain = |taint: &crate::inputs::mirrored::ManagedTaint| apply!(|key = taint.key, value = taint.value, effect = taint.effect| Taint::new(key, value.map_or("", String::as_str), &effect.0));
        Some(
            self.taints.as_ref()?.and_then(move |taints| Output::all(taints.iter().map(|taint| taint.and_then(plain)))),
        )
    }

    async fn subnets(&self, preflight: &mut Preflight, instances: &Instances, facts: &ClusterFacts) -> Ids {
        let subnets = match placement::named(&self.subnet_ids) {
            Some(named) => (named, Some("subnetIds".to_owned())),
            None if preflight.has(Fix::PrivateManagedSubnets) => {
                (placement::private_first(preflight, "subnetIds", facts).await, None)
            }
            None => (facts.subnet_ids.clone(), None),
        };
        placement::narrow(preflight, &Paths::default(), &self.node, subnets, instances, facts)
    }

    fn sizes(&self, preflight: &mut Preflight) -> ScalingConfig {
        let given = &self.scaling_config;
        let given = [
            ("minSize", field(given, |sizes| &sizes.min_size)),
            ("desiredSize", field(given, |sizes| &sizes.desired_size)),
            ("maxSize", field(given, |sizes| &sizes.max_size)),
        ];
        let given = given.each_ref().map(|(name, size)| (format!("scalingConfig.{name}"), size));
        let sizes = GroupSizes::plan(preflight, given, self.template.ignore_scaling_changes != Some(true));
        preflight.check("scalingConfig.maxSize", &sizes.max, |path, max| rules::scaling::check_managed_max(path, *max));
        ScalingConfig { min_size: Some(sizes.min), desired_size: Some(sizes.desired), max_size: Some(sizes.max) }
    }

    /// The tags for the Auto Scaling group that EKS makes, each with the name of its resource.
    async fn scaling_group_tags(&self, preflight: &mut Preflight, facts: &ClusterFacts) -> Vec<(String, (Text, Text))> {
        let mut given = self.auto_scaling_group_tags.clone();
        tags::check(preflight, "autoScalingGroupTags", &given, &None, &[]);
        let (mut all, path) = (Vec::new(), if given.is_some() { "autoScalingGroupTags" } else { "labels" });
        if self.node.cluster_autoscaler == Some(true) {
            let names = ["autoscaler-enabled", "autoscaler-cluster"].map(str::to_owned);
            all.extend(names.into_iter().zip(template::discovery_tags(&facts.name)));
            given =
                tags::merge([&Some(template::scale_from_zero_tags(&self.node.labels, &self.plain_taints())), &given]);
        }
        let Some(given) = given else { return all };
        for (key, value) in preflight.decide(path, &given).await.unwrap_or_default() {
            let hint = key.strip_prefix(eks_model::scaling::AUTOSCALER_PREFIX);
            let (kind, name) = hint.map_or(("tag", key.as_str()), |hint| ("autoscaler", hint));
            let secret = given.is_secret();
            let name = format!("{kind}-{}", if secret { short_hash(name) } else { name.to_owned() });
            all.retain(|(earlier, _)| *earlier != name);
            all.push((name, (Text::from(key).with(&given), value)));
        }
        all
    }
}

fn tag_auto_scaling_group(scope: &Scope, group: &Record, tags: Vec<(String, (Text, Text))>) {
    for (name, (key, value)) in tags {
        let autoscaling_group_name = group.text("resources.0.autoscalingGroups.0.name");
        let tag = autoscaling::Tag { autoscaling_group_name, tag: GroupTag { key, value, propagate_at_launch: false } };
        scope.add(&name, tag);
    }
}

impl Component for ManagedNodeGroup {
    const TYPE: &str = "eks:index:ManagedNodeGroup";
    type Outputs = Outputs;

    async fn construct(self, scope: Scope) -> Result<Outputs> {
        let mut preflight = Preflight::new(&scope);
        let facts = self.resolve_cluster(&mut preflight);
        // The user's template may name a type itself.
        let default_type = self.launch_template.is_none().then(|| Text::from(DEFAULT_INSTANCE_TYPE));
        let given_types = nonempty(&self.instance_types);
        let types: List<String> = given_types.unwrap_or_else(|| default_type.into_iter().collect::<Vec<_>>().into());
        let instances = Instances::listed(&mut preflight, "instanceTypes".to_owned(), &types, &facts);
        let inherited = tags::everywhere(preflight.fixes(), &facts.tags(&mut preflight, "tags").await);
        let group_tags: Option<Tags> = tags::merge([&inherited, &self.tags]);
        let subnet_ids = self.subnets(&mut preflight, &instances, &facts).await;
        let launch = Launch::plan(&mut preflight, &self, &instances, (subnet_ids, &group_tags), &facts).await;
        let role = role::NodeRole::plan(&mut preflight, &self, &launch.image, &group_tags, &facts).await;
        let scaling_config = self.sizes(&mut preflight);
        let scaling_group_tags = self.scaling_group_tags(&mut preflight, &facts).await;
        checks::check(&mut preflight, &self, &inherited, &launch, &facts);
        let fixes = preflight.conclude().await?;

        let (node_role_arn, admitted) = role.register(&scope, &facts);
        let launched = launch.register(&scope, fixes, &facts);
        let block = launched.is_block;
        let capacity_type = field(&self.template.capacity_reservation, |given| &given.capacity_block)
            .map(|_| block.map(|block| CapacityType(if *block { "CAPACITY_BLOCK" } else { "ON_DEMAND" }.to_owned())));
        // The one type of a Capacity Block goes in the template.
        let names = self
            .instance_types
            .as_ref()
            .map(|given| given.and_then(|given| if given.is_empty() { Output::default() } else { instances.names }));
        let instance_types =
            block.and_then(move |block| if *block { Output::default() } else { apply!(|names| names.cloned()) });
        let group = NodeGroup {
            cluster_name: facts.name.with(&facts.veil),
            node_group_name: self.node_group_name,
            node_group_name_prefix: self.node_group_name_prefix,
            node_role_arn: node_role_arn.clone(),
            subnet_ids: launched.subnet_ids,
            scaling_config,
            ami_type: launched.ami_type,
            version: launched.version,
            release_version: launched.release_version,
            force_update_version: self.force_update_version,
            capacity_type: self.capacity_type.or(capacity_type),
            instance_types,
            disk_size: launched.disk_size,
            launch_template: launched.template,
            remote_access: launched.remote_access,
            labels: self.node.labels.clone(),
            taints: self.taints,
            update_config: self.update_config,
            node_repair_config: self.node_repair_config,
            tags: group_tags,
        };
        let ignored = self.template.ignores_desired_size(&self.node).then_some("scalingConfig.desiredSize");
        let group = scope.child(scope.name(), group).after(&admitted).ignoring(ignored).register();
        tag_auto_scaling_group(&scope, &group, scaling_group_tags);
        Ok(Outputs { node_group: Held::of(&group), node_role_arn, placement_group_name: launched.placement_group_name })
    }
}
