//! Short ways to write a value and to say what one should be.

use crate::{Encode, Encoder, Id, Map, Marks, Reference, Urn, Value};
use serde_json::{Value as Json, json};

/// A program's own resource. A name that starts with `foreign` belongs to another stack.
pub fn urn(name: &str) -> Urn {
    Urn::new(if name.starts_with("foreign") { "prod" } else { "dev" }, "shop", "cloud:index:Thing", name)
}

pub fn secret(inner: impl Into<Json>) -> Json {
    json!({"$secret": inner.into()})
}

/// A value that was computed from the resource `name`.
pub fn from(name: &str, inner: impl Into<Json>) -> Json {
    json!({"$from": name, "$value": inner.into()})
}

/// A custom resource. An empty id is unknown.
pub fn resource(name: &str, id: &str) -> Json {
    json!({"$resource": name, "$id": id})
}

/// The value that JSON stands for, in which `"?"` is unknown.
pub fn value(json: impl Into<Json>) -> Value {
    let json = json.into();
    if let Some(inner) = json.get("$secret") {
        return value(inner.clone()).marked(Marks::SECRET);
    }
    if let Some(name) = json["$from"].as_str() {
        return value(json["$value"].clone()).marked(Marks::depending_on(urn(name)));
    }
    if let Some(name) = json["$resource"].as_str() {
        return Value::Reference(Reference { urn: urn(name), id: Id::of_custom(json["$id"].as_str().unwrap()) });
    }
    match json {
        Json::Array(items) => Value::List(items.into_iter().map(value).collect()),
        Json::Object(_) => Value::Map(map(json)),
        text if text == "?" => Value::Unknown,
        plain => plain.encode(&mut Encoder::default()),
    }
}

pub fn map(json: Json) -> Map<Value> {
    json.as_object().unwrap().iter().map(|(key, item)| (key.clone(), value(item.clone()))).collect()
}

/// A settled value as text: `?` is unknown, `&name` a resource, `secret(x)` a secret, and `x@name` a dependency.
pub fn show(source: &impl Encode) -> String {
    let (value, mut marks) = (source.encode(&mut Encoder::default()), Marks::default());
    let bare = match value.peel(&mut marks) {
        Value::Bool(flag) => flag.to_string(),
        Value::Number(number) => number.to_string(),
        Value::String(text) => format!("'{text}'"),
        Value::List(items) => format!("[{}]", items.iter().map(show).collect::<Vec<_>>().join(", ")),
        Value::Map(map) => {
            let entries: Vec<_> = map.iter().map(|(key, item)| format!("{key}: {}", show(item))).collect();
            format!("{{{}}}", entries.join(", "))
        }
        Value::Reference(reference) => format!("&{}", reference.urn.name()),
        Value::Unknown => "?".to_owned(),
        other => other.kind().to_owned(),
    };
    let text = if marks.secret { format!("secret({bare})") } else { bare };
    marks.dependencies.iter().fold(text, |text, urn| format!("{text}@{}", urn.name()))
}
