//! How a managed group's nodes are launched: by EKS alone, from the user's template, or from a generated one.

use super::{ManagedNodeGroup, boot::check_image_toggle, efa, own_template};
use crate::{
    aws::ec2::{self, LaunchTemplate, Placement, PlacementGroup},
    facts::ClusterFacts,
    inputs::{
        List, Maybe, Tags, Text, field, filled,
        mirrored::{GroupTemplate, RemoteAccess},
        named::ids,
        nonempty, parsed, tags, version_text,
    },
    node::{
        Paths,
        bootstrap::{Bootstrap, base64},
        image::Image,
        instances::Instances,
        template::{Reservation, metadata_options, tag_specifications},
        volume::Volumes,
    },
    preflight::{Preflight, check},
    subnets::Ids,
};
use eks_model::{
    edition::{Fix, Fixes},
    image::OperatingSystem,
    rules::{self, NodeKind::Managed, launch_templates},
    user_data::Launcher,
};
use pulumi_component::{Output, Scope, Value, apply};

/// The inputs whose mere presence, even with no value, gives a template user data and an image.
const CUSTOM_INPUTS: [&str; 4] =
    ["kubeletExtraArgs", "bootstrapExtraArgs", "bottlerocketSettings", "nodeadmExtraOptions"];
/// The other inputs whose mere presence generates a template.
const TEMPLATE_INPUTS: [&str; 4] = ["userData", "amiId", "enableIMDSv2", "enableEfaSupport"];

/// What goes on the group itself.
#[derive(Default)]
pub struct Launched {
    pub template: Maybe<GroupTemplate>,
    pub ami_type: Output<Option<String>>,
    pub version: Maybe<String>,
    pub release_version: Maybe<String>,
    pub disk_size: Maybe<i64>,
    pub remote_access: Maybe<RemoteAccess>,
    pub subnet_ids: Ids,
    pub is_block: Output<bool>,
    pub placement_group_name: Text,
}

/// A template that is about to be registered, without what needs other children.
struct Generated {
    template: LaunchTemplate,
    bootstrap: Option<Bootstrap>,
    extra_group_ids: Option<List<String>>,
    /// The groups that may use the SSH key.
    ssh_sources: Option<List<String>>,
    efa_cards: Maybe<i64>,
    group_tags: Option<Tags>,
}

pub struct Launch {
    pub image: Image,
    pub subnet_ids: Ids,
    group: Launched,
    generated: Option<Generated>,
}

impl ManagedNodeGroup {
    /// The inputs that only a generated template can carry, each with whether it is set.
    fn template_inputs(&self) -> Vec<(&'static str, bool)> {
        let others = [
            ("userData", filled(&self.user_data).is_some()),
            ("amiId", filled(&self.node.ami_id).is_some()),
            ("enableIMDSv2", self.enable_imds_v2.is_some()),
            ("enableEfaSupport", self.enable_efa_support == Some(true)),
            ("extraNodeSecurityGroups", nonempty(&self.node.extra_node_security_groups).is_some()),
            ("metadataOptions", self.node.metadata_options.is_some()),
            ("nodeRootVolumeKmsKeyId", filled(&self.template.node_root_volume_kms_key_id).is_some()),
            ("instanceTags", self.template.instance_tags.is_some()),
            ("capacityReservation", self.template.capacity_reservation.is_some()),
        ];
        [&self.node.bootstrap_inputs()[..], &self.node.volume_inputs(), &others].concat()
    }

    /// A generated template, without its image, its user data and what needs other children.
    fn generate(
        &self,
        preflight: &mut Preflight,
        image: &Image,
        instances: &Instances,
        reservation: Reservation,
        inherited: Option<Tags>,
    ) -> LaunchTemplate {
        let (paths, node) = (Paths::default(), &self.node);
        let disk_size = self.disk_size.clone().filter(|size| size.now() != Some(&0));
        preflight.exclusive([
            ("diskSize", disk_size.is_some()),
            ("nodeRootVolumeSize", node.node_root_volume_size.is_some()),
        ]);
        let sized = crate::node::args::NodeArgs {
            node_root_volume_size: node.node_root_volume_size.clone().or(disk_size),
            ..node.clone()
        };
        let volume_paths = Paths {
            moved: self.disk_size.iter().map(|_| ("nodeRootVolumeSize", "diskSize")).collect(),
            ..paths.clone()
        };
        let volumes =
            Volumes::plan(preflight, &volume_paths, Managed, &sized, &self.template.node_root_volume_kms_key_id, image);
        if filled(&self.user_data).is_some() && image.own.is_some() && !volumes.is_wanted() {
            let system =
                [("amiType", filled(&node.ami_type).is_some()), ("operatingSystem", node.operating_system.is_some())];
            for (input, _) in system.into_iter().filter(|(_, set)| *set) {
                preflight.unused(input, "amiId and userData decide how the nodes start.");
            }
        }
        let v2_only = self.enable_imds_v2.clone().or_else(|| preflight.has(Fix::Imdsv2).then(|| true.into()));
        let first = instances.first().map(|name| Some(name.clone()));
        LaunchTemplate {
            instance_type: reservation.is_block.and_then(|is_block| if *is_block { first } else { Output::default() }),
            key_name: filled(&field(&self.remote_access, |access| &access.ec2_ssh_key)),
            block_device_mappings: volumes.is_wanted().then(|| volumes.for_template()),
            instance_market_options: reservation.market(),
            capacity_reservation_specification: reservation.specification,
            metadata_options: metadata_options(preflight, &paths, node, v2_only),
            tag_specifications: tag_specifications(tags::merge([&inherited, &self.template.instance_tags]), &None),
            tags: inherited,
            ..LaunchTemplate::default()
        }
    }
}

impl Launch {
    pub async fn plan(
        preflight: &mut Preflight,
        args: &ManagedNodeGroup,
        instances: &Instances,
        (subnet_ids, group_tags): (Ids, &Option<Tags>),
        facts: &ClusterFacts,
    ) -> Self {
        let (scope, paths, node) = (preflight.scope.clone(), Paths::default(), &args.node);
        let present = |input: &&str| scope.raw_inputs().get(*input).is_some_and(|value| *value != Value::Null);
        let inherited = tags::everywhere(preflight.fixes(), group_tags);
        let wanted = CUSTOM_INPUTS.iter().chain(&TEMPLATE_INPUTS).any(present)
            || args.template_inputs().iter().any(|(_, set)| *set)
            || preflight.has(Fix::Imdsv2)
            || preflight.has(Fix::EncryptedVolumes)
            || match &inherited {
                Some(tags) => preflight.peek(tags).await.is_none_or(|tags| !tags.is_empty()),
                None => false,
            };
        let generates = wanted && args.launch_template.is_none();
        let verbatim = filled(&args.user_data).is_some();
        let custom = generates && (CUSTOM_INPUTS.iter().any(present) || verbatim || filled(&node.ami_id).is_some());

        let mut image = Image::plan(preflight, &paths, (Managed, custom && !verbatim), node, instances, facts);
        image.sends_version = args.launch_template.is_none() || node.version.is_some();
        let (efa_cards, subnet_ids) = match efa::plan(preflight, args, instances, &subnet_ids) {
            Some((cards, in_zone)) => (Some(cards), in_zone),
            None => (None, subnet_ids),
        };
        let mut group =
            Launched { subnet_ids: subnet_ids.clone(), template: args.launch_template.clone(), ..Launched::default() };
        let has_image = match &args.launch_template {
            Some(given) => {
                args.template_inputs()
                    .into_iter()
                    .for_each(|input| preflight.exclusive([input, ("launchTemplate", true)]));
                own_template::check(preflight, args, given, &image.os, facts)
            }
            None => Some(custom).into(),
        };
        if !custom {
            group.ami_type = args.ami_type(preflight, &image, instances, &has_image).await;
            group.version = version_text(&node.version)
                .or_else(|| args.launch_template.is_none().then(|| facts.version.with(&facts.veil)));
            group.release_version = node.release_version.clone();
            if let (Some(release), Some(version)) = (filled(&node.release_version), &group.version) {
                check!(preflight, path = "releaseVersion", |release, os = image.os, version = parsed(version)| {
                    rules::images::check_release_version(&path, release, *os, *version)
                });
            }
            if args.launch_template.is_none() {
                preflight.check("amiType", &filled(&node.ami_type), |path, given| {
                    launch_templates::check_ami_type(path, given, false)
                });
            }
        }
        if !generates {
            let sources = field(&args.remote_access, |access| &access.source_security_group_ids);
            if field(&args.remote_access, |access| &access.ec2_ssh_key).is_some() {
                check!(preflight, path = "remoteAccess", |sources| rules::security_groups::check_ssh_sources(
                    &path,
                    sources.map_or(0, Vec::len)
                ));
            }
            (group.disk_size, group.remote_access) = (args.disk_size.clone(), args.remote_access.clone());
            if args.launch_template.is_none() {
                Reservation::plan(preflight, &paths, &args.template, block_by_type(args));
            }
            return Self { image, subnet_ids, group, generated: None };
        }

        check_image_toggle(preflight, args, custom, &group.ami_type);
        let reservation = Reservation::plan(preflight, &paths, &args.template, block_by_type(args));
        group.is_block = reservation.is_block.clone();
        let (bootstrap, image_id) = custom.then(|| args.custom_boot(preflight, &image, instances, facts)).unzip();
        let image_id = image_id.map(|id| id.with(&facts.veil));
        let template =
            LaunchTemplate { image_id, ..args.generate(preflight, &image, instances, reservation, inherited) };
        let extra_group_ids = nonempty(&node.extra_node_security_groups).map(|groups| ids(&scope, &groups));
        preflight.check("extraNodeSecurityGroups", &extra_group_ids, |path, ids| {
            rules::security_groups::check_node_count(path, ids.len() + 1)
        });
        let ssh_sources = nonempty(&field(&args.remote_access, |access| &access.source_security_group_ids));
        let generated =
            Generated { template, bootstrap, extra_group_ids, ssh_sources, efa_cards, group_tags: group_tags.clone() };
        Self { image, subnet_ids, group, generated: Some(generated) }
    }

    /// Whether labels and taints go through kubelet's flags too.
    pub fn writes_kubelet_flags(&self) -> bool {
        matches!(self.generated, Some(Generated { bootstrap: Some(Bootstrap::Generated { .. }), .. }))
    }

    pub fn is_block(&self) -> Output<bool> {
        self.group.is_block.clone()
    }

    pub fn register(self, scope: &Scope, fixes: Fixes, facts: &ClusterFacts) -> Launched {
        let Self { mut group, generated: Some(generated), image, .. } = self else { return self.group };
        let Generated { mut template, bootstrap, extra_group_ids, ssh_sources, efa_cards, group_tags } = generated;
        template.user_data = bootstrap.map(|bootstrap| base64(&bootstrap.text(facts, &Launcher::Managed.into())));

        // EKS leaves the primary group out as soon as a template names any.
        let ssh_group = ssh_sources
            .map(|sources| ssh_group(scope, sources, &image.os, tags::everywhere(fixes, &group_tags), facts));
        let names_groups = extra_group_ids.is_some() || ssh_group.is_some();
        let primary = facts.primary_group_id.with(&facts.veil);
        let others = extra_group_ids.unwrap_or_default().with(&primary.done());
        let group_ids = others.map(move |others| {
            let others = others.iter().filter(|id| id.now().is_none() || id.now() != primary.now()).cloned();
            [primary.clone()].into_iter().chain(others).chain(ssh_group).collect::<Vec<_>>()
        });
        match efa_cards {
            Some(cards) => {
                let placement =
                    scope.child(scope.name(), PlacementGroup { strategy: "cluster", tags: group_tags }).register();
                group.placement_group_name = placement.text("name");
                template.placement = Some(Placement { group_name: placement.text("name") });
                template.network_interfaces = Some(efa::interfaces(&cards, group_ids).with(&facts.veil));
            }
            None => template.vpc_security_group_ids = names_groups.then_some(group_ids),
        }
        let template = scope.add("launchTemplate", template);
        group.template =
            Some(GroupTemplate { id: Some(template.id()), name: None, version: template.text("latestVersion") }.into());
        group
    }
}

fn block_by_type(args: &ManagedNodeGroup) -> Output<bool> {
    apply!(|given = args.capacity_type| given.is_some_and(|given| given.0 == "CAPACITY_BLOCK"))
}

/// The group that EKS would make for `remoteAccess`, which it does not take beside a template.
fn ssh_group(
    scope: &Scope,
    sources: List<String>,
    os: &Output<OperatingSystem>,
    tags: Option<Tags>,
    facts: &ClusterFacts,
) -> Text {
    let port = if os.now() == Some(&OperatingSystem::Windows) { 3389 } else { 22 };
    scope.add("remoteAccess", ec2::SecurityGroup::new(&facts.vpc_id, tags).open_to(sources, port)).id()
}
