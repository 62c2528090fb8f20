//! `#[derive(Decode)]`.

use crate::shape::{Body, Field, Shape};
use proc_macro2::TokenStream;
use quote::quote;

pub fn generate(shape: &Shape) -> TokenStream {
    let ident = &shape.ident;
    let (body, extra) = match &shape.body {
        Body::Struct(fields) => (quote!(decoder.object(value)), fields_impl(shape, fields)),
        Body::Enum(variants) => {
            let values = variants.iter().map(|variant| &variant.value);
            let idents = variants.iter().map(|variant| &variant.ident);
            (quote!([#(Self::#idents),*].into_iter().nth(decoder.choice(value, &[#(#values),*])?)), quote!())
        }
    };
    quote! {
        impl ::pulumi_component::Decode for #ident {
            fn decode(value: &::pulumi_component::Value, decoder: &mut ::pulumi_component::Decoder) -> Option<Self> {
                #body
            }
        }
        #extra
    }
}

fn fields_impl(shape: &Shape, fields: &[Field]) -> TokenStream {
    let ident = &shape.ident;
    let idents: Vec<_> = fields.iter().map(|field| &field.ident).collect();
    let reads = fields.iter().map(|Field { name, attributes, .. }| {
        if attributes.flatten {
            quote!(::pulumi_component::DecodeFields::decode_fields(__map, __decoder))
        } else if shape.attributes.lenient {
            quote!(__decoder.field::<Option<_>>(__map, #name).map(Option::unwrap_or_default))
        } else {
            quote!(__decoder.field(__map, #name))
        }
    });
    let names = fields.iter().map(|Field { name, ty, attributes, .. }| match attributes.flatten {
        true => quote!(<#ty as ::pulumi_component::DecodeFields>::names(names);),
        false => quote!(names.push(#name);),
    });
    let lenient = shape.attributes.lenient;
    quote! {
        impl ::pulumi_component::DecodeFields for #ident {
            const LENIENT: bool = #lenient;

            #[allow(unused_variables)]
            fn names(names: &mut Vec<&'static str>) {
                #(#names)*
            }

            fn decode_fields(
                __map: &::pulumi_component::Map<::pulumi_component::Value>,
                __decoder: &mut ::pulumi_component::Decoder,
            ) -> Option<Self> {
                #(let #idents = #reads;)*
                Some(Self { #(#idents: #idents?),* })
            }
        }
    }
}
