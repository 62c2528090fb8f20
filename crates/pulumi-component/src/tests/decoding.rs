//! From property values to typed inputs.

use super::{
    notation::{from, resource, secret, show, value},
    trees::{properties, seeded},
};
use crate::{Decode, Decoder, Encode, Map, Marks, Output, Value};
use proptest::prelude::*;
use serde_json::{Value as Json, json};

#[derive(Decode, Encode)]
enum Tier {
    #[pulumi(rename = "ON_DEMAND")]
    OnDemand,
    Spot,
}

#[derive(Decode, Encode)]
struct Disk {
    size: Output<i64>,
    encrypted: Option<Output<bool>>,
}

#[derive(Decode, Encode)]
struct Naming {
    host_name: Option<Output<String>>,
}

#[derive(Decode, Encode)]
struct Machine {
    #[pulumi(flatten)]
    naming: Naming,
    r#type: Option<Output<Tier>>,
    disks: Option<Output<Vec<Disk>>>,
    tags: Option<Output<Map<Output<String>>>>,
    zones: Option<Output<Vec<String>>>,
    data: Option<Output<Json>>,
    #[pulumi(rename = "n")]
    count: Option<i64>,
}

#[derive(Decode, Encode)]
#[pulumi(lenient)]
struct Reply {
    name: String,
    ids: Vec<String>,
}

#[track_caller]
fn check_as<T: Decode + Encode>(input: Json, expected: &str, problems: &[&str]) {
    let (decoded, found) = Decoder::run::<T>(&value(input));
    let found: Vec<_> = found.iter().map(|it| format!("{:?} {}: {}", it.kind, it.path, it.reason)).collect();
    assert_eq!(found, problems);
    assert_eq!(show(&decoded), expected);
}

#[track_caller]
fn check(input: Json, expected: &str) {
    check_as::<Machine>(input, expected, &[]);
}

#[test]
fn takes_what_people_write() {
    check(json!({"hostName": 8080, "n": " 3 "}), "{hostName: '8080', n: 3}");
    check(json!({"type": " on_demand"}), "{type: 'ON_DEMAND'}");
    check(json!({"disks": [{"size": 2.0, "encrypted": "TRUE"}]}), "{disks: [{encrypted: true, size: 2}]}");
    check(json!({"tags": {"a": true, "b": null}, "zones": null, "stray": null}), "{tags: {a: 'true'}}");
    check(json!({"data": {"a": [1, 1.5, null]}}), "{data: {a: [1, 1.5, null]}}");
    check_as::<Reply>(json!({"name": "x", "more": 1}), "{ids: [], name: 'x'}", &[]);
}

#[test]
fn whole_numbers_in_free_form_data_print_without_a_fraction() {
    assert_eq!(Decoder::run::<Json>(&value(json!([3.0, 0.5]))).0.unwrap().to_string(), "[3,0.5]");
}

#[test]
fn marks_and_unknowns_go_to_the_nearest_output() {
    check(json!({"tags": {"a": "?", "b": "x", "c": secret("y")}}), "{tags: {a: ?, b: 'x', c: secret('y')}}");
    check(json!({"tags": secret(json!({"a": "x"}))}), "{tags: secret({a: secret('x')})}");
    check(json!({"zones": ["a", secret(from("z", "b"))]}), "{zones: secret(['a', 'b'])@z}");
    check(json!({"zones": ["?", secret("b")], "hostName": "x"}), "{hostName: 'x', zones: secret(?)}");
    check(json!({"disks": [{"size": from("z", "?")}, {"size": 1}]}), "{disks: [{size: ?@z}, {size: 1}]}");
    check(json!({"data": {"vpc": resource("z", "vpc-1")}}), "{data: {vpc: 'vpc-1'}@z}");
    check(json!({"data": [resource("z", "")]}), "{data: ?@z}");
}

#[test]
fn reports_every_problem_with_its_path() {
    check_as::<Machine>(
        json!({"disks": [{"size": 1.5}, {"encrypted": 1}], "tags": {"a.b": [], "c": {}}, "type": "spott", "n": 3e9}),
        "{disks: [{size: ?}, {encrypted: ?, size: ?}], tags: {a.b: ?, c: ?}, type: ?}",
        &[
            r#"Invalid type: Expected one of ON_DEMAND, Spot, but got "spott". Did you mean Spot?"#,
            "Invalid disks[0].size: Expected a whole number, but got 1.5.",
            "Missing disks[1].size: This input is required. Set it.",
            "Invalid disks[1].encrypted: Expected true or false, but got 1.",
            r#"Invalid tags["a.b"]: Expected text, but got a list."#,
            "Invalid tags.c: Expected text, but got an object.",
            "Invalid n: Expected a whole number of at most 2147483647, but got 3000000000.",
        ],
    );
}

#[test]
fn reports_one_problem() {
    let check = |input, expected, problem: &str| check_as::<Machine>(input, expected, &[problem]);
    let stray = "There is no such input, so it has no effect.";
    check(json!({"host_name": "x"}), "{}", &format!("Unrecognized host_name: {stray} Did you mean `hostName`?"));
    check(json!({"colour": "x"}), "{}", &format!("Unrecognized colour: {stray} Remove it."));
    check(
        json!({"n": "?"}),
        "{}",
        "Undecided n: This input decides which resources exist, but its value is not known yet. Pass a plain value.",
    );
    check(
        json!({"zones": "é".repeat(61)}),
        "{zones: ?}",
        &format!(r#"Invalid zones: Expected a list, but got "{}"...."#, "é".repeat(60)),
    );
    check(
        json!({"hostName": resource("z", "i")}),
        "{hostName: ?}",
        "Invalid hostName: Expected text, but got a resource of type cloud:index:Thing.",
    );
    check(
        json!({"type": secret("spott")}),
        "{type: secret(?)}",
        "Invalid type: Expected one of ON_DEMAND, Spot, but got text that is secret.",
    );
    check(
        json!({"tags": secret(json!({"hunter2": []}))}),
        "{tags: secret({hunter2: secret(?)})}",
        "Invalid tags: Expected text, but got a list that is secret.",
    );
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_secret_reaches_no_problem_and_stays_secret(
        inputs in properties("hunter2", "hostName|type|disks|tags|zones|data|n|size|encrypted|hunter2"),
    ) {
        let inputs = inputs.into_iter().filter(|(key, _)| key != "hunter2");
        let inputs = inputs.map(|(key, value)| (key, value.marked(Marks::SECRET))).collect();
        let (machine, problems) = Decoder::run::<Machine>(&Value::Map(inputs));
        prop_assert!(!format!("{problems:?}").contains("hunter2"), "{problems:?}");
        let Value::Map(written) = machine.encode(&mut Default::default()) else { panic!("the struct is lost") };
        for text in written.values().map(show) {
            prop_assert!(text.starts_with("secret(") || !text.contains("hunter2"), "{text}");
        }
    }
}
