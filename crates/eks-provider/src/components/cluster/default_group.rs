//! The inputs of a cluster's default group: `nodeGroupOptions`, and the shortcuts on the cluster.

use super::{Cluster, shape::Shape};
use crate::{
    aws::{ec2, iam},
    inputs::{Maybe, named::Named},
    node::{Paths, args::AutoScalingArgs},
    preflight::Preflight,
};
use eks_model::edition::Fix;
use pulumi_component::Value;

const OPTIONS: &str = "nodeGroupOptions";

pub struct DefaultGroup {
    /// The inputs as the program gave them.
    pub given: AutoScalingArgs,
    pub paths: Paths,
    keeps_own_security_group: bool,
}

/// What the cluster has made for its nodes.
#[derive(Default)]
pub struct Provided {
    pub profile: Maybe<Named<iam::InstanceProfile>>,
    pub security_group: Maybe<Named<ec2::SecurityGroup>>,
    pub api_rule: Maybe<Named<ec2::SecurityGroupRule>>,
}

struct Shortcuts<'a> {
    preflight: &'a mut Preflight,
    shape: &'a Shape,
    beside_options: bool,
    moved: Vec<(&'static str, &'static str)>,
}

impl Shortcuts<'_> {
    /// Moves the shortcut `input` to the option `name`.
    fn take<T>(&mut self, (input, name): (&'static str, &'static str), given: &Maybe<T>, option: &mut Maybe<T>) {
        if given.is_some() || !self.beside_options {
            self.moved.push((name, input));
        }
        if given.is_none() {
            return;
        }
        if !self.shape.default_group && input != "nodeAssociatePublicIpAddress" {
            self.preflight.unused(input, "It is for the default group, and the cluster has none.");
        }
        // Beside the options, these deploy with pulumi-eks, and are dropped. Any other shortcut is refused there.
        let raw = self.preflight.scope.raw_inputs().get(input);
        let falsy = matches!(raw, Some(Value::Bool(false) | Value::Number(0.0))) || raw == Some(&"".into());
        if self.beside_options
            && (falsy || input == "nodeRootVolumeEncrypted")
            && !self.preflight.has(Fix::NodeGroupOptions)
        {
            self.moved.pop();
            if self.shape.default_group {
                self.preflight.needs(
                    Fix::NodeGroupOptions,
                    input,
                    "Beside nodeGroupOptions this is dropped. Set it inside them.",
                );
            }
            return;
        }
        self.preflight.exclusive([(input, true), (&format!("{OPTIONS}.{name}"), option.is_some())]);
        *option = given.clone();
    }
}

impl DefaultGroup {
    pub async fn plan(preflight: &mut Preflight, args: &Cluster, shape: &Shape) -> Self {
        let mut given = match &args.node_group_options {
            Some(options) => preflight.decide(OPTIONS, options).await,
            None => None,
        }
        .unwrap_or_default();
        if !shape.default_group {
            let raw = preflight.scope.raw_inputs().get(OPTIONS).cloned().unwrap_or_default();
            let inherited = ["instanceProfile", "instanceProfileName", "nodeAssociatePublicIpAddress"];
            if matches!(raw.bare(), Value::Map(map) if map.keys().any(|key| raw.get(key).is_some() && !inherited.contains(&key.as_str())))
            {
                preflight.unused(OPTIONS, "They are for the default group, and the cluster has none.");
            }
        }

        let beside_options = args.node_group_options.is_some();
        let mut shortcuts = Shortcuts { preflight, shape, beside_options, moved: Vec::new() };
        let (group, same) = (&mut given.group, |name| (name, name));
        shortcuts.take(same("instanceType"), &args.instance_type, &mut group.instance_type);
        shortcuts.take(same("minSize"), &args.min_size, &mut group.min_size);
        shortcuts.take(same("desiredCapacity"), &args.desired_capacity, &mut group.desired_capacity);
        shortcuts.take(same("maxSize"), &args.max_size, &mut group.max_size);
        shortcuts.take(same("gpu"), &args.gpu, &mut group.node.gpu);
        shortcuts.take(("nodeAmiId", "amiId"), &args.node_ami_id, &mut group.node.ami_id);
        shortcuts.take(same("nodeSubnetIds"), &args.node_subnet_ids, &mut group.node_subnet_ids);
        shortcuts.take(
            same("nodeAssociatePublicIpAddress"),
            &args.node_associate_public_ip_address,
            &mut group.node_associate_public_ip_address,
        );
        shortcuts.take(same("nodePublicKey"), &args.node_public_key, &mut group.node_public_key);
        shortcuts.take(same("nodeRootVolumeSize"), &args.node_root_volume_size, &mut group.node.node_root_volume_size);
        shortcuts.take(
            same("nodeRootVolumeEncrypted"),
            &args.node_root_volume_encrypted,
            &mut group.node.node_root_volume_encrypted,
        );
        shortcuts.take(same("nodeUserData"), &args.node_user_data, &mut group.node_user_data);
        let Shortcuts { mut moved, .. } = shortcuts;
        if !beside_options {
            group.node.version = args.version.clone();
            moved.push(("version", "version"));
        }

        let by_id = group.node_security_group_id.is_some() || group.cluster_ingress_rule_id.is_some();
        let keeps_own_security_group = by_id || !shape.default_security_groups || preflight.has(Fix::NodeGroupOptions);
        let has_own = group.node_security_group.is_some() || group.node_security_group_id.is_some();
        let replaces_rule = keeps_own_security_group && !has_own && shape.default_security_groups;
        if replaces_rule && shape.default_group && group.cluster_ingress_rule.is_some() {
            let why = "Without nodeSecurityGroup, the cluster makes its own security group and rules.";
            preflight.unused(format!("{OPTIONS}.clusterIngressRule"), why);
        }
        if !keeps_own_security_group && shape.default_group {
            let replaced = [
                ("nodeSecurityGroup", group.node_security_group.is_some()),
                ("clusterIngressRule", group.cluster_ingress_rule.is_some()),
            ];
            for (name, _) in replaced.into_iter().filter(|(_, set)| *set) {
                preflight.needs(
                    Fix::NodeGroupOptions,
                    format!("{OPTIONS}.{name}"),
                    "The cluster's own takes the place of this one.",
                );
            }
        }
        Self { given, paths: Paths { prefix: "nodeGroupOptions.", moved }, keeps_own_security_group }
    }

    /// The inputs, with what the cluster provides where the program's own does not stand.
    pub fn completed(&self, provided: &Provided) -> AutoScalingArgs {
        let mut args = self.given.clone();
        let group = &mut args.group;
        if provided.profile.is_some() {
            (group.instance_profile, group.instance_profile_name) = (provided.profile.clone(), None);
        }
        let has_own = group.node_security_group.is_some() || group.node_security_group_id.is_some();
        if provided.security_group.is_some() && !(has_own && self.keeps_own_security_group) {
            group.node_security_group = provided.security_group.clone();
            if group.cluster_ingress_rule_id.is_none() {
                group.cluster_ingress_rule = provided.api_rule.clone();
            }
        }
        args
    }
}
