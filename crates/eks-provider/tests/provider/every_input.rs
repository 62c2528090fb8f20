//! No input is ignored in silence: in every context, setting it changes the result or yields a finding.

use crate::{
    program::{configured, json_of, run},
    schema::{Schema, with_field},
};
use pulumi_component::Value;
use serde_json::Value as Json;
use std::collections::HashMap;

/// What is registered and found. A `Kubeconfig` registers nothing, so its outputs count.
fn outcome(program: &Json, component: &str) -> String {
    let run = run(program);
    let faulty = [": Expected ", "[unknown-input]", "it failed: "];
    let messages = run.messages();
    assert!(faulty.iter().all(|text| !messages.contains(text)), "a faulty sample in {program}: {messages}");
    let outputs = run.outputs.get("it").filter(|_| component == "Kubeconfig");
    format!("{:?} {:?} {:?}", run.stack(), run.findings(), outputs.map(|it| json_of(&Value::Map(it.clone()))))
}

fn ignored(schema: &Schema, component: &str, edition: &str) -> Vec<String> {
    let mut ignored = Vec::new();
    for (program, key) in schema.contexts(component) {
        let program = configured(&program, "eks:edition", edition);
        assert_eq!(run(&program).errors, [""; 0], "{program}");
        let mut outcomes = HashMap::new();
        for (input, setting) in schema.settings(component) {
            let mut given = |value: Json| {
                let inputs = with_field(&program[&key], &input, value);
                let program = with_field(&program, &key, inputs.clone());
                outcomes.entry(inputs.to_string()).or_insert_with(|| outcome(&program, component)).clone()
            };
            let without = given(setting.without);
            // An input inside one that is refused, or said to have no effect, needs no finding of its own.
            let reported = setting.path != input && without.contains(&format!("input-without-effect {input}"))
                || without.contains("\"error ");
            if !reported && setting.with.into_iter().all(|value| given(value) == without) {
                ignored.push(format!("{component}.{} beside {} {edition}", setting.path, program[&key]));
            }
        }
    }
    ignored
}

fn check(edition: &str) {
    let schema = Schema::new();
    let ignored: Vec<_> = schema.components().flat_map(|(name, _)| ignored(&schema, name, edition)).collect();
    assert!(ignored.is_empty(), "{}", ignored.join("\n"));
}

#[test]
fn every_input_counts_without_an_edition() {
    check("");
}

#[test]
fn every_input_counts_under_the_edition() {
    check("2027");
}
