//! What is wrong with a description, and where.

use std::fmt;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use crate::limits;

/// An error in a description, or a warning about it. It displays as `file:line:column: cause`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}:{line}:{column}: {problem}", self.file())]
pub struct Diagnostic {
    origin: Arc<Source>,
    severity: Severity,
    line: usize,
    column: usize,
    problem: Problem,
}

impl Diagnostic {
    /// The name that was given to [`read`](crate::read).
    pub fn file(&self) -> &str {
        &self.origin.file
    }

    /// The line, counted from one.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The character in that line, counted from one.
    pub fn column(&self) -> usize {
        self.column
    }

    /// What is wrong.
    pub fn cause(&self) -> &str {
        &self.problem.cause
    }

    /// The known name that is nearest to an unknown one, if any is near.
    pub fn suggestion(&self) -> Option<&str> {
        self.problem.suggestion.as_deref()
    }

    /// A report that starts with `error` or `warning` and quotes the place. It has no final newline.
    pub fn render(&self) -> String {
        let source = self.origin.text();
        let Span { start, end } = self.problem.span;
        let start = source.floor_char_boundary(start);
        let first_line = source[start..].find('\n').map_or(source.len(), |length| start + length);
        let marked = start..source.floor_char_boundary(end).clamp(start, first_line);
        let label = self.suggestion().map(|name| format!("did you mean `{name}`?"));
        let annotation = AnnotationKind::Primary.span(marked).label(label);
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let snippet = Snippet::source(source).path(self.file()).annotation(annotation);
        Renderer::plain().render(&[level.primary_title(self.cause()).element(snippet)])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Severity {
    Error,
    Warning,
}

/// A file, with the text that every [`Span`] refers to.
#[derive(PartialEq, Eq)]
pub(crate) struct Source {
    file: String,
    text: String,
}

impl Source {
    pub(crate) fn new(file: &str, text: &str) -> Arc<Self> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text).replace("\r\n", "\n");
        Arc::new(Self { file: file.into(), text })
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }
}

// The text would bury the rest of a diagnostic.
impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.file.fmt(f)
    }
}

/// A stretch of the source, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Span {
    pub(crate) start: usize,
    pub(crate) end: usize,
}

impl Span {
    pub(crate) fn at(offset: usize) -> Self {
        Self { start: offset, end: offset }
    }
}

/// A [`Diagnostic`] that has no line and column yet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Problem {
    span: Span,
    cause: String,
    suggestion: Option<String>,
}

impl Problem {
    pub(crate) fn new(span: Span, cause: impl Into<String>) -> Self {
        Self { span, cause: cause.into(), suggestion: None }
    }

    /// Suggests whichever of `known` is nearest to `name`, within an edit for every three letters.
    pub(crate) fn suggesting(
        mut self,
        name: &str,
        known: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Self {
        // The distance takes quadratic time, so a hostile file must not choose its size.
        const LONGEST: usize = 40;
        const MOST: usize = 500;
        let lowercase = name.to_lowercase();
        let known = known.into_iter().take(MOST);
        let short = known.filter(|it| it.as_ref().len().max(name.len()) <= LONGEST);
        let rated = short.map(|it| {
            let distance = strsim::osa_distance(&lowercase, &it.as_ref().to_lowercase());
            (distance, it)
        });
        // Any letter is one edit from any other.
        let near =
            rated.filter(|(edits, _)| *edits <= name.len().div_ceil(3) && *edits < name.len());
        self.suggestion = near.min_by_key(|(edits, _)| *edits).map(|(_, it)| it.as_ref().into());
        self
    }

    pub(crate) fn span(&self) -> Span {
        self.span
    }

    pub(crate) fn has_suggestion(&self) -> bool {
        self.suggestion.is_some()
    }

    pub(crate) fn locate(self, source: &Arc<Source>, severity: Severity) -> Diagnostic {
        let before = &source.text[..self.span.start];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        Diagnostic {
            origin: Arc::clone(source),
            severity,
            line: before.matches('\n').count() + 1,
            column: before[line_start..].chars().count() + 1,
            problem: self,
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)?;
        self.suggestion.iter().try_for_each(|name| write!(f, "; did you mean `{name}`?"))
    }
}

/// At most one warning for each place, however many nodes share what is written there.
#[derive(Default)]
pub(crate) struct Warnings(Vec<Problem>);

impl Warnings {
    pub(crate) fn add(&mut self, span: Span, describe: impl FnOnce() -> Problem) {
        if self.0.len() < limits::WARNINGS && self.0.iter().all(|earlier| earlier.span != span) {
            self.0.push(describe());
        }
    }

    pub(crate) fn locate(mut self, source: &Arc<Source>) -> Vec<Diagnostic> {
        self.0.sort_by_key(|problem| problem.span);
        self.0.into_iter().map(|problem| problem.locate(source, Severity::Warning)).collect()
    }
}
