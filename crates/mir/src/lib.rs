//! The medium intermediate representation: a control-flow graph of atomic actions.
//!
//! MIR is plain data made from bytecode, so code without source compiles too. Nothing that reads
//! it knows a bytecode version.

#![forbid(unsafe_code)]

mod action;
mod function;

pub use action::{Action, BinaryOp, CompareOp, Conversion, UnaryOp};
pub use function::{After, Function, Handler, Kind, Name, Names, Node, NodeId, Point};
