//! What AWS says of subnets, and which of them nodes go in.

use crate::{
    aws::lookups::{self, GetRouteTable, GetRouteTables, GetSubnet, filter},
    inputs::Text,
    preflight::{Preflight, is_not_found, lookup_failed, refusal},
};
use eks_model::{edition::Fix, routes::Exposure, rules::network::Subnet};
use pulumi_component::{Data, Marks, Output, Scope, apply};

pub type Ids = Output<Vec<String>>;

/// `text` as a lookup's argument: as secret as its source, but not waiting for the source's resources to exist.
pub fn argument<T: Data>(text: &str, source: &Output<T>) -> Text {
    let secret = source.is_secret();
    Output::new(Some(text.to_owned()), Marks { secret, ..Marks::default() })
}

/// One result for each id.
fn each<T: Data + Clone>(ids: &Ids, look_up: impl Fn(Text) -> Output<T> + Send + 'static) -> Output<Vec<T>> {
    let source = ids.clone();
    ids.and_then(move |ids| Output::all(ids.iter().map(|id| look_up(argument(id, &source)))))
}

fn subnet(id: &str, found: &lookups::Subnet) -> Subnet {
    Subnet {
        id: id.to_owned(),
        vpc_id: found.vpc_id.clone(),
        zone: found.availability_zone.clone(),
        zone_id: found.availability_zone_id.clone(),
        free_addresses: found.available_ip_address_count.unsigned_abs(),
        has_ipv6: !found.ipv6_cidr_block.is_empty(),
        maps_public_ip: found.map_public_ip_on_launch,
    }
}

/// The subnets, or none if one of them could not be looked up.
pub fn advise(scope: &Scope, ids: &Ids) -> Output<Option<Vec<Subnet>>> {
    let scope = scope.clone();
    let found = each(ids, move |id| {
        let found = scope.advise(GetSubnet { id: id.clone() });
        apply!(|id, found| found.as_ref().map(|found| subnet(id, found)))
    });
    found.map(|found| found.iter().cloned().collect())
}

/// The subnets, for checks: they are unknown if one of them could not be looked up.
pub fn describe(scope: &Scope, ids: &Ids) -> Output<Vec<Subnet>> {
    advise(scope, ids).or(Output::unknown())
}

/// Those of `ids` that are in one of `zones`, which may be names or ids of zones.
pub fn in_zones(scope: &Scope, path: &str, ids: &Ids, zones: &Ids) -> Ids {
    let (scope, path) = (scope.clone(), path.to_owned());
    let found = each(ids, move |id| {
        let path = path.clone();
        scope.attempt(GetSubnet { id }).and_then(move |found| match found {
            Ok(found) => found.clone().into(),
            Err(reason) => refusal(&lookup_failed(&path, "the zone of a subnet", reason)),
        })
    });
    apply!(|ids, found, zones| {
        let wanted = |found: &lookups::Subnet| {
            zones.contains(&found.availability_zone) || zones.contains(&found.availability_zone_id)
        };
        ids.iter().zip(found).filter(|(_, found)| wanted(found)).map(|(id, _)| id.clone()).collect()
    })
}

/// A VPC's main route table. The lookups start at once, so that they overlap with those of the subnets.
pub fn main_table(scope: &Scope, vpc_id: &Text) -> Output<Result<lookups::RouteTable, String>> {
    let filters = filter("association.main", &"true".into());
    let listed = scope.attempt(GetRouteTables { vpc_id: vpc_id.detached(), filters });
    let id = listed.map(|listed| listed.as_ref().ok()?.ids.first().cloned()).or(Output::unknown());
    let table = scope.attempt(GetRouteTable { subnet_id: None, route_table_id: Some(id) });
    listed.and_then(|listed| match listed {
        Ok(listed) if listed.ids.is_empty() => Ok(lookups::RouteTable::default()).into(),
        Ok(_) => table,
        Err(reason) => Err(reason.clone()).into(),
    })
}

/// How a subnet is routed: by its own table, or else by the `main` one.
fn exposure(
    scope: &Scope,
    id: Text,
    main: Output<Result<lookups::RouteTable, String>>,
) -> Output<Result<Exposure, String>> {
    let own = scope.attempt(GetRouteTable { subnet_id: Some(id), route_table_id: None });
    let secret = own.clone();
    let table = own.and_then(move |table| match table {
        // The reason is withheld for a secret id, so a missing table cannot be told from a failure.
        Err(reason) if is_not_found(reason) || secret.is_secret() => main,
        _ => table.clone().into(),
    });
    table.map(|table| {
        let routes = table.as_ref()?.routes.iter();
        Ok(Exposure::of(routes.map(|route| (route.gateway_id.as_str(), route.cidr_block.as_str()))))
    })
}

/// How each subnet is routed.
fn exposures(scope: &Scope, ids: &Ids, vpc_id: &Text) -> Output<Result<Vec<Exposure>, String>> {
    let (scope, main) = (scope.clone(), main_table(scope, vpc_id));
    each(ids, move |id| exposure(&scope, id, main.clone())).map(|all| all.iter().cloned().collect())
}

/// Those of `ids` that route to an internet gateway, for checks: unknown if that could not be looked up.
pub fn public_among(scope: &Scope, ids: &Ids, vpc_id: &Text) -> Ids {
    let exposures = exposures(scope, ids, vpc_id).map(|found| found.clone().ok()).or(Output::unknown());
    apply!(|ids, exposures| routed(ids, exposures, |exposure| exposure == Exposure::Internet))
}

fn routed(ids: &[String], exposures: &[Exposure], keep: impl Fn(Exposure) -> bool) -> Vec<String> {
    ids.iter().zip(exposures).filter(|(_, exposure)| keep(**exposure)).map(|(id, _)| id.clone()).collect()
}

/// The private ones among `ids`, or all if none is private.
pub fn prefer_private(preflight: &mut Preflight, path: &str, ids: &Ids, vpc_id: &Text) -> Ids {
    let owned_path = path.to_owned();
    let exposures = exposures(&preflight.scope, ids, vpc_id).map(move |found| {
        found.clone().map_err(|reason| {
            let finding = lookup_failed(&owned_path, "the route table of a subnet", &reason);
            finding.remedy("Allow ec2:DescribeRouteTables, or name the private subnets.")
        })
    });
    let exposures = preflight.require(path, &exposures);
    let choose = |limit: Exposure| {
        apply!(|ids, exposures| {
            let private = routed(ids, exposures, |exposure| exposure <= limit);
            if private.is_empty() { ids.clone() } else { private }
        })
    };
    let (compatible, exact) = (choose(Exposure::Private), choose(Exposure::Vpn));
    if preflight.has(Fix::VpnRoutes) {
        return exact;
    }
    crate::preflight::check!(preflight, path = path, |compatible, exact| {
        let problem = "A subnet that is routed through a VPN gateway is taken for a public one.";
        (compatible != exact).then(|| Fix::VpnRoutes.missing(&path, problem)).into_iter().collect()
    });
    compatible
}
