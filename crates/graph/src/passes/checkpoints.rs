//! Gives each Require the frame state of the Checkpoint in force, and dissolves regions.
//!
//! Ensures: no Checkpoint, Require or region. Cost: one walk over the graph.

use crate::checkpoint::checkpoints_in_force;
use crate::{Common, Graph, Operator, Safety};

/// Turns each Require into a DeoptimizeUnless.
pub fn resolve_checkpoints<O: Operator>(graph: &mut Graph<O>) {
    if !graph.has(is_marker) {
        return;
    }
    let in_force = checkpoints_in_force(graph, &graph.cfg()).expect("the graph was verified");
    for (check, checkpoint) in in_force {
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
