//! `eks:index:Addon`, and what the built-in add-ons share.

use super::{cluster::options::ConflictOptions, workload_identity::check_agent};
use crate::{
    aws::{eks, lookups::GetAddonVersion},
    facts::{ClusterFacts, ClusterInput},
    inputs::{
        Document, Held, List, Maybe, Tags, Text,
        choices::{ResolveConflictsOnCreate, ResolveConflictsOnUpdate},
        filled,
        mirrored::AddonIdentity,
        object, or,
        tags::{self, AddonTags},
    },
    preflight::{Preflight, items},
};
use eks_model::{
    edition::{Fix, Fixes},
    rules::{general, pod_identity},
    text::{json, order},
};
use pulumi_component::{Component, Decode, Describe, Encode, Output, Result, Scope, Urn, schema::Json};

/// The cluster that a built-in add-on goes on.
#[derive(Clone)]
pub struct Target {
    pub scope: Scope,
    pub fixes: Fixes,
    pub cluster: Text,
    /// The cluster's Kubernetes version.
    pub version: Text,
    pub tags: Option<Tags>,
}

/// A built-in add-on at `version`, or else at the one that EKS offers for the cluster.
pub fn built_in(
    target: &Target,
    name: &'static str,
    version: &Maybe<String>,
    conflicts: &ConflictOptions,
) -> eks::Addon {
    let version = filled(version).unwrap_or_else(|| {
        let most_recent = !target.fixes.has(Fix::DefaultAddonVersions);
        let lookup = GetAddonVersion { addon_name: name, kubernetes_version: target.version.clone(), most_recent };
        target.scope.lookup(lookup).map(|found| found.version.clone())
    });
    eks::Addon {
        cluster_name: target.cluster.clone(),
        addon_name: name.into(),
        addon_version: Some(version),
        preserve: Some(true.into()),
        resolve_conflicts_on_create: Some(or(
            &conflicts.resolve_conflicts_on_create,
            ResolveConflictsOnCreate::Overwrite,
        )),
        resolve_conflicts_on_update: Some(or(
            &conflicts.resolve_conflicts_on_update,
            ResolveConflictsOnUpdate::Overwrite,
        )),
        tags: target.tags.clone(),
        ..eks::Addon::default()
    }
}

/// An EKS add-on. If `cluster` is a component of this stack, that is the add-on's parent.
#[derive(Decode, Describe)]
pub struct Addon {
    /// The cluster: the component, its `core`, an `aws.eks.Cluster`, another stack's export of one, or a name or ARN.
    cluster: Output<ClusterInput>,
    /// The add-on, such as `metrics-server`.
    addon_name: Text,
    /// Its version. By default EKS chooses one, and later updates leave it alone.
    addon_version: Maybe<String>,
    /// Its configuration.
    configuration_values: Option<Document>,
    /// Whether its objects stay in the cluster when it is deleted.
    preserve: Maybe<bool>,
    /// `NONE` or `OVERWRITE`: what happens to existing objects when it is installed.
    #[pulumi(schema = Option<String>)]
    resolve_conflicts_on_create: Maybe<ResolveConflictsOnCreate>,
    /// `NONE`, `OVERWRITE` or `PRESERVE`: what happens to changes made in the cluster when it is updated.
    #[pulumi(schema = Option<String>)]
    resolve_conflicts_on_update: Maybe<ResolveConflictsOnUpdate>,
    /// The ARN of a role for its service account, which trusts the cluster's OIDC provider.
    service_account_role_arn: Maybe<String>,
    /// Roles for its service accounts, through Pod Identity.
    pod_identity_associations: Option<List<AddonIdentity>>,
    /// Tags for the add-on, as one map or a list of maps.
    tags: Maybe<AddonTags>,
}

#[derive(Clone, Encode, Describe)]
pub struct AddonOutputs {
    /// The add-on.
    pub addon: Held<eks::Addon>,
}

impl Component for Addon {
    const TYPE: &str = "eks:index:Addon";
    type Outputs = AddonOutputs;

    fn parent(&self) -> Option<Urn> {
        self.cluster.now()?.component()
    }

    async fn construct(self, scope: Scope) -> Result<AddonOutputs> {
        let mut preflight = Preflight::new(&scope);
        let facts = ClusterFacts::resolve(&mut preflight, "cluster", &self.cluster);
        let inherited = tags::everywhere(preflight.fixes(), &facts.tags(&mut preflight, "tags").await);
        let own_tags = AddonTags::tags(&self.tags);
        tags::check(&mut preflight, "tags", &own_tags, &inherited, &[]);
        preflight.check("serviceAccountRoleArn", &filled(&self.service_account_role_arn), |path, arn| {
            general::check_arn(path, arn)
        });
        let associations = items("podIdentityAssociations", &self.pod_identity_associations);
        if !associations.is_empty() {
            check_agent(&mut preflight, "podIdentityAssociations", &facts);
        }
        let accounts = associations
            .into_iter()
            .map(|(path, given)| given.and_then(|given| given.service_account.map(|name| (path, name.clone()))));
        preflight.check("podIdentityAssociations", &Output::all(accounts), |_, accounts| {
            pod_identity::check_unique(
                &accounts.iter().map(|(path, name)| (path.as_str(), "kube-system", name.as_str())).collect::<Vec<_>>(),
            )
        });
        preflight.conclude().await?;

        let configuration =
            |values: &Document| values.map(|values| json::compact(&order::arrange(Json::Object(object(Some(values))))));
        let addon = eks::Addon {
            cluster_name: facts.name.with(&facts.veil),
            addon_name: self.addon_name,
            addon_version: self.addon_version,
            configuration_values: self.configuration_values.as_ref().map(configuration),
            preserve: self.preserve,
            resolve_conflicts_on_create: self.resolve_conflicts_on_create,
            resolve_conflicts_on_update: self.resolve_conflicts_on_update,
            service_account_role_arn: self.service_account_role_arn,
            pod_identity_associations: self.pod_identity_associations,
            tags: tags::merge([&inherited, &own_tags]),
        };
        let addon = scope.child(scope.name(), addon).after(&facts.core.at("eksNodeAccess").done()).register();
        Ok(AddonOutputs { addon: Held::of(&addon) })
    }
}
