//! How large an input may be. The limit on nesting is the codec's [`MAX_DEPTH`](crate::wire::MAX_DEPTH).

use crate::{Error, InputError, Map, Result, Value};

/// The most items in one list or map.
pub const MAX_ITEMS: usize = 10_000;
/// The most values in one input, at all depths.
pub const MAX_VALUES: usize = 100_000;
/// The most bytes of text in one input, keys included.
pub const MAX_TEXT: usize = 4 << 20;

pub(crate) fn check(inputs: &Map<Value>) -> Result<()> {
    if inputs.len() > MAX_ITEMS {
        return Err(Error::Malformed(format!("more than {MAX_ITEMS} inputs")));
    }
    let error = |(path, value): (&String, _)| {
        let reason = format!("The value has more than {}, which is this provider's limit. Shorten it.", excess(value)?);
        Some(InputError { path: path.clone(), reason })
    };
    let errors: Vec<_> = inputs.iter().filter_map(error).collect();
    if errors.is_empty() { Ok(()) } else { Err(Error::Inputs(errors)) }
}

fn excess(input: &Value) -> Option<String> {
    let (mut items, mut values, mut text) = (0, 0, 0);
    input.walk(&mut |value| {
        values += 1;
        match value {
            Value::String(string) => text += string.len(),
            Value::List(list) => items = items.max(list.len()),
            Value::Map(map) => {
                items = items.max(map.len());
                text += map.keys().map(String::len).sum::<usize>();
            }
            _ => {}
        }
    });
    let limits = [
        (items, MAX_ITEMS, "items in one list or map"),
        (values, MAX_VALUES, "values"),
        (text, MAX_TEXT, "bytes of text"),
    ];
    limits.into_iter().find(|(found, limit, _)| found > limit).map(|(_, limit, unit)| format!("{limit} {unit}"))
}
