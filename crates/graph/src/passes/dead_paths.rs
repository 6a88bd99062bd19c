//! Takes the paths that begin at a Dead out of the merges, loops and phis that they reach.
//!
//! Preserves: loop-exit marks, which a copy would lose, so it can come before peeling.
//! Cost: one walk over the graph.

use crate::{Cfg, Common, Graph, Node, Operator, Rep};

/// Leaves nothing that only a Dead leads to.
pub fn remove_dead_paths<O: Operator>(graph: &mut Graph<O>) {
    if !graph.has(|op| op.common() == Some(Common::Dead)) {
        return;
    }
    let cfg = graph.cfg();
    let joins = graph.reachable().into_iter().filter_map(|node| narrowed(graph, &cfg, node));
    for (node, op, inputs) in joins.collect::<Vec<_>>() {
        graph.change(node, op, &inputs);
    }
}

/// What a node that joins paths becomes, if some of them are dead.
fn narrowed<O: Operator>(
    graph: &Graph<O>,
    cfg: &Cfg,
    node: Node,
) -> Option<(Node, Common, Vec<Node>)> {
    use Common::{EffectPhi, End, InductionVariablePhi, Loop, Merge, Phi};
    let op = graph.common(node)?;
    let join = match op {
        End(_) | Merge(_) | Loop(_) => node,
        Phi(..) | EffectPhi(_) | InductionVariablePhi(_) => graph.controls(node)[0],
        _ => return None,
    };
    let paths = graph.controls(join).iter().zip(graph.inputs(node));
    let mut inputs: Vec<Node> =
        paths.filter(|&(&path, _)| !cfg.is_dead(path)).map(|(_, &it)| it).collect();
    if cfg.is_dead(join) || inputs.len() == graph.controls(join).len() {
        return None;
    }
    let count = inputs.len() as u32;
    inputs.extend((join != node).then_some(join));
    let op = match op {
        End(_) => End(count),
        Merge(_) => Merge(count),
        Loop(_) => Loop(count),
        EffectPhi(_) => EffectPhi(count),
        _ => Phi(graph.rep(node).unwrap_or(Rep::Word), count),
    };
    Some((node, op, inputs))
}
