//! The checks of a cluster's own settings that nothing else depends on.

use super::{Cluster, shape::Shape};
use crate::{
    aws::lookups::{GetCallerIdentity, GetRegion},
    inputs::{
        choices::{ControlPlaneTier, SupportType},
        field, filled,
        named::role_arn,
        or, parsed, tags, version_text,
    },
    preflight::{Preflight, check, today},
    role::partition,
};
use eks_model::{
    arn::Arn,
    image::OperatingSystem,
    rules::{
        self, endpoint, general,
        names::{self, NameKind},
        versions,
    },
    version::KubernetesVersion,
};
use pulumi_component::Output;

pub fn check(preflight: &mut Preflight, args: &Cluster, shape: &Shape, writes_kubernetes_objects: bool) {
    match filled(&args.name) {
        Some(name) => preflight.check("name", &name, |path, name| names::check(path, NameKind::Cluster, name)),
        None => preflight.report(names::check_auto_named(
            "name",
            NameKind::Cluster,
            &preflight.scope.child_name("eksCluster"),
        )),
    }
    check_version(preflight, args, shape);
    check_endpoint(preflight, args, shape, writes_kubernetes_objects);
    check_tags(preflight, args, shape);
    check_arns(preflight, args);
    preflight.check_items("enabledClusterLogTypes", &args.enabled_cluster_log_types, |path, kind| {
        rules::control_plane::check_log_type(path, &kind.0)
    });
    preflight.check("logRetentionDays", &args.log_retention_days, |path, days| {
        rules::control_plane::check_retention(path, *days)
    });
    preflight.check(
        "controlPlaneScalingConfig.tier",
        &field(&args.control_plane_scaling_config, |given| &given.tier),
        ControlPlaneTier::check,
    );
    if args.remote_network_config.is_some() {
        preflight.report(rules::access::check_entries_mode("remoteNetworkConfig", shape.mode));
        preflight.exclusive([("remoteNetworkConfig", true), ("ipFamily", shape.ipv6)]);
    }
    if shape.ipv6 && args.windows_support == Some(true) {
        preflight.report(rules::ipv6::check_operating_system("windowsSupport", OperatingSystem::Windows));
    }
}

fn check_version(preflight: &mut Preflight, args: &Cluster, shape: &Shape) {
    let support = field(&args.upgrade_policy, |policy| &policy.support_type);
    preflight.check("upgradePolicy.supportType", &support, SupportType::check);
    let Some(text) = version_text(&args.version) else { return };
    preflight.check("version", &text, |path, text| versions::check_form(path, text));
    let version: Output<KubernetesVersion> = parsed(&text);
    check!(preflight, path = "version", |version, support| match support {
        Some(SupportType(support)) if support == "STANDARD" =>
            versions::check_standard_support("upgradePolicy.supportType", *version, today()),
        _ => versions::check_support(&path, *version, today()),
    });
    if shape.auto_mode {
        preflight.check("version", &version, |path, version| rules::auto_mode::check_version(path, *version));
    }
}

fn check_endpoint(preflight: &mut Preflight, args: &Cluster, shape: &Shape, writes: bool) {
    let (public, private) = (or(&args.endpoint_public_access, true), or(&args.endpoint_private_access, false));
    check!(preflight, path = "endpointPublicAccess", |public, private| match private {
        true => endpoint::check_reachable(&path, *public, writes),
        false => endpoint::check_access(&path, *public, "endpointPrivateAccess", false),
    });
    let (Some(ranges), ipv6) = (&args.public_access_cidrs, shape.ipv6) else { return };
    preflight.check_items("publicAccessCidrs", ranges, move |path, range| {
        [endpoint::check_range(path, range), endpoint::check_range_family(path, range, ipv6)].concat()
    });
    preflight.check("publicAccessCidrs", ranges, |path, ranges| endpoint::check_range_count(path, ranges.len()));
    check!(preflight, path = "publicAccessCidrs", |ranges = ranges.items(), public, private| {
        endpoint::check_range_effect(&path, &ranges.iter().map(String::as_str).collect::<Vec<_>>(), *public, *private)
    });
}

fn check_tags(preflight: &mut Preflight, args: &Cluster, shape: &Shape) {
    tags::check(preflight, "tags", &args.tags, &None, &["Name"]);
    let given_role = args.instance_role.is_some() || args.instance_roles.is_some();
    if args.service_role.is_none() || !given_role && args.create_instance_role.unwrap_or(shape.default_group) {
        preflight.check_pairs("tags", &args.tags, rules::tags::check_iam);
    }
    let specific = [
        ("clusterTags", &args.cluster_tags),
        ("clusterSecurityGroupTags", &args.cluster_security_group_tags),
        ("nodeSecurityGroupTags", &args.node_security_group_tags),
    ];
    for (path, map) in specific {
        tags::check(preflight, path, map, &args.tags, &["Name"]);
        tags::check_precedence(preflight, path, map, &args.tags);
    }
    tags::check(preflight, "primarySecurityGroupTags", &args.primary_security_group_tags, &None, tags::OF_NODES);
}

fn check_arns(preflight: &mut Preflight, args: &Cluster) {
    let scope = preflight.scope.clone();
    let service_role = args.service_role.as_ref().map(|role| role_arn(&scope, role));
    let key = filled(&args.encryption_config_key_arn);
    preflight.exclusive([
        ("encryptionConfigKeyArn", key.is_some()),
        ("createEncryptionKey", args.create_encryption_key == Some(true)),
    ]);
    let arns = [
        ("serviceRole", &service_role),
        ("encryptionConfigKeyArn", &key),
        ("permissionsBoundary", &filled(&args.permissions_boundary)),
    ];
    for (input, text) in arns.into_iter().filter_map(|(input, text)| Some((input, text.clone()?))) {
        preflight.check(input, &text, |path, text| general::check_arn(path, text));
        let arn: Output<Arn> = parsed(&text);
        check!(preflight, path = input, |arn, partition = partition(&scope)| general::check_partition(&path, arn, partition));
    }
    if let Some(key) = key.map(|key| parsed::<Arn>(&key)) {
        check!(preflight, path = "encryptionConfigKeyArn", |key, region = scope.advise(GetRegion {})| {
            region.iter().flat_map(|region| rules::control_plane::check_key_region(&path, key, &region.id)).collect()
        });
    }
    if let Some(role) = service_role.map(|role| parsed::<Arn>(&role)).filter(|_| args.creation_role_provider.is_none())
    {
        check!(preflight, path = "serviceRole", |role, caller = scope.advise(GetCallerIdentity {})| {
            caller.iter().flat_map(|caller| general::check_account(&path, role, &caller.account_id)).collect()
        });
    }
}
