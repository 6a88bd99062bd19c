//! Copies a graph block by block, letting a pass rewrite each node on the way.
//!
//! The copy may be of another level. It is folded and value-numbered as it is built, and it lacks
//! dead code, loop-exit marks and the blocks that constant branches rule out.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;

use crate::{Block, Builder, Cfg, Common, Edge, Graph, Node, OpenLoop, Operator};

/// A node's inputs, in the copy.
pub type Operands = SmallVec<[Node; 8]>;

/// A pass that turns nodes of `A` into nodes of `B`. Nodes named `old` belong to the original.
pub trait Rewrite<A: Operator, B: Operator>: Sized {
    /// Copies a floating node, given its inputs' copies. It is asked for when first needed.
    fn pure(&mut self, copier: &mut Copier<'_, A, B>, old: Node, operands: &[Node]) -> Node;

    /// Copies a link of the effect chain, and returns its value if it has one.
    fn effect(&mut self, copier: &mut Copier<'_, A, B>, old: Node) -> Option<Node>;

    /// Copies a terminator. For one that forks, returns the true edge and the false.
    fn terminator(&mut self, copier: &mut Copier<'_, A, B>, old: Node) -> [Option<Edge>; 2];

    /// The values that the current block passes to `to`, into which it falls.
    fn leave(&mut self, copier: &mut Copier<'_, A, B>, to: Block) -> Vec<Node> {
        copier.phi_inputs(self, to)
    }

    /// Starts a block, given the merged values that its predecessors passed.
    fn enter(&mut self, copier: &mut Copier<'_, A, B>, values: &[Node]) {
        copier.define_phis(values);
    }
}

/// A copy in progress.
pub struct Copier<'a, A, B> {
    /// The original.
    pub old: &'a Graph<A>,
    /// The original's blocks.
    pub cfg: &'a Cfg,
    /// The copy.
    pub new: Builder<B>,
    block: Block,
    copies: SecondaryMap<Node, PackedOption<Node>>,
}

/// Copies `old`, whose blocks are `cfg`, through `pass`.
pub fn rewrite<A: Operator, B: Operator>(
    old: &Graph<A>,
    cfg: &Cfg,
    pass: &mut impl Rewrite<A, B>,
) -> Graph<B> {
    let (new, copies) = (Builder::new(old.descriptor()), SecondaryMap::new());
    let mut copier = Copier { old, cfg, new, block: Block::new(0), copies };
    copier.copies.resize(old.node_count());
    copier.define(old.start(), copier.new.start());

    let mut arrivals: Vec<Vec<(Edge, Vec<Node>)>> = cfg.blocks().map(|_| Vec::new()).collect();
    arrivals[0].push((copier.new.leave(), Vec::new()));
    let mut loops: Vec<(Block, OpenLoop)> = Vec::new();
    for block in cfg.blocks() {
        let paths = std::mem::take(&mut arrivals[block.index()]);
        if paths.is_empty() {
            continue;
        }
        copier.block = block;
        let mut values = copier.new.merge(paths);
        if cfg.is_header(block) {
            let open = copier.new.open_loop(&values);
            values = open.phis().to_vec();
            loops.push((block, open));
        }
        pass.enter(&mut copier, &values);
        for &node in &cfg[block].effects {
            if let Some(value) = pass.effect(&mut copier, node) {
                copier.define(node, value);
            }
        }
        let successors = &cfg[block].successors;
        if let Some(terminator) = cfg[block].terminator {
            for (edge, to) in pass.terminator(&mut copier, terminator).into_iter().zip(successors) {
                arrivals[to.index()].extend(edge.map(|edge| (edge, Vec::new())));
            }
        } else {
            let values = pass.leave(&mut copier, successors[0]);
            arrivals[successors[0].index()].push((copier.new.leave(), values));
        }
    }
    for (header, open) in loops {
        copier.new.close_loop(open, std::mem::take(&mut arrivals[header.index()]));
    }
    copier.new.finish()
}

impl<A: Operator, B: Operator> Copier<'_, A, B> {
    /// The original block that is being copied.
    pub fn block(&self) -> Block {
        self.block
    }

    /// Makes `new` the copy of `old`.
    pub fn define(&mut self, old: Node, new: Node) {
        self.copies[old] = new.into();
    }

    /// The copy of a value. A fixed node must have been copied; a floating one is copied now.
    pub fn value(&mut self, pass: &mut impl Rewrite<A, B>, old: Node) -> Node {
        let graph = self.old;
        let mut stack: SmallVec<[Node; 16]> = SmallVec::new();
        loop {
            let node = stack.last().copied().unwrap_or(old);
            if let Some(copy) = self.copies[node].expand() {
                if stack.pop().is_none() {
                    return copy;
                }
                continue;
            }
            let is_phi = matches!(graph.common(node), Some(Common::Phi(..)));
            assert!(!is_phi && graph.effects(node).is_empty(), "{node} is used before it is made");
            let depth = stack.len();
            let inputs = graph.operands(node).iter();
            stack.extend(inputs.clone().copied().filter(|&input| self.copies[input].is_none()));
            if stack.len() == depth {
                let operands: Operands = inputs.map(|&input| self.copies[input].unwrap()).collect();
                let copy = match graph.common(node) {
                    Some(Common::LoopExitValue(_)) => operands[0],
                    _ => pass.pure(self, node, &operands),
                };
                self.define(node, copy);
            }
        }
    }

    /// The copies of a node's values and frame state.
    pub fn operands(&mut self, pass: &mut impl Rewrite<A, B>, old: Node) -> Operands {
        self.old.operands(old).iter().map(|&input| self.value(pass, input)).collect()
    }

    /// The copies of what the current block gives to the phis of `to`.
    pub fn phi_inputs(&mut self, pass: &mut impl Rewrite<A, B>, to: Block) -> Vec<Node> {
        let (old, cfg) = (self.old, self.cfg);
        let index = cfg.edge_index(self.block, to);
        cfg[to].phis.iter().map(|&phi| self.value(pass, old.values(phi)[index])).collect()
    }

    /// Makes `values` the copies of the current block's phis.
    pub fn define_phis(&mut self, values: &[Node]) {
        for (&phi, &value) in self.cfg[self.block].phis.iter().zip(values) {
            self.define(phi, value);
        }
    }

    /// A floating node of `op`, which needs no rewriting.
    pub fn keep_pure(&mut self, op: B, operands: &[Node]) -> Node {
        match op.common() {
            Some(Common::OsrValue(_)) => {
                let start = self.new.start();
                self.new.pure(op, &[start])
            }
            _ => self.new.pure(op, operands),
        }
    }

    /// An effect of `op`, which needs no rewriting.
    pub fn keep_effect(&mut self, op: B, operands: &[Node]) -> Option<Node> {
        match op.common() {
            Some(Common::DeoptimizeIf(exit)) => {
                self.new.guard(operands[0], false, exit, operands[1]);
            }
            Some(Common::DeoptimizeUnless(exit)) => {
                self.new.guard(operands[0], true, exit, operands[1]);
            }
            _ => return Some(self.new.effect(op, operands)),
        }
        None
    }

    /// A terminator of `op`, which needs no rewriting.
    pub fn keep_terminator(&mut self, op: B, operands: &[Node]) -> [Option<Edge>; 2] {
        match op.common() {
            Some(Common::Branch(hint)) => self.new.branch(operands[0], hint),
            _ if op.info().outputs.controls == 2 => self.new.fork(op, operands).map(Some),
            _ => {
                self.new.terminate(op, operands);
                [None, None]
            }
        }
    }
}
