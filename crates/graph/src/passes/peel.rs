//! Copies the first iteration of each innermost loop in front of it.
//!
//! The copy dominates the loop, so redundancy elimination then removes from the loop every guard
//! and load that one iteration settles. It also settles the types of the loop's phis.
//!
//! Requires: LoopExit marks on every edge that leaves a loop; a loop without them is left alone.
//! Cost: the size of the peeled loops.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::{AliasSet, Block, Cfg, Common, Graph, Node, Operator};

/// Peels the innermost loops that have at most `budget` effects and do not clobber all memory.
pub fn peel_loops<O: Operator>(graph: &mut Graph<O>, budget: usize) {
    let cfg = Cfg::new(graph);
    // Keyed by a Loop: its phis and exits. Keyed by a LoopExit: its renamed values and effect.
    let mut attached: FxHashMap<Node, Vec<Node>> = FxHashMap::default();
    for node in graph.reachable() {
        use Common::{EffectPhi, LoopExit, LoopExitEffect, LoopExitValue, Phi};
        if let Some(Phi(..) | EffectPhi(_) | LoopExit | LoopExitValue(_) | LoopExitEffect) =
            graph.common(node)
            && let Some(&owner) = graph.controls(node).last()
        {
            attached.entry(owner).or_default().push(node);
        }
    }
    for header in cfg.blocks().filter(|&block| cfg.is_innermost(block)) {
        let head = cfg[header].head;
        let members = attached.remove(&head).unwrap_or_default();
        let (exits, phis): (Vec<Node>, Vec<Node>) =
            members.into_iter().partition(|&node| graph.common(node) == Some(Common::LoopExit));
        if pays(graph, &cfg, header, budget) && is_closed(&cfg, header, &exits) {
            let mut peeler = Peeler { graph, cfg: &cfg, header, copies: FxHashMap::default() };
            peeler.peel(head, &phis, &exits, &attached);
        }
    }
}

fn pays<O: Operator>(graph: &Graph<O>, cfg: &Cfg, header: Block, budget: usize) -> bool {
    let effects = || cfg.body(header).flat_map(|block| &cfg[block].effects);
    effects().count() <= budget
        && effects().all(|&node| graph.op(node).info().writes != AliasSet::ALL)
}

/// Whether every way out of the loop passes one of `exits` before it ends or meets another loop.
fn is_closed(cfg: &Cfg, header: Block, exits: &[Node]) -> bool {
    let mut settled: FxHashSet<Block> = exits.iter().filter_map(|&e| cfg.block_of(e)).collect();
    let mut work: Vec<Block> = cfg.body(header).collect();
    settled.extend(&work);
    while let Some(block) = work.pop() {
        let successors = &cfg[block].successors;
        if successors.is_empty() || (block != header && cfg.is_header(block)) {
            return false;
        }
        work.extend(successors.iter().filter(|&&to| settled.insert(to)));
    }
    true
}

struct Peeler<'a, O> {
    graph: &'a mut Graph<O>,
    cfg: &'a Cfg,
    header: Block,
    /// Each visited node as it is in the first iteration.
    copies: FxHashMap<Node, Node>,
}

impl<O: Operator> Peeler<'_, O> {
    fn peel(
        &mut self,
        head: Node,
        phis: &[Node],
        exits: &[Node],
        attached: &FxHashMap<Node, Vec<Node>>,
    ) {
        for &node in phis.iter().chain([&head]) {
            self.copies.insert(node, self.graph.inputs(node)[0]);
        }

        // Each exit becomes a merge of the first iteration's way out and the loop's.
        for &exit in exits {
            for &mark in attached.get(&exit).into_iter().flatten() {
                let inner = self.graph.inputs(mark)[0];
                let op = self.graph.rep(mark).map_or(Common::EffectPhi(2), |r| Common::Phi(r, 2));
                let first = self.copy(inner);
                self.graph.change(mark, op, &[first, inner, exit]);
            }
            let inner = self.graph.inputs(exit)[0];
            let first = self.copy(inner);
            self.graph.change(exit, Common::Merge(2), &[first, inner]);
        }

        // The first iteration's back edges become the loop's entry.
        let back_edges = self.graph.inputs(head).len() - 1;
        let entry = self.copy_back_edges(head, back_edges, Common::Merge(back_edges as u32), None);
        let mut entries = vec![(head, entry)];
        for &phi in phis {
            let count = back_edges as u32;
            let op =
                self.graph.rep(phi).map_or(Common::EffectPhi(count), |r| Common::Phi(r, count));
            entries.push((phi, self.copy_back_edges(phi, back_edges, op, Some(entry))));
        }
        for (node, entry) in entries {
            let mut inputs = self.graph.inputs(node).to_vec();
            inputs[0] = entry;
            self.graph.change(node, self.graph.op(node), &inputs);
        }
    }

    /// The first iteration's copies of the back-edge inputs of `node`, joined by `op`.
    fn copy_back_edges(&mut self, node: Node, count: usize, op: Common, at: Option<Node>) -> Node {
        let originals = self.graph.inputs(node)[1..=count].to_vec();
        let mut inputs: Vec<Node> = originals.into_iter().map(|input| self.copy(input)).collect();
        if let [only] = inputs[..] {
            return only;
        }
        inputs.extend(at);
        self.graph.add(op, &inputs)
    }

    fn copy(&mut self, root: Node) -> Node {
        let mut stack = vec![root];
        while let Some(&node) = stack.last() {
            if !self.copies.contains_key(&node) {
                let depth = stack.len();
                let inputs = if self.precedes_loop(node) { &[] } else { self.graph.inputs(node) };
                stack.extend(inputs.iter().filter(|input| !self.copies.contains_key(input)));
                if stack.len() > depth {
                    continue;
                }
                let copied: SmallVec<[Node; 8]> = inputs.iter().map(|i| self.copies[i]).collect();
                let invariant = copied[..] == *inputs;
                let copy =
                    if invariant { node } else { self.graph.add(self.graph.op(node), &copied) };
                self.copies.insert(node, copy);
            }
            stack.pop();
        }
        self.copies[&root]
    }

    /// Whether a node is fixed outside the loop. Floating nodes are judged by their inputs.
    fn precedes_loop(&self, node: Node) -> bool {
        let anchor = self.graph.controls(node).first();
        let block = self.cfg.block_of(node).or_else(|| self.cfg.block_of(*anchor?));
        block.is_some_and(|block| !self.cfg.dominates(self.header, block))
    }
}
