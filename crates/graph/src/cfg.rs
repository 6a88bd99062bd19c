//! The blocks that a graph's control edges imply, each with its stretch of the effect chain.
//!
//! Dead code is left out: a phi or an eliminatable effect is listed only if something uses it.
//! Cost: one walk over the graph.

use std::ops::{Deref, Index};

use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;

use crate::{Block, Common, Flow, Graph, Hint, Irreducible, Node, Operator, Properties};

/// What is fixed in one block.
#[derive(Debug)]
pub struct BlockData {
    /// The Start, Merge, Loop or projection that opens it.
    pub head: Node,
    /// Its value phis.
    pub phis: Vec<Node>,
    /// Its effects, in order.
    pub effects: Vec<Node>,
    /// The node that forks or ends the path. `None` if it falls into its one successor.
    pub terminator: Option<Node>,
    /// In the order of the head's inputs.
    pub predecessors: SmallVec<[Block; 2]>,
    /// The true side first.
    pub successors: SmallVec<[Block; 2]>,
    /// Whether hints say that it rarely runs.
    pub cold: bool,
}

/// A graph's control flow. It derefs to the [`Flow`] of its blocks and is indexed by them.
pub struct Cfg {
    flow: Flow,
    blocks: Vec<BlockData>,
    /// One more than the vertex of each control node, and of each node that is pinned to one.
    vertices: SecondaryMap<Node, u32>,
}

/// A block before the blocks are ordered.
struct Vertex {
    head: Node,
    terminator: Option<Node>,
    predecessors: SmallVec<[usize; 2]>,
}

impl Cfg {
    /// The control flow of a graph that a [`Builder`](crate::Builder) made.
    pub fn new<O: Operator>(graph: &Graph<O>) -> Self {
        Self::try_new(graph).expect("the builder makes only reducible loops")
    }

    pub(crate) fn try_new<O: Operator>(graph: &Graph<O>) -> Result<Self, Irreducible> {
        let mut vertices = SecondaryMap::with_capacity(graph.node_count());
        let found = find_vertices(graph, &mut vertices);
        let mut successors = vec![SmallVec::<[usize; 2]>::new(); found.len()];
        for (index, vertex) in found.iter().enumerate() {
            for &from in &vertex.predecessors {
                let first = graph.common(vertex.head) == Some(Common::IfTrue);
                let place = if first { 0 } else { successors[from].len() };
                successors[from].insert(place, index);
            }
        }
        let flow = Flow::new(&successors)?;
        let to_blocks = |list: &[usize]| list.iter().filter_map(|&v| flow.block(v)).collect();
        let blocks = flow.blocks().map(|block| {
            let vertex = &found[flow.vertex(block)];
            BlockData {
                head: vertex.head,
                phis: Vec::new(),
                effects: Vec::new(),
                terminator: vertex.terminator,
                predecessors: to_blocks(&vertex.predecessors),
                successors: to_blocks(&successors[flow.vertex(block)]),
                cold: false,
            }
        });
        let mut cfg = Self { blocks: blocks.collect(), flow, vertices };
        cfg.thread_effects(graph);
        cfg.keep_what_is_used(graph);
        cfg.mark_cold(graph);
        Ok(cfg)
    }

    /// The block of a control node, an effect or a used node that has a control input.
    pub fn block_of(&self, node: Node) -> Option<Block> {
        self.flow.block(self.vertices[node].checked_sub(1)? as usize)
    }

    /// The place of `from` among the predecessors of `to`, which picks the inputs of its phis.
    pub fn edge_index(&self, from: Block, to: Block) -> usize {
        self[to].predecessors.iter().position(|&block| block == from).expect("no such edge")
    }

    /// Gives a node the block of its control input.
    fn pin<O: Operator>(&mut self, graph: &Graph<O>, node: Node) -> Option<&mut BlockData> {
        if self.vertices[node] == 0 {
            self.vertices[node] = self.vertices[*graph.controls(node).first()?];
        }
        let block = self.block_of(node)?;
        Some(&mut self.blocks[block.index()])
    }

    fn thread_effects<O: Operator>(&mut self, graph: &Graph<O>) {
        let mut seen = SecondaryMap::<Node, bool>::with_capacity(graph.node_count());
        let ends = graph.controls(graph.end()).iter();
        let mut work: Vec<Node> = ends.flat_map(|&end| graph.effects(end)).copied().collect();
        let mut stretch = Vec::new();
        while let Some(mut node) = work.pop() {
            while !std::mem::replace(&mut seen[node], true) {
                if let Some(Common::EffectPhi(_) | Common::Start(_)) = graph.common(node) {
                    self.pin(graph, node);
                    work.extend(graph.effects(node));
                    break;
                }
                stretch.push(node);
                node = graph.effects(node)[0];
            }
            while let Some(node) = stretch.pop() {
                if let Some(block) = self.pin(graph, node) {
                    block.effects.push(node);
                }
            }
        }
    }

    fn keep_what_is_used<O: Operator>(&mut self, graph: &Graph<O>) {
        let required =
            |&node: &Node| !graph.op(node).info().properties.contains(Properties::ELIMINATABLE);
        let roots = self.blocks.iter().flat_map(|block| {
            block.effects.iter().copied().filter(required).chain(block.terminator)
        });
        let mut work: Vec<Node> = roots.collect();
        let mut used = SecondaryMap::<Node, bool>::with_capacity(graph.node_count());
        work.iter().for_each(|&node| used[node] = true);
        while let Some(node) = work.pop() {
            if let (Some(block), Some(Common::Phi(..))) =
                (self.pin(graph, node), graph.common(node))
            {
                block.phis.push(node);
            }
            let operands = graph.operands(node).iter();
            work.extend(operands.filter(|&&input| !std::mem::replace(&mut used[input], true)));
        }
        for block in &mut self.blocks {
            block.effects.retain(|&node| used[node]);
            block.phis.sort_unstable();
        }
    }

    fn mark_cold<O: Operator>(&mut self, graph: &Graph<O>) {
        for block in self.flow.blocks().skip(1) {
            let data = &self[block];
            let hint = || graph.op(graph.controls(data.head)[0]).hint();
            let unexpected = match graph.common(data.head) {
                Some(Common::IfTrue) => hint() == Hint::False,
                Some(Common::IfFalse) => hint() == Hint::True,
                _ => false,
            };
            let mut forward = data.predecessors.iter().filter(|&&from| from < block);
            self.blocks[block.index()].cold = unexpected || forward.all(|&from| self[from].cold);
        }
    }
}

/// Walks control backwards from End. The entry is vertex 0.
fn find_vertices<O: Operator>(
    graph: &Graph<O>,
    vertices: &mut SecondaryMap<Node, u32>,
) -> Vec<Vertex> {
    let new_vertex = |head| Vertex { head, terminator: None, predecessors: SmallVec::new() };
    let mut found = vec![new_vertex(graph.start())];
    vertices[graph.start()] = 1;
    let mut chain = Vec::new();
    let mut vertex_of = |found: &mut Vec<Vertex>, last: Node| {
        let mut node = last;
        while vertices[node] == 0 {
            use Common::{IfFalse, IfTrue, Loop, Merge};
            if let Some(Merge(_) | Loop(_) | IfTrue | IfFalse) = graph.common(node) {
                found.push(new_vertex(node));
                vertices[node] = found.len() as u32;
            } else {
                chain.push(node);
                node = graph.controls(node)[0];
            }
        }
        let number = vertices[node];
        chain.drain(..).for_each(|link| vertices[link] = number);
        number as usize - 1
    };

    for &end in graph.controls(graph.end()) {
        let vertex = vertex_of(&mut found, end);
        if graph.common(end) != Some(Common::Terminate) {
            found[vertex].terminator = Some(end);
        }
    }
    let mut next = 1;
    while let Some(vertex) = found.get(next) {
        for &input in graph.controls(vertex.head) {
            let from = vertex_of(&mut found, input);
            found[next].predecessors.push(from);
            if graph.op(input).info().outputs.controls > 1 {
                found[from].terminator = Some(input);
            }
        }
        next += 1;
    }
    found
}

impl Deref for Cfg {
    type Target = Flow;

    fn deref(&self) -> &Flow {
        &self.flow
    }
}

impl Index<Block> for Cfg {
    type Output = BlockData;

    fn index(&self, block: Block) -> &BlockData {
        &self.blocks[block.index()]
    }
}
