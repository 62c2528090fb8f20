//! The package schema.

// Most of these types are only described.
#![allow(dead_code)]

use super::site;
use crate::{Describe, Map, Output, Package, Value};
use serde_json::json;

/// How to pay.
#[derive(Describe)]
#[pulumi(token = "Billing")]
enum Tier {
    /// By the hour.
    #[pulumi(rename = "ON_DEMAND", also = "Hourly")]
    OnDemand,
    #[pulumi(token = "Bid", deprecated = "Gone.")]
    Spot,
}

#[derive(Describe)]
#[pulumi(external = "/cloud/v1.0.0/schema.json#/resources/cloud:index:Thing")]
struct Thing {}

#[derive(Describe)]
struct Shared {
    free_form: Option<Value>,
}

/// A machine that
/// runs.
///
/// It costs.
#[derive(Describe)]
struct Machine {
    /// How many.
    #[pulumi(plain, default = 2, replace_on_changes)]
    count: Option<i64>,
    tiers: Output<Vec<Tier>>,
    #[pulumi(required, rename = "labels")]
    tags: Output<Option<Map<bool>>>,
    #[pulumi(schema = Option<Thing>)]
    host: Value,
    #[pulumi(flatten)]
    shared: Shared,
}

#[test]
fn types_follow_from_their_declarations() {
    let package = Package::new("web", "1.2.3", || json!({"license": "MIT"}));
    let free_form = json!({"$ref": "pulumi.json#/Any", "description": ""});
    let expected = json!({
        "name": "web", "version": "1.2.3", "license": "MIT",
        "config": {"variables": {"freeForm": free_form}},
        "types": {
            "web:index:Billing": {"type": "string", "description": "How to pay.", "enum": [
                {"name": "OnDemand", "value": "ON_DEMAND", "description": "By the hour."},
                {"name": "Hourly", "value": "ON_DEMAND", "description": "By the hour."},
                {"name": "Bid", "value": "Spot", "description": "", "deprecationMessage": "Gone."},
            ]},
            "web:index:Machine": {
                "type": "object", "description": "A machine that runs.\n\nIt costs.", "required": ["labels", "tiers"],
                "properties": {
                    "count": {
                        "type": "integer", "description": "How many.",
                        "plain": true, "replaceOnChanges": true, "default": 2,
                    },
                    "freeForm": free_form,
                    "host": {"$ref": "/cloud/v1.0.0/schema.json#/resources/cloud:index:Thing", "description": ""},
                    "labels": {"type": "object", "additionalProperties": {"type": "boolean"}, "description": ""},
                    "tiers": {"type": "array", "items": {"$ref": "#/types/web:index:Billing"}, "description": ""},
                },
            },
        },
    });
    assert_eq!(package.extra_type::<Machine>().config::<Shared>().schema(), expected);
}

#[test]
fn components_and_methods_are_declared() {
    let schema = site::package().schema();
    let check = |pointer: &str, expected| assert_eq!(schema.pointer(pointer), Some(&expected), "{pointer}");
    check("/resources/web:index:Site/isComponent", json!(true));
    check("/resources/web:index:Site/description", json!("A component that does what its script says."));
    check("/resources/web:index:Site/requiredInputs", json!(["script"]));
    check("/resources/web:index:Site/required", json!(["result"]));
    check("/resources/web:index:Site/deprecationMessage", json!("Only for tests."));
    check("/resources/web:index:Site/aliases", json!([{"type": "web:index:Page"}]));
    check("/resources/web:index:Site/methods", json!({"getResult": "web:index:Site/getResult"}));
    check("/functions/web:index:Site~1getResult/inputs/required", json!(["__self__"]));
    check("/functions/web:index:Site~1getResult/outputs/required", json!(["result"]));
    assert_eq!(schema["resources"].as_object().unwrap().len(), 1);
}
