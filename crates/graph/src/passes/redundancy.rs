//! Removes loads, checks and branches that repeat what a dominating node already settled.
//!
//! An idempotent effect is redundant if an equal one dominates it and nothing that it reads was
//! written in between. To know that, each alias class carries the time of its last write, and a
//! merge or a loop that may have written a class counts as a write. A store settles the load of
//! its place. A check or a branch is redundant if a dominating one decided its condition.
//!
//! Preserves: the order of effects, and every Critical check. Cost: one copy.

use cranelift_entity::EntityRef;

use super::edit::Edit;
use super::facts::Facts;
use crate::copy::{Copier, Operands, Sides};
use crate::{AliasSet, Block, Common, EmbedsMachine, Graph, Machine, Node, Properties};

/// Removes redundant loads, checks and branches.
pub fn eliminate_redundancy<O: EmbedsMachine>(graph: &mut Graph<O>) {
    let cfg = graph.cfg();
    let written = vec![None; cfg.blocks().len()];
    Redundancy { clock: 0, written, computed: Facts::default(), decided: Facts::default() }
        .apply(graph, &cfg);
}

/// When each alias class was last written.
type Times = [u32; AliasSet::CLASSES];

/// An effect: its operator, its values, and when what it reads was last written.
type Key<O> = (O, Operands, u32);

struct Redundancy<O> {
    clock: u32,
    /// The times at the end of each block that has been reached, or at the current node.
    written: Vec<Option<Times>>,
    computed: Facts<Key<O>, Node>,
    decided: Facts<Node, bool>,
}

impl<O: EmbedsMachine> Redundancy<O> {
    fn times(&mut self, block: Block) -> &mut Times {
        self.written[block.index()].get_or_insert_default()
    }

    fn write(&mut self, block: Block, classes: AliasSet) {
        self.clock += 1;
        let (now, times) = (self.clock, self.times(block));
        classes.classes().for_each(|class| times[class] = now);
    }

    /// `None` for an effect that no other can stand in for.
    fn key(&mut self, block: Block, op: O, operands: &[Node]) -> Option<Key<O>> {
        let info = op.info();
        let repeats = info.properties.contains(Properties::IDEMPOTENT)
            && info.outputs.controls == 0
            && info.writes.is_empty()
            && !info.reads.intersects(AliasSet::VOLATILE);
        repeats.then(|| {
            let times = self.times(block);
            let time = info.reads.classes().map(|class| times[class]).max().unwrap_or(0);
            (op.without_exit(), operands[..info.inputs.values as usize].into(), time)
        })
    }

    /// Notes what a load would find after `op`, if that stores a value whole.
    fn remember_store(&mut self, block: Block, op: O, operands: &[Node]) {
        if let Some(Machine::Store(access)) = op.machine()
            && access.memory.size() == 8
            && !access.alias.is_empty()
            && let Some(key) = self.key(block, Machine::Load(access).into(), operands)
        {
            self.computed.learn(key, block, operands[1]);
        }
    }

    /// Replaces the condition of `op` by the constant that it is known to be, or else notes what
    /// it is in each of the blocks that follow.
    fn settle(
        &mut self,
        copier: &mut Copier<'_, O, O>,
        op: Common,
        condition: &mut Node,
        outcomes: &[(Block, bool)],
    ) {
        match self.decided.in_force(condition, copier.cfg, copier.block()) {
            Some(truth) if !op.is_critical() => *condition = copier.new.int(truth.into()),
            None if copier.new.int_value(*condition).is_none() => {
                outcomes
                    .iter()
                    .for_each(|&(from, truth)| self.decided.learn(*condition, from, truth));
            }
            _ => {}
        }
    }
}

impl<O: EmbedsMachine> Edit<O> for Redundancy<O> {
    fn enter(&mut self, copier: &mut Copier<'_, O, O>, values: &[Node]) {
        copier.define_phis(values);
        let (graph, cfg, block) = (copier.old, copier.cfg, copier.block());
        let mut incoming = cfg[block].predecessors.iter().filter_map(|p| self.written[p.index()]);
        let first = incoming.next().unwrap_or_default();
        let mut changed = AliasSet::NONE;
        for other in incoming {
            let differing = (0..AliasSet::CLASSES).filter(|&class| other[class] != first[class]);
            changed = differing.map(AliasSet::class).fold(changed, AliasSet::union);
        }
        let in_loop = cfg.body(block).flat_map(|member| &cfg[member].effects);
        changed = in_loop.fold(changed, |set, &node| set | graph.op(node).info().writes);
        *self.times(block) = first;
        self.write(block, changed);
    }

    fn effect(&mut self, copier: &mut Copier<'_, O, O>, old: Node) -> Option<Node> {
        let (op, block) = (copier.old.op(old), copier.block());
        let mut operands = copier.operands(self, old);
        if let Some(check) = op.common()
            && let Some(truth) = check.requires()
        {
            self.settle(copier, check, &mut operands[0], &[(block, truth)]);
        }
        let Some(key) = self.key(block, op, &operands) else {
            self.write(block, op.info().writes);
            self.remember_store(block, op, &operands);
            return copier.keep_effect(op, &operands);
        };
        self.computed.in_force(&key, copier.cfg, block).or_else(|| {
            let node = copier.keep_effect(op, &operands)?;
            self.computed.learn(key, block, node);
            Some(node)
        })
    }

    fn terminator(&mut self, copier: &mut Copier<'_, O, O>, old: Node) -> Sides {
        let op = copier.old.op(old);
        let mut operands = copier.operands(self, old);
        if let Some(branch @ Common::Branch(..)) = op.common() {
            let sides = &copier.cfg[copier.block()].successors;
            self.settle(copier, branch, &mut operands[0], &[(sides[0], true), (sides[1], false)]);
        }
        copier.keep_terminator(op, &operands)
    }
}
