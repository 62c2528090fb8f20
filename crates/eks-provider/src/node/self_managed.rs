//! What `NodeGroup`, `NodeGroupV2` and the default group resolve and check alike.

use super::{
    GroupSizes, Paths,
    access::{Admission, check_cluster_side},
    args::{AutoScalingArgs, SelfManagedArgs, Taint},
    bootstrap::Bootstrap,
    image::Image,
    instances::Instances,
    placement,
    security_group::{NodeSecurityGroup, has_working_ipv6},
    template::{self, metadata_options},
    volume::Volumes,
};
use crate::{
    aws::{ec2, iam},
    facts::ClusterFacts,
    inputs::{
        Held, List, Maybe, Tags, Text, filled, is_on,
        mirrored::MetadataOptions,
        named::{Named, Names, ids},
        or, ordered, tags,
    },
    preflight::{Preflight, check},
    subnets::Ids,
};
use eks_model::{
    edition::{Fix, Fixes},
    finding::key_path,
    rules::{self, NodeKind::SelfManaged as KIND, general, scheduling},
    user_data,
};
use pulumi_component::{Describe, Encode, Map, Output, Scope, apply};

/// Who a group belongs to.
#[derive(Clone, Copy, PartialEq)]
pub enum Owner {
    /// The program declares it as a component.
    Program,
    /// It is a cluster's default group, whose role the cluster admits.
    Cluster,
}

enum SecurityGroup {
    Given { group: Output<Named<ec2::SecurityGroup>>, rule: Output<()> },
    Own(NodeSecurityGroup),
}

/// A self-managed group that has been checked.
pub struct SelfManaged {
    pub instances: Instances,
    pub image_id: Text,
    pub volumes: Volumes,
    pub bootstrap: Bootstrap,
    pub sizes: GroupSizes,
    pub subnet_ids: Ids,
    pub public_address: Output<Option<bool>>,
    pub profile_name: Text,
    pub metadata_options: Maybe<MetadataOptions>,
    /// The cluster's `tags`.
    pub general_tags: Option<Tags>,
    /// The program's tags for the Auto Scaling group, with those that the inputs imply beneath them.
    pub group_tags: Option<Tags>,
    pub prerequisites: Prerequisites,
}

/// The children that a group's nodes need before they start.
pub struct Prerequisites {
    security_group: SecurityGroup,
    extra_groups: List<Named<ec2::SecurityGroup>>,
    admission: Admission,
    key_name: Maybe<String>,
    public_key: Maybe<String>,
}

/// The security groups of a self-managed group.
#[derive(Encode, Describe)]
pub struct SecurityGroupOutputs {
    /// The nodes' security group, or its id if that is what was given.
    #[pulumi(schema = Option<Held<ec2::SecurityGroup>>)]
    pub node_security_group: Held<ec2::SecurityGroup>,
    /// The id of the nodes' security group.
    pub node_security_group_id: Text,
    /// The extra security groups, each as a resource or an id, as it was given.
    pub extra_node_security_groups: Output<Vec<Held<ec2::SecurityGroup>>>,
}

/// Those children, once they are registered.
pub struct Prepared {
    pub security_groups: SecurityGroupOutputs,
    /// The group's own security group, then the extra ones.
    pub all_group_ids: List<String>,
    pub key_name: Maybe<String>,
    /// What the nodes wait for.
    pub ready: Output<()>,
}

/// One of two inputs that say the same, of which the second is an id.
fn either<K: crate::inputs::named::Kind>(
    preflight: &mut Preflight,
    paths: &Paths,
    (name, resource): (&str, &Maybe<Named<K>>),
    (id_name, id): (&str, &Maybe<String>),
) -> Maybe<Named<K>> {
    let id = filled(id);
    preflight.exclusive([(&paths.of(name), resource.is_some()), (&paths.of(id_name), id.is_some())]);
    resource.clone().or_else(|| id.map(|id| Named::with_id(&id, &paths.of(id_name))))
}

fn taints(preflight: &mut Preflight, path: &str, given: &Maybe<Map<Output<Taint>>>) -> Maybe<Vec<user_data::Taint>> {
    let given = given.as_ref()?;
    for (key, taint) in given.now().into_iter().flatten() {
        let at = if given.is_secret() { path.to_owned() } else { key_path(path, key) };
        preflight.check(&at, &Text::from(key.as_str()).with(given), |path, key| {
            scheduling::check_taint_key(path, key, KIND)
        });
        let Some(taint) = taint.now() else { continue };
        preflight
            .check(format!("{at}.value"), &taint.value, |path, value| scheduling::check_taint_value(path, value, KIND));
        preflight.check(format!("{at}.effect"), &taint.effect, |path, effect| {
            scheduling::check_taint_effect(path, &effect.0, KIND)
        });
    }
    let plain = |(key, taint): (String, Output<Taint>)| {
        taint.and_then(|taint| {
            apply!(|value = taint.value, effect = taint.effect| user_data::Taint::new(&key, value.map_or("", String::as_str), &effect.0))
        })
    };
    Some(given.and_then(move |taints| Output::all(ordered(taints).into_iter().map(plain))))
}

impl SelfManagedArgs {
    fn bootstrap(
        &self,
        preflight: &mut Preflight,
        paths: &Paths,
        taints: &Maybe<Vec<user_data::Taint>>,
        image: &Image,
        facts: &ClusterFacts,
    ) -> Bootstrap {
        let Some(text) = filled(&self.node_user_data_override) else {
            preflight.check_pairs(&paths.of("labels"), &self.node.labels, |path, pairs| {
                scheduling::check_labels(path, pairs, scheduling::Via::Kubelet)
            });
            return Bootstrap::generated(
                preflight,
                paths,
                &self.node,
                (taints, &self.node_user_data),
                &image.os,
                facts,
            );
        };
        let path = paths.of("nodeUserDataOverride");
        let [kubelet, bootstrap, bottlerocket, nodeadm] = self.node.bootstrap_inputs();
        let script = ("nodeUserData", filled(&self.node_user_data).is_some());
        for (input, set) in
            [kubelet, bootstrap, script, ("labels", self.node.labels.is_some()), ("taints", self.taints.is_some())]
        {
            preflight.exclusive([(&paths.of(input), set), (&path, true)]);
        }
        for (input, _) in [bottlerocket, nodeadm].into_iter().filter(|(_, set)| *set) {
            preflight.unused(paths.of(input), "nodeUserDataOverride takes the place of all generated user data.");
        }
        Bootstrap::verbatim(preflight, path, text, &image.os)
    }

    fn public_address(&self, preflight: &mut Preflight, paths: &Paths, facts: &ClusterFacts) -> Output<Option<bool>> {
        if let Some(given) = &self.node_associate_public_ip_address {
            return given.map(|given| Some(*given));
        }
        let inherited = facts.core.find::<bool>("nodeGroupOptions.nodeAssociatePublicIpAddress").disclosed();
        if preflight.has(Fix::SubnetAddresses) {
            return inherited;
        }
        preflight.check(paths.of("nodeAssociatePublicIpAddress"), &inherited, |path, inherited| {
            let problem =
                "The cluster sets this to false, but this group does not inherit it and asks for public addresses.";
            (*inherited == Some(false)).then(|| Fix::SubnetAddresses.missing(path, problem)).into_iter().collect()
        });
        Some(true).into()
    }

    async fn profile(
        &self,
        preflight: &mut Preflight,
        paths: &Paths,
        owner: Owner,
        image: &Image,
        facts: &ClusterFacts,
    ) -> (Text, Admission) {
        let scope = preflight.scope.clone();
        let mut own = either(
            preflight,
            paths,
            ("instanceProfile", &self.instance_profile),
            ("instanceProfileName", &self.instance_profile_name),
        );
        let path =
            paths.of_first([("instanceProfileName", self.instance_profile_name.is_some()), ("instanceProfile", true)]);
        let options = facts.core.at("nodeGroupOptions");
        let inherited = options
            .at("instanceProfile")
            .or(&options.at("instanceProfileName"))
            .decode::<Named<iam::InstanceProfile>>();
        // A cluster that has no role only passes the profile on, and admits nobody for it.
        if own.is_none() && owner == Owner::Program {
            let unadmitted =
                apply!(|inherited, roles = facts.instance_role_names(&scope)| inherited.is_some() && roles.is_empty());
            own = (preflight.peek(&unadmitted).await == Some(true)).then(|| inherited.or(Output::unknown()));
        }
        let (profile, admission) = match own {
            Some(own) if owner == Owner::Program => {
                let choice = (&*path, &*paths.of("createAccessEntry"));
                let admission =
                    Admission::plan(preflight, choice, &own, self.create_access_entry, &image.os, facts).await;
                (own, admission)
            }
            own => {
                if self.create_access_entry.is_some() {
                    preflight.unused(
                        paths.of("createAccessEntry"),
                        "The cluster admits the role of its own instance profile.",
                    );
                }
                let missing = general::MISSING_INPUT
                    .at(&path, "The nodes need an instance profile, and the cluster has no default one.");
                let missing = missing.remedy("Set instanceProfile, or `createInstanceRole: true` on the cluster.");
                let profile = own.unwrap_or_else(|| {
                    preflight.require(&path, &inherited.map(|profile| profile.clone().ok_or(missing)))
                });
                (profile, Admission::by_cluster(&scope, facts))
            }
        };
        if owner == Owner::Program {
            check_cluster_side(preflight, (&path, &image.path), admission.role(), &image.os, facts);
        }
        (profile.id(&scope).with(&facts.veil), admission)
    }

    async fn security_group(
        &self,
        preflight: &mut Preflight,
        paths: &Paths,
        general_tags: &Option<Tags>,
        facts: &ClusterFacts,
    ) -> SecurityGroup {
        let group = either(
            preflight,
            paths,
            ("nodeSecurityGroup", &self.node_security_group),
            ("nodeSecurityGroupId", &self.node_security_group_id),
        );
        let rule = either(
            preflight,
            paths,
            ("clusterIngressRule", &self.cluster_ingress_rule),
            ("clusterIngressRuleId", &self.cluster_ingress_rule_id),
        );
        if let Some(group) = group {
            return SecurityGroup::Given {
                group,
                rule: rule.map(|rule| rule.record(&preflight.scope).done()).unwrap_or_default(),
            };
        }
        if rule.is_some() {
            let path = paths.of_first([
                ("clusterIngressRule", self.cluster_ingress_rule.is_some()),
                ("clusterIngressRuleId", true),
            ]);
            preflight.unused(path, "Without nodeSecurityGroup, the group makes its own security group and rules.");
        }
        SecurityGroup::Own(NodeSecurityGroup {
            vpc_id: facts.vpc_id.clone(),
            control_plane_id: facts.control_plane_group_id.clone(),
            specific_tags: facts.tags(preflight, "nodeSecurityGroupTags").await,
            general_tags: general_tags.clone(),
            ipv6_egress: has_working_ipv6(preflight, "cluster", facts).await,
        })
    }
}

impl SelfManaged {
    /// Resolves and checks a group. `NodeGroup` has only the `group` part of `all`.
    pub async fn plan(
        preflight: &mut Preflight,
        paths: &Paths,
        owner: Owner,
        all: &AutoScalingArgs,
        facts: &ClusterFacts,
    ) -> Self {
        let args = &all.group;
        let mut node = args.node.clone();
        match (&args.encrypt_root_block_device, &node.node_root_volume_encrypted) {
            (Some(_), Some(_)) => {
                preflight.unused(paths.of("encryptRootBlockDevice"), "nodeRootVolumeEncrypted decides.")
            }
            (given, None) if preflight.has(Fix::RootEncryption) => node.node_root_volume_encrypted = given.clone(),
            (given, None) if is_on(given) && !preflight.has(Fix::EncryptedVolumes) => {
                let problem = "This does not encrypt the volume. nodeRootVolumeEncrypted does.";
                preflight.needs(Fix::RootEncryption, paths.of("encryptRootBlockDevice"), problem);
            }
            _ => {}
        }

        let instances =
            match all.mixed_instances.as_ref().map(|mixed| mixed.and_then(|mixed| mixed.instance_types.clone())) {
                Some(types) => Instances::listed(preflight, paths.of("mixedInstances.instanceTypes"), &types, facts),
                None => Instances::single(
                    preflight,
                    paths.of("instanceType"),
                    &or(&filled(&args.instance_type), super::DEFAULT_INSTANCE_TYPE),
                    facts,
                ),
            };
        let generates = filled(&args.node_user_data_override).is_none();
        let image = Image::plan(preflight, paths, (KIND, generates), &node, &instances, facts);
        preflight.exclusive([(&paths.of("gpu"), is_on(&node.gpu)), (&paths.of("amiId"), image.own.is_some())]);
        let image_id = image.id(preflight, paths, &node, &instances, &filled(&node.release_version)).with(&facts.veil);
        let volumes = Volumes::plan(preflight, paths, KIND, &node, &all.template.node_root_volume_kms_key_id, &image);
        let taints = taints(preflight, &paths.of("taints"), &args.taints);
        let bootstrap = args.bootstrap(preflight, paths, &taints, &image, facts);
        let sizes =
            [("minSize", &args.min_size), ("desiredCapacity", &args.desired_capacity), ("maxSize", &args.max_size)];
        let sizes = GroupSizes::plan(
            preflight,
            sizes.map(|(name, size)| (paths.of(name), size)),
            all.template.ignore_scaling_changes != Some(true),
        );

        let subnets_path = paths.of("nodeSubnetIds");
        let subnets = match placement::named(&args.node_subnet_ids) {
            Some(named) => (named, Some(subnets_path)),
            None => (placement::private_first(preflight, &subnets_path, facts).await, None),
        };
        let subnet_ids = placement::narrow(preflight, paths, &node, subnets, &instances, facts);

        let general_tags = facts.tags(preflight, "tags").await;
        let inherited = tags::everywhere(preflight.fixes(), &general_tags);
        tags::check(
            preflight,
            &paths.of("autoScalingGroupTags"),
            &args.auto_scaling_group_tags,
            &inherited,
            tags::OF_NODES,
        );
        let autoscaler = (node.cluster_autoscaler == Some(true)).then(|| {
            let discovery =
                template::discovery_tags(&facts.name).map(|(key, value)| key.map(|key| (key.clone(), value)));
            let hints = template::scale_from_zero_tags(&node.labels, &taints);
            apply!(|discovery = Output::all(discovery), hints| discovery.iter().cloned().chain(hints.clone()).collect())
        });

        let extra_groups = node.extra_node_security_groups.clone().unwrap_or_default();
        check!(preflight, path = paths.of("extraNodeSecurityGroups"), |extra_groups| {
            rules::security_groups::check_node_count(&path, extra_groups.len() + 1)
        });
        let (key_name, public_key) = (filled(&args.key_name), filled(&args.node_public_key));
        preflight.exclusive([
            (&paths.of("nodePublicKey"), public_key.is_some()),
            (&paths.of("keyName"), key_name.is_some()),
        ]);
        let (profile_name, admission) = args.profile(preflight, paths, owner, &image, facts).await;
        let security_group = args.security_group(preflight, paths, &general_tags, facts).await;
        let v2_only = preflight.has(Fix::Imdsv2).then(|| true.into());
        Self {
            instances,
            image_id,
            volumes,
            bootstrap,
            sizes,
            subnet_ids,
            public_address: args.public_address(preflight, paths, facts),
            profile_name,
            metadata_options: metadata_options(preflight, paths, &node, v2_only),
            group_tags: tags::merge([&inherited, &autoscaler, &args.auto_scaling_group_tags]),
            general_tags,
            prerequisites: Prerequisites { security_group, extra_groups, admission, key_name, public_key },
        }
    }
}

impl Prerequisites {
    pub fn register(self, scope: &Scope, fixes: Fixes, facts: &ClusterFacts, general_tags: &Option<Tags>) -> Prepared {
        let tags = tags::everywhere(fixes, general_tags);
        let (group, rules) = match self.security_group {
            SecurityGroup::Given { group, rule } => (group, rule),
            SecurityGroup::Own(own) => {
                let registered = own.register(scope, fixes, facts);
                (Named::of(&registered.group), registered.rules)
            }
        };
        let id = group.id(scope);
        let own_id = id.clone();
        let key_pair =
            |public_key| scope.add("keyPair", ec2::KeyPair { public_key, tags: tags.clone() }).text("keyName");
        Prepared {
            security_groups: SecurityGroupOutputs {
                node_security_group: Held::named(&group),
                node_security_group_id: id,
                extra_node_security_groups: Held::list(&self.extra_groups),
            },
            all_group_ids: ids(scope, &self.extra_groups).map(|extra| [&[own_id], &extra[..]].concat()),
            key_name: self.public_key.map(key_pair).or(self.key_name),
            ready: self.admission.register(scope, facts, tags).with(&rules),
        }
    }
}
