//! Gives each Require the frame state of the Checkpoint in force, and dissolves regions.
//!
//! A Checkpoint is in force until something observable is written, a loop begins, or its path
//! meets one with another. Up to then the interpreter can start over from it unnoticed.
//!
//! Ensures: no Checkpoint, Require or region. Cost: one walk over the graph.

use cranelift_entity::EntityRef;

use crate::{Cfg, Common, Graph, Node, Observability, Operator, Properties, Safety};

/// Turns each Require into a DeoptimizeUnless.
pub fn resolve_checkpoints<O: Operator>(graph: &mut Graph<O>) {
    if !graph.has(is_marker) {
        return;
    }
    let borrowed = borrowed_checkpoints(graph, &graph.cfg()).expect("the graph was verified");
    for (check, checkpoint) in borrowed {
        let Some(Common::Require(exit)) = graph.common(check) else { continue };
        let mut inputs = graph.inputs(check).to_vec();
        inputs.insert(1, graph.inputs(checkpoint)[0]);
        graph.change(check, Common::DeoptimizeUnless(exit, Safety::Plain), &inputs);
    }
    let markers = graph.reachable().into_iter().filter(|&node| is_marker(graph.op(node)));
    let published = markers.map(|node| (node, graph.values(node).first().copied()));
    graph.bypass(&published.collect::<Vec<_>>());
}

fn is_marker(op: impl Operator) -> bool {
    use Common::{BeginRegion, Checkpoint, FinishRegion};
    matches!(op.common(), Some(Checkpoint | BeginRegion(_) | FinishRegion(_)))
}

/// Each Require with the Checkpoint in force, or else the first that has none.
pub(crate) fn borrowed_checkpoints<O: Operator>(
    graph: &Graph<O>,
    cfg: &Cfg,
) -> Result<Vec<(Node, Node)>, Node> {
    let mut borrowed = Vec::new();
    let mut at_end: Vec<Option<Node>> = vec![None; cfg.blocks().len()];
    for block in cfg.blocks() {
        // A back edge comes from a block that has none yet.
        let mut arriving = cfg[block].predecessors.iter().map(|from| at_end[from.index()]);
        let first = arriving.next().flatten();
        let mut in_force = first.filter(|_| arriving.all(|other| other == first));
        let mut is_hidden = false;
        for &node in &cfg[block].effects {
            match graph.common(node) {
                Some(Common::Checkpoint) => in_force = Some(node),
                Some(Common::Require(_)) => borrowed.push((node, in_force.ok_or(node)?)),
                Some(Common::BeginRegion(kind)) => is_hidden = kind == Observability::Unobservable,
                Some(Common::FinishRegion(_)) => is_hidden = false,
                _ if !is_hidden && writes(graph.op(node)) => in_force = None,
                _ => {}
            }
        }
        at_end[block.index()] = in_force;
    }
    Ok(borrowed)
}

fn writes(op: impl Operator) -> bool {
    let info = op.info();
    !info.writes.is_empty()
        || (op.descriptor().is_some() && !info.properties.contains(Properties::NO_WRITE))
}
