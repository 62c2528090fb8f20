//! How the role of self-managed nodes comes to be admitted.
//!
//! A role has at most one access entry. The cluster owns those of the roles that it knows; a group makes one only for
//! a role that the cluster does not admit.

use crate::{
    aws::{
        eks::AccessEntry,
        iam,
        lookups::{GetAccessEntry, GetInstanceProfile},
    },
    facts::ClusterFacts,
    inputs::{
        Tags, Text,
        choices::AccessEntryType,
        named::{Named, Names, role_name},
    },
    preflight::{Preflight, check, lookup_failed},
};
use eks_model::{authentication::EntryType, edition::Fix, image::OperatingSystem, rules};
use pulumi_component::{Output, Record, Scope, apply};

/// The ARN of the role in an instance profile, or why it could not be looked up.
pub fn profile_role(scope: &Scope, profile: &Output<Named<iam::InstanceProfile>>) -> Output<Result<String, String>> {
    scope.attempt(GetInstanceProfile { name: profile.id(scope) }).map(|found| found.clone().map(|found| found.role_arn))
}

/// That ARN, for a choice that cannot do without it.
pub fn require_profile_role(preflight: &mut Preflight, path: &str, role: &Output<Result<String, String>>) -> Text {
    let at = path.to_owned();
    let role =
        role.map(move |role| role.clone().map_err(|reason| lookup_failed(&at, "the instance profile's role", &reason)));
    preflight.require(path, &role)
}

pub fn entry_type(os: &Output<OperatingSystem>) -> Output<AccessEntryType> {
    os.map(|os| if *os == OperatingSystem::Windows { AccessEntryType::Ec2Windows } else { AccessEntryType::Ec2Linux })
}

/// Checks what the cluster says of the role of any kind of group, and of Windows.
pub fn check_cluster_side(
    preflight: &mut Preflight,
    paths: (&str, &str),
    role: &Text,
    os: &Output<OperatingSystem>,
    facts: &ClusterFacts,
) {
    check!(preflight, path = paths.0, |role, needed = entry_type(os), entries = facts.declared_entries()| {
        let declared = entries.iter().filter(|entry| entry.name.as_ref() == Some(role)).filter_map(|entry| entry.kind.as_ref());
        let declared = declared.map(|kind| kind.parse().unwrap_or(EntryType::Standard));
        declared.flat_map(|declared| rules::access::check_node_entry_type(&path, declared, needed.model())).collect()
    });
    let scope = preflight.scope.clone();
    check!(preflight, path = paths.0, |role, os, cluster = facts.name| {
        let other = rival(&scope, &format!("node role {cluster} {role}"), *os == OperatingSystem::Windows);
        Vec::from_iter(other.map(|other| rules::access::shared_with_windows(&path, &other)))
    });
    check!(preflight, path = paths.1, |os, known = facts.has_core(), supported = facts.has_switch("windowsSupport")| {
        rules::access::check_windows_support(&path, *os, *supported || !known)
    });
}

/// Warns where a role gets one access entry from EKS, for a managed group, and another from a component.
pub fn check_entry_maker(preflight: &mut Preflight, path: &str, role: &Text, by_eks: bool, facts: &ClusterFacts) {
    let scope = preflight.scope.clone();
    check!(preflight, path = path, |role, cluster = facts.name| {
        let other = rival(&scope, &entry_subject(cluster, role), by_eks);
        Vec::from_iter(other.map(|other| rules::access::shared_with_managed(&path, &other)))
    });
}

/// Notes that EKS makes the entry of a role that a managed group has just made. What uses the role comes after this.
pub fn claim_for_eks(scope: &Scope, role: &Text, facts: &ClusterFacts) -> Output<()> {
    let scope = scope.clone();
    let claimed = apply!(|role, cluster = facts.name| rival(&scope, &entry_subject(cluster, role), true));
    claimed.done().detached()
}

fn entry_subject(cluster: &str, role: &str) -> String {
    format!("entry maker {cluster} {role}")
}

/// The component that has claimed `subject` for the other side, if this is the first claim for this side.
fn rival(scope: &Scope, subject: &str, side: bool) -> Option<String> {
    let (first, first_of_side) = (scope.claim(subject.to_owned()), scope.claim(format!("{subject} {side}")));
    first.filter(|_| first_of_side.is_none())
}

/// The access entry that a group makes.
pub struct OwnEntry {
    role_arn: Text,
    kind: Output<AccessEntryType>,
}

/// What a group's nodes wait for before they can join.
pub struct Admission {
    role: Text,
    own: Option<OwnEntry>,
}

impl Admission {
    /// For nodes whose profile, given at `path`, may hold any role.
    pub async fn plan(
        preflight: &mut Preflight,
        (path, choice_path): (&str, &str),
        profile: &Output<Named<iam::InstanceProfile>>,
        choice: Option<bool>,
        os: &Output<OperatingSystem>,
        facts: &ClusterFacts,
    ) -> Self {
        let scope = preflight.scope.clone();
        let found = profile_role(&scope, profile);
        let arn = found.map(|found| found.clone().ok()).or(Output::unknown());
        // A profile of this stack names its role before either exists.
        let stated = profile.record(&scope).find::<String>("role").map_unknown(|role| role.cloned().flatten());
        let role = role_name(&scope, &stated.or(arn.clone()));

        let is_new = profile.record(&scope).id().map_unknown(|id| id.is_none());
        let has_entry = apply!(|role, is_new, entries = facts.declared_entries(), listed = facts.instance_role_names(&scope)| {
            // An unknown principal may be this role only if this role is new too.
            let unknown = entries.iter().filter(|entry| entry.name.is_none()).count();
            let likely = *is_new && (unknown > listed.len() || unknown > 0 && listed.contains(&Some(role.clone())));
            likely || entries.iter().any(|entry| entry.name.as_ref() == Some(role))
        });
        let is_mapped = facts.maps_role(&scope, &role).map_unknown(|mapped| mapped == Some(&true));
        let mode = preflight.peek(&facts.mode).await;
        let has_entry = preflight.peek(&has_entry).await == Some(true);
        let is_mapped = preflight.peek(&is_mapped).await == Some(true) && mode.is_none_or(|mode| mode.has_config_map());
        let wanted = choice.unwrap_or(preflight.has(Fix::NodeAccessEntries));

        let mut own = None;
        match mode {
            _ if has_entry && choice == Some(true) => {
                preflight.unused(choice_path, "The cluster has this role's access entry.")
            }
            _ if has_entry || choice == Some(false) => {}
            Some(mode) if !mode.has_entries() && choice == Some(true) => {
                preflight.report(rules::access::check_entries_mode(choice_path, mode))
            }
            Some(mode) if !mode.has_entries() && !is_mapped => {
                check!(preflight, path = path, |role, known = facts.has_core()| {
                    Vec::from_iter(known.then(|| rules::access::unlisted_role(&path, role)))
                });
            }
            _ if is_mapped && choice.is_none() => {}
            _ if wanted => {
                let key = preflight.peek(&role).await.or(preflight.peek(&profile.id(&scope)).await);
                let cluster = preflight.peek(&facts.name).await.unwrap_or_default();
                match key.and_then(|key| scope.claim(format!("access entry {cluster} {key}"))) {
                    Some(other) => preflight.report([rules::access::shared_entry(path, &other)]),
                    None => {
                        check_entry_maker(preflight, path, &role, false, facts);
                        own = Some(OwnEntry {
                            role_arn: require_profile_role(preflight, path, &found),
                            kind: entry_type(os),
                        })
                    }
                }
            }
            _ => {
                let existing = scope.advise(GetAccessEntry { cluster_name: facts.name.clone(), principal_arn: arn });
                let absent = existing.map_unknown(|existing| existing.is_none_or(Option::is_none)).disclosed();
                preflight.check(path, &absent, |path, absent| {
                    let problem = "The cluster has no access entry for this instance profile's role, so the nodes cannot join. \
                                   Set `createAccessEntry: true`, or list the role in the cluster's accessEntries.";
                    absent.then(|| Fix::NodeAccessEntries.missing(path, problem)).into_iter().collect()
                });
            }
        }
        Self { role, own }
    }

    /// For nodes that have the cluster's own profile, whose role the cluster admits.
    pub fn by_cluster(scope: &Scope, facts: &ClusterFacts) -> Self {
        let first = facts.instance_role_names(scope).map(|names| names.first().cloned().flatten());
        Self { role: first.or(Output::unknown()), own: None }
    }

    /// The role's name.
    pub fn role(&self) -> &Text {
        &self.role
    }

    /// Registers the group's own entry, if it has one. The result is what the nodes wait for.
    pub fn register(self, scope: &Scope, facts: &ClusterFacts, tags: Option<Tags>) -> Output<()> {
        let entry = |own: OwnEntry| {
            let cluster_name = facts.name.clone();
            scope.add(
                "nodeAccessEntry",
                AccessEntry {
                    cluster_name,
                    principal_arn: own.role_arn,
                    r#type: Some(own.kind),
                    tags,
                    ..Default::default()
                },
            )
        };
        self.own.map(entry).as_ref().map_or_else(|| facts.entry_of(&self.role), Record::done).with(&facts.ready)
    }
}
