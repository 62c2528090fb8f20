//! The policy of the AWS Load Balancer Controller.
//!
//! The controller tags what it makes with its `clusterName` setting, which must be the cluster's name in EKS.

use super::Operator::{Equals, Null};
use super::{Policy, Scope, Statement};

const ELB: &str = "elasticloadbalancing";
const ELB_PRINCIPAL: &str = "elasticloadbalancing.amazonaws.com";
const REQUESTED_CLUSTER: &str = "aws:RequestTag/elbv2.k8s.aws/cluster";
const OWNING_CLUSTER: &str = "aws:ResourceTag/elbv2.k8s.aws/cluster";

const NETWORK_READS: &[&str] = &[
    "DescribeAccountAttributes",
    "DescribeAddresses",
    "DescribeAvailabilityZones",
    "DescribeCoipPools",
    "DescribeInstances",
    "DescribeInternetGateways",
    "DescribeIpamPools",
    "DescribeNetworkInterfaces",
    "DescribeRouteTables",
    "DescribeSecurityGroups",
    "DescribeSubnets",
    "DescribeTags",
    "DescribeVpcPeeringConnections",
    "DescribeVpcs",
    "GetCoipPoolUsage",
    "GetSecurityGroupsForVpc",
];
const FIREWALL: &[&str] = &["AssociateWebACL", "DisassociateWebACL", "GetWebACL", "GetWebACLForResource"];
const CREATIONS: &[&str] = &["CreateLoadBalancer", "CreateTargetGroup"];
const CHANGES: &[&str] = &[
    "CreateListener",
    "DeleteLoadBalancer",
    "DeleteTargetGroup",
    "ModifyCapacityReservation",
    "ModifyIpPools",
    "ModifyLoadBalancerAttributes",
    "ModifyTargetGroup",
    "ModifyTargetGroupAttributes",
    "SetIpAddressType",
    "SetSecurityGroups",
    "SetSubnets",
];
const LISTENER_CHANGES: &[&str] = &[
    "AddListenerCertificates",
    "AddTags",
    "CreateRule",
    "DeleteListener",
    "DeleteRule",
    "ModifyListener",
    "ModifyListenerAttributes",
    "ModifyRule",
    "RemoveListenerCertificates",
    "RemoveTags",
    "SetRulePriorities",
];

pub(super) fn policy(scope: Scope<'_>) -> Policy {
    let reads = Statement::allow("ec2", NETWORK_READS)
        .and(ELB, &["Describe*"])
        .and("acm", &["DescribeCertificate", "ListCertificates"])
        .and("cognito-idp", &["DescribeUserPoolClient"])
        .and("iam", &["GetServerCertificate", "ListServerCertificates"]);
    let protection = Statement::allow(ELB, &["SetWebAcl"])
        .and("shield", &["CreateProtection", "DeleteProtection", "DescribeProtection", "GetSubscriptionState"])
        .and("waf-regional", FIREWALL)
        .and("wafv2", FIREWALL);
    let linked_roles = Scope { region: "", ..scope }.arn("iam", &format!("role/aws-service-role/{ELB_PRINCIPAL}/*"));
    let linked_role = Statement::allow("iam", &["CreateServiceLinkedRole"]).on([linked_roles]);
    let general =
        [reads.on(["*"]), protection.on(["*"]), linked_role.when("iam:AWSServiceName", Equals, &[ELB_PRINCIPAL])];
    Policy::new(general.into_iter().chain(security_groups(scope)).chain(load_balancers(scope)))
}

fn security_groups(scope: Scope<'_>) -> [Statement; 5] {
    let allow = |actions| Statement::allow("ec2", actions).on(scope.ec2(&["security-group"]));
    [
        Statement::allow("ec2", &["CreateSecurityGroup"]).on(scope.ec2(&["security-group", "vpc"])),
        // It opens the nodes' groups to its load balancers, and those groups do not carry its tag.
        allow(&["AuthorizeSecurityGroupIngress", "RevokeSecurityGroupIngress"]),
        creating(allow(&["CreateTags"]), scope).when("ec2:CreateAction", Equals, &["CreateSecurityGroup"]),
        retagging(allow(&["CreateTags", "DeleteTags"]), scope),
        owning(allow(&["DeleteSecurityGroup"]), scope),
    ]
}

fn load_balancers(scope: Scope<'_>) -> [Statement; 6] {
    let allow = |actions, kinds: &[&str]| Statement::allow(ELB, actions).on(kinds.iter().map(|k| scope.arn(ELB, k)));
    let tagged = ["loadbalancer/*/*/*", "targetgroup/*/*"];
    [
        creating(allow(CREATIONS, &tagged), scope),
        creating(allow(&["AddTags"], &tagged), scope).when("elasticloadbalancing:CreateAction", Equals, CREATIONS),
        retagging(allow(&["AddTags", "RemoveTags"], &tagged), scope),
        owning(allow(CHANGES, &tagged), scope),
        // Tags on listeners and rules can be turned off, and a TargetGroupBinding names a group made elsewhere.
        allow(LISTENER_CHANGES, &["listener/*/*/*/*", "listener-rule/*/*/*/*/*"]),
        allow(&["DeregisterTargets", "RegisterTargets"], &["targetgroup/*/*"]),
    ]
}

fn creating(statement: Statement, scope: Scope<'_>) -> Statement {
    statement.when(REQUESTED_CLUSTER, Equals, &[scope.cluster])
}

fn owning(statement: Statement, scope: Scope<'_>) -> Statement {
    statement.when(OWNING_CLUSTER, Equals, &[scope.cluster])
}

/// It may change the tags of its own resources, but not hand one to another cluster.
fn retagging(statement: Statement, scope: Scope<'_>) -> Statement {
    owning(statement, scope).when(REQUESTED_CLUSTER, Null, &["true"])
}
