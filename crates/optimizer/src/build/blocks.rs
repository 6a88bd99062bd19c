//! Groups MIR into blocks, in the order in which the graph is built.
//!
//! A block starts after a Join, or after a `yield` or the like, which ends the block before it.
//! Besides its normal successors it leads to the handlers of its nodes.
//!
//! Entering in the middle of a loop nest would give the outer loops two ways in. So the rest of
//! each outer iteration that is under way gets copies of its blocks, which lead to the top of that
//! loop: a block's *generation* counts such loops, up to the outermost whose header has been passed.

use cranelift_entity::EntityRef;
use pelamis_graph::{Block, Flow, Irreducible};
use pelamis_mir::{Action, Function, Kind, NodeId, Point};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::handler;
use crate::{Entry, Error};

type Successors = SmallVec<[usize; 2]>;

/// The blocks that an entry reaches. The first block is the entry itself, and has no nodes.
pub(super) struct Blocks {
    pub(super) flow: Flow,
    /// The function's frame has at least this much room on its operand stack.
    pub(super) stack_room: usize,
    openers: Vec<NodeId>,
    successors: Vec<Successors>,
}

impl Blocks {
    pub(super) fn new(function: &Function, entry: Entry) -> Result<Self, Irreducible> {
        let whole = Self::explore(function, function.entry, |_, _| 0)?;
        let entry = match entry {
            Entry::Call | Entry::Direct(_) => return Ok(whole),
            Entry::Batch(offset) => Entry::Resume(offset),
            Entry::Loop(_) | Entry::Resume(_) => entry,
        };
        let (first, _) =
            whole.entries(function).find(|&(_, it)| it == entry).expect("no such entry");
        let nest: Vec<Block> = whole.flow.loops(first).collect();
        let blocks: FxHashMap<NodeId, Block> =
            whole.flow.blocks().skip(1).map(|block| (whole.opener(block), block)).collect();
        Self::explore(function, whole.opener(first), |generation, opener| {
            let block = blocks[&opener];
            let left = nest.iter().take_while(|&&outer| !whole.flow.contains(outer, block)).count();
            generation.max(left + usize::from(nest.get(left) == Some(&block)))
        })
    }

    /// Finds the blocks from `first` on. `advance` gives the generation after an edge to an opener.
    fn explore(
        function: &Function,
        first: NodeId,
        advance: impl Fn(usize, NodeId) -> usize,
    ) -> Result<Self, Irreducible> {
        let first = (first, advance(0, first));
        let mut found = vec![first, first];
        let mut numbers = FxHashMap::from_iter([(first, 1)]);
        let mut successors = vec![Successors::from_slice(&[1])];
        while let Some(&(opener, generation)) = found.get(successors.len()) {
            let number = |next| {
                let instance = (next, advance(generation, next));
                *numbers.entry(instance).or_insert_with(|| {
                    found.push(instance);
                    found.len() - 1
                })
            };
            successors.push(next_openers(function, opener).into_iter().map(number).collect());
        }
        let openers = found.into_iter().map(|(opener, _)| opener).collect();
        let points = function.nodes.values().filter_map(|node| node.before.as_ref());
        let stack_room = points.map(|point| point.stack.len()).max().unwrap_or(0);
        Ok(Self { flow: Flow::new(&successors)?, stack_room, openers, successors })
    }

    /// The blocks at which a frame that is under way could enter.
    fn entries(&self, function: &Function) -> impl Iterator<Item = (Block, Entry)> {
        self.flow.blocks().skip(1).filter_map(|block| {
            let offset = self.point(function, block)?.offset;
            match suspends(function, self.opener(block)) {
                true => Some((block, Entry::Resume(offset))),
                false => self.flow.is_header(block).then_some((block, Entry::Loop(offset))),
            }
        })
    }

    /// Whether a loop can go round without suspending its frame.
    fn spins(&self, function: &Function, header: Block) -> bool {
        let mut reached = FxHashSet::default();
        for block in self.flow.body(header) {
            if block == header
                || (reached.contains(&block) && !suspends(function, self.opener(block)))
            {
                reached.extend(self.successors(block));
            }
        }
        reached.contains(&header)
    }

    /// The node that a block starts after.
    pub(super) fn opener(&self, block: Block) -> NodeId {
        self.openers[self.flow.vertex(block)]
    }

    /// Where the interpreter would start a block.
    pub(super) fn point<'a>(&self, function: &'a Function, block: Block) -> Option<&'a Point> {
        let opener = &function.nodes[self.opener(block)];
        match &opener.kind {
            Kind::Serial { after, .. } => after.points().first(),
            _ => opener.before.as_ref(),
        }
    }

    /// The true side first, and the handlers last.
    pub(super) fn successors(&self, block: Block) -> impl Iterator<Item = Block> {
        let vertices = self.successors[self.flow.vertex(block)].iter();
        vertices.map(|&vertex| self.flow.block(vertex).expect("successors are reachable"))
    }

    pub(super) fn successor(&self, block: Block, index: usize) -> Block {
        self.successors(block).nth(index).expect("the block has that many successors")
    }

    pub(super) fn entry() -> Block {
        Block::new(0)
    }
}

/// Where a frame that is under way can enter compiled code: at each resumption, and at each loop
/// that can go round without yielding.
pub fn later_entries(function: &Function) -> Result<Vec<Entry>, Error> {
    let blocks = Blocks::new(function, Entry::Call)?;
    let is_useful =
        |&(block, entry): &_| matches!(entry, Entry::Resume(_)) || blocks.spins(function, block);
    Ok(blocks.entries(function).filter(is_useful).map(|(_, entry)| entry).collect())
}

pub(super) fn suspends(function: &Function, node: NodeId) -> bool {
    matches!(
        function.nodes[node].kind,
        Kind::Serial { action: Action::Yield | Action::StartGenerator, .. }
    )
}

/// What a node does, unless it is a Join, an If or a mere renaming.
pub(super) fn action(function: &Function, node: NodeId) -> Option<Action> {
    match function.nodes[node].kind {
        Kind::Serial { action, .. } if action != Action::Assign => Some(action),
        _ => None,
    }
}

fn next_openers(function: &Function, opener: NodeId) -> SmallVec<[NodeId; 2]> {
    let mut next = match chain(function, opener).last() {
        Some(last) if suspends(function, last) => smallvec![last],
        last => function.successors(last.unwrap_or(opener)),
    };
    for handler in chain(function, opener).filter_map(|node| handler(function, node)) {
        if !next.contains(&handler.join) {
            next.push(handler.join);
        }
    }
    next
}

/// The nodes of the block that starts after `opener`.
pub(super) fn chain(function: &Function, opener: NodeId) -> impl Iterator<Item = NodeId> {
    let mut has_ended = false;
    onward(function, opener).skip(1).take_while(move |&node| {
        !std::mem::replace(&mut has_ended, suspends(function, node))
            && !matches!(function.nodes[node].kind, Kind::Join { .. })
    })
}

/// The nodes from `start` on, through Joins, up to the first If. It may be endless.
pub(super) fn onward(function: &Function, start: NodeId) -> impl Iterator<Item = NodeId> {
    std::iter::successors(Some(start), |&node| match function.nodes[node].kind {
        Kind::Join { next, .. } => Some(next),
        Kind::Serial { next, .. } => next,
        Kind::If { .. } => None,
    })
}
