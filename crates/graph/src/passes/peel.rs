//! Copies the first iteration of each innermost loop in front of it.
//!
//! The copy dominates the loop, so redundancy elimination then removes from the loop every guard
//! and load that one iteration settles. It also settles the types of the loop's phis.
//!
//! Requires: that control, effects and values leave a loop only through its LoopExit marks. Any
//! other loop is left alone. Cost: a walk over the graph, and the size of the peeled loops.

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{remove_dead_paths, resolve_checkpoints};
use crate::{AliasSet, Block, Cfg, Common, Graph, Node, Operator};

/// The most effects that a peeled loop has.
const EFFECT_LIMIT: usize = 1000;
/// The most nodes that are looked at for one loop.
const NODE_LIMIT: usize = 32 * EFFECT_LIMIT;

/// Peels the innermost loops that are small and do not clobber all memory.
pub fn peel_loops<O: Operator>(graph: &mut Graph<O>) {
    remove_dead_paths(graph);
    resolve_checkpoints(graph);
    let cfg = graph.cfg();
    let worthwhile = |&block: &Block| cfg.is_innermost(block) && pays(graph, &cfg, block);
    let headers: Vec<Block> = cfg.blocks().filter(worthwhile).collect();
    if headers.is_empty() {
        return;
    }
    let survey = Survey::new(graph, &cfg);
    let plans: Vec<Plan> = headers.into_iter().filter_map(|header| survey.plan(header)).collect();
    plans.into_iter().for_each(|plan| plan.peel(graph));
}

fn pays<O: Operator>(graph: &Graph<O>, cfg: &Cfg, header: Block) -> bool {
    let effects = || cfg.body(header).flat_map(|block| &cfg[block].effects);
    effects().count() <= EFFECT_LIMIT
        && effects().all(|&node| graph.op(node).info().writes != AliasSet::ALL)
}

/// The edges that a graph does not keep: from a node to its users.
struct Survey<'a, O> {
    graph: &'a Graph<O>,
    cfg: &'a Cfg,
    uses: SecondaryMap<Node, usize>,
    /// For a Loop, its phis, exits and Terminate. For a LoopExit, its renamed values and effect.
    attached: FxHashMap<Node, Vec<Node>>,
}

/// One loop, taken apart.
struct Plan {
    /// The Loop, and then its phis.
    joins: Vec<Node>,
    /// Each LoopExit, and what it renames.
    marks: Vec<Node>,
    /// The other nodes that differ between iterations, each after its inputs.
    body: Vec<Node>,
}

impl<'a, O: Operator> Survey<'a, O> {
    fn new(graph: &'a Graph<O>, cfg: &'a Cfg) -> Self {
        use Common::{EffectPhi, LoopExit, LoopExitEffect, LoopExitValue, Phi, Terminate};
        let mut survey =
            Self { graph, cfg, uses: SecondaryMap::new(), attached: FxHashMap::default() };
        for node in graph.reachable() {
            graph.inputs(node).iter().for_each(|&input| survey.uses[input] += 1);
            if let Some(
                Phi(..) | EffectPhi(_) | Terminate | LoopExit | LoopExitValue(_) | LoopExitEffect,
            ) = graph.common(node)
                && let Some(&owner) = graph.controls(node).last()
            {
                survey.attached.entry(owner).or_default().push(node);
            }
        }
        survey
    }

    fn attached(&self, owner: Node) -> impl Iterator<Item = Node> {
        self.attached.get(&owner).into_iter().flatten().copied()
    }

    /// `None` if anything leaves the loop unmarked.
    fn plan(&self, header: Block) -> Option<Plan> {
        let (graph, head) = (self.graph, self.cfg[header].head);
        let (mut joins, mut exits, mut ties) = (vec![head], Vec::new(), Vec::new());
        for node in self.attached(head) {
            match graph.common(node) {
                Some(Common::LoopExit) => exits.push(node),
                Some(Common::Terminate) => ties.push(node),
                _ => joins.push(node),
            }
        }
        let marks: Vec<Node> =
            exits.iter().flat_map(|&exit| self.attached(exit).chain([exit])).collect();
        let back_edges = joins.iter().flat_map(|&join| &graph.inputs(join)[1..]);
        let roots = back_edges.copied().chain(marks.iter().map(|&mark| graph.inputs(mark)[0]));
        let body = self.varying(header, &joins, roots.collect())?;

        let inside: FxHashSet<Node> = joins.iter().chain(&body).copied().collect();
        let users = inside.iter().chain(&marks).chain(&ties);
        let own_uses = users.flat_map(|&user| graph.inputs(user)).filter(|it| inside.contains(it));
        let is_closed = own_uses.count() == inside.iter().map(|&node| self.uses[node]).sum()
            && exits.iter().all(|&exit| inside.contains(&graph.inputs(exit)[0]));
        is_closed.then_some(Plan { joins, marks, body })
    }

    /// What `stack` is made from that depends on `joins`. `None` if another loop is in the way.
    fn varying(&self, header: Block, joins: &[Node], mut stack: Vec<Node>) -> Option<Vec<Node>> {
        let mut varies: FxHashMap<Node, bool> = joins.iter().map(|&join| (join, true)).collect();
        let mut body = Vec::new();
        while let Some(&node) = stack.last() {
            if varies.contains_key(&node) {
                stack.pop();
            } else if self.precedes(header, node) {
                varies.insert(node, false);
            } else if self.is_of_another_loop(node, joins[0]) || varies.len() > NODE_LIMIT {
                return None;
            } else {
                let (depth, inputs) = (stack.len(), self.graph.inputs(node));
                stack.extend(inputs.iter().filter(|input| !varies.contains_key(input)));
                if stack.len() == depth {
                    let differs = inputs.iter().any(|input| varies[input]);
                    varies.insert(node, differs);
                    body.extend(differs.then_some(node));
                }
            }
        }
        Some(body)
    }

    /// Whether a node is part of a loop's frame that the plan for `head` does not provide for.
    fn is_of_another_loop(&self, node: Node, head: Node) -> bool {
        use Common::{InductionVariablePhi, Loop, LoopExit};
        let controls = self.graph.controls(node).iter().copied().filter(|&control| control != head);
        controls.chain([node]).any(|it| {
            matches!(self.graph.common(it), Some(Loop(_) | LoopExit | InductionVariablePhi(_)))
        })
    }

    /// Whether a node is fixed outside the loop. Floating nodes are judged by their inputs.
    fn precedes(&self, header: Block, node: Node) -> bool {
        let anchor = self.graph.controls(node).first();
        let block = self.cfg.block_of(node).or_else(|| self.cfg.block_of(*anchor?));
        block.is_some_and(|block| !self.cfg.dominates(header, block))
    }
}

impl Plan {
    fn peel<O: Operator>(self, graph: &mut Graph<O>) {
        let entries = self.joins.iter().map(|&join| (join, graph.inputs(join)[0]));
        let mut copies: FxHashMap<Node, Node> = entries.collect();
        let first = |copies: &FxHashMap<Node, Node>, nodes: &[Node]| -> SmallVec<[Node; 8]> {
            nodes.iter().map(|node| *copies.get(node).unwrap_or(node)).collect()
        };
        for &node in &self.body {
            let inputs = first(&copies, graph.inputs(node));
            copies.insert(node, graph.add_for(node, graph.op(node), &inputs));
        }

        // Each exit becomes a merge of the first iteration's way out and the loop's.
        for &mark in &self.marks {
            let inner = graph.inputs(mark)[0];
            let mut inputs = first(&copies, &[inner]);
            inputs.push(inner);
            let op = joining(graph, mark, 2);
            inputs.extend((op != Common::Merge(2)).then(|| graph.controls(mark)[0]));
            graph.change(mark, op, &inputs);
        }

        // The first iteration's back edges become the loop's entry.
        let back_edges = graph.inputs(self.joins[0]).len() - 1;
        let mut merge = None;
        for &join in &self.joins {
            let mut arriving = first(&copies, &graph.inputs(join)[1..=back_edges]);
            let mut inputs = graph.inputs(join).to_vec();
            inputs[0] = arriving[0];
            if back_edges > 1 {
                arriving.extend(merge);
                inputs[0] = graph.add_for(join, joining(graph, join, back_edges as u32), &arriving);
                merge.get_or_insert(inputs[0]);
            }
            graph.change(join, graph.op(join), &inputs);
        }
    }
}

/// The operator that joins `paths` nodes that make what `like` makes.
fn joining<O: Operator>(graph: &Graph<O>, like: Node, paths: u32) -> Common {
    let info = graph.op(like).info();
    match info.rep {
        Some(rep) => Common::Phi(rep, paths),
        None if info.outputs.controls > 0 => Common::Merge(paths),
        None => Common::EffectPhi(paths),
    }
}
