//! The parts that travel beside a number's box so far.

use pelamis_graph::{Builder, Comparison, FloatComparison, Machine, Node, Rep};

use crate::Dtype;
use crate::emit::Emit;
use crate::number::{Number, Numbers, Part};
use crate::operators::Python;

/// Those that a value's types need. One that its present type does not is of no meaning.
#[derive(Clone, Copy, Default)]
pub(super) struct Parts([Option<Node>; Part::ALL.len()]);

impl Parts {
    /// Of a number whose type is known.
    pub(super) fn of(graph: &mut Builder<Python>, number: Number, nodes: &[Node]) -> Self {
        let mut parts = Self::default();
        parts.set(Part::Kind, graph.int(number.code().into()));
        number.parts().iter().zip(nodes).for_each(|(&part, &node)| parts.set(part, node));
        parts
    }

    pub(super) fn set(&mut self, part: Part, node: Node) {
        self.0[part as usize] = Some(node);
    }

    /// Zero stands in for one that is missing.
    pub(super) fn get(self, graph: &mut Builder<Python>, part: Part) -> Node {
        self.0[part as usize].unwrap_or_else(|| graph.zero(part.rep()))
    }

    pub(super) fn all(self, graph: &mut Builder<Python>) -> [Node; Part::ALL.len()] {
        Part::ALL.map(|part| self.get(graph, part))
    }

    pub(super) fn is(self, graph: &mut Builder<Python>, number: Number) -> Node {
        let kind = self.get(graph, Part::Kind);
        graph.equals(kind, number.code().into())
    }

    /// Whether two have the same one of these types and the same bits, and are no NaN.
    pub(super) fn equal(self, graph: &mut Builder<Python>, other: Self, numbers: Numbers) -> Node {
        let mut any = graph.int(0);
        for number in numbers.iter() {
            let [own, others] = [self, other].map(|it| it.is(graph, number));
            let mut all = graph.binary(Machine::And, own, others);
            for &part in number.parts() {
                let mut pair = [self, other].map(|it| it.get(graph, part));
                if part.rep() == Rep::Float {
                    pair = pair.map(|it| graph.pure(Machine::FloatToBits, &[it]));
                }
                let is_same = graph.compare(Comparison::Equal, pair[0], pair[1]);
                all = graph.binary(Machine::And, all, is_same);
            }
            any = graph.binary(Machine::Or, any, all);
        }
        let (is_nan, no) = (self.is_nan(graph, numbers), graph.int(0));
        graph.select(is_nan, no, any)
    }

    /// Whether it is a NaN, given the types that it can have.
    pub(super) fn is_nan(self, graph: &mut Builder<Python>, numbers: Numbers) -> Node {
        let mut any = graph.int(0);
        for number in numbers.iter().filter(|it| it.rep() == Rep::Float) {
            let test = if number.dtype() == Dtype::F32 {
                Machine::SingleCompare
            } else {
                Machine::FloatCompare
            };
            for &part in number.parts() {
                let (node, applies) = (self.get(graph, part), self.is(graph, number));
                let is_nan = graph.binary(test(FloatComparison::NotEqual), node, node);
                let counts = match graph.int_value(applies) {
                    Some(1) => is_nan,
                    _ => graph.binary(Machine::And, is_nan, applies),
                };
                any = graph.binary(Machine::Or, any, counts);
            }
        }
        any
    }
}
