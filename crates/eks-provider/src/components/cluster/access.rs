//! Who may use a cluster: its access entries, and `aws-auth`.

use super::{
    aws_auth,
    control_plane::{Builder, ControlPlane},
    entries::{self, Entries},
    node_roles,
    options::AccessEntry,
};
use crate::{
    components::fargate::Profile,
    inputs::{Text, choices::AccessEntryType, named::role_arn, tags},
};
use pulumi_component::{Output, Record, Scope};

pub struct Access {
    pub entries: entries::DeclaredEntries,
    /// The entries of `instanceRoles`.
    pub listed_entries: Entries,
    /// The type of the entry for the default or singular instance role, unless that needs none.
    pub node_entry: Option<Output<AccessEntryType>>,
    /// The profile whose role `aws-auth` may hold.
    pub fargate: Option<Profile>,
}

pub struct Registered {
    pub entries: Vec<entries::Registered>,
    pub aws_auth: Option<Record>,
    /// The Fargate profile, which now has its role.
    pub fargate: Option<Profile<Text>>,
    /// Everyone has their access.
    pub ready: Output<()>,
    /// Nodes have theirs.
    pub nodes_admitted: Output<()>,
}

fn all_done<'a>(steps: impl IntoIterator<Item = &'a Output<()>>) -> Output<()> {
    Output::all(steps.into_iter().cloned()).done()
}

impl Access {
    /// `scope` has the cluster's own Kubernetes provider.
    pub fn register(
        self,
        scope: &Scope,
        builder: &Builder,
        cluster_name: &Text,
        (control_plane, node_roles): (&ControlPlane, &node_roles::Registered),
    ) -> Registered {
        let Builder { fixes, args, shape, roles, .. } = *builder;
        let general_tags = tags::everywhere(fixes, &args.tags);
        let node_entry = self.node_entry.zip(node_roles.single.as_ref());
        let node_entry = node_entry.map(|(kind, role)| {
            ("defaultNodeGroupInstanceRole".to_owned(), entries::of_nodes(role_arn(scope, role), kind))
        });
        let auto_mode_entry = control_plane.unadmitted_role.clone().map(|arn| {
            let entry = entries::with_policy(scope, arn, "node", "AmazonEKSAutoNodePolicy");
            ("autoModeNodeRole".to_owned(), AccessEntry { r#type: Some(AccessEntryType::Ec2.into()), ..entry })
        });
        let generated = node_entry.into_iter().chain(self.listed_entries).chain(auto_mode_entry).collect();
        let entries = self.entries.register(scope, cluster_name, generated, &general_tags);
        let granted = all_done(entries.iter().map(|entry| &entry.granted));
        let fargate = self.fargate.map(|profile| profile.with_role(scope, None, roles));
        let aws_auth = shape.mode.has_config_map().then(|| {
            // A creator that is no administrator may write to the cluster only through an entry.
            let waits = args.bootstrap_cluster_creator_admin_permissions.is_some();
            let all = if waits { node_roles.all.with(&granted) } else { node_roles.all.clone() };
            aws_auth::register(scope, fixes, args, &all, fargate.as_ref().map(|profile| profile.role_arn.clone()))
        });
        let mapped = aws_auth.as_ref().map(Record::done).unwrap_or_default();
        let of_nodes = entries.iter().filter(|made| made.entry.r#type.is_some()).map(|made| &made.granted);
        let nodes_admitted = all_done(of_nodes).with(&mapped);
        Registered { entries, aws_auth, fargate, ready: granted.with(&mapped), nodes_admitted }
    }
}
