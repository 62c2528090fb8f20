//! The provider service over real connections, against a small engine on loopback.

mod construct;
mod errors;
mod fake;
mod housekeeping;
