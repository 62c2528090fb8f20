//! Labels, taints and extra arguments as kubelet's flags.

use super::Settings;
use crate::{
    edition::{Fix, Fixes},
    text::shell,
};

/// A taint, with its effect as kubelet spells it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Taint {
    /// Its key.
    pub key: String,
    /// Its value, which may be empty.
    pub value: String,
    /// `NoSchedule`, `NoExecute` or `PreferNoSchedule`.
    pub effect: String,
}

impl Taint {
    /// A taint whose effect is in either kubelet's spelling or that of the EKS API.
    pub fn new(key: &str, value: &str, effect: &str) -> Self {
        let effect = match effect {
            "NO_SCHEDULE" => "NoSchedule",
            "NO_EXECUTE" => "NoExecute",
            "PREFER_NO_SCHEDULE" => "PreferNoSchedule",
            other => other,
        };
        Self { key: key.to_owned(), value: value.to_owned(), effect: effect.to_owned() }
    }

    /// `VALUE:EFFECT`, as Bottlerocket and Cluster Autoscaler take it.
    pub fn value_and_effect(&self) -> String {
        format!("{}:{}", self.value, self.effect)
    }
}

/// The taints to register. Without the fix, the last taint of a key takes the place of the first.
pub(super) fn taints(settings: &Settings, keep_all: bool) -> Vec<&Taint> {
    let mut kept: Vec<&Taint> = Vec::new();
    for taint in settings.taints.iter().flatten() {
        match kept.iter_mut().find(|earlier| !keep_all && earlier.key == taint.key) {
            Some(earlier) => *earlier = taint,
            None => kept.push(taint),
        }
    }
    kept
}

/// The flags for labels and taints.
pub(super) fn scheduling_flags(settings: &Settings, keep_all: bool) -> Vec<String> {
    let labels: Vec<_> = settings.labels.iter().flatten().map(|(key, value)| format!("{key}={value}")).collect();
    let taint = |taint: &Taint| match taint.value.as_str() {
        "" => format!("{}:{}", taint.key, taint.effect),
        _ => format!("{}={}", taint.key, taint.value_and_effect()),
    };
    let taints: Vec<_> = taints(settings, keep_all).into_iter().map(taint).collect();
    let flags = [("--node-labels", labels), ("--register-with-taints", taints)];
    flags
        .into_iter()
        .filter(|(_, items)| !items.is_empty())
        .map(|(flag, items)| format!("{flag}={}", items.join(",")))
        .collect()
}

/// The user's arguments, cut at each single space.
pub(super) fn split_at_spaces(line: &str) -> Vec<String> {
    if line.is_empty() { Vec::new() } else { line.split(' ').map(str::to_owned).collect() }
}

/// All flags, one word each.
pub(super) fn flags(settings: &Settings, fixes: Fixes) -> Vec<String> {
    let words = shell::split(&settings.kubelet_args).filter(|_| fixes.has(Fix::QuotedUserData));
    let words = words.unwrap_or_else(|| split_at_spaces(&settings.kubelet_args));
    [words, scheduling_flags(settings, fixes.has(Fix::KeepLabelsAndTaints))].concat()
}

/// All flags as one line, with the user's text as it is.
pub(super) fn line(settings: &Settings, keep_all: bool) -> String {
    [split_at_spaces(&settings.kubelet_args), scheduling_flags(settings, keep_all)].concat().join(" ")
}
