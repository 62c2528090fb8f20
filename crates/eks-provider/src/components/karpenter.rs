//! `eks:index:Karpenter`.

use super::workload_identity::check_agent;
use crate::{
    aws::{
        ec2::Tag,
        eks::{AccessEntry, PodIdentityAssociation},
        iam,
        services::{EventRule, EventTarget, Queue, QueuePolicy},
    },
    facts::{ClusterFacts, ClusterInput},
    inputs::{
        List, Maybe, Tags, Text,
        choices::AccessEntryType,
        filled,
        named::{Named, Names, role_arn, role_name},
        or, tags,
    },
    naming::named_items,
    node::{access::check_entry_maker, placement},
    preflight::Preflight,
    role::{RoleDefaults, RoleSpec},
    subnets::Ids,
};
use eks_model::{
    iam::{
        karpenter::{self, Controller, ControllerPolicy, DISCOVERY_TAG},
        trust,
    },
    rules::access,
};
use pulumi_component::{Component, Decode, Describe, Encode, Output, Record, Result, Scope, apply, schema::Json};

/// All that Karpenter needs in AWS. Install its Helm chart with `helmValues`, then apply `ec2NodeClass` and a NodePool.
/// The cluster needs access entries and `podIdentityAgent`.
#[derive(Decode, Describe)]
pub struct Karpenter {
    /// The cluster: the component, its `core`, an `aws.eks.Cluster`, another stack's export of one, or a name or ARN.
    cluster: Output<ClusterInput>,
    /// The namespace of the controller. The default is `kube-system`.
    namespace: Maybe<String>,
    /// The service account of the controller. The default is `karpenter`.
    service_account: Maybe<String>,
    /// The subnets for Karpenter's nodes, which get the discovery tag. The default is the cluster's private ones.
    subnet_ids: Option<List<String>>,
    /// False leaves the `karpenter.sh/discovery` tag on the subnets and the primary security group to you.
    #[pulumi(plain)]
    discovery_tags: Option<bool>,
    /// The role of Karpenter's nodes. By default one is made.
    node_role: Maybe<Named<iam::Role>>,
    /// The image alias in `ec2NodeClass`. The default, `al2023@latest`, lets each new image replace the nodes.
    ami_alias: Maybe<String>,
    /// The ARN of the permissions boundary for the roles that are made. The default is the cluster's.
    permissions_boundary: Maybe<String>,
    /// Tags for what is made, over the cluster's.
    tags: Option<Tags>,
}

#[derive(Encode, Describe)]
pub struct Outputs {
    /// The values for Karpenter's Helm chart. What uses them waits for the controller's rights.
    helm_values: Output<Json>,
    /// An `EC2NodeClass` named `default`, which finds the subnets and the security group by their discovery tag.
    ec2_node_class: Output<Json>,
    /// The namespace to install the chart in.
    namespace: Text,
    /// The ARN of the controller's role.
    controller_role_arn: Text,
    /// The ARN of the nodes' role.
    node_role_arn: Text,
    /// The name of the nodes' role.
    node_role_name: Text,
    /// The name of the interruption queue.
    queue_name: Text,
}

/// The queue, and everything that must exist before it gets events.
fn interruption_queue(scope: &Scope, tags: &Option<Tags>) -> (Record, Output<()>) {
    let queue = scope.add(
        "interruptions",
        Queue { message_retention_seconds: 300, sqs_managed_sse_enabled: true, tags: tags.clone() },
    );
    let policy = queue.text("arn").map(|arn| karpenter::queue_policy(arn).to_string());
    let policy = scope.add("interruptions", QueuePolicy { queue_url: queue.id(), policy });
    for event in &karpenter::EventRule::ALL {
        let rule = scope.add(
            event.name,
            EventRule { description: event.detail_type, event_pattern: event.pattern(), tags: tags.clone() },
        );
        scope.add(event.name, EventTarget { rule: rule.text("name"), target_id: "karpenter", arn: queue.text("arn") });
    }
    (queue, policy.done())
}

fn controller_role(
    scope: &Scope,
    facts: &ClusterFacts,
    queue_arn: &Text,
    node_role_arn: &Text,
    defaults: &RoleDefaults,
) -> Text {
    let arns = apply!(|queue_arn, node_role_arn| (queue_arn.clone(), node_role_arn.clone()));
    let document = |policy: ControllerPolicy| {
        let facts = facts.clone();
        let text = arns.and_then(move |arns| {
            let (queue_arn, node_role_arn) = arns.clone();
            facts.with_policy_scope(move |scope| {
                policy.document(Controller { scope, queue_arn: &queue_arn, node_role_arn: &node_role_arn }).to_string()
            })
        });
        (policy.name().to_owned(), text)
    };
    let role = RoleSpec {
        trust: trust::pod_identity().to_string().into(),
        documents: ControllerPolicy::ALL.map(document).into(),
        ..RoleSpec::default()
    };
    role_arn(scope, &role.register(scope, "controller", defaults))
}

impl Karpenter {
    /// Each subnet's id, under the name of its tag.
    async fn subnets_to_tag(&self, preflight: &mut Preflight, facts: &ClusterFacts) -> Vec<(String, Text)> {
        if self.discovery_tags == Some(false) {
            self.subnet_ids.iter().for_each(|_| preflight.unused("subnetIds", "discoveryTags is false."));
            return Vec::new();
        }
        let listed =
            facts.core.find::<Vec<Text>>("privateSubnetIds").map(|ids| ids.clone().filter(|ids| !ids.is_empty()));
        let ids = match (&self.subnet_ids, preflight.peek(&listed).await) {
            (Some(ids), _) => ids.clone(),
            (None, Some(Some(ids))) => Output::known(ids).with(&listed),
            (None, _) => {
                let ids: Ids = placement::private_first(preflight, "subnetIds", facts).await;
                ids.map(|ids| ids.iter().map(|id| id.as_str().into()).collect())
            }
        };
        // The preview of a new cluster may lack the tags. That of a running one would show them as deleted.
        let is_new = preflight.scope.stack().preview && preflight.peek(&facts.endpoint).await.is_none();
        let known = if is_new { preflight.peek(&ids).await } else { preflight.decide("subnetIds", &ids).await };
        named_items(preflight, known.into_iter().flatten().map(|id| id.with(&ids)).collect()).await
    }
}

impl Component for Karpenter {
    const TYPE: &str = "eks:index:Karpenter";
    type Outputs = Outputs;

    async fn construct(self, scope: Scope) -> Result<Outputs> {
        let mut preflight = Preflight::new(&scope);
        let facts = ClusterFacts::resolve(&mut preflight, "cluster", &self.cluster);
        facts.require_details(&mut preflight);
        preflight.check("cluster", &facts.mode, |path, mode| access::check_entries_mode(path, *mode));
        check_agent(&mut preflight, "cluster", &facts);
        let tags = tags::with_cluster(&mut preflight, &self.tags, &facts).await;
        let subnet_ids = self.subnets_to_tag(&mut preflight, &facts).await;
        let (mut ipv6, mut admitted) = (false, false);
        match &self.node_role {
            Some(role) => {
                let name = role_name(&scope, &role_arn(&scope, role));
                let declared = apply!(|name, entries = facts.declared_entries()| entries.iter().any(|entry| entry.name.as_ref() == Some(name)));
                admitted = preflight.peek(&declared).await == Some(true);
                if !admitted {
                    check_entry_maker(&mut preflight, "nodeRole", &name, false, &facts);
                }
            }
            None => ipv6 = preflight.decide("cluster", &facts.ipv6).await == Some(true),
        }
        preflight.conclude().await?;

        let defaults = facts.role_defaults(tags.clone(), &self.permissions_boundary);
        let node_role = self.node_role.unwrap_or_else(|| {
            let mut role = RoleSpec::for_nodes(&scope, "AmazonEC2ContainerRegistryPullOnly", ipv6);
            role.managed.push("AmazonSSMManagedInstanceCore");
            role.register(&scope, "node", &defaults)
        });
        let (node_role_arn, node_role_name) = (role_arn(&scope, &node_role), node_role.id(&scope));
        let (queue, queue_ready) = interruption_queue(&scope, &tags);
        let entry = AccessEntry {
            cluster_name: facts.name.clone(),
            principal_arn: node_role_arn.clone(),
            r#type: Some(AccessEntryType::Ec2Linux.into()),
            tags: tags.clone(),
            ..AccessEntry::default()
        };
        // EKS refuses an entry for a role that IAM has only just made. The queue's policy takes long enough.
        let admitted = match admitted {
            true => facts.entry_of(&node_role_name),
            false => scope.child(scope.child_name("node"), entry).after(&queue_ready).register().done(),
        };

        let controller_role_arn = controller_role(&scope, &facts, &queue.text("arn"), &node_role_arn, &defaults);
        let (namespace, service_account) =
            (or(&filled(&self.namespace), "kube-system"), or(&filled(&self.service_account), "karpenter"));
        let association = PodIdentityAssociation {
            cluster_name: facts.name.clone(),
            namespace: namespace.clone(),
            service_account: service_account.clone(),
            role_arn: controller_role_arn.clone(),
            tags,
            ..PodIdentityAssociation::default()
        };
        let association = scope.add("controller", association);

        let subnets = subnet_ids.into_iter().map(|(name, id)| (format!("discovery-{name}"), id));
        let group = (self.discovery_tags != Some(false))
            .then(|| ("discovery-securityGroup".to_owned(), facts.primary_group_id.clone()));
        let tag = |(suffix, resource_id): (String, Text)| {
            scope.add(&suffix, Tag { resource_id, key: DISCOVERY_TAG.into(), value: facts.name.clone() }).done()
        };
        let discoverable = Output::all(subnets.chain(group).map(tag));

        let helm_values = apply!(|cluster = facts.name, endpoint = facts.endpoint, queue = queue.text("name"), service_account| {
            karpenter::helm_values(cluster, endpoint, queue, service_account)
        });
        let node_class = apply!(|cluster = facts.name, node_role_name, alias = or(&filled(&self.ami_alias), "al2023@latest")| {
            karpenter::node_class("default", cluster, node_role_name, alias)
        });
        Ok(Outputs {
            helm_values: helm_values.with(&association.done()).with(&queue_ready),
            ec2_node_class: node_class.with(&discoverable).with(&admitted),
            namespace,
            controller_role_arn,
            node_role_arn,
            node_role_name,
            queue_name: queue.text("name"),
        })
    }
}
