//! Reading properties out of a resource, in whatever form it arrived.

use crate::{Decode, Decoder, Encode, Encoder, Id, Marks, Output, Reference, Value, construction::Construction};
use std::sync::Arc;

/// A resource, or any other value, whose properties can be read by path.
///
/// A path leads through objects, lists and resources of this stack alike. Where another stack exported the value
/// from Python, its `snake_case` keys answer to their `camelCase` names. A resource of another stack has only an `id`.
#[derive(Clone)]
pub struct Record {
    construction: Arc<Construction>,
    value: Output<Value>,
}

/// The value as an output, with its outer marks moved onto it.
fn lift(value: &Value) -> Output<Value> {
    let mut marks = Marks::default();
    let bare = value.peel(&mut marks);
    Output::new((*bare != Value::Unknown).then(|| bare.clone()), marks)
}

fn snake_case(name: &str) -> String {
    name.chars()
        .flat_map(|c| c.is_ascii_uppercase().then_some('_').into_iter().chain([c.to_ascii_lowercase()]))
        .collect()
}

impl Record {
    pub(crate) fn new(construction: Arc<Construction>, value: &Output<Value>) -> Self {
        Self { construction, value: value.and_then(lift) }
    }

    fn with_value(&self, value: Output<Value>) -> Self {
        Self { construction: self.construction.clone(), value }
    }

    /// The whole value. It is `Null` where a path led nowhere.
    pub fn value(&self) -> &Output<Value> {
        &self.value
    }

    /// The value at a path such as `identities.0.issuer`.
    #[must_use]
    pub fn at(&self, path: &'static str) -> Self {
        let (key, rest) = path.split_once('.').map_or((path, None), |(key, rest)| (key, Some(rest)));
        let construction = self.construction.clone();
        let next = self.with_value(self.value.and_then(move |value| match value {
            Value::List(items) => {
                lift(key.parse().ok().and_then(|index: usize| items.get(index)).unwrap_or(&Value::Null))
            }
            Value::Reference(reference) => property(construction, reference.clone(), key),
            _ => lift(value.get(key).or_else(|| value.get(&snake_case(key))).unwrap_or(&Value::Null)),
        }));
        rest.map_or_else(|| next.clone(), |rest| next.at(rest))
    }

    /// This record, or `other` if this one is null.
    #[must_use]
    pub fn or(&self, other: &Self) -> Self {
        let other = other.value.clone();
        self.with_value(self.value.and_then(|value| if *value == Value::Null { other } else { value.clone().into() }))
    }

    /// The items, if this is a list.
    pub fn items(&self) -> Output<Vec<Self>> {
        let list = self.clone();
        self.value.map(move |value| match value {
            Value::List(items) => items.iter().map(|item| list.with_value(lift(item).with(&list.value))).collect(),
            _ => Vec::new(),
        })
    }

    /// The value as a `T`, or none if it is absent or has another shape.
    pub fn decode<T: Decode + Clone>(&self) -> Output<Option<T>> {
        self.value.and_then(|value| match Decoder::run(value) {
            (Some(decoded), problems) if problems.iter().all(|p| p.kind == crate::ProblemKind::Unrecognized) => decoded,
            _ => Output::known(None),
        })
    }

    /// The value at `path` as a `T`, or none if it is absent or has another shape.
    pub fn find<T: Decode + Clone>(&self, path: &'static str) -> Output<Option<T>> {
        self.at(path).decode()
    }

    /// The text at `path`, which is empty if there is none.
    pub fn text(&self, path: &'static str) -> Output<String> {
        self.find(path).or(Output::default())
    }

    /// The resource's id.
    pub fn id(&self) -> Output<String> {
        self.text("id")
    }

    /// Orders a step after the resources that this value is or holds.
    pub fn done(&self) -> Output<()> {
        let deployment = self.construction.deployment.clone();
        let held = self.value.and_then(move |value| {
            let mut marks = value.all_marks();
            marks.dependencies.retain(|urn| deployment.holds(urn));
            Output::new(Some(()), marks)
        });
        held.done()
    }
}

fn property(construction: Arc<Construction>, Reference { urn, id }: Reference, key: &'static str) -> Output<Value> {
    let local = construction.deployment.holds(&urn);
    // A component is no dependency by itself: the resources that its outputs name are.
    let marks = if local && id != Id::None { Marks::depending_on(urn.clone()) } else { Marks::default() };
    match (key, id) {
        ("id", Id::Known(id)) => Output::new(Some(Value::String(id)), marks),
        ("id", Id::Unknown) => Output::new(None, marks),
        ("urn", _) => Value::String(urn.to_string()).into(),
        ("id", Id::None) => Value::Null.into(),
        _ if !local => Value::Null.into(),
        (_, id) => Output::later(async move {
            let state = construction.state(&urn, id == Id::Unknown).await?;
            let missing = if state.partial { &Value::Unknown } else { &Value::Null };
            Ok(lift(&state.outputs.get(key).unwrap_or(missing).clone().marked(marks)))
        }),
    }
}

impl Encode for Record {
    fn encode(&self, encoder: &mut Encoder) -> Value {
        self.value.encode(encoder)
    }
}
