//! A [`Rewrite`] that stays on its level, and so need only mention the nodes that it changes.

use crate::copy::{Copier, Rewrite, Sides, rewrite};
use crate::{Block, Cfg, Graph, Node, Operator};

/// The hooks of [`Rewrite`]. By default each keeps what it finds.
pub(super) trait Edit<O: Operator>: Sized {
    fn effect(&mut self, copier: &mut Copier<'_, O, O>, old: Node) -> Option<Node> {
        let operands = copier.operands(self, old);
        copier.keep_effect(copier.old.op(old), &operands)
    }

    fn terminator(&mut self, copier: &mut Copier<'_, O, O>, old: Node) -> Sides {
        let operands = copier.operands(self, old);
        copier.keep_terminator(copier.old.op(old), &operands)
    }

    fn leave(&mut self, copier: &mut Copier<'_, O, O>, to: Block) -> Vec<Node> {
        copier.phi_inputs(self, to)
    }

    fn enter(&mut self, copier: &mut Copier<'_, O, O>, values: &[Node]) {
        copier.define_phis(values);
    }

    /// Replaces `graph`, whose blocks are `cfg`, by its edited copy.
    fn apply(mut self, graph: &mut Graph<O>, cfg: &Cfg) {
        *graph = rewrite(graph, cfg, &mut self);
    }
}

impl<O: Operator, E: Edit<O>> Rewrite<O, O> for E {
    fn pure(&mut self, copier: &mut Copier<'_, O, O>, old: Node, operands: &[Node]) -> Node {
        copier.keep_pure(copier.old.op(old), operands)
    }

    fn effect(&mut self, copier: &mut Copier<'_, O, O>, old: Node) -> Option<Node> {
        Edit::effect(self, copier, old)
    }

    fn terminator(&mut self, copier: &mut Copier<'_, O, O>, old: Node) -> Sides {
        Edit::terminator(self, copier, old)
    }

    fn leave(&mut self, copier: &mut Copier<'_, O, O>, to: Block) -> Vec<Node> {
        Edit::leave(self, copier, to)
    }

    fn enter(&mut self, copier: &mut Copier<'_, O, O>, values: &[Node]) {
        Edit::enter(self, copier, values);
    }
}
