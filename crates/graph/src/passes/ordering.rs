//! What getting past a check or a branch says about the order of two words.

use crate::{Common, Comparison, EmbedsMachine, Graph, Machine, Node};

/// `low < high` or `low <= high`.
#[derive(Clone, Copy)]
pub(super) struct Ordering {
    pub(super) low: Node,
    pub(super) high: Node,
    pub(super) is_strict: bool,
    pub(super) is_signed: bool,
}

/// The condition that a check or the side of a branch has tested, and how it came out.
pub(super) fn established<O: EmbedsMachine>(graph: &Graph<O>, node: Node) -> Option<(Node, bool)> {
    match graph.common(node)? {
        side @ (Common::IfTrue | Common::IfFalse) => {
            let fork = graph.controls(node)[0];
            graph.common(fork).map(|_| (graph.values(fork)[0], side == Common::IfTrue))
        }
        check => check.requires().map(|truth| (graph.values(node)[0], truth)),
    }
}

/// What it says of two values that `condition` came out as `truth`.
pub(super) fn ordering<O: EmbedsMachine>(
    graph: &Graph<O>,
    condition: Node,
    truth: bool,
) -> Option<Ordering> {
    let Machine::Compare(comparison) = graph.op(condition).machine()? else { return None };
    let (is_strict, is_signed) = match comparison {
        Comparison::Less => (true, true),
        Comparison::LessEqual => (false, true),
        Comparison::Below => (true, false),
        Comparison::BelowEqual => (false, false),
        Comparison::Equal | Comparison::NotEqual => return None,
    };
    let [low, high] = [!truth, truth].map(|second| graph.values(condition)[usize::from(second)]);
    Some(Ordering { low, high, is_strict: is_strict == truth, is_signed })
}
