//! Decides, in the default mode, which code is hot and whether routing calls pays for itself.

use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use pelamis_cpython::{Code, Control, Frame, GilBound, Interpreter, Scope, Thread, sampling};
use pelamis_optimizer::INLINING_DEPTH;

use crate::budget::{self, TICK_HEAT};
use crate::record::Record;
use crate::runtime::RUNTIME;
use crate::sampler::{BUSY_TICKS, PERIOD};
use crate::{entry, window};

/// What a window for profiling is paid for with.
const WINDOW_HEAT: u32 = TICK_HEAT;
/// Longer code, in code units, is unlikely to be inlined.
const INLINED_LENGTH: u32 = 500;
/// Code that its caller could inline gets one part in this many of its own heat.
const INLINED_SHARE: u32 = 4;

/// What routing adds to a call that it was not asked for, where it slows those.
const PASS_COST: Duration = Duration::from_nanos(30);
/// How many ticks lie between reviews of that tax. Also its first rest, which doubles each time.
const REVIEW_TICKS: u64 = 32;
const LONGEST_REST: u64 = 4096;

/// The account of routing since its last review.
struct Account {
    busy_ticks: Cell<u64>,
    savings: Cell<f64>,
    rest: Cell<u64>,
    /// The tick before which routing stays off.
    rests_until: Cell<u64>,
}

static ACCOUNT: GilBound<Account> = GilBound::new(Account {
    busy_ticks: Cell::new(0),
    savings: Cell::new(0.0),
    rest: Cell::new(REVIEW_TICKS),
    rests_until: Cell::new(0),
});

/// Credits a thread's innermost frame with `weight` ticks, or the caller that would inline it.
pub(crate) fn note_sample(thread: Thread, weight: u32) {
    let Some(mut frame) = thread.frame().filter(|_| RUNTIME.is_sampling()) else { return };
    if Interpreter::is_watched(thread, frame.code()) || sampling::is_native(thread) {
        return;
    }
    budget::review();
    review_routing();
    for _ in 0..INLINING_DEPTH {
        let Some(caller) = inlining_caller(frame) else { break };
        credit(thread, frame, weight * TICK_HEAT / INLINED_SHARE);
        frame = caller;
    }
    credit(thread, frame, weight * TICK_HEAT);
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
    if !record.is_hot() || !record.admits(frame) || record.has_short_turns() {
        return;
    }
    let Some(analysis) = record.analysis().filter(|analysis| analysis.is_worth_routing) else {
        return;
    };
    let has_version = record.call_version().is_some();
    if !record.shuns_calls.get() && (has_version || record.can_pay()) {
        route_calls(record.code);
    }
    // A call may poll just before it is routed.
    if !frame.is_under_way() && has_version {
        return;
    }
    if !record.is_warm() && record.can_pay() {
        record.heat.update(|heat| heat.saturating_sub(WINDOW_HEAT));
        window::attend(thread, record);
    } else if analysis.has_loops && record.may_enter_a_loop() {
        window::attend(thread, record);
    }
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
    if record.heat.get() >= budget::threshold(record.code) {
        record.mark_hot();
    }
}

fn route_calls(code: Code) {
    if BUSY_TICKS.load(Relaxed) >= ACCOUNT.rests_until.get() {
        if !Interpreter::taxes_other_calls() {
            open_account();
        }
        Interpreter::route(Scope::Code(code), entry::route);
    }
}

fn open_account() {
    Interpreter::take_taxed_calls();
    ACCOUNT.busy_ticks.set(BUSY_TICKS.load(Relaxed));
    ACCOUNT.savings.set(budget::savings());
}

fn review_routing() {
    let now = BUSY_TICKS.load(Relaxed);
    // Selected code is found by routing alone.
    let is_optional = Interpreter::taxes_other_calls() && !RUNTIME.has_selection.get();
    if !is_optional || now < ACCOUNT.busy_ticks.get() + REVIEW_TICKS {
        return;
    }
    let gain = PERIOD.mul_f64((budget::savings() - ACCOUNT.savings.get()).max(0.0));
    if PASS_COST * Interpreter::take_taxed_calls() > gain.max(PERIOD / 2) {
        Interpreter::stop_routing();
        ACCOUNT.rests_until.set(now + ACCOUNT.rest.get());
        ACCOUNT.rest.update(|rest| LONGEST_REST.min(2 * rest));
    } else {
        ACCOUNT.rest.update(|rest| REVIEW_TICKS.max(rest / 2));
    }
    open_account();
}
