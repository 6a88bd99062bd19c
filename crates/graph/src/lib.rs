//! A sea of nodes with value, effect and control edges, for any source language and any target.
//!
//! A [`Graph`] is generic over its [`Operator`]. Each level of a compiler defines one operator
//! enum that embeds the [`Common`] ones, and lowering [copies](copy) a graph into the next level.
//! Only the [`Builder`] threads effect and control. Control never floats, and neither do effects:
//! a [`Cfg`] recovers their blocks, and the scheduler places the pure nodes.
//!
//! A [`Module`] of [`Machine`] operators can be [optimized](passes::optimize), read and written as
//! [`text`], run by the [`Evaluator`], and compiled by the `pelamis-backend` crate.

#![forbid(unsafe_code)]

mod builder;
mod cfg;
mod checkpoint;
mod common;
pub mod copy;
mod deoptimization;
mod evaluate;
mod flow;
mod fold;
mod graph;
mod intern;
pub mod linkage;
mod machine;
mod module;
mod operator;
pub mod passes;
pub mod runtime;
mod schedule;
mod state;
mod table;
pub mod text;
mod vector;
mod verify;

pub use builder::{Builder, Edge, LoopEntry, OpenLoop};
pub use cfg::{BlockData, Cfg};
pub use common::{Common, FloatBits, Hint, Observability, Safety};
pub use deoptimization::{Captured, CapturedFrame, StateReader};
pub use evaluate::{EvaluationError, Evaluator};
pub use flow::{Block, Flow, Irreducible};
pub use graph::{Graph, Node, SourcePosition};
pub use intern::Symbol;
pub use machine::{Access, Comparison, EmbedsMachine, FloatComparison, Machine, Memory};
pub use module::{Datum, Module, ModuleError};
pub use operator::{AliasSet, Counts, Drawing, Info, Operator, Properties, Rep};
pub use schedule::Schedule;
pub use state::{Arguments, Combine, Exit, ExitKind, Mask, Types, ValueType};
pub use vector::{Lanes, Lanewise, LanewiseUnary};
pub use verify::VerifyError;
