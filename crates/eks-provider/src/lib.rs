//! The components of the `eks` package. Each one decodes, resolves, checks and then registers.

mod aws;
mod components;
mod facts;
mod inputs;
mod kubernetes;
mod naming;
mod node;
mod preflight;
mod role;
mod settings;
mod subnets;

use components::*;
use pulumi_component::Package;
use serde_json::{Value, json};

/// The version of the plugin, of its schema and of its SDKs.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Everything that the plugin serves.
pub fn package() -> Package {
    Package::new("eks", VERSION, metadata)
        .config::<settings::Config>()
        .component::<addon::Addon>()
        .component::<cluster::Cluster>()
        .method::<kubeconfig::GetKubeconfig>()
        .component::<creation_role::ClusterCreationRoleProvider>()
        .component::<fargate::FargateProfile>()
        .component::<karpenter::Karpenter>()
        .component::<kubeconfig::Kubeconfig>()
        .component::<managed::ManagedNodeGroup>()
        .component::<node_group::NodeGroup>()
        .component::<node_group_v2::NodeGroupV2>()
        .component::<node_security_group::NodeGroupSecurityGroup>()
        .component::<workload_identity::PodIdentity>()
        .component::<workload_identity::ServiceAccountRole>()
        .component::<vpc_cni::VpcCniAddon>()
        .resource(state_resources::RANDOM_SUFFIX, state_resources::RandomSuffixes)
        .resource("eks:index:VpcCni", state_resources::Retired)
        .extra_type::<inputs::choices::AmiTypes>()
        .extra_type::<inputs::choices::ClusterNodePools>()
}

fn metadata() -> Value {
    json!({
        "displayName": "Amazon EKS",
        "description": "Amazon EKS clusters, their nodes and their workload identities.",
        "keywords": ["pulumi", "aws", "eks", "kubernetes", "kind/component"],
        "license": env!("CARGO_PKG_LICENSE"),
        "language": {
            "nodejs": {
                "respectSchemaVersion": true,
                "dependencies": {
                    "@pulumi/aws": format!("^{}", aws::VERSION),
                    "@pulumi/kubernetes": format!("^{}", kubernetes::VERSION),
                },
            },
            "python": {
                "respectSchemaVersion": true,
                "inputTypes": "classes-and-dicts",
                "liftSingleValueMethodReturns": true,
                "requires": {
                    "pulumi-aws": format!(">={},<8", aws::VERSION),
                    "pulumi-kubernetes": format!(">={},<5", kubernetes::VERSION),
                },
            },
        },
    })
}
