//! Decides the order of the blocks in memory.
//!
//! Blocks that only jump are left out, and cold ones go last. A loop that tests near its top is
//! rotated to test at its bottom, so that an iteration ends in one conditional jump.

use cranelift_entity::{EntityRef, SecondaryMap};
use pelamis_graph::{Block, Cfg};

pub(crate) struct Layout {
    /// The blocks that make code. The entry is first.
    pub(crate) order: Vec<Block>,
    /// Whether each block is the top of a hot innermost loop.
    pub(crate) aligned: SecondaryMap<Block, bool>,
    destinations: Vec<Block>,
}

impl Layout {
    /// `only_jumps` tells the blocks that have no code but the jump to their one successor.
    pub(crate) fn new(cfg: &Cfg, only_jumps: impl Fn(Block) -> bool) -> Self {
        let mut destinations: Vec<Block> = cfg.blocks().collect();
        // Headers stay, so every cycle keeps a block; any other successor is already resolved.
        for block in cfg.blocks().skip(1).rev() {
            if !cfg.is_header(block) && only_jumps(block) {
                destinations[block.index()] = destinations[cfg[block].successors[0].index()];
            }
        }
        let kept = cfg.blocks().filter(|&block| destinations[block.index()] == block);
        let (cold, hot): (Vec<Block>, Vec<Block>) = kept.partition(|&block| cfg[block].cold);

        let mut layout = Self { order: hot.clone(), aligned: SecondaryMap::new(), destinations };
        // Inner loops come first, and turning one leaves it in the same stretch of the order.
        for (start, &header) in hot.iter().enumerate().rev().filter(|(_, b)| cfg.is_header(**b)) {
            let end = start + hot[start..].partition_point(|&block| cfg.contains(header, block));
            if let Some(test) = layout.test_to_sink(cfg, header, &layout.order[start..end]) {
                layout.order[start..end].rotate_left(test + 1);
            }
            layout.aligned[layout.order[start]] |= cfg.is_innermost(header);
        }
        layout.order.extend(cold);
        layout
    }

    /// Where a jump to `block` really goes.
    pub(crate) fn destination(&self, block: Block) -> Block {
        self.destinations[block.index()]
    }

    /// If the loop's last block jumps to the header, the place of a block that had better be last.
    fn test_to_sink(&self, cfg: &Cfg, header: Block, body: &[Block]) -> Option<usize> {
        match cfg[*body.last()?].successors[..] {
            [to] if self.destination(to) == header => {}
            _ => return None,
        }
        body.iter().position(|&block| {
            let leaves = |&to: &Block| !cfg.contains(header, to) && !cfg[to].cold;
            cfg.depth(block) == cfg.depth(header) && cfg[block].successors.iter().any(leaves)
        })
    }
}
