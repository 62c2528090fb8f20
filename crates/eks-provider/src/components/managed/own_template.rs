//! A managed group with a launch template of the user's own.

use super::ManagedNodeGroup;
use crate::{
    aws::lookups::{GetLaunchTemplate, Template},
    facts::ClusterFacts,
    inputs::{field, filled, mirrored::GroupTemplate},
    preflight::{Preflight, check},
};
use base64::{Engine, engine::general_purpose::STANDARD};
use eks_model::{
    finding::Finding,
    image::{AmiType, OperatingSystem},
    rules::{
        general,
        launch_templates::{self, Forbidden},
        security_groups, user_data,
    },
};
use pulumi_component::{Output, Value, apply};

const PATH: &str = "launchTemplate";

/// Checks the group against its template. Gives whether the template names an image, or none if EC2 does not say.
pub fn check(
    preflight: &mut Preflight,
    args: &ManagedNodeGroup,
    given: &Output<GroupTemplate>,
    os: &Output<OperatingSystem>,
    facts: &ClusterFacts,
) -> Output<Option<bool>> {
    for (input, _) in [("diskSize", args.disk_size.is_some()), ("remoteAccess", args.remote_access.is_some())]
        .iter()
        .filter(|input| input.1)
    {
        preflight.report(launch_templates::check_beside_template(input, PATH));
    }
    let (id, name) = (
        filled(&field(&args.launch_template, |given| &given.id)),
        filled(&field(&args.launch_template, |given| &given.name)),
    );
    if given.now().is_some() && id.is_none() && name.is_none() {
        preflight.refuse(general::MISSING_INPUT.at("launchTemplate.id", "The template needs an id or a name."));
    }
    if given.now().is_some() {
        preflight.exclusive([("launchTemplate.id", id.is_some()), ("launchTemplate.name", name.is_some())]);
    }
    let given_marks = preflight.scope.raw_inputs().get(PATH).map(Value::all_marks).unwrap_or_default();
    let found = preflight.scope.advise(GetLaunchTemplate { id, name });
    let version = given.and_then(|given| given.version.clone());
    // The lookup shows the latest version. While the group's is unknown, that one is about to be followed by another.
    let used = |follows: bool| {
        apply!(|found, version| found
            .clone()
            .filter(|found| *version == found.latest_version.to_string() || follows && version == "$Latest"))
    };
    let likely = used(true).if_known().or(found.clone());

    // The latest version of a template of this stack may be one that the update is about to make.
    let may_change = preflight.scope.stack().preview && !given_marks.dependencies.is_empty();
    let template = used(!may_change).or(Output::unknown());
    preflight.check(PATH, &template, |path, template| launch_templates::check_contents(path, &forbidden(template)));
    check!(preflight, path = PATH, |template, primary = facts.primary_group_id| {
        let on_interfaces: Vec<_> = template.network_interfaces.iter().flat_map(|interface| &interface.security_groups).collect();
        let all: Vec<_> = template.vpc_security_group_ids.iter().chain(on_interfaces.iter().copied()).map(String::as_str).collect();
        let levels = security_groups::check_levels(&path, !template.vpc_security_group_ids.is_empty(), !on_interfaces.is_empty());
        [levels, security_groups::check_primary_included(&path, &all, primary)].concat()
    });
    if args.instance_types.as_ref().and_then(Output::now).is_some_and(|types| !types.is_empty()) {
        preflight.check("instanceTypes", &template, |path, template| {
            launch_templates::check_instance_types(
                path,
                Some(template.instance_type.as_str()).filter(|name| !name.is_empty()),
            )
        });
    }
    check!(preflight, path = PATH, |template, os, ami_type = args.node.ami_type| {
        let is_known = ami_type.is_none_or(|given| given.parse::<AmiType>().is_ok());
        check_user_data(&path, template, is_known.then_some(*os))
    });
    let has_image = template.map(|template| !template.image_id.is_empty());
    for (input, _) in
        [("version", args.node.version.is_some()), ("releaseVersion", args.node.release_version.is_some())]
            .iter()
            .filter(|input| input.1)
    {
        preflight.check(*input, &has_image, |path, has_image| launch_templates::check_beside_image(path, *has_image));
    }
    if let Some(ami_type) = filled(&args.node.ami_type) {
        check!(preflight, path = "amiType", |ami_type, has_image| launch_templates::check_ami_type(
            &path, ami_type, *has_image
        ));
    }
    likely.map(|template| template.as_ref().map(|template| !template.image_id.is_empty()))
}

fn check_user_data(path: &str, template: &Template, os: Option<OperatingSystem>) -> Vec<Finding> {
    let Some(encoded) = &template.user_data else { return Vec::new() };
    if !template.image_id.is_empty() {
        return user_data::check_present(path, !encoded.is_empty());
    }
    let text = STANDARD.decode(encoded).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    let is_merged = matches!(os, Some(OperatingSystem::AL2 | OperatingSystem::AL2023));
    text.filter(|_| is_merged).map(|text| user_data::check_mime(path, &text)).unwrap_or_default()
}

fn forbidden(template: &Template) -> Vec<Forbidden> {
    let found = [
        (Forbidden::Subnet, template.network_interfaces.iter().any(|interface| !interface.subnet_id.is_empty())),
        (Forbidden::InstanceProfile, !template.iam_instance_profiles.is_empty()),
        (Forbidden::SpotRequest, template.instance_market_options.iter().any(|market| market.market_type == "spot")),
        (Forbidden::InstanceRequirements, !template.instance_requirements.is_empty()),
        (Forbidden::SsmImage, template.image_id.starts_with("resolve:ssm:")),
    ];
    found.into_iter().filter_map(|(field, present)| present.then_some(field)).collect()
}
