//! Whether a subnet is public, by its routes.

use ipnet::Ipv4Net;

/// Where a subnet's routes to public IPv4 ranges lead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exposure {
    /// To no gateway. A NAT gateway does not count.
    Private,
    /// To a VPN gateway.
    Vpn,
    /// To an internet gateway.
    Internet,
}

impl Exposure {
    /// The exposure of a route table. Each route is its gateway's id and its IPv4 range; either may be empty.
    pub fn of<'a>(routes: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let is_public = |range: Ipv4Net| !(range.network().is_private() && range.broadcast().is_private());
        let exposure = |(gateway, range): (&str, &str)| match gateway {
            _ if gateway.is_empty() || !range.parse().is_ok_and(is_public) => Self::Private,
            _ if gateway.starts_with("igw-") => Self::Internet,
            _ => Self::Vpn,
        };
        routes.into_iter().map(exposure).max().unwrap_or(Self::Private)
    }
}

#[test]
fn only_a_gateway_route_to_a_public_range_counts() {
    let check =
        |routes: &[(&str, &str)], expected| assert_eq!(Exposure::of(routes.iter().copied()), expected, "{routes:?}");
    check(&[], Exposure::Private);
    check(&[("", "0.0.0.0/0"), ("igw-1", ""), ("vgw-1", "172.16.0.0/12")], Exposure::Private);
    check(&[("vgw-1", "0.0.0.0/0")], Exposure::Vpn);
    check(&[("vgw-1", "10.0.0.0/7")], Exposure::Vpn);
    check(&[("vgw-1", "100.64.0.0/10"), ("igw-1", "0.0.0.0/0")], Exposure::Internet);
}
