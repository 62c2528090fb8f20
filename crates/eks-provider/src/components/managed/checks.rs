//! The checks of a managed group that nothing else depends on.

use super::{ManagedNodeGroup, launch::Launch};
use crate::{
    facts::ClusterFacts,
    inputs::{Tags, choices::CapacityType, field, filled, tags},
    preflight::{Preflight, check, items},
    subnets,
};
use eks_model::rules::{
    self,
    NodeKind::Managed,
    general,
    names::{self, NameKind::ManagedGroup},
    scheduling::{self, Via},
};
use pulumi_component::Output;

pub fn check(
    preflight: &mut Preflight,
    args: &ManagedNodeGroup,
    inherited_tags: &Option<Tags>,
    launch: &Launch,
    facts: &ClusterFacts,
) {
    let scope = preflight.scope.clone();
    let (name, prefix) = (filled(&args.node_group_name), filled(&args.node_group_name_prefix));
    preflight.exclusive([("nodeGroupName", name.is_some()), ("nodeGroupNamePrefix", prefix.is_some())]);
    preflight.check("nodeGroupName", &name, |path, name| names::check(path, ManagedGroup, name));
    preflight.check("nodeGroupNamePrefix", &prefix, |path, prefix| names::check_prefix(path, ManagedGroup, prefix));
    if name.is_none() && prefix.is_none() {
        preflight.report(names::check_auto_named("nodeGroupName", ManagedGroup, scope.name()));
    }
    tags::check(preflight, "tags", &args.tags, inherited_tags, &[]);
    tags::check(preflight, "instanceTags", &args.template.instance_tags, &None, &[]);

    let via = if launch.writes_kubelet_flags() { Via::Both } else { Via::Api };
    preflight.check_pairs("labels", &args.node.labels, move |path, pairs| scheduling::check_labels(path, pairs, via));
    preflight.check("taints", &args.taints, |path, taints| scheduling::check_taint_count(path, taints.len()));
    for (path, taint) in items("taints", &args.taints) {
        let Some(taint) = taint.now() else { continue };
        preflight.check(format!("{path}.key"), &taint.key, |path, key| scheduling::check_taint_key(path, key, Managed));
        preflight.check(format!("{path}.value"), &taint.value, |path, value| {
            scheduling::check_taint_value(path, value, Managed)
        });
        preflight.check(format!("{path}.effect"), &taint.effect, |path, effect| {
            scheduling::check_taint_effect(path, &effect.0, Managed)
        });
    }

    preflight
        .check("instanceTypes", &args.instance_types, |path, types| rules::instances::check_count(path, types.len()));
    preflight.check("capacityType", &args.capacity_type, CapacityType::check);
    let reserved = args.template.capacity_reservation.is_some();
    check!(preflight, path = "capacityType", |given = args.capacity_type, is_block = launch.is_block()| {
        let problem = match given.map(|given| given.0.as_str()) {
            Some("SPOT") if reserved => "Spot instances cannot use a capacity reservation.",
            Some("ON_DEMAND") if *is_block => "The reservation is a Capacity Block.",
            _ => return Vec::new(),
        };
        vec![general::CONFLICTING_INPUTS.at(&path, problem)]
    });
    check!(preflight, path = "instanceTypes", |types = args.instance_types, is_block = launch.is_block()| {
        let finding = || general::INVALID_INPUT.at(&path, "A Capacity Block is for one instance type.").remedy("Name exactly that one.");
        (*is_block && types.is_none_or(|types| types.len() != 1)).then(finding).into_iter().collect()
    });

    let (count, share) = (
        field(&args.update_config, |pace| &pace.max_unavailable),
        field(&args.update_config, |pace| &pace.max_unavailable_percentage),
    );
    check!(preflight, path = "updateConfig", |count, share| {
        let (count_path, share_path) = (format!("{path}.maxUnavailable"), format!("{path}.maxUnavailablePercentage"));
        rules::scaling::check_max_unavailable(
            count.map(|count| (&*count_path, *count)),
            share.map(|share| (&*share_path, *share)),
        )
    });
    preflight.check(
        "updateConfig.updateStrategy",
        &field(&args.update_config, |pace| &pace.update_strategy),
        |path, strategy| general::check_choice(path, strategy, &["DEFAULT", "MINIMAL"]),
    );

    // Only a subnet that assigns no addresses can be at fault, so only those have their routes looked up.
    let unassigning = subnets::describe(&scope, &launch.subnet_ids).map(|all| {
        all.iter().filter(|subnet| !subnet.maps_public_ip).map(|subnet| subnet.id.clone()).collect::<Vec<_>>()
    });
    let public = subnets::describe(&scope, &subnets::public_among(&scope, &unassigning, &facts.vpc_id));
    let public = if args.launch_template.is_some() { Output::unknown() } else { public };
    preflight.check("subnetIds", &public, |path, public| rules::network::check_managed_public_subnets(path, public));
}
