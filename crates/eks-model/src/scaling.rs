//! The sizes of a node group, and the tags by which Cluster Autoscaler finds it.

use crate::user_data::Taint;

/// How many nodes a group has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sizes {
    /// The fewest.
    pub min: i64,
    /// The number to start with.
    pub desired: i64,
    /// The most.
    pub max: i64,
}

impl Sizes {
    /// The given sizes. The others are 1, 2 and 2, moved only as far as the given ones demand.
    pub fn complete(min: Option<i64>, desired: Option<i64>, max: Option<i64>) -> Self {
        let min = min.unwrap_or_else(|| [desired, max].into_iter().flatten().fold(1, i64::min));
        let desired = desired.unwrap_or_else(|| min.max(2).min(max.unwrap_or(i64::MAX)));
        Self { min, desired, max: max.unwrap_or(desired.max(min).max(2)) }
    }
}

/// The start of every tag that Cluster Autoscaler reads.
pub const AUTOSCALER_PREFIX: &str = "k8s.io/cluster-autoscaler/";

/// The key of the tag that tells Cluster Autoscaler of a label, while the group has no node to read it from.
pub fn label_hint(key: &str) -> String {
    format!("{AUTOSCALER_PREFIX}node-template/label/{key}")
}

/// The key and the value of the tag that tells Cluster Autoscaler of a taint.
pub fn taint_hint(taint: &Taint) -> (String, String) {
    (format!("{AUTOSCALER_PREFIX}node-template/taint/{}", taint.key), taint.value_and_effect())
}

#[test]
fn missing_sizes_follow_the_given_ones() {
    let check = |given: [Option<i64>; 3], [min, desired, max]: [i64; 3]| {
        assert_eq!(Sizes::complete(given[0], given[1], given[2]), Sizes { min, desired, max }, "{given:?}");
    };
    check([None, None, None], [1, 2, 2]);
    check([Some(0), None, Some(9)], [0, 2, 9]);
    check([None, Some(1), None], [1, 1, 2]);
    check([Some(3), None, None], [3, 3, 3]);
    check([None, Some(5), None], [1, 5, 5]);
    check([None, Some(0), None], [0, 0, 2]);
    check([None, None, Some(1)], [1, 1, 1]);
    check([None, None, Some(0)], [0, 0, 0]);
}
