//! The thread that finds out, up to a thousand times a second, what the interpreter is running.
//!
//! It leaves native code alone, and only counts the time spent there. Time is counted in ticks.
//! Waking costs a few percent of a tick, so while nothing is being compiled it takes longer strides.

mod lifetime;

use std::sync::LazyLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::thread;
use std::time::{Duration, Instant};

use pelamis_cpython::sampling::{self, Activity};
use pelamis_cpython::{Thread, arenas};

use super::{gain, hotness};
use crate::report::ledger;
pub(crate) use lifetime::{is_wanted, restart, start, stop};

pub(crate) const PERIOD: Duration = Duration::from_millis(1);
/// The period doubles up to this while nobody holds the GIL.
const IDLE_PERIOD: Duration = Duration::from_millis(64);
/// Interrupting a thread takes the GIL from it, so one tick in this many does.
const TICKS_PER_THREAD_VISIT: u32 = 4;
/// The stride grows by a tick after this many without a compilation, up to the longest.
const QUIET_TICKS_PER_STEP: u64 = 24;
const LONGEST_STRIDE: u64 = 8;

/// Bytecode polls far more often than this, so a later answer suggests that the time went into C code.
const PROMPT_ANSWER: Duration = Duration::from_micros(30);

/// How many ticks each sample stands for.
static STRIDE: AtomicU32 = AtomicU32::new(1);
/// The tick of the latest compilation.
static LAST_NEWS: AtomicU64 = AtomicU64::new(0);
/// The ticks at which the GIL was held.
pub(crate) static BUSY_TICKS: AtomicU64 = AtomicU64::new(0);

/// When the latest visit was asked for.
static ASKED_AT: AtomicU64 = AtomicU64::new(0);

/// Goes back to the shortest stride, since where one function turns hot others tend to.
pub(crate) fn quicken() {
    LAST_NEWS.store(BUSY_TICKS.load(Relaxed), Relaxed);
}

/// How many ticks have passed since the latest compilation.
pub(crate) fn quiet_ticks() -> u64 {
    BUSY_TICKS.load(Relaxed).saturating_sub(LAST_NEWS.load(Relaxed))
}

fn nanoseconds() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_nanos() as u64
}

fn answer(thread: Thread) {
    let delay = Duration::from_nanos(nanoseconds().saturating_sub(ASKED_AT.load(Relaxed)));
    ledger::visit(thread);
    hotness::note_sample(thread, STRIDE.load(Relaxed), delay > PROMPT_ANSWER);
}

/// Lets a period pass, and says whether to go on. An open ledger gets a sample at every tick of it.
fn rest(period: Duration, is_dismissed: &AtomicBool) -> bool {
    let goes_on = || !is_dismissed.load(Relaxed) && !sampling::is_finalizing();
    if !ledger::is_open() {
        thread::park_timeout(period);
        return goes_on();
    }
    (0..period.div_duration_f64(PERIOD) as u32).all(|_| {
        thread::park_timeout(PERIOD);
        goes_on().then(ledger::sample).is_some()
    })
}

/// Unless it `tiers`, it only serves the ledger.
fn run(is_dismissed: &AtomicBool, tiers: bool) {
    let mut period = PERIOD;
    let mut unvisited_ticks = 0;
    while rest(period, is_dismissed) {
        if !tiers {
            continue;
        }
        let stride = STRIDE.load(Relaxed);
        match sampling::activity() {
            Activity::Idle => {
                period = IDLE_PERIOD.min(2 * period);
                if period == IDLE_PERIOD {
                    arenas::give_back();
                }
                continue;
            }
            Activity::Native => gain::note_native_ticks(stride),
            Activity::Polling => {
                ASKED_AT.store(nanoseconds(), Relaxed);
                sampling::ask(answer);
            }
            Activity::Deaf(id) => {
                unvisited_ticks += stride;
                if unvisited_ticks >= TICKS_PER_THREAD_VISIT {
                    unvisited_ticks = 0;
                    sampling::interrupt(id, |it| {
                        hotness::note_sample(
                            it,
                            STRIDE.load(Relaxed).max(TICKS_PER_THREAD_VISIT),
                            false,
                        );
                    });
                }
            }
        }
        BUSY_TICKS.fetch_add(stride.into(), Relaxed);
        let stride = (1 + quiet_ticks() / QUIET_TICKS_PER_STEP).min(LONGEST_STRIDE) as u32;
        STRIDE.store(stride, Relaxed);
        period = PERIOD * stride;
    }
}
