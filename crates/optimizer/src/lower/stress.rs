//! Makes guards fail at random, to test that every frame state can be resumed from.

use pelamis_graph::{AliasSet, Common, Exit, Machine, Node};

use super::{Copier, Lowering};
use crate::Reason;
use crate::emit::{Emit, word};
use crate::operators::Python;

impl Lowering<'_> {
    /// Under stress, makes an exit be taken whenever the counter runs out.
    pub(super) fn fail_at_random(&mut self, copier: &mut Copier<'_>, old: Node) {
        let Some(counter) = self.stress_counter else { return };
        let op = copier.old.op(old);
        // A function that did not fail has done its work, which must not be repeated.
        let can_repeat =
            |&exit: &Exit| !matches!(Reason::of(exit), Reason::Declined | Reason::Callee);
        if let Some(exit) = guard_exit(op).filter(can_repeat) {
            self.count_down(copier, old, counter, exit);
        }
        if !only_looks(op) {
            self.stressed_state = None;
        }
    }

    fn count_down(&mut self, copier: &mut Copier<'_>, old: Node, counter: i64, exit: Exit) {
        let state = self.exit_state(copier, old);
        if self.stressed_state.replace(state) == Some(state) {
            return;
        }
        let (counter, access) = (copier.new.int(counter), word(0, AliasSet::VOLATILE));
        copier.new.effect(Machine::Increment(access, -1), &[counter]);
        let remaining = copier.new.load(counter, access);
        let expired = copier.new.is_negative(remaining);
        copier.new.guard(expired, false, Reason::Stress.at(exit.site), state);
    }
}

/// The exit of a check that stress can make fail before it runs.
fn guard_exit(op: Python) -> Option<Exit> {
    use Common::{DeoptimizeIf, DeoptimizeUnless};
    use Machine::{CheckedAdd, CheckedMultiply, CheckedSubtract};
    match op {
        Python::Release(exit) | Python::Unbox(_, exit) => Some(exit),
        Python::Machine(
            Machine::Common(DeoptimizeIf(exit, _) | DeoptimizeUnless(exit, _))
            | CheckedAdd(exit)
            | CheckedSubtract(exit)
            | CheckedMultiply(exit),
        ) => Some(exit),
        _ => None,
    }
}

/// Whether leaving just after it is the same as leaving just before.
fn only_looks(op: Python) -> bool {
    match op {
        Python::Address | Python::Imaginary(_) | Python::Is(_) | Python::IsNumber(_) => true,
        Python::Machine(Machine::Load(_)) => true,
        Python::Release(_) => false,
        _ => guard_exit(op).is_some(),
    }
}
