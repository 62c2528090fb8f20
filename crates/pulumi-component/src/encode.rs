//! From Rust types to property values.

use crate::{
    Data, Map, Output, Reference, Result, Value,
    output::{Cell, Source},
};
use futures_util::future::try_join_all;

/// A type that can be written as a property value. Derive it for structs and for enums of plain variants.
pub trait Encode: Data {
    /// The value. `Null` leaves the property out.
    fn encode(&self, encoder: &mut Encoder) -> Value;
}

/// Notes the outputs that were not settled while a value was written.
#[derive(Default)]
pub struct Encoder {
    waiting: Vec<Cell>,
}

impl Encoder {
    /// Waits for every output inside `source`, then writes it.
    pub async fn settle(source: &dyn Encode) -> Result<Value> {
        loop {
            let mut encoder = Self::default();
            let value = source.encode(&mut encoder);
            if encoder.waiting.is_empty() {
                return Ok(value);
            }
            try_join_all(encoder.waiting.into_iter().map(Cell::wait)).await?;
        }
    }

    /// Like [`settle`](Self::settle), for a struct.
    pub(crate) async fn properties(source: &dyn Encode) -> Result<Map<Value>> {
        Ok(match Self::settle(source).await? {
            Value::Map(map) => map,
            _ => Map::new(),
        })
    }

    /// Writes one property, unless it has no value.
    pub fn field(&mut self, map: &mut Map<Value>, name: &str, source: &dyn Encode) {
        let value = source.encode(self);
        if *value.bare() != Value::Null {
            map.insert(name.to_owned(), value);
        }
    }

    /// Writes all properties of another struct.
    pub fn flatten(&mut self, map: &mut Map<Value>, source: &dyn Encode) {
        if let Value::Map(more) = source.encode(self) {
            map.extend(more);
        }
    }
}

impl<T: Encode> Encode for Output<T> {
    fn encode(&self, encoder: &mut Encoder) -> Value {
        let Some(marks) = self.marks() else {
            encoder.waiting.extend(self.cell());
            return Value::Unknown;
        };
        self.now().map_or(Value::Unknown, |value| value.encode(encoder)).marked(marks.clone())
    }
}

impl<T: Encode> Encode for Option<T> {
    fn encode(&self, encoder: &mut Encoder) -> Value {
        self.as_ref().map_or(Value::Null, |value| value.encode(encoder))
    }
}

impl<T: Encode> Encode for Vec<T> {
    fn encode(&self, encoder: &mut Encoder) -> Value {
        Value::List(self.iter().map(|item| item.encode(encoder)).collect())
    }
}

impl<T: Encode> Encode for Map<T> {
    fn encode(&self, encoder: &mut Encoder) -> Value {
        let mut map = Map::new();
        self.iter().for_each(|(key, value)| encoder.field(&mut map, key, value));
        Value::Map(map)
    }
}

impl Encode for serde_json::Value {
    fn encode(&self, encoder: &mut Encoder) -> Value {
        match self {
            Self::Null => Value::Null,
            Self::Bool(flag) => Value::Bool(*flag),
            Self::Number(number) => number.as_f64().map_or(Value::Null, Value::Number),
            Self::String(text) => Value::String(text.clone()),
            Self::Array(items) => items.encode(encoder),
            Self::Object(map) => {
                Value::Map(map.iter().map(|(key, item)| (key.clone(), item.encode(encoder))).collect())
            }
        }
    }
}

macro_rules! encode_as {
    ($($type:ty: $value:ident => $encoded:expr;)*) => {$(
        impl Encode for $type {
            fn encode(&self, _: &mut Encoder) -> Value {
                let $value = self;
                $encoded
            }
        }
    )*};
}

encode_as! {
    (): _nothing => Value::Null;
    bool: flag => Value::Bool(*flag);
    i64: number => Value::Number(*number as f64);
    String: text => Value::String(text.clone());
    &'static str: text => (*text).into();
    Reference: reference => Value::Reference(reference.clone());
    Value: value => value.clone();
}
