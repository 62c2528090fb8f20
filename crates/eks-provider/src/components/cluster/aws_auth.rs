//! The `aws-auth` ConfigMap.

use super::{Cluster, shape::Shape};
use crate::{
    aws::iam,
    inputs::{
        List, Maybe, Text,
        named::{Named, role_arn},
        parsed,
    },
    kubernetes::ConfigMap,
    preflight::{Preflight, items},
};
use eks_model::{
    arn::Arn,
    aws_auth::{Row, map_roles, map_users},
    edition::{Fix, Fixes},
    rules,
};
use pulumi_component::{Output, Record, Scope, apply};

pub fn check(preflight: &mut Preflight, args: &Cluster, shape: &Shape) {
    let filled = |count: Option<Option<usize>>| count.is_some_and(|count| count != Some(0));
    let roles = filled(args.role_mappings.as_ref().map(|list| list.now().map(Vec::len)));
    let users = filled(args.user_mappings.as_ref().map(|list| list.now().map(Vec::len)));
    for (input, _) in [("roleMappings", roles), ("userMappings", users)].into_iter().filter(|(_, set)| *set) {
        preflight.report(rules::access::check_mappings_mode(input, shape.mode));
    }
    if !shape.mode.has_config_map() {
        return;
    }
    if shape.fargate.is_some() && (roles || users || args.instance_roles.is_some()) {
        preflight.needs(
            Fix::FargateRoleMapping,
            "fargate",
            "A change of the mappings removes the row that EKS adds to aws-auth for Fargate.",
        );
    }
    let scope = preflight.scope.clone();
    let mapped = items("roleMappings", &args.role_mappings).into_iter();
    let mapped =
        mapped.map(|(path, mapping)| (format!("{path}.roleArn"), mapping.and_then(|mapping| mapping.role_arn.clone())));
    let single =
        args.instance_role.clone().filter(|_| !shape.mode.has_entries()).map(|role| ("instanceRole".to_owned(), role));
    let nodes = items("instanceRoles", &args.instance_roles)
        .into_iter()
        .chain(single)
        .map(|(path, role)| (path, role_arn(&scope, &role)));
    let fixed = preflight.has(Fix::RolePaths);
    for (path, arn) in mapped.chain(nodes) {
        preflight.check(path, &parsed::<Arn>(&arn), move |path, arn| {
            let with_path = rules::access::check_mapped_role(path, arn).into_iter().filter(|_| !fixed);
            with_path.map(|finding| Fix::RolePaths.missing(path, finding.problem)).collect()
        });
    }
}

fn row(arn: &Text, username: &Text, groups: &Output<Vec<String>>) -> Output<Row> {
    apply!(|arn, username, groups| Row { arn: arn.clone(), username: username.clone(), groups: groups.clone() })
}

/// Writes the mappings, then the rows of the nodes' roles.
pub fn register(
    scope: &Scope,
    fixes: Fixes,
    args: &Cluster,
    node_roles: &List<Named<iam::Role>>,
    fargate_role: Maybe<String>,
) -> Record {
    let mapped = args.role_mappings.clone().unwrap_or_default();
    let mapped = mapped.and_then(|all| {
        Output::all(all.iter().map(|one| one.and_then(|one| row(&one.role_arn, &one.username, &one.groups))))
    });
    let resolver = scope.clone();
    let nodes = node_roles.and_then(move |roles| Output::all(roles.iter().map(|role| role_arn(&resolver, role))));
    let (windows, fargate) =
        (args.windows_support == Some(true), fargate_role.filter(|_| fixes.has(Fix::FargateRoleMapping)));
    let roles = apply!(|mapped, nodes, fargate| {
        let rows = mapped
            .iter()
            .cloned()
            .chain(nodes.iter().map(|arn| Row::ec2_nodes(arn, windows)))
            .chain(fargate.map(|arn| Row::fargate(arn)));
        map_roles(&rows.map(|row| if fixes.has(Fix::RolePaths) { row.without_path() } else { row }).collect::<Vec<_>>())
    });
    let users = args.user_mappings.as_ref().map(|all| {
        let rows = all.and_then(|all| {
            Output::all(all.iter().map(|one| one.and_then(|one| row(&one.user_arn, &one.username, &one.groups))))
        });
        ("mapUsers".to_owned(), rows.map(|rows| map_users(rows)))
    });
    scope.add(
        "nodeAccess",
        ConfigMap::system("aws-auth", [("mapRoles".to_owned(), roles)].into_iter().chain(users).collect()),
    )
}
