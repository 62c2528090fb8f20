//! A launch template and its Auto Scaling group: `NodeGroupV2`, and a cluster's default group.

use super::{
    Paths,
    args::AutoScalingArgs,
    bootstrap::base64,
    self_managed::{Owner, Prepared, SecurityGroupOutputs, SelfManaged},
    template::{Reservation, tag_specifications},
};
use crate::{
    aws::{
        autoscaling::{
            Distribution, Group, GroupTag, MixedInstancesPolicy, MixedTemplate, Override, TemplateId, TemplateName,
        },
        ec2::{LaunchTemplate, MarketOptions, Monitoring, NetworkInterface, ProfileName, SpotOptions},
    },
    facts::ClusterFacts,
    inputs::{Tags, Text, choices::SpotStrategy, field, filled, mirrored::InstanceRefresh, or, ordered, tags},
    preflight::{Preflight, items},
};
use eks_model::{
    edition::{Fix, Fixes},
    rules::general,
    user_data::Launcher,
};
use pulumi_component::{Encode, Encoder, Map, Output, Record, Scope, Value, apply};

/// A group that has been checked.
pub struct AutoScaling {
    args: AutoScalingArgs,
    nodes: SelfManaged,
    reservation: Reservation,
}

impl AutoScaling {
    pub async fn plan(
        preflight: &mut Preflight,
        paths: &Paths,
        owner: Owner,
        args: AutoScalingArgs,
        facts: &ClusterFacts,
    ) -> Self {
        let nodes = SelfManaged::plan(preflight, paths, owner, &args, facts).await;
        let (group, mixed) = (&args.group, &args.mixed_instances);
        if group.cloud_formation_tags.is_some() {
            preflight.unused(paths.of("cloudFormationTags"), "This kind of group has no CloudFormation stack.");
        }
        if group.auto_scaling_group_tags.iter().filter_map(Output::now).any(|tags| tags.contains_key("Name")) {
            preflight.needs(
                Fix::TagsEverywhere,
                paths.of("autoScalingGroupTags"),
                "The built-in `Name` tag wins over this one.",
            );
        }
        let inherited = tags::everywhere(preflight.fixes(), &nodes.general_tags);
        tags::check(preflight, &paths.of("instanceTags"), &args.template.instance_tags, &inherited, &[]);
        for (path, specification) in
            items(&paths.of("launchTemplateTagSpecifications"), &args.launch_template_tag_specifications)
        {
            tags::check(
                preflight,
                &format!("{path}.tags"),
                &field(&Some(specification), |given| &given.tags),
                &None,
                &[],
            );
        }

        let percentage = |path: &str, share: &i64| general::check_range(path, *share, 0..=100);
        let count = |path: &str, count: &i64| general::check_range(path, *count, 0..=i32::MAX.into());
        let mixed_path = |name: &str| paths.of(&format!("mixedInstances.{name}"));
        preflight.check(paths.of("minRefreshPercentage"), &args.min_refresh_percentage, percentage);
        preflight.check(paths.of("defaultInstanceWarmup"), &args.default_instance_warmup, count);
        preflight.check(
            mixed_path("onDemandBaseCapacity"),
            &field(mixed, |mixed| &mixed.on_demand_base_capacity),
            count,
        );
        let share = field(mixed, |mixed| &mixed.on_demand_percentage_above_base_capacity);
        preflight.check(mixed_path("onDemandPercentageAboveBaseCapacity"), &share, percentage);
        preflight.check(
            mixed_path("spotAllocationStrategy"),
            &field(mixed, |mixed| &mixed.spot_allocation_strategy),
            SpotStrategy::check,
        );
        if mixed.is_some() {
            preflight.check(&nodes.instances.path, &nodes.instances.names, |path, names| {
                let missing = || general::MISSING_INPUT.at(path, "The list is empty.").remedy("Name an instance type.");
                names.is_empty().then(missing).into_iter().collect()
            });
        }
        let set = |name: &str, set: bool| (paths.of(name), set);
        let (reserved, spot) = (args.template.capacity_reservation.is_some(), filled(&group.spot_price).is_some());
        for [first, second] in [
            [set("instanceType", filled(&group.instance_type).is_some()), set("mixedInstances", mixed.is_some())],
            [
                set("minRefreshPercentage", args.min_refresh_percentage.is_some()),
                set("instanceRefresh", args.instance_refresh.is_some()),
            ],
            [set("capacityReservation", reserved), set("spotPrice", spot)],
        ] {
            preflight.exclusive([(&first.0, first.1), (&second.0, second.1)]);
        }
        let reservation = Reservation::plan(preflight, paths, &args.template, false.into());
        Self { args, nodes, reservation }
    }

    /// Registers the group, which is the first result.
    pub fn register(self, scope: &Scope, fixes: Fixes, facts: &ClusterFacts) -> (Record, SecurityGroupOutputs) {
        let Self { args, nodes, reservation } = self;
        let Prepared { security_groups, all_group_ids, key_name, ready } =
            nodes.prerequisites.register(scope, fixes, facts, &nodes.general_tags);
        let (general_tags, spot_price) = (tags::everywhere(fixes, &nodes.general_tags), filled(&args.group.spot_price));
        // A group with mixed instances takes the spot price itself.
        let spot = spot_price.clone().filter(|_| args.mixed_instances.is_none());
        let spot = spot.map(|max_price| {
            Some(MarketOptions { market_type: "spot", spot_options: Some(SpotOptions { max_price }) })
        });
        let interface = NetworkInterface {
            associate_public_ip_address: nodes.public_address.map(|public| public.map(|public| public.to_string())),
            security_groups: all_group_ids,
            ..NetworkInterface::default()
        };
        let launcher = Launcher::AutoScaling { name: scope.name().to_owned() };
        let instance_tags = tags::merge([&general_tags, &args.template.instance_tags]);
        let template = LaunchTemplate {
            image_id: Some(nodes.image_id),
            instance_type: nodes.instances.first().map(|name| Some(name.clone())),
            iam_instance_profile: Some(ProfileName { name: nodes.profile_name }),
            key_name,
            user_data: Some(base64(&nodes.bootstrap.text(facts, &launcher.into()))),
            block_device_mappings: Some(nodes.volumes.for_template()),
            network_interfaces: Some(vec![interface].into()),
            instance_market_options: spot.map_or_else(|| reservation.market(), Output::known),
            capacity_reservation_specification: reservation.specification,
            metadata_options: nodes.metadata_options,
            monitoring: args.group.enable_detailed_monitoring.clone().map(|enabled| Monitoring { enabled }),
            tag_specifications: tag_specifications(instance_tags, &args.launch_template_tag_specifications),
            tags: general_tags,
            ..LaunchTemplate::default()
        };
        let template = scope.add("launchTemplate", template);
        let version = template.text("latestVersion");

        let (id, names, pinned) = (template.id(), nodes.instances.names, version.clone());
        let mixed_instances_policy = args.mixed_instances.as_ref().map(|mixed| {
            mixed.map(move |mixed| MixedInstancesPolicy {
                launch_template: MixedTemplate {
                    launch_template_specification: TemplateId { launch_template_id: id, version: pinned },
                    overrides: names
                        .map(|names| names.iter().map(|name| Override { instance_type: name.clone() }).collect()),
                },
                instances_distribution: Distribution {
                    on_demand_base_capacity: or(&mixed.on_demand_base_capacity, 0),
                    on_demand_percentage_above_base_capacity: or(&mixed.on_demand_percentage_above_base_capacity, 100),
                    spot_allocation_strategy: apply!(|given = mixed.spot_allocation_strategy| {
                        given.map_or("price-capacity-optimized", |given| &given.0).to_owned()
                    }),
                    spot_max_price: spot_price,
                },
            })
        });
        let group = Group {
            min_size: nodes.sizes.min,
            desired_capacity: nodes.sizes.desired,
            max_size: nodes.sizes.max,
            launch_template: mixed_instances_policy
                .is_none()
                .then(|| TemplateName { name: template.text("name"), version }),
            mixed_instances_policy,
            capacity_rebalance: field(&args.mixed_instances, |mixed| &mixed.capacity_rebalance),
            vpc_zone_identifiers: nodes.subnet_ids,
            instance_refresh: args
                .instance_refresh
                .clone()
                .unwrap_or_else(|| rolling(&or(&args.min_refresh_percentage, 50))),
            default_instance_warmup: args.default_instance_warmup.clone(),
            tags: group_tags(fixes, &nodes.group_tags.unwrap_or_default(), facts),
        };
        let ignored = args.template.ignores_desired_size(&args.group.node).then_some("desiredCapacity");
        let group = scope.child(scope.name(), group).after(&ready).ignoring(ignored).register();
        (group, security_groups)
    }
}

fn rolling(healthy_percentage: &Output<i64>) -> Output<InstanceRefresh> {
    let preferences =
        Map::from([("minHealthyPercentage".to_owned(), healthy_percentage.encode(&mut Encoder::default()))]);
    InstanceRefresh(
        [("strategy".to_owned(), "Rolling".into()), ("preferences".to_owned(), Value::Map(preferences))].into(),
    )
    .into()
}

/// The given tags, then the built-in ones. Only the fix leaves out a built-in tag whose key is given.
fn group_tags(fixes: Fixes, given: &Tags, facts: &ClusterFacts) -> Output<Vec<GroupTag>> {
    let cluster = facts.name.clone();
    // Once the name is settled, `now` tells a known one from an unknown one.
    let tags = given.with(&cluster).map(move |given| {
        let built_in: [(Text, Text); 2] = [
            (cluster.map(|name| format!("kubernetes.io/cluster/{name}")), "owned".into()),
            ("Name".into(), cluster.map(|name| format!("{name}-worker"))),
        ];
        let replaced =
            |key: &Text| fixes.has(Fix::TagsEverywhere) && key.now().is_some_and(|key| given.contains_key(key));
        let given = ordered(given).into_iter().map(|(key, value)| (key.into(), value));
        let all = given.chain(built_in.into_iter().filter(|(key, _)| !replaced(key)));
        all.map(|(key, value)| GroupTag { key, value, propagate_at_launch: true }).collect()
    });
    tags.with(&facts.veil)
}
