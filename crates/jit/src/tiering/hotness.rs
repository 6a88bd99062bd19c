//! Decides, in the default mode, which code is hot, and takes the next step towards compiling it.

use pelamis_cpython::{
    Code, Control, Frame, Interpreter, Thread, VERSION, generator, numpy, sampling,
};
use pelamis_optimizer::INLINING_DEPTH;

use super::price::{self, TICK_HEAT};
use super::{budget, routing};
use crate::execution::turns::Turns;
use crate::feedback::window;
use crate::record::{Bar, Record};
use crate::runtime::RUNTIME;

/// What a window for profiling is paid for with.
const WINDOW_HEAT: u32 = TICK_HEAT;
/// Longer code, in code units, is unlikely to be inlined.
const INLINED_LENGTH: u32 = 500;
/// Code that its caller could inline gets one part in this many of its own heat.
const INLINED_SHARE: u32 = 4;
/// Time that went into C code or into an import is unlikely to be won back, and counts likewise.
const DOUBTFUL_SHARE: u32 = 8;

/// Credits a thread's innermost frame with `weight` ticks, or the caller that would inline it. A
/// sample `is_late` if the thread has been in C code since it was asked for.
pub(crate) fn note_sample(thread: Thread, weight: u32, is_late: bool) {
    let Some(mut frame) = thread.frame().filter(|_| RUNTIME.is_sampling()) else { return };
    if Interpreter::is_watched(thread, frame.code()) {
        return Record::attach(frame.code())
            .into_iter()
            .for_each(|it| it.bar.set(Some(Bar::Watched)));
    }
    if sampling::is_native(thread) {
        return;
    }
    budget::review();
    // That only arranges calls of C code, which native code makes no faster.
    if numpy::defines(frame.code()) {
        return routing::review();
    }
    let is_doubtful = is_late || sampling::is_importing(frame);
    if !is_doubtful {
        budget::lend(weight);
    }
    routing::review();
    let heat = weight * TICK_HEAT / if is_doubtful { DOUBTFUL_SHARE } else { 1 };
    for _ in 0..INLINING_DEPTH {
        let Some(caller) = inlining_caller(frame) else { break };
        credit(thread, frame, heat / INLINED_SHARE);
        frame = caller;
    }
    credit(thread, frame, heat);
}

/// The interpreted caller of a frame, if it could come to inline that.
fn inlining_caller(frame: Frame) -> Option<Frame> {
    let code = frame.code();
    let caller = frame.caller().filter(|&it| it.code() != code && !sampling::ran_natively(it))?;
    (could_be_inlined(code) && !Record::attach(code)?.analysis()?.has_loops).then_some(caller)
}

pub(crate) fn could_be_inlined(code: Code) -> bool {
    code.length() <= INLINED_LENGTH
        && code.is_function()
        && (code.is_generator() || !code.is_resumable())
}

fn credit(thread: Thread, frame: Frame, amount: u32) {
    let Some(record) = Record::attach(frame.code()) else { return };
    heat(record, amount);
    record.note_sample();
    if !record.is_hot() || !record.admits(frame) {
        return;
    }
    let Some(analysis) = record.analysis() else { return };
    if record.code.is_resumable() && record.can_pay() {
        if !record.is_warm() {
            return profile(thread, record);
        }
        // Later interpreters pass a turn down a chain of `yield from` as quickly themselves.
        if record.wants_turns() || (analysis.delegates && VERSION == (3, 11)) {
            generator::intercept::<Turns>();
        }
    }
    if !analysis.is_worth_routing || record.has_short_turns() {
        return;
    }
    let has_version = record.call_version().is_some();
    if record.shunning().is_none() && (has_version || record.can_pay()) {
        routing::start(record.code, !has_version && record.is_warm() && record.can_pay());
    }
    // A call may poll just before it is routed.
    if !frame.is_under_way() && has_version {
        return;
    }
    if !record.is_warm() && record.can_pay() {
        profile(thread, record);
    } else if analysis.has_loops && record.may_enter_a_loop() {
        window::attend(thread, record);
    }
}

fn profile(thread: Thread, record: &Record) {
    record.heat.update(|heat| heat.saturating_sub(WINDOW_HEAT));
    window::attend(thread, record);
}

/// Notes that native code had to have a callee interpreted, which adds a little heat.
pub(crate) fn note_native_call(record: &Record) {
    if RUNTIME.is_enabled() {
        heat(record, 1);
    } else {
        // Only a selection is running, and no sampler would find its callees' loops.
        record.select();
    }
}

fn heat(record: &Record, amount: u32) {
    record.heat.update(|heat| heat.saturating_add(amount));
    if record.heat.get() >= price::threshold(record.code) {
        record.mark_hot();
    }
}
