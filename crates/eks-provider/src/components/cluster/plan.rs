//! A cluster that has been resolved and checked, before any child exists.

use super::{
    Cluster,
    access::Access,
    addons::Addons,
    aws_auth, checks,
    control_plane::AutoMode,
    credentials::ClusterCredentials,
    default_group::{DefaultGroup, Provided},
    entries,
    existing::Existing,
    network::Network,
    node_roles::NodeRoles,
    options::StorageClass,
    outputs::Declared,
    primary_tags::PrimaryTags,
    shape::Shape,
    storage,
};
use crate::{
    components::fargate::Profile,
    facts::ClusterFacts,
    inputs::{
        choices::{AccessEntryType, AuthenticationMode},
        filled,
        named::role_arn,
        version_text,
    },
    node::{access::entry_type, auto_scaling::AutoScaling, self_managed::Owner},
    preflight::Preflight,
};
use eks_model::{
    image::{AmiType, OperatingSystem},
    rules::access::check_windows_support,
};
use pulumi_component::{Map, Output, apply};

pub struct Plan {
    pub shape: Shape,
    pub network: Network,
    pub declared: Declared,
    pub auto_mode: Option<AutoMode>,
    pub default_group: DefaultGroup,
    pub node_roles: NodeRoles,
    pub access: Access,
    pub credentials: ClusterCredentials,
    pub addons: Addons,
    pub storage_classes: Map<StorageClass>,
    pub primary_tags: PrimaryTags,
}

/// The cluster as far as its inputs tell. What only AWS can tell is unknown, so no check runs on it yet.
fn foreseen(preflight: &Preflight, args: &Cluster, declared: &Declared) -> ClusterFacts {
    let unknown = preflight.scope.record(&Output::unknown());
    let facts = ClusterFacts::of(Output::unknown(), &unknown, &preflight.scope.record_of(declared.clone()), &unknown);
    ClusterFacts {
        version: version_text(&args.version).unwrap_or_else(Output::unknown),
        service_range: filled(&args.kubernetes_service_ip_address_range).unwrap_or_else(Output::unknown),
        ..facts
    }
}

impl Plan {
    pub async fn new(preflight: &mut Preflight, args: &Cluster) -> Self {
        let scope = preflight.scope.clone();
        let shape = Shape::decide(preflight, args).await;
        let network = Network::plan(preflight, args, &shape);
        let existing = Existing::find(preflight, args);
        existing.check_changes(preflight, args, &shape, &network);
        let declared = Declared {
            vpc_id: network.vpc_id.clone(),
            subnet_ids: network.subnet_ids.clone(),
            public_subnet_ids: network.public_ids.clone(),
            private_subnet_ids: network.private_ids.clone(),
            tags: args.tags.clone(),
            node_security_group_tags: args.node_security_group_tags.clone(),
            authentication_mode: Some(shape.sent_mode.clone().unwrap_or(AuthenticationMode::ConfigMap.into())),
            ip_family: Some(shape.ip_family.clone()),
            permissions_boundary: filled(&args.permissions_boundary),
            windows_support: args.windows_support,
            pod_identity_agent: Some(shape.pod_identity_agent || shape.auto_mode),
        };
        let facts = foreseen(preflight, args, &declared);

        let addons = Addons::plan(preflight, args, &shape, &existing.exists);
        let storage_classes = storage::plan(preflight, args, &shape);
        let writes = shape.mode.has_config_map() || !storage_classes.is_empty() || addons.writes_kubernetes_objects();
        checks::check(preflight, args, &shape, writes);
        aws_auth::check(preflight, args, &shape);
        let roles = args.instance_roles.iter().filter_map(Output::now).flatten().chain(&args.instance_role);
        roles.for_each(|role| preflight.need(&role_arn(&scope, role)));

        let default_group = DefaultGroup::plan(preflight, args, &shape).await;
        let group = &default_group.given;
        let node_roles = NodeRoles::plan(preflight, args, &shape, &group.group);
        let os = apply!(|os = group.group.node.operating_system, ami = group.group.node.ami_type| {
            let by_type = ami.and_then(|ami| ami.parse().ok()).map(AmiType::os);
            by_type.or(os.map(|os| os.model())).unwrap_or(OperatingSystem::AL2023)
        });
        if shape.default_group {
            let pending = Provided {
                profile: Some(Output::unknown()),
                security_group: shape.default_security_groups.then(Output::unknown),
                api_rule: None,
            };
            AutoScaling::plan(
                preflight,
                &default_group.paths,
                Owner::Cluster,
                default_group.completed(&pending),
                &facts,
            )
            .await;
            let supported = args.windows_support == Some(true);
            preflight.check("windowsSupport", &os, move |path, os| check_windows_support(path, *os, supported));
        }

        let entries = entries::DeclaredEntries::plan(preflight, args, &shape, &existing.exists).await;
        let covered = match &args.instance_role {
            Some(role) => entries.covers(preflight, role).await,
            None => false,
        };
        let kind = if shape.default_group { entry_type(&os) } else { AccessEntryType::Ec2Linux.into() };
        let access = Access {
            listed_entries: entries.for_listed_roles(preflight, args, &shape, &AccessEntryType::Ec2Linux.into()).await,
            node_entry: (shape.mode.has_entries() && !covered).then_some(kind),
            entries,
            fargate: shape.fargate.as_ref().map(|options| Profile::plan(preflight, "fargate.", options, &facts)),
        };
        Self {
            access,
            auto_mode: AutoMode::plan(preflight, args, &shape).await,
            credentials: ClusterCredentials::plan(
                preflight,
                args,
                shape.mode.has_config_map() || addons.windows_config_map,
            ),
            primary_tags: PrimaryTags::plan(preflight, args, &shape, &existing).await,
            shape,
            network,
            declared,
            default_group,
            node_roles,
            addons,
            storage_classes,
        }
    }
}
