//! `#[derive(Encode)]`.

use crate::shape::{Body, Field, Shape};
use proc_macro2::TokenStream;
use quote::quote;

pub fn generate(shape: &Shape) -> TokenStream {
    let ident = &shape.ident;
    let (body, extra) = match &shape.body {
        Body::Struct(fields) => {
            let writes = fields.iter().map(|Field { ident, name, attributes, .. }| match attributes.flatten {
                true => quote!(encoder.flatten(&mut map, &self.#ident);),
                false => quote!(encoder.field(&mut map, #name, &self.#ident);),
            });
            let body = quote! {
                #[allow(unused_mut)]
                let mut map = ::pulumi_component::Map::new();
                #(#writes)*
                ::pulumi_component::Value::Map(map)
            };
            (body, quote!())
        }
        Body::Enum(variants) => {
            let values = variants.iter().map(|variant| &variant.value);
            let idents = variants.iter().map(|variant| &variant.ident);
            let text = quote! {
                impl #ident {
                    /// The text that stands for this choice.
                    pub fn as_str(&self) -> &'static str {
                        match self { #(Self::#idents => #values),* }
                    }
                }
            };
            (quote!(self.as_str().into()), text)
        }
    };
    quote! {
        impl ::pulumi_component::Encode for #ident {
            #[allow(unused_variables)]
            fn encode(&self, encoder: &mut ::pulumi_component::Encoder) -> ::pulumi_component::Value {
                #body
            }
        }
        #extra
    }
}
