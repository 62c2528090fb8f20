//! `eks:index:NodeGroup`.

use super::state_resources::RandomSuffix;
use crate::{
    aws::{ec2::LaunchConfiguration, services::Stack},
    facts::{ClusterFacts, ClusterInput},
    inputs::{Held, Tags, Text, field, filled, ordered, tags},
    node::{
        Paths,
        args::{AutoScalingArgs, SelfManagedArgs},
        self_managed::{Owner, SecurityGroupOutputs, SelfManaged},
    },
    preflight::Preflight,
};
use eks_model::{
    cloudformation::{self, Pasted},
    edition::Fix,
    rules::{general, launch_templates, volumes},
    scaling::Sizes,
    text::order,
    user_data::Launcher,
};
use pulumi_component::{Component, Decode, Describe, Encode, Output, Result, Scope, apply};

/// Self-managed nodes in a CloudFormation stack, started from a launch configuration.
#[derive(Decode, Describe)]
pub struct NodeGroup {
    /// The cluster: the component, its `core`, an `aws.eks.Cluster`, another stack's export of one, or a name or ARN.
    cluster: Output<ClusterInput>,
    #[pulumi(flatten)]
    args: SelfManagedArgs,
}

#[derive(Encode, Describe)]
pub struct Outputs {
    /// The CloudFormation stack.
    cfn_stack: Held<Stack>,
    /// The name of the Auto Scaling group.
    auto_scaling_group_name: Text,
    #[pulumi(flatten)]
    security_groups: SecurityGroupOutputs,
}

/// Checks what a launch configuration and the template cannot take.
fn check(preflight: &mut Preflight, args: &SelfManagedArgs, nodes: &SelfManaged) {
    preflight.report(launch_templates::check_launch_configuration("cluster"));
    preflight.check("nodeRootVolumeType", &nodes.volumes.effective_type(), |path, kind| {
        volumes::check_launch_configuration_type(path, kind)
    });
    preflight.check("nodeRootVolumeThroughput", &args.node.node_root_volume_throughput, |path, throughput| {
        volumes::check_launch_configuration_throughput(path, *throughput)
    });
    let options = &args.node.metadata_options;
    let template_only = [
        ("httpProtocolIpv6", field(options, |given| &given.http_protocol_ipv6)),
        ("instanceMetadataTags", field(options, |given| &given.instance_metadata_tags)),
    ];
    for (name, _) in template_only.iter().filter(|(_, given)| given.is_some()) {
        let finding =
            general::INVALID_INPUT.at(format!("metadataOptions.{name}"), "A launch configuration has no such option.");
        preflight.report([finding.remedy("Use NodeGroupV2.")]);
    }
    tags::check(preflight, "cloudFormationTags", &args.cloud_formation_tags, &nodes.general_tags, &["Name"]);
    tags::check_precedence(preflight, "cloudFormationTags", &args.cloud_formation_tags, &nodes.general_tags);
    if !preflight.has(Fix::QuotedUserData) {
        preflight.check_pairs("autoScalingGroupTags", &args.auto_scaling_group_tags, |path, pairs| {
            let altered = pairs
                .iter()
                .filter(|(key, value)| [key, value].iter().any(|text| cloudformation::pasted(text) == Pasted::Altered));
            let problem = |key| {
                format!("The tag {key:?} is pasted into the template unquoted, and YAML reads it as something else.")
            };
            altered.map(|(key, _)| Fix::QuotedUserData.missing(path, problem(key))).collect()
        });
    }
}

/// The built-in tags with the given ones over them, in the order of a JavaScript object that is built so.
fn group_tags(cluster: &Text, given: &Option<Tags>) -> Output<Vec<(String, String)>> {
    apply!(|cluster, given = given.as_ref().map(Output::entries)| {
        let mut all = vec![("Name".to_owned(), format!("{cluster}-worker")), (format!("kubernetes.io/cluster/{cluster}"), "owned".to_owned())];
        for (key, value) in given.map(ordered).unwrap_or_default() {
            match all.iter_mut().find(|(earlier, _)| *earlier == key) {
                Some(earlier) => earlier.1 = value,
                None => all.push((key, value)),
            }
        }
        // Only an array index comes before the empty key.
        all.sort_by_key(|(key, _)| order::compare(key, "").is_ge());
        all
    })
}

impl Component for NodeGroup {
    const TYPE: &str = "eks:index:NodeGroup";
    const DEPRECATED: Option<&str> =
        Some("Accounts opened since October 2024 cannot create launch configurations. Use NodeGroupV2.");
    type Outputs = Outputs;

    async fn construct(self, scope: Scope) -> Result<Outputs> {
        let mut preflight = Preflight::new(&scope);
        let facts = ClusterFacts::resolve(&mut preflight, "cluster", &self.cluster);
        facts.require_details(&mut preflight);
        let all = AutoScalingArgs { group: self.args, ..AutoScalingArgs::default() };
        let (args, nodes) =
            (&all.group, SelfManaged::plan(&mut preflight, &Paths::default(), Owner::Program, &all, &facts).await);
        check(&mut preflight, args, &nodes);
        let fixes = preflight.conclude().await?;

        let prepared = nodes.prerequisites.register(&scope, fixes, &facts, &nodes.general_tags);
        let stack_name = scope.add("cfnStackName", RandomSuffix { input: scope.name().to_owned() }).text("output");
        let launcher = apply!(|stack_name, region = facts.region()| Launcher::CloudFormation { stack: stack_name.clone(), region: region.clone() });
        let (root_block_device, ebs_block_devices) = nodes.volumes.for_configuration();
        let spot_price = filled(&args.spot_price);
        let configuration = LaunchConfiguration {
            associate_public_ip_address: nodes.public_address,
            image_id: nodes.image_id,
            instance_type: nodes.instances.first(),
            iam_instance_profile: nodes.profile_name,
            key_name: prepared.key_name,
            security_groups: prepared.all_group_ids,
            spot_price: spot_price.clone(),
            root_block_device,
            ebs_block_devices,
            user_data: nodes.bootstrap.text(&facts, &launcher),
            enable_monitoring: args.enable_detailed_monitoring.clone(),
            metadata_options: nodes.metadata_options,
        };
        let configuration = scope.add("nodeLaunchConfiguration", configuration).text("name");

        let (sizes, tags, spot) = (nodes.sizes, group_tags(&facts.name, &nodes.group_tags), spot_price.is_some());
        let template_body = apply!(|configuration, min = sizes.min, desired = sizes.desired, max = sizes.max, subnet_ids = nodes.subnet_ids, tags| {
            let sizes = Sizes { min: *min, desired: *desired, max: *max };
            let group = cloudformation::Group { launch_configuration: configuration, sizes, subnet_ids, tags, spot };
            cloudformation::template(&group, fixes.has(Fix::QuotedUserData))
        });
        let tags = tags::layered(
            fixes,
            &tags::tag("Name", scope.child_name("nodes")),
            &args.cloud_formation_tags,
            &nodes.general_tags,
        );
        let stack = Stack { name: stack_name, template_body, tags: tags.map(|tags| tags.with(&facts.veil)) };
        let stack = scope.child(scope.child_name("nodes"), stack).after(&prepared.ready).register();
        Ok(Outputs {
            auto_scaling_group_name: stack.text("outputs.NodeGroup"),
            cfn_stack: Held::of(&stack),
            security_groups: prepared.security_groups,
        })
    }
}
