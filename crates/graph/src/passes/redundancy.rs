//! Removes effects, guards and branches that repeat what a dominating node already settled.
//!
//! An idempotent effect is redundant if an equal one dominates it and nothing that it reads was
//! written in between. To know that, each alias class carries the time of its last write, and a
//! merge or a loop that may have written a class counts as a write. A guard or a branch is
//! redundant if a dominating one decided its condition.
//!
//! Preserves: the order of effects. Cost: one forward walk.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::copy::{Copier, Operands, Rewrite, rewrite};
use crate::{AliasSet, Block, Cfg, Common, Edge, Graph, Node, Operator, Properties};

/// Returns the graph without its redundant loads, checks and branches.
pub fn eliminate_redundancy<O: Operator>(graph: &Graph<O>) -> Graph<O> {
    let cfg = Cfg::new(graph);
    let mut pass = Redundancy {
        clock: 0,
        written: vec![None; cfg.blocks().len()],
        computed: FxHashMap::default(),
        decided: FxHashMap::default(),
    };
    rewrite(graph, &cfg, &mut pass)
}

/// When each alias class was last written.
type Times = [u32; AliasSet::CLASSES];

/// What has been learnt about one key, each fact with the block from which it holds.
#[derive(Clone)]
struct Facts<T>(SmallVec<[(Block, T); 1]>);

impl<T> Default for Facts<T> {
    fn default() -> Self {
        Self(SmallVec::new())
    }
}

impl<T: Copy> Facts<T> {
    /// Looking no further back keeps the pass linear when many sibling blocks repeat one node.
    const LOOK_BACK: usize = 8;

    fn in_force(&self, cfg: &Cfg, block: Block) -> Option<T> {
        let mut recent = self.0.iter().rev().take(Self::LOOK_BACK);
        recent.find(|&&(from, _)| cfg.dominates(from, block)).map(|&(_, fact)| fact)
    }
}

struct Redundancy<O> {
    clock: u32,
    /// The times at the end of each block that has been reached, or at the current node.
    written: Vec<Option<Times>>,
    computed: FxHashMap<(O, Operands, u32), Facts<Node>>,
    decided: FxHashMap<Node, Facts<bool>>,
}

impl<O: Operator> Redundancy<O> {
    fn times(&mut self, block: Block) -> &mut Times {
        self.written[block.index()].get_or_insert_default()
    }

    fn write(&mut self, block: Block, classes: AliasSet) {
        self.clock += 1;
        let (now, times) = (self.clock, self.times(block));
        classes.classes().for_each(|class| times[class] = now);
    }

    /// The condition, or the constant that it is known to be.
    fn condition(&self, copier: &mut Copier<'_, O, O>, condition: Node) -> Node {
        let known = self.decided.get(&condition);
        let known = known.and_then(|facts| facts.in_force(copier.cfg, copier.block()));
        known.map_or(condition, |truth| copier.new.int(truth.into()))
    }

    fn decide(&mut self, copier: &Copier<'_, O, O>, condition: Node, from: Block, truth: bool) {
        if copier.new.int_value(condition).is_none() {
            self.decided.entry(condition).or_default().0.push((from, truth));
        }
    }
}

impl<O: Operator> Rewrite<O, O> for Redundancy<O> {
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

    fn pure(&mut self, copier: &mut Copier<'_, O, O>, old: Node, operands: &[Node]) -> Node {
        copier.keep_pure(copier.old.op(old), operands)
    }

    fn effect(&mut self, copier: &mut Copier<'_, O, O>, old: Node) -> Option<Node> {
        let (op, block) = (copier.old.op(old), copier.block());
        let info = op.info();
        let mut operands = copier.operands(self, old);
        if let Some(guard @ (Common::DeoptimizeIf(_) | Common::DeoptimizeUnless(_))) = op.common() {
            operands[0] = self.condition(copier, operands[0]);
            self.decide(copier, operands[0], block, matches!(guard, Common::DeoptimizeUnless(_)));
        }
        if !info.properties.contains(Properties::IDEMPOTENT)
            || info.reads.intersects(AliasSet::VOLATILE)
        {
            self.write(block, info.writes);
            return copier.keep_effect(op, &operands);
        }

        let times = self.times(block);
        let time = info.reads.classes().map(|class| times[class]).max().unwrap_or(0);
        let values = Operands::from_slice(&operands[..info.inputs.values as usize]);
        let facts = self.computed.entry((op.without_exit(), values, time)).or_default();
        facts.in_force(copier.cfg, block).or_else(|| {
            let node = copier.keep_effect(op, &operands)?;
            facts.0.push((block, node));
            Some(node)
        })
    }

    fn terminator(&mut self, copier: &mut Copier<'_, O, O>, old: Node) -> [Option<Edge>; 2] {
        let op = copier.old.op(old);
        let mut operands = copier.operands(self, old);
        if let Some(Common::Branch(_)) = op.common() {
            operands[0] = self.condition(copier, operands[0]);
            for (&to, truth) in copier.cfg[copier.block()].successors.iter().zip([true, false]) {
                self.decide(copier, operands[0], to, truth);
            }
        }
        copier.keep_terminator(op, &operands)
    }
}
