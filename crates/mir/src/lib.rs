//! The medium intermediate representation: a control-flow graph of atomic actions.
//!
//! MIR is plain data made from bytecode, so code without source compiles too. Nothing that reads
//! it knows a bytecode version.
//!
//! [`build`] makes a [`Function`] from [`Bytecode`], [`Function::verify`] checks it, and its
//! `Display` form is a listing.

#![forbid(unsafe_code)]

mod action;
mod build;
mod decode;
mod describe;
mod error;
mod function;
mod listing;
mod verify;

pub use action::{Action, BinaryOp, CompareOp, Constant, Conversion, Special, TypingOp, UnaryOp};
pub use build::build;
pub use decode::Bytecode;
pub use describe::Parameter;
pub use error::Error;
pub use function::{After, Function, Handler, Kind, Name, Names, Node, NodeId, Point};
pub use listing::Line;
pub use verify::VerifyError;
