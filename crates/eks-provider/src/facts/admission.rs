//! Which roles a cluster's component lets join as nodes. Roles are compared by name, which a preview knows.

use super::ClusterFacts;
use crate::{
    aws::iam,
    inputs::{
        List, Text,
        named::{Named, Names},
    },
};
use eks_model::rules::access::may_be_role_of;
use pulumi_component::{Output, Record, Scope, apply};

/// An access entry that the cluster's component declares.
#[derive(Clone)]
pub struct DeclaredEntry {
    /// The name of its principal, unless that is unknown.
    pub name: Option<String>,
    pub kind: Option<String>,
}

impl ClusterFacts {
    /// The names of the cluster's instance roles, each unless it is unknown.
    pub fn instance_role_names(&self, scope: &Scope) -> Output<Vec<Option<String>>> {
        let scope = scope.clone();
        let roles: List<Named<iam::Role>> = self.core.find("instanceRoles").or(Output::default());
        roles.and_then(move |roles| Output::all(roles.iter().map(|role| role.id(&scope).if_known())))
    }

    /// Whether `aws-auth` has a row for the role. It is unknown while that depends on an unknown name.
    pub fn maps_role(&self, scope: &Scope, name: &Text) -> Output<bool> {
        let rows = self.core.text("eksNodeAccess.data.mapRoles").if_known();
        let verdict = apply!(|name = name.if_known(), listed = self.instance_role_names(scope), rows| match name {
            Some(name) if listed.iter().flatten().any(|listed| listed == name) => Some(true),
            Some(name) if rows.as_ref().is_some_and(|rows| rows.contains(&format!("/{name}\n"))) => Some(true),
            Some(_) if listed.iter().all(Option::is_some) => Some(false),
            _ => listed.is_empty().then_some(false),
        });
        verdict.or(Output::unknown())
    }

    /// The declared access entries.
    pub fn declared_entries(&self) -> Output<Vec<DeclaredEntry>> {
        let account = self.arn.map(|arn| arn.account.clone()).if_known();
        let names = self.core.find::<Vec<Text>>("accessEntryPrincipals").or(Output::default());
        let entry = move |(entry, name): (&Record, Text)| {
            apply!(|arn = entry.text("principalArn").if_known(), kind = entry.text("type").if_known(), name = name.if_known(), account| {
                let local = may_be_role_of(arn.as_ref().and_then(|arn| arn.parse().ok()).as_ref(), account.as_deref());
                // A user, or a role of another account, goes by its whole ARN, which is no role's name.
                let stated = arn.as_ref().and_then(|arn| if local { arn.rsplit('/').next() } else { Some(arn) });
                DeclaredEntry { name: stated.map(str::to_owned).or(name.clone()), kind: kind.clone() }
            })
        };
        let all = apply!(|entries = self.core.at("accessEntries").items(), names| {
            let names = names.iter().cloned().chain(std::iter::repeat_with(Output::unknown));
            Output::all(entries.iter().zip(names).map(entry))
        });
        all.flatten()
    }

    /// Orders a step after the role's access entry, if the cluster declares one.
    pub fn entry_of(&self, name: &Text) -> Output<()> {
        let resources = self.core.at("accessEntryResources").items();
        let steps = apply!(|name = name.if_known(), entries = self.declared_entries(), resources| {
            let may_match = |entry: &DeclaredEntry| entry.name.is_none() || name.is_none() || entry.name == *name;
            Output::all(entries.iter().zip(resources).filter(|(entry, _)| may_match(entry)).map(|(_, entry)| entry.done()))
        });
        steps.flatten().done()
    }
}
