//! The cluster as it runs before this update, and the changes to it that EKS refuses.

use super::{Cluster, network::Network, shape::Shape};
use crate::{
    aws::lookups::GetCluster,
    inputs::{filled, parsed, version_text},
    preflight::{Preflight, check},
    subnets,
};
use eks_model::{authentication::AuthenticationMode, rules::changes};
use pulumi_component::{Output, Record, Value, apply};

pub struct Existing {
    /// Whether the cluster is there already.
    pub exists: Output<bool>,
    /// What EKS says of it; null if it is not there or could not be looked up.
    pub described: Record,
}

impl Existing {
    pub fn find(preflight: &mut Preflight, args: &Cluster) -> Self {
        let (scope, wanted) = (preflight.scope.clone(), filled(&args.name));
        let stored =
            scope.previous_outputs().find::<String>("eksCluster.id").map_unknown(|name| name.cloned().flatten());
        let stored = stored.detached();
        if let Some(wanted) = &wanted {
            check!(preflight, path = "name", |stored, wanted| {
                stored.iter().flat_map(|stored| changes::check_fixed(&path, "cluster", stored, wanted)).collect()
            });
        }
        let name = apply!(|stored, wanted| wanted.cloned().or(stored.clone()));
        let described = name.and_then(move |name| match name {
            Some(name) => scope.advise_before_change(GetCluster { name: name.as_str().into() }).or(Output::default()),
            None => Output::default(),
        });
        let exists = apply!(|stored, name, described| *described != Value::Null || stored.is_some() && stored == name);
        Self { exists: exists.disclosed(), described: preflight.scope.record(&described) }
    }

    pub fn check_changes(&self, preflight: &mut Preflight, args: &Cluster, shape: &Shape, network: &Network) {
        let stated = |path| {
            self.described
                .find::<String>(path)
                .map(|text| text.clone().filter(|text| !text.is_empty()))
                .or(Output::unknown())
        };
        if let Some(version) = version_text(&args.version) {
            let (running, wanted) = (parsed(&stated("version")), parsed(&version));
            check!(preflight, path = "version", |running, wanted| changes::check_version(&path, *running, *wanted));
        }
        if let Some(wanted) = &shape.sent_mode {
            let running: Output<AuthenticationMode> = parsed(&stated("accessConfigs.0.authenticationMode"));
            check!(preflight, path = "authenticationMode", |running, wanted| changes::check_mode(
                &path,
                *running,
                wanted.model()
            ));
        }
        let fixed = [
            (
                "ipFamily",
                "kubernetesNetworkConfigs.0.ipFamily",
                args.ip_family.as_ref().map(|_| shape.ip_family.clone()),
            ),
            (
                "kubernetesServiceIpAddressRange",
                "kubernetesNetworkConfigs.0.serviceIpv4Cidr",
                filled(&args.kubernetes_service_ip_address_range),
            ),
        ];
        for (input, running, wanted) in
            fixed.into_iter().filter_map(|(input, path, wanted)| Some((input, stated(path), wanted?)))
        {
            check!(preflight, path = input, |running, wanted| changes::check_fixed(&path, "cluster", running, wanted));
        }
        let running =
            subnets::describe(&preflight.scope, &self.described.find("vpcConfig.subnetIds").or(Output::unknown()));
        let wanted = subnets::describe(&preflight.scope, &network.control_plane_ids);
        check!(preflight, path = network.path, |running, wanted| changes::check_zones(&path, running, wanted));
    }
}
