//! Copies a graph block by block, letting a pass rewrite each node on the way.
//!
//! The copy may be of another level. It is folded and value-numbered as it is built, and it lacks
//! dead code, loop-exit marks and the blocks that constant branches rule out.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;

use crate::linkage::CallDescriptor;
use crate::{
    Block, Builder, Cfg, Common, Edge, Graph, Hint, Node, OpenLoop, Operator, SourcePosition,
};

/// A node's inputs, in the copy.
pub type Operands = SmallVec<[Node; 8]>;

/// The ways out of a block, in the order of its successors. One that is ruled out is `None`.
pub type Sides = SmallVec<[Option<Edge>; 2]>;

/// A pass that turns nodes of `A` into nodes of `B`. Nodes named `old` belong to the original.
pub trait Rewrite<A: Operator, B: Operator>: Sized {
    /// Copies a floating node, given its inputs' copies. It is asked for when first needed.
    fn pure(&mut self, copier: &mut Copier<'_, A, B>, old: Node, operands: &[Node]) -> Node;

    /// Copies a link of the effect chain, and returns its value if it has one. If it ends the
    /// path, the rest of the block is left out.
    fn effect(&mut self, copier: &mut Copier<'_, A, B>, old: Node) -> Option<Node>;

    /// Copies a terminator.
    fn terminator(&mut self, copier: &mut Copier<'_, A, B>, old: Node) -> Sides;

    /// Forks after the copy of a call that has a handler, as [`Builder::catch`] does.
    fn catch(&mut self, copier: &mut Copier<'_, A, B>, _call: Node) -> (Edge, Edge, Node) {
        copier.new.catch()
    }

    /// How the copy is called.
    fn descriptor(&mut self, old: &'static CallDescriptor) -> &'static CallDescriptor {
        old
    }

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
    /// How many nodes the copy had before that block.
    made_earlier: usize,
    copies: SecondaryMap<Node, PackedOption<Node>>,
}

/// Copies `old`, whose blocks are `cfg`, through `pass`.
pub fn rewrite<A: Operator, B: Operator>(
    old: &Graph<A>,
    cfg: &Cfg,
    pass: &mut impl Rewrite<A, B>,
) -> Graph<B> {
    let (new, copies) = (Builder::new(pass.descriptor(old.descriptor())), SecondaryMap::new());
    let mut copier = Copier { old, cfg, new, block: Block::new(0), made_earlier: 0, copies };
    copier.new.reserve_like(old);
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
        (copier.block, copier.made_earlier) = (block, copier.new.node_count());
        copier.stand_in_for(cfg[block].head);
        let mut values = copier.new.merge(paths);
        if cfg.is_header(block) {
            let open = copier.new.open_loop(&values);
            values = open.phis().to_vec();
            loops.push((block, open));
        }
        pass.enter(&mut copier, &values);
        if let Some(sides) = copier.copy_block(pass) {
            for (edge, to) in sides.into_iter().zip(&cfg[block].successors) {
                arrivals[to.index()].extend(edge.map(|edge| (edge, Vec::new())));
            }
        } else {
            let to = cfg[block].successors[0];
            let values = pass.leave(&mut copier, to);
            arrivals[to.index()].push((copier.new.leave(), values));
        }
    }
    for (header, open) in loops {
        copier.new.close_loop(open, std::mem::take(&mut arrivals[header.index()]));
    }
    copier.new.finish()
}

impl<A: Operator, B: Operator> Copier<'_, A, B> {
    /// Copies the current block's effects and its terminator. `None` if it falls through.
    fn copy_block(&mut self, pass: &mut impl Rewrite<A, B>) -> Option<Sides> {
        let (cfg, data) = (self.cfg, &self.cfg[self.block]);
        for &node in &data.effects {
            self.stand_in_for(node);
            if let Some(value) = pass.effect(self, node) {
                self.define(node, value);
            }
            if !self.new.is_open() {
                return Some(Sides::new());
            }
        }
        if let Some(call) = cfg.caught_call(self.block) {
            let (returned, thrown, exception) = pass.catch(self, call);
            self.define(cfg[data.successors[1]].head, exception);
            return Some([Some(returned), Some(thrown)].into());
        }
        let terminator = data.terminator?;
        self.stand_in_for(terminator);
        Some(pass.terminator(self, terminator))
    }

    /// Gives the nodes that are made next the position of `old`, and returns the one before.
    fn stand_in_for(&mut self, old: Node) -> Option<SourcePosition> {
        self.new.set_source(self.old.source(old))
    }

    /// The original block that is being copied.
    pub fn block(&self) -> Block {
        self.block
    }

    /// Makes `new` the copy of `old`.
    pub fn define(&mut self, old: Node, new: Node) {
        self.copies[old] = new.into();
    }

    /// Whether a node has been copied.
    pub(crate) fn has_copied(&self, old: Node) -> bool {
        self.copies[old].is_some()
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
            let is_phi = graph.common(node).is_some_and(Common::is_phi);
            assert!(!is_phi && graph.effects(node).is_empty(), "{node} is used before it is made");
            let depth = stack.len();
            let inputs = graph.operands(node).iter();
            stack.extend(inputs.clone().copied().filter(|&input| self.copies[input].is_none()));
            if stack.len() == depth {
                let operands: Operands = inputs.map(|&input| self.copies[input].unwrap()).collect();
                let user = self.stand_in_for(node);
                let copy = match graph.common(node) {
                    Some(Common::LoopExitValue(_)) => operands[0],
                    _ => pass.pure(self, node, &operands),
                };
                self.new.set_source(user);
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
        let index = cfg.edge_index(self.block);
        cfg[to].phis.iter().map(|&phi| self.value(pass, old.values(phi)[index])).collect()
    }

    /// Makes `values` the copies of the current block's phis.
    pub fn define_phis(&mut self, values: &[Node]) {
        for (&phi, &value) in self.cfg[self.block].phis.iter().zip(values) {
            self.define(phi, value);
            if value.index() >= self.made_earlier {
                self.new.move_source(value, self.old.source(phi));
            }
        }
    }

    /// A floating node of `op`, which needs no rewriting.
    pub fn keep_pure(&mut self, op: B, operands: &[Node]) -> Node {
        match op.common() {
            Some(Common::OsrValue(..)) => {
                let start = self.new.start();
                self.new.pure(op, &[start])
            }
            _ => self.new.pure(op, operands),
        }
    }

    /// An effect of `op`, which needs no rewriting.
    pub fn keep_effect(&mut self, op: B, operands: &[Node]) -> Option<Node> {
        match op.common() {
            Some(check) if check.requires().is_some() => self.new.check(check, operands),
            _ => return Some(self.new.effect(op, operands)),
        }
        None
    }

    /// The current block's terminator as a node of `op`, which needs no rewriting.
    pub fn keep_terminator(&mut self, op: B, operands: &[Node]) -> Sides {
        match op.common() {
            Some(Common::Branch(hint, safety)) => {
                self.new.branch_with(operands[0], hint, safety).into()
            }
            Some(Common::Switch(_)) => {
                let (cases, default) = self.cases();
                self.new.switch(operands[0], &cases, default).into()
            }
            _ if op.info().outputs.controls == 2 => self.new.fork(op, operands).map(Some).into(),
            _ => {
                self.new.terminate(op, operands);
                Sides::new()
            }
        }
    }

    /// The cases of the switch that ends the current block, in order, and the default's hint.
    pub(crate) fn cases(&self) -> (Vec<(i64, Hint)>, Hint) {
        let (mut cases, mut default) = (Vec::new(), Hint::None);
        for &to in &self.cfg[self.block].successors {
            match self.old.common(self.cfg[to].head) {
                Some(Common::IfValue(value, _, hint)) => cases.push((value, hint)),
                Some(Common::IfDefault(hint)) => default = hint,
                _ => {}
            }
        }
        (cases, default)
    }
}
