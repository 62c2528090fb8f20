//! The size of inputs.

use crate::{
    Error, Map, Marks, Value,
    limits::{self, MAX_ITEMS, MAX_TEXT, MAX_VALUES},
};

fn list(length: usize, item: Value) -> Value {
    Value::List(vec![item; length])
}

fn keys(count: usize) -> Map<Value> {
    (0..count).map(|key| (key.to_string(), Value::Null)).collect()
}

#[track_caller]
fn check(value: Value, excess: Option<&str>) {
    let reason = |excess| format!("The value has more than {excess}, which is this provider's limit. Shorten it.");
    let found = limits::check(&[("p".to_owned(), value), ("q".to_owned(), Value::Null)].into());
    assert_eq!(found.err(), excess.map(|excess| Error::input("p", reason(excess))));
}

#[test]
fn refuses_only_past_a_limit() {
    let items = Some("10000 items in one list or map");
    check(list(MAX_ITEMS, Value::Null), None);
    check(list(MAX_ITEMS + 1, Value::Null).marked(Marks::SECRET), items);
    check(list(1, Value::Map(keys(MAX_ITEMS + 1))), items);
    check(list(99, list(MAX_VALUES / 100, Value::Null)), None);
    check(list(100, list(MAX_VALUES / 100, Value::Null)), Some("100000 values"));
    check(Value::String("x".repeat(MAX_TEXT)), None);
    check(Value::Map([("k".repeat(MAX_TEXT), "x".into())].into()), Some("4194304 bytes of text"));
    assert_eq!(limits::check(&keys(MAX_ITEMS + 1)), Err(Error::Malformed("more than 10000 inputs".to_owned())));
}
