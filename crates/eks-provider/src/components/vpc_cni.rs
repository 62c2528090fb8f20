//! `eks:index:VpcCniAddon`, on its own and inside a cluster.

use super::{
    addon::{AddonOutputs, Target, built_in},
    cluster::options::ConflictOptions,
};
use crate::{
    aws::eks,
    facts::{ClusterFacts, ClusterInput},
    inputs::{
        Document, Held, Maybe, Text, Version, filled, object,
        tags::{self, AddonTags},
        version_text,
    },
    kubernetes::DaemonSetPatch,
    preflight::Preflight,
};
use eks_model::{cni, edition::Fix, rules::general};
use pulumi_component::{Component, Decode, Describe, Output, Record, Result, Scope, apply};

/// The VPC CNI add-on, which gives pods addresses of the VPC. Each option names the variable that it sets.
#[derive(Clone, Default, Decode, Describe)]
pub struct VpcCniOptions {
    /// The add-on's version. The default is the newest for the cluster; under an edition, EKS's default.
    addon_version: Maybe<String>,
    /// The add-on's configuration. It wins over the other options, key by key.
    configuration_values: Option<Document>,
    #[pulumi(flatten)]
    conflicts: ConflictOptions,
    /// The ARN of a role for the CNI's service account. By default it uses the node's role.
    service_account_role_arn: Maybe<String>,
    /// Whether the CNI's container is privileged. This is written to the cluster, and stays when the input is removed.
    pub security_context_privileged: Maybe<bool>,
    /// Whether Kubernetes network policies are enforced.
    enable_network_policy: Maybe<bool>,
    /// `AWS_VPC_CNI_NODE_PORT_SUPPORT`: whether NodePort services work on a node's first interface.
    node_port_support: Maybe<bool>,
    /// The same as `cniCustomNetworkCfg` under an edition. Without one it has no effect.
    custom_network_config: Maybe<bool>,
    /// `AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG`: whether pods take their subnets and security groups from an ENIConfig.
    cni_custom_network_cfg: Maybe<bool>,
    /// `ENI_CONFIG_LABEL_DEF`: the node label that names the ENIConfig.
    eni_config_label_def: Maybe<String>,
    /// `AWS_VPC_K8S_CNI_EXTERNALSNAT`: whether a NAT gateway, not the node, translates pods' addresses.
    external_snat: Maybe<bool>,
    /// The same as `externalSnat`.
    cni_external_snat: Maybe<bool>,
    /// `AWS_VPC_K8S_CNI_CONFIGURE_RPFILTER`: whether the CNI sets the reverse path filter of the first interface.
    cni_configure_rpfilter: Maybe<bool>,
    /// `ENABLE_PREFIX_DELEGATION`: whether interfaces get whole prefixes, which lets a node hold more pods.
    enable_prefix_delegation: Maybe<bool>,
    /// `ENABLE_POD_ENI`: whether pods can have security groups of their own.
    enable_pod_eni: Maybe<bool>,
    /// `DISABLE_TCP_EARLY_DEMUX`: lets kubelet's probes reach pods that have security groups of their own.
    disable_tcp_early_demux: Maybe<bool>,
    /// `WARM_ENI_TARGET`: how many spare interfaces a node keeps. The default is 1.
    warm_eni_target: Maybe<i64>,
    /// `WARM_IP_TARGET`: how many spare addresses a node keeps.
    warm_ip_target: Maybe<i64>,
    /// `WARM_PREFIX_TARGET`: how many spare prefixes a node keeps.
    warm_prefix_target: Maybe<i64>,
    /// `AWS_VPC_ENI_MTU`: the interfaces' MTU. The default is 9001.
    eni_mtu: Maybe<i64>,
    /// `AWS_VPC_K8S_CNI_VETHPREFIX`: the start of the host's interface names. The default is `eni`.
    veth_prefix: Maybe<String>,
    /// `AWS_VPC_K8S_CNI_LOGLEVEL`. The default is `DEBUG`.
    log_level: Maybe<String>,
    /// `AWS_VPC_K8S_CNI_LOG_FILE`: a path, or `stdout`. The default is a file on the node.
    log_file: Maybe<String>,
}

impl VpcCniOptions {
    fn plain(&self, windows_ipam: bool) -> Output<cni::Options> {
        macro_rules! gather {
            ($($name:ident),*) => {
                apply!(|values = self.configuration_values, $($name = self.$name),*| {
                    cni::Options { values: object(values), windows_ipam, $($name: $name.cloned()),* }
                })
            };
        }
        gather!(
            node_port_support,
            custom_network_config,
            cni_custom_network_cfg,
            external_snat,
            cni_external_snat,
            cni_configure_rpfilter,
            enable_prefix_delegation,
            enable_pod_eni,
            enable_network_policy,
            disable_tcp_early_demux,
            warm_eni_target,
            warm_ip_target,
            warm_prefix_target,
            eni_mtu,
            log_level,
            log_file,
            veth_prefix,
            eni_config_label_def
        )
    }

    /// Checks the options, whose paths start with `prefix`.
    pub fn check(&self, preflight: &mut Preflight, prefix: &'static str) {
        let path = |name: &str| format!("{prefix}{name}");
        preflight.check(path("serviceAccountRoleArn"), &filled(&self.service_account_role_arn), |path, arn| {
            general::check_arn(path, arn)
        });
        let twins = [
            (("externalSnat", &self.external_snat), ("cniExternalSnat", &self.cni_external_snat)),
            (
                ("customNetworkConfig", &self.custom_network_config),
                ("cniCustomNetworkCfg", &self.cni_custom_network_cfg),
            ),
        ];
        for (first, second) in twins {
            for ((name, off), (twin, on)) in [(first, second), (second, first)] {
                let wins = twin != "customNetworkConfig" || preflight.has(Fix::CniOptions);
                if wins && off.iter().any(|off| off.now() == Some(&false)) && crate::inputs::is_on(on) {
                    preflight.unused(path(name), &format!("{twin} is true, and sets the same variable."));
                }
            }
        }
        if !preflight.has(Fix::CniOptions) {
            // The reasons hold nothing of the options, so they may be shown beside secret ones.
            preflight.check("", &self.plain(false).map(cni::Options::dropped).disclosed(), move |_, dropped| {
                dropped
                    .iter()
                    .map(|(name, reason)| Fix::CniOptions.missing(format!("{prefix}{name}"), *reason))
                    .collect()
            });
        }
    }

    fn register(&self, target: &Target, windows_ipam: bool) -> AddonOutputs {
        let (scope, fixes) = (&target.scope, target.fixes);
        let addon = eks::Addon {
            configuration_values: Some(self.plain(windows_ipam).map(move |options| options.configuration(fixes))),
            service_account_role_arn: self.service_account_role_arn.clone(),
            ..built_in(target, "vpc-cni", &self.addon_version, &self.conflicts)
        };
        let addon = scope.child(scope.name(), addon).register();
        if let Some(privileged) =
            self.security_context_privileged.as_ref().filter(|privileged| privileged.now() != Some(&false))
        {
            scope
                .child(scope.name(), DaemonSetPatch::cni_privilege(privileged))
                .after(addon.value())
                .retained()
                .register();
        }
        AddonOutputs { addon: Held::of(&addon) }
    }

    /// Registers the component inside a cluster.
    pub fn register_nested(&self, target: &Target, name: &str, windows_ipam: bool) -> (Record, AddonOutputs) {
        target.scope.component(VpcCniAddon::TYPE, name, |scope| {
            self.register(&Target { scope: scope.clone(), ..target.clone() }, windows_ipam)
        })
    }
}

/// The VPC CNI add-on for a cluster that does not manage it itself.
#[derive(Decode, Describe)]
pub struct VpcCniAddon {
    /// The cluster's name.
    cluster_name: Text,
    /// The cluster's Kubernetes version, which chooses the add-on's. By default it is looked up.
    cluster_version: Maybe<Version>,
    /// Tags for the add-on, as one map or a list of maps.
    tags: Maybe<AddonTags>,
    #[pulumi(flatten)]
    options: VpcCniOptions,
}

impl Component for VpcCniAddon {
    const TYPE: &str = "eks:index:VpcCniAddon";
    const FORMER_TYPES: &[&str] = &["eks:index:VpcCni"];
    type Outputs = AddonOutputs;

    async fn construct(self, scope: Scope) -> Result<AddonOutputs> {
        let mut preflight = Preflight::new(&scope);
        let tags = AddonTags::tags(&self.tags);
        tags::check(&mut preflight, "tags", &tags, &None, &[]);
        self.options.check(&mut preflight, "");
        let version = match (version_text(&self.cluster_version), filled(&self.options.addon_version)) {
            (Some(_), Some(_)) => {
                preflight.unused("clusterVersion", "addonVersion pins the add-on.");
                Output::default()
            }
            (Some(version), None) => version,
            (None, Some(_)) => Output::default(),
            (None, None) => {
                ClusterFacts::resolve(
                    &mut preflight,
                    "clusterName",
                    &self.cluster_name.map(|name| ClusterInput::named(name)),
                )
                .version
            }
        };
        preflight.need(&version);
        let target = Target { scope, fixes: preflight.conclude().await?, cluster: self.cluster_name, version, tags };
        Ok(self.options.register(&target, false))
    }
}
