//! The resources and functions of the `aws` provider that the components use, with only the fields that they send.

pub mod autoscaling;
pub mod ec2;
pub mod eks;
pub mod iam;
pub mod lookups;
pub mod services;

use crate::inputs::Maybe;
use pulumi_component::{Encode, Resource};

/// The version of the `aws` plugin that children ask for.
pub const VERSION: &str = "7.25.0";

/// The address of one of the provider's object types.
pub fn type_address(module: &str, name: &str) -> String {
    format!("/aws/v{VERSION}/schema.json#/types/aws:{module}%2F{name}:{name}")
}

/// Gives structs their resource types.
macro_rules! resources {
    ($($name:ident: $token:literal;)*) => {$(
        impl pulumi_component::Resource for $name {
            const TYPE: &str = $token;
            const VERSION: &str = super::VERSION;
        }
    )*};
}
use resources;

/// A provider's settings travel as text: JSON, where their type is not text.
#[derive(Encode)]
pub struct Provider {
    pub region: Maybe<String>,
    pub profile: Maybe<String>,
    pub assume_roles: Maybe<String>,
    pub skip_credentials_validation: &'static str,
    pub skip_region_validation: &'static str,
}

impl Resource for Provider {
    const TYPE: &str = "pulumi:providers:aws";
    const VERSION: &str = VERSION;
    const SECRET_OUTPUTS: &[&str] = &["accessKey", "secretKey", "token"];
}
