//! The blocks that a graph's control edges imply, each with its stretch of the effect chain.
//!
//! Dead code is left out: a phi or an eliminatable effect is listed only if something uses it.
//! So is every block that only a Dead leads to.
//! Cost: one walk over the graph.

use std::ops::{Deref, Index};

use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;

use crate::{Block, Common, Flow, Graph, Hint, Info, Irreducible, Node, Operator, Properties};

/// What is fixed in one block.
#[derive(Debug)]
pub struct BlockData {
    /// The Start, Merge, Loop or side of a fork that opens it.
    pub head: Node,
    /// Its value phis.
    pub phis: SmallVec<[Node; 4]>,
    /// Its effects, in order.
    pub effects: SmallVec<[Node; 4]>,
    /// The node that forks or ends the path. `None` if it falls into its one successor, or if its
    /// last effect is a call whose IfSuccess and IfException are its two.
    pub terminator: Option<Node>,
    /// In the order of the head's inputs.
    pub predecessors: SmallVec<[Block; 2]>,
    /// The true side first, the success first, or the cases in order and then the default.
    pub successors: SmallVec<[Block; 2]>,
    /// Whether hints say that it rarely runs.
    pub cold: bool,
    /// Its place among the inputs of its successors' heads.
    edge: usize,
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
    pub(crate) fn new<O: Operator>(graph: &Graph<O>) -> Self {
        let mut cfg = Self::with_every_effect(graph).expect("loops are reducible");
        cfg.keep_what_is_used(graph);
        cfg
    }

    /// Lists unused effects too, and no phis.
    pub(crate) fn with_every_effect<O: Operator>(graph: &Graph<O>) -> Result<Self, Irreducible> {
        let mut vertices = SecondaryMap::with_capacity(graph.node_count());
        let found = find_vertices(graph, &mut vertices);
        let mut successors = vec![SmallVec::<[usize; 2]>::new(); found.len()];
        let mut edges = vec![0; found.len()];
        for (index, vertex) in found.iter().enumerate() {
            for (edge, &from) in vertex.predecessors.iter().enumerate() {
                successors[from].push(index);
                edges[from] = edge;
            }
        }
        for sides in &mut successors {
            sides.sort_unstable_by_key(|&to| graph.common(found[to].head).and_then(Common::side));
        }
        let flow = Flow::new(&successors)?;
        let to_blocks = |list: &[usize]| list.iter().filter_map(|&v| flow.block(v)).collect();
        let blocks = flow.blocks().map(|block| {
            let vertex = &found[flow.vertex(block)];
            BlockData {
                head: vertex.head,
                phis: SmallVec::new(),
                effects: SmallVec::new(),
                terminator: vertex.terminator,
                predecessors: to_blocks(&vertex.predecessors),
                successors: to_blocks(&successors[flow.vertex(block)]),
                cold: false,
                edge: edges[flow.vertex(block)],
            }
        });
        let mut cfg = Self { blocks: blocks.collect(), flow, vertices };
        cfg.thread_effects(graph);
        cfg.mark_cold(graph);
        Ok(cfg)
    }

    /// The block of a control node, an effect or a used node that has a control input.
    pub fn block_of(&self, node: Node) -> Option<Block> {
        self.flow.block(self.vertices[node].checked_sub(1)? as usize)
    }

    /// Which input of its successor's phis comes from `block`.
    pub fn edge_index(&self, block: Block) -> usize {
        self[block].edge
    }

    /// The call that ends a block, if it has an IfSuccess and an IfException.
    pub(crate) fn caught_call(&self, block: Block) -> Option<Node> {
        let data = &self[block];
        data.effects
            .last()
            .copied()
            .filter(|_| data.terminator.is_none() && data.successors.len() > 1)
    }

    /// Whether a node belongs to control that Start does not lead to.
    pub(crate) fn is_dead(&self, node: Node) -> bool {
        self.vertices[node] != 0 && self.block_of(node).is_none()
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
                use Common::{Dead, EffectPhi, IfException, Start};
                if let Some(EffectPhi(_) | IfException | Start(_) | Dead) = graph.common(node) {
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
        let mut used = graph.marks(roots);
        graph.spread(&mut used, Graph::operands);
        for node in (0..used.len()).filter(|&index| used[index]).map(Node::new) {
            if let Some(block) = self.pin(graph, node)
                && graph.common(node).is_some_and(Common::is_phi)
            {
                block.phis.push(node);
            }
        }
        self.blocks.iter_mut().for_each(|block| block.effects.retain(|node| used[node.index()]));
    }

    fn mark_cold<O: Operator>(&mut self, graph: &Graph<O>) {
        for block in self.flow.blocks().skip(1) {
            let data = &self[block];
            let hint = || graph.op(graph.controls(data.head)[0]).hint();
            let unexpected = match graph.common(data.head) {
                Some(Common::IfTrue) => hint() == Hint::False,
                Some(Common::IfFalse) => hint() == Hint::True,
                Some(Common::IfValue(.., hint) | Common::IfDefault(hint)) => hint == Hint::False,
                Some(Common::IfException) => true,
                _ => false,
            };
            let mut forward = data.predecessors.iter().filter(|&&from| from < block);
            self.blocks[block.index()].cold = unexpected || forward.all(|&from| self[from].cold);
        }
    }
}

pub(crate) fn opens_block(op: Common) -> bool {
    use Common::{Dead, Loop, Merge, Start};
    matches!(op, Start(_) | Dead | Merge(_) | Loop(_)) || op.side().is_some()
}

/// Whether an operator is always followed by its sides. A call that may throw need not be.
pub(crate) fn forks(op: impl Operator) -> bool {
    let outputs = op.info().outputs;
    outputs.controls > 1 && outputs.effects == 0
}

/// Whether an operator's nodes are among End's inputs.
pub(crate) fn ends_path(op: impl Operator) -> bool {
    let Info { inputs, outputs, .. } = op.info();
    inputs.effects == 1 && outputs.effects == 0 && outputs.controls == 1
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
            if graph.common(node).is_some_and(opens_block) {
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
            if forks(graph.op(input)) {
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
