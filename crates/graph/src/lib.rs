//! A sea of nodes with value, effect and control edges, for any source language and any target.
//!
//! A [`Graph`] is generic over its [`Operator`]. Each level of a compiler defines one operator
//! enum that embeds the [`Common`] ones, and lowering [copies](copy) a graph into the next level.
//! Only the [`Builder`] threads effect and control. Control never floats, and neither do effects:
//! a [`Cfg`] recovers their blocks, and the scheduler places the pure nodes.

#![forbid(unsafe_code)]

mod builder;
mod cfg;
mod common;
pub mod copy;
mod deoptimization;
mod flow;
mod fold;
mod graph;
pub mod linkage;
mod machine;
mod operator;
pub mod passes;
mod print;
mod schedule;
mod verify;

pub use builder::{Builder, Edge, OpenLoop};
pub use cfg::{BlockData, Cfg};
pub use common::{Common, Exit, FloatBits, Hint};
pub use deoptimization::{Captured, CapturedFrame};
pub use flow::{Block, Flow, Irreducible};
pub use graph::{Graph, Node};
pub use machine::{Access, Comparison, FloatComparison, Machine, Memory};
pub use operator::{AliasSet, Counts, Info, Operator, Properties, Rep};
pub use schedule::Schedule;
pub use verify::VerifyError;
