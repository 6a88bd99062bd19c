//! One run of a native version on one frame.

use std::cell::Cell;
use std::rc::Rc;

use pelamis_cpython::generator::Batch;
use pelamis_cpython::operations::Outcome;
use pelamis_cpython::{
    Continuation, Control, Exposure, Frame, Interpreter, Owned, Scope, Thread, breaker,
};
use pelamis_graph::Exit;
use pelamis_optimizer::Opaque;

use super::inlined::PendingCall;
use crate::compile::Version;
use crate::feedback::window;
use crate::record::Record;
use crate::runtime::RUNTIME;

/// The first argument of compiled code, which passes it on to opaque functions and exits.
#[repr(C)]
pub(crate) struct Activation<'a> {
    /// Compiled code expects these two first.
    breaker: *const u8,
    /// Callees are interpreted once the machine stack is below this.
    pub(crate) stack_limit: usize,
    pub(crate) thread: Thread,
    pub(crate) frame: Frame,
    pub(crate) record: &'a Record,
    pub(crate) version: &'a Version,
    /// What an [`Entry::Batch`](pelamis_optimizer::Entry) offers its items to.
    pub(crate) batch: Option<&'a Batch>,
    pub(crate) leaving: Cell<Option<Leaving>>,
}

/// How compiled code left, once its frames are whole again.
pub(crate) enum Leaving {
    /// There is nothing to learn from it.
    AsPlanned(Continuation),
    ByExit(Box<Departure>),
}

/// What an exit leaves behind.
pub(crate) struct Departure {
    pub(crate) exit: Exit,
    /// The innermost frame, and how it goes on.
    pub(crate) frame: Frame,
    pub(crate) continuation: Continuation,
    /// The inlined and direct calls that lead to that frame, outermost first.
    pub(crate) calls: Vec<PendingCall>,
    /// The innermost direct callee's frame and version, whose exit this then is.
    pub(crate) callee: Option<(Frame, Rc<Version>)>,
}

impl<'a> Activation<'a> {
    /// `frame` must be the thread's innermost, be open, and stand at the version's entry.
    #[inline(always)]
    pub(crate) fn new(
        thread: Thread,
        frame: Frame,
        record: &'a Record,
        version: &'a Version,
        stack_limit: usize,
    ) -> Self {
        let breaker = breaker::flag(thread);
        Self {
            breaker,
            thread,
            frame,
            record,
            version,
            stack_limit,
            batch: None,
            leaving: Cell::new(None),
        }
    }

    /// Runs the code, which gives the function's result or says how it is leaving.
    #[inline(always)]
    pub(crate) fn run(&self) -> Option<Owned> {
        type Compiled = extern "C" fn(&Activation<'_>, Frame) -> Option<Owned>;
        self.version.entries.add(1);
        // SAFETY: that is the signature which the optimizer gives every function.
        let compiled = unsafe { std::mem::transmute::<*const u8, Compiled>(self.version.address) };
        compiled(self, self.frame)
    }

    /// What an opaque function returns.
    #[inline(always)]
    pub(crate) fn status(
        &self,
        innermost: Frame,
        outcome: Outcome,
        before: &Exposure,
        has_handler: bool,
    ) -> i64 {
        let must_leave = (innermost != self.frame && self.must_stop_inlining(innermost))
            || self.frame.may_have_changed(before)
            || (outcome.is_err() && !has_handler)
            || {
                let is_undisturbed = RUNTIME.is_steady()
                    && !Interpreter::may_be_watched(self.thread, self.record.code);
                !is_undisturbed && self.must_stand_down()
            };
        match outcome {
            _ if must_leave => Opaque::LEAVE,
            Err(_) => Opaque::CAUGHT,
            Ok(()) => 0,
        }
    }

    #[inline(never)]
    fn must_stop_inlining(&self, innermost: Frame) -> bool {
        let frames = std::iter::successors(Some(innermost), |frame| frame.previous());
        frames
            .take_while(|&frame| frame != self.frame)
            .any(|frame| frame.is_disturbed() || Interpreter::is_watched_alone(frame.code()))
    }

    #[cold]
    fn must_stand_down(&self) -> bool {
        if Interpreter::is_traced(self.thread, Scope::Everything) {
            // A window that a callee opened must end even if nothing more is interpreted.
            window::spend(self.thread);
        }
        Interpreter::is_watched(self.thread, self.record.code)
            || !self.record.is_switched_on()
            || RUNTIME.stress_strikes()
    }
}
