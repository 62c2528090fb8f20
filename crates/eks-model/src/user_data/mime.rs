//! MIME multipart documents.

/// The content type of a shell script.
pub(super) const SCRIPT: &str = "text/x-shellscript; charset=\"us-ascii\"";

/// One part of a multipart document.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    /// Its content type.
    pub content_type: String,
    /// Its text.
    pub content: String,
}

impl Part {
    /// The content type of nodeadm's configuration.
    pub const NODE_CONFIG: &str = "application/node.eks.aws";

    pub(super) fn new(content_type: &str, content: String) -> Self {
        Self { content_type: content_type.to_owned(), content }
    }

    /// Whether a line of the text would be read as the end of the part.
    pub(super) fn is_cut_by(content: &str, boundary: &str) -> bool {
        content.lines().any(|line| line.strip_prefix("--").is_some_and(|rest| rest.starts_with(boundary)))
    }
}

/// The document, with no line end after its last line. With `guarded`, the boundary gives way to the parts' text.
pub(super) fn document(boundary: &str, parts: &[Part], guarded: bool) -> String {
    let boundary = match guarded && parts.iter().any(|part| Part::is_cut_by(&part.content, boundary)) {
        true => super::unused_marker(boundary, parts.iter().map(|part| part.content.as_str())),
        false => boundary.to_owned(),
    };
    let mut text = format!("MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=\"{boundary}\"\n\n");
    for Part { content_type, content } in parts {
        text += &format!("--{boundary}\nContent-Type: {content_type}\n\n{content}\n");
    }
    format!("{text}--{boundary}--")
}
