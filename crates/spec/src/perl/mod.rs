//! Evaluates the declarative subset of Perl that descriptions use, without running anything.

mod evaluate;
mod literal;
mod syntax;
mod value;

pub(crate) use evaluate::{Variables, evaluate};
pub(crate) use value::{Record, Value};
