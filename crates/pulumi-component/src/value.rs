//! Property values, as the engine and programs exchange them.

use crate::Urn;
use std::collections::{BTreeMap, BTreeSet};

/// An object's properties, or a map's entries.
pub type Map<T> = BTreeMap<String, T>;

/// Any property value.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    /// No value.
    #[default]
    Null,
    /// True or false.
    Bool(bool),
    /// Every number is a double.
    Number(f64),
    /// Text.
    String(String),
    /// A list.
    List(Vec<Value>),
    /// An object or a map. Assets and archives stay maps.
    Map(Map<Value>),
    /// A value that exists only once other resources do.
    Unknown,
    /// A resource.
    Reference(Reference),
    /// A secret, or a value that a program computed as an output.
    Marked(Box<Value>, Marks),
}

/// What travels with a value, and with everything derived from it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Marks {
    /// Whether the value must be encrypted in the state and kept out of messages.
    pub secret: bool,
    /// The resources that the value was computed from.
    pub dependencies: BTreeSet<Urn>,
}

/// A resource as a value. It holds no properties: read those through a [`Record`](crate::Record).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    /// Which resource.
    pub urn: Urn,
    /// Its id in the cloud.
    pub id: Id,
}

/// A resource's id in the cloud.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Id {
    /// A component has none.
    None,
    /// The resource is not created yet.
    Unknown,
    /// The id.
    Known(String),
}

impl Id {
    /// The id of a custom resource as the engine reports it: empty until the resource exists.
    pub(crate) fn of_custom(id: &str) -> Self {
        if id.is_empty() || id == crate::wire::UNKNOWN { Self::Unknown } else { Self::Known(id.to_owned()) }
    }
}

impl Marks {
    /// The marks of a secret that depends on nothing.
    pub const SECRET: Self = Self { secret: true, dependencies: BTreeSet::new() };

    /// The marks of a value that comes from one resource.
    pub fn depending_on(urn: Urn) -> Self {
        Self { secret: false, dependencies: [urn].into() }
    }

    /// Adds the marks of another value.
    pub fn merge(&mut self, other: &Self) {
        self.secret |= other.secret;
        self.dependencies.extend(other.dependencies.iter().cloned());
    }
}

impl Value {
    /// The value with these marks around it, if there are any.
    #[must_use]
    pub fn marked(self, marks: Marks) -> Self {
        if marks == Marks::default() { self } else { Self::Marked(Box::new(self), marks) }
    }

    /// The value inside its outer marks, which are added to `marks`.
    pub fn peel(&self, marks: &mut Marks) -> &Self {
        let mut value = self;
        while let Self::Marked(inner, outer) = value {
            marks.merge(outer);
            value = inner;
        }
        value
    }

    /// The value inside its outer marks.
    pub fn bare(&self) -> &Self {
        match self {
            Self::Marked(inner, _) => inner.bare(),
            value => value,
        }
    }

    /// Calls `visit` on this value and on every value inside it.
    pub fn walk(&self, visit: &mut dyn FnMut(&Self)) {
        visit(self);
        match self {
            Self::List(items) => items.iter().for_each(|item| item.walk(visit)),
            Self::Map(map) => map.values().for_each(|item| item.walk(visit)),
            Self::Marked(inner, _) => inner.walk(visit),
            _ => {}
        }
    }

    /// Whether `test` holds for this value or one inside it.
    pub fn any(&self, test: impl Fn(&Self) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |value| found |= test(value));
        found
    }

    /// The marks found at any depth. A reference counts as a dependency on its resource.
    pub fn all_marks(&self) -> Marks {
        let mut marks = Marks::default();
        self.walk(&mut |value| match value {
            Self::Marked(_, found) => marks.merge(found),
            Self::Reference(reference) => marks.dependencies.extend([reference.urn.clone()]),
            _ => {}
        });
        marks
    }

    /// Whether there is a secret at any depth.
    pub fn has_secret(&self) -> bool {
        self.any(|value| matches!(value, Self::Marked(_, marks) if marks.secret))
    }

    /// Whether there is an unknown at any depth.
    pub fn has_unknown(&self) -> bool {
        self.any(|value| matches!(value, Self::Unknown))
    }

    /// The text, if this is text.
    pub fn as_str(&self) -> Option<&str> {
        match self.bare() {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    /// The property `key`, if this is an object that has it and it is not null.
    pub fn get(&self, key: &str) -> Option<&Self> {
        match self.bare() {
            Self::Map(map) => map.get(key).filter(|value| *value.bare() != Self::Null),
            _ => None,
        }
    }

    /// What kind of value this is, for a message: "a list", "text".
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "a boolean",
            Self::Number(_) => "a number",
            Self::String(_) => "text",
            Self::List(_) => "a list",
            Self::Map(_) => "an object",
            Self::Unknown => "an unknown value",
            Self::Reference(_) => "a resource",
            Self::Marked(inner, _) => inner.kind(),
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::String(text.to_owned())
    }
}
