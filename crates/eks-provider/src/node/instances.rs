//! A group's instance types.

use crate::{
    aws::lookups::GetInstanceType,
    facts::ClusterFacts,
    inputs::{List, Text},
    preflight::{Preflight, check, items},
};
use eks_model::{instance::InstanceType, rules};
use pulumi_component::{Output, Scope};

/// The types of one group.
#[derive(Clone)]
pub struct Instances {
    /// The input that names them.
    pub path: String,
    /// The names, in the letter case that EC2 takes.
    pub names: Output<Vec<String>>,
    /// Those that have the form of a type.
    pub types: Output<Vec<InstanceType>>,
}

/// The type that `name` stands for. EC2 is asked only if the table does not know it.
fn identify(scope: &Scope, name: &Text) -> Output<Option<InstanceType>> {
    let scope = scope.clone();
    name.and_then(move |name| match name.parse::<InstanceType>() {
        Ok(parsed) if !parsed.is_known() => {
            scope.advise(GetInstanceType { instance_type: parsed.as_str().into() }).map(|found| {
                let architectures = found.iter().flat_map(|found| &found.supported_architectures);
                let architecture = architectures.filter_map(|name| name.parse().ok()).next_back();
                Some(architecture.map_or(parsed.clone(), |architecture| parsed.confirmed(architecture)))
            })
        }
        parsed => parsed.ok().into(),
    })
}

impl Instances {
    /// The one type at `path`.
    pub fn single(preflight: &mut Preflight, path: String, name: &Text, facts: &ClusterFacts) -> Self {
        let list: List<String> = vec![name.clone()].into();
        Self::plan(preflight, path.clone(), &list, vec![(path, name.clone())], facts)
    }

    /// The list of types at `path`.
    pub fn listed(preflight: &mut Preflight, path: String, names: &List<String>, facts: &ClusterFacts) -> Self {
        Self::plan(preflight, path.clone(), names, items(&path, names), facts)
    }

    fn plan(
        preflight: &mut Preflight,
        path: String,
        list: &List<String>,
        each: Vec<(String, Text)>,
        facts: &ClusterFacts,
    ) -> Self {
        let scope = preflight.scope.clone();
        for (path, name) in each {
            preflight.check(&path, &name, |path, name| rules::instances::check_form(path, name));
            let instance = identify(&scope, &name).or(Output::unknown());
            preflight.check(&path, &instance, rules::instances::check_type);
            check!(preflight, path = &path, |instance, ipv6 = facts.ipv6| match ipv6 {
                true => rules::ipv6::check_instance_type(&path, instance),
                false => Vec::new(),
            });
        }
        let types = list.and_then(move |names| Output::all(names.iter().map(|name| identify(&scope, name))));
        let types: Output<Vec<InstanceType>> = types.map(|types| types.iter().flatten().cloned().collect());
        preflight.check(&path, &types, |path, types| rules::instances::check_same_architecture(path, types));
        let names = list.items().map(|names| names.iter().map(|name| name.to_lowercase()).collect());
        Self { path, names, types }
    }

    /// The first type's name.
    pub fn first(&self) -> Text {
        self.names.map(|names| names.first().map_or(super::DEFAULT_INSTANCE_TYPE, String::as_str).to_owned())
    }
}
