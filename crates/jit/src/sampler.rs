//! The thread that finds out, up to a thousand times a second, what the interpreter is running.
//!
//! It leaves native code alone, and only counts the time spent there. Time is counted in ticks.
//! Waking costs a few percent of a tick, so while nothing is being compiled it takes longer strides.

use std::cell::Cell;
use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use pelamis_cpython::sampling::{self, Activity};
use pelamis_cpython::{GilBound, own_thread};

use crate::hotness;
use crate::runtime::RUNTIME;

pub(crate) const PERIOD: Duration = Duration::from_millis(1);
/// The period doubles up to this while nobody holds the GIL.
const IDLE_PERIOD: Duration = Duration::from_millis(64);
/// Interrupting a thread takes the GIL from it, so one tick in this many does.
const TICKS_PER_THREAD_VISIT: u32 = 4;
/// The stride grows by a tick after this many without a compilation, up to the longest.
const QUIET_TICKS_PER_STEP: u64 = 24;
const LONGEST_STRIDE: u64 = 8;

/// How many ticks each sample stands for.
static STRIDE: AtomicU32 = AtomicU32::new(1);
/// The tick of the latest compilation.
static LAST_NEWS: AtomicU64 = AtomicU64::new(0);
/// The ticks at which the GIL was held.
pub(crate) static BUSY_TICKS: AtomicU64 = AtomicU64::new(0);
/// Those of them at which its holder was in native code.
pub(crate) static NATIVE_TICKS: AtomicU64 = AtomicU64::new(0);

static SAMPLER: GilBound<Cell<Option<Sampler>>> = GilBound::new(Cell::new(None));

pub(crate) struct Sampler {
    thread: JoinHandle<i32>,
    is_dismissed: Arc<AtomicBool>,
}

impl Sampler {
    /// Waits for a dismissed sampler to end. The GIL must not be held.
    pub(crate) fn wait(self) {
        self.thread.thread().unpark();
        // A panic there has been reported already.
        if let Ok(id) = self.thread.join() {
            own_thread::wait_until_gone(id);
        }
    }
}

/// Goes back to the shortest stride, since where one function turns hot others tend to.
pub(crate) fn quicken() {
    LAST_NEWS.store(BUSY_TICKS.load(Relaxed), Relaxed);
}

/// Starts the sampler, unless it is running.
pub(crate) fn start() -> io::Result<()> {
    SAMPLER.set(Some(SAMPLER.take().map_or_else(spawn, Ok)?));
    Ok(())
}

/// Tells the sampler to end.
pub(crate) fn dismiss() -> Option<Sampler> {
    SAMPLER.take().inspect(|sampler| sampler.is_dismissed.store(true, Relaxed))
}

/// Starts the sampler again after a `fork`, if it is still wanted. Without it the program only
/// runs more slowly.
pub(crate) fn restart() {
    if RUNTIME.is_sampling() {
        drop(start());
    }
}

fn spawn() -> io::Result<Sampler> {
    let is_dismissed = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&is_dismissed);
    let builder = thread::Builder::new().name("pelamis-sampler".into());
    let thread = own_thread::with_signals_blocked(|| {
        builder.spawn(move || {
            run(&flag);
            own_thread::id()
        })
    })?;
    Ok(Sampler { thread, is_dismissed })
}

fn run(is_dismissed: &AtomicBool) {
    let mut period = PERIOD;
    let mut unvisited_ticks = 0;
    loop {
        thread::park_timeout(period);
        if is_dismissed.load(Relaxed) || sampling::is_finalizing() {
            return;
        }
        let stride = STRIDE.load(Relaxed);
        match sampling::activity() {
            Activity::Idle => {
                period = IDLE_PERIOD.min(2 * period);
                continue;
            }
            Activity::Native => {
                NATIVE_TICKS.fetch_add(stride.into(), Relaxed);
            }
            Activity::Polling => {
                sampling::ask(|it| hotness::note_sample(it, STRIDE.load(Relaxed)));
            }
            Activity::Deaf(id) => {
                unvisited_ticks += stride;
                if unvisited_ticks >= TICKS_PER_THREAD_VISIT {
                    unvisited_ticks = 0;
                    sampling::interrupt(id, |it| {
                        hotness::note_sample(it, STRIDE.load(Relaxed).max(TICKS_PER_THREAD_VISIT));
                    });
                }
            }
        }
        let now = BUSY_TICKS.fetch_add(stride.into(), Relaxed);
        let quiet_ticks = now.saturating_sub(LAST_NEWS.load(Relaxed));
        let stride = (1 + quiet_ticks / QUIET_TICKS_PER_STEP).min(LONGEST_STRIDE) as u32;
        STRIDE.store(stride, Relaxed);
        period = PERIOD * stride;
    }
}
