//! Values on the wire.

use super::{
    notation::{map, secret, show, urn},
    trees::{properties, seeded},
};
use crate::{Encode, Encoder, Error, Id, Map, Marks, Value, wire};
use proptest::{collection::vec, prelude::*, sample::Index};
use serde_json::{Value as Json, json};

const KIND: &str = "4dabf18193072939515e22adb298388d";
const SECRET: &str = "1b47061264138c4ac30d75fd1eb44270";
const REFERENCE: &str = "5cf8f73096256a8f31e491e813e4eb8e";
const OUTPUT: &str = "d0e6a833031e9bbcd3f4e8bde6ca49a4";

/// Decodes the property `p`, whose wrappers are spelled out as plain objects.
fn receive(spelled: Json) -> crate::Result<Value> {
    let plain = [("p".to_owned(), spelled.encode(&mut Encoder::default()))].into();
    Ok(wire::decode(wire::encode(&plain))?.remove("p").unwrap())
}

#[test]
fn reads_every_wrapper() {
    let check = |spelled: Json, expected: &str| assert_eq!(show(&receive(spelled).unwrap()), expected);
    let (a, b) = (urn("a").to_string(), urn("b").to_string());
    check(json!({KIND: SECRET, "value": "x"}), "secret('x')");
    check(json!({KIND: SECRET, "value": null}), "secret(null)");
    check(json!({KIND: SECRET, "value": wire::UNKNOWN}), "secret(?)");
    check(json!({KIND: OUTPUT}), "?");
    check(json!({KIND: OUTPUT, "value": null}), "null");
    check(json!({KIND: OUTPUT, "secret": true, "dependencies": [a]}), "secret(?)@a");
    check(json!({KIND: OUTPUT, "value": 3, "secret": false, "dependencies": [b, a]}), "3@a@b");
    check(json!({KIND: REFERENCE, "urn": a, "id": "i", "packageVersion": "1.0.0"}), "&a");
    check(
        json!({KIND: OUTPUT, "dependencies": [a], "value": [{"k": {KIND: SECRET, "value": {KIND: OUTPUT}}}, 1]}),
        "[{k: secret(?)}, 1]@a",
    );
}

#[test]
fn reads_every_sentinel_as_unknown() {
    for sentinel in [
        "04da6b54-80e4-46f7-96ec-b56ff0331ba9",
        "1c4a061d-8072-4f0a-a4cb-0ff528b18fe7",
        "3eeb2bf0-c639-47a8-9e75-3b44932eb421",
        "6a19a0b0-7e62-4c92-b797-7f8e31da9cc2",
        "dd056dcd-154b-4c76-9bd3-c8f88648b5ff",
        "030794c1-ac77-496b-92df-f27374a8bd58",
        "e48ece36-62e2-4504-bad9-02848725956a",
    ] {
        assert_eq!(show(&receive(json!([sentinel, "x"])).unwrap()), "[?, 'x']");
    }
}

#[test]
fn tells_a_component_from_a_resource_without_an_id() {
    for (id, expected) in [
        (json!(null), Id::None),
        (json!(""), Id::Unknown),
        (json!(wire::UNKNOWN), Id::Unknown),
        (json!("i"), Id::Known("i".to_owned())),
    ] {
        let received = receive(json!({KIND: REFERENCE, "urn": urn("a").to_string(), "id": id})).unwrap();
        assert_eq!(received, Value::Reference(crate::Reference { urn: urn("a"), id: expected }));
    }
}

#[test]
fn passes_assets_and_archives_through() {
    let asset = json!({KIND: "c44067f5952c0a294b673a41bacd8c17", "text": "x"});
    let archive = json!({KIND: "0def7320c3a5731c473e5ecbe6d01bc7", "assets": {"a": asset}});
    assert_eq!(receive(archive.clone()).unwrap(), archive.encode(&mut Encoder::default()));
}

#[test]
fn refuses_a_faulty_value_by_name() {
    let check = |spelled: Json, reason: &str| assert_eq!(receive(spelled), Err(Error::input("p", reason)));
    let nested = |depth, wrap: fn(Json) -> Json| (0..depth).fold(json!(1), |inner, _| wrap(inner));
    check(json!({KIND: SECRET}), "A secret has no value.");
    check(json!([{KIND: REFERENCE, "urn": "vpc-1"}]), "A resource reference has no valid URN.");
    check(json!({KIND: "0123"}), "The value is of a kind that this provider does not know.");
    for wrap in [|x| json!([x]), |x| json!({"k": x}), |x| json!({KIND: SECRET, "value": x})] as [fn(Json) -> Json; 3] {
        assert!(receive(nested(wire::MAX_DEPTH, wrap)).is_ok());
        check(nested(wire::MAX_DEPTH + 1, wrap), "The value is nested more than 100 levels deep. Flatten it.");
    }
}

/// The bytes are those of `google.protobuf.Struct`; a null, a false and a zero must still set their field.
#[test]
fn writes_protobuf_structs() {
    let check = |json: Json, value: &[u8]| {
        let entry = [b"\x0a\x01p\x12", &[value.len() as u8][..], value].concat();
        let expected = [&[0x0a, entry.len() as u8][..], &entry].concat();
        assert_eq!(wire::encode(&map(json!({"p": json}))), expected);
    };
    check(json!(null), b"\x08\x00");
    check(json!(0), b"\x11\0\0\0\0\0\0\0\0");
    check(json!(""), b"\x1a\x00");
    check(json!(false), b"\x20\x00");
    check(json!({}), b"\x2a\x00");
    check(json!([true]), b"\x32\x04\x0a\x02\x20\x01");
    check(json!("?"), b"\x1a\x2404da6b54-80e4-46f7-96ec-b56ff0331ba9");
    let spelled = map(json!({"p": {KIND: SECRET, "value": "x"}}));
    assert_eq!(wire::encode(&map(json!({"p": secret("x")}))), wire::encode(&spelled));
}

/// What the wire keeps of a value: its secrecy, but not its dependencies.
fn kept(value: &Value) -> Value {
    let mut marks = Marks::default();
    let bare = match value.peel(&mut marks) {
        Value::List(items) => Value::List(items.iter().map(kept).collect()),
        Value::Map(map) => Value::Map(all_kept(map)),
        other => other.clone(),
    };
    bare.marked(Marks { secret: marks.secret, ..Marks::default() })
}

fn all_kept(map: &Map<Value>) -> Map<Value> {
    map.iter().map(|(key, item)| (key.clone(), kept(item))).collect()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn values_come_back(sent in properties(".{0,8}", ".{0,4}")) {
        prop_assert_eq!(wire::decode(wire::encode(&sent)), Ok(all_kept(&sent)));
    }

    #[test]
    fn any_bytes_are_read_or_refused(
        sent in properties("[a-z]{0,3}", "[a-z]"),
        damage in vec(any::<(Index, u8)>(), 1..4),
        noise in vec(any::<u8>(), 1..64),
    ) {
        let mut damaged = wire::encode(&sent).to_vec();
        for (index, byte) in damage.iter().filter(|_| !sent.is_empty()) {
            *index.get_mut(&mut damaged) = *byte;
        }
        for bytes in [damaged, noise] {
            match wire::decode(bytes) {
                Ok(read) => prop_assert!(wire::decode(wire::encode(&read)).is_ok()),
                Err(error) => prop_assert!(matches!(error, Error::Malformed(_) | Error::Inputs(_))),
            }
        }
    }
}
