//! Fargate profiles: a cluster's own, and `eks:index:FargateProfile`.

use crate::{
    aws::eks,
    facts::{ClusterFacts, ClusterInput},
    inputs::{
        Held, List, Maybe, Tags, Text, filled,
        mirrored::FargateSelector,
        named::{Named, role_arn, role_name},
        tags,
    },
    node::placement,
    preflight::{Preflight, check, items},
    role::{RoleDefaults, RoleSpec},
    subnets::{self, Ids},
};
use eks_model::{
    arn::FARGATE_PRINCIPAL,
    iam::trust,
    rules::{
        fargate, general,
        names::{self, NameKind},
    },
};
use pulumi_component::{Component, Decode, Describe, Encode, Output, Record, Result, Scope};

/// Which pods run on Fargate, and how.
#[derive(Clone, Default, Decode, Describe)]
#[pulumi(token = "FargateProfile")]
pub struct FargateOptions {
    /// The pods, by namespace and labels. A cluster's own profile defaults to `default` and `kube-system`.
    selectors: Option<List<FargateSelector>>,
    /// The subnets, of which the private ones are used. The default is the cluster's.
    subnet_ids: Option<List<String>>,
    /// The ARN of the role with which Fargate starts the pods. By default one is made.
    pod_execution_role_arn: Maybe<String>,
}

/// A profile that has been checked. `R` is its role's ARN, or what stands for it until the role is registered.
pub struct Profile<R = Maybe<String>> {
    selectors: List<FargateSelector>,
    subnet_ids: Ids,
    pub role_arn: R,
}

impl Profile {
    /// Checks the options, whose paths start with `prefix`.
    pub fn plan(preflight: &mut Preflight, prefix: &str, options: &FargateOptions, facts: &ClusterFacts) -> Self {
        let (scope, path) = (preflight.scope.clone(), |name: &str| format!("{prefix}{name}"));
        preflight.check(path("selectors"), &options.selectors, |path, selectors| {
            fargate::check_count(path, selectors.len())
        });
        for (path, selector) in items(&path("selectors"), &options.selectors) {
            let Some(selector) = selector.now() else { continue };
            let namespace = pulumi_component::apply!(|namespace = selector.namespace| namespace.cloned());
            preflight.check(format!("{path}.namespace"), &namespace, |path, namespace| {
                fargate::check_namespace(path, namespace.as_deref())
            });
            preflight.check(format!("{path}.labels"), &selector.labels, |path, labels| {
                fargate::check_count(path, labels.len())
            });
        }
        let all = placement::named(&options.subnet_ids).unwrap_or_else(|| facts.subnet_ids.clone());
        let subnet_ids = subnets::prefer_private(preflight, &path("subnetIds"), &all, &facts.vpc_id);
        preflight.check(
            path("subnetIds"),
            &subnets::public_among(&scope, &subnet_ids, &facts.vpc_id),
            |path, public| fargate::check_subnets(path, &public.iter().map(String::as_str).collect::<Vec<_>>()),
        );
        let role = filled(&options.pod_execution_role_arn)
            .map(|role| role_arn(&scope, &Named::with_id(&role, &path("podExecutionRoleArn"))));
        role.iter().for_each(|arn| preflight.need(arn));
        let selector = |namespace: &str| FargateSelector { namespace: Some(namespace.into()), labels: None }.into();
        let selectors =
            options.selectors.clone().unwrap_or_else(|| vec![selector("default"), selector("kube-system")].into());
        Self { selectors, subnet_ids, role_arn: role }
    }

    /// Registers the role, unless one was given. Without `trust`, it trusts Fargate for any cluster.
    pub fn with_role(self, scope: &Scope, trust: Option<Text>, defaults: &RoleDefaults) -> Profile<Text> {
        let role_arn = self.role_arn.unwrap_or_else(|| {
            let role = RoleSpec::for_service(FARGATE_PRINCIPAL, &["AmazonEKSFargatePodExecutionRolePolicy"]);
            let role = RoleSpec { trust: trust.unwrap_or(role.trust), ..role };
            role_arn(scope, &role.register(scope, "podExecutionRole", defaults))
        });
        Profile { selectors: self.selectors, subnet_ids: self.subnet_ids, role_arn }
    }
}

impl Profile<Text> {
    fn inputs(self, facts: &ClusterFacts, name: Maybe<String>, tags: Option<Tags>) -> eks::FargateProfile {
        let Self { selectors, subnet_ids, role_arn } = self;
        eks::FargateProfile {
            cluster_name: facts.name.clone(),
            fargate_profile_name: name,
            pod_execution_role_arn: role_arn,
            selectors,
            subnet_ids,
            tags,
        }
    }

    pub fn register_for_cluster(
        self,
        scope: &Scope,
        facts: &ClusterFacts,
        tags: Option<Tags>,
        access: &Output<()>,
    ) -> Record {
        scope.child(resource_name(scope.name()), self.inputs(facts, None, tags)).after(access).register()
    }
}

/// The name of a component's profile. EKS refuses one that starts with `eks-`.
fn resource_name(component: &str) -> String {
    let lower = component.to_lowercase();
    if lower == "eks" || lower.starts_with("eks-") {
        format!("{}fargateProfile", component.replacen('-', "_", 1))
    } else {
        format!("{component}-fargateProfile")
    }
}

/// A further Fargate profile for a cluster, with its role. EKS creates one profile at a time, so let each depend on the
/// one before.
#[derive(Decode, Describe)]
pub struct FargateProfile {
    /// The cluster: the component, its `core`, an `aws.eks.Cluster`, another stack's export of one, or a name or ARN.
    cluster: Output<ClusterInput>,
    /// The profile's name in EKS. By default Pulumi chooses one.
    fargate_profile_name: Maybe<String>,
    #[pulumi(flatten)]
    options: FargateOptions,
    /// The ARN of the permissions boundary for the role that is made. The default is the cluster's.
    permissions_boundary: Maybe<String>,
    /// Tags for the profile and its role, over the cluster's.
    tags: Option<Tags>,
}

#[derive(Encode, Describe)]
pub struct Outputs {
    /// The profile.
    fargate_profile: Held<eks::FargateProfile>,
    /// The ARN of the role with which Fargate starts the pods.
    pod_execution_role_arn: Text,
}

impl Component for FargateProfile {
    const TYPE: &str = "eks:index:FargateProfile";
    type Outputs = Outputs;

    async fn construct(self, scope: Scope) -> Result<Outputs> {
        let mut preflight = Preflight::new(&scope);
        let facts = ClusterFacts::resolve(&mut preflight, "cluster", &self.cluster);
        facts.require_details(&mut preflight);
        if self.options.selectors.as_ref().is_none_or(|selectors| selectors.now().is_some_and(Vec::is_empty)) {
            preflight.refuse(general::MISSING_INPUT.at("selectors", "The profile needs a selector."));
        }
        preflight.check("fargateProfileName", &self.fargate_profile_name, |path, name| {
            names::check(path, NameKind::FargateProfile, name)
        });
        let profile = Profile::plan(&mut preflight, "", &self.options, &facts);
        if profile.role_arn.is_some() && self.permissions_boundary.is_some() {
            preflight.unused("permissionsBoundary", "No role is made, as one is given.");
        }
        let role = profile.role_arn.as_ref().map_or_else(Output::default, |arn| role_name(&scope, arn));
        let mapped = facts.maps_role(&scope, &role);
        check!(preflight, path = "cluster", |mode = facts.mode, known = facts.has_core(), mapped| {
            fargate::check_role_stays(&path, !known || *mapped || mode.has_entries())
        });
        let tags = tags::with_cluster(&mut preflight, &self.tags, &facts).await;
        preflight.conclude().await?;

        let trust = facts.with_policy_scope(|cluster| trust::fargate(cluster).to_string());
        let profile =
            profile.with_role(&scope, Some(trust), &facts.role_defaults(tags.clone(), &self.permissions_boundary));
        let pod_execution_role_arn = profile.role_arn.clone();
        let admitted = facts.entry_of(&role_name(&scope, &pod_execution_role_arn)).with(&facts.ready);
        let profile = scope
            .child(resource_name(scope.name()), profile.inputs(&facts, self.fargate_profile_name, tags))
            .after(&admitted)
            .register();
        Ok(Outputs { fargate_profile: Held::of(&profile), pod_execution_role_arn })
    }
}
