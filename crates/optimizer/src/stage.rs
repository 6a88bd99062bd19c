//! The graph after a pass, as an observer sees it: of either level, with Python operators unnamed.

use pelamis_graph::{Exit, Graph, Machine, Operator};

use crate::operators::Python;

/// A graph of some level.
#[derive(Clone, Copy)]
pub struct Stage<'a>(AnyGraph<'a>);

#[derive(Clone, Copy)]
enum AnyGraph<'a> {
    Python(&'a Graph<Python>),
    Machine(&'a Graph<Machine>),
}

/// Reads graphs of every level.
pub trait Inspector {
    /// Reads one, given a way to find the exit of each operator.
    fn inspect<O: Operator>(self, graph: &Graph<O>, exit_of: fn(O) -> Option<Exit>);
}

impl Stage<'_> {
    /// Has the graph read.
    pub fn show_to(self, inspector: impl Inspector) {
        match self.0 {
            AnyGraph::Python(graph) => inspector.inspect(graph, Python::exit),
            AnyGraph::Machine(graph) => inspector.inspect(graph, Machine::exit),
        }
    }
}

/// The operators of which the pipeline makes graphs.
pub(crate) trait Level: Operator {
    fn stage(graph: &Graph<Self>) -> Stage<'_>;
}

impl Level for Python {
    fn stage(graph: &Graph<Self>) -> Stage<'_> {
        Stage(AnyGraph::Python(graph))
    }
}

impl Level for Machine {
    fn stage(graph: &Graph<Self>) -> Stage<'_> {
        Stage(AnyGraph::Machine(graph))
    }
}
