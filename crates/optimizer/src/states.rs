//! Reads the frame states of the Python level.
//!
//! Their inputs are the parameters, the other locals, the operand stack, the releases that are
//! still due, and the activation. An inlined frame has instead its address and its function, and
//! then its caller's state. Lowering pairs the innermost releases with the references that are held.

use std::ops::Range;

use pelamis_graph::{Graph, Node, Rep};

use crate::operators::Python;

/// The inputs that list the local slots.
pub(crate) const LOCALS: Range<usize> = 0..2;
/// The inputs that list what no local slot accounts for.
pub(crate) const TEMPORARIES: Range<usize> = 2..5;
pub(crate) const CONTEXT: usize = 3;
const ORIGIN: usize = 4;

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

/// Likewise for one operand, but skips what `other` has in the same place. Neighbouring states
/// have most of their parts in common.
pub(crate) fn visit_differences(
    graph: &Graph<Python>,
    operand: Node,
    other: Option<Node>,
    visit: &mut impl FnMut(Node),
) {
    let parts = |node| (graph.rep(node) == Some(Rep::State)).then(|| graph.operands(node));
    let Some(own) = parts(operand) else { return visit(operand) };
    let others = other.and_then(parts).unwrap_or_default();
    for (index, &part) in own.iter().enumerate() {
        if others.get(index) != Some(&part) {
            visit_differences(graph, part, others.get(index).copied(), visit);
        }
    }
}

/// The local slots of a frame state.
pub(crate) fn locals_of(graph: &Graph<Python>, state: Node) -> impl Iterator<Item = Node> + Clone {
    graph.values(state)[LOCALS].iter().flat_map(|&list| graph.values(list)).copied()
}

/// A frame state, and then those of its callers.
pub(crate) fn frames_of(graph: &Graph<Python>, state: Node) -> impl Iterator<Item = Node> {
    std::iter::successors(Some(state), |&state| graph.frame_state(state))
}

/// The local slots of all those frames.
pub(crate) fn all_locals(graph: &Graph<Python>, state: Node) -> impl Iterator<Item = Node> {
    frames_of(graph, state).flat_map(|state| locals_of(graph, state))
}

/// The address of a frame, if it is that of an inlined call.
pub(crate) fn inlined_frame(graph: &Graph<Python>, state: Node) -> Option<Node> {
    graph.frame_state(state).map(|_| graph.values(graph.values(state)[ORIGIN])[0])
}
