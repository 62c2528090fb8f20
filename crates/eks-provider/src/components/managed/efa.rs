//! Elastic Fabric Adapters for a managed group.

use super::ManagedNodeGroup;
use crate::{
    aws::{
        ec2::NetworkInterface,
        lookups::{GetInstanceType, GetOfferings, filter},
    },
    inputs::{List, filled},
    node::instances::Instances,
    preflight::{Preflight, check, lookup_failed},
    subnets::{self, Ids},
};
use eks_model::{
    instance::Efa,
    rules::{self, general},
};
use pulumi_component::{Output, apply};

const ZONE: &str = "placementGroupAvailabilityZone";

/// The number of network cards, and the subnets in the placement group's zone. None without EFA.
pub fn plan(
    preflight: &mut Preflight,
    args: &ManagedNodeGroup,
    instances: &Instances,
    subnet_ids: &Ids,
) -> Option<(Output<i64>, Ids)> {
    let (scope, zone) = (preflight.scope.clone(), filled(&args.placement_group_availability_zone));
    if args.enable_efa_support != Some(true) {
        zone.inspect(|_| preflight.unused(ZONE, "Only enableEfaSupport makes a placement group."));
        return None;
    }
    let zone = zone.unwrap_or_else(|| {
        preflight.refuse(general::MISSING_INPUT.at(ZONE, "EFA needs a placement group, which is in one zone."));
        Output::unknown()
    });
    let (name, first) = (instances.first(), instances.types.map(|types| types.first().cloned()).or(Output::unknown()));
    let found = scope.attempt(GetInstanceType { instance_type: name.clone() });
    let efa = apply!(|found, first| match found {
        Ok(found) if found.efa_supported =>
            Ok(Efa::Supported { network_cards: found.maximum_network_cards.clamp(1, 64) as u32 }),
        Ok(_) => Ok(Efa::Unsupported),
        Err(reason) =>
            first.efa().ok_or_else(|| lookup_failed("instanceTypes", "the network cards of the first type", reason)),
    });
    let efa = preflight.require("instanceTypes", &efa);
    check!(preflight, path = "instanceTypes", |first, efa| rules::instances::check_efa(&path, first, *efa));
    check!(preflight, path = ZONE, |zone, all = subnets::describe(&scope, subnet_ids)| rules::network::check_placement_zone(&path, zone, all));
    let offered =
        scope.advise(GetOfferings { filters: filter("instance-type", &name), location_type: "availability-zone" });
    check!(preflight, path = ZONE, |zone, name, offered| {
        let elsewhere =
            offered.iter().filter(|offered| !offered.locations.is_empty() && !offered.locations.contains(zone));
        let problem = |zones: &[String]| format!("{name} is not offered in {zone}, only in {}.", zones.join(", "));
        elsewhere
            .map(|offered| rules::instances::INSTANCE_TYPE_NOT_OFFERED.at(&path, problem(&offered.locations)))
            .collect()
    });
    let cards = efa.map(|efa| if let Efa::Supported { network_cards } = efa { i64::from(*network_cards) } else { 1 });
    Some((cards, subnets::in_zones(&scope, ZONE, subnet_ids, &zone.map(|zone| vec![zone.clone()]))))
}

/// One interface a card. Only the first carries IP traffic.
pub fn interfaces(cards: &Output<i64>, groups: List<String>) -> Output<Vec<NetworkInterface>> {
    cards.map(move |cards| {
        let interface = |card| NetworkInterface {
            delete_on_termination: Some("true"),
            device_index: Some(i64::from(card > 0)),
            network_card_index: Some(card),
            interface_type: Some(if card == 0 { "efa" } else { "efa-only" }),
            security_groups: groups.clone(),
            ..NetworkInterface::default()
        };
        (0..*cards).map(interface).collect()
    })
}
