//! Turns a branch that only chooses between cheap values into Selects.
//!
//! A hinted or Critical branch stays: the one is predicted well, and the other must be waited for.
//! Cost: one copy, if there is such a diamond.

use rustc_hash::FxHashMap;

use super::edit::Edit;
use crate::copy::{Copier, Sides};
use crate::{Block, Cfg, Common, EmbedsMachine, Graph, Hint, Machine, Node, Rep, Safety};

/// The most values that one branch may choose.
const PHI_LIMIT: usize = 3;

/// Replaces empty diamonds by Selects.
pub fn form_selects<O: EmbedsMachine>(graph: &mut Graph<O>) {
    let cfg = graph.cfg();
    if cfg.blocks().any(|block| diamond(graph, &cfg, block).is_some()) {
        Selects { chosen: FxHashMap::default() }.apply(graph, &cfg);
    }
}

/// The merge at which the sides of the branch that ends `block` meet, having done nothing.
fn diamond<O: EmbedsMachine>(graph: &Graph<O>, cfg: &Cfg, block: Block) -> Option<Block> {
    let is_plain =
        graph.common(cfg[block].terminator?)? == Common::Branch(Hint::None, Safety::Plain);
    let &[yes, no] = cfg[block].successors.as_slice() else { return None };
    let &[merge] = cfg[yes].successors.as_slice() else { return None };
    let phis = &cfg[merge].phis;
    let fits = is_plain
        && cfg[no].successors[..] == [merge]
        && [yes, no].iter().all(|&side| cfg[side].effects.is_empty())
        && phis.len() <= PHI_LIMIT
        && phis.iter().all(|&phi| !matches!(graph.rep(phi), Some(Rep::Float | Rep::Vector)));
    fits.then_some(merge)
}

struct Selects {
    /// The true side of each diamond, which stands for both, and what it passes on.
    chosen: FxHashMap<Block, Vec<Node>>,
}

/// Whether a value costs at most one quick operation more than what has been computed anyway.
fn is_cheap<O: EmbedsMachine>(copier: &Copier<'_, O, O>, value: Node) -> bool {
    use Machine::{Add, And, Or, ShiftLeft, ShiftRight, Subtract, Xor};
    let graph = copier.old;
    let is_at_hand = |&node: &Node| {
        copier.has_copied(node) || graph.values(node).iter().all(|&input| input == graph.start())
    };
    let is_quick = matches!(
        graph.op(value).machine(),
        Some(Add | Subtract | And | Or | Xor | ShiftLeft | ShiftRight)
    );
    is_at_hand(&value) || (is_quick && graph.values(value).iter().all(is_at_hand))
}

impl<O: EmbedsMachine> Edit<O> for Selects {
    fn terminator(&mut self, copier: &mut Copier<'_, O, O>, old: Node) -> Sides {
        let (graph, cfg, block) = (copier.old, copier.cfg, copier.block());
        let operands = copier.operands(self, old);
        let sides = &cfg[block].successors;
        let arms = |phi: Node| [0, 1].map(|side| graph.values(phi)[cfg.edge_index(sides[side])]);
        let phis = diamond(graph, cfg, block).map(|merge| &cfg[merge].phis[..]);
        let pays = |phis: &&[Node]| {
            phis.iter().flat_map(|&phi| arms(phi)).all(|arm| is_cheap(copier, arm))
        };
        let Some(phis) = phis.filter(pays) else {
            return copier.keep_terminator(graph.op(old), &operands);
        };
        let select = |&phi: &Node| {
            let [yes, no] = arms(phi).map(|arm| copier.value(self, arm));
            let op = Common::Select(graph.rep(phi).unwrap_or(Rep::Word), Hint::None);
            copier.new.pure(op, &[operands[0], yes, no])
        };
        let values = phis.iter().map(select).collect();
        self.chosen.insert(sides[0], values);
        [Some(copier.new.leave()), None].into()
    }

    fn leave(&mut self, copier: &mut Copier<'_, O, O>, to: Block) -> Vec<Node> {
        self.chosen.remove(&copier.block()).unwrap_or_else(|| copier.phi_inputs(self, to))
    }
}
