//! One description of a node, which the three kinds of group and the default group share.

pub mod access;
pub mod args;
pub mod auto_scaling;
pub mod bootstrap;
pub mod image;
pub mod instances;
pub mod placement;
pub mod security_group;
pub mod self_managed;
pub mod template;
pub mod volume;

use crate::{
    inputs::Maybe,
    preflight::{Preflight, check},
};
use eks_model::{rules, scaling::Sizes};
use pulumi_component::{Output, apply};

/// The type of nodes whose program names none.
pub const DEFAULT_INSTANCE_TYPE: &str = "t3.medium";

/// Where the program wrote each of a group's inputs.
#[derive(Clone, Default)]
pub struct Paths {
    /// What goes before an input's name.
    pub prefix: &'static str,
    /// The inputs that were written elsewhere, each with its whole path.
    pub moved: Vec<(&'static str, &'static str)>,
}

impl Paths {
    pub fn of(&self, input: &str) -> String {
        let moved = self.moved.iter().find(|(name, _)| *name == input);
        moved.map_or_else(|| format!("{}{input}", self.prefix), |(_, path)| (*path).to_owned())
    }

    /// The path of the first of these inputs that is set, or else of the last.
    pub fn of_first<const N: usize>(&self, inputs: [(&str, bool); N]) -> String {
        self.of(inputs.iter().find(|(_, set)| *set).or(inputs.last()).map_or("", |(name, _)| name))
    }
}

/// A group's sizes. A given one stays known while another is not.
pub struct GroupSizes {
    pub min: Output<i64>,
    pub desired: Output<i64>,
    pub max: Output<i64>,
}

impl GroupSizes {
    /// Completes and checks the minimum, the desired and the maximum size, each with its path.
    pub fn plan(preflight: &mut Preflight, given: [(String, &Maybe<i64>); 3], desired_applies: bool) -> Self {
        let [min, desired, max] = given.each_ref().map(|(_, size)| (*size).clone());
        let paths = given.map(|(path, _)| path);
        let seen = |size: &Maybe<i64>| size.as_ref().map(|size| size.if_known());
        let (low, middle, high) = (seen(&min), seen(&desired).filter(|_| desired_applies), seen(&max));
        check!(preflight, _path = &paths[0], |low, middle, high| {
            let sized = |index: usize, size: Option<&Option<i64>>| Some((paths[index].as_str(), (*size?)?));
            rules::scaling::check_sizes(sized(0, low), sized(1, middle), sized(2, high))
        });
        let sizes = apply!(|min, desired, max| Sizes::complete(min.copied(), desired.copied(), max.copied()));
        Self {
            min: min.unwrap_or_else(|| sizes.map(|sizes| sizes.min)),
            desired: desired.unwrap_or_else(|| sizes.map(|sizes| sizes.desired)),
            max: max.unwrap_or_else(|| sizes.map(|sizes| sizes.max)),
        }
    }
}
