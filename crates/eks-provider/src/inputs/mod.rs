//! The types that inputs have.

pub mod choices;
mod held;
pub mod mirrored;
pub mod named;
pub mod tags;

pub use held::Held;

use eks_model::{text::order, version::KubernetesVersion};
use pulumi_component::{
    Data, Decode, Decoder, Describe, Encode, Encoder, Map, Output, Value,
    schema::{Json, Types},
};

/// An input that may be left out.
pub type Maybe<T> = Option<Output<T>>;
pub type Text = Output<String>;
/// A list in which an unknown item leaves the others known.
pub type List<T> = Output<Vec<Output<T>>>;
/// A map of texts in which an unknown value leaves the others known.
pub type Tags = Output<Map<Text>>;
/// Free-form settings.
pub type Document = Output<Map<Json>>;

/// The input, unless it is known to be empty: programs pass `""` for "not set".
pub fn filled(input: &Maybe<String>) -> Maybe<String> {
    input.clone().filter(|text| text.now().is_none_or(|text| !text.is_empty()))
}

/// The list, unless it is known to be empty.
pub fn nonempty<T: Data>(list: &Option<List<T>>) -> Option<List<T>> {
    list.clone().filter(|list| list.now().is_none_or(|list| !list.is_empty()))
}

/// Whether a switch is known to be on.
pub fn is_on(input: &Maybe<bool>) -> bool {
    input.as_ref().and_then(Output::now) == Some(&true)
}

/// The input, or a default.
pub fn or<T: Data>(input: &Maybe<T>, default: impl Into<T>) -> Output<T> {
    input.clone().unwrap_or_else(|| Output::known(default.into()))
}

/// A field of an input object, with the object's marks. It is unknown while the object is.
pub fn field<S: Data, T: Data>(object: &Maybe<S>, pick: fn(&S) -> &Maybe<T>) -> Maybe<T> {
    let object = object.as_ref()?;
    object.now().map_or(Some(Output::unknown().with(object)), |known| pick(known).clone())
}

/// A map's entries in the order that JavaScript gives them, which stored text and lists have.
pub fn ordered<T: Clone>(map: &Map<T>) -> Vec<(String, T)> {
    let mut entries: Vec<_> = map.clone().into_iter().collect();
    entries.sort_by(|a, b| order::compare(&a.0, &b.0));
    entries
}

/// Free-form settings as a JSON object.
pub fn object(document: Option<&Map<Json>>) -> serde_json::Map<String, Json> {
    document.into_iter().flatten().map(|(key, value)| (key.clone(), value.clone())).collect()
}

/// Implements the three traits for a type that is text on the wire. `$read` makes the value from the text.
macro_rules! text_input {
    ($type:ty, |$text:ident| $read:expr) => {
        impl Decode for $type {
            fn decode(value: &Value, decoder: &mut Decoder) -> Option<Self> {
                String::decode(value, decoder).map(|$text| $read)
            }
        }

        impl Encode for $type {
            fn encode(&self, _: &mut Encoder) -> Value {
                self.0.as_str().into()
            }
        }

        impl Describe for $type {
            fn describe(types: &mut Types) -> Json {
                String::describe(types)
            }
        }
    };
}
use text_input;

/// A Kubernetes version as people type it. YAML reads `1.30` as the number 1.3, and the zero is put back.
#[derive(Clone)]
pub struct Version(pub String);

text_input!(Version, |text| {
    let number =
        text.trim().trim_start_matches('v').parse().ok().filter(|_| text.trim().trim_start_matches('v').len() == 3);
    let restored = number.and_then(|number| KubernetesVersion::from_number(number).ok());
    Self(restored.map_or(text, |version| version.to_string()))
});

/// The text of a version, unless it is left out or empty.
pub fn version_text(version: &Maybe<Version>) -> Maybe<String> {
    filled(&version.as_ref().map(|version| version.map(|version| version.0.clone())))
}

/// A value that parses, or an unknown one, on which no rule runs.
pub fn parsed<T: Data + std::str::FromStr>(text: &Text) -> Output<T> {
    text.and_then(|text| text.parse().map_or_else(|_| Output::unknown(), Output::known))
}
