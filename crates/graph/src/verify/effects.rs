//! The invariants of the effect chain.
//!
//! - Each effect follows the last effect on its path, so none is skipped or lost.
//! - Paths with different effects meet in one EffectPhi.
//! - A region is closed in the block that opened it, and nothing in it can leave or allocate.
//! - Each Require has a Checkpoint in force.

use cranelift_entity::{EntityRef, SecondaryMap};

use super::Verdict;
use crate::checkpoint::checkpoints_in_force;
use crate::linkage::Flags;
use crate::{Block, Cfg, Common, Graph, Node, Operator};

const OUT_OF_ORDER: &str = "does not follow the last effect on its path";

impl<O: Operator> Graph<O> {
    pub(super) fn verify_effects(&self, nodes: &[Node], cfg: &Cfg) -> Verdict {
        let block_at = |node| cfg.block_of(self.controls(node)[0]);
        let mut phis = SecondaryMap::<Block, Option<Node>>::new();
        for &node in nodes {
            if let (Some(Common::EffectPhi(_)), Some(block)) =
                (self.common(node), self.controls(node).first().and_then(|_| block_at(node)))
            {
                self.require(phis[block].replace(node).is_none(), node, "is a second EffectPhi")?;
            }
        }

        // The effects with which each block starts and ends.
        let mut spans: Vec<(Node, Node)> = Vec::with_capacity(cfg.blocks().len());
        let mut chained = SecondaryMap::<Node, bool>::with_capacity(self.node_count());
        for block in cfg.blocks() {
            let data = &cfg[block];
            let inherited = data.predecessors.first().map(|from| spans[from.index()].1);
            if let Some(Common::IfSuccess | Common::IfException) = self.common(data.head) {
                let follows_call = self.inputs(data.head).iter().all(|&it| Some(it) == inherited);
                self.require(follows_call, data.head, "must come right after its call")?;
            }
            let own = (self.op(data.head).info().outputs.effects > 0).then_some(data.head);
            let first = own.or(phis[block]).or(inherited).expect("only Start has no predecessor");
            let mut last = first;
            chained[first] = true;
            for &node in &data.effects {
                self.require(self.effects(node) == [last], node, OUT_OF_ORDER)?;
                (last, chained[node]) = (node, true);
            }
            if let Some(node) = data.terminator {
                self.require(self.effects(node).iter().all(|&it| it == last), node, OUT_OF_ORDER)?;
            }
            spans.push((first, last));
            self.verify_regions(&data.effects)?;
        }

        for block in cfg.blocks().filter(|&block| self.effects(cfg[block].head).is_empty()) {
            for &from in &cfg[block].predecessors {
                let arriving = spans[from.index()].1;
                match phis[block] {
                    Some(phi) => {
                        let follows = self.effects(phi)[cfg.edge_index(from)] == arriving;
                        self.require(follows, phi, OUT_OF_ORDER)?;
                    }
                    None => {
                        let agrees = arriving == spans[block.index()].0;
                        self.require(agrees, cfg[block].head, "needs an EffectPhi")?;
                    }
                }
            }
        }
        for &node in nodes.iter().filter(|&&node| !self.effects(node).is_empty()) {
            let in_order = match (self.common(node), block_at(node)) {
                (_, None) => cfg.is_dead(self.controls(node)[0]),
                (Some(Common::Terminate), Some(at)) => self.effects(node) == [spans[at.index()].0],
                _ => chained[node] || self.op(node).info().outputs.effects == 0,
            };
            self.require(in_order, node, "is not on the effect chain of its path")?;
        }
        let unsupported = |node| self.broken(node, "has no Checkpoint in force");
        checkpoints_in_force(self, cfg).map(drop).map_err(unsupported)
    }

    fn verify_regions(&self, effects: &[Node]) -> Verdict {
        let mut open = None;
        for &node in effects {
            let op = self.op(node);
            match op.common() {
                Some(Common::BeginRegion(_)) => {
                    self.require(open.replace(node).is_none(), node, "is inside another region")?;
                }
                Some(Common::FinishRegion(_)) => {
                    self.require(open.take().is_some(), node, "closes no region")?;
                }
                common if open.is_some() => {
                    let leaves = op.info().frame_state
                        || op.info().outputs.controls > 0
                        || common == Some(Common::Unreachable);
                    self.require(!leaves, node, "may leave in the middle of a region")?;
                    let quiet =
                        op.descriptor().is_none_or(|it| it.flags.contains(Flags::NO_ALLOCATE));
                    self.require(quiet, node, "may allocate in the middle of a region")?;
                }
                _ => {}
            }
        }
        open.map_or(Ok(()), |node| Err(self.broken(node, "is not finished in its block")))
    }
}
