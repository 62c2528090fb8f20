//! Any bytes are refused, or give values that survive encoding.

#![no_main]

use libfuzzer_sys::fuzz_target;
use pulumi_component::{Decoder, Map, Output, Value, wire};
use serde_json::Value as Json;

fn check(bytes: Vec<u8>) {
    let Ok(first) = wire::decode(bytes) else { return };
    let encoded = wire::encode(&first);
    let second = wire::decode(encoded.clone()).expect("what was encoded decodes");
    assert_eq!(wire::encode(&second), encoded);
    let (first, second) = (Value::Map(first), Value::Map(second));
    assert_eq!((first.has_secret(), first.has_unknown()), (second.has_secret(), second.has_unknown()));
    Decoder::run::<Map<Output<Json>>>(&first);
}

/// The bytes as a program for a stack of values. Mutation alone seldom keeps nested lengths right.
fn spelled_out(program: &[u8]) -> Map<Value> {
    const KEYS: [&str; 8] =
        ["4dabf18193072939515e22adb298388d", "value", "secret", "dependencies", "urn", "id", "a", ""];
    const TEXTS: [&str; 8] = [
        "1b47061264138c4ac30d75fd1eb44270",
        "5cf8f73096256a8f31e491e813e4eb8e",
        "d0e6a833031e9bbcd3f4e8bde6ca49a4",
        "c44067f5952c0a294b673a41bacd8c17",
        "3eeb2bf0-c639-47a8-9e75-3b44932eb421",
        wire::UNKNOWN,
        "urn:pulumi:dev::shop::cloud:index:Thing::a",
        "",
    ];
    let mut stack = Vec::new();
    for &byte in program.iter().take(256) {
        let operand = usize::from(byte / 8 % 8);
        let value = match byte % 8 {
            0 => Value::Null,
            1 => Value::Bool(operand > 3),
            2 => Value::Number(f64::from(byte) / operand as f64),
            3 | 4 => TEXTS[operand].into(),
            5 => Value::List(stack.split_off(stack.len().saturating_sub(operand))),
            _ => {
                let item = stack.pop().unwrap_or_default();
                let mut map = match stack.pop_if(|below| matches!(below, Value::Map(_))) {
                    Some(Value::Map(map)) => map,
                    _ => Map::new(),
                };
                map.insert(KEYS[operand].to_owned(), item);
                Value::Map(map)
            }
        };
        stack.push(value);
    }
    [("p".to_owned(), Value::List(stack))].into()
}

fuzz_target!(|bytes: &[u8]| {
    check(bytes.to_vec());
    check(wire::encode(&spelled_out(bytes)).into());
});
