//! The choices that decide which children a cluster has.

use super::Cluster;
use crate::{
    components::fargate::FargateOptions,
    inputs::{Maybe, Text, choices::AuthenticationMode, filled},
    preflight::Preflight,
};
use eks_model::{authentication, edition::Fix};
use pulumi_component::Output;

pub struct Shape {
    pub auto_mode: bool,
    pub fargate: Option<FargateOptions>,
    /// Whether `fargate` counts as set, which a false output does without the fix.
    pub fargate_counts: bool,
    pub default_group: bool,
    pub default_security_groups: bool,
    pub oidc_provider: bool,
    pub pod_identity_agent: bool,
    pub ipv6: bool,
    pub ip_family: Text,
    pub mode: authentication::AuthenticationMode,
    /// The mode to send, unless it is left to EKS.
    pub sent_mode: Maybe<AuthenticationMode>,
}

/// Whether a switch that is off counts as on, because it came as an output.
fn counts_although_off(preflight: &mut Preflight, input: &str, outcome: &str) -> bool {
    let counts = preflight.arrived_as_output(input) && !preflight.has(Fix::ComputedSwitches);
    if counts {
        preflight.needs(
            Fix::ComputedSwitches,
            input,
            &format!("This is false, but as an output it counts as true: {outcome}."),
        );
    }
    counts
}

impl Shape {
    pub async fn decide(preflight: &mut Preflight, args: &Cluster) -> Self {
        let auto_mode = args.auto_mode.as_ref().is_some_and(|auto_mode| auto_mode.enabled == Some(true));
        let fargate = match &args.fargate {
            Some(given) => {
                preflight.decide("fargate", given).await.map_or(Some(FargateOptions::default()), |fargate| fargate.0)
            }
            None => None,
        };
        let skipped = args.skip_default_node_group == Some(true) || auto_mode;
        let fargate_counts = fargate.is_some()
            || args.fargate.is_some()
                && counts_although_off(preflight, "fargate", "the cluster has neither a default group nor a profile");
        if args.skip_default_node_group == Some(false) && (auto_mode || fargate.is_some()) {
            preflight.unused("skipDefaultNodeGroup", "A cluster with Auto Mode or Fargate has no default group.");
        }
        let oidc_provider = match &args.create_oidc_provider {
            // Without the fix an output's value decides nothing.
            Some(given) if given.now().is_none() && !preflight.has(Fix::ComputedSwitches) => true,
            Some(_) => {
                preflight.switch("createOidcProvider", &args.create_oidc_provider).await
                    || counts_although_off(preflight, "createOidcProvider", "the provider is created")
            }
            None => false,
        };

        let family = filled(&args.ip_family.as_ref().map(|family| family.map(|family| family.0.clone())));
        let ip_family = family.unwrap_or_else(|| "ipv4".into());
        let is_ipv6 = ip_family.map(|family| family == "ipv6");
        let ipv6 = if preflight.has(Fix::Ipv6) {
            preflight.decide("ipFamily", &is_ipv6).await
        } else {
            is_ipv6.now().copied()
        };

        let mapped = args.role_mappings.is_some() || args.user_mappings.is_some();
        let default_mode = if mapped { AuthenticationMode::ApiAndConfigMap } else { AuthenticationMode::Api };
        let sent_mode = args
            .authentication_mode
            .clone()
            .or_else(|| preflight.has(Fix::ApiAuthentication).then(|| Output::known(default_mode)));
        let mode = match &sent_mode {
            Some(mode) => {
                preflight.decide("authenticationMode", mode).await.unwrap_or(AuthenticationMode::ApiAndConfigMap)
            }
            None => AuthenticationMode::ConfigMap,
        };
        Self {
            auto_mode,
            fargate,
            fargate_counts,
            default_group: !skipped && !fargate_counts,
            default_security_groups: !args.skip_default_security_groups.unwrap_or(auto_mode),
            oidc_provider,
            pod_identity_agent: args.pod_identity_agent.unwrap_or(args.ebs_csi_driver == Some(true)) && !auto_mode,
            ipv6: ipv6.unwrap_or(false),
            ip_family,
            mode: mode.model(),
            sent_mode,
        }
    }
}
