//! Names for children that stand for the items of a list or map.
//!
//! An item's place must not name its child: when the list shrinks, the child at the old place is deleted last, and takes
//! with it the tag or attachment that the child at the new place has just made.

use crate::{inputs::Text, preflight::Preflight};
use std::collections::HashSet;

/// Eight hex digits that stand for `text` in a resource's name.
pub fn short_hash(text: &str) -> String {
    sha1_smol::Sha1::from(text).digest().to_string().chars().take(8).collect()
}

/// A name for each of `items`, or none for one that repeats an earlier item.
///
/// Only the value names an item, so it keeps its child however the program comes by it. A preview that lacks the value
/// shows the child under its place.
pub async fn item_names(preflight: &mut Preflight, items: &[Text]) -> Vec<Option<String>> {
    let (mut names, mut seen) = (Vec::new(), HashSet::new());
    for (index, item) in items.iter().enumerate() {
        let value = preflight.peek(item).await;
        let name = match &value {
            Some(value) if item.is_secret() => short_hash(value),
            Some(value) => format!("{}-{}", value.rsplit(['/', ':']).next().unwrap_or(value), short_hash(value)),
            None => index.to_string(),
        };
        names.push(value.is_none_or(|value| seen.insert(value)).then_some(name));
    }
    names
}

/// Each distinct one of `items` under its name, as [`item_names`] gives it.
pub async fn named_items(preflight: &mut Preflight, items: Vec<Text>) -> Vec<(String, Text)> {
    let names = item_names(preflight, &items).await;
    names.into_iter().zip(items).filter_map(|(name, item)| Some((name?, item))).collect()
}
