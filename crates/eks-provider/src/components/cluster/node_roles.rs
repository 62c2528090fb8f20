//! The roles of a cluster's nodes, and its default instance profile.

use super::{Cluster, shape::Shape};
use crate::{
    aws::iam::{self, InstanceProfile},
    inputs::{
        List, Maybe, filled,
        named::{Named, Names},
        tags,
    },
    node::{
        access::{profile_role, require_profile_role},
        args::SelfManagedArgs,
    },
    preflight::Preflight,
    role::{RoleDefaults, RoleSpec},
};
use eks_model::{
    edition::{Fix, Fixes},
    rules::{
        general,
        names::{NameKind, check_auto_named},
    },
};
use pulumi_component::{Output, Scope};

enum Roles {
    None,
    /// `instanceRoles`.
    Listed(List<Named<iam::Role>>),
    /// `instanceRole`, or the role in the user's profile.
    Single(Output<Named<iam::Role>>),
    Generated,
}

enum Profile {
    None,
    Given(Output<Named<InstanceProfile>>),
    /// One that is given by name, and is taken into the stack as a child.
    Read(Output<Named<InstanceProfile>>),
    Generated,
}

pub struct NodeRoles {
    roles: Roles,
    profile: Profile,
}

/// Those roles and that profile, once they are registered.
pub struct Registered {
    pub all: List<Named<iam::Role>>,
    /// The default or singular role.
    pub single: Maybe<Named<iam::Role>>,
    pub profile: Maybe<Named<InstanceProfile>>,
}

impl NodeRoles {
    /// `group` holds the default group's inputs.
    pub fn plan(preflight: &mut Preflight, args: &Cluster, shape: &Shape, group: &SelfManagedArgs) -> Self {
        let given_roles = args.instance_role.is_some() || args.instance_roles.is_some();
        preflight.exclusive([
            ("instanceRole", args.instance_role.is_some()),
            ("instanceRoles", args.instance_roles.is_some()),
        ]);
        if given_roles && args.create_instance_role == Some(true) {
            preflight.unused("createInstanceRole", "The cluster is given its instance roles.");
        }
        let (top_name, inner_name) = (filled(&args.instance_profile_name), filled(&group.instance_profile_name));
        if let (Some(top), Some(inner)) = (&top_name, &inner_name)
            && top.now() != inner.now()
        {
            preflight.unused("nodeGroupOptions.instanceProfileName", "The cluster's instanceProfileName wins.");
        }
        let name_path = if top_name.is_some() { "instanceProfileName" } else { "nodeGroupOptions.instanceProfileName" };
        let by_name = top_name.clone().or(inner_name.clone()).map(|name| Named::with_id(&name, name_path));

        let by_default =
            args.skip_default_node_group != Some(true) && (shape.default_group || !preflight.has(Fix::NoUnusedRole));
        let generates = !given_roles && args.create_instance_role.unwrap_or(by_default);
        let makes_profile = generates || args.instance_role.is_some() && shape.default_group;
        let mut own = group.instance_profile.clone();
        if own.is_some() && makes_profile && !preflight.has(Fix::NodeGroupOptions) {
            preflight.needs(
                Fix::NodeGroupOptions,
                "nodeGroupOptions.instanceProfile",
                "The cluster's own profile takes the place of this one.",
            );
            own = None;
        }
        // Where a program with this profile could not deploy before, its role is admitted without the fix.
        let new_form = own.is_some() || top_name.is_none() && shape.default_group || !generates;
        let path = if own.is_some() { "nodeGroupOptions.instanceProfile" } else { name_path };
        let profile = match (own, by_name) {
            (Some(own), _) => Profile::Given(own),
            (None, Some(named)) if makes_profile => Profile::Read(named),
            (None, Some(named)) => Profile::Given(named),
            (None, None) if makes_profile => Profile::Generated,
            (None, None) => Profile::None,
        };

        let users_profile = match &profile {
            Profile::Given(profile) | Profile::Read(profile) if !given_roles && (generates || shape.default_group) => {
                Some(profile)
            }
            _ => None,
        };
        let roles = match (users_profile, &args.instance_roles, &args.instance_role) {
            (Some(profile), ..)
                if generates && new_form
                    || preflight.has(Fix::AdmitProfileRole)
                    || top_name.is_some() && !generates =>
            {
                let arn = require_profile_role(preflight, path, &profile_role(&preflight.scope.clone(), profile));
                Roles::Single(Named::with_id(&arn, path))
            }
            (_, Some(listed), _) => Roles::Listed(listed.clone()),
            (.., Some(single)) => Roles::Single(single.clone()),
            _ if generates => {
                let problem = "The nodes use this profile, but a new role is admitted instead of its role, so they may never join.";
                users_profile.inspect(|_| preflight.needs(Fix::AdmitProfileRole, path, problem));
                preflight.report(check_auto_named(
                    "instanceRole",
                    NameKind::Role,
                    &preflight.scope.child_name("instanceRole-role"),
                ));
                Roles::Generated
            }
            _ => {
                if users_profile.is_some() && args.role_mappings.is_none() && args.access_entries.is_none() {
                    let problem = "The cluster admits no role for this profile, so the nodes may never join.";
                    preflight.needs(Fix::AdmitProfileRole, path, problem);
                }
                Roles::None
            }
        };
        if shape.default_group && matches!(profile, Profile::None) {
            let path = if given_roles { "instanceRoles" } else { "createInstanceRole" };
            let finding = general::MISSING_INPUT
                .at(path, "The default group needs an instance profile, and none is made with this input.");
            preflight.refuse(finding.remedy(
                "Set `skipDefaultNodeGroup: true`, give one role as instanceRole, or set instanceProfileName.",
            ));
        }
        Self { roles, profile }
    }

    pub fn register(self, scope: &Scope, fixes: Fixes, shape: &Shape, defaults: &RoleDefaults) -> Registered {
        let (listed, single) = match self.roles {
            Roles::None => (Output::default(), None),
            Roles::Listed(listed) => (listed, None),
            Roles::Single(role) => (Output::default(), Some(role)),
            Roles::Generated => (
                Output::default(),
                Some(RoleSpec::default_instance_role(scope, fixes, shape.ipv6).register(
                    scope,
                    "instanceRole",
                    defaults,
                )),
            ),
        };
        let profile = match self.profile {
            Profile::None => None,
            Profile::Given(profile) => Some(profile),
            Profile::Read(profile) => {
                Some(Named::of(&scope.read::<InstanceProfile>(scope.child_name("instanceProfile"), &profile.id(scope))))
            }
            Profile::Generated => single.as_ref().map(|role| {
                Named::of(&scope.add(
                    "instanceProfile",
                    InstanceProfile { role: role.id(scope), tags: tags::everywhere(fixes, &defaults.tags) },
                ))
            }),
        };
        Registered { all: single.clone().map_or(listed, |single| vec![single].into()), single, profile }
    }
}
