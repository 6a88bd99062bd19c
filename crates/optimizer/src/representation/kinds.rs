//! Finds out what each tagged value can be, and whether anything needs its box.

use cranelift_entity::SecondaryMap;
use pelamis_graph::{Block, Cfg, Common, Graph, Node, Rep};
use rustc_hash::FxHashMap;

use crate::number::{Number, Numbers};
use crate::operators::{OPAQUE_HEADER, Python};
use crate::states::{TEMPORARIES, all_locals, frames_of, visit_values};

bitflags::bitflags! {
    /// What a tagged value can be besides a number whose type is known.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(super) struct Others: u8 {
        const NULL = 1;
        /// A constant, which no release can free.
        const LASTING = 1 << 1;
        /// Any object, numbers included.
        const UNKNOWN = 1 << 2;
    }
}

/// What a tagged value can be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Kinds {
    pub(super) numbers: Numbers,
    /// Those of them that may have no box yet.
    pub(super) boxless: Numbers,
    pub(super) others: Others,
}

impl Kinds {
    fn of(number: Number, may_lack_box: bool) -> Self {
        let numbers = Numbers::of(number);
        Self {
            numbers,
            boxless: if may_lack_box { numbers } else { Numbers::NONE },
            ..Self::default()
        }
    }

    fn other(others: Others) -> Self {
        Self { others, ..Self::default() }
    }

    fn union(self, other: Self) -> Self {
        let (numbers, boxless) =
            (self.numbers.union(other.numbers), self.boxless.union(other.boxless));
        Self { numbers, boxless, others: self.others | other.others }
    }

    /// What remains once the value has been unboxed as `number`.
    pub(super) fn narrowed(self, number: Number) -> Self {
        Self::of(number, self.boxless.contains(number))
    }

    pub(super) fn may_lack_box(self) -> bool {
        self.boxless != Numbers::NONE
    }

    /// Whether its parts always count, box or no box.
    pub(super) fn is_number(self) -> bool {
        self.others.is_empty()
    }

    /// The types whose parts travel beside the box.
    pub(super) fn carried(self) -> Numbers {
        if self.is_number() { self.numbers } else { self.boxless }
    }
}

pub(super) struct Analysis<'a> {
    graph: &'a Graph<Python>,
    phis: SecondaryMap<Node, Kinds>,
    escapes: SecondaryMap<Node, bool>,
    pub(super) shares: bool,
    /// If it shares: leads from each number towards one that stands for all those that phis join it with.
    relatives: SecondaryMap<Node, Option<Node>>,
}

impl<'a> Analysis<'a> {
    pub(super) fn new(graph: &'a Graph<Python>, cfg: &Cfg, shares: bool) -> Self {
        let (phis, escapes, relatives) = Default::default();
        let mut analysis = Self { graph, phis, escapes, shares, relatives };
        analysis.type_phis(cfg);
        if shares {
            analysis.find_families(cfg);
        }
        analysis.find_escapes(cfg);
        analysis
    }

    pub(super) fn kinds(&self, value: Node) -> Kinds {
        match self.graph.op(value) {
            Python::Box(number, literal) => Kinds::of(number, literal == 0),
            Python::Paired(number) => Kinds::of(number, true),
            Python::Constant(0) => Kinds::other(Others::NULL),
            Python::Constant(_) | Python::BoxBool => Kinds::other(Others::LASTING),
            Python::Own(true) => Kinds::other(Others::UNKNOWN | Others::NULL),
            Python::Own(false) | Python::Borrow(_) => Kinds::other(Others::UNKNOWN),
            _ => self.phis[value],
        }
    }

    /// Whether compiled code may come to need the value's box. Exits do not count.
    pub(super) fn escapes(&self, value: Node) -> bool {
        self.escapes[value]
    }

    /// The same for any two values that can be one number without a box.
    pub(super) fn family(&self, value: Node) -> Node {
        std::iter::successors(Some(value), |&it| self.relatives[it]).last().unwrap_or(value)
    }

    fn find_families(&mut self, cfg: &Cfg) {
        for &phi in cfg.blocks().flat_map(|block| &cfg[block].phis) {
            for &input in self.graph.values(phi) {
                let [one, other] = [phi, input].map(|it| self.family(it));
                if one != other && self.kinds(input).may_lack_box() {
                    let eldest = Some(one.min(other));
                    self.relatives[one.max(other)] = eldest;
                    // Keeps the paths short.
                    [phi, input]
                        .into_iter()
                        .filter(|&it| Some(it) != eldest)
                        .for_each(|it| self.relatives[it] = eldest);
                }
            }
        }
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
                let kinds = inputs.map(arriving).fold(self.phis[phi], Kinds::union);
                changed |= std::mem::replace(&mut self.phis[phi], kinds) != kinds;
            }
        }
    }

    fn find_escapes(&mut self, cfg: &Cfg) {
        let graph = self.graph;
        let mut work = Vec::new();
        let fixed = cfg.blocks().flat_map(|b| cfg[b].effects.iter().chain(&cfg[b].terminator));
        // Nothing follows a return that could box the result's other names.
        for &node in fixed.filter(|&&node| !matches!(graph.op(node), Python::Finish(..))) {
            match (graph.op(node), graph.frame_state(node)) {
                (Python::Opaque(..), Some(state)) if self.shares => {
                    work.extend(&graph.values(node)[OPAQUE_HEADER..]);
                    for frame in frames_of(graph, state) {
                        visit_values(graph, &graph.values(frame)[TEMPORARIES], &mut |it| {
                            work.push(it)
                        });
                    }
                }
                _ => work.extend(needing_boxes(graph, node)),
            }
            work.extend((graph.op(node) == Python::SurrenderSoFar).then(|| graph.values(node)[0]));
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
