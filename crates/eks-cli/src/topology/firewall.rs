//! What the stack's security groups let through.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use ipnet::IpNet;
use serde::Serialize;

use crate::stack::{Field, Kind, Resource, Stack, Target};

/// Ordered so that the lesser of two verdicts holds for both together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Blocked,
    Unknown,
    Open,
}

/// A protocol (`tcp` or `udp`) and the ports that must all be open.
pub type Ports = (&'static str, RangeInclusive<i64>);

/// A set of interfaces that security groups cannot tell apart.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Host<'a> {
    pub security_groups: Vec<Target<'a>>,
    /// The ranges that its addresses come from, if the stack shows them all.
    pub ranges: Option<Vec<IpNet>>,
    pub ipv6: bool,
}

impl<'a> Host<'a> {
    pub fn new(stack: &Stack, security_groups: &[Target<'a>], subnets: &[Target<'a>], ipv6: bool) -> Self {
        let block = if ipv6 { "ipv6CidrBlock" } else { "cidrBlock" };
        let range = |&subnet| stack.resource(subnet)?.get(block).text()?.parse().ok();
        let mut ranges: Option<Vec<IpNet>> = subnets.iter().map(range).collect();
        ranges.iter_mut().for_each(|ranges| ranges.sort());
        let mut security_groups = security_groups.to_vec();
        security_groups.sort();
        Self { security_groups, ranges: ranges.filter(|ranges| !ranges.is_empty()), ipv6 }
    }

    /// Whether its addresses are all in `blocks`.
    fn within(&self, blocks: &[IpNet]) -> Verdict {
        let blocks = blocks.iter().filter(|block| matches!(block, IpNet::V6(_)) == self.ipv6);
        let covered = |range: &IpNet| blocks.clone().any(|block| block.contains(range));
        let touched = |range: &IpNet| covered(range) || blocks.clone().any(|block| range.contains(block));
        match &self.ranges {
            _ if blocks.clone().any(|block| block.prefix_len() == 0) => Verdict::Open,
            Some(ranges) if ranges.iter().all(covered) => Verdict::Open,
            Some(ranges) if !ranges.iter().any(touched) => Verdict::Blocked,
            _ if blocks.clone().next().is_none() => Verdict::Blocked,
            _ => Verdict::Unknown,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Direction {
    In,
    Out,
}

#[derive(Clone, Debug)]
struct Opening {
    /// `-1` for all. `None` if it or the ports cannot be read.
    protocol: Option<String>,
    ports: RangeInclusive<i64>,
}

#[derive(Debug, Default)]
struct Rules<'a> {
    by_group: HashMap<Target<'a>, Vec<Opening>>,
    /// Those whose peer is a group that the stack does not hold.
    to_outside: Vec<Opening>,
    /// Those whose peer is any group.
    to_groups: Vec<Opening>,
    by_address: Vec<(Vec<IpNet>, Opening)>,
    /// Those whose peer cannot be read, or is a prefix list.
    vague: Vec<Opening>,
}

#[derive(Debug)]
pub struct Firewall<'a> {
    stack: &'a Stack,
    rules: HashMap<(Target<'a>, Direction), Rules<'a>>,
}

impl<'a> Firewall<'a> {
    pub fn of(stack: &'a Stack) -> Self {
        let mut firewall = Self { stack, rules: HashMap::new() };
        for group in stack.all(Kind::SecurityGroup) {
            for (key, direction) in [("ingress", Direction::In), ("egress", Direction::Out)] {
                // Outputs would echo the rules of other resources, even those about to be deleted.
                for rule in if group.external { group.get(key) } else { group.input(key) }.items() {
                    let peers = stack.resolve(group, key, &rule.key("securityGroups").items(), Kind::SecurityGroup);
                    firewall.add(Target::Resource(&group.urn), direction, rule, peers);
                }
            }
        }
        for rule in stack.all(Kind::SecurityGroupRule) {
            let side = rule.get("type").text();
            for (name, direction) in [("ingress", Direction::In), ("egress", Direction::Out)] {
                if side == Some(name) {
                    firewall.add_resource(rule, direction, "sourceSecurityGroupId");
                } else if side.is_none() {
                    firewall.add(Target::Hidden, direction, Field::Unknown, Vec::new());
                }
            }
        }
        for (kind, direction) in [(Kind::IngressRule, Direction::In), (Kind::EgressRule, Direction::Out)] {
            stack.all(kind).for_each(|rule| firewall.add_resource(rule, direction, "referencedSecurityGroupId"));
        }
        firewall
    }

    fn add_resource(&mut self, rule: &'a Resource, direction: Direction, peer: &str) {
        let owner = self.stack.target(rule, &["securityGroupId"], Kind::SecurityGroup).unwrap_or(Target::Hidden);
        let fields = Field::from(if rule.external { &rule.outputs } else { &rule.inputs });
        let peers = self.stack.resolve(rule, peer, &fields.key(peer).items(), Kind::SecurityGroup);
        self.add(owner, direction, fields, peers);
    }

    fn add(&mut self, owner: Target<'a>, direction: Direction, rule: Field<'a>, mut peers: Vec<Target<'a>>) {
        let (from, to) = (rule.key("fromPort"), rule.key("toPort"));
        let protocol = rule.key("protocol").or(rule.key("ipProtocol")).text().map(|name| match name {
            "6" => "tcp".to_owned(),
            "17" => "udp".to_owned(),
            other => other.to_lowercase().replace("all", "-1"),
        });
        let opening = match (protocol, from.number().zip(to.number())) {
            (Some(all), _) if all == "-1" => Opening { protocol: Some(all), ports: 0..=65535 },
            (Some(protocol), Some((from, to))) => Opening { protocol: Some(protocol), ports: from..=to },
            _ => Opening { protocol: None, ports: 0..=65535 },
        };
        if rule.key("self").flag() == Some(true) {
            peers.push(owner);
        }
        let listed = |keys: &[&str]| -> Vec<_> { keys.iter().flat_map(|key| rule.key(key).items()).collect() };
        let addresses = listed(&["cidrBlocks", "ipv6CidrBlocks", "cidrIpv4", "cidrIpv6"]);
        let blocks: Vec<IpNet> = addresses.iter().filter_map(|block| block.text()?.parse().ok()).collect();
        let rules = self.rules.entry((owner, direction)).or_default();
        let is_vague = blocks.len() < addresses.len()
            || rule.key("self").is_hidden()
            || peers.contains(&Target::Hidden)
            || !listed(&["prefixListIds", "prefixListId"]).is_empty();
        if is_vague {
            rules.vague.push(opening.clone());
        }
        for peer in peers.into_iter().filter(|&peer| peer != Target::Hidden) {
            rules.by_group.entry(peer).or_default().push(opening.clone());
            keep_once(&mut rules.to_groups, &opening);
            if matches!(peer, Target::Outside(_)) {
                keep_once(&mut rules.to_outside, &opening);
            }
        }
        if !blocks.is_empty() {
            rules.by_address.push((blocks, opening));
        }
    }

    /// Whether `from` may send to these ports of `to`, and whether `to` takes it.
    pub fn check(&self, from: &Host<'a>, to: &Host<'a>, ports: &Ports) -> (Verdict, Verdict) {
        (self.side(from, Direction::Out, to, ports), self.side(to, Direction::In, from, ports))
    }

    fn side(&self, own: &Host<'a>, direction: Direction, peer: &Host<'a>, (protocol, ports): &Ports) -> Verdict {
        let (mut sure, mut possible) = (Vec::new(), Vec::new());
        let mut count = |verdict: Verdict, opening: &Opening| match opening.protocol.as_deref() {
            Some(name) if name != *protocol && name != "-1" => {}
            _ if verdict == Verdict::Blocked => {}
            Some(_) if verdict == Verdict::Open => sure.push(opening.ports.clone()),
            _ => possible.push(opening.ports.clone()),
        };
        let everything = Opening { protocol: Some("-1".to_owned()), ports: 0..=65535 };
        // The id of a primary group is not known if the stack lacks its cluster, so any outside id could be it.
        let has_nameless = peer.security_groups.iter().any(|&it| matches!(it, Target::Primary(_)) && !self.holds(it));
        let is_vague = peer.security_groups.contains(&Target::Hidden);
        for &group in own.security_groups.iter().chain([&Target::Hidden]) {
            let is_own = own.security_groups.contains(&group);
            if matches!(group, Target::Primary(_)) {
                // EKS lets everything out of it, and everything in from itself.
                if direction == Direction::Out || peer.security_groups.contains(&group) {
                    count(Verdict::Open, &everything);
                } else if is_vague {
                    count(Verdict::Unknown, &everything);
                }
            }
            if is_own && !self.holds(group) {
                count(Verdict::Unknown, &everything);
            }
            let Some(rules) = self.rules.get(&(group, direction)) else { continue };
            // A rule whose own group cannot be read may be on any.
            let at_best = if group == Target::Hidden { Verdict::Unknown } else { Verdict::Open };
            let named = peer.security_groups.iter().filter_map(|peer| rules.by_group.get(peer)).flatten();
            named.for_each(|opening| count(at_best, opening));
            rules.by_address.iter().for_each(|(blocks, opening)| count(peer.within(blocks).min(at_best), opening));
            let doubtful = match is_vague {
                true => rules.to_groups.as_slice(),
                false if has_nameless => &rules.to_outside,
                false => &[],
            };
            doubtful.iter().chain(&rules.vague).for_each(|opening| count(Verdict::Unknown, opening));
        }
        if covers(&mut sure, ports) {
            return Verdict::Open;
        }
        possible.append(&mut sure);
        if covers(&mut possible, ports) { Verdict::Unknown } else { Verdict::Blocked }
    }

    /// Whether the stack manages the group, and so is where its rules are.
    fn holds(&self, group: Target<'_>) -> bool {
        let (Target::Primary(urn) | Target::Resource(urn)) = group else { return false };
        self.stack.get(urn).is_some_and(|resource| !resource.external)
    }
}

/// Many groups open the same few ranges, and one of each is enough where the peer does not matter.
fn keep_once(openings: &mut Vec<Opening>, new: &Opening) {
    if !openings.iter().rev().take(16).any(|old| old.protocol == new.protocol && old.ports == new.ports) {
        openings.push(new.clone());
    }
}

fn covers(open: &mut [RangeInclusive<i64>], wanted: &RangeInclusive<i64>) -> bool {
    open.sort_by_key(|range| *range.start());
    let reach = |next: i64, range: &RangeInclusive<i64>| {
        if range.contains(&next) { range.end().saturating_add(1) } else { next }
    };
    open.iter().fold(*wanted.start(), reach) > *wanted.end()
}
