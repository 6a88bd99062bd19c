//! 3.11's control: calls come through the frame evaluation hook, and events from a trace function.

mod handover;
mod hook;
mod marks;
mod resizing;
mod trace;

pub(super) use self::trace::is_own_audit_hook;
use super::{Call, Control, Ending, FOREIGN_HOOK, Handled, Listener, Router, Scope, traces_memory};
use crate::{Code, Continuation, Frame, Owned, Thread, breaker, reserve};

/// The [`Control`] of this interpreter.
pub struct Tracing;

impl Control for Tracing {
    fn obstacle() -> Option<&'static str> {
        hook::is_foreign().then_some(FOREIGN_HOOK)
    }

    #[inline]
    fn is_watched(thread: Thread, _: Code) -> bool {
        is_watched(thread)
    }

    #[inline(always)]
    fn may_be_watched(thread: Thread, _: Code) -> bool {
        thread.reports_events() | hook::is_foreign() | traces_memory() | !reserve::is_held()
    }

    #[inline(always)]
    fn reports_calls(thread: Thread, _: Code) -> bool {
        thread.reports_events()
    }

    fn route(_: Scope, router: Router) {
        hook::install(router);
    }

    #[inline]
    fn unroute_unless(_: Code, _: impl FnOnce() -> bool) {}

    fn stop_routing() {
        hook::remove();
    }

    fn taxes_other_calls() -> bool {
        hook::is_installed()
    }

    fn take_taxed_calls() -> u32 {
        hook::take_passes()
    }

    /// What the poll raises must be thrown into the generator, so that is left to the interpreter.
    #[inline]
    fn resumption(call: &Call) -> Option<u32> {
        call.frame.offset().filter(|_| !breaker::is_set(call.thread)).map(|offset| offset + 1)
    }

    #[inline]
    fn decline(Call { thread, frame }: Call) -> Handled {
        Handled(hook::pass(thread, frame, false))
    }

    #[inline(always)]
    fn accept(Call { thread, frame }: Call, body: impl FnOnce() -> Ending) -> Handled {
        Handled(thread.natively(|| {
            if breaker::is_set(thread) && frame.offset().is_none() {
                breaker::serve(thread).ok()?;
                if is_watched(thread) {
                    return thread.evaluate(frame, false);
                }
            }
            frame.open();
            thread.link(frame);
            let result = Self::end_turn(thread, frame, body());
            breaker::settle(thread);
            result
        }))
    }

    fn trace(thread: Thread, _: Scope, listener: Listener) -> bool {
        thread.start_tracing(listener)
    }

    #[inline]
    fn is_traced(thread: Thread, _: Scope) -> bool {
        thread.is_traced()
    }

    fn trace_at_once(thread: Thread) {
        thread.frame_object();
        if let Some(frame) = thread.frame() {
            frame.trace_instructions();
        }
    }

    fn stop_tracing(thread: Thread) {
        thread.stop_tracing();
    }

    fn stop_all_tracing() {
        trace::stop_all();
    }

    fn take_over(thread: Thread, frame: Frame, body: impl FnOnce() -> Continuation) {
        thread.take_over(frame, || {
            thread.natively(|| {
                let continuation = body();
                breaker::settle(thread);
                continuation
            })
        });
    }

    #[inline]
    fn report_stop(thread: Thread, frame: Frame) {
        if thread.reports_events() && !thread.is_traced() {
            thread.report_exception(frame);
        }
    }

    fn interpret(thread: Thread, frame: Frame) -> Option<Owned> {
        let result = hook::sparing_the_stack(|| thread.evaluate(frame, false));
        thread.pop_frame(frame);
        result
    }

    fn resume(thread: Thread, frame: Frame, continuation: Continuation) -> Option<Owned> {
        let result = thread.hand_back(frame, continuation);
        thread.pop_frame(frame);
        result
    }

    #[inline(always)]
    fn end_turn(thread: Thread, frame: Frame, ending: Ending) -> Option<Owned> {
        match ending {
            Ending::Returned(result) => {
                thread.unlink(frame);
                Some(result)
            }
            Ending::Left(continuation) => thread.hand_back(frame, continuation),
        }
    }
}

#[inline(always)]
fn is_watched(thread: Thread) -> bool {
    thread.0.c_profilefunc.get().is_some()
        || (thread.0.c_tracefunc.get().is_some() && !thread.is_traced())
        || hook::is_foreign()
        || traces_memory()
        || !reserve::keep()
}
