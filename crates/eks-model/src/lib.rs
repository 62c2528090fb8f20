//! What Amazon EKS is, as plain data and pure functions: no async, no I/O and no Pulumi.

pub mod finding;
pub mod text;
