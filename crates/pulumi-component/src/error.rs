//! Why a component could not be constructed.

/// The result of anything that talks to the engine.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// One fault in one input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InputError {
    /// The input, in Pulumi's notation: `a.b[0]` or `a["x.y"]`.
    pub path: String,
    /// What is wrong, and the fix.
    pub reason: String,
}

/// Why a component could not be constructed. Any of these stops the deployment, so nothing is deleted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The program's inputs are at fault.
    #[error("{}", .0.iter().map(|error| format!("{}: {}", error.path, error.reason)).collect::<Vec<_>>().join("\n"))]
    Inputs(Vec<InputError>),
    /// A call to the engine, or to another provider through it, failed.
    #[error("{0}")]
    Call(String),
    /// The engine is shutting down, and has said why.
    #[error("the deployment was stopped")]
    Stopped,
    /// The request does not follow the protocol.
    #[error("malformed request: {0}")]
    Malformed(String),
    /// The provider has a bug.
    #[error("internal error, which is a bug in the provider: {0}")]
    Internal(String),
}

impl Error {
    /// A fault in the input at `path`.
    pub fn input(path: impl Into<String>, reason: impl Into<String>) -> Self {
        Self::Inputs(vec![InputError { path: path.into(), reason: reason.into() }])
    }
}
