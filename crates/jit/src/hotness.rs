//! Decides, in the default mode, which code is hot and whether the frame hook pays for itself.

use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use pelamis_cpython::{Code, GilBound, Thread, hook, sampling};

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

/// What the hook adds to a call that it only passes on.
const PASS_COST: Duration = Duration::from_nanos(15);
/// How many ticks lie between reviews of the hook. Also its first rest, which doubles each time.
const REVIEW_TICKS: u64 = 32;
const LONGEST_REST: u64 = 4096;

/// The hook's account since its last review.
struct Account {
    passes: Cell<u32>,
    busy_ticks: Cell<u64>,
    native_ticks: Cell<u64>,
    rest: Cell<u64>,
    /// The tick before which the hook stays off.
    rests_until: Cell<u64>,
}

static ACCOUNT: GilBound<Account> = GilBound::new(Account {
    passes: Cell::new(0),
    busy_ticks: Cell::new(0),
    native_ticks: Cell::new(0),
    rest: Cell::new(REVIEW_TICKS),
    rests_until: Cell::new(0),
});

/// Credits the innermost frame of a thread with `weight` ticks.
pub(crate) fn note_sample(thread: Thread, weight: u32) {
    if !RUNTIME.is_sampling() || thread.is_watched() || sampling::is_native(thread) {
        return;
    }
    review_hook();
    let Some(frame) = thread.frame() else { return };
    let Some(record) = Record::attach(frame.code()) else { return };
    heat(record, weight * TICK_HEAT);
    if !record.is_hot() || !record.admits(frame) {
        return;
    }
    let Some(analysis) = record.analysis().filter(|analysis| analysis.is_worth_routing) else {
        return;
    };
    if !record.shuns_calls.get() {
        route_calls();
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

/// Notes a call that went through the hook for nothing.
#[inline]
pub(crate) fn note_pass() {
    ACCOUNT.passes.update(|passes| passes.saturating_add(1));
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

fn route_calls() {
    if !hook::is_installed() && BUSY_TICKS.load(Relaxed) >= ACCOUNT.rests_until.get() {
        open_account();
        hook::install(entry::evaluate);
    }
}

fn open_account() {
    ACCOUNT.passes.set(0);
    ACCOUNT.busy_ticks.set(BUSY_TICKS.load(Relaxed));
    ACCOUNT.native_ticks.set(NATIVE_TICKS.load(Relaxed));
}

fn review_hook() {
    let now = BUSY_TICKS.load(Relaxed);
    // Selected code is found by the hook alone.
    let is_optional = hook::is_installed() && !RUNTIME.has_selection.get();
    if !is_optional || now < ACCOUNT.busy_ticks.get() + REVIEW_TICKS {
        return;
    }
    // Native code is taken to save half as much time as it uses.
    let native_ticks = NATIVE_TICKS.load(Relaxed) - ACCOUNT.native_ticks.get();
    let gain = PERIOD.mul_f64(native_ticks as f64 / 2.0);
    if PASS_COST * ACCOUNT.passes.get() > gain.max(PERIOD / 2) {
        hook::remove();
        ACCOUNT.rests_until.set(now + ACCOUNT.rest.get());
        ACCOUNT.rest.update(|rest| LONGEST_REST.min(2 * rest));
    } else {
        ACCOUNT.rest.update(|rest| REVIEW_TICKS.max(rest / 2));
    }
    open_account();
}
