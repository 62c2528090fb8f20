//! Everything that other components must know of a cluster, whatever form it was given in.

mod admission;
mod exported;
mod source;

pub use source::ClusterInput;

use crate::{
    inputs::{Tags, Text, parsed},
    preflight::Preflight,
    role::RoleDefaults,
    subnets::Ids,
};
use eks_model::{arn::Arn, authentication::AuthenticationMode, iam, kubeconfig::Target, user_data};
use pulumi_component::{Decode, Marks, Output, Record, Value, apply};

/// A cluster. A fact that its source lacks is looked up when something first needs it.
#[derive(Clone)]
pub struct ClusterFacts {
    pub name: Text,
    pub arn: Output<Arn>,
    pub version: Text,
    pub endpoint: Text,
    pub certificate: Text,
    pub issuer: Text,
    pub ipv6: Output<bool>,
    pub service_range: Text,
    pub mode: Output<AuthenticationMode>,
    pub vpc_id: Text,
    /// All subnets, the public ones first.
    pub subnet_ids: Ids,
    /// The group that EKS made.
    pub primary_group_id: Text,
    /// The cluster's extra group on the control plane, or else the primary one.
    pub control_plane_group_id: Text,
    /// The component's `core`, which is null for a cluster that came without one.
    pub core: Record,
    /// What must be in place before a node starts, and must outlast the nodes.
    pub ready: Output<()>,
    /// Secret if anything in `core` is. Stacks hold the values that are derived from such a `core` as secrets.
    pub veil: Output<()>,
}

/// A cluster's properties, and a lookup to fall back on. The lookup's result has some blocks as lists.
struct Sources<'a> {
    cluster: &'a Record,
    described: &'a Record,
}

impl Sources<'_> {
    fn first<T: Decode + Clone + Default + PartialEq>(&self, paths: &[&'static str]) -> Output<T> {
        let candidates = [self.cluster, self.described]
            .into_iter()
            .flat_map(|record| paths.iter().map(|path| record.find::<T>(path)));
        let candidates: Vec<_> = candidates.collect();
        candidates.into_iter().rev().fold(Output::default(), |fallback, candidate| {
            candidate.map(|found| found.clone().filter(|found| *found != T::default())).or(fallback)
        })
    }

    /// A setting that an old cluster's state lacks because it has the default. That calls for no lookup.
    fn setting(&self, own: &'static str, listed: &'static str) -> Text {
        let (stated, anywhere) = (self.cluster.text(own), self.first(&[own, listed]));
        self.cluster
            .find::<String>("certificateAuthority.data")
            .and_then(|whole| if whole.is_some() { stated } else { anywhere })
    }
}

impl ClusterFacts {
    /// The facts of an `aws.eks.Cluster` and of its component's `core`. `described` is read only for what they lack.
    pub fn of(name: Text, cluster: &Record, core: &Record, described: &Record) -> Self {
        let sources = Sources { cluster, described };
        let network = |own, listed| sources.first::<String>(&[own, listed]);
        let family = sources.setting("kubernetesNetworkConfig.ipFamily", "kubernetesNetworkConfigs.0.ipFamily");
        let ipv6 = family.map(|family| family == "ipv6");
        let ipv6 = declared_until_known(
            &ipv6,
            &core.find::<String>("ipFamily").map(|family| Some(family.as_ref()? == "ipv6")),
        );
        let v4 = network("kubernetesNetworkConfig.serviceIpv4Cidr", "kubernetesNetworkConfigs.0.serviceIpv4Cidr");
        let v6 = network("kubernetesNetworkConfig.serviceIpv6Cidr", "kubernetesNetworkConfigs.0.serviceIpv6Cidr");

        let mode = sources.setting("accessConfig.authenticationMode", "accessConfigs.0.authenticationMode");
        let mode = mode.map(|mode| mode.parse().unwrap_or(AuthenticationMode::ConfigMap));
        let declared_mode = core.find::<String>("authenticationMode").map(|mode| mode.as_ref()?.parse().ok());

        let primary_group_id: Text = sources.first(&["vpcConfig.clusterSecurityGroupId"]);
        let extra_group = core.at("clusterSecurityGroup");
        let extra_group_id = extra_group.at("id").or(&extra_group).decode();
        Self {
            name,
            arn: parsed(&sources.first(&["arn"])),
            version: sources.first(&["version"]),
            endpoint: sources.first(&["endpoint"]),
            certificate: sources.first(&["certificateAuthority.data", "certificateAuthorities.0.data"]),
            issuer: sources.first(&["identities.0.oidcs.0.issuer"]),
            service_range: ipv6.and_then(|ipv6| if *ipv6 { v6 } else { v4 }),
            ipv6,
            mode: declared_until_known(&mode, &declared_mode),
            vpc_id: core.find("vpcId").or(sources.first(&["vpcConfig.vpcId"])),
            subnet_ids: core.find("subnetIds").or(sources.first(&["vpcConfig.subnetIds"])),
            control_plane_group_id: extra_group_id.or(primary_group_id.clone()),
            primary_group_id,
            core: core.clone(),
            ready: core.at("eksNodeAccess").done().with(&core.at("vpcCni.addon").done()),
            veil: veil(core),
        }
    }

    /// Refuses the component in time if the facts that every user of a cluster's network needs cannot be had.
    pub fn require_details(&self, preflight: &mut Preflight) {
        preflight.need(&self.arn);
        preflight.need(&self.vpc_id);
        preflight.need(&self.subnet_ids);
        preflight.need(&self.primary_group_id);
    }

    pub fn region(&self) -> Text {
        self.arn.map(|arn| arn.region.clone())
    }

    /// Whether the cluster came with its component's `core`.
    pub fn has_core(&self) -> Output<bool> {
        self.core.value().map(|core| *core != Value::Null).disclosed()
    }

    /// Whether one of the switches in `core` is on.
    pub fn has_switch(&self, name: &'static str) -> Output<bool> {
        self.core.find(name).or(false.into()).disclosed()
    }

    /// One of the lists of subnets in `core`, unless it is missing or empty.
    pub fn listed_subnets(&self, list: &'static str) -> Output<Option<Vec<String>>> {
        self.core.find::<Vec<String>>(list).map(|ids| ids.clone().filter(|ids| !ids.is_empty()))
    }

    /// One of the maps of tags in `core`, unless it is known to be missing.
    pub async fn tags(&self, preflight: &mut Preflight, map: &'static str) -> Option<Tags> {
        let found = self.core.find(map);
        let missing = matches!(preflight.peek(&found).await, Some(None));
        (!missing).then(|| found.or(Output::default()))
    }

    /// What the roles of a component of this cluster get, unless it has a boundary of its own.
    pub fn role_defaults(&self, tags: Option<Tags>, boundary: &Option<Text>) -> RoleDefaults {
        let own = boundary.as_ref().map(|boundary| boundary.map(|arn| Some(arn.clone())));
        RoleDefaults { tags, permissions_boundary: own.unwrap_or_else(|| self.core.find("permissionsBoundary")) }
    }

    /// A value for policies that are limited to this cluster.
    pub fn with_policy_scope<T: pulumi_component::Data>(
        &self,
        build: impl FnOnce(iam::Scope<'_>) -> T + Send + 'static,
    ) -> Output<T> {
        self.arn.map(|arn| {
            build(iam::Scope {
                partition: &arn.partition,
                region: &arn.region,
                account: &arn.account,
                cluster: arn.name(),
            })
        })
    }

    pub fn for_user_data(&self) -> Output<user_data::Cluster> {
        apply!(|name = self.name, endpoint = self.endpoint, certificate = self.certificate, range = self.service_range| {
            let (name, endpoint, certificate) = (name.clone(), endpoint.clone(), certificate.clone());
            user_data::Cluster { name, endpoint, certificate, service_range: range.clone() }
        })
    }

    pub fn for_kubeconfig(&self) -> Output<Target> {
        apply!(|name = self.name, region = self.region(), endpoint = self.endpoint, certificate = self.certificate| {
            Target { name: name.clone(), region: region.clone(), endpoint: endpoint.clone(), certificate: certificate.clone() }
        })
    }
}

/// What the cluster reports, or what its program declares while the cluster does not exist.
fn declared_until_known<T: pulumi_component::Data + Clone>(
    reported: &Output<T>,
    declared: &Output<Option<T>>,
) -> Output<T> {
    let declared = declared.or(Output::unknown());
    reported.if_known().or(declared)
}

/// Nothing, as a secret if anything in `record` is one.
pub fn veil(record: &Record) -> Output<()> {
    let inside = record.value().map_unknown(|value| value.is_some_and(Value::has_secret));
    inside.and_then(|secret| Output::new(Some(()), Marks { secret: *secret, ..Marks::default() }))
}
