//! The forms in which a program can give a cluster.

use super::{
    ClusterFacts,
    exported::{self, is_hollow},
};
use crate::{
    aws::{eks, lookups::GetCluster},
    components::cluster::{Cluster, CoreData},
    inputs::{Held, Text, named::Identified},
    preflight::{Preflight, is_not_found, lookup_failed, refusal},
};
use eks_model::{arn::Arn, finding::Finding, rules::general};
use pulumi_component::{
    Component, Decode, Decoder, Describe, Output, Record, Resource, Scope, Urn, Value, apply,
    schema::{Json, Types, one_of},
};

const FORMS: &str = "a Cluster, its core, an aws.eks.Cluster, or a cluster's name or ARN";

#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// The component, which has the rest under `core`.
    Component,
    Core,
    /// An `aws.eks.Cluster`, a lookup's result, a name or an ARN.
    Cluster,
}

/// A cluster in any form, also as another stack has exported it.
#[derive(Clone)]
pub struct ClusterInput {
    form: Form,
    value: Value,
}

impl Decode for ClusterInput {
    fn decode(value: &Value, decoder: &mut Decoder) -> Option<Self> {
        let holds = |keys: &[&str]| keys.iter().find_map(|key| value.get(key));
        let (form, value) = match value {
            Value::Reference(reference) if reference.urn.type_token() == Cluster::TYPE => (Form::Component, value),
            Value::Reference(reference) if reference.urn.type_token() == eks::Cluster::TYPE => (Form::Cluster, value),
            // An SDK that cannot follow a reference to another stack's component passes its URN.
            Value::String(text) if text.parse::<Urn>().is_ok() => (Form::Component, value),
            Value::String(text)
                if !text.is_empty() && text.parse::<Arn>().ok().is_none_or(|arn| arn.is("eks", "cluster")) =>
            {
                (Form::Cluster, value)
            }
            _ if holds(&["core"]).is_some() => (Form::Component, value),
            _ if holds(&["cluster"]).is_some_and(is_hollow) => {
                let core = exported::restore(value).map(|value| Self { form: Form::Core, value });
                return core.or_else(|| {
                    decoder.invalid(
                        "This `core` has lost its cluster. Export `${cluster.eksCluster.name}`, and pass that."
                            .to_owned(),
                    )
                });
            }
            _ if holds(&["cluster"]).is_some() => (Form::Core, value),
            _ => match holds(&["eksCluster", "eks_cluster"]).or(holds(&["name", "id", "arn"]).map(|_| value)) {
                Some(cluster) => (Form::Cluster, cluster),
                None => return decoder.expected(FORMS, value),
            },
        };
        Some(Self { form, value: value.clone() })
    }
}

impl Describe for ClusterInput {
    fn describe(types: &mut Types) -> Json {
        let component = types.external(format!("#/resources/{}", Cluster::TYPE));
        one_of([
            component,
            CoreData::describe(types),
            Held::<eks::Cluster>::describe(types),
            String::describe(types),
            Identified::describe(types),
        ])
    }
}

impl ClusterInput {
    /// The cluster that has this name.
    pub fn named(name: &str) -> Self {
        Self { form: Form::Cluster, value: name.into() }
    }

    /// The component, if that is what was given.
    pub fn component(&self) -> Option<Urn> {
        match (&self.value, self.form) {
            (Value::Reference(reference), Form::Component) => Some(reference.urn.clone()),
            _ => None,
        }
    }

    fn check(&self, path: &str, scope: &Scope) -> Result<Self, Finding> {
        let bare = self.component().map_or(self.value.as_str().is_some(), |urn| !scope.holds(&urn));
        if self.form == Form::Component && bare {
            let problem =
                "This is only a reference to a component of another stack, and its outputs cannot be read from here.";
            return Err(general::INVALID_INPUT
                .at(path, problem)
                .remedy("Export that cluster's `core` or its name, and pass that."));
        }
        Ok(self.clone())
    }
}

/// The name of a cluster that is a resource, an object, a name or an ARN.
fn name_of(cluster: &Record) -> Text {
    let text = cluster.at("name").or(&cluster.at("id")).or(&cluster.at("arn")).or(cluster).decode::<String>();
    text.or(Output::default())
        .map(|text| text.parse::<Arn>().map_or_else(|_| text.clone(), |arn| arn.name().to_owned()))
}

impl ClusterFacts {
    /// Resolves the input at `path`, and refuses a cluster that AWS says does not exist.
    pub fn resolve(preflight: &mut Preflight, path: &'static str, input: &Output<ClusterInput>) -> Self {
        let scope = preflight.scope.clone();
        let input = input.map({
            let scope = scope.clone();
            move |input| input.check(path, &scope)
        });
        let input = preflight.require(path, &input);
        let part = |form: Form| {
            scope.record(&input.map(move |input| if input.form == form { input.value.clone() } else { Value::Null }))
        };
        let core = part(Form::Component).at("core").or(&part(Form::Core));
        let cluster = core.at("cluster").or(&part(Form::Cluster));
        let name = name_of(&cluster);

        let lookup = Output::later({
            let (scope, name) = (scope.clone(), name.clone());
            async move { Ok(scope.attempt(GetCluster { name })) }
        });
        let described = scope.record(&lookup.and_then(move |lookup| match lookup {
            Ok(found) => found.clone().into(),
            Err(reason) => refusal(&lookup_failed(path, "the cluster", reason)),
        }));

        let given_arn = cluster.decode::<String>().map(|text| text.as_ref()?.parse::<Arn>().ok());
        let verdict = cluster.find::<String>("endpoint").and_then(move |endpoint| match endpoint {
            Some(_) => Output::default(),
            None => apply!(|lookup, given_arn| check_found(path, lookup, given_arn.as_ref())),
        });
        preflight.add(path, verdict);
        Self::of(name, &cluster, &core, &described)
    }
}

fn check_found(path: &str, lookup: &Result<Value, String>, given: Option<&Arn>) -> Vec<Finding> {
    match (lookup.as_ref().map(|found| found.get("arn").and_then(Value::as_str)), given) {
        (Err(reason), _) if is_not_found(reason) => vec![lookup_failed(path, "the cluster", reason)],
        (Ok(Some(found)), Some(given)) if found != given.to_string() => {
            let problem = format!("The AWS provider reaches {found}, which is not {given}.");
            vec![
                general::LOOKUP_FAILED
                    .at(path, problem)
                    .remedy("Use a provider for that cluster's account and region."),
            ]
        }
        _ => Vec::new(),
    }
}
