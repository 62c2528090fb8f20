//! Errors as gRPC statuses, in the form that the engine prints by property.

use super::proto::{InputPropertiesError, input_properties_error::PropertyError};
use crate::{Error, InputError, Map, Value};
use prost::Message;
use tonic::{Code, Status};

/// `google.rpc.Status`.
#[derive(Message)]
pub struct Details {
    #[prost(int32, tag = "1")]
    pub code: i32,
    #[prost(string, tag = "2")]
    pub message: String,
    #[prost(message, repeated, tag = "3")]
    pub details: Vec<Any>,
}

/// `google.protobuf.Any`.
#[derive(Message)]
pub struct Any {
    #[prost(string, tag = "1")]
    pub type_url: String,
    #[prost(bytes = "vec", tag = "2")]
    pub value: Vec<u8>,
}

/// A status travels in HTTP/2 trailers, which peers cut off at 8 KiB. Base64 adds a third.
const BUDGET: usize = 5_000;

fn clip(text: &str, bytes: usize) -> String {
    let end = (0..=bytes.min(text.len())).rfind(|&end| text.is_char_boundary(end)).unwrap_or_default();
    format!("{}{}", &text[..end], if end < text.len() { "..." } else { "" })
}

/// The inputs that the engine must not print beside their errors, which it does for any path that it can follow.
pub struct Hidden {
    /// The inputs could not be read, so any of them may be secret.
    all: bool,
    secret: Vec<String>,
    long: Vec<String>,
}

impl Hidden {
    pub fn among(inputs: &Map<Value>) -> Self {
        let is_long = |value: &Value| {
            let mut size = 0;
            value.walk(&mut |value| size += value.as_str().map_or(1, str::len));
            size > 300
        };
        let names = |test: fn(&Value) -> bool| inputs.iter().filter(|(_, v)| test(v)).map(|(k, _)| k.clone()).collect();
        Self { all: false, secret: names(Value::has_secret), long: names(is_long) }
    }

    /// The path, in quotes if the engine must not follow it.
    fn guard(&self, path: &str) -> String {
        let input = path.split(['.', '[']).next().unwrap_or_default();
        // A path that starts with a quoted key gives no name here.
        let secret = self.secret.iter().any(|name| name == input || name == path || input.is_empty());
        let hidden = self.all || secret || self.long.iter().any(|name| name == path);
        if hidden { format!("`{path}`") } else { path.to_owned() }
    }
}

pub fn from_error(error: Error, hidden: &Hidden) -> Status {
    match error {
        Error::Inputs(errors) => by_property(&errors, hidden),
        Error::Malformed(_) => Status::invalid_argument(clip(&error.to_string(), BUDGET / 3)),
        Error::Stopped => Status::cancelled(error.to_string()),
        Error::Call(_) | Error::Internal(_) => Status::unknown(clip(&error.to_string(), BUDGET / 3)),
    }
}

fn by_property(errors: &[InputError], hidden: &Hidden) -> Status {
    let mut size = 0;
    let entries = errors.iter().map(|InputError { path, reason }| PropertyError {
        property_path: clip(&hidden.guard(path), 300),
        reason: clip(reason, 1_000),
    });
    let entries: Vec<_> = entries
        .take_while(|entry| {
            size += entry.encoded_len() + 4;
            size <= BUDGET
        })
        .collect();
    let message = match (errors.len(), entries.len()) {
        (1, _) => "one input needs a change".to_owned(),
        (all, shown) if all == shown => format!("{all} inputs need a change"),
        (all, shown) => format!("{all} inputs need a change; these are the first {shown}"),
    };
    let detail = Any {
        type_url: "type.googleapis.com/pulumirpc.InputPropertiesError".to_owned(),
        value: InputPropertiesError { errors: entries }.encode_to_vec(),
    };
    let details = Details { code: Code::InvalidArgument as i32, message: message.clone(), details: vec![detail] };
    Status::with_details(Code::InvalidArgument, message, details.encode_to_vec().into())
}

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        from_error(error, &Hidden { all: true, secret: Vec::new(), long: Vec::new() })
    }
}
