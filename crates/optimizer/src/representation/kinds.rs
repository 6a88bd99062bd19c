//! Finds out what each tagged value can be, and whether anything needs its box.

use cranelift_entity::SecondaryMap;
use pelamis_graph::{Block, Cfg, Common, Graph, Node, Rep};
use rustc_hash::FxHashMap;

use crate::operators::{Number, OPAQUE_HEADER, Python};
use crate::states::all_locals;

bitflags::bitflags! {
    /// What a tagged value can be.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(super) struct Kinds: u8 {
        const INT = 1;
        const FLOAT = 1 << 1;
        /// Set with `INT`, for one that may have no box yet.
        const BOXLESS_INT = 1 << 2;
        /// Set with `FLOAT`, for one that may have no box yet.
        const BOXLESS_FLOAT = 1 << 3;
        const NULL = 1 << 4;
        /// A constant, which no release can free.
        const LASTING = 1 << 5;
        /// Any object, numbers included.
        const UNKNOWN = 1 << 6;
    }
}

impl Kinds {
    pub(super) fn of(number: Number) -> Self {
        if number == Number::Int { Self::INT } else { Self::FLOAT }
    }

    fn boxless(number: Number) -> Self {
        if number == Number::Int { Self::BOXLESS_INT } else { Self::BOXLESS_FLOAT }
    }

    /// What remains once the value has been unboxed as `number`.
    pub(super) fn narrowed(self, number: Number) -> Self {
        Self::of(number) | (self & Self::boxless(number))
    }

    /// The type that the value always has.
    pub(super) fn always(self) -> Option<Number> {
        [Number::Int, Number::Float].into_iter().find(|&number| self == self.narrowed(number))
    }

    /// The type that the value has whenever it has no box. Where ints meet floats, the ints are
    /// boxed: a phi never converts.
    pub(super) fn when_boxless(self) -> Option<Number> {
        [Number::Float, Number::Int].into_iter().find(|&n| self.contains(Self::boxless(n)))
    }

    /// The type whose raw value travels beside the box.
    pub(super) fn carried(self) -> Option<Number> {
        self.when_boxless().or(self.always())
    }
}

pub(super) struct Analysis<'a> {
    graph: &'a Graph<Python>,
    phis: SecondaryMap<Node, Kinds>,
    escapes: SecondaryMap<Node, bool>,
}

impl<'a> Analysis<'a> {
    pub(super) fn new(graph: &'a Graph<Python>, cfg: &Cfg) -> Self {
        let mut analysis = Self { graph, phis: SecondaryMap::new(), escapes: SecondaryMap::new() };
        analysis.type_phis(cfg);
        analysis.find_escapes(cfg);
        analysis
    }

    pub(super) fn kinds(&self, value: Node) -> Kinds {
        match self.graph.op(value) {
            Python::Box(number, 0) | Python::Paired(number) => {
                Kinds::of(number) | Kinds::boxless(number)
            }
            Python::Box(number, _) => Kinds::of(number),
            Python::Constant(0) => Kinds::NULL,
            Python::Constant(_) | Python::BoxBool => Kinds::LASTING,
            Python::Own(true) => Kinds::UNKNOWN | Kinds::NULL,
            Python::Own(false) | Python::Borrow(_) => Kinds::UNKNOWN,
            _ => self.phis[value],
        }
    }

    /// Whether compiled code may come to need the value's box. Exits do not count.
    pub(super) fn escapes(&self, value: Node) -> bool {
        self.escapes[value]
    }

    fn type_phis(&mut self, cfg: &Cfg) {
        let graph = self.graph;
        let mut unboxings: FxHashMap<Node, Vec<(Block, Number)>> = FxHashMap::default();
        let mut phis = Vec::new();
        for block in cfg.blocks() {
            let tagged = cfg[block].phis.iter().filter(|&&phi| graph.rep(phi) == Some(Rep::Tagged));
            phis.extend(tagged.map(|&phi| (block, phi)));
            for &node in &cfg[block].effects {
                if let Python::Unbox(number, _) = graph.op(node) {
                    unboxings.entry(graph.values(node)[0]).or_default().push((block, number));
                }
            }
        }
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &(block, phi) in &phis {
                let arriving = |(&input, &from): (&Node, &Block)| {
                    let mut earlier = unboxings.get(&input).into_iter().flatten();
                    let proof = earlier.find(|&&(at, _)| cfg.dominates(at, from));
                    proof.map_or(self.kinds(input), |&(_, number)| {
                        self.kinds(input).narrowed(number)
                    })
                };
                let inputs = graph.values(phi).iter().zip(&cfg[block].predecessors);
                let kinds = inputs.map(arriving).collect();
                changed |= std::mem::replace(&mut self.phis[phi], kinds) != kinds;
            }
        }
    }

    fn find_escapes(&mut self, cfg: &Cfg) {
        let graph = self.graph;
        let mut work = Vec::new();
        for &node in cfg.blocks().flat_map(|b| cfg[b].effects.iter().chain(&cfg[b].terminator)) {
            work.extend(needing_boxes(graph, node));
            work.extend((graph.op(node) == Python::SurrenderSoFar).then(|| graph.values(node)[0]));
        }
        // An int is boxed on its way into a phi that carries floats.
        for &phi in cfg.blocks().flat_map(|block| &cfg[block].phis) {
            if self.phis[phi].when_boxless() == Some(Number::Float) {
                let is_int =
                    |&&input: &&Node| self.kinds(input).when_boxless() == Some(Number::Int);
                work.extend(graph.values(phi).iter().filter(is_int));
            }
        }
        while let Some(value) = work.pop() {
            if !std::mem::replace(&mut self.escapes[value], true)
                && let Some(Common::Phi(..)) = graph.common(value)
            {
                work.extend(graph.values(value));
            }
        }
    }
}

/// The values that must be real objects when a node runs.
pub(super) fn needing_boxes(graph: &Graph<Python>, node: Node) -> impl Iterator<Item = Node> {
    let values = graph.values(node);
    let (direct, state) = match graph.op(node) {
        Python::Address | Python::Surrender | Python::SurrenderOver | Python::Finish(..) => {
            (&values[..1], None)
        }
        Python::Opaque(..) => (&values[OPAQUE_HEADER..], graph.frame_state(node)),
        Python::Suspend(..) | Python::HandBack(..) => (values, None),
        _ => (&[][..], None),
    };
    direct.iter().copied().chain(state.into_iter().flat_map(|state| all_locals(graph, state)))
}
