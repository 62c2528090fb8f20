//! What Amazon EKS is, as plain data and pure functions: no async, no I/O and no Pulumi.

pub mod arn;
pub mod authentication;
pub mod edition;
pub mod finding;
pub mod iam;
pub mod image;
pub mod instance;
pub mod rules;
pub mod suggest;
pub mod text;
pub mod version;
