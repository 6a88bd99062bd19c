//! Groups MIR into blocks, in the order in which the graph is built.
//!
//! Entering in the middle of a loop nest would give the outer loops two ways in. So the rest of
//! each outer iteration that is under way gets copies of its blocks, which lead to the top of that
//! loop: a block's *generation* is the outermost such loop whose header has been passed.

use cranelift_entity::EntityRef;
use pelamis_graph::{Block, Flow, Irreducible};
use pelamis_mir::{Function, Kind, NodeId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::Entry;

type Successors = SmallVec<[usize; 2]>;

/// The blocks that an entry reaches by normal edges. The first block is the entry itself, and has
/// no nodes.
pub(crate) struct Blocks {
    pub(super) flow: Flow,
    joins: Vec<NodeId>,
    successors: Vec<Successors>,
}

impl Blocks {
    pub(crate) fn new(function: &Function, entry: Entry) -> Result<Self, Irreducible> {
        let whole = Self::explore(function, function.entry, |_, _| 0)?;
        let Entry::Loop(offset) = entry else { return Ok(whole) };
        let (header, _) =
            whole.headers(function).find(|&(_, at)| at == offset).expect("no loop starts there");
        let nest: Vec<Block> = whole.flow.loops(header).collect();
        let blocks: FxHashMap<NodeId, Block> =
            whole.flow.blocks().skip(1).map(|block| (whole.join(block), block)).collect();
        Self::explore(function, whole.join(header), |generation, join| {
            let block = blocks[&join];
            let level =
                nest.iter().take_while(|&&outer| !whole.flow.contains(outer, block)).count();
            let passed = if nest.get(level) == Some(&block) { level } else { level.max(1) - 1 };
            generation.max(passed)
        })
    }

    /// Finds the blocks from `first` on. `advance` gives the generation after an edge to a Join.
    fn explore(
        function: &Function,
        first: NodeId,
        advance: impl Fn(usize, NodeId) -> usize,
    ) -> Result<Self, Irreducible> {
        let mut found = vec![(first, 0), (first, 0)];
        let mut numbers = FxHashMap::from_iter([((first, 0), 1)]);
        let mut successors = vec![Successors::from_slice(&[1])];
        while let Some(&(join, generation)) = found.get(successors.len()) {
            let last = chain(function, join).last().unwrap_or(join);
            let number = |next| {
                let instance = (next, advance(generation, next));
                *numbers.entry(instance).or_insert_with(|| {
                    found.push(instance);
                    found.len() - 1
                })
            };
            successors.push(following(function, last).into_iter().flatten().map(number).collect());
        }
        let joins = found.into_iter().map(|(join, _)| join).collect();
        Ok(Self { flow: Flow::new(&successors)?, joins, successors })
    }

    /// The loop headers, with their offsets.
    pub(crate) fn headers(&self, function: &Function) -> impl Iterator<Item = (Block, u32)> {
        let headers = self.flow.blocks().filter(|&block| self.flow.is_header(block));
        headers.filter_map(|block| {
            Some((block, function.nodes[self.join(block)].before.as_ref()?.offset))
        })
    }

    /// The Join that opens a block.
    pub(super) fn join(&self, block: Block) -> NodeId {
        self.joins[self.flow.vertex(block)]
    }

    /// A block's successors: the true side first.
    pub(super) fn successor(&self, block: Block, index: usize) -> Block {
        let vertex = self.successors[self.flow.vertex(block)][index];
        self.flow.block(vertex).expect("successors are reachable")
    }

    pub(super) fn entry() -> Block {
        Block::new(0)
    }
}

/// The nodes after `start`, up to the next Join.
pub(super) fn chain(function: &Function, start: NodeId) -> impl Iterator<Item = NodeId> {
    let nodes = onward(function, start).skip(1);
    nodes.take_while(|&node| !matches!(function.nodes[node].kind, Kind::Join { .. }))
}

/// The nodes from `start` on, through Joins, up to the first If. It may be endless.
pub(super) fn onward(function: &Function, start: NodeId) -> impl Iterator<Item = NodeId> {
    std::iter::successors(Some(start), |&node| match following(function, node) {
        [next, None] => next,
        _ => None,
    })
}

fn following(function: &Function, node: NodeId) -> [Option<NodeId>; 2] {
    match function.nodes[node].kind {
        Kind::Join { next, .. } => [Some(next), None],
        Kind::Serial { next, .. } => [next, None],
        Kind::If { on_true, on_false, .. } => [Some(on_true), Some(on_false)],
    }
}
