//! Why a command could not do its job.

use std::io;
use std::path::Path;

/// What failed and why, with a separate hint.
#[derive(Debug, thiserror::Error)]
#[error("{problem}")]
pub struct Failure {
    /// What failed and why.
    pub problem: String,
    /// What to try.
    pub hint: Option<String>,
}

impl Failure {
    /// A failure with a hint.
    pub fn new(problem: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { problem: problem.into(), hint: Some(hint.into()) }
    }

    /// Turns an I/O error into "cannot VERB PATH: cause".
    pub fn io(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        let what = format!("cannot {verb} {}", path.display());
        move |cause| Self { problem: format!("{what}: {cause}"), hint: None }
    }
}
