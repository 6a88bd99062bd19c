//! Decides which tagged values hold a counted reference.
//!
//! A value read from the heap is *borrowed*, and costs nothing, unless it is live across something
//! that can free an object: a store that takes one from the heap, an opaque call, or the last
//! release of an owned value. Then it is *owned* from its definition on. An owned value holds
//! exactly one reference, however many slots name it.
//!
//! Requires: selected representations. Cost: a few sweeps over the tagged values.

use cranelift_entity::SecondaryMap;
use pelamis_graph::{Cfg, Common, Graph, Node, Operator};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::alias::{DETACHES, ENTRIES, TYPES};
use crate::exit::UNBOXED;
use crate::liveness::{Live, Liveness};
use crate::loans::Loans;
use crate::operators::{Lender, Python};
use crate::states::visit_values;

bitflags::bitflags! {
    /// What lowering must know of a tagged value. With neither of the first two, it is uncounted.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Traits: u8 {
        const OWNED = 1;
        /// It may come from the heap. `OWNED` takes precedence.
        const BORROWED = 1 << 1;
        /// Set with `BORROWED`, if a store into a dict can end the borrow.
        const FROM_SCOPE = 1 << 4;
        /// Set with both, if any store or release can.
        const FROM_HEAP = 1 << 5;
        const MAYBE_NULL = 1 << 2;
        const MAYBE_UNBOXED = 1 << 3;
    }
}

pub(crate) struct Ownership<'a> {
    graph: &'a Graph<Python>,
    traits: SecondaryMap<Node, Traits>,
    /// The values whose last use, or whose unused definition, is each node.
    deaths: FxHashMap<Node, SmallVec<[Node; 2]>>,
    loans: Loans,
    /// Whether any node could take a method from its class.
    changes_classes: bool,
}

/// A node that can free objects.
struct Hazard {
    /// It is harmless unless this value, which it releases, is owned.
    released: Option<Node>,
    node: Node,
    live_after: Live,
}

impl<'a> Ownership<'a> {
    pub(crate) fn new(graph: &'a Graph<Python>, cfg: &Cfg, liveness: &Liveness<'_>) -> Self {
        let (traits, deaths) = (SecondaryMap::new(), FxHashMap::default());
        let mut this = Self {
            graph,
            traits,
            deaths,
            loans: Loans::new(graph, cfg, liveness),
            changes_classes: false,
        };
        let mut hazards = Vec::new();
        for block in cfg.blocks() {
            liveness.walk_back(block, |node, live, dying| {
                let is_release = matches!(graph.op(node), Python::Release(_));
                let released = is_release.then(|| graph.values(node)[0]);
                if released.is_some_and(|value| dying.contains(&value))
                    || graph.op(node).info().writes.intersects(DETACHES)
                {
                    hazards.push(Hazard { released, node, live_after: live.clone() });
                }
                if !dying.is_empty() {
                    this.deaths.insert(node, dying.into());
                }
            });
        }
        this.changes_classes =
            hazards.iter().any(|hazard| graph.op(hazard.node).info().writes.intersects(TYPES));
        loop {
            this.propagate(liveness.values());
            let waiting = hazards.len();
            hazards.retain(|hazard| !this.guard_against(hazard, liveness));
            if hazards.len() == waiting {
                return this;
            }
        }
    }

    pub(crate) fn traits(&self, value: Node) -> Traits {
        match self.graph.op(value) {
            Python::Constant(0) => Traits::MAYBE_NULL,
            Python::Constant(UNBOXED) => Traits::MAYBE_UNBOXED,
            _ => self.traits[value],
        }
    }

    pub(crate) fn is_owned(&self, value: Node) -> bool {
        self.traits(value).contains(Traits::OWNED)
    }

    pub(crate) fn deaths(&self, node: Node) -> &[Node] {
        self.deaths.get(&node).map_or(&[], |dying| dying)
    }

    /// Makes owned what a hazard could free, if it is a hazard as things stand.
    fn guard_against(&mut self, hazard: &Hazard, liveness: &Liveness<'_>) -> bool {
        if hazard.released.is_some_and(|value| !self.is_owned(value)) {
            return false;
        }
        let graph = self.graph;
        let writes = graph.op(hazard.node).info().writes;
        let endangered = if writes.intersects(TYPES) {
            Traits::BORROWED
        } else if writes.intersects(ENTRIES) {
            Traits::FROM_SCOPE
        } else {
            Traits::FROM_HEAP
        };
        let mut own = |value: Node| {
            if self.traits[value].contains(endangered) {
                self.traits[value] |= Traits::OWNED;
            }
        };
        liveness.members(&hazard.live_after).for_each(&mut own);
        visit_values(graph, graph.frame_state(hazard.node).as_slice(), &mut own);
        true
    }

    fn propagate(&mut self, values: &[Node]) {
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &value in values {
                let traits = self.traits[value] | self.derive(value);
                changed |= std::mem::replace(&mut self.traits[value], traits) != traits;
            }
        }
    }

    fn derive(&self, value: Node) -> Traits {
        let inputs = self.graph.values(value);
        match self.graph.op(value) {
            Python::Borrow(Lender::Class) => Traits::BORROWED,
            Python::Borrow(Lender::Scope) => Traits::BORROWED | Traits::FROM_SCOPE,
            Python::Borrow(Lender::MethodScope) if !self.changes_classes => {
                Traits::BORROWED | Traits::FROM_SCOPE
            }
            Python::Borrow(Lender::Heap | Lender::MethodScope) => {
                Traits::BORROWED | Traits::FROM_SCOPE | Traits::FROM_HEAP
            }
            Python::Borrow(Lender::Caller) => Traits::empty(),
            Python::OwnSoFar => Traits::OWNED | Traits::MAYBE_UNBOXED,
            Python::Own(false) => Traits::OWNED,
            Python::Own(true) => Traits::OWNED | Traits::MAYBE_NULL,
            Python::Materialize(_) | Python::MaterializeOver | Python::MaterializeIf(true) => {
                Traits::OWNED | (self.traits(inputs[1]) & Traits::MAYBE_NULL)
            }
            Python::MaterializeIf(false) => Traits::OWNED | self.traits(inputs[1]),
            op => {
                assert!(matches!(op.common(), Some(Common::Phi(..))), "{op} has no ownership");
                inputs
                    .iter()
                    .map(|&input| self.loans.pass_on(input, value, self.traits(input)))
                    .collect()
            }
        }
    }
}
