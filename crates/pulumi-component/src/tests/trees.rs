//! Random values, from a fixed seed.

use super::notation::urn;
use crate::{Id, Map, Marks, Reference, Value};
use proptest::{
    collection::{btree_map, btree_set, vec},
    prelude::*,
    test_runner::RngSeed,
};

pub fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(4100), failure_persistence: None, ..ProptestConfig::default() }
}

/// Properties of any shape, whose texts and keys come from `text` and `key`.
pub fn properties(
    text: impl Strategy<Value = String> + 'static,
    key: impl Strategy<Value = String> + 'static,
) -> impl Strategy<Value = Map<Value>> {
    let (key, urns) = (key.boxed(), || prop_oneof![Just(urn("a")), Just(urn("b::c")), Just(urn("foreign"))]);
    let id = prop_oneof![Just(Id::None), Just(Id::Unknown), Just(Id::Known("id-1".to_owned()))];
    let leaf = prop_oneof![
        1 => Just(Value::Null),
        1 => Just(Value::Unknown),
        1 => any::<bool>().prop_map(Value::Bool),
        1 => (any::<f64>()).prop_map(Value::Number),
        3 => text.prop_map(Value::String),
        1 => (urns(), id).prop_map(|(urn, id)| Value::Reference(Reference { urn, id })),
    ];
    let inner_key = key.clone();
    let tree = leaf.prop_recursive(4, 24, 4, move |inner| {
        prop_oneof![
            vec(inner.clone(), 0..4).prop_map(Value::List),
            btree_map(inner_key.clone(), inner.clone(), 0..4).prop_map(Value::Map),
            (inner, any::<bool>(), btree_set(urns(), 0..2))
                .prop_map(|(value, secret, dependencies)| value.marked(Marks { secret, dependencies })),
        ]
    });
    btree_map(key, tree, 0..5)
}
