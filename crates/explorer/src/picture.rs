//! One graph as rows in blocks, in the order in which the scheduler would run them.
//!
//! Dead code is left out, as a [`Cfg`] leaves it out. A state stands before its first use.
//! Constants belong to no block, and come last.

use cranelift_entity::{EntityRef, SecondaryMap};
use pelamis_graph::{Block, Cfg, Common, Graph, Node, Operator, Properties, Rep, Schedule};
use rustc_hash::FxHashMap;
use serde::Serialize;

/// The columns of a table with a row for each node.
#[derive(PartialEq, Serialize)]
pub(crate) struct Picture {
    pub(crate) blocks: Vec<Card>,
    operators: Vec<u32>,
    /// One more than each source position, or zero.
    positions: Vec<u32>,
    /// How many rows above its user each input is. The operators say how many each row has.
    inputs: Vec<i32>,
}

/// A block, as it is drawn.
#[derive(Clone, PartialEq, Serialize)]
#[serde(into = "(u32, Vec<usize>, bool, u32)")]
pub(crate) struct Card {
    /// How many rows it has. They follow those of the block before.
    pub(crate) rows: u32,
    pub(crate) successors: Vec<usize>,
    pub(crate) is_cold: bool,
    loop_depth: u32,
}

impl From<Card> for (u32, Vec<usize>, bool, u32) {
    fn from(card: Card) -> Self {
        (card.rows, card.successors, card.is_cold, card.loop_depth)
    }
}

impl Picture {
    pub(crate) fn new<O: Operator>(graph: &Graph<O>, mut number: impl FnMut(O) -> u32) -> Self {
        let cfg = graph.cfg();
        let (nodes, row_of, latest_listed) = Default::default();
        let mut rows = Rows { graph, cfg: &cfg, nodes, row_of, latest_listed };
        let blocks = rows.list_blocks();
        let mut picture = Self { blocks, operators: vec![], positions: vec![], inputs: vec![] };
        // Inputs that no block has are listed as they are met.
        while let Some(&node) = rows.nodes.get(picture.operators.len()) {
            let row = picture.operators.len() as i32;
            picture.operators.push(number(graph.op(node)));
            picture.positions.push(graph.source(node).map_or(0, |it| it.as_u32() + 1));
            let effects: Vec<_> =
                graph.effects(node).iter().map(|&it| rows.skip_unused(it)).collect();
            let inputs = [graph.operands(node), &effects, graph.controls(node)];
            picture.inputs.extend(inputs.into_iter().flatten().map(|&it| row - rows.list(it)));
        }
        picture
    }

    pub(crate) fn node_count(&self) -> usize {
        self.operators.len()
    }
}

struct Rows<'a, O> {
    graph: &'a Graph<O>,
    cfg: &'a Cfg,
    nodes: Vec<Node>,
    row_of: SecondaryMap<Node, Option<i32>>,
    /// What [`Self::skip_unused`] has found for each unused effect, so that none is passed twice.
    latest_listed: SecondaryMap<Node, Option<Node>>,
}

impl<O: Operator> Rows<'_, O> {
    fn list_blocks(&mut self) -> Vec<Card> {
        let (graph, cfg) = (self.graph, self.cfg);
        let schedule = Schedule::new(graph, cfg);
        let effect_phis: FxHashMap<Node, Node> = graph.effect_phis().collect();
        let card = |block: Block| {
            let (data, first) = (&cfg[block], self.nodes.len());
            for &node in [&data.head].into_iter().chain(effect_phis.get(&data.head)) {
                self.list(node);
            }
            data.phis.iter().for_each(|&phi| _ = self.list(phi));
            for &node in schedule.body(block).iter().chain(&data.terminator) {
                if !is_constant(graph.op(node)) {
                    self.list_after_inputs(node, block);
                }
            }
            if let [to] = data.successors[..] {
                self.list_after_inputs(graph.controls(cfg[to].head)[cfg.edge_index(block)], block);
            }
            Card {
                rows: (self.nodes.len() - first) as u32,
                successors: data.successors.iter().map(|it| it.index()).collect(),
                is_cold: data.cold,
                loop_depth: cfg.depth(block),
            }
        };
        cfg.blocks().map(card).collect()
    }

    /// The node's row, which is the next if it had none.
    fn list(&mut self, node: Node) -> i32 {
        *self.row_of[node].get_or_insert_with(|| {
            self.nodes.push(node);
            self.nodes.len() as i32 - 1
        })
    }

    /// First lists what a schedule leaves out because it makes no code: states and loop exits.
    fn list_after_inputs(&mut self, root: Node, block: Block) {
        let (graph, cfg) = (self.graph, self.cfg);
        let makes_no_code = |node: Node| {
            graph.rep(node) == Some(Rep::State)
                || (graph.common(node) == Some(Common::LoopExit)
                    && cfg.block_of(node) == Some(block))
        };
        let mut stack = vec![(root, false)];
        while let Some((node, has_inputs)) = stack.pop() {
            if has_inputs {
                self.list(node);
            } else if self.row_of[node].is_none() {
                stack.push((node, true));
                let inputs = graph.inputs(node).iter().rev().filter(|&&it| makes_no_code(it));
                stack.extend(inputs.map(|&input| (input, false)));
            }
        }
    }

    /// The latest effect up to this one that its block has not left out.
    ///
    /// A path that is never taken has no blocks, and is not followed: its effects may form a cycle.
    fn skip_unused(&mut self, mut effect: Node) -> Node {
        let mut skipped = Vec::new();
        while let (None, &[earlier]) = (self.row_of[effect], self.graph.effects(effect))
            && self.cfg.block_of(effect).is_some()
        {
            skipped.push(effect);
            effect = self.latest_listed[effect].unwrap_or(earlier);
        }
        skipped.into_iter().for_each(|node| self.latest_listed[node] = Some(effect));
        effect
    }
}

fn is_constant(op: impl Operator) -> bool {
    let info = op.info();
    info.properties.contains(Properties::PURE) && info.inputs.values + info.inputs.effects == 0
}
