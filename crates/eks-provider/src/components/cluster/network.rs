//! A cluster's VPC and subnets, each derived from the other where it is left out.

use super::{Cluster, shape::Shape};
use crate::{
    aws::lookups::{GetSubnet, GetSubnets, GetVpc, filter},
    inputs::{Text, filled},
    node::placement::named,
    preflight::{Preflight, check, lookup_failed},
    role::partition,
    subnets::{self, Ids},
};
use eks_model::{
    edition::Fix,
    rules::{self, network::Vpc},
};
use pulumi_component::{Output, apply};

const SERVICE_RANGE: &str = "kubernetesServiceIpAddressRange";

pub struct Network {
    pub vpc_id: Text,
    /// The subnets for nodes, the public ones first.
    pub subnet_ids: Ids,
    pub public_ids: Option<Ids>,
    pub private_ids: Option<Ids>,
    pub control_plane_ids: Ids,
    /// The input that gives the control plane's subnets.
    pub path: &'static str,
}

/// The VPC of the first subnet, or else the account's default one.
fn derive_vpc(preflight: &mut Preflight, subnets: &Option<Ids>) -> Text {
    let scope = preflight.scope.clone();
    let default = Output::later({
        let scope = scope.clone();
        async move { Ok(scope.attempt(GetVpc { id: None, default: Some(true) })) }
    });
    let default = default.map(|found| {
        let finding =
            |reason: &String| lookup_failed("vpcId", "the default VPC", reason).remedy("Set vpcId and the subnets.");
        found.as_ref().map(|vpc| vpc.id.clone()).map_err(finding)
    });
    let of_subnets = subnets.as_ref().map(|ids| {
        let id = ids.map(|ids| ids.first().cloned().unwrap_or_default());
        scope.advise(GetSubnet { id }).map(|found| found.as_ref().map(|subnet| Ok(subnet.vpc_id.clone())))
    });
    preflight.require("vpcId", &of_subnets.unwrap_or_default().or(default))
}

/// The VPC's subnets, without those in a zone where EKS puts no control plane.
fn derive_subnets(preflight: &mut Preflight, vpc_id: &Text) -> Ids {
    let found = preflight.scope.attempt(GetSubnets { filters: filter("vpc-id", vpc_id) });
    let ids = found.map(|found| {
        found.clone().map(|found| found.ids).map_err(|reason| lookup_failed("subnetIds", "the VPC's subnets", &reason))
    });
    let ids = preflight.require("subnetIds", &ids);
    apply!(|ids, described = subnets::advise(&preflight.scope, &ids)| {
        let refused = described.iter().flatten().filter(|subnet| rules::network::UNSUPPORTED_ZONE_IDS.contains(&subnet.zone_id.as_str()));
        let refused: Vec<_> = refused.map(|subnet| &subnet.id).collect();
        ids.iter().filter(|id| !refused.contains(id)).cloned().collect()
    })
}

impl Network {
    pub fn plan(preflight: &mut Preflight, args: &Cluster, shape: &Shape) -> Self {
        let [mixed, public_ids, private_ids] = [&args.subnet_ids, &args.public_subnet_ids, &args.private_subnet_ids]
            .map(|ids| ids.as_ref().map(Output::items));
        preflight.exclusive([("subnetIds", mixed.is_some()), ("privateSubnetIds", private_ids.is_some())]);
        preflight.exclusive([("subnetIds", mixed.is_some()), ("publicSubnetIds", public_ids.is_some())]);
        let apart = (public_ids.is_some() || private_ids.is_some()).then(|| {
            apply!(|public_ids, private_ids| [public_ids, private_ids]
                .into_iter()
                .flatten()
                .flatten()
                .cloned()
                .collect::<Vec<_>>())
        });
        let own = named(&args.control_plane_subnet_ids);
        let inputs = [
            ("controlPlaneSubnetIds", own.is_some()),
            ("privateSubnetIds", private_ids.is_some()),
            ("publicSubnetIds", public_ids.is_some()),
        ];
        let path = inputs.into_iter().find_map(|(input, set)| set.then_some(input)).unwrap_or("subnetIds");

        let given = mixed.or(apart);
        let vpc_id = filled(&args.vpc_id).unwrap_or_else(|| derive_vpc(preflight, &given.clone().or(own.clone())));
        if shape.default_group && public_ids.is_none() && private_ids.is_none() {
            // The default group will ask which subnets are private. Asking now saves two round trips.
            subnets::main_table(&preflight.scope, &vpc_id);
        }
        let subnet_ids = given.unwrap_or_else(|| derive_subnets(preflight, &vpc_id));
        let control_plane_ids = own.unwrap_or_else(|| subnet_ids.clone());
        let network = Self { vpc_id, subnet_ids, public_ids, private_ids, control_plane_ids, path };
        network.check(preflight, args, shape);
        network
    }

    fn check(&self, preflight: &mut Preflight, args: &Cluster, shape: &Shape) {
        let scope = preflight.scope.clone();
        let described = subnets::describe(&scope, &self.control_plane_ids);
        preflight
            .check(self.path, &self.control_plane_ids, |path, ids| rules::network::check_subnet_count(path, ids.len()));
        check!(preflight, path = self.path, |described, vpc = self.vpc_id| {
            let strangers = rules::network::check_subnets_in_vpc(&path, described, vpc);
            if strangers.is_empty() { rules::network::check_cluster_subnets(&path, described) } else { strangers }
        });

        let found = scope.advise(GetVpc { id: Some(self.vpc_id.clone()), default: None }).or(Output::unknown());
        let vpc = found.map(|found| Vpc {
            id: found.id.clone(),
            cidr_blocks: (found.cidr_block_associations.iter().filter(|block| block.state == "associated"))
                .map(|block| block.cidr_block.clone())
                .collect(),
            dns_support: found.enable_dns_support,
            dns_hostnames: found.enable_dns_hostnames,
        });
        preflight.check("vpcId", &vpc, rules::network::check_vpc_dns);
        preflight.check("ipFamily", &args.ip_family, crate::inputs::choices::IpFamily::check);
        let range = filled(&args.kubernetes_service_ip_address_range);
        if shape.ipv6 {
            range.inspect(|_| preflight.unused(SERVICE_RANGE, "EKS picks the service range of an IPv6 cluster."));
            preflight.check(self.path, &described, |path, subnets| rules::ipv6::check_subnets(path, subnets));
            preflight
                .check("ipFamily", &partition(&scope), |path, partition| rules::ipv6::check_partition(path, partition));
            if shape.default_security_groups || shape.default_group {
                preflight.needs(Fix::Ipv6, "ipFamily", Fix::Ipv6.rule().summary);
            }
        } else if let Some(range) = range {
            preflight.check(SERVICE_RANGE, &range, |path, range| rules::network::check_service_range(path, range));
            check!(preflight, path = SERVICE_RANGE, |range, vpc| rules::network::check_service_range_overlap(
                &path, range, vpc
            ));
        }
    }
}
