//! Reading properties out of a resource, in each form that one can take.

use super::{
    notation::{from, resource, secret},
    site::{PREVIEW, Script, UPDATE, any, run},
};
use serde_json::{Value as Json, json};

#[track_caller]
fn check(preview: bool, script: Script, given: Json, expected: &str) {
    assert_eq!(run(preview, given, script).0, expected);
}

#[test]
fn a_path_leads_through_objects_lists_and_resources() {
    let zone: Script = |scope, given| scope.record(&given).at("zones.0.zoneName").value().clone();
    check(UPDATE, zone, resource("own", "own-id"), "'a'@own");
    check(UPDATE, zone, secret(resource("own", "own-id")), "secret('a')@own");
    check(UPDATE, zone, json!({"zones": [{"zoneName": "b"}]}), "'b'");
    check(UPDATE, zone, from("stack", json!({"zones": secret(json!([{"zone_name": "b"}]))})), "secret('b')@stack");
    check(UPDATE, zone, json!({"zones": [{"zoneName": "b", "key": secret("?")}, "?"]}), "'b'");
    check(UPDATE, zone, json!({"zones": from("a", "?")}), "?@a");
    check(UPDATE, zone, json!({"zones": []}), "null");
    check(UPDATE, zone, json!("text"), "null");
    check(UPDATE, zone, resource("foreign", "i"), "null");
    check(UPDATE, zone, resource("gone", "i"), "error: unknown resource urn:pulumi:dev::shop::cloud:index:Thing::gone");
}

#[test]
fn a_missing_output_is_unknown_until_the_resource_exists() {
    let colour: Script = |scope, given| any(scope.record(&given).text("colour"));
    check(UPDATE, colour, resource("own", "own-id"), "''@own");
    check(PREVIEW, colour, resource("own", "own-id"), "?@own");
    check(UPDATE, colour, resource("own", ""), "?@own");
}

#[test]
fn only_a_resource_of_this_stack_is_a_dependency() {
    let id: Script = |scope, given| any(scope.record(&given).id());
    check(UPDATE, id, resource("own", "i"), "'i'@own");
    check(PREVIEW, id, resource("own", ""), "?@own");
    check(UPDATE, id, resource("foreign", "i"), "'i'");
    let done: Script = |scope, given| any(scope.record(&given).done().map(|()| true));
    check(UPDATE, done, json!([resource("own", "i"), resource("foreign", "i"), secret(from("a", "?"))]), "true@a@own");
}

#[test]
fn lists_fallbacks_and_shapes() {
    let ids: Script = |scope, given| {
        any(scope.record(&given).items().map(|items| items.iter().map(|item| item.id()).collect::<Vec<_>>()))
    };
    check(UPDATE, ids, json!([resource("own", "i"), {"id": "j"}, "?"]), "['i'@own, 'j', ?]");
    check(UPDATE, ids, secret(json!([{"id": "j"}])), "secret([secret('j')])");
    let either: Script = |scope, given| scope.record(&given).at("a").or(&scope.record(&given).at("b")).value().clone();
    check(UPDATE, either, json!({"a": 1, "b": 2}), "1");
    check(UPDATE, either, json!({"b": 2}), "2");
    check(UPDATE, either, json!({"a": "?", "b": 2}), "?");
    let numbers: Script = |scope, given| any(scope.record(&given).decode::<Vec<i64>>());
    check(UPDATE, numbers, json!([1, secret("2")]), "secret([1, 2])");
    check(UPDATE, numbers, json!([1, "x"]), "null");
}
