//! Which subnets a group's nodes go in.

use super::{Paths, args::NodeArgs, instances::Instances};
use crate::{
    aws::lookups::{GetOfferings, filter},
    facts::ClusterFacts,
    inputs::{List, nonempty},
    preflight::{Preflight, check},
    subnets::{self, Ids},
};
use eks_model::rules::{self, general};
use pulumi_component::Output;

/// The cluster's private list, else its public list, else the private ones among all its subnets.
pub async fn private_first(preflight: &mut Preflight, path: &str, facts: &ClusterFacts) -> Ids {
    let listed = facts.listed_subnets("privateSubnetIds").and_then({
        let public = facts.listed_subnets("publicSubnetIds");
        |private| if private.is_some() { private.clone().into() } else { public }
    });
    match preflight.peek(&listed).await {
        Some(None) => subnets::prefer_private(preflight, path, &facts.subnet_ids, &facts.vpc_id),
        _ => listed.or(Output::default()),
    }
}

/// The subnets that the program names, unless it names none.
pub fn named(ids: &Option<List<String>>) -> Option<Ids> {
    nonempty(ids).as_ref().map(Output::items)
}

/// Keeps `ids` to the group's zones, and checks them against the cluster and the instance types.
pub fn narrow(
    preflight: &mut Preflight,
    paths: &Paths,
    args: &NodeArgs,
    (ids, named_at): (Ids, Option<String>),
    instances: &Instances,
    facts: &ClusterFacts,
) -> Ids {
    let scope = preflight.scope.clone();
    let mut ids = ids;
    if let Some(zones) = named(&args.availability_zones) {
        let path = paths.of("availabilityZones");
        check!(preflight, path = &path, |zones, all = subnets::describe(&scope, &ids)| {
            let empty = zones.iter().filter(|zone| all.iter().all(|subnet| subnet.zone != **zone && subnet.zone_id != **zone));
            let finding = |zone| rules::network::NO_SUBNET_IN_PLACEMENT_ZONE.at(&path, format!("None of the group's subnets is in {zone}."));
            empty.map(|zone| finding(zone).remedy("Remove that zone, or give the group a subnet in it.")).collect()
        });
        ids = subnets::in_zones(&scope, &path, &ids, &zones);
    }
    let emptied_by = paths.of(if args.availability_zones.is_some() { "availabilityZones" } else { "subnetIds" });
    preflight.check(emptied_by, &ids, |path, ids| {
        let finding =
            || general::MISSING_INPUT.at(path, "The group is left with no subnet.").remedy("Name its subnets.");
        ids.is_empty().then(finding).into_iter().collect()
    });

    let described = subnets::describe(&scope, &ids);
    if let Some(path) = named_at {
        check!(preflight, path = &path, |described, vpc = facts.vpc_id| rules::network::check_subnets_in_vpc(&path, described, vpc));
        check!(preflight, path = &path, |described, ipv6 = facts.ipv6| match ipv6 {
            true => rules::ipv6::check_subnets(&path, described),
            false => Vec::new(),
        });
    }
    // Among several types, one that a zone lacks is ordinary.
    let single = instances.types.map(|types| types.first().filter(|_| types.len() == 1).cloned()).or(Output::unknown());
    let name = single.map(|instance| instance.as_str().to_owned());
    let offered =
        scope.advise(GetOfferings { filters: filter("instance-type", &name), location_type: "availability-zone" });
    check!(preflight, path = &instances.path, |single, offered, described| {
        let zones: Vec<_> = offered.iter().flat_map(|offered| &offered.locations).map(String::as_str).collect();
        if zones.is_empty() { Vec::new() } else { rules::instances::check_offered(&path, single, &zones, described) }
    });
    ids.with(&facts.veil)
}
