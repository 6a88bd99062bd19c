//! Block order, dominators and loops for any directed graph.
//!
//! Blocks are numbered so that every edge but a back edge goes forward and every loop is one
//! unbroken range that starts at its header.

use std::ops::Range;

use cranelift_entity::{EntityRef, entity_impl};

/// A block, by its place in the order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Block(u32);
entity_impl!(Block, "b");

/// The graph has a cycle with two ways in.
#[derive(Debug, thiserror::Error)]
#[error("a loop has more than one entry")]
pub struct Irreducible;

type Neighbours = smallvec::SmallVec<[usize; 2]>;

const UNSET: usize = usize::MAX;

/// The shape of a control-flow graph.
pub struct Flow {
    /// The caller's number for each block.
    vertices: Vec<usize>,
    /// The block of each of the caller's numbers.
    blocks: Vec<usize>,
    dominator: Vec<usize>,
    /// Each block's span in a preorder of the dominator tree.
    spans: Vec<Range<usize>>,
    /// The header of the innermost loop around each block; for a header, that of the next one out.
    enclosing: Vec<usize>,
    /// One past the last block of the loop that each block heads.
    loop_ends: Vec<usize>,
    depths: Vec<u32>,
}

impl Flow {
    /// Analyses what vertex 0 reaches. A vertex's first successor follows it where it can.
    pub fn new<S: AsRef<[usize]>>(successors: &[S]) -> Result<Self, Irreducible> {
        let order = reverse_postorder(successors);
        let predecessors = predecessors_in(&order, successors);
        let (enclosing, is_header) = find_loops(&predecessors)?;
        let grouped = group_loops(&enclosing, &is_header);
        let place = invert(&grouped, grouped.len());

        let vertices: Vec<usize> = grouped.iter().map(|&index| order[index]).collect();
        let enclosing: Vec<usize> = grouped
            .iter()
            .map(|&index| place.get(enclosing[index]).copied().unwrap_or(UNSET))
            .collect();
        let mut loop_ends = vec![0; vertices.len()];
        for block in (0..vertices.len()).rev() {
            if is_header[grouped[block]] {
                loop_ends[block] = loop_ends[block].max(block + 1);
            }
            let end = loop_ends[block].max(block + 1);
            if let Some(outer) = loop_ends.get_mut(enclosing[block]) {
                *outer = end.max(*outer);
            }
        }
        let mut depths = Vec::with_capacity(vertices.len());
        for (&outer, &end) in enclosing.iter().zip(&loop_ends) {
            depths.push(depths.get(outer).copied().unwrap_or(0) + u32::from(end != 0));
        }
        let dominator = dominators(&predecessors_in(&vertices, successors));
        let (blocks, spans) = (invert(&vertices, successors.len()), spans(&dominator));
        Ok(Self { vertices, blocks, dominator, spans, enclosing, loop_ends, depths })
    }

    /// The blocks, in order.
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + use<> {
        (0..self.vertices.len()).map(Block::new)
    }

    /// The vertex that a block stands for.
    pub fn vertex(&self, block: Block) -> usize {
        self.vertices[block.index()]
    }

    /// The block of a vertex, if it is reachable.
    pub fn block(&self, vertex: usize) -> Option<Block> {
        known(self.blocks[vertex])
    }

    /// The block's immediate dominator. The entry has none.
    pub fn dominator(&self, block: Block) -> Option<Block> {
        known(self.dominator[block.index()])
    }

    /// Whether every path to `inner` passes `outer`. A block dominates itself.
    pub fn dominates(&self, outer: Block, inner: Block) -> bool {
        self.spans[outer.index()].contains(&self.spans[inner.index()].start)
    }

    /// Whether the block heads a loop.
    pub fn is_header(&self, block: Block) -> bool {
        self.loop_ends[block.index()] != 0
    }

    /// The blocks of the loop that `header` heads, itself first. Empty for any other block.
    pub fn body(&self, header: Block) -> impl DoubleEndedIterator<Item = Block> + use<> {
        (header.index()..self.loop_ends[header.index()]).map(Block::new)
    }

    /// Whether `block` is in the loop that `header` heads.
    pub fn contains(&self, header: Block, block: Block) -> bool {
        (header.index()..self.loop_ends[header.index()]).contains(&block.index())
    }

    /// The headers of the loops that hold the block, innermost first.
    pub fn loops(&self, block: Block) -> impl Iterator<Item = Block> {
        let outer = |block: &Block| known(self.enclosing[block.index()]);
        let innermost = if self.is_header(block) { Some(block) } else { outer(&block) };
        std::iter::successors(innermost, outer)
    }

    /// How many loops hold the block.
    pub fn depth(&self, block: Block) -> u32 {
        self.depths[block.index()]
    }

    /// Whether the block heads a loop with no other inside.
    pub fn is_innermost(&self, header: Block) -> bool {
        self.is_header(header) && !self.body(header).skip(1).any(|block| self.is_header(block))
    }
}

fn known(index: usize) -> Option<Block> {
    (index != UNSET).then(|| Block::new(index))
}

fn invert(order: &[usize], size: usize) -> Vec<usize> {
    let mut places = vec![UNSET; size];
    order.iter().enumerate().for_each(|(place, &item)| places[item] = place);
    places
}

fn reverse_postorder<S: AsRef<[usize]>>(successors: &[S]) -> Vec<usize> {
    let mut seen = vec![false; successors.len()];
    let mut order = Vec::with_capacity(successors.len());
    let mut stack = vec![(0, successors[0].as_ref().iter().rev())];
    seen[0] = true;
    while let Some((vertex, rest)) = stack.last_mut() {
        if let Some(&next) = rest.find(|&&next| !seen[next]) {
            seen[next] = true;
            stack.push((next, successors[next].as_ref().iter().rev()));
        } else {
            order.push(*vertex);
            stack.pop();
        }
    }
    order.reverse();
    order
}

/// The predecessors of each vertex of `order`, all named by their places in it.
fn predecessors_in<S: AsRef<[usize]>>(order: &[usize], successors: &[S]) -> Vec<Neighbours> {
    let places = invert(order, successors.len());
    let mut predecessors = vec![Neighbours::new(); order.len()];
    for (place, &vertex) in order.iter().enumerate() {
        for &next in successors[vertex].as_ref() {
            predecessors[places[next]].push(place);
        }
    }
    predecessors
}

/// Each vertex's enclosing header, and whether it is one. Vertices are in reverse postorder.
fn find_loops(predecessors: &[Neighbours]) -> Result<(Vec<usize>, Vec<bool>), Irreducible> {
    let mut enclosing = vec![UNSET; predecessors.len()];
    let mut is_header = vec![false; predecessors.len()];
    for header in (0..predecessors.len()).rev() {
        let mut work: Vec<usize> =
            predecessors[header].iter().copied().filter(|&from| from >= header).collect();
        is_header[header] = !work.is_empty();
        while let Some(mut member) = work.pop() {
            while enclosing[member] != UNSET {
                member = enclosing[member];
            }
            if member < header {
                return Err(Irreducible);
            }
            if member != header {
                enclosing[member] = header;
                work.extend(&predecessors[member]);
            }
        }
    }
    Ok((enclosing, is_header))
}

/// Reorders the vertices so that each header is followed by its whole loop.
fn group_loops(enclosing: &[usize], is_header: &[bool]) -> Vec<usize> {
    let mut members = vec![Vec::new(); enclosing.len()];
    let mut stack = Vec::new();
    for (vertex, &header) in enclosing.iter().enumerate().rev() {
        members.get_mut(header).unwrap_or(&mut stack).push(vertex);
    }
    let mut order = Vec::with_capacity(enclosing.len());
    while let Some(vertex) = stack.pop() {
        order.push(vertex);
        if is_header[vertex] {
            stack.append(&mut members[vertex]);
        }
    }
    order
}

/// One pass suffices: the graph is reducible, so back edges change no dominator.
fn dominators(predecessors: &[Neighbours]) -> Vec<usize> {
    let mut dominator = vec![UNSET; predecessors.len()];
    for block in 1..predecessors.len() {
        // Latest first, so that a long chain of exits to one merge is climbed only once.
        let forward = predecessors[block].iter().rev().copied().filter(|&from| from < block);
        let common = forward.reduce(|mut left, mut right| {
            while left != right {
                let later = if left > right { &mut left } else { &mut right };
                *later = dominator[*later];
            }
            left
        });
        dominator[block] = common.unwrap_or(UNSET);
    }
    dominator
}

fn spans(dominator: &[usize]) -> Vec<Range<usize>> {
    let mut sizes = vec![1; dominator.len()];
    for block in (1..dominator.len()).rev() {
        sizes[dominator[block]] += sizes[block];
    }
    let mut spans = vec![0..sizes[0]; dominator.len()];
    let mut next_free = vec![1; dominator.len()];
    for block in 1..dominator.len() {
        let start = next_free[dominator[block]];
        next_free[dominator[block]] += sizes[block];
        spans[block] = start..start + sizes[block];
        next_free[block] = start + 1;
    }
    spans
}
