//! What holds for every IAM document: its size, its partition, and the limits on what it can destroy.

#[path = "support/policies.rs"]
mod policies;

use eks_model::iam::MANAGED_POLICY_LIMIT;
use serde_json::{Value, json};

/// IAM's default quota for a trust policy.
const TRUST_POLICY_LIMIT: usize = 2048;

#[test]
fn documents_fit_with_the_longest_cluster_name() {
    for (name, text) in policies::REGIONS.iter().flat_map(|region| policies::all(region, &"c".repeat(100))) {
        let limit = if name.starts_with("trust/") { TRUST_POLICY_LIMIT } else { MANAGED_POLICY_LIMIT };
        assert!(text.len() <= limit, "{name} has {} characters", text.len());
    }
}

#[test]
fn every_arn_is_in_the_partition_of_the_cluster() {
    for region in policies::REGIONS {
        let prefix = format!("\"arn:{}:", policies::partition_of_region(region));
        for (name, text) in policies::all(region, "prod") {
            assert_eq!(text.matches("\"arn:").count(), text.matches(&prefix).count(), "{name}: {text}");
        }
    }
}

#[test]
fn dangerous_actions_are_granted_only_under_a_condition() {
    let documents = policies::all("cn-northwest-1", "prod");
    let statements: Vec<Value> = documents
        .iter()
        .flat_map(|(_, text)| serde_json::from_str::<Value>(text).unwrap()["Statement"].as_array().unwrap().clone())
        .collect();
    let owned = ("aws:ResourceTag/kubernetes.io/cluster/prod", json!("owned"));
    let balancer = ("aws:ResourceTag/elbv2.k8s.aws/cluster", json!("prod"));
    for (action, (key, values)) in [
        ("ec2:TerminateInstances", &owned),
        ("ec2:DeleteLaunchTemplate", &owned),
        ("iam:AddRoleToInstanceProfile", &owned),
        ("iam:TagInstanceProfile", &owned),
        ("autoscaling:SetDesiredCapacity", &owned),
        ("autoscaling:TerminateInstanceInAutoScalingGroup", &owned),
        ("ec2:DeleteSecurityGroup", &balancer),
        ("elasticloadbalancing:DeleteLoadBalancer", &balancer),
        ("elasticloadbalancing:DeleteTargetGroup", &balancer),
        ("iam:CreateInstanceProfile", &("aws:RequestTag/eks:eks-cluster-name", json!("prod"))),
        ("iam:PassRole", &("iam:PassedToService", json!(["ec2.amazonaws.com", "ec2.amazonaws.com.cn"]))),
    ] {
        let grants: Vec<_> =
            statements.iter().filter(|grant| grant["Action"].as_array().unwrap().contains(&action.into())).collect();
        assert!(!grants.is_empty(), "nothing grants {action}");
        for grant in grants {
            assert_eq!(&grant["Condition"]["StringEquals"][key], values, "{action}");
        }
    }
}
