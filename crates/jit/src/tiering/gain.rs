//! Estimates what native code is saving.
//!
//! The compiler removes the interpreter's own work, which is much the same for each instruction, and
//! leaves the rest of a program's time as it is or a little worse. So the gain shows in how many
//! instructions native code gets through in a tick. That is held against how fast the compiler runs,
//! which makes it the same on slow and fast machines.

use std::cell::Cell;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use pelamis_cpython::{GilBound, VERSION};

/// Native code saves the time of compiling one node for every so many instructions. Later
/// interpreters leave less to gain.
const STEPS_PER_NODE: f64 = if matches!(VERSION, (3, 11)) { 750.0 } else { 1_000.0 };
/// The share of its time that native code loses to being larger than the interpreter.
const DRAG: f64 = 0.3;
/// What a tick saves, as far as is counted, where native code runs too fast to count instructions.
const UNMETERED_GAIN: f64 = 1.0;

/// A tick with fewer instructions than this has gone into C code.
const STALLED_STEPS: u64 = 4_000;

/// The words of [`Request::meter`](pelamis_optimizer::Request).
#[repr(C)]
struct Meter {
    steps: AtomicU64,
    is_flagged: AtomicU64,
}

static METER: Meter = Meter { steps: AtomicU64::new(0), is_flagged: AtomicU64::new(0) };
/// The ticks at which the holder of the GIL was in native code, without the flag and with it.
static NATIVE_TICKS: [AtomicU64; 2] = [const { AtomicU64::new(0) }; 2];
/// The nodes that have been compiled, and the ticks that they took. It starts with a guess.
static PACE: GilBound<Cell<(f64, f64)>> = GilBound::new(Cell::new((2_000.0, 7.0)));

pub(crate) fn meter() -> i64 {
    (&raw const METER).expose_provenance() as i64
}

/// An exit may have left it up.
pub(crate) fn lower_flag() {
    METER.is_flagged.store(0, Relaxed);
}

/// For the sampler. A whole tick in C code is neither gained nor lost, and is left out.
pub(crate) fn note_native_ticks(ticks: u32) {
    static LATEST: AtomicU64 = AtomicU64::new(0);
    let (steps, is_flagged) = (METER.steps.load(Relaxed), METER.is_flagged.load(Relaxed) != 0);
    if steps.wrapping_sub(LATEST.swap(steps, Relaxed)) >= STALLED_STEPS || is_flagged {
        NATIVE_TICKS[usize::from(is_flagged)].fetch_add(ticks.into(), Relaxed);
    }
}

/// Runs `body`, whose time the sampler would take for that of the native code which has asked for it.
pub(crate) fn apart<T>(body: impl FnOnce() -> T) -> T {
    let before = NATIVE_TICKS.each_ref().map(|ticks| ticks.load(Relaxed));
    let result = body();
    NATIVE_TICKS.iter().zip(before).for_each(|(ticks, before)| ticks.store(before, Relaxed));
    result
}

/// Notes how long a graph of so many machine nodes took from start to end.
pub(crate) fn note_compilation(nodes: usize, ticks: f64) {
    PACE.update(|(all, time)| (all + nodes as f64, time + ticks));
}

/// What native code has done up to some moment.
#[derive(Clone, Copy)]
pub(crate) struct Reading {
    steps: f64,
    ticks: [f64; 2],
}

impl Reading {
    pub(crate) const ZERO: Self = Self { steps: 0.0, ticks: [0.0; 2] };

    pub(crate) fn now() -> Self {
        let ticks = NATIVE_TICKS.each_ref().map(|ticks| ticks.load(Relaxed) as f64);
        Self { steps: METER.steps.load(Relaxed) as f64, ticks }
    }

    /// The ticks of native code since an earlier reading, and the ticks that they have saved.
    pub(crate) fn since(self, earlier: Self) -> (f64, f64) {
        let [metered, unmetered] = [0, 1].map(|index| self.ticks[index] - earlier.ticks[index]);
        let (nodes, compiling) = PACE.get();
        let removed = (self.steps - earlier.steps) / STEPS_PER_NODE * compiling / nodes;
        (metered + unmetered, removed - DRAG * metered + UNMETERED_GAIN * unmetered)
    }
}
