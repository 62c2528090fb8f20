//! A cluster's access entries: the declared ones, those of its administrators, and those of its nodes' roles.

use super::{
    Cluster,
    options::{AccessEntry, AccessPolicyAssociation},
    shape::Shape,
};
use crate::{
    aws::{eks, iam, lookups::GetCallerIdentity},
    inputs::{
        Tags, Text,
        choices::{AccessEntryType, ScopeType},
        field,
        mirrored::AccessScope,
        named::{Named, Names, role_arn, role_name},
        nonempty, ordered, parsed, tags,
    },
    naming::item_names,
    preflight::{Preflight, check, items},
    role::partition,
};
use eks_model::{
    arn::Arn,
    authentication::EntryType,
    edition::Fix,
    finding::key_path,
    rules::{
        self,
        entries::{self, Setting},
        general,
    },
};
use pulumi_component::{Output, Record, Scope, apply};

/// Entries, each under the end of its resource's name.
pub type Entries = Vec<(String, AccessEntry)>;

/// An entry that gives its principal one of EKS's policies on the whole cluster.
pub fn with_policy(scope: &Scope, principal_arn: Text, key: &str, policy: &'static str) -> AccessEntry {
    let association = AccessPolicyAssociation {
        policy_arn: partition(scope)
            .map(move |partition| format!("arn:{partition}:eks::aws:cluster-access-policy/{policy}")),
        access_scope: AccessScope { r#type: ScopeType("cluster".to_owned()).into(), namespaces: None }.into(),
    };
    AccessEntry {
        principal_arn,
        access_policies: Some([(key.to_owned(), association.into())].into()),
        ..AccessEntry::default()
    }
}

pub fn of_nodes(principal_arn: Text, kind: Output<AccessEntryType>) -> AccessEntry {
    AccessEntry { principal_arn, r#type: Some(kind), ..AccessEntry::default() }
}

fn check_entry(preflight: &mut Preflight, path: &str, entry: &AccessEntry) {
    let kind = apply!(|kind = entry.r#type| kind.map_or(EntryType::Standard, |kind| kind.model()));
    let settings = [
        ("username", Setting::Username, crate::inputs::filled(&entry.username).is_some()),
        ("kubernetesGroups", Setting::Groups, nonempty(&entry.kubernetes_groups).is_some()),
        ("accessPolicies", Setting::Policies, entry.access_policies.iter().any(|policies| !policies.is_empty())),
    ];
    for (name, setting, _) in settings.into_iter().filter(|(.., set)| *set) {
        preflight
            .check(format!("{path}.{name}"), &kind, move |path, kind| entries::check_setting(path, *kind, setting));
    }
    preflight.check(format!("{path}.username"), &entry.username, |path, name| entries::check_username(path, name));
    preflight.check_items(&format!("{path}.kubernetesGroups"), &entry.kubernetes_groups, |path, name| {
        entries::check_group(path, name)
    });
    tags::check(preflight, &format!("{path}.tags"), &entry.tags, &None, &[]);
    for (key, policy) in entry.access_policies.iter().flatten() {
        let (path, Some(policy)) = (key_path(&format!("{path}.accessPolicies"), key), policy.now()) else { continue };
        preflight.check(format!("{path}.policyArn"), &policy.policy_arn, |path, arn| entries::check_policy(path, arn));
        let Some(reach) = policy.access_scope.now() else { continue };
        check!(preflight, path = format!("{path}.accessScope"), |kind = reach.r#type, namespaces = reach.namespaces| {
            entries::check_scope(&path, &kind.0, namespaces.map_or(0, Vec::len))
        });
    }
}

/// Checks the principals, each with its path, against each other and against the entries that EKS makes itself.
fn check_principals(
    preflight: &mut Preflight,
    args: &Cluster,
    declared: &[(String, &AccessEntry)],
    exists: &Output<bool>,
) {
    let scope = preflight.scope.clone();
    let caller = scope.advise(GetCallerIdentity {}).or(Output::unknown());
    let creator = args
        .creation_role_provider
        .as_ref()
        .map_or_else(|| caller.map(|caller| caller.arn.clone()), |given| role_arn(&scope, &given.role));
    let creator: Output<Arn> = parsed(&creator);
    let compute = args
        .auto_mode
        .as_ref()
        .filter(|auto_mode| auto_mode.enabled == Some(true))
        .and_then(|auto_mode| auto_mode.compute_config.clone());
    let no_pools =
        field(&compute, |config| &config.node_pools).is_some_and(|pools| pools.now().is_none_or(Vec::is_empty));
    let pool_role =
        field(&compute, |config| &config.node_role_arn).filter(|_| !no_pools).map(|role| parsed::<Arn>(&role));
    for (path, entry) in declared {
        preflight.check(path, &entry.principal_arn, |path, text| general::check_arn(path, text));
        let principal: Output<Arn> = parsed(&entry.principal_arn);
        let kind = apply!(|kind = entry.r#type| kind.map_or(EntryType::Standard, |kind| kind.model()));
        check!(preflight, path = path, |principal, kind, partition = partition(&scope)| {
            [entries::check_principal(&path, *kind, principal), general::check_partition(&path, principal, partition)].concat()
        });
        check!(preflight, path = path, |principal, kind, caller| entries::check_principal_account(
            &path,
            *kind,
            principal,
            &caller.account_id
        ));
        let exists = exists.if_known();
        check!(preflight, path = path, |principal, creator, exists, is_admin = args.bootstrap_cluster_creator_admin_permissions| {
            let findings = entries::check_implicit(&path, principal, creator, *exists).into_iter().filter(|_| is_admin != Some(&false));
            findings.map(|finding| finding.remedy("Remove it, or set `bootstrapClusterCreatorAdminPermissions: false`.")).collect()
        });
        if let Some(role) = &pool_role {
            check!(preflight, path = path, |principal, role, exists| entries::check_implicit(
                &path, principal, role, *exists
            ));
        }
    }
    let known = declared.iter().map(|(path, entry)| (path.clone(), entry.principal_arn.clone()));
    let known = Output::all(known.map(|(path, arn)| arn.map_unknown(|arn| Some((path, arn?.clone())))));
    preflight.check("accessEntries", &known, |_, known| {
        entries::check_unique(
            &known.iter().flatten().map(|(path, arn)| (path.as_str(), arn.as_str())).collect::<Vec<_>>(),
        )
    });
}

/// The entries that the program declares, and which roles they cover.
pub struct DeclaredEntries {
    entries: Entries,
}

impl DeclaredEntries {
    pub async fn plan(preflight: &mut Preflight, args: &Cluster, shape: &Shape, exists: &Output<bool>) -> Self {
        let scope = preflight.scope.clone();
        let mut entries: Entries = args.access_entries.as_ref().map(ordered).unwrap_or_default();
        let mut paths = Vec::new();
        for (key, entry) in &entries {
            check_entry(preflight, &key_path("accessEntries", key), entry);
            paths.push(format!("{}.principalArn", key_path("accessEntries", key)));
        }
        if !entries.is_empty() {
            preflight.report(rules::access::check_entries_mode("accessEntries", shape.mode));
        }
        if let Some(admins) = &args.admins
            && preflight.decide("admins", admins).await.is_some_and(|admins| !admins.is_empty())
        {
            preflight.report(rules::access::check_entries_mode("admins", shape.mode));
            let admins = items("admins", admins);
            let arns: Vec<_> = admins.iter().map(|(_, arn)| arn.clone()).collect();
            let names = item_names(preflight, &arns).await;
            for (name, (path, arn)) in names.into_iter().zip(admins).filter_map(|(name, admin)| Some((name?, admin))) {
                entries
                    .push((format!("admin-{name}"), with_policy(&scope, arn, "admin", "AmazonEKSClusterAdminPolicy")));
                paths.push(path);
            }
        }
        if !entries.is_empty() {
            check_principals(
                preflight,
                args,
                &paths.into_iter().zip(entries.iter().map(|(_, entry)| entry)).collect::<Vec<_>>(),
                exists,
            );
        }
        if args.bootstrap_cluster_creator_admin_permissions.iter().any(|is_admin| is_admin.now() == Some(&false)) {
            preflight.report(rules::access::check_entries_mode("bootstrapClusterCreatorAdminPermissions", shape.mode));
            if shape.mode.has_entries() && shape.mode.has_config_map() {
                preflight.report(rules::access::check_writer(
                    "bootstrapClusterCreatorAdminPermissions",
                    !entries.is_empty(),
                ));
            }
        }
        Self { entries }
    }

    /// Whether a role has a declared entry. Names are compared, which a preview knows before the ARNs.
    pub async fn covers(&self, preflight: &mut Preflight, role: &Output<Named<iam::Role>>) -> bool {
        let scope = preflight.scope.clone();
        let Some(name) = preflight.peek(&role.id(&scope)).await else { return false };
        for (_, entry) in &self.entries {
            if preflight.peek(&role_name(&scope, &entry.principal_arn)).await.as_ref() == Some(&name) {
                let principal = preflight.peek(&parsed::<Arn>(&entry.principal_arn)).await;
                // A role that does not exist yet will be in the caller's account.
                let account = match preflight.peek(&parsed::<Arn>(&role_arn(&scope, role))).await {
                    Some(own) => Some(own.account),
                    None => preflight.peek(&scope.advise(GetCallerIdentity {})).await.flatten().map(|it| it.account_id),
                };
                if rules::access::may_be_role_of(principal.as_ref(), account.as_deref()) {
                    return true;
                }
            }
        }
        false
    }

    /// The entries for `instanceRoles`, which only the fix makes.
    pub async fn for_listed_roles(
        &self,
        preflight: &mut Preflight,
        args: &Cluster,
        shape: &Shape,
        kind: &Output<AccessEntryType>,
    ) -> Entries {
        let (scope, Some(roles), true) = (preflight.scope.clone(), &args.instance_roles, shape.mode.has_entries())
        else {
            return Vec::new();
        };
        let fixed = preflight.has(Fix::NodeAccessEntries);
        let roles = if fixed { preflight.decide("instanceRoles", roles).await } else { roles.now().cloned() }
            .unwrap_or_default();
        let ids: Vec<_> = roles.iter().map(|role| role.id(&scope)).collect();
        let mut entries = Vec::new();
        for (name, role) in item_names(preflight, &ids).await.into_iter().zip(&roles) {
            if let Some(name) = name
                && !self.covers(preflight, role).await
            {
                entries.push((format!("instanceRole-{name}"), of_nodes(role_arn(&scope, role), kind.clone())));
            }
        }
        // A managed group needs no entry, and a self-managed one warns for itself.
        if !fixed && !entries.is_empty() && !shape.mode.has_config_map() && shape.default_group {
            preflight.needs(
                Fix::NodeAccessEntries,
                "instanceRoles",
                "In API mode these roles get no access entry, so self-managed nodes that have them cannot join.",
            );
        }
        if fixed { entries } else { Vec::new() }
    }

    /// Registers the generated entries and then the declared ones, each with its policies.
    pub fn register(
        self,
        scope: &Scope,
        cluster_name: &Text,
        generated: Entries,
        general_tags: &Option<Tags>,
    ) -> Vec<Registered> {
        let register = |(key, entry): (String, AccessEntry)| {
            let inputs = eks::AccessEntry {
                cluster_name: cluster_name.clone(),
                principal_arn: entry.principal_arn.clone(),
                r#type: entry.r#type.clone(),
                user_name: entry.username.clone(),
                kubernetes_groups: entry.kubernetes_groups.clone(),
                tags: tags::merge([general_tags, &entry.tags]),
            };
            let resource = scope.add(&key, inputs);
            let associate = |(name, policy): (&String, &Output<AccessPolicyAssociation>)| {
                let association = eks::AccessPolicyAssociation {
                    cluster_name: cluster_name.clone(),
                    principal_arn: entry.principal_arn.with(&resource.done()),
                    policy_arn: policy.and_then(|policy| policy.policy_arn.clone()),
                    access_scope: policy.and_then(|policy| policy.access_scope.clone()),
                };
                scope.under(&resource).add(&format!("{key}-{name}"), association).done()
            };
            let granted =
                Output::all(entry.access_policies.iter().flatten().map(associate)).with(&resource.done()).done();
            Registered { name: role_name(scope, &entry.principal_arn), entry, resource, granted }
        };
        generated.into_iter().chain(self.entries).map(register).collect()
    }
}

pub struct Registered {
    pub entry: AccessEntry,
    /// The name in the principal's ARN.
    pub name: Text,
    pub resource: Record,
    /// The entry and its policies.
    pub granted: Output<()>,
}
