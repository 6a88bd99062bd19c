//! Reads node descriptions and generates Rust from them.
//!
//! A description is a Perl file that assigns `$arch`, `%reg_classes`, `%emit_templates` and
//! `%nodes`. Any such file, libFirm's included, is evaluated to plain data without running it. One
//! that holds Rust is also checked and turned into the source of a target's operators. Nothing
//! here knows an instruction set: the fields of an `encode` and the expressions of
//! `%emit_templates` are calls into the target's own code.
//!
//! ```
//! let report = pelamis_spec::read("a.spec", "%nodes = (Add => { arity => 2, latancy => 1 });");
//! assert_eq!(report.warnings[0].suggestion(), Some("latency"));
//! assert_eq!(report.outcome?.node_count, 1);
//! # Ok::<(), pelamis_spec::Diagnostic>(())
//! ```

#![forbid(unsafe_code)]

mod check;
mod diagnostic;
mod generate;
mod limits;
mod perl;
mod spelling;

pub use diagnostic::Diagnostic;
pub use limits::MAX_BYTES;

use check::Spec;
use diagnostic::{Problem, Severity, Source, Warnings};

/// What [`read`] found.
#[derive(Debug)]
#[must_use]
#[non_exhaustive]
pub struct Report {
    /// What Perl would let pass but is probably a mistake, in the order of the file. A warning
    /// often explains the error, so show these first.
    pub warnings: Vec<Diagnostic>,
    /// The description, or the first error in it.
    pub outcome: Result<Description, Diagnostic>,
}

/// A description without errors.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Description {
    /// How many entries `%nodes` has.
    pub node_count: usize,
    /// `%nodes` as indented JSON with sorted keys and a final newline. Every scalar is a string,
    /// `undef` is `null`, and a subroutine is `"<code>"`.
    pub json: String,
    /// Source for a target to `include!`. `None` if no register class has the mode `Word`, `Float`
    /// or `Vector`: such a description is taken to hold C for libFirm, and is only evaluated.
    pub rust: Option<String>,
}

/// Evaluates and checks a description. `file` only names it in diagnostics.
///
/// A byte-order mark and the carriage returns of CRLF are ignored, even within strings.
pub fn read(file: &str, text: &str) -> Report {
    let source = Source::new(file, text);
    let mut warnings = Warnings::default();
    let outcome = describe(source.text(), &mut warnings);
    Report {
        warnings: warnings.locate(&source),
        outcome: outcome.map_err(|problem| problem.locate(&source, Severity::Error)),
    }
}

fn describe(text: &str, warnings: &mut Warnings) -> Result<Description, Problem> {
    let variables = perl::evaluate(text, warnings)?;
    let nodes = variables.require("%nodes")?;
    for (_, node) in nodes.entries()? {
        node.entries()?;
    }
    spelling::check(&variables, warnings);
    let generate = || limits::with_deep_stack(|| generate::source(&Spec::check(&variables)?));
    let rust = spelling::holds_rust(&variables).then(generate).transpose()?;
    let json = format!("{:#}\n", nodes.to_json());
    Ok(Description { node_count: nodes.entries()?.len(), json, rust })
}
