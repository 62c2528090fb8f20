//! The codec between [`Value`] and `google.protobuf.Struct`.
//!
//! Nested messages stay bytes until their turn, so this module decides how deep a value may be.

use crate::{Error, Id, Map, Marks, Reference, Result, Value};
use prost::{Message, bytes::Bytes};

/// The text that stands for an unknown value.
pub const UNKNOWN: &str = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";
/// How many lists, objects and wrappers may enclose a value.
pub const MAX_DEPTH: usize = 100;

const TYPED_UNKNOWNS: [&str; 6] = [
    "1c4a061d-8072-4f0a-a4cb-0ff528b18fe7",
    "3eeb2bf0-c639-47a8-9e75-3b44932eb421",
    "6a19a0b0-7e62-4c92-b797-7f8e31da9cc2",
    "dd056dcd-154b-4c76-9bd3-c8f88648b5ff",
    "030794c1-ac77-496b-92df-f27374a8bd58",
    "e48ece36-62e2-4504-bad9-02848725956a",
];
const SIGNATURE: &str = "4dabf18193072939515e22adb298388d";
const SECRET: &str = "1b47061264138c4ac30d75fd1eb44270";
const REFERENCE: &str = "5cf8f73096256a8f31e491e813e4eb8e";
const OUTPUT: &str = "d0e6a833031e9bbcd3f4e8bde6ca49a4";
const ASSET: &str = "c44067f5952c0a294b673a41bacd8c17";
const ARCHIVE: &str = "0def7320c3a5731c473e5ecbe6d01bc7";

#[derive(Message)]
struct WireStruct {
    #[prost(btree_map = "string, bytes", tag = "1")]
    fields: Map<Bytes>,
}

#[derive(Message)]
struct WireList {
    #[prost(bytes = "bytes", repeated, tag = "1")]
    values: Vec<Bytes>,
}

#[derive(Message)]
struct WireValue {
    #[prost(oneof = "Kind", tags = "1, 2, 3, 4, 5, 6")]
    kind: Option<Kind>,
}

#[derive(prost::Oneof)]
enum Kind {
    #[prost(int32, tag = "1")]
    Null(i32),
    #[prost(double, tag = "2")]
    Number(f64),
    #[prost(string, tag = "3")]
    String(String),
    #[prost(bool, tag = "4")]
    Bool(bool),
    #[prost(bytes = "bytes", tag = "5")]
    Struct(Bytes),
    #[prost(bytes = "bytes", tag = "6")]
    List(Bytes),
}

/// Reads the properties of an encoded `Struct`.
///
/// # Errors
/// A fault inside a property is reported under that property's name.
pub fn decode(bytes: impl Into<Bytes>) -> Result<Map<Value>> {
    let fields = WireStruct::decode(bytes.into()).map_err(|error| Error::Malformed(error.to_string()))?.fields;
    let property = |(key, bytes): (String, Bytes)| match decode_value(bytes, 0) {
        Ok(value) => Ok((key, value)),
        Err(reason) => Err(Error::input(key, reason)),
    };
    fields.into_iter().map(property).collect()
}

fn decode_value(bytes: Bytes, depth: usize) -> Result<Value, String> {
    if depth > MAX_DEPTH {
        return Err(format!("The value is nested more than {MAX_DEPTH} levels deep. Flatten it."));
    }
    let malformed = |error: prost::DecodeError| format!("The value is malformed: {error}.");
    Ok(match WireValue::decode(bytes).map_err(malformed)?.kind {
        None | Some(Kind::Null(_)) => Value::Null,
        Some(Kind::Number(number)) => Value::Number(number),
        Some(Kind::Bool(flag)) => Value::Bool(flag),
        Some(Kind::String(text)) if text == UNKNOWN || TYPED_UNKNOWNS.contains(&text.as_str()) => Value::Unknown,
        Some(Kind::String(text)) => Value::String(text),
        Some(Kind::List(bytes)) => {
            let items = WireList::decode(bytes).map_err(malformed)?.values.into_iter();
            Value::List(items.map(|item| decode_value(item, depth + 1)).collect::<Result<_, _>>()?)
        }
        Some(Kind::Struct(bytes)) => {
            let fields = WireStruct::decode(bytes).map_err(malformed)?.fields.into_iter();
            let fields = fields.map(|(key, item)| Ok((key, decode_value(item, depth + 1)?)));
            decode_object(fields.collect::<Result<_, String>>()?)?
        }
    })
}

fn decode_object(mut map: Map<Value>) -> Result<Value, String> {
    let Some(signature) = map.get(SIGNATURE) else { return Ok(Value::Map(map)) };
    match signature.as_str() {
        Some(SECRET) => Ok(map.remove("value").ok_or("A secret has no value.")?.marked(Marks::SECRET)),
        Some(OUTPUT) => {
            let mut marks = Marks { secret: map.get("secret") == Some(&Value::Bool(true)), ..Marks::default() };
            if let Some(Value::List(urns)) = map.get("dependencies") {
                marks.dependencies.extend(urns.iter().filter_map(|urn| urn.as_str()?.parse().ok()));
            }
            Ok(Value::Marked(Box::new(map.remove("value").unwrap_or(Value::Unknown)), marks))
        }
        Some(REFERENCE) => {
            let urn = map.get("urn").and_then(|urn| urn.as_str()?.parse().ok());
            let id = match map.get("id") {
                None | Some(Value::Null) => Id::None,
                Some(id) => Id::of_custom(id.as_str().unwrap_or_default()),
            };
            Ok(Value::Reference(Reference { urn: urn.ok_or("A resource reference has no valid URN.")?, id }))
        }
        Some(ASSET | ARCHIVE) => Ok(Value::Map(map)),
        _ => Err("The value is of a kind that this provider does not know.".to_owned()),
    }
}

/// Writes properties as a `Struct`. Secrets stay secret; dependencies are left to the enclosing message.
pub fn encode(properties: &Map<Value>) -> Bytes {
    encode_fields(properties.iter().map(|(key, value)| (key.as_str(), value)))
}

fn encode_fields<'a>(fields: impl IntoIterator<Item = (&'a str, &'a Value)>) -> Bytes {
    let fields = fields.into_iter().map(|(key, value)| (key.to_owned(), encode_value(value))).collect();
    WireStruct { fields }.encode_to_vec().into()
}

fn encode_value(value: &Value) -> Bytes {
    let kind = match value {
        Value::Null => Kind::Null(0),
        Value::Bool(flag) => Kind::Bool(*flag),
        Value::Number(number) => Kind::Number(*number),
        Value::String(text) => Kind::String(text.clone()),
        Value::Unknown => Kind::String(UNKNOWN.to_owned()),
        Value::List(items) => {
            Kind::List(WireList { values: items.iter().map(encode_value).collect() }.encode_to_vec().into())
        }
        Value::Map(map) => Kind::Struct(encode(map)),
        Value::Marked(inner, marks) if marks.secret => {
            Kind::Struct(encode_fields([(SIGNATURE, &SECRET.into()), ("value", inner.bare())]))
        }
        Value::Marked(inner, _) => return encode_value(inner),
        Value::Reference(Reference { urn, id }) => {
            let (signature, urn) = (REFERENCE.into(), Value::String(urn.to_string()));
            let id = match id {
                Id::None => None,
                Id::Unknown => Some("".into()),
                Id::Known(id) => Some(id.as_str().into()),
            };
            let id = id.as_ref().map(|id| ("id", id));
            Kind::Struct(encode_fields([(SIGNATURE, &signature), ("urn", &urn)].into_iter().chain(id)))
        }
    };
    WireValue { kind: Some(kind) }.encode_to_vec().into()
}
