//! Reads node descriptions and generates Rust from them.
//!
//! A description is a Perl file that assigns `$arch`, `%reg_classes`, `%emit_templates` and
//! `%nodes`. It is parsed, evaluated to plain data, checked into a [`Spec`], and turned into the
//! source of one target's operators. Nothing here knows an instruction set: the fields of an
//! `encode` and the expressions of `%emit_templates` are calls into the target's own code.

#![forbid(unsafe_code)]

mod error;
mod generate;
mod node;
mod output;
mod registers;
mod syntax;
mod value;

pub use error::Error;

use error::Problem;
use node::NodeSpec;
use output::Templates;
use registers::RegisterClass;

/// A checked description of a target's registers and nodes.
pub struct Spec {
    /// The name of the operator enum.
    arch: syn::Ident,
    classes: Vec<RegisterClass>,
    nodes: Vec<NodeSpec>,
}

impl Spec {
    /// Reads and checks a description.
    pub fn parse(source: &str) -> Result<Self, Error> {
        Self::read(source).map_err(|problem| problem.locate(source))
    }

    /// Rust source for the target to `include!`.
    pub fn generate(&self) -> String {
        generate::source(self)
    }

    fn read(source: &str) -> Result<Self, Problem> {
        let variables = value::evaluate(syntax::parse(source)?)?;
        let required = |name: &str| {
            let missing = || Problem::new(source.len(), format!("`{name}` is never assigned"));
            variables.get(name).ok_or_else(missing)
        };
        let arch = required("$arch")?.rust("an identifier")?;
        let classes = registers::read_classes(required("%reg_classes")?)?;
        let templates = Templates::read(variables.get("%emit_templates"))?;
        let nodes = required("%nodes")?.entries()?.iter();
        let nodes = nodes.map(|(name, body)| NodeSpec::read(name, body, &classes, &templates));
        Ok(Self { arch, nodes: nodes.collect::<Result<_, _>>()?, classes })
    }
}
