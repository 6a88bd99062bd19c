//! Decides, in the default mode, which code is hot and whether routing calls pays for itself.

use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use pelamis_cpython::{Code, Control, GilBound, Interpreter, Scope, Thread, sampling};

use crate::record::Record;
use crate::runtime::RUNTIME;
use crate::sampler::{BUSY_TICKS, NATIVE_TICKS, PERIOD};
use crate::{entry, window};

/// The heat of one tick in the interpreter. A call from native code adds one.
const TICK_HEAT: u32 = 4_000;
/// A version costs this many ticks, and one more for every so many code units: a few times what
/// profiling and compiling it will take.
const BASE_TICKS: u32 = 2;
const UNITS_PER_TICK: u32 = 60;

/// What routing adds to a call that it was not asked for, where it slows those.
const PASS_COST: Duration = Duration::from_nanos(15);
/// How many ticks lie between reviews of that tax. Also its first rest, which doubles each time.
const REVIEW_TICKS: u64 = 32;
const LONGEST_REST: u64 = 4096;

/// The account of routing since its last review.
struct Account {
    busy_ticks: Cell<u64>,
    native_ticks: Cell<u64>,
    rest: Cell<u64>,
    /// The tick before which routing stays off.
    rests_until: Cell<u64>,
}

static ACCOUNT: GilBound<Account> = GilBound::new(Account {
    busy_ticks: Cell::new(0),
    native_ticks: Cell::new(0),
    rest: Cell::new(REVIEW_TICKS),
    rests_until: Cell::new(0),
});

/// Credits the innermost frame of a thread with `weight` ticks.
pub(crate) fn note_sample(thread: Thread, weight: u32) {
    let Some(frame) = thread.frame().filter(|_| RUNTIME.is_sampling()) else { return };
    if Interpreter::is_watched(thread, frame.code()) || sampling::is_native(thread) {
        return;
    }
    review_routing();
    let Some(record) = Record::attach(frame.code()) else { return };
    heat(record, weight * TICK_HEAT);
    if !record.is_hot() || !record.admits(frame) || record.has_short_turns() {
        return;
    }
    let Some(analysis) = record.analysis().filter(|analysis| analysis.is_worth_routing) else {
        return;
    };
    if !record.shuns_calls.get() {
        route_calls(record.code);
    }
    // A call may poll just before it is routed.
    if !frame.is_under_way() && record.call_version().is_some() {
        return;
    }
    if !record.is_warm() || (analysis.has_loops && record.may_enter_a_loop()) {
        window::attend(thread, record);
    }
}

/// Notes that native code had to have a callee interpreted.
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
    if record.heat.get() >= price(record.code) {
        record.mark_hot();
    }
}

/// The heat that each version of the code must be paid for with.
pub(crate) fn price(code: Code) -> u32 {
    TICK_HEAT * (BASE_TICKS + code.length() / UNITS_PER_TICK)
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
    ACCOUNT.native_ticks.set(NATIVE_TICKS.load(Relaxed));
}

fn review_routing() {
    let now = BUSY_TICKS.load(Relaxed);
    // Selected code is found by routing alone.
    let is_optional = Interpreter::taxes_other_calls() && !RUNTIME.has_selection.get();
    if !is_optional || now < ACCOUNT.busy_ticks.get() + REVIEW_TICKS {
        return;
    }
    // Native code is taken to save half as much time as it uses.
    let native_ticks = NATIVE_TICKS.load(Relaxed) - ACCOUNT.native_ticks.get();
    let gain = PERIOD.mul_f64(native_ticks as f64 / 2.0);
    if PASS_COST * Interpreter::take_taxed_calls() > gain.max(PERIOD / 2) {
        Interpreter::stop_routing();
        ACCOUNT.rests_until.set(now + ACCOUNT.rest.get());
        ACCOUNT.rest.update(|rest| LONGEST_REST.min(2 * rest));
    } else {
        ACCOUNT.rest.update(|rest| REVIEW_TICKS.max(rest / 2));
    }
    open_account();
}
