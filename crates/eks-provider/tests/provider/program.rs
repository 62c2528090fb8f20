//! Programs as a few lines of YAML, and what running one gives.
//!
//! ```yaml
//! config: {eks:edition: 2027}     # also `environment`, `preview: true`, and `replies` for the account
//! role aws:iam/role:Role: {}      # a name and a type
//! c Cluster: {instanceRole: $role, name: {$secret: x}, version: $unknown}
//! g NodeGroupV2: {cluster: $c.core}
//! ```

use crate::cloud::Account;
use base64::{Engine as _, engine::general_purpose::STANDARD};
use pulumi_component::{
    Error, Id, Map, Marks, Stack, Urn, Value,
    testing::{Engine, Journal, Recorded},
};
use serde_json::{Value as Json, json};
use std::{collections::BTreeSet, sync::Arc};

/// The findings that depend on today's date.
const DATED: [&str; 3] = ["version-unsupported", "version-in-extended-support", "standard-support-ended"];

pub fn parse(text: &str) -> Json {
    serde_saphyr::from_str(text).unwrap_or_else(|error| panic!("{error} in {text}"))
}

/// The value that `json` stands for. `resolve` gives that of a `$name`.
pub fn value_of(json: &Json, resolve: &dyn Fn(&str) -> Option<Value>) -> Value {
    match json {
        Json::Null => Value::Null,
        Json::Bool(on) => Value::Bool(*on),
        Json::Number(number) => Value::Number(number.as_f64().unwrap()),
        Json::String(text) if text == "$unknown" => Value::Unknown,
        Json::String(text) => text.strip_prefix('$').and_then(resolve).unwrap_or_else(|| text.as_str().into()),
        Json::Array(items) => Value::List(items.iter().map(|item| value_of(item, resolve)).collect()),
        Json::Object(map) => match (map.get("$secret"), map.get("$output")) {
            (Some(inner), _) => value_of(inner, resolve).marked(Marks::SECRET),
            (_, Some(inner)) => Value::Marked(Box::new(value_of(inner, resolve)), Marks::default()),
            _ => Value::Map(map.iter().map(|(key, item)| (key.clone(), value_of(item, resolve))).collect()),
        },
    }
}

/// The value as a stack would store it, with its secrets marked and without its dependencies.
pub fn json_of(value: &Value) -> Json {
    match value {
        Value::Null => Json::Null,
        Value::Bool(on) => json!(on),
        Value::Number(number) if number.fract() == 0.0 => json!(*number as i64),
        Value::Number(number) => json!(number),
        Value::String(text) => json!(text),
        Value::List(items) => items.iter().map(json_of).collect(),
        Value::Map(map) => map.iter().map(|(key, item)| (key.clone(), json_of(item))).collect(),
        Value::Unknown => json!("$unknown"),
        Value::Reference(reference) => json!(format!("${}", reference.urn.name())),
        Value::Marked(inner, marks) if marks.secret => json!({"$secret": json_of(inner)}),
        Value::Marked(inner, _) => json_of(inner),
    }
}

/// What a program did.
pub struct Run {
    pub journal: Journal,
    /// Each error as `path: reason`. The program ends with the first component that has one.
    pub errors: Vec<String>,
    /// The outputs of each component and method, by name.
    pub outputs: Map<Map<Value>>,
}

fn property(resource: &Recorded, outputs: &Map<Value>, path: &str) -> Value {
    let missing = if resource.reference.id == Id::Unknown { Value::Unknown } else { Value::Null };
    let whole = Value::Map(outputs.clone());
    let found = path.split('.').try_fold(&whole, Value::get).cloned().unwrap_or(missing);
    let own = resource.registration.custom.then(|| Marks::depending_on(resource.reference.urn.clone()));
    Value::Marked(Box::new(found), own.unwrap_or_default())
}

fn texts(map: &Json) -> Map<String> {
    let text = |value: &Json| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    map.as_object().into_iter().flatten().map(|(key, value)| (key.clone(), text(value))).collect()
}

pub fn run(program: &Json) -> Run {
    let stack = Stack {
        project: "shop".to_owned(),
        name: "dev".to_owned(),
        preview: program["preview"] == true,
        config: texts(&program["config"]),
        environment: texts(&program["environment"]),
        ..Stack::default()
    };
    let account = Arc::new(Account { replies: program["replies"].clone() });
    let engine = Engine::new(eks_provider::package(), stack, account).unwrap();
    let (mut urns, mut outputs, mut errors) = (Map::<Urn>::new(), Map::<Map<Value>>::new(), Vec::new());
    for (key, inputs) in program.as_object().unwrap() {
        let Some((name, kind)) = key.split_once(' ') else { continue };
        let resolve = |text: &str| {
            let (name, path) = text.split_once('.').unwrap_or((text, ""));
            let resource = engine.resource(urns.get(name)?)?;
            let outputs = outputs.get(name).unwrap_or(&resource.outputs);
            Some(if path.is_empty() {
                Value::Reference(resource.reference)
            } else {
                property(&resource, outputs, path)
            })
        };
        let Value::Map(inputs) = value_of(inputs, &resolve) else { panic!("{key} has no inputs") };
        if kind.contains(':') {
            urns.insert(name.to_owned(), engine.declare(kind, name, inputs).unwrap());
            continue;
        }
        match engine.construct(&format!("eks:index:{kind}"), name, inputs) {
            Ok(constructed) => {
                urns.extend(constructed.urn.map(|urn| (name.to_owned(), urn)));
                outputs.insert(name.to_owned(), constructed.outputs);
                continue;
            }
            Err(Error::Inputs(refused)) => {
                errors.extend(refused.iter().map(|it| format!("{}: {}", it.path, it.reason)))
            }
            Err(error) => errors.push(format!("{name} failed: {error}")),
        }
        break;
    }
    let mut journal = engine.journal();
    journal.warnings.retain(|warning| DATED.iter().all(|code| !warning.contains(code)));
    Run { journal, errors, outputs }
}

/// `program` with one more key in its configuration.
pub fn configured(program: &Json, key: &str, value: &str) -> Json {
    let mut program = program.clone();
    program["config"][key] = value.into();
    program
}

/// A resource's inputs, with user data as text.
pub fn inputs(resource: &Recorded) -> Json {
    let mut inputs = json_of(&Value::Map(resource.registration.inputs.clone()));
    for pointer in ["/userData", "/userData/$secret", "/userDataBase64", "/userDataBase64/$secret"] {
        if let Some(Json::String(text)) = inputs.pointer_mut(pointer)
            && let Ok(bytes) = STANDARD.decode(&text)
        {
            *text = format!("base64:{}", String::from_utf8(bytes).unwrap());
        }
    }
    inputs
}

impl Run {
    /// The children of components: the resources that the plugin has registered, without the components of the program.
    pub fn children(&self) -> impl Iterator<Item = &Recorded> {
        self.journal.resources.iter().filter(|resource| resource.registration.parent.is_some())
    }

    /// The resource whose type ends in `kind` and that has this name.
    #[track_caller]
    pub fn resource(&self, kind: &str, name: &str) -> &Recorded {
        let wanted = |it: &&Recorded| it.registration.name == name && it.registration.type_token.ends_with(kind);
        let found = self.children().find(wanted);
        found.unwrap_or_else(|| panic!("no {kind} {name} after {:?} in {:#?}", self.errors, self.stack().keys()))
    }

    /// All that the engine would compare with a stack, by URN.
    pub fn stack(&self) -> Map<Json> {
        let entry = |resource: &Recorded| {
            let registration = &resource.registration;
            let mut entry = inputs(resource);
            let options = [
                ("$ignoreChanges", json!(registration.ignore_changes)),
                ("$provider", json!(registration.provider.rsplit("::").nth(1))),
                ("$read", json!(registration.read)),
                ("$retainOnDelete", json!(registration.retain_on_delete.then_some(true))),
            ];
            for (key, option) in options.into_iter().filter(|(_, option)| !option.is_null() && *option != json!([])) {
                entry[key] = option;
            }
            (resource.reference.urn.to_string().replace("urn:pulumi:dev::shop::", ""), entry)
        };
        self.children().map(entry).collect()
    }

    /// Each finding as `level code path`.
    pub fn findings(&self) -> Vec<String> {
        let brief = |level: &str, text: &str| {
            let (path, _) = text.split_once(": ").unwrap();
            let code = text.strip_suffix(']').and_then(|text| text.rsplit_once('[')).map_or("-", |(_, code)| code);
            format!("{level} {code} {path}")
        };
        let warnings = self.journal.warnings.iter().map(|text| match text.starts_with("eks:") {
            true => brief("warning", text),
            false => brief("warning", text.split_once(": ").unwrap().1),
        });
        self.errors.iter().map(|text| brief("error", text)).chain(warnings).collect()
    }

    /// All messages.
    pub fn messages(&self) -> String {
        [&self.errors[..], &self.journal.warnings].concat().join("\n")
    }

    /// The names of everything that a resource waits for.
    pub fn awaited_by(&self, resource: &Recorded) -> BTreeSet<String> {
        self.awaited_urns(resource).iter().map(|urn| urn.name().to_owned()).collect()
    }

    /// Everything that a resource waits for, directly or not.
    pub fn awaited_urns(&self, resource: &Recorded) -> BTreeSet<Urn> {
        let (mut seen, mut next) = (BTreeSet::new(), Vec::from_iter(&resource.registration.dependencies));
        while let Some(urn) = next.pop() {
            if seen.insert(urn) {
                let found = self.journal.resources.iter().find(|resource| resource.reference.urn == *urn).unwrap();
                next.extend(&found.registration.dependencies);
            }
        }
        seen.into_iter().cloned().collect()
    }
}
