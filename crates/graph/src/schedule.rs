//! Gives every floating node a block and a place in it.
//!
//! Phis, effects and terminators stay where the [`Cfg`] has them. A floating node goes to the
//! common dominator of its uses, and from there out of each loop that makes none of its inputs,
//! though never from a cold block to a hot one. In its block it comes just before its first use,
//! or last if only other blocks use it.
//!
//! Cost: three walks over the used nodes, none recursive.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};

use crate::{Block, Cfg, Graph, Node, Operator, Rep};

type Placement = SecondaryMap<Node, PackedOption<Block>>;

/// An order in which a graph's nodes can run.
pub struct Schedule {
    bodies: Vec<Vec<Node>>,
    blocks: Placement,
}

/// A node, after all its floating inputs.
struct Visit {
    node: Node,
    /// For a node that is free to move, the first block in which all its inputs exist.
    earliest: Option<Block>,
}

impl Schedule {
    /// Schedules `graph`, whose blocks are `cfg`.
    pub fn new<O: Operator>(graph: &Graph<O>, cfg: &Cfg) -> Self {
        let mut walk = Walk::new(graph, cfg);
        cfg.blocks().for_each(|block| walk.visit_block(block));
        let Walk { mut blocks, mut latest, visits, .. } = walk;

        // Backwards, every user is placed before its inputs.
        for &Visit { node, earliest } in visits.iter().rev() {
            if let Some(earliest) = earliest {
                blocks[node] = hoist(cfg, latest[node].unwrap(), earliest).into();
            }
            for &input in graph.operands(node) {
                note_use(cfg, &mut latest, input, blocks[node].unwrap());
            }
        }

        let mut bodies = vec![Vec::new(); cfg.blocks().len()];
        for Visit { node, .. } in visits {
            if graph.rep(node) != Some(Rep::State) {
                bodies[blocks[node].unwrap().index()].push(node);
            }
        }
        Self { bodies, blocks }
    }

    /// What runs between a block's phis and its terminator. States make no code and are left out.
    pub fn body(&self, block: Block) -> &[Node] {
        &self.bodies[block.index()]
    }

    /// The block of a phi, an effect or a floating node, unless it is dead.
    pub fn block_of(&self, node: Node) -> Option<Block> {
        self.blocks[node].expand()
    }
}

/// Lists the nodes in the order in which they are first needed.
struct Walk<'a, O> {
    graph: &'a Graph<O>,
    cfg: &'a Cfg,
    /// The block of each visited node; for one that may move, the earliest.
    blocks: Placement,
    /// The common dominator of the uses found so far.
    latest: Placement,
    visits: Vec<Visit>,
    stack: Vec<(Node, usize)>,
}

impl<'a, O: Operator> Walk<'a, O> {
    fn new(graph: &'a Graph<O>, cfg: &'a Cfg) -> Self {
        let mut blocks = Placement::new();
        blocks.resize(graph.node_count());
        let latest = blocks.clone();
        Self { graph, cfg, blocks, latest, visits: Vec::new(), stack: Vec::new() }
    }

    fn visit_block(&mut self, block: Block) {
        let (graph, cfg) = (self.graph, self.cfg);
        let data = &cfg[block];
        data.phis.iter().chain([&data.head]).for_each(|&node| self.blocks[node] = block.into());
        for &node in &data.effects {
            graph.operands(node).iter().for_each(|&input| self.visit_floating(input));
            self.blocks[node] = block.into();
            self.visits.push(Visit { node, earliest: None });
        }
        let mut use_at_end = |input| {
            self.visit_floating(input);
            note_use(cfg, &mut self.latest, input, block);
        };
        if let Some(terminator) = data.terminator {
            graph.operands(terminator).iter().copied().for_each(use_at_end);
        } else if let [to] = data.successors[..] {
            let index = cfg.edge_index(block);
            cfg[to].phis.iter().for_each(|&phi| use_at_end(graph.values(phi)[index]));
        }
    }

    fn visit_floating(&mut self, root: Node) {
        self.stack.extend(self.blocks[root].is_none().then_some((root, 0)));
        while let Some((node, next)) = self.stack.last_mut() {
            let (node, inputs) = (*node, self.graph.operands(*node));
            if let Some(&input) = inputs.get(*next) {
                *next += 1;
                self.stack.extend(self.blocks[input].is_none().then_some((input, 0)));
                continue;
            }
            self.stack.pop();
            // The inputs' blocks dominate one another, so the last in order is the deepest.
            let deepest = inputs.iter().map(|&input| self.blocks[input].unwrap()).max();
            let earliest = deepest.unwrap_or(Block::new(0));
            let pinned = self.cfg.block_of(node);
            self.blocks[node] = pinned.unwrap_or(earliest).into();
            self.visits.push(Visit { node, earliest: pinned.is_none().then_some(earliest) });
        }
    }
}

fn note_use(cfg: &Cfg, latest: &mut Placement, node: Node, block: Block) {
    let other = latest[node].expand().unwrap_or(block);
    let (mut common, later) = (other.min(block), other.max(block));
    while !cfg.dominates(common, later) {
        common = cfg.dominator(common).expect("the entry dominates every block");
    }
    latest[node] = common.into();
}

fn hoist(cfg: &Cfg, mut block: Block, earliest: Block) -> Block {
    while let Some(header) = cfg.loops(block).next() {
        let outside = cfg.dominator(header).expect("the entry heads no loop");
        if !cfg.dominates(earliest, outside) || (cfg[block].cold && !cfg[outside].cold) {
            break;
        }
        block = outside;
    }
    block
}
