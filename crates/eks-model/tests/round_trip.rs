//! Whatever the emitters write, an independent parser reads back as the same value.

#[path = "support/values.rs"]
mod values;

use eks_model::text::{json, order, shell, toml as toml_text, yaml};
use proptest::prelude::*;
use serde_json::Value;

const CASES: u32 = 300;

/// Numbers are compared as doubles, and keys in any order.
fn canonical(value: &Value) -> String {
    json::sorted(value)
}

fn without_nulls(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().filter(|item| !item.is_null()).map(without_nulls).collect(),
        Value::Object(map) => map
            .into_iter()
            .filter(|(_, value)| !value.is_null())
            .map(|(key, value)| (key, without_nulls(value)))
            .collect(),
        scalar => scalar,
    }
}

/// Numbers that a parser with 64-bit integers can hold.
fn small_number() -> BoxedStrategy<Value> {
    values::number().prop_filter("fits 64 bits", |n| n.as_f64().is_some_and(|n| n.abs() < 9e18)).boxed()
}

#[test]
fn yaml_parses_back() {
    let result = values::runner(CASES).run(&values::table(values::latin_key(), small_number()), |table| {
        let value = Value::from(table);
        let text = yaml::dump(&value);
        prop_assert_eq!(canonical(&serde_saphyr::from_str(&text)?), canonical(&value), "{}", text);
        Ok(())
    });
    result.unwrap();
}

#[test]
fn toml_parses_back() {
    let result = values::runner(CASES).run(&values::table(values::any_key(), small_number()), |table| {
        let text = toml_text::stringify(&table)?;
        prop_assert_eq!(canonical(&toml::from_str(&text)?), canonical(&without_nulls(table.into())), "{}", text);
        Ok(())
    });
    result.unwrap();
}

#[test]
fn json_parses_back_and_arranging_loses_nothing() {
    let result = values::runner(CASES).run(&values::table(values::any_key(), values::number()), |table| {
        let value = Value::from(table);
        let text = json::compact(&order::arrange(value.clone()));
        prop_assert_eq!(canonical(&serde_json::from_str(&text)?), canonical(&value));
        Ok(())
    });
    result.unwrap();
}

#[test]
fn quoted_words_split_back() {
    let result = values::runner(CASES).run(&proptest::collection::vec(values::text(), 0..4), |words| {
        let line = words.iter().map(|word| shell::quote(word)).collect::<Vec<_>>().join(" ");
        prop_assert_eq!(shell::split(&line), Some(words));
        Ok(())
    });
    result.unwrap();
}
