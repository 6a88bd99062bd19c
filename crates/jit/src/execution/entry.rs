//! The ways into native code: a call or a generator's resumption by the interpreter, a call from
//! native code, and a running loop.
//!
//! Each runs an activation and, if that leaves early, hands the frame to the interpreter.
//! Compiled code polls only at loop headers, so calls from it serve the eval breaker here.

use std::mem::ManuallyDrop;
use std::rc::Rc;

use pelamis_cpython::{
    Call, Continuation, Control, Ending, Frame, Handled, Interpreter, Owned, Thread, breaker,
    native_stack,
};
use pelamis_optimizer::{Entry, INLINING_DEPTH, Reason};

use super::activation::{Activation, Departure, Leaving};
use super::exits;
use crate::compile::Version;
use crate::feedback::window;
use crate::record::Record;
use crate::runtime::{Mode, RUNTIME};
use crate::tiering::trial::Ruling;
use crate::tiering::{gain, hotness};

/// Comparisons and built-ins take levels of recursion that their native forms do not. So the last
/// frames before the limit are interpreted, and a RecursionError comes from where it would have.
/// Inlined calls take up to two levels each without a check.
pub(crate) const DEPTH_MARGIN: i32 = 4 + 2 * INLINING_DEPTH as i32;

/// Decides where a call from the interpreter runs.
pub(crate) fn route(call: Call) -> Handled {
    let Call { thread, frame } = call;
    if RUNTIME.is_counting() {
        window::open(thread);
    }
    let code = frame.code();
    let record = if RUNTIME.mode().is_test() { Record::attach(code) } else { Record::of(code) };
    Interpreter::unroute_unless(code, || record.is_some_and(Record::wants_calls));
    if let Some(record) = record.filter(|record| record.is_hot())
        && let Some(entry) = entry_of(&call, record)
        && let stack_limit = native_stack::limit()
        && let Some(version) = version_for(thread, frame, record, entry, stack_limit)
        && stands_trial(thread, record, &version)
    {
        return Interpreter::accept(call, || {
            run(Activation::new(thread, frame, record, &version, stack_limit))
        });
    }
    Interpreter::decline(call)
}

/// Whether the version is to take this call from the interpreter.
#[inline(always)]
fn stands_trial(thread: Thread, record: &Record, version: &Version) -> bool {
    let ruling = version.trial.rule(thread, version.entries.get());
    if ruling == Ruling::Reverted {
        record.shun_calls(version, "its native code was slower");
    }
    ruling == Ruling::Native
}

#[inline]
fn entry_of(call: &Call, record: &Record) -> Option<Entry> {
    if !record.code.is_resumable() {
        return Some(Entry::Call);
    }
    let is_wanted = record.wants_calls() || RUNTIME.mode().is_test();
    is_wanted.then(|| Interpreter::resumption(call))?.map(Entry::Resume)
}

/// Runs a frame that native code has just pushed, and pops it.
#[inline(always)]
pub(crate) fn call_from_native(caller: &Activation<'_>, frame: Frame) -> Option<Owned> {
    let (thread, stack_limit) = (caller.thread, caller.stack_limit);
    if let Some(record) = Record::of(frame.code())
        && frame.has_plain_scopes()
        && !Interpreter::reports_calls(thread, record.code)
        && !breaker::is_set(thread)
        && thread.remaining_depth() > DEPTH_MARGIN
        && native_stack::pointer() >= stack_limit
        && let Some(version) = record.call_version()
    {
        call(thread, frame, record, &version, stack_limit)
    } else {
        call_with_care(thread, frame, stack_limit)
    }
}

#[inline(never)]
fn call_with_care(thread: Thread, frame: Frame, stack_limit: usize) -> Option<Owned> {
    frame.clear_variables();
    if RUNTIME.is_counting() {
        window::open(thread);
    }
    if let Some(record) = Record::attach(frame.code()) {
        hotness::note_native_call(record);
        // Making a generator is left to the interpreter.
        if !record.code.is_resumable()
            && record.is_hot()
            && let Some(version) = version_for(thread, frame, record, Entry::Call, stack_limit)
        {
            if breaker::is_set(thread) && breaker::serve(thread).is_err() {
                thread.pop_frame(frame);
                return None;
            }
            if can_enter(thread, frame, record) {
                return call(thread, frame, record, &version, stack_limit);
            }
        }
    }
    Interpreter::interpret(thread, frame)
}

/// Whether a frame may move into native code now.
#[inline]
pub(crate) fn can_enter(thread: Thread, frame: Frame, record: &Record) -> bool {
    can_enter_above(thread, frame, record, native_stack::limit())
}

#[inline(always)]
fn can_enter_above(thread: Thread, frame: Frame, record: &Record, stack_limit: usize) -> bool {
    record.is_switched_on()
        && record.admits(frame)
        && thread.remaining_depth() > DEPTH_MARGIN
        && !Interpreter::is_watched(thread, record.code)
        && native_stack::pointer() >= stack_limit
}

/// The version that is to run hot code. Without one, takes the next step towards having one.
#[inline(always)]
pub(crate) fn version_for(
    thread: Thread,
    frame: Frame,
    record: &Record,
    entry: Entry,
    stack_limit: usize,
) -> Option<Rc<Version>> {
    let version = record.version(entry);
    if version.is_none() {
        record.calls.add(1);
        (record.can_pay() && record.shunning().is_none() && record.refusal().is_none())
            .then_some(())?;
    }
    can_enter_above(thread, frame, record, stack_limit)
        .then(|| version.or_else(|| prepare(thread, record, entry)))?
}

#[inline(never)]
fn prepare(thread: Thread, record: &Record, entry: Entry) -> Option<Rc<Version>> {
    let analysis = record.analysis()?;
    if let Entry::Resume(offset) | Entry::Batch(offset) = entry {
        analysis.step(offset).filter(|step| step.resumes)?;
    }
    if entry == Entry::Call
        && RUNTIME.mode() != Mode::Always
        && !record.profile.borrow().feedback().has_run(0)
    {
        record.cool();
    }
    if !record.is_warm() {
        window::attend(thread, record);
        return None;
    }
    record.compiled(entry).inspect(|_| window::close(thread))
}

/// Runs a frame that native code has pushed to its end, and pops it.
#[inline(always)]
fn call(
    thread: Thread,
    frame: Frame,
    record: &Record,
    version: &Version,
    stack_limit: usize,
) -> Option<Owned> {
    thread.link(frame);
    match run(Activation::new(thread, frame, record, version, stack_limit)) {
        Ending::Returned(result) => {
            thread.unlink(frame);
            thread.pop_frame(frame);
            Some(result)
        }
        Ending::Left(continuation) => Interpreter::resume(thread, frame, continuation),
    }
}

/// Runs a call's frame for as long as native code can.
#[inline(always)]
pub(crate) fn run(activation: Activation<'_>) -> Ending {
    RUNTIME.counters.native_entries.add(1);
    // Whatever it comes to hold is taken, so there is nothing to drop.
    let activation = ManuallyDrop::new(activation);
    activation.run().map_or_else(|| Ending::Left(carry_on(&activation)), Ending::Returned)
}

/// Takes the frame of an event from the interpreter, at a loop header.
pub(crate) fn enter_loop(thread: Thread, frame: Frame, record: &Record, version: Rc<Version>) {
    RUNTIME.counters.osr_entries.add(1);
    let activation = Activation::new(thread, frame, record, &version, native_stack::limit());
    Interpreter::take_over(thread, frame, || {
        frame.open();
        activation.run();
        carry_on(&activation)
    });
}

/// Follows an exit until the interpreter must take over. A poll leads back into its loop.
#[cold]
fn carry_on(first: &Activation<'_>) -> Continuation {
    let &Activation { thread, frame, record, stack_limit, .. } = first;
    let mut departure = unwind(first);
    loop {
        let (reason, continuation) = departure;
        let (Reason::Poll, Continuation::At(header)) = (reason, continuation) else {
            return continuation;
        };
        if breaker::serve(thread).is_err() {
            return Interpreter::interrupt(thread, frame, header);
        }
        // A breaker that serving has not cleared would stop the loop again before it had moved.
        let may_go_on = !breaker::is_set(thread) && can_enter(thread, frame, record);
        let Some(version) = may_go_on.then(|| record.version_after_poll(header)).flatten() else {
            return continuation;
        };
        let activation = Activation::new(thread, frame, record, &version, stack_limit);
        frame.open();
        activation.run();
        departure = unwind(&activation);
    }
}

/// Learns from an exit, and finishes any inlined calls. Returns how the activation's frame goes on.
fn unwind(activation: &Activation<'_>) -> (Reason, Continuation) {
    let departure = match activation.leaving.take().expect("code that returns null says why") {
        Leaving::AsPlanned(continuation) => return (Reason::Unsupported, continuation),
        Leaving::ByExit(departure) => departure,
    };
    gain::lower_flag();
    let is_watched = exits::review(activation, &departure);
    let Departure { exit, mut frame, mut continuation, calls, .. } = *departure;
    // The interpreter serves a poll from within an inlined call.
    let reason = if calls.is_empty() { Reason::of(exit) } else { Reason::Opaque };
    let mut calls = calls.into_iter().rev();
    loop {
        if is_watched {
            exits::watch(activation.thread, frame);
        }
        let Some(call) = calls.next() else { return (reason, continuation) };
        let callee = std::mem::replace(&mut frame, call.caller);
        continuation = call.finish(activation.thread, callee, continuation);
    }
}
