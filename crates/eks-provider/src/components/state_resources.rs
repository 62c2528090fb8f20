//! The custom resources of this package. They exist in the state alone.

use pulumi_component::{Encode, Error, Map, Marks, Resource, Result, StateResource, Value};

pub const RANDOM_SUFFIX: &str = "eks:index:RandomSuffix";

/// Gives `output`: the input, `-`, and eight hex digits that stay until the input changes.
#[derive(Encode)]
pub struct RandomSuffix {
    pub input: String,
}

impl Resource for RandomSuffix {
    const TYPE: &str = RANDOM_SUFFIX;
    const VERSION: &str = crate::VERSION;
    const FORMER_TYPES: &[&str] = &["pulumi-nodejs:dynamic:Resource"];
}

/// Serves [`RandomSuffix`].
pub struct RandomSuffixes;

impl StateResource for RandomSuffixes {
    /// A resource that began as a dynamic one keeps its stored code, so that it shows no change.
    fn check(&self, mut stored: Map<Value>, mut inputs: Map<Value>) -> Map<Value> {
        inputs.extend(stored.remove_entry("__provider"));
        inputs
    }

    /// Old states hold only `output`, from which the input is read back.
    fn differs(&self, state: &Map<Value>, inputs: &Map<Value>) -> bool {
        let stem = state.get("output").and_then(Value::as_str).and_then(|output| Some(output.rsplit_once('-')?.0));
        stem.is_none() || stem != inputs.get("input").and_then(Value::as_str)
    }

    fn apply(&self, mut inputs: Map<Value>, preview: bool) -> Result<Map<Value>> {
        let mut marks = Marks::default();
        let output = match inputs.get("input").map(|input| input.peel(&mut marks)) {
            Some(Value::String(input)) if !preview => Value::String(format!("{input}-{:08x}", fastrand::u32(..))),
            Some(Value::String(_) | Value::Unknown) => Value::Unknown,
            _ => return Err(Error::input("input", "Expected text.")),
        };
        inputs.insert("output".to_owned(), output.marked(marks));
        Ok(inputs)
    }
}

/// A resource that only old stacks hold. It can be refreshed and deleted, and neither touches the cluster.
pub struct Retired;

impl StateResource for Retired {
    fn check(&self, _: Map<Value>, inputs: Map<Value>) -> Map<Value> {
        inputs
    }

    fn differs(&self, _: &Map<Value>, _: &Map<Value>) -> bool {
        false
    }

    fn apply(&self, _: Map<Value>, _: bool) -> Result<Map<Value>> {
        Err(Error::Call("eks:index:VpcCni can no longer be created or changed. Use eks:index:VpcCniAddon.".to_owned()))
    }
}
