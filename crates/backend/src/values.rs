//! Which values of a graph of target nodes the allocator holds, and what reads them.

use pelamis_graph::{Block, Cfg, Common, Graph, Node, Operator};

use crate::target::TargetNode;

/// The bits of an IntConstant or a FloatConstant.
pub(crate) fn constant_bits<O: Operator>(graph: &Graph<O>, node: Node) -> Option<u64> {
    match graph.common(node)? {
        Common::IntConstant(value) => Some(value as u64),
        Common::FloatConstant(bits) => Some(bits.0),
        _ => None,
    }
}

/// Whether the node is no instruction of its own, but is made again for each user.
pub(crate) fn is_part_of_users<O: TargetNode>(graph: &Graph<O>, node: Node) -> bool {
    match graph.op(node).description() {
        Some(description) => description.is_unallocated(),
        None => constant_bits(graph, node).is_some(),
    }
}

/// The allocated values that a node reads, with those that the making of its flags reads.
pub(crate) fn values_read<O: TargetNode>(
    graph: &Graph<O>,
    node: Node,
) -> impl Iterator<Item = Node> {
    let expanded = graph.values(node).iter().flat_map(|value| {
        if is_part_of_users(graph, *value) {
            graph.values(*value)
        } else {
            std::slice::from_ref(value)
        }
    });
    expanded.copied().filter(|&value| !is_part_of_users(graph, value))
}

/// The values that a block passes to the phis of its successor, in their order.
pub(crate) fn values_passed<O: Operator>(
    graph: &Graph<O>,
    cfg: &Cfg,
    block: Block,
) -> impl Iterator<Item = Node> {
    let (phis, edge) = match cfg[block].successors[..] {
        [to] => (&cfg[to].phis[..], cfg.edge_index(block)),
        _ => (&[][..], 0),
    };
    phis.iter().map(move |&phi| graph.values(phi)[edge])
}
