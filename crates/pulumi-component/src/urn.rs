//! The name by which the engine knows a resource.

use std::{fmt, str::FromStr, sync::Arc};

/// A resource's name in a stack: `urn:pulumi:STACK::PROJECT::PARENT_TYPE$TYPE::NAME`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Urn(Arc<str>);

/// The text is not a URN.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("not a Pulumi URN")]
pub struct InvalidUrn;

impl Urn {
    /// The URN of a resource whose type, with the types of its ancestors before it, is `qualified_type`.
    pub fn new(stack: &str, project: &str, qualified_type: &str, name: &str) -> Self {
        Self(format!("urn:pulumi:{stack}::{project}::{qualified_type}::{name}").into())
    }

    fn part(&self, index: usize) -> &str {
        self.0.trim_start_matches("urn:pulumi:").splitn(4, "::").nth(index).unwrap_or_default()
    }

    /// Whether the resource belongs to this stack of this project.
    pub fn is_in(&self, stack: &str, project: &str) -> bool {
        self.part(0) == stack && self.part(1) == project
    }

    /// The resource's type after those of its ancestors, joined by `$`.
    pub fn qualified_type(&self) -> &str {
        self.part(2)
    }

    /// The resource's own type.
    pub fn type_token(&self) -> &str {
        self.part(2).rsplit('$').next().unwrap_or_default()
    }

    /// The name that the program gave it.
    pub fn name(&self) -> &str {
        self.part(3)
    }
}

impl FromStr for Urn {
    type Err = InvalidUrn;

    fn from_str(text: &str) -> Result<Self, InvalidUrn> {
        let whole = text.strip_prefix("urn:pulumi:").is_some_and(|rest| rest.splitn(4, "::").count() == 4);
        whole.then(|| Self(text.into())).ok_or(InvalidUrn)
    }
}

impl fmt::Display for Urn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
