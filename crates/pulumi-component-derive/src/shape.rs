//! A type's declaration, reduced to what the three macros need.

use syn::{Attribute, Data, DeriveInput, Expr, ExprLit, Ident, Lit, LitStr, Meta, Result, Type};

pub struct Shape {
    pub ident: Ident,
    pub attributes: Attributes,
    pub body: Body,
}

pub enum Body {
    Struct(Vec<Field>),
    Enum(Vec<Variant>),
}

pub struct Field {
    pub ident: Ident,
    pub ty: Type,
    /// The name on the wire.
    pub name: String,
    pub attributes: Attributes,
}

pub struct Variant {
    pub ident: Ident,
    /// The text on the wire.
    pub value: String,
    pub attributes: Attributes,
}

#[derive(Default)]
pub struct Attributes {
    pub doc: String,
    pub rename: Option<String>,
    pub token: Option<String>,
    pub external: Option<Expr>,
    pub schema: Option<Type>,
    pub default: Option<Lit>,
    pub deprecated: Option<String>,
    pub also: Option<String>,
    pub flatten: bool,
    pub plain: bool,
    pub required: bool,
    pub lenient: bool,
    pub replace_on_changes: bool,
}

impl Shape {
    pub fn parse(input: DeriveInput) -> Result<Self> {
        let body = match input.data {
            Data::Struct(data) => Body::Struct(data.fields.into_iter().map(Field::parse).collect::<Result<_>>()?),
            Data::Enum(data) => Body::Enum(data.variants.into_iter().map(Variant::parse).collect::<Result<_>>()?),
            Data::Union(_) => return Err(syn::Error::new_spanned(input.ident, "expected a struct or an enum")),
        };
        Ok(Self { ident: input.ident, attributes: Attributes::parse(&input.attrs)?, body })
    }
}

impl Field {
    fn parse(field: syn::Field) -> Result<Self> {
        let attributes = Attributes::parse(&field.attrs)?;
        let ident = field.ident.ok_or_else(|| syn::Error::new_spanned(&field.ty, "fields need names"))?;
        let name = attributes.rename.clone().unwrap_or_else(|| camel_case(&ident.to_string()));
        Ok(Self { ident, ty: field.ty, name, attributes })
    }
}

impl Variant {
    fn parse(variant: syn::Variant) -> Result<Self> {
        let attributes = Attributes::parse(&variant.attrs)?;
        let value = attributes.rename.clone().unwrap_or_else(|| variant.ident.to_string());
        Ok(Self { ident: variant.ident, value, attributes })
    }
}

impl Attributes {
    fn parse(attributes: &[Attribute]) -> Result<Self> {
        let mut parsed = Self::default();
        let mut lines = Vec::new();
        for attribute in attributes {
            if let Meta::NameValue(pair) = &attribute.meta
                && pair.path.is_ident("doc")
                && let Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) = &pair.value
            {
                lines.push(line.value().trim().to_owned());
            } else if attribute.path().is_ident("pulumi") {
                attribute.parse_nested_meta(|meta| {
                    let text = || Ok::<_, syn::Error>(Some(meta.value()?.parse::<LitStr>()?.value()));
                    match meta.path.require_ident()?.to_string().as_str() {
                        "rename" => parsed.rename = text()?,
                        "token" => parsed.token = text()?,
                        "deprecated" => parsed.deprecated = text()?,
                        "also" => parsed.also = text()?,
                        "external" => parsed.external = Some(meta.value()?.parse()?),
                        "schema" => parsed.schema = Some(meta.value()?.parse()?),
                        "default" => parsed.default = Some(meta.value()?.parse()?),
                        "flatten" => parsed.flatten = true,
                        "plain" => parsed.plain = true,
                        "required" => parsed.required = true,
                        "lenient" => parsed.lenient = true,
                        "replace_on_changes" => parsed.replace_on_changes = true,
                        _ => return Err(meta.error("unknown attribute")),
                    }
                    Ok(())
                })?;
            }
        }
        let paragraphs: Vec<String> = lines.split(String::is_empty).map(|lines| lines.join(" ")).collect();
        parsed.doc = paragraphs.join("\n\n");
        Ok(parsed)
    }
}

fn camel_case(snake: &str) -> String {
    let mut words = snake.trim_start_matches("r#").split('_');
    let mut name = words.next().unwrap_or_default().to_owned();
    for word in words {
        let mut letters = word.chars();
        name.extend(letters.next().map(|first| first.to_ascii_uppercase()));
        name.extend(letters);
    }
    name
}
