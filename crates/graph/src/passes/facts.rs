//! What a forward walk has learnt, each fact with the block from which it holds.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Block, Cfg};

/// Looking no further back keeps a pass linear when many sibling blocks learn of one key.
const LOOK_BACK: usize = 8;

pub(super) struct Facts<K, T>(FxHashMap<K, SmallVec<[(Block, T); 1]>>);

impl<K, T> Default for Facts<K, T> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<K: Eq + Hash, T: Copy> Facts<K, T> {
    /// Notes a fact for the rest of `block`, and for the blocks that it dominates.
    pub(super) fn learn(&mut self, key: K, block: Block, fact: T) {
        self.0.entry(key).or_default().push((block, fact));
    }

    /// The latest fact about `key` that holds in `block`.
    pub(super) fn in_force(&self, key: &K, cfg: &Cfg, block: Block) -> Option<T> {
        let mut recent = self.0.get(key)?.iter().rev().take(LOOK_BACK);
        recent.find(|&&(from, _)| cfg.dominates(from, block)).map(|&(_, fact)| fact)
    }
}
