//! Has the interpreter finish the inlined and direct calls that an exit interrupted.

use pelamis_cpython::generator::inlined;
use pelamis_cpython::operations::{completion, special};
use pelamis_cpython::{Continuation, Control, Frame, Interpreter, Owned, Raised, Thread, Toll};
use pelamis_optimizer::{Completion, Target};

use crate::feedback::callees;

/// A frame that is whole, and waits for the frame above it.
pub(crate) struct PendingCall {
    pub(crate) caller: Frame,
    /// The key of the call's feedback.
    pub(crate) site: u32,
    pub(crate) next: u32,
    pub(crate) completion: Completion,
    pub(crate) toll: Toll,
    pub(crate) outliving: Vec<Owned>,
}

impl PendingCall {
    /// Runs the callee, which is innermost, to its end. Returns how the caller goes on.
    pub(crate) fn finish(
        self,
        thread: Thread,
        callee: Frame,
        continuation: Continuation,
    ) -> Continuation {
        if let Completion::Iterate(ended) = self.completion {
            return self.finish_turn(thread, continuation, ended);
        }
        let mut result = Interpreter::resume(thread, callee, continuation);
        let mut outliving = self.outliving.into_iter();
        let mut take = || outliving.next().expect("the completion says what outlives the call");
        if self.completion == Completion::Construct {
            result = special::initialized(take(), result);
        }
        thread.refund(self.toll);
        if let Completion::Operate { op, in_place, has_rival } = self.completion {
            let operator = callees::operator(op).expect("no other is inlined");
            result = operator.complete(in_place, has_rival, result, [take(), take()]);
        }
        result = match self.completion {
            Completion::Compare { op, to_bool } => {
                let operands = [0, 1].map(|index| *outliving.as_slice()[index]);
                let result =
                    result.and_then(|it| completion::comparison(thread, op as usize, it, operands));
                outliving.by_ref().for_each(drop);
                if to_bool { result.and_then(|it| completion::truth(it, false)) } else { result }
            }
            Completion::Contain { negated } => result.and_then(|it| completion::truth(it, negated)),
            Completion::Measure => result.and_then(completion::length),
            _ => result,
        };
        let continuation =
            result.as_ref().map_or(Continuation::Raise, |_| Continuation::At(self.next));
        let result = result.filter(|_| self.completion != Completion::Discard);
        drop(outliving);
        result.into_iter().for_each(|result| self.caller.push_result(result));
        continuation
    }

    fn finish_turn(
        self,
        thread: Thread,
        continuation: Continuation,
        ended: Target,
    ) -> Continuation {
        match inlined::finish(thread, continuation) {
            Ok(Some(item)) => {
                self.caller.push_result(item);
                Continuation::At(self.next)
            }
            Ok(None) => {
                self.caller.truncate_stack(ended.kept);
                self.caller.pad_stack(ended.depth);
                Continuation::At(ended.offset)
            }
            Err(Raised) => Continuation::Raise,
        }
    }
}
