//! What a derived value inherits.

use super::notation::{from, secret, show, value};
use crate::{Decode, Decoder, Encode, Encoder, Error, Map, Output, Result, apply};
use futures_util::FutureExt;
use serde_json::{Value as Json, json};
use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

type Text = Output<String>;

fn output<T: Decode>(json: impl Into<Json>) -> Output<T> {
    Decoder::run(&value(json)).0.unwrap()
}

fn settled(source: &impl Encode) -> Result<String> {
    Ok(show(&Encoder::settle(source).now_or_never().unwrap()?))
}

/// Derives a value from two texts, both when they are settled and when they are still on their way.
#[track_caller]
fn check<T: Encode>(derive: fn(Text, Text) -> T, a: impl Into<Json>, b: impl Into<Json>, expected: &str) {
    let (a, b): (Text, Text) = (output(a), output(b));
    assert_eq!(show(&derive(a.clone(), b.clone())), expected);
    assert_eq!(settled(&derive(Output::later(async { Ok(a) }), Output::later(async { Ok(b) }))).unwrap(), expected);
}

#[test]
fn a_derived_value_inherits_from_all_its_sources() {
    let join = |a: Text, b: Text| apply!(|a, b| format!("{a}{b}"));
    check(join, "x", "y", "'xy'");
    check(join, from("a", "x"), secret(from("b", "y")), "secret('xy')@a@b");
    check(join, from("a", "?"), secret("y"), "secret(?)@a");
    check(|a, b| Output::all([a, b]), secret("x"), from("b", "y"), "secret(['x', 'y'])@b");
    check(|a, b| Output::all([a, b]), "x", from("b", "?"), "?@b");
    check(|a, b| a.and_then(|_| b), secret("x"), from("b", "y"), "secret('y')@b");
    check(|a, b| a.map(|_| b).flatten(), from("a", "x"), secret("?"), "secret(?)@a");
    check(|a, b| a.map(|_| None).or(b), from("a", "x"), "y", "'y'@a");
    check(|a, b| a.map(|a| Some(a.clone())).or(b), "x", secret("y"), "'x'");
}

#[test]
fn an_unknown_is_neither_computed_on_nor_taken_for_absent() {
    check(|a, _| a.map(|_| -> String { unreachable!() }), from("a", "?"), "", "?@a");
    check(|a, b| a.map(|a| Some(a.clone())).or(b), "?", "default", "?");
    check(|a, _| apply!(|a = Some(a)| a.is_some()), "?", "", "?");
    check(|a, _| apply!(|a, none = Option::None.map(Text::known)| format!("{a}{none:?}")), "x", "", "'xNone'");
}

#[test]
fn some_derivations_stay_known_or_drop_secrecy() {
    check(|a, _| a.map_unknown(|a| a.is_some()), secret(from("a", "?")), "", "secret(false)@a");
    check(|a, b| a.with(&b), "x", secret(from("b", "?")), "secret('x')@b");
    check(|a, _| a.done(), secret(from("a", "?")), "", "null@a");
    check(|a, _| a.disclosed(), secret(from("a", "x")), "", "'x'@a");
}

#[test]
fn collections_become_plain_on_request() {
    let (list, map) = (output::<Vec<Text>>, output::<Map<Text>>);
    assert_eq!(show(&list(json!(["x", secret("y")])).items()), "secret(['x', 'y'])");
    assert_eq!(show(&list(json!(["x", from("a", "?")])).items()), "?@a");
    assert_eq!(show(&map(json!({"k": from("a", "x"), "l": "y"})).entries()), "{k: 'x', l: 'y'}@a");
    assert_eq!(show(&map(json!({"k": "?", "l": "y"})).entries()), "?");
}

#[test]
fn a_failure_reaches_whatever_uses_it() {
    let failed = Text::failed(Error::Stopped);
    assert_eq!(settled(&vec![apply!(|failed, other = Text::unknown()| failed == other)]), Err(Error::Stopped));
    assert_eq!(settled(&failed.done()), Err(Error::Stopped));
    assert_eq!(settled(&failed.map_unknown(|_| true)), Err(Error::Stopped));
}

#[test]
fn a_pending_value_is_computed_once_for_all_readers() {
    let runs = Arc::new(AtomicUsize::new(0));
    let counter = runs.clone();
    let shared = Text::later(async { Ok("x".into()) }).map(move |_| counter.fetch_add(1, Ordering::Relaxed) as i64);
    assert_eq!((shared.now(), shared.marks()), (None, None));
    assert_eq!(settled(&vec![shared.clone(), shared.map(|first| first + 1)]).unwrap(), "[0, 1]");
    assert_eq!((shared.now(), runs.load(Ordering::Relaxed)), (Some(&0), 1));
}
