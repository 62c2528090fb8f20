//! The derive macros of `pulumi-component`, which documents them and their `#[pulumi(...)]` attributes.

mod decode;
mod describe;
mod encode;
mod shape;

use proc_macro::TokenStream;
use shape::Shape;

fn expand(input: TokenStream, generate: fn(&Shape) -> proc_macro2::TokenStream) -> TokenStream {
    match syn::parse(input).and_then(Shape::parse) {
        Ok(shape) => generate(&shape).into(),
        Err(error) => error.to_compile_error().into(),
    }
}

/// Reads a struct from an object, or an enum from its text.
#[proc_macro_derive(Decode, attributes(pulumi))]
pub fn derive_decode(input: TokenStream) -> TokenStream {
    expand(input, decode::generate)
}

/// Writes a struct as an object, or an enum as its text.
#[proc_macro_derive(Encode, attributes(pulumi))]
pub fn derive_encode(input: TokenStream) -> TokenStream {
    expand(input, encode::generate)
}

/// Puts a type in the package schema, with its doc comments as descriptions.
#[proc_macro_derive(Describe, attributes(pulumi))]
pub fn derive_describe(input: TokenStream) -> TokenStream {
    expand(input, describe::generate)
}
