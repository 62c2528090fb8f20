//! The package schema, as it follows from Rust types.

use crate::{Map, Output, Value};
pub use serde_json::Value as Json;
use serde_json::json;

/// A type that has a place in the package schema. Derive it for structs and for enums of plain variants.
pub trait Describe {
    /// Whether a property of this type may be left out.
    const OPTIONAL: bool = false;

    /// The type's specification. Named types declare themselves in `types`.
    fn describe(types: &mut Types) -> Json;
}

/// A struct whose fields are properties.
pub trait DescribeFields {
    /// The struct's doc comment.
    const DOC: &'static str;

    /// Adds its properties.
    fn fields(types: &mut Types, properties: &mut Vec<Property>);
}

/// One property of an object type or a resource.
pub struct Property {
    /// Its name on the wire.
    pub name: &'static str,
    /// Its description.
    pub doc: &'static str,
    /// Its type.
    pub spec: Json,
    /// Whether it must be there.
    pub required: bool,
    /// Whether SDKs take only a plain value for it.
    pub plain: bool,
    /// Whether SDKs ask the engine to replace the resource when it changes.
    pub replace_on_changes: bool,
    /// The value that SDKs send when none is given.
    pub default: Option<Json>,
}

/// One value of an enum.
pub struct Choice<'a> {
    /// The name of the constant in SDKs.
    pub name: &'a str,
    /// The text on the wire.
    pub value: &'a str,
    /// Its description.
    pub doc: &'a str,
    /// Why not to use it, if there is a reason.
    pub deprecated: Option<&'a str>,
}

/// The named types of a package.
pub struct Types {
    package: &'static str,
    pub(crate) declared: Map<Json>,
}

impl Types {
    pub(crate) fn new(package: &'static str) -> Self {
        Self { package, declared: Map::new() }
    }

    fn declare(&mut self, name: &str, build: impl FnOnce(&mut Self) -> Json) -> Json {
        let token = format!("{}:index:{name}", self.package);
        if !self.declared.contains_key(&token) {
            let declaration = build(self);
            self.declared.insert(token.clone(), declaration);
        }
        json!({"$ref": format!("#/types/{token}")})
    }

    /// Declares an object type and refers to it.
    pub fn object<T: DescribeFields>(&mut self, name: &str) -> Json {
        self.declare(name, |types| {
            let (properties, required) = types.properties::<T>();
            json!({"type": "object", "description": T::DOC, "properties": properties, "required": required})
        })
    }

    /// Declares an enum of texts and refers to it.
    pub fn choices(&mut self, name: &str, doc: &str, choices: &[Choice<'_>]) -> Json {
        let value = |choice: &Choice<'_>| {
            let mut value = json!({"name": choice.name, "value": choice.value, "description": choice.doc});
            if let Some(reason) = choice.deprecated {
                value["deprecationMessage"] = reason.into();
            }
            value
        };
        let values: Vec<Json> = choices.iter().map(value).collect();
        self.declare(name, |_| json!({"type": "string", "description": doc, "enum": values}))
    }

    /// Refers to a type or a resource by its address, which may be in another package.
    pub fn external(&mut self, address: impl AsRef<str>) -> Json {
        json!({"$ref": address.as_ref()})
    }

    /// A struct's properties, and the names of those that are required.
    pub(crate) fn properties<T: DescribeFields>(&mut self) -> (Json, Json) {
        let mut properties = Vec::new();
        T::fields(self, &mut properties);
        properties.sort_by_key(|property| property.name);
        let required = properties.iter().filter(|property| property.required).map(|property| property.name).collect();
        (properties.into_iter().map(|property| (property.name, property.into_json())).collect(), required)
    }
}

impl Property {
    fn into_json(self) -> Json {
        let mut spec = self.spec;
        spec["description"] = self.doc.into();
        for (key, set) in [("plain", self.plain), ("replaceOnChanges", self.replace_on_changes)] {
            if set {
                spec[key] = true.into();
            }
        }
        if let Some(default) = self.default {
            spec["default"] = default;
        }
        spec
    }
}

/// The specification of a value that has any of these types.
pub fn one_of(specs: impl IntoIterator<Item = Json>) -> Json {
    json!({"oneOf": specs.into_iter().collect::<Json>()})
}

impl<T: Describe> Describe for Option<T> {
    const OPTIONAL: bool = true;

    fn describe(types: &mut Types) -> Json {
        T::describe(types)
    }
}

impl<T: Describe> Describe for Output<T> {
    const OPTIONAL: bool = T::OPTIONAL;

    fn describe(types: &mut Types) -> Json {
        T::describe(types)
    }
}

impl<T: Describe> Describe for Vec<T> {
    fn describe(types: &mut Types) -> Json {
        json!({"type": "array", "items": T::describe(types)})
    }
}

impl<T: Describe> Describe for Map<T> {
    fn describe(types: &mut Types) -> Json {
        json!({"type": "object", "additionalProperties": T::describe(types)})
    }
}

macro_rules! describe_as {
    ($($type:ty => $spec:tt;)*) => {$(
        impl Describe for $type {
            fn describe(_: &mut Types) -> Json {
                json!($spec)
            }
        }
    )*};
}

describe_as! {
    bool => {"type": "boolean"};
    i64 => {"type": "integer"};
    String => {"type": "string"};
    Json => {"$ref": "pulumi.json#/Any"};
    Value => {"$ref": "pulumi.json#/Any"};
}
