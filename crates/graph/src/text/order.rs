//! The order in which nodes are printed: block by block, each floating node just before its first
//! use. It depends on the graph's shape alone, so equal graphs print alike.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use crate::{Cfg, Common, Graph, Node, Operator};

struct Order<'a, O> {
    graph: &'a Graph<O>,
    seen: SecondaryMap<Node, bool>,
    nodes: Vec<Node>,
}

/// Every node that End reaches, Start first and End last, and the heads of the cold blocks.
pub(super) fn order<O: Operator>(graph: &Graph<O>) -> (Vec<Node>, Vec<Node>) {
    let reachable = graph.reachable();
    let mut order = Order { graph, seen: SecondaryMap::new(), nodes: Vec::new() };
    order.visit(graph.start());
    let mut cold = Vec::new();
    // A graph that is too broken to have blocks is still printed, in the order of its edges.
    if let Ok(cfg) = graph.verify_shape(&reachable) {
        order.visit_blocks(&cfg, &reachable);
        cold.extend(cfg.blocks().filter(|&block| cfg[block].cold).map(|block| cfg[block].head));
    }
    graph.inputs(graph.end()).iter().for_each(|&ending| order.visit(ending));
    let mut next = 0;
    while let Some(&node) = order.nodes.get(next) {
        graph.inputs(node).iter().for_each(|&input| order.visit(input));
        next += 1;
    }
    order.visit(graph.end());
    (order.nodes, cold)
}

impl<O: Operator> Order<'_, O> {
    fn visit_blocks(&mut self, cfg: &Cfg, reachable: &[Node]) {
        let graph = self.graph;
        let mut attached: FxHashMap<Node, Vec<Node>> = FxHashMap::default();
        for &node in reachable {
            if graph.common(node).is_some_and(|op| is_merged(op) || op == Common::Terminate) {
                attached.entry(graph.controls(node)[0]).or_default().push(node);
            }
        }
        let rank =
            |node| (graph.effects(node).is_empty(), graph.common(node) == Some(Common::Terminate));
        attached.values_mut().for_each(|nodes| nodes.sort_by_key(|&node| (rank(node), node)));
        let attached_to = |block| attached.get(&cfg[block].head).into_iter().flatten().copied();

        for block in cfg.blocks() {
            let data = &cfg[block];
            let fixed = data.effects.iter().chain(&data.terminator).copied();
            [data.head]
                .into_iter()
                .chain(attached_to(block))
                .chain(fixed)
                .for_each(|it| self.visit(it));
            if let [to] = data.successors[..] {
                let edge = cfg.edge_index(block);
                self.visit(graph.controls(cfg[to].head)[edge]);
                for phi in attached_to(to) {
                    graph.values(phi).get(edge).into_iter().for_each(|&value| self.visit(value));
                }
            }
        }
    }

    /// Lists a node after its inputs. Those of merges and phis, which may come later, must wait.
    fn visit(&mut self, root: Node) {
        let mut stack = vec![(root, false)];
        while let Some((node, inputs_done)) = stack.pop() {
            if inputs_done {
                self.nodes.push(node);
            } else if !std::mem::replace(&mut self.seen[node], true) {
                let inputs = match self.graph.common(node) {
                    Some(Common::Loop(_)) => &[],
                    Some(op) if is_merged(op) => self.graph.controls(node),
                    _ => self.graph.inputs(node),
                };
                let (operands, chains) =
                    inputs.split_at(inputs.len().min(self.graph.operands(node).len()));
                stack.push((node, true));
                stack.extend(operands.iter().rev().chain(chains).map(|&input| (input, false)));
            }
        }
    }
}

fn is_merged(op: Common) -> bool {
    op.is_phi() || matches!(op, Common::EffectPhi(_))
}
