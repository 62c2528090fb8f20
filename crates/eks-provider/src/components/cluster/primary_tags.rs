//! Tags on the security group that EKS makes. Each key is a resource, so removing a key removes its tag.

use super::{Cluster, existing::Existing, shape::Shape};
use crate::{
    aws::{ec2::Tag, lookups::GetSecurityGroup},
    inputs::{Tags, Text, tags},
    naming::short_hash,
    preflight::{Preflight, check},
};
use eks_model::rules::tags::{check_new_on_primary_group, check_primary_group, is_owned_by_eks};
use pulumi_component::{Map, Output, Scope};

/// Each tag's key and value, under the end of its resource's name.
pub struct PrimaryTags(Vec<(String, Text, Text)>);

fn pairs(map: &Map<String>) -> Vec<(&str, &str)> {
    map.iter().map(|(key, value)| (key.as_str(), value.as_str())).collect()
}

/// The map without the keys that EKS owns, which are reported.
fn allowed(preflight: &mut Preflight, path: &str, given: &Option<Tags>, name_allowed: bool) -> Option<Tags> {
    preflight.check(path, given, move |path, given| {
        check_primary_group(path, &given.keys().map(String::as_str).collect::<Vec<_>>(), name_allowed)
    });
    Some(
        given.as_ref()?.map(move |given| {
            given.clone().into_iter().filter(|(key, _)| !is_owned_by_eks(key, name_allowed)).collect()
        }),
    )
}

impl PrimaryTags {
    pub async fn plan(preflight: &mut Preflight, args: &Cluster, shape: &Shape, existing: &Existing) -> Self {
        const SHARED: &str = "clusterSecurityGroupTags";
        let shares = args.tag_primary_security_group.unwrap_or(preflight.settings.tag_primary_security_group);
        let has_own_group = shape.default_security_groups && args.cluster_security_group.is_none();
        if !shares && !has_own_group && args.cluster_security_group_tags.is_some() {
            preflight.unused(SHARED, "The cluster makes no security group, and the primary one is not to be tagged.");
        }
        let shared = allowed(preflight, SHARED, &args.cluster_security_group_tags.clone().filter(|_| shares), false);
        let own = allowed(preflight, "primarySecurityGroupTags", &args.primary_security_group_tags, true);

        let scope = preflight.scope.clone();
        for (path, wanted) in
            [(SHARED, &shared), ("primarySecurityGroupTags", &own)].into_iter().filter(|_| scope.stack().preview)
        {
            let Some(wanted) = wanted else { continue };
            let id = existing.described.find("vpcConfig.clusterSecurityGroupId").or(Output::unknown());
            let group = scope.advise(GetSecurityGroup { id }).or(Output::unknown());
            check!(preflight, path = path, |wanted = wanted.entries(), group| {
                let findings = check_new_on_primary_group(&path, &pairs(wanted), &pairs(&group.tags)).into_iter();
                findings.map(|finding| if path == SHARED { finding } else { finding.remedy("Remove the tag if that is not wanted.") }).collect()
            });
        }

        let Some(all) = tags::merge([&shared, &own]) else { return Self(Vec::new()) };
        let decided = preflight.decide(if own.is_some() { "primarySecurityGroupTags" } else { SHARED }, &all).await;
        // A resource's name is never secret, so it holds a digest of the key, whether the map is secret or not.
        let tag = |(key, value): (String, Text)| {
            (format!("primarySecurityGroupTag-{}", short_hash(&key)), Text::from(key).with(&all), value)
        };
        Self(decided.into_iter().flatten().map(tag).collect())
    }

    pub fn register(self, scope: &Scope, group_id: &Text) {
        for (suffix, key, value) in self.0 {
            scope.add(&suffix, Tag { resource_id: group_id.clone(), key, value });
        }
    }
}
