//! Finds the Checkpoint through which each Require leaves.
//!
//! A Checkpoint is in force until something observable is written, a loop begins, or its path
//! meets one with another. Up to then the interpreter can start over from it unnoticed.

use cranelift_entity::EntityRef;

use crate::{Cfg, Common, Graph, Node, Observability, Operator, Properties};

/// Each Require with the Checkpoint in force, or else the first that has none.
pub(crate) fn checkpoints_in_force<O: Operator>(
    graph: &Graph<O>,
    cfg: &Cfg,
) -> Result<Vec<(Node, Node)>, Node> {
    let mut found = Vec::new();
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
                Some(Common::Require(_)) => found.push((node, in_force.ok_or(node)?)),
                Some(Common::BeginRegion(kind)) => is_hidden = kind == Observability::Unobservable,
                Some(Common::FinishRegion(_)) => is_hidden = false,
                _ if !is_hidden && writes(graph.op(node)) => in_force = None,
                _ => {}
            }
        }
        at_end[block.index()] = in_force;
    }
    Ok(found)
}

fn writes(op: impl Operator) -> bool {
    let info = op.info();
    !info.writes.is_empty()
        || (op.descriptor().is_some() && !info.properties.contains(Properties::NO_WRITE))
}
