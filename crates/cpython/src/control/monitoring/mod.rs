//! Control from 3.12 on: calls and events both come from `sys.monitoring`, one code object at a time.
//!
//! No list is kept of the code that has events. Each finds out at its next event that they are no
//! longer wanted, and loses them then.

mod callbacks;
mod census;
mod handover;
mod lines;
mod others;
#[cfg(not(Py_3_13))]
mod polling;
mod raising;
mod tool;

use std::cell::Cell;

use self::tool::{START, STEPS};
use super::{
    Call, Control, Ending, Event, FOREIGN_HOOK, Handled, Listener, Router, Scope, traces_memory,
};
use crate::mirror::RAISE_EVENT;
use crate::state::interpreter;
use crate::{
    Code, Continuation, Frame, GilBound, Object, Owned, Thread, native_stack, reserve, sampling,
};

/// The [`Control`] of this interpreter.
pub struct Monitoring;

static ROUTER: GilBound<Cell<Option<Router>>> = GilBound::new(Cell::new(None));
static LISTENER: GilBound<Cell<Option<Listener>>> = GilBound::new(Cell::new(None));

impl Control for Monitoring {
    fn obstacle() -> Option<&'static str> {
        if interpreter().eval_frame.get() != 0 {
            return Some(FOREIGN_HOOK);
        }
        if tool::is_lost() {
            return Some(
                "the program has freed the sys.monitoring id of Pelamis; leave that id alone",
            );
        }
        let reason = "other tools hold the sys.monitoring ids 3, 4 and 5; run without one of them";
        (!tool::is_available()).then_some(reason)
    }

    #[inline]
    fn is_watched(_: Thread, code: Code) -> bool {
        is_observed(code) || !reserve::keep()
    }

    #[inline(always)]
    fn may_be_watched(_: Thread, code: Code) -> bool {
        is_observed(code) | !reserve::is_held()
    }

    #[inline(always)]
    fn reports_calls(_: Thread, code: Code) -> bool {
        tool::has_others_in(code)
    }

    #[inline(always)]
    fn is_watched_alone(code: Code) -> bool {
        tool::has_others_in(code)
    }

    fn tools(code: Code) -> Option<Vec<(i64, i64)>> {
        tool::words_of_others(code)
    }

    fn route(scope: Scope, router: Router) {
        ROUTER.set(Some(router));
        match scope {
            Scope::Everything => census::open(),
            Scope::Code(_) => _ = tool::add(scope, START),
        }
    }

    #[inline]
    fn unroute_unless(code: Code, wanted: impl FnOnce() -> bool) {
        if !wanted() && tool::events(Scope::Code(code)) == START && !census::is_open() {
            tool::remove(Scope::Code(code), START);
        }
    }

    #[cfg(not(Py_3_13))]
    fn interrupt(thread: Thread, frame: Frame, header: u32) -> Continuation {
        raising::catch_before(thread, frame, header).map_or(Continuation::Raise, Continuation::At)
    }

    #[inline]
    fn report_stop(thread: Thread, frame: Frame) {
        if let Some(offset) = frame.offset() {
            others::report_exception(thread, frame, RAISE_EVENT, offset);
        }
    }

    #[inline]
    fn report_handling(thread: Thread, frame: Frame) {
        raising::report_handling(thread, frame);
    }

    fn stop_routing() {
        ROUTER.set(None);
        census::close();
        tool::remove(Scope::Everything, START);
    }

    fn taxes_other_calls() -> bool {
        false
    }

    fn take_taxed_calls() -> u32 {
        0
    }

    #[inline]
    fn resumption(call: &Call) -> Option<u32> {
        let offset = call
            .frame
            .offset()
            .filter(|_| call.frame.can_open() && !call.frame.delegates_by_index(1))?;
        offset.checked_sub(handover::has_dropped_first_value(call.thread).into())
    }

    fn decline(Call { thread, frame }: Call) -> Handled {
        report(thread, frame, Event::Start);
        Handled(Some(Object::none().retain()))
    }

    #[inline(always)]
    fn accept(Call { thread, frame }: Call, body: impl FnOnce() -> Ending) -> Handled {
        Handled(handover::run_call(thread, frame, body).ok().map(|()| Object::none().retain()))
    }

    fn trace(thread: Thread, scope: Scope, listener: Listener) -> bool {
        let is_watched = match scope {
            Scope::Code(code) => Self::is_watched(thread, code),
            Scope::Everything => tool::has_others(),
        };
        let is_traced = !is_watched
            && !is_deep(thread)
            && !sampling::is_finalizing()
            && tool::add(scope, START | STEPS);
        if is_traced {
            LISTENER.set(Some(listener));
        }
        is_traced
    }

    #[inline]
    fn is_traced(_: Thread, scope: Scope) -> bool {
        let has_steps = |scope| tool::events(scope) & STEPS == STEPS;
        LISTENER.get().is_some() && (has_steps(scope) || has_steps(Scope::Everything))
    }

    fn trace_at_once(_: Thread) {}

    fn stop_tracing(_: Thread) {
        Self::stop_all_tracing();
    }

    fn stop_all_tracing() {
        LISTENER.set(None);
        tool::remove(Scope::Everything, STEPS);
    }

    fn take_over(thread: Thread, frame: Frame, body: impl FnOnce() -> Continuation) {
        handover::run_loop(thread, frame, body);
    }

    #[inline]
    fn interpret(thread: Thread, frame: Frame) -> Option<Owned> {
        frame.close();
        handover::evaluate(thread, frame, false)
    }

    fn resume(thread: Thread, frame: Frame, continuation: Continuation) -> Option<Owned> {
        handover::resume(thread, frame, continuation)
    }

    fn end_turn(thread: Thread, frame: Frame, ending: Ending) -> Option<Owned> {
        let continuation = match ending {
            Ending::Returned(result) => Continuation::At(handover::prepare_return(frame, result)),
            Ending::Left(continuation) => continuation,
        };
        handover::resume(thread, frame, continuation)
    }
}

#[inline(always)]
fn is_observed(code: Code) -> bool {
    tool::has_others()
        | tool::has_others_in(code)
        | tool::is_lost()
        | (interpreter().eval_frame.get() != 0)
        | traces_memory()
}

/// Code with instruction events makes through C some calls that would otherwise take no stack.
#[inline]
fn is_deep(thread: Thread) -> bool {
    native_stack::pointer() < native_stack::limit() || thread.is_near_c_limit()
}

/// Passes an event on to the listener, or else takes away the steps that nothing wants.
#[inline]
fn report(thread: Thread, frame: Frame, event: Event) {
    let code = frame.code();
    if Monitoring::is_traced(thread, Scope::Code(code)) && (is_observed(code) || is_deep(thread)) {
        Monitoring::stop_all_tracing();
    }
    match LISTENER.get() {
        Some(listener) if Monitoring::is_traced(thread, Scope::Code(code)) => {
            listener(thread, frame, event);
        }
        _ if raising::is_due_in(code) => {}
        _ => tool::remove(Scope::Code(code), STEPS),
    }
}
