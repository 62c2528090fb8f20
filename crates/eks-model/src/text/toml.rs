//! TOML as `stringify` of @iarna/toml 3 writes it, after keys are sorted as `localeCompare` sorts them.
//!
//! Where that library throws or writes something that is not TOML, this writes what was meant: every control
//! character is escaped, `1e-7` is a number, and a null is left out wherever it stands.

use std::cmp::Ordering;

use serde_json::{Map, Value};

use super::{collation, double, is_negative_zero, number, order, width};

/// Items that are longer than this together get a line each.
const ARRAY_WIDTH: usize = 60;

/// A list that starts with a table and goes on with something else, which `[[name]]` sections cannot express.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the list at {path} mixes tables with other values; make every item a table")]
pub struct TomlError {
    /// The dotted keys of the list.
    pub path: String,
}

/// A whole document. Keys are sorted, except inside lists, where only array indices move to the front.
pub fn stringify(table: &Map<String, Value>) -> Result<String, TomlError> {
    Section { path: String::new(), indent: 0, keys: collation::compare }.body(table)
}

type KeyOrder = fn(&str, &str) -> Ordering;

const AS_GIVEN: KeyOrder = |_, _| Ordering::Equal;

fn entries(table: &Map<String, Value>, keys: KeyOrder) -> Vec<(&String, &Value)> {
    let mut entries: Vec<_> = table.iter().collect();
    entries.sort_by(|(a, _), (b, _)| order::indices_first(a, b, keys));
    entries
}

/// Where a table stands in the document.
struct Section {
    path: String,
    indent: usize,
    keys: KeyOrder,
}

impl Section {
    /// The table's `key = value` lines, then its sections, with an empty line between any two of these parts.
    fn body(&self, table: &Map<String, Value>) -> Result<String, TomlError> {
        let (sections, pairs): (Vec<_>, Vec<_>) =
            entries(table, self.keys).into_iter().partition(|(_, value)| is_section(value));
        let lines: String = pairs
            .iter()
            .filter(|(_, value)| !value.is_null())
            .map(|(name, value)| match value {
                Value::String(text) if text.contains('\n') => format!("{} = {}", key(name), multi_line(text)),
                _ => pair(name, value),
            })
            .map(|text| self.line(&text))
            .collect();
        let mut parts = Vec::from_iter((!lines.is_empty()).then_some(lines));

        let at_root = self.path.is_empty();
        let indent = if at_root || pairs.is_empty() { 0 } else { self.indent + 2 };
        for (name, value) in sections {
            let path = if at_root { key(name) } else { format!("{}.{}", self.path, key(name)) };
            match value {
                Value::Object(table) => parts.push(Self { path, indent, keys: self.keys }.table(table)?),
                Value::Array(items) => parts.push(Self { path, indent, keys: AS_GIVEN }.list(items)?),
                _ => {}
            }
        }
        Ok(parts.join("\n"))
    }

    /// A table that holds nothing but sections needs no header.
    fn table(&self, table: &Map<String, Value>) -> Result<String, TomlError> {
        let header =
            if table.values().all(is_section) { String::new() } else { self.line(&format!("[{}]", self.path)) };
        Ok(header + &self.body(table)?)
    }

    fn list(&self, items: &[Value]) -> Result<String, TomlError> {
        let tables = items.iter().filter(|item| !item.is_null()).map(|item| {
            let table = item.as_object().ok_or_else(|| TomlError { path: self.path.clone() })?;
            Ok(self.line(&format!("[[{}]]", self.path)) + &self.body(table)?)
        });
        Ok(tables.collect::<Result<Vec<_>, _>>()?.join("\n"))
    }

    fn line(&self, text: &str) -> String {
        format!("{}{text}\n", " ".repeat(self.indent))
    }
}

fn is_section(value: &Value) -> bool {
    match value {
        Value::Object(table) => !table.is_empty(),
        Value::Array(items) => items.first().is_some_and(Value::is_object),
        _ => false,
    }
}

fn key(name: &str) -> String {
    let bare = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'));
    if bare { name.to_owned() } else { basic(name) }
}

/// `key = value`. Only here does a string with double quotes in it take the literal form.
fn pair(name: &str, value: &Value) -> String {
    let value = match value {
        Value::String(text) if text.contains('"') && !text.contains(|c: char| c == '\'' || c.is_ascii_control()) => {
            format!("'{text}'")
        }
        _ => inline(value),
    };
    format!("{} = {value}", key(name))
}

fn inline(value: &Value) -> String {
    let spaced = |items: &str| if items.is_empty() { " ".to_owned() } else { format!(" {items} ") };
    match value {
        Value::String(text) => basic(text),
        Value::Number(value) => numeral(double(value)),
        Value::Array(items) => {
            let items: Vec<_> = items.iter().filter(|item| !item.is_null()).map(inline).collect();
            let row = items.join(", ");
            if width(&row) > ARRAY_WIDTH || row.contains('\n') {
                format!("[\n  {}\n]", items.join(",\n  "))
            } else {
                format!("[{}]", spaced(&row))
            }
        }
        Value::Object(table) => {
            let present = entries(table, AS_GIVEN).into_iter().filter(|(_, value)| !value.is_null());
            let pairs: Vec<_> = present.map(|(name, value)| pair(name, value)).collect();
            format!("{{{}}}", spaced(&pairs.join(", ")))
        }
        same_as_json => same_as_json.to_string(),
    }
}

/// Digits go in groups of three, except after the point of a number that is not whole.
fn numeral(value: f64) -> String {
    if is_negative_zero(value) {
        return "-0.0".to_owned();
    }
    let text = number(value);
    let grouped_until = text.find('.').filter(|_| value.fract() != 0.0).unwrap_or(text.len());
    let mut out = String::new();
    for (at, c) in text.char_indices() {
        let run = text[at..].bytes().take_while(u8::is_ascii_digit).count();
        if at < grouped_until && run > 0 && run % 3 == 0 && out.ends_with(|c: char| c.is_ascii_digit()) {
            out.push('_');
        }
        out.push(c);
    }
    out
}

fn basic(text: &str) -> String {
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

/// A quote is escaped only where it would start three in a row; a last one is set off by an escaped line break.
fn multi_line(text: &str) -> String {
    let body = text.char_indices().map(|(at, c)| match c {
        '\n' | '"' if !text[at..].starts_with("\"\"\"") => c.to_string(),
        _ => escape(c),
    });
    let separator = if text.ends_with('"') { "\\\n" } else { "" };
    format!("\"\"\"\n{}{separator}\"\"\"", body.collect::<String>())
}

fn escape(c: char) -> String {
    match c {
        '\x08' => "\\b".to_owned(),
        '\x0c' => "\\f".to_owned(),
        '\t' | '\n' | '\r' | '"' | '\\' => c.escape_default().to_string(),
        _ if c.is_ascii_control() => format!("\\u{:04x}", u32::from(c)),
        _ => c.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[track_caller]
    fn check(table: Value, expected: &str) {
        assert_eq!(stringify(table.as_object().unwrap()).unwrap(), expected);
    }

    #[test]
    fn values() {
        let long = "x".repeat(56);
        for (value, expected) in [
            (json!(110.0), "110"),
            (json!(-1234567), "-1_234_567"),
            (json!(1234.56789), "1_234.56789"),
            (json!(-0.0), "-0.0"),
            (json!("a\\b\t"), r#""a\\b\t""#),
            (json!("say \"a\""), r#"'say "a"'"#),
            (json!("it's \"a\""), r#""it's \"a\"""#),
            (json!("a\n\"\"\""), "\"\"\"\na\n\\\"\"\"\\\n\"\"\""),
            (json!({}), "{ }"),
            (json!([]), "[ ]"),
            (json!(["\"", null, {"b": 1, "a": "\""}]), r#"[ "\"", { b = 1, a = '"' } ]"#),
            (json!([long, 1]), &format!("[\n  \"{long}\",\n  1\n]")),
        ] {
            check(json!({"k": value}), &format!("k = {expected}\n"));
        }
    }

    #[test]
    fn sections() {
        check(json!({}), "");
        check(json!({"a": {"b": {"c": {"d.e/f": 1}, "x": true}}}), "[a.b]\nx = true\n\n  [a.b.c]\n  \"d.e/f\" = 1\n");
        check(json!({"l": [{"b": 1, "a": 2, "7": 3}, {}]}), "[[l]]\n7 = 3\nb = 1\na = 2\n\n[[l]]\n");
    }

    #[test]
    fn keys_are_collated() {
        check(json!({"B": 1, "a-b": 1, "a_b": 1, "10": 1, "9": 1}), "9 = 1\n10 = 1\na_b = 1\na-b = 1\nB = 1\n");
    }

    #[test]
    fn output_is_always_toml() {
        check(json!({"k": 1e-7}), "k = 1e-7\n");
        check(json!({"k": "\u{1}\"\u{1b}"}), "k = \"\\u0001\\\"\\u001b\"\n");
        check(json!({"k": [1, {"a": null}], "l": [{}, null]}), "k = [ 1, { } ]\n\n[[l]]\n");
    }

    #[test]
    fn a_mixed_list_is_named() {
        let error = stringify(json!({"a": {"b": [{}, "text"]}}).as_object().unwrap()).unwrap_err();
        assert_eq!(error.to_string(), "the list at a.b mixes tables with other values; make every item a table");
    }
}
