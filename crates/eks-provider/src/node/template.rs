//! The parts of a launch template that managed and self-managed groups share.

use super::{
    Paths,
    args::{NodeArgs, TemplateArgs},
};
use crate::{
    aws::ec2::{MarketOptions, ReservationSpecification},
    inputs::{
        List, Maybe, Tags, Text,
        choices::{Enablement, HttpTokens},
        field,
        mirrored::{MetadataOptions, TagSpecification},
        or, ordered, tags,
    },
    preflight::Preflight,
};
use eks_model::{
    rules::general,
    scaling::{AUTOSCALER_PREFIX, label_hint, taint_hint},
    user_data::Taint,
};
use pulumi_component::{Map, Output, apply};

/// The metadata options: those of the program, over the ones that `v2_only` stands for where it is given.
pub fn metadata_options(
    preflight: &mut Preflight,
    paths: &Paths,
    args: &NodeArgs,
    v2_only: Maybe<bool>,
) -> Maybe<MetadataOptions> {
    let (given, path) = (&args.metadata_options, |name: &str| format!("{}.{name}", paths.of("metadataOptions")));
    preflight.check(path("httpTokens"), &field(given, |given| &given.http_tokens), HttpTokens::check);
    preflight.check(path("httpEndpoint"), &field(given, |given| &given.http_endpoint), Enablement::check);
    preflight.check(path("httpProtocolIpv6"), &field(given, |given| &given.http_protocol_ipv6), Enablement::check);
    preflight.check(
        path("instanceMetadataTags"),
        &field(given, |given| &given.instance_metadata_tags),
        Enablement::check,
    );
    let hops = field(given, |given| &given.http_put_response_hop_limit);
    preflight.check(path("httpPutResponseHopLimit"), &hops, |path, hops| general::check_range(path, *hops, 1..=64));

    let Some(v2_only) = v2_only else { return given.clone() };
    let tokens = v2_only.map(|v2_only| HttpTokens(if *v2_only { "required" } else { "optional" }.to_owned()));
    Some(or(given, MetadataOptions::default()).map(|given| MetadataOptions {
        http_endpoint: Some(or(&given.http_endpoint, Enablement("enabled".to_owned()))),
        http_tokens: Some(given.http_tokens.clone().unwrap_or(tokens)),
        http_put_response_hop_limit: Some(or(&given.http_put_response_hop_limit, 2)),
        ..given.clone()
    }))
}

/// The program's tag specifications, with `common` on instances, volumes and interfaces beneath them.
pub fn tag_specifications(
    common: Option<Tags>,
    given: &Option<List<TagSpecification>>,
) -> Output<Option<Vec<TagSpecification>>> {
    let given = given.as_ref().map(Output::items);
    let Some(common) = common.filter(|tags| tags.now().is_none_or(|tags| !tags.is_empty())) else {
        return apply!(|given| given.cloned());
    };
    apply!(|given| {
        let mut all = given.cloned().unwrap_or_default();
        let common = Some(common);
        for kind in ["instance", "volume", "network-interface"] {
            match all
                .iter_mut()
                .find(|given| given.resource_type.as_ref().and_then(Output::now).is_some_and(|name| name == kind))
            {
                Some(given) => given.tags = tags::merge([&common, &given.tags]),
                None => all.push(TagSpecification { resource_type: Some(kind.into()), tags: common.clone() }),
            }
        }
        Some(all)
    })
}

/// A group's reserved capacity.
pub struct Reservation {
    pub specification: Maybe<ReservationSpecification>,
    pub is_block: Output<bool>,
}

impl Reservation {
    pub fn plan(preflight: &mut Preflight, paths: &Paths, args: &TemplateArgs, block_by_type: Output<bool>) -> Self {
        let (given, path) = (&args.capacity_reservation, paths.of("capacityReservation"));
        let preference = field(given, |given| &given.capacity_reservation_preference);
        preflight.check(format!("{path}.capacityReservationPreference"), &preference, |path, preference| {
            general::check_choice(path, preference, &["open", "none", "capacity-reservations-only"])
        });
        let is_block = apply!(|flag = field(given, |given| &given.capacity_block), block_by_type| *block_by_type || flag == Some(&true));
        let target = field(given, |given| &given.capacity_reservation_target);
        if field(&target, |target| &target.capacity_reservation_id).is_none() {
            preflight.check(format!("{path}.capacityReservationTarget"), &is_block, |path, is_block| {
                let missing = general::MISSING_INPUT.at(path, "A Capacity Block is used only by its id.");
                is_block.then(|| missing.remedy("Set capacityReservationId.")).into_iter().collect()
            });
        }
        let specification = ReservationSpecification {
            capacity_reservation_preference: preference,
            capacity_reservation_target: target,
        };
        Self { specification: given.is_some().then(|| specification.into()), is_block }
    }

    /// The market that a Capacity Block needs.
    pub fn market(&self) -> Output<Option<MarketOptions>> {
        self.is_block
            .map(|is_block| is_block.then_some(MarketOptions { market_type: "capacity-block", spot_options: None }))
    }
}

/// The tags by which Cluster Autoscaler finds a group.
pub fn discovery_tags(cluster: &Text) -> [(Text, Text); 2] {
    [
        (format!("{AUTOSCALER_PREFIX}enabled").into(), "true".into()),
        (cluster.map(|name| format!("{AUTOSCALER_PREFIX}{name}")), "owned".into()),
    ]
}

/// The tags from which Cluster Autoscaler learns what a node will be while the group has none.
pub fn scale_from_zero_tags(labels: &Option<Tags>, taints: &Maybe<Vec<Taint>>) -> Tags {
    let taint_marks = taints.clone().unwrap_or_default();
    apply!(|labels, taints| {
        let labels = labels.map(ordered).into_iter().flatten().map(|(key, value)| (label_hint(&key), value));
        let taints = taints
            .into_iter()
            .flatten()
            .map(taint_hint)
            .map(|(key, value)| (key, Output::known(value).with(&taint_marks)));
        labels.chain(taints).collect::<Map<Text>>()
    })
}

impl TemplateArgs {
    /// Whether a change of the desired size is left unapplied.
    pub fn ignores_desired_size(&self, node: &NodeArgs) -> bool {
        self.ignore_scaling_changes.or(node.cluster_autoscaler).unwrap_or(false)
    }
}
