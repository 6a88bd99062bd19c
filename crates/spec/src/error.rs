//! What is wrong with a description, and where.

/// A mistake in a description.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{line}:{column}: {cause}")]
pub struct Error {
    /// The line, counted from one.
    pub line: usize,
    /// The character in that line, counted from one.
    pub column: usize,
    /// What is wrong.
    pub cause: String,
}

/// An [`Error`] whose place is still a byte offset.
pub(crate) struct Problem {
    offset: usize,
    cause: String,
}

impl Problem {
    pub(crate) fn new(offset: usize, cause: impl Into<String>) -> Self {
        Self { offset, cause: cause.into() }
    }

    pub(crate) fn locate(self, source: &str) -> Error {
        let before = &source[..self.offset];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        Error {
            line: before.matches('\n').count() + 1,
            column: before[line_start..].chars().count() + 1,
            cause: self.cause,
        }
    }
}
