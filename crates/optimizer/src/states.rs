//! Reads the frame states of the Python level.
//!
//! Their inputs are the parameters, the other locals, the operand stack, the releases that are
//! still due, and the activation. Lowering pairs the releases with the references that are held.

use std::ops::Range;

use pelamis_graph::{Graph, Node, Rep};

use crate::operators::Python;

/// The inputs that list the local slots.
pub(crate) const LOCALS: Range<usize> = 0..2;
/// The inputs that list what no local slot accounts for.
pub(crate) const TEMPORARIES: Range<usize> = 2..4;
pub(crate) const CONTEXT: usize = 3;

/// Visits the values among `operands`, looking inside states.
pub(crate) fn visit_values(graph: &Graph<Python>, operands: &[Node], visit: &mut impl FnMut(Node)) {
    for &operand in operands {
        if graph.rep(operand) == Some(Rep::State) {
            visit_values(graph, graph.operands(operand), visit);
        } else {
            visit(operand);
        }
    }
}

/// The local slots of a frame state.
pub(crate) fn locals_of(graph: &Graph<Python>, state: Node) -> impl Iterator<Item = Node> + Clone {
    graph.values(state)[LOCALS].iter().flat_map(|&list| graph.values(list)).copied()
}
