//! An input file, and the errors that point into it.

use std::fmt::{self, Display};
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use pelamis_backend::host_abi;
use pelamis_graph::{Graph, Machine, Module, Symbol};

/// An error, as it is shown.
pub(crate) struct Failure(String);

impl Failure {
    pub(crate) fn at(path: &Path, cause: impl Display) -> Self {
        Self(format!("error: {}: {cause}", path.display()))
    }

    fn quoting(path: &Path, text: &str, span: Range<usize>, cause: &str) -> Self {
        let snippet = Snippet::source(text).path(path.to_string_lossy());
        let snippet = snippet.annotation(AnnotationKind::Primary.span(span));
        Self(Renderer::plain().render(&[Level::ERROR.primary_title(cause).element(snippet)]))
    }
}

impl From<pelamis_spec::Diagnostic> for Failure {
    fn from(error: pelamis_spec::Diagnostic) -> Self {
        Self(error.render())
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

pub(crate) struct Source {
    path: PathBuf,
    text: String,
}

impl Source {
    /// Reads no further than it takes to refuse a file of over `limit` bytes.
    pub(crate) fn read(path: &Path, limit: usize) -> Result<Self, Failure> {
        let mut bytes = Vec::new();
        let read =
            File::open(path).and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes));
        if read.map_err(|error| Failure::at(path, error))? > limit {
            return Err(Failure::at(
                path,
                format!("the file is over the limit of {} MiB", limit >> 20),
            ));
        }
        let text = String::from_utf8(bytes).map_err(|error| {
            let (text, first) =
                (String::from_utf8_lossy(error.as_bytes()), error.utf8_error().valid_up_to());
            Failure::quoting(path, &text, first..first, "the file is not UTF-8")
        })?;
        // A byte-order mark takes no column.
        Ok(Self { path: path.into(), text: text.trim_start_matches('\u{feff}').into() })
    }

    /// Its path, as it was given.
    pub(crate) fn name(&self) -> String {
        self.path.display().to_string()
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn module(&self) -> Result<Module<Machine>, Failure> {
        Module::parse(&self.text, host_abi()).map_err(|error| {
            Failure::quoting(&self.path, &self.text, error.span(), &error.to_string())
        })
    }

    pub(crate) fn description(&self) -> pelamis_spec::Report {
        pelamis_spec::read(&self.path.to_string_lossy(), &self.text)
    }

    /// An error that no one line is to blame for.
    pub(crate) fn failure(&self, cause: impl Display) -> Failure {
        Failure::at(&self.path, cause)
    }

    pub(crate) fn function<'a>(
        &self,
        module: &'a Module<Machine>,
        name: &str,
    ) -> Result<(Symbol, &'a Graph<Machine>), Failure> {
        let nearest =
            module.functions.iter().min_by_key(|(it, _)| strsim::osa_distance(it.as_str(), name));
        match nearest {
            Some((found, graph)) if found.as_str() == name => Ok((*found, graph)),
            Some((other, _)) => Err(self.failure(format!(
                "no function is named `{name}`; did you mean `--function {other}`?"
            ))),
            None => Err(self.failure("the file defines no function")),
        }
    }
}
