//! Whether a value is true, for each type that it has had.

use pelamis_graph::Node;
use smallvec::SmallVec;

use super::FunctionBuilder;
use super::control::Path;
use crate::emit::Emit;
use crate::number::Number;
use crate::{Model, Reason, Types};

/// A site that has seen more types than this is left to a call.
const CASE_LIMIT: usize = 3;

impl FunctionBuilder<'_> {
    pub(super) fn branch_on_truth(&mut self) -> Path {
        let native = (!self.step.site.generic).then(|| self.truth()).flatten();
        let native = native.or_else(|| self.quiet().map(|quiet| self.call_quietly(quiet)));
        match native.or_else(|| self.call_opaque().map(|flag| self.take_flag(flag[0]))) {
            Some(truth) => self.fork(truth, |_, _| {}),
            None => {
                self.leave(Reason::Unsupported);
                Path::Ended
            }
        }
    }

    /// Whether an opaque test gave an object, which nothing else needs.
    pub(super) fn take_flag(&mut self, flag: Node) -> Node {
        let object = self.own(flag, true);
        self.release_quietly(object);
        self.graph.differs(flag, 0)
    }

    /// The truth of the first operand, as zero or one.
    pub(super) fn truth(&mut self) -> Option<Node> {
        if self.has_scalars([0]) {
            return self.scalar_truth();
        }
        // Any type but the last must be one that can be tested for.
        let mut cases: SmallVec<[Types; CASE_LIMIT]> = self.types(0).iter().collect();
        cases.sort_by_key(|&case| (case != Types::NONE, self.class_of(case).is_none()));
        let (&last, earlier) = cases.split_last()?;
        let has_truth = |case| {
            case == Types::NONE
                || Self::is_numeric(case)
                || self.has_length(case)
                || (case == Types::OTHER && self.model().is_some())
        };
        let can_test =
            |&case| has_truth(case) && (case == Types::NONE || self.class_of(case).is_some());
        (cases.len() <= CASE_LIMIT && has_truth(last) && earlier.iter().all(can_test)).then(|| {
            let value = self.operand(0);
            self.truth_among(value, &cases)
        })
    }

    fn truth_among(&mut self, value: Node, cases: &[Types]) -> Node {
        let (&case, rest) = cases.split_first().expect("there is a last case");
        if rest.is_empty() {
            return self.truth_as(value, case);
        }
        let applies = match (case, self.class_of(case)) {
            (Types::INT, _) => self.is_number(value, Number::Int),
            (Types::FLOAT, _) => self.is_number(value, Number::Float),
            (_, Some(class)) => {
                let address = self.address(value);
                self.has_type(address, class)
            }
            (_, None) => self.is(value, self.layout.none),
        };
        self.choose(applies, |this, applies| match (applies, case) {
            (true, Types::NONE) => [this.graph.int(0)],
            (true, _) => [this.truth_as(value, case)],
            (false, _) => [this.truth_among(value, rest)],
        })[0]
    }

    fn truth_as(&mut self, value: Node, case: Types) -> Node {
        if case == Types::NONE {
            let is_none = self.is(value, self.layout.none);
            self.require(is_none, Reason::Type);
            self.graph.int(0)
        } else if Self::is_numeric(case) {
            self.is_nonzero(value, case)
        } else if case == Types::OTHER && self.model() == Some(Model::Object) {
            self.expect_model(value);
            self.graph.int(1)
        } else {
            let length = self.length(value, case);
            self.graph.differs(length, 0)
        }
    }
}
