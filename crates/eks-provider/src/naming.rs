//! Names for children that stand for the items of a list or map.
//!
//! An item's place must not name its child: when the list shrinks, the child at the old place is deleted last, and takes
//! with it the tag or attachment that the child at the new place has just made.

use crate::{inputs::Text, preflight::Preflight};
use pulumi_component::{Urn, Value};
use std::collections::HashSet;

/// Eight hex digits that stand for `text` in a resource's name.
pub fn short_hash(text: &str) -> String {
    sha1_smol::Sha1::from(text).digest().to_string().chars().take(8).collect()
}

/// The one `aws` resource that an item comes from.
fn source(item: &Value) -> Option<Urn> {
    let mut sources = item.all_marks().dependencies.into_iter();
    sources.next().filter(|first| sources.next().is_none() && first.type_token().starts_with("aws:"))
}

/// A name for each of `items`, or none for one that repeats an earlier item.
///
/// An item that the program passes in the list `input` as the output of one resource is named after that resource, which
/// a preview knows. Any other is named after its value, and after its place only in a preview that lacks the value.
pub async fn item_names(preflight: &mut Preflight, input: &str, items: &[Text]) -> Vec<Option<String>> {
    let sources: Vec<_> = match preflight.scope.raw_inputs().get(input).map(Value::bare) {
        Some(Value::List(given)) if given.len() == items.len() => given.iter().map(source).collect(),
        _ => vec![None; items.len()],
    };
    let (mut names, mut seen) = (Vec::new(), HashSet::new());
    let mut uses = std::collections::HashMap::new();
    sources.iter().flatten().for_each(|source| *uses.entry(source.name()).or_insert(0) += 1);
    for (index, (item, source)) in items.iter().zip(&sources).enumerate() {
        let value = preflight.peek(item).await;
        let secret = item.marks().is_some_and(|marks| marks.secret);
        let name = match (source.as_ref().map(Urn::name).filter(|name| uses.get(name) == Some(&1)), &value) {
            (Some(source), _) => source.to_owned(),
            (None, Some(value)) if secret => short_hash(value),
            (None, Some(value)) => {
                format!("{}-{}", value.rsplit(['/', ':']).next().unwrap_or(value), short_hash(value))
            }
            (None, None) => index.to_string(),
        };
        names.push(value.is_none_or(|value| seen.insert(value)).then_some(name));
    }
    names
}

/// Each distinct one of `items` under its name, as [`item_names`] gives it.
pub async fn named_items(preflight: &mut Preflight, input: &str, items: Vec<Text>) -> Vec<(String, Text)> {
    let names = item_names(preflight, input, &items).await;
    names.into_iter().zip(items).filter_map(|(name, item)| Some((name?, item))).collect()
}
