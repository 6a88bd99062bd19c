//! Finds the phis that can borrow a number's box from another value, which holds it for longer.
//!
//! `min(x, limit)` is such a phi. Counting it would keep a loop from being vectorized.
//!
//! Requires: selected representations. Cost: a walk over the blocks for each pair that is tried.

use pelamis_graph::{Block, Cfg, Common, Graph, Node};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::exit::UNBOXED;
use crate::liveness::Liveness;
use crate::operators::Python;
use crate::ownership::Traits;

#[derive(Default)]
pub(crate) struct Loans {
    /// The inputs, each with a phi, that outlive the phi.
    granted: FxHashSet<(Node, Node)>,
    /// Those that may have borrowed from something that does not.
    overdue: FxHashSet<(Node, Node)>,
}

impl Loans {
    pub(crate) fn new(graph: &Graph<Python>, cfg: &Cfg, liveness: &Liveness<'_>) -> Self {
        let phis =
            || cfg.blocks().flat_map(|block| cfg[block].phis.iter().map(move |&phi| (block, phi)));
        let (mut loans, mut lenders) =
            (Self::default(), FxHashMap::<Node, SmallVec<[Node; 2]>>::default());
        let mut verdicts = FxHashMap::default();
        let mut outlives = |value, phi, home| {
            *verdicts
                .entry((value, phi))
                .or_insert_with(|| outlives(cfg, liveness, value, (home, phi)))
        };
        let mut pairs = FxHashSet::default();
        for (home, phi) in phis() {
            if !graph
                .values(phi)
                .iter()
                .any(|it| graph.op(*it) == Python::Constant(UNBOXED) || pairs.contains(it))
            {
                continue;
            }
            pairs.insert(phi);
            let is_merge = matches!(graph.common(cfg[home].head), Some(Common::Merge(_)));
            for &input in
                graph.values(phi).iter().filter(|&&it| is_merge && outlives(it, phi, home))
            {
                loans.granted.insert((input, phi));
                lenders.entry(phi).or_default().push(input);
            }
        }
        let mut changed = !lenders.is_empty();
        while std::mem::take(&mut changed) {
            for (home, phi) in phis() {
                for &input in
                    graph.values(phi).iter().filter(|&&it| !loans.granted.contains(&(it, phi)))
                {
                    for lender in lenders.get(&input).cloned().unwrap_or_default() {
                        if !outlives(lender, phi, home) {
                            loans.overdue.insert((input, phi));
                        } else if !lenders.entry(phi).or_default().contains(&lender) {
                            lenders.entry(phi).or_default().push(lender);
                            changed = true;
                        }
                    }
                }
            }
        }
        loans
    }

    /// What an input with these traits adds to those of a phi.
    pub(crate) fn pass_on(&self, input: Node, phi: Node, traits: Traits) -> Traits {
        if self.overdue.contains(&(input, phi)) {
            traits | Traits::OWNED
        } else if self.granted.contains(&(input, phi)) && traits.contains(Traits::OWNED) {
            (traits - Traits::OWNED) | Traits::BORROWED
        } else {
            traits
        }
    }
}

/// Whether a value is live wherever a phi is.
fn outlives(cfg: &Cfg, liveness: &Liveness<'_>, value: Node, (home, phi): (Block, Node)) -> bool {
    let mut blocks = cfg.blocks().filter(|&block| block == home || liveness.is_live_in(block, phi));
    liveness.is_live_in(home, value)
        && blocks.all(|block| {
            let mut holds = liveness.is_live_in(block, value);
            let stays = |&to: &Block| liveness.is_live_in(to, value);
            if cfg[block].successors.is_empty() || !cfg[block].successors.iter().all(stays) {
                liveness.walk_back(block, |_, after, dying| {
                    holds &=
                        !dying.contains(&value) || !liveness.members(after).any(|it| it == phi);
                });
            }
            holds
        })
}
