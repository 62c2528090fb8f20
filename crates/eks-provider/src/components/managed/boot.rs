//! What a managed group's nodes boot: an AMI type that EKS resolves, or an image with user data.

use super::ManagedNodeGroup;
use crate::{
    aws::lookups::GetNodeGroup,
    facts::ClusterFacts,
    inputs::{Text, filled, is_on},
    node::{Paths, bootstrap::Bootstrap, image::Image, instances::Instances},
    preflight::{Preflight, check},
};
use eks_model::{edition::Fix, image::AmiType, instance::Architecture, rules};
use pulumi_component::{Output, apply};

impl ManagedNodeGroup {
    /// The AMI type for a group without generated user data. `has_image` is none if EC2 does not say what the user's
    /// template names.
    pub(super) async fn ami_type(
        &self,
        preflight: &mut Preflight,
        image: &Image,
        instances: &Instances,
        has_image: &Output<Option<bool>>,
    ) -> Output<Option<String>> {
        let (paths, node) = (Paths::default(), &self.node);
        if let Some(given) = filled(&node.ami_type) {
            if given.now().is_none_or(|given| given.parse::<AmiType>().is_ok()) {
                image.published(preflight, &paths, node, instances);
            }
            let custom = |given: &str| {
                if given.eq_ignore_ascii_case(AmiType::CUSTOM) { AmiType::CUSTOM } else { given }.to_owned()
            };
            return given.map(move |given| {
                Some(given.parse::<AmiType>().map_or_else(|_| custom(given), |ami| ami.as_str().to_owned()))
            });
        }
        let (named, follows) = (node.operating_system.is_some(), preflight.has(Fix::AcceleratorImage));
        // Left out, the type is EKS's default: x86_64 with no driver. It is sent only where that cannot do.
        let needed = apply!(|types = instances.types, gpu = node.gpu| {
            let driver = gpu.copied().unwrap_or_else(|| types.first().is_some_and(|first| first.accelerator().is_some()));
            named || follows && driver || types.first().is_some_and(|first| first.architecture() == Architecture::Arm64)
        });
        if is_on(&node.gpu) {
            check!(preflight, path = "gpu", |needed, has_image| match (needed, has_image) {
                (_, Some(true)) => vec![
                    rules::general::INPUT_WITHOUT_EFFECT.at(&path, "This has no effect. The template names the image.")
                ],
                (false, _) => vec![
                    Fix::AcceleratorImage
                        .missing(&path, "Without operatingSystem this has no effect: the image has no driver.")
                ],
                _ => Vec::new(),
            });
        }
        match preflight.peek(has_image).await {
            Some(Some(true)) => Output::default(),
            Some(None) if !named => Output::default(),
            None => needed.and_then(|needed| if *needed { Output::unknown() } else { Output::default() }),
            _ => {
                let ami = image.published(preflight, &paths, node, instances).map(|ami| Some(ami.as_str().to_owned()));
                needed.and_then(|needed| if *needed { ami } else { Output::default() })
            }
        }
    }

    /// The user data and the image of a template that takes the bootstrap out of EKS's hands.
    pub(super) fn custom_boot(
        &self,
        preflight: &mut Preflight,
        image: &Image,
        instances: &Instances,
        facts: &ClusterFacts,
    ) -> (Bootstrap, Text) {
        let (paths, node) = (Paths::default(), &self.node);
        let bootstrap = match filled(&self.user_data) {
            Some(text) => {
                node.bootstrap_inputs().into_iter().for_each(|input| preflight.exclusive([input, ("userData", true)]));
                Bootstrap::verbatim(preflight, "userData".to_owned(), text, &image.os)
            }
            None => Bootstrap::generated(preflight, &paths, node, (&self.plain_taints(), &None), &image.os, facts),
        };
        let release = filled(&node.release_version);
        if release.is_some() && image.own.is_none() {
            preflight.needs(
                Fix::PinRelease,
                "releaseVersion",
                "With custom user data this is dropped, and the nodes follow the newest image.",
            );
        }
        (bootstrap, image.id(preflight, &paths, node, instances, &release.filter(|_| preflight.has(Fix::PinRelease))))
    }
}

/// Warns where the generated template of a running group gains or loses its image, which EKS cannot update.
pub fn check_image_toggle(
    preflight: &mut Preflight,
    args: &ManagedNodeGroup,
    has_image: bool,
    ami_type: &Output<Option<String>>,
) {
    let scope = preflight.scope.clone();
    let running = scope.previous_outputs().find::<String>("nodeGroup.id").detached();
    let running = running.and_then(move |id| match id.as_ref().and_then(|id| id.split_once(':')) {
        Some((cluster, name)) => {
            scope.advise(GetNodeGroup { cluster_name: cluster.into(), node_group_name: name.into() })
        }
        None => Output::default(),
    });
    let inputs = [("userData", args.user_data.is_some()), ("amiId", args.node.ami_id.is_some())];
    let cause = args.node.bootstrap_inputs().into_iter().chain(inputs).find(|(_, set)| *set);
    // A group that is sent another AMI type is replaced.
    check!(preflight, path = cause.map_or("amiId", |(input, _)| input), |running, ami_type| {
        let updated = running.iter().filter(|running| !running.launch_templates.is_empty() && ami_type.is_none());
        let had_image = updated.map(|running| running.ami_type == AmiType::CUSTOM);
        had_image
            .flat_map(|had_image| rules::changes::check_template_image_ahead(&path, had_image, has_image))
            .collect()
    });
}
