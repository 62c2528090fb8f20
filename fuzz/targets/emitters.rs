//! Whatever the YAML and TOML emitters write, an independent parser reads back as the same value.

#![no_main]

use eks_model::text::{json, toml as toml_text, yaml};
use libfuzzer_sys::{
    arbitrary::{Result, Unstructured},
    fuzz_target,
};
use serde_json::{Map, Value};

/// Text up to the next 0xff, which UTF-8 never holds, so that a mutation leaves the rest of the tree alone.
fn text(bytes: &mut Unstructured) -> Result<String> {
    let rest = bytes.peek_bytes(bytes.len()).unwrap_or_default();
    let text = rest.split(|&byte| byte == 0xff).next().unwrap_or_default();
    bytes.bytes(rest.len().min(text.len() + 1))?;
    Ok(String::from_utf8_lossy(text).into_owned())
}

fn table(bytes: &mut Unstructured, depth: u8) -> Result<Map<String, Value>> {
    (0..bytes.int_in_range(0..=24)?).map(|_| Ok((text(bytes)?, value(bytes, depth + 1)?))).collect()
}

/// There is no null, which TOML leaves out, and no number past 64 bits, which its parser refuses.
fn value(bytes: &mut Unstructured, depth: u8) -> Result<Value> {
    Ok(match bytes.int_in_range(0..=if depth < 8 { 7 } else { 5 })? {
        0 => bytes.arbitrary::<bool>()?.into(),
        1 => bytes.arbitrary::<i32>()?.into(),
        2 => Some(bytes.arbitrary::<f64>()?).filter(|number| number.abs() < 9e18).unwrap_or(0.5).into(),
        3..=5 => text(bytes)?.into(),
        6 => (0..bytes.int_in_range(0..=5)?).map(|_| value(bytes, depth + 1)).collect::<Result<_>>()?,
        _ => table(bytes, depth)?.into(),
    })
}

fuzz_target!(|bytes: &[u8]| {
    let Ok(table) = table(&mut Unstructured::new(bytes), 0) else { return };
    let (toml, document) = (toml_text::stringify(&table), Value::Object(table));
    let check = |text: &str, read: std::result::Result<Value, String>| {
        assert_eq!(read.map(|value| json::sorted(&value)), Ok(json::sorted(&document)), "{text:?}");
    };
    if let Ok(text) = toml {
        check(&text, toml::from_str(&text).map_err(|error| error.to_string()));
    }
    let text = yaml::dump(&document);
    check(&text, serde_saphyr::from_str(&text).map_err(|error| error.to_string()));
});
