//! Makes guards fail at random, to test that every frame state can be resumed from.

use pelamis_graph::{AliasSet, Common, Machine, Node};

use super::{Copier, Lowering};
use crate::Reason;
use crate::emit::{Emit, word};
use crate::operators::Python;

impl Lowering<'_> {
    /// Under stress, makes an exit be taken whenever the counter runs out.
    pub(super) fn fail_at_random(&mut self, copier: &mut Copier<'_>, old: Node) {
        let Some(counter) = self.stress_counter else { return };
        let exit = match copier.old.op(old) {
            Python::Release(exit) | Python::Unbox(_, exit) => exit,
            Python::Machine(Machine::Common(
                Common::DeoptimizeIf(exit, _) | Common::DeoptimizeUnless(exit, _),
            )) => exit,
            Python::Machine(
                Machine::CheckedAdd(exit)
                | Machine::CheckedSubtract(exit)
                | Machine::CheckedMultiply(exit),
            ) => exit,
            _ => return,
        };
        // A function that did not fail has done its work, which must not be repeated.
        if let Reason::Declined | Reason::Callee = Reason::of(exit) {
            return;
        }
        let state = self.exit_state(copier, old);
        let (counter, access) = (copier.new.int(counter), word(0, AliasSet::VOLATILE));
        copier.new.effect(Machine::Increment(access, -1), &[counter]);
        let remaining = copier.new.load(counter, access);
        let expired = copier.new.is_negative(remaining);
        copier.new.guard(expired, false, Reason::Stress.at(exit.site), state);
    }
}
