//! The role of a managed group's nodes. EKS admits it by itself, unless `aws-auth` is written without it.

use super::ManagedNodeGroup;
use crate::{
    facts::ClusterFacts,
    inputs::{
        Tags, Text, filled,
        named::{Named, Names, role_arn, role_name},
        parsed,
    },
    node::{
        access::{check_cluster_side, check_entry_maker, claim_for_eks},
        image::Image,
    },
    preflight::{Preflight, check},
    role::{RoleDefaults, RoleSpec},
};
use eks_model::{
    arn::Arn,
    rules::{self, access::MANAGED_ROLE_NOT_LISTED, general},
};
use pulumi_component::{Output, Scope};

pub enum NodeRole {
    Given { arn: Text, name: Text },
    Own(Box<RoleSpec>, RoleDefaults),
}

impl NodeRole {
    pub async fn plan(
        preflight: &mut Preflight,
        args: &ManagedNodeGroup,
        image: &Image,
        tags: &Option<Tags>,
        facts: &ClusterFacts,
    ) -> Self {
        let (scope, by_arn) = (preflight.scope.clone(), filled(&args.node_role_arn));
        preflight.exclusive([("nodeRole", args.node_role.is_some()), ("nodeRoleArn", by_arn.is_some())]);
        let (path, role) = match (&args.node_role, by_arn) {
            (Some(role), _) => ("nodeRole", role.clone()),
            (None, Some(arn)) => ("nodeRoleArn", Named::with_id(&arn, "nodeRoleArn")),
            (None, None) => return Self::own(preflight, args, image, tags, facts).await,
        };
        if args.permissions_boundary.is_some() {
            preflight.unused("permissionsBoundary", "The group makes no role, as it is given one.");
        }
        let arn = role_arn(&scope, &role);
        let name = role.id(&scope).if_known().or(role_name(&scope, &arn));
        let shown = arn.if_known().or(name.clone()).map_unknown(|text| text.cloned().unwrap_or("this role".to_owned()));
        check!(preflight, path = path, |shown, mode = facts.mode, known = facts.has_core(), listed = facts.maps_role(&scope, &name)| {
            if *known && !listed { rules::access::check_unlisted_managed_role(&path, shown, *mode) } else { Vec::new() }
        });
        let role_as_arn: Output<Arn> = parsed(&arn);
        preflight.check(path, &role_as_arn, general::check_role);
        check!(preflight, path = path, |role = role_as_arn, cluster = facts.arn| {
            [general::check_partition(&path, role, &cluster.partition), general::check_account(&path, role, &cluster.account)].concat()
        });
        check_cluster_side(preflight, (path, &image.path), &name, &image.os, facts);
        check_entry_maker(preflight, path, &name, true, facts);
        Self::Given { arn, name }
    }

    async fn own(
        preflight: &mut Preflight,
        args: &ManagedNodeGroup,
        image: &Image,
        tags: &Option<Tags>,
        facts: &ClusterFacts,
    ) -> Self {
        check!(preflight, path = "nodeRole", |mode = facts.mode, known = facts.has_core()| {
            let problem = "The cluster is in CONFIG_MAP mode and cannot list the role that this group makes. \
                           The nodes join, but the cluster's next write of aws-auth locks them out.";
            let finding = || rules::access::NODE_ROLE_NOT_ADMITTED.at(&path, problem).remedy(MANAGED_ROLE_NOT_LISTED.remedy);
            (!mode.has_entries() && *known).then(finding).into_iter().collect()
        });
        check_cluster_side(preflight, ("nodeRole", &image.path), &Output::unknown(), &image.os, facts);
        preflight.check_pairs("tags", &args.tags, rules::tags::check_iam);
        let ipv6 = preflight.decide("cluster", &facts.ipv6).await.unwrap_or(false);
        let role = RoleSpec::for_nodes(&preflight.scope, "AmazonEC2ContainerRegistryPullOnly", ipv6);
        Self::Own(Box::new(role), facts.role_defaults(tags.clone(), &args.permissions_boundary))
    }

    /// The role's ARN, and what the group waits for.
    pub fn register(self, scope: &Scope, facts: &ClusterFacts) -> (Text, Output<()>) {
        match self {
            Self::Given { arn, name } => (arn.with(&facts.veil), facts.entry_of(&name).with(&facts.ready)),
            Self::Own(role, defaults) => {
                let role = role.register(scope, "nodeRole", &defaults);
                (role_arn(scope, &role).with(&claim_for_eks(scope, &role.id(scope), facts)), facts.ready.clone())
            }
        }
    }
}
