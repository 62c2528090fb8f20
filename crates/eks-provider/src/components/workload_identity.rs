//! `eks:index:PodIdentity` and `eks:index:ServiceAccountRole`: a role for one service account.

use crate::{
    aws::{
        eks::PodIdentityAssociation,
        iam,
        lookups::{GetAddon, GetOidcProvider},
    },
    facts::{ClusterFacts, ClusterInput},
    inputs::{
        Held, List, Maybe, Tags, Text, filled,
        named::{Named, Names, role_arn},
        tags,
    },
    naming::named_items,
    preflight::{Preflight, check, is_not_found},
    role::{RoleDefaults, RoleSpec},
    subnets::Ids,
};
use eks_model::{
    iam::{Preset, trust},
    rules::{
        general,
        names::{self, NameKind},
        pod_identity,
    },
    text::{json, order},
};
use pulumi_component::{Component, Decode, Describe, Encode, Map, Output, Result, Scope, apply, schema::Json};

/// The rights that a well-known controller needs.
#[derive(Clone, Copy, PartialEq, Decode, Encode, Describe)]
pub enum IdentityPreset {
    /// The EBS CSI driver.
    #[pulumi(rename = "ebs-csi-driver")]
    EbsCsiDriver,
    /// The EFS CSI driver.
    #[pulumi(rename = "efs-csi-driver")]
    EfsCsiDriver,
    /// The VPC CNI, for IPv4 and IPv6.
    #[pulumi(rename = "vpc-cni")]
    VpcCni,
    /// The AWS Load Balancer Controller, for what is tagged with this cluster's name.
    #[pulumi(rename = "load-balancer-controller")]
    LoadBalancerController,
    /// Cluster Autoscaler, for this cluster's groups.
    #[pulumi(rename = "cluster-autoscaler")]
    ClusterAutoscaler,
    /// external-dns, for `hostedZoneArns`.
    #[pulumi(rename = "external-dns")]
    ExternalDns,
    /// cert-manager's DNS challenges, for `hostedZoneArns`.
    #[pulumi(rename = "cert-manager")]
    CertManager,
}

/// What both components take.
#[derive(Decode, Describe)]
struct IdentityArgs {
    /// The cluster: the component, its `core`, an `aws.eks.Cluster`, another stack's export of one, or a name or ARN.
    cluster: Output<ClusterInput>,
    /// The service account's namespace.
    namespace: Text,
    /// The service account's name. The account itself is not made.
    service_account: Text,
    /// Ready-made rights for well-known controllers.
    #[pulumi(plain)]
    presets: Option<Vec<IdentityPreset>>,
    /// The hosted zones that the `external-dns` and `cert-manager` presets may change. The default is all.
    hosted_zone_arns: Maybe<Vec<String>>,
    /// The ARNs of policies to attach to the role.
    policy_arns: Option<List<String>>,
    /// A policy inside the role, as JSON text or as an object.
    inline_policy: Maybe<Json>,
    /// The role's name. By default Pulumi chooses one.
    role_name: Maybe<String>,
    /// The ARN of the role's permissions boundary. The default is the cluster's.
    permissions_boundary: Maybe<String>,
    /// Tags for what is made, over the cluster's.
    tags: Option<Tags>,
}

/// Warns if the cluster's component has no Pod Identity agent, and EKS does not show one either.
pub fn check_agent(preflight: &mut Preflight, path: &str, facts: &ClusterFacts) {
    let (scope, cluster_name) = (preflight.scope.clone(), facts.name.clone());
    let lacking =
        apply!(|known = facts.has_core(), declared = facts.has_switch("podIdentityAgent")| *known && !declared);
    let has_agent = lacking.and_then(move |lacking| match lacking {
        true => scope
            .advise(GetAddon { cluster_name, addon_name: "eks-pod-identity-agent" })
            .map_unknown(|found| matches!(found, Some(Some(_)))),
        false => true.into(),
    });
    preflight.check(path, &has_agent.disclosed(), |path, has_agent| {
        let findings = pod_identity::check_agent(path, *has_agent).into_iter();
        findings.map(|finding| finding.remedy("Set `podIdentityAgent: true` on the cluster.")).collect()
    });
}

/// A role that pods get through Pod Identity, with the rights of `presets`.
pub fn preset_role(facts: &ClusterFacts, presets: &[Preset], zones: &Ids) -> RoleSpec {
    let document = |preset: &Preset| {
        let (preset, facts) = (*preset, facts.clone());
        let text = zones.and_then(move |zones| {
            let zones = zones.clone();
            facts.with_policy_scope(move |cluster| {
                preset.document(cluster, &zones).ok().flatten().map(|policy| policy.to_string())
            })
        });
        (preset.name().to_owned(), text.or(crate::preflight::refusal(&too_many_zones())))
    };
    RoleSpec {
        trust: trust::pod_identity().to_string().into(),
        managed: presets.iter().flat_map(|preset| preset.managed_policies()).copied().collect(),
        documents: presets.iter().filter(|preset| preset.has_document()).map(document).collect(),
        ..RoleSpec::default()
    }
}

fn too_many_zones() -> eks_model::finding::Finding {
    general::INVALID_INPUT
        .at("hostedZoneArns", "With so many zones the policy is over IAM's size limit.")
        .remedy("Use a wildcard or fewer zones.")
}

/// The text of an inline policy, if it is a policy document.
fn policy_text(policy: &Json) -> Option<String> {
    let parsed =
        policy.as_str().map_or_else(|| Some(order::arrange(policy.clone())), |text| serde_json::from_str(text).ok())?;
    parsed.get("Statement").map(|_| json::compact(&parsed))
}

impl IdentityArgs {
    /// Checks the inputs, and gives the role as Pod Identity would have it. Only IRSA takes `wildcards` in names.
    async fn plan(&self, preflight: &mut Preflight, facts: &ClusterFacts, wildcards: bool) -> (RoleSpec, RoleDefaults) {
        preflight.need(&facts.arn);
        for (path, name) in [("namespace", &self.namespace), ("serviceAccount", &self.service_account)] {
            preflight.check(path, name, move |path, name| names::check_kubernetes(path, name, wildcards));
        }
        let name = filled(&self.role_name);
        preflight.check("roleName", &name, |path, name| names::check(path, NameKind::Role, name));
        let wanted = |preset: &Preset| self.presets.iter().flatten().any(|given| given.as_str() == preset.name());
        let presets: Vec<_> = Preset::ALL.into_iter().filter(wanted).collect();
        if self.hosted_zone_arns.is_some() && !presets.iter().any(|preset| preset.takes_hosted_zones()) {
            preflight.unused("hostedZoneArns", "Only the external-dns and cert-manager presets take zones.");
        }
        let mut role =
            RoleSpec { name, ..preset_role(facts, &presets, &self.hosted_zone_arns.clone().unwrap_or_default()) };
        role.documents.iter().for_each(|(_, document)| preflight.need(document));

        preflight.check_items("policyArns", &self.policy_arns, |path, arn| general::check_arn(path, arn));
        if let Some(arns) = &self.policy_arns {
            let arns = preflight.decide("policyArns", arns).await.unwrap_or_default();
            let named = named_items(preflight, arns).await;
            role.attached = named.into_iter().map(|(name, arn)| (format!("policy-{name}"), arn)).collect();
        }
        if let Some(policy) = &self.inline_policy {
            let invalid = general::INVALID_INPUT
                .at("inlinePolicy", "This is not an IAM policy document.")
                .remedy("Pass JSON that has a Statement.");
            role.inline.push((
                "inline",
                preflight.require("inlinePolicy", &policy.map(|policy| policy_text(policy).ok_or(invalid))),
            ));
        }
        let tags = tags::with_cluster(preflight, &self.tags, facts).await;
        (role, facts.role_defaults(tags, &self.permissions_boundary))
    }
}

/// The role that is made.
#[derive(Encode, Describe)]
struct RoleOutputs {
    /// The role.
    role: Held<iam::Role>,
    /// The role's ARN. What uses it waits for the role's policies.
    role_arn: Text,
    /// The role's name.
    role_name: Text,
}

impl RoleOutputs {
    fn of(scope: &Scope, role: &Output<Named<iam::Role>>) -> Self {
        Self { role: Held::named(role), role_arn: role_arn(scope, role), role_name: role.id(scope) }
    }
}

/// A role, and the association through which the pods of one service account get it. The cluster needs
/// `podIdentityAgent`. Pods on Fargate or Windows need a `ServiceAccountRole` instead.
#[derive(Decode, Describe)]
pub struct PodIdentity {
    #[pulumi(flatten)]
    identity: IdentityArgs,
    /// The ARN of a role, often in another account, that the pods get by way of this one.
    target_role_arn: Maybe<String>,
    /// Leaves the cluster's and the pod's names out of the session's tags.
    disable_session_tags: Maybe<bool>,
}

#[derive(Encode, Describe)]
pub struct PodIdentityOutputs {
    #[pulumi(flatten)]
    role: RoleOutputs,
    /// The association.
    association: Held<PodIdentityAssociation>,
}

impl Component for PodIdentity {
    const TYPE: &str = "eks:index:PodIdentity";
    type Outputs = PodIdentityOutputs;

    async fn construct(self, scope: Scope) -> Result<PodIdentityOutputs> {
        let (mut preflight, args) = (Preflight::new(&scope), self.identity);
        let facts = ClusterFacts::resolve(&mut preflight, "cluster", &args.cluster);
        let (mut role, defaults) = args.plan(&mut preflight, &facts, false).await;
        check_agent(&mut preflight, "cluster", &facts);
        let target = filled(&self.target_role_arn);
        preflight.check("targetRoleArn", &target, |path, arn| general::check_arn(path, arn));
        role.inline.extend(
            target
                .iter()
                .map(|target| ("target", target.map(|target| eks_model::iam::assume_role(target).to_string()))),
        );
        let claimant = scope.clone();
        check!(preflight, path = "serviceAccount", |cluster = facts.name, namespace = args.namespace, name = args.service_account| {
            let other = claimant.claim(format!("pod identity {cluster} {namespace} {name}"));
            let problem = |other| format!("{other} associates {namespace}/{name} too, and EKS takes only one association.");
            other.map(|other| pod_identity::DUPLICATE_POD_IDENTITY.at(&path, problem(other))).into_iter().collect()
        });
        preflight.conclude().await?;

        let role = RoleOutputs::of(&scope, &role.register(&scope, "identity", &defaults));
        let association = PodIdentityAssociation {
            cluster_name: facts.name,
            namespace: args.namespace,
            service_account: args.service_account,
            role_arn: role.role_arn.clone(),
            target_role_arn: target,
            disable_session_tags: self.disable_session_tags,
            tags: defaults.tags,
        };
        Ok(PodIdentityOutputs { association: Held::of(&scope.child(scope.name(), association).register()), role })
    }
}

/// A role that the pods of one service account assume through the cluster's OIDC provider (IRSA). Put `annotations` on
/// the service account. Its namespace and name may hold the wildcards `*` and `?`.
#[derive(Decode, Describe)]
pub struct ServiceAccountRole {
    #[pulumi(flatten)]
    identity: IdentityArgs,
}

#[derive(Encode, Describe)]
pub struct ServiceAccountRoleOutputs {
    #[pulumi(flatten)]
    role: RoleOutputs,
    /// The annotation that gives the service account this role.
    annotations: Map<Text>,
}

impl Component for ServiceAccountRole {
    const TYPE: &str = "eks:index:ServiceAccountRole";
    type Outputs = ServiceAccountRoleOutputs;

    async fn construct(self, scope: Scope) -> Result<ServiceAccountRoleOutputs> {
        let (mut preflight, args) = (Preflight::new(&scope), self.identity);
        let facts = ClusterFacts::resolve(&mut preflight, "cluster", &args.cluster);
        let (mut role, defaults) = args.plan(&mut preflight, &facts, true).await;
        let declared = facts.core.at("oidcProvider");
        if preflight.peek(declared.value()).await == Some(pulumi_component::Value::Null) {
            let found = scope.attempt(GetOidcProvider { url: facts.issuer.clone() }).if_known();
            check!(preflight, path = "cluster", |found, known = facts.has_core()| {
                let missing = found.as_ref().map_or(*known, |found| found.as_ref().is_err_and(|reason| *known || is_not_found(reason)));
                pod_identity::check_oidc_provider(&path, !missing)
            });
        }
        // IAM names a provider after its issuer, so its ARN needs no lookup.
        let trust = apply!(|cluster = facts.arn, issuer = facts.issuer, namespace = args.namespace, name = args.service_account| {
            let provider = format!("arn:{}:iam::{}:oidc-provider/{}", cluster.partition, cluster.account, issuer.trim_start_matches("https://"));
            trust::service_account(&provider, issuer, namespace, name).to_string()
        });
        preflight.need(&trust);
        preflight.conclude().await?;

        role.trust = trust.with(&declared.done());
        let role = RoleOutputs::of(&scope, &role.register(&scope, "identity", &defaults));
        Ok(ServiceAccountRoleOutputs {
            annotations: [("eks.amazonaws.com/role-arn".to_owned(), role.role_arn.clone())].into(),
            role,
        })
    }
}
