//! The text form of graphs and modules, which parses back, and pictures of graphs.
//!
//! A [`Graph`](crate::Graph) of any level prints its nodes through `Display`. A
//! [`Module`](crate::Module) has [`parse`](crate::Module::parse) and
//! [`to_text`](crate::Module::to_text). The manual page `docs/graph-format.md` defines the format.

mod body;
mod defaults;
mod descriptors;
mod dot;
mod fields;
mod line;
mod module;
mod order;
mod print;

pub use line::{Line, ParseError};

use crate::Operator;

/// The length of the longest text that is parsed.
pub const MAX_BYTES: usize = 64 << 20;

/// A level whose operators can be read. The [`operators!`](crate::operators) macro implements it.
pub trait Parse: Operator {
    /// The name of every operator.
    fn names() -> Vec<&'static str>;

    /// Reads the parameters of the operator of this name, if there is one.
    fn parse(name: &str, line: &mut Line<'_>) -> Result<Option<Self>, ParseError>;
}

/// A parameter of an operator, which reads what its `Debug` writes.
pub trait Field: Sized + std::fmt::Debug {
    /// Reads one.
    fn parse(line: &mut Line<'_>) -> Result<Self, ParseError>;
}
