//! The ways into native code: the frame hook, a call from native code, and a running loop.
//!
//! Each runs an activation and, if that leaves early, hands the frame to the interpreter.
//! Compiled code polls only at loop headers, so calls serve the eval breaker here.

use std::ffi::c_int;
use std::rc::Rc;

use pelamis_cpython::{Continuation, Frame, Owned, Thread, breaker, hook, native_stack};
use pelamis_optimizer::{Entry, Reason};

use crate::activation::{Activation, Departure};
use crate::compile::Version;
use crate::record::Record;
use crate::runtime::{Mode, RUNTIME};
use crate::{exits, hotness, window};

/// Comparisons and built-ins take levels of recursion that their native forms do not. So the last
/// frames before the limit are interpreted, and a RecursionError comes from where it would have.
const DEPTH_MARGIN: i32 = 4;

/// The frame hook.
pub(crate) extern "C" fn evaluate(thread: Thread, frame: Frame, throwing: c_int) -> Option<Owned> {
    let stack_limit = native_stack::limit();
    if native_stack::pointer() < stack_limit {
        return hook::suspended(|| thread.interpret(frame, throwing != 0));
    }
    if RUNTIME.is_counting() {
        window::open(thread);
    }
    let code = frame.code();
    let record = if RUNTIME.mode().is_test() { Record::attach(code) } else { Record::of(code) };
    if let Some(record) = record
        && throwing == 0
        && frame.offset().is_none()
        && let Some(version) = version_for_call(thread, frame, record)
    {
        return poll_and_call(thread, frame, record, &version, stack_limit);
    }
    hotness::note_pass();
    thread.interpret(frame, throwing != 0)
}

/// Runs a frame that native code has just pushed, and pops it.
#[inline(always)]
pub(crate) fn call_from_native(caller: &Activation<'_>, frame: Frame) -> Option<Owned> {
    let (thread, stack_limit) = (caller.thread, caller.stack_limit);
    let result = if let Some(record) = Record::of(frame.code())
        && frame.has_plain_scopes()
        && !thread.reports_events()
        && !breaker::is_set()
        && thread.remaining_depth() > DEPTH_MARGIN
        && native_stack::pointer() >= stack_limit
        && let Some(version) = record.call_version()
    {
        call(thread, frame, record, &version, stack_limit)
    } else {
        call_with_care(thread, frame, stack_limit)
    };
    thread.pop_frame(frame);
    result
}

#[inline(never)]
fn call_with_care(thread: Thread, frame: Frame, stack_limit: usize) -> Option<Owned> {
    if native_stack::pointer() < stack_limit {
        return hook::suspended(|| thread.interpret(frame, false));
    }
    if RUNTIME.is_counting() {
        window::open(thread);
    }
    if let Some(record) = Record::attach(frame.code()) {
        hotness::note_native_call(record);
        if let Some(version) = version_for_call(thread, frame, record) {
            return poll_and_call(thread, frame, record, &version, stack_limit);
        }
    }
    thread.interpret(frame, false)
}

/// Whether a frame may move into native code now.
#[inline]
pub(crate) fn can_enter(thread: Thread, frame: Frame, record: &Record) -> bool {
    record.is_switched_on()
        && record.admits(frame)
        && !thread.is_watched()
        && thread.remaining_depth() > DEPTH_MARGIN
        && native_stack::pointer() >= native_stack::limit()
}

/// The version that is to run a new frame. Without one, takes the next step towards having one.
#[inline]
fn version_for_call(thread: Thread, frame: Frame, record: &Record) -> Option<Rc<Version>> {
    let is_allowed = record.is_hot()
        && record.refusal().is_none()
        && record.is_switched_on()
        && record.admits(frame)
        && thread.remaining_depth() > DEPTH_MARGIN
        && !thread.is_watched();
    is_allowed.then(|| record.call_version().or_else(|| prepare_call(thread, record)))?
}

#[inline(never)]
fn prepare_call(thread: Thread, record: &Record) -> Option<Rc<Version>> {
    if record.shuns_calls.get() || record.analysis().is_none() {
        return None;
    }
    if RUNTIME.mode() != Mode::Always && !record.profile.borrow().feedback().contains_key(&0) {
        record.cool();
    }
    if !record.is_warm() {
        window::attend(thread, record);
        return None;
    }
    record.compiled(Entry::Call).inspect(|_| window::close(thread))
}

#[inline]
fn poll_and_call(
    thread: Thread,
    frame: Frame,
    record: &Record,
    version: &Version,
    stack_limit: usize,
) -> Option<Owned> {
    thread.natively(|| {
        if breaker::is_set() {
            breaker::serve_natively(thread).ok()?;
            if !can_enter(thread, frame, record) {
                return thread.interpret(frame, false);
            }
        }
        let result = call(thread, frame, record, version, stack_limit);
        settle(thread);
        result
    })
}

/// Runs a new frame to its end.
#[inline(always)]
fn call(
    thread: Thread,
    frame: Frame,
    record: &Record,
    version: &Version,
    stack_limit: usize,
) -> Option<Owned> {
    RUNTIME.counters.native_entries.add(1);
    let activation = Activation::new(thread, frame, record, version, stack_limit);
    thread.link(frame);
    let Some(result) = activation.run() else { return finish_after_exit(&activation) };
    thread.unlink(frame);
    Some(result)
}

#[cold]
fn finish_after_exit(activation: &Activation<'_>) -> Option<Owned> {
    let continuation = carry_on(activation);
    activation.thread.resume(activation.frame, continuation)
}

/// Takes the frame of an instruction event from the interpreter, at a loop header.
pub(crate) fn enter_loop(thread: Thread, frame: Frame, record: &Record, version: Rc<Version>) {
    RUNTIME.counters.osr_entries.add(1);
    let activation = Activation::new(thread, frame, record, &version, native_stack::limit());
    thread.take_over(frame, || {
        thread.natively(|| {
            activation.run();
            carry_on(&activation)
        })
    });
}

/// Follows an exit until the interpreter must take over. A poll leads back into its loop.
#[cold]
fn carry_on(first: &Activation<'_>) -> Continuation {
    let &Activation { thread, frame, record, stack_limit, .. } = first;
    let mut departure = exits::review(first);
    loop {
        let Departure { exit, continuation } = departure;
        let (Reason::Poll, Continuation::At(header)) = (Reason::of(exit), continuation) else {
            settle(thread);
            return continuation;
        };
        if breaker::serve_natively(thread).is_err() {
            return Continuation::Raise;
        }
        // A breaker that serving has not cleared would stop the loop again before it had moved.
        let may_go_on = !breaker::is_set() && can_enter(thread, frame, record);
        let Some(version) = may_go_on.then(|| record.compiled(Entry::Loop(header))).flatten()
        else {
            return continuation;
        };
        let activation = Activation::new(thread, frame, record, &version, stack_limit);
        activation.run();
        departure = exits::review(&activation);
    }
}

/// Deals with a collection that fell due in native code, on the way back to the interpreter.
#[inline]
fn settle(thread: Thread) {
    if breaker::is_set() {
        breaker::settle(thread);
    }
}
