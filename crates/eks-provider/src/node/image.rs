//! Which image a group's nodes boot, and whether they can.

use super::{Paths, args::NodeArgs, instances::Instances};
use crate::{
    aws::lookups::{Ami, GetAmi, GetParameter, filter},
    facts::ClusterFacts,
    inputs::{Maybe, Text, filled, is_on, parsed, version_text},
    preflight::{Preflight, check, is_not_found, lookup_failed},
    subnets::argument,
};
use eks_model::{
    edition::Fix,
    finding::Finding,
    image::{AmiType, OperatingSystem},
    instance::{Accelerator, Architecture, InstanceType},
    rules::{self, NodeKind, general},
    version::KubernetesVersion,
};
use pulumi_component::{Output, apply};

/// An image of the user's own.
#[derive(Clone)]
pub struct OwnImage {
    pub id: Text,
    pub path: String,
    /// What EC2 says of it, or why it would not.
    pub found: Output<Result<Ami, String>>,
}

/// A group's image.
#[derive(Clone)]
pub struct Image {
    pub os: Output<OperatingSystem>,
    pub own: Option<OwnImage>,
    /// The nodes' Kubernetes version.
    pub version: Text,
    /// False for a group that keeps the version that it was made with, which may be older than `version`.
    pub sends_version: bool,
    /// The published type that the inputs ask for.
    wanted: Output<Result<AmiType, Finding>>,
    /// The input that decides most about it.
    pub path: String,
}

/// The accelerator whose driver the image should have.
fn accelerator(gpu: Option<bool>, first: Option<&InstanceType>, follow_instance: bool) -> Option<Accelerator> {
    let built_in = first.and_then(InstanceType::accelerator).filter(|_| follow_instance);
    match gpu {
        Some(true) => built_in.or(Some(Accelerator::Nvidia)),
        Some(false) => None,
        None => built_in,
    }
}

fn select(
    path: &str,
    os: OperatingSystem,
    types: &[InstanceType],
    gpu: Option<bool>,
    follow: bool,
) -> Result<AmiType, Finding> {
    let architecture = types.first().map_or(Architecture::X86_64, InstanceType::architecture);
    let accelerator = accelerator(gpu, types.first(), follow);
    let plain = || AmiType::select(os, architecture, None).filter(|_| gpu.is_none());
    AmiType::select(os, architecture, accelerator).or_else(plain).ok_or_else(|| {
        let finding = rules::images::check_selection(path, os, architecture, accelerator).pop();
        finding.unwrap_or_else(|| rules::images::NO_SUCH_IMAGE.at(path, rules::images::NO_SUCH_IMAGE.summary))
    })
}

impl OwnImage {
    fn plan(preflight: &mut Preflight, path: String, id: Text, instances: &Instances) -> Self {
        let found = preflight.scope.attempt(GetAmi { filters: filter("image-id", &id), include_deprecated: true });
        check!(preflight, path = &path, |id, found, types = instances.types| match found {
            Ok(image) => (image.architecture.parse().into_iter())
                .flat_map(|architecture| types.iter().map(move |instance| (architecture, instance)))
                .flat_map(|(architecture, instance)| rules::images::check_image_architecture(&path, id, architecture, instance))
                .take(1)
                .collect(),
            Err(reason) if is_not_found(reason) => vec![rules::images::not_found(&path, id)],
            Err(_) => Vec::new(),
        });
        Self { id, path, found }
    }

    /// What EC2 says of the image, for a choice that must not change when the lookup fails.
    pub fn require(&self, preflight: &mut Preflight, remedy: &'static str) -> Output<Ami> {
        let path = self.path.clone();
        let found = self.found.map(move |found| {
            found.clone().map_err(|reason| lookup_failed(&path, "the image", &reason).remedy(remedy))
        });
        preflight.require(&self.path, &found)
    }

    /// The system to write user data for, where no input names one.
    fn system(&self, preflight: &mut Preflight) -> Output<OperatingSystem> {
        let named = |image: &Ami| OperatingSystem::from_image_name(&image.name).unwrap_or(OperatingSystem::AL2023);
        if preflight.has(Fix::ImageSystem) {
            return self.require(preflight, "Allow ec2:DescribeImages, or set operatingSystem.").map(named);
        }
        preflight.check(&self.path, &self.found, move |path, found| {
            let os = found.iter().map(named).find(|os| *os != OperatingSystem::AL2023);
            let problem =
                |os| format!("The image's name says {os}, but it gets user data for AL2023. Set operatingSystem.");
            os.map(|os| Fix::ImageSystem.missing(path, problem(os))).into_iter().collect()
        });
        OperatingSystem::AL2023.into()
    }
}

impl Image {
    /// Resolves the image. `generates` says that its user data is generated, and so depends on its system.
    pub fn plan(
        preflight: &mut Preflight,
        paths: &Paths,
        (kind, generates): (NodeKind, bool),
        args: &NodeArgs,
        instances: &Instances,
        facts: &ClusterFacts,
    ) -> Self {
        let (ami_type, type_path) = (filled(&args.ami_type), paths.of("amiType"));
        preflight.check(&type_path, &ami_type, move |path, text| rules::images::check_ami_type(path, text, kind));
        let given_type = apply!(|ami_type| ami_type.and_then(|text| text.parse::<AmiType>().ok()));
        let given_os = apply!(|os = args.operating_system| os.map(|os| os.model()));
        check!(preflight, path = &type_path, |given_type, given_os| match given_type.zip(*given_os) {
            Some((ami, os)) if ami.os() != os => {
                vec![
                    general::CONFLICTING_INPUTS
                        .at(&path, format!("{ami} is an image of {}, but operatingSystem is {os}.", ami.os())),
                ]
            }
            _ => Vec::new(),
        });

        let own = filled(&args.ami_id).map(|id| OwnImage::plan(preflight, paths.of("amiId"), id, instances));
        let named_os = apply!(|given_type, given_os| given_type.map(AmiType::os).or(*given_os));
        let unnamed = ami_type.is_none() && args.operating_system.is_none();
        let os = match &own {
            Some(own) if generates && unnamed => own.system(preflight),
            _ => named_os.or(OperatingSystem::AL2023.into()),
        };
        if let Some(own) = own.as_ref().filter(|_| generates && !unnamed) {
            check!(preflight, path = &own.path, |found = own.found, os| {
                found.iter().flat_map(|image| rules::images::check_image_name(&path, &image.name, *os)).collect()
            });
        }

        let chosen_by = [
            ("amiType", ami_type.is_some()),
            ("operatingSystem", args.operating_system.is_some()),
            ("gpu", is_on(&args.gpu)),
        ];
        let path =
            if chosen_by.iter().any(|(_, set)| *set) { paths.of_first(chosen_by) } else { instances.path.clone() };
        check!(preflight, path = &path, |os, ipv6 = facts.ipv6| match ipv6 {
            true => rules::ipv6::check_operating_system(&path, *os),
            false => Vec::new(),
        });
        let (at, follow) = (path.clone(), preflight.has(Fix::AcceleratorImage));
        let selected =
            apply!(|os, types = instances.types, gpu = args.gpu| select(&at, *os, types, gpu.copied(), follow));
        let wanted = given_type.map(|given| given.map(Ok)).or(selected);

        let version = version_text(&args.version);
        preflight.check(paths.of("version"), &version, |path, text| rules::versions::check_form(path, text));
        if let Some(version) = version.as_ref().filter(|_| own.is_none()) {
            let (nodes, cluster) = (parsed(version), parsed(&facts.version));
            check!(preflight, path = paths.of("version"), |nodes, cluster| rules::versions::check_skew(
                &path, kind, *nodes, *cluster
            ));
        }
        Self { os, own, version: version.unwrap_or_else(|| facts.version.clone()), sends_version: true, wanted, path }
    }

    /// The published type, checked against the instance types and the version.
    pub fn published(
        &self,
        preflight: &mut Preflight,
        paths: &Paths,
        args: &NodeArgs,
        instances: &Instances,
    ) -> Output<AmiType> {
        let ami = preflight.require(&self.path, &self.wanted);
        let version = parsed::<KubernetesVersion>(&self.version);
        let (version, is_sent) = (version.if_known(), self.sends_version);
        check!(preflight, path = &self.path, |ami, version| match version
            .filter(|_| is_sent || ami.last_version().is_none())
        {
            Some(version) => rules::images::check_version(&path, *ami, version),
            None => rules::images::check_patched(&path, *ami),
        });
        check!(preflight, path = &self.path, |ami, types = instances.types| {
            types.first().map(|instance| rules::images::check_architecture(&path, *ami, instance)).unwrap_or_default()
        });
        let (derived, gpu_path) = (filled(&args.ami_type).is_none(), paths.of("gpu"));
        let follows = preflight.has(Fix::AcceleratorImage);
        check!(preflight, path = &self.path, |ami, types = instances.types, gpu = args.gpu| {
            let findings = rules::images::check_accelerators(&path, *ami, types);
            let undriven = findings.iter().find(|finding| *finding.rule == rules::images::ACCELERATOR_WITHOUT_DRIVER);
            match (gpu, undriven) {
                (Some(false), _) => Vec::new(),
                (_, Some(finding)) if derived && !follows => vec![Fix::AcceleratorImage.missing(&path, &finding.problem)],
                (Some(true), None) if !derived && ami.accelerator().is_none() => {
                    vec![general::INPUT_WITHOUT_EFFECT.at(&gpu_path, "This has no effect. amiType chooses the image.")]
                }
                _ => findings,
            }
        });
        ami
    }

    /// The image's id: the user's, or that of the published type at `release` or else at its newest.
    pub fn id(
        &self,
        preflight: &mut Preflight,
        paths: &Paths,
        args: &NodeArgs,
        instances: &Instances,
        release: &Maybe<String>,
    ) -> Text {
        if let Some(own) = &self.own {
            let beside = [
                ("gpu", is_on(&args.gpu)),
                ("releaseVersion", filled(&args.release_version).is_some()),
                ("version", args.version.is_some()),
            ];
            for (input, _) in
                beside.into_iter().filter(|(input, set)| *set && !paths.moved.contains(&("version", input)))
            {
                preflight.unused(paths.of(input), &format!("{} names the image.", own.path));
            }
            return own.id.clone();
        }
        // EKS never sees this type, so it cannot be the judge of one that the table lacks.
        preflight.check(paths.of("amiType"), &filled(&args.ami_type), |path, text| {
            rules::images::check_ami_type(path, text, NodeKind::SelfManaged)
        });
        let ami = self.published(preflight, paths, args, instances);
        let (version_path, release_path) = (paths.of("version"), paths.of("releaseVersion"));
        let version = self.version.map(move |text| {
            text.parse::<KubernetesVersion>().map_err(|_| {
                rules::versions::INVALID_VERSION.at(&version_path, rules::versions::INVALID_VERSION.summary)
            })
        });
        let version = preflight.require(paths.of("version"), &version);
        if let Some(release) = release {
            check!(preflight, path = &release_path, |release, ami, version| rules::images::check_release(
                &path, release, *ami, *version
            ));
        }
        let path = if release.is_some() { release_path } else { self.path.clone() };
        let at = path.clone();
        let parameter = apply!(|ami, version, release| {
            ami.ssm_parameter(*version, release.map(String::as_str))
                .map_err(|error| rules::images::INVALID_RELEASE.at(&at, format!("{error}.")))
        });
        let (parameter, scope, at) = (preflight.require(&path, &parameter), preflight.scope.clone(), path.clone());
        let source = parameter.clone();
        let id = parameter.and_then(move |name| {
            let what = format!("the image in {name}");
            // The provider marks every parameter's value as secret, and this one is public.
            let found = scope.attempt(GetParameter { name: argument(name, &source) }).disclosed();
            found.map(move |found| {
                found.clone().map(|found| found.value).map_err(|reason| lookup_failed(&at, &what, &reason))
            })
        });
        preflight.require(path, &id)
    }
}
