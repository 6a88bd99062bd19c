//! What a version costs in heat, and how that rises while compiling has not been paying.
//!
//! Native code gains least where it keeps calling out, as most of a large application does. There
//! the time spent profiling and compiling is held to a small share of the run.

use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use pelamis_cpython::{Code, GilBound, VERSION};
use pelamis_optimizer::Draft;

use crate::runtime::Counter;
use crate::sampler::{BUSY_TICKS, NATIVE_TICKS, PERIOD};

/// The heat of one tick in the interpreter.
pub(crate) const TICK_HEAT: u32 = 8_000;
/// Code is looked into after this many ticks, and one more for every so many code units.
const BASE_TICKS: u32 = 2;
const UNITS_PER_TICK: u32 = 150;
/// About how many nodes of a draft are compiled in a tick.
const NODES_PER_TICK: f64 = 300.0;
/// How many times over a version is paid for: the less it is likely to gain, the more.
const LEAST_MARKUP: f64 = 0.3;
const MARKUP_PER_OPAQUE_SHARE: f64 = 400.0;
const MOST_MARKUP: f64 = 5.0;
/// An event takes about 250 ns, and a third of that is taken to be lost.
const RISKED_PER_EVENT: f64 = 80e-6;
/// The ticks that may be risked before prices rise, and the share of the run that is added to them.
const FREE_TICKS: f64 = 8.0;
const FREE_SHARE: f64 = 0.01;
/// Native time is taken to have saved this much of itself, but for this many ticks for each call out.
/// Later interpreters leave less to gain.
const NATIVE_GAIN: f64 = if matches!(VERSION, (3, 11)) { 0.5 } else { 0.3 };
const TICKS_PER_OPAQUE_CALL: f64 = 100e-6;

/// How many opaque calls native code has made.
pub(crate) static OPAQUE_CALLS: GilBound<Counter> = GilBound::new(Counter::new());
/// The ticks spent so far, each weighted by how unlikely it was to pay.
static RISKED: GilBound<Cell<f64>> = GilBound::new(Cell::new(0.0));
static INFLATION: GilBound<Cell<u32>> = GilBound::new(Cell::new(1));

/// The heat at which code is first looked into.
pub(crate) fn threshold(code: Code) -> u32 {
    TICK_HEAT * (BASE_TICKS + code.length() / UNITS_PER_TICK)
}

/// What compiling a draft would take.
#[derive(Clone, Copy)]
pub(crate) struct Quote {
    ticks: f64,
    markup: f64,
}

impl Quote {
    pub(crate) fn new(draft: &Draft<'_>) -> Self {
        let opaque_share = draft.opaque_calls() as f64 / draft.size() as f64;
        let markup = MOST_MARKUP.min(LEAST_MARKUP + MARKUP_PER_OPAQUE_SHARE * opaque_share);
        Self { ticks: draft.size() as f64 / NODES_PER_TICK, markup }
    }

    /// In heat, before [`inflation`].
    pub(crate) fn price(self) -> u32 {
        (f64::from(TICK_HEAT) * self.markup * self.ticks) as u32
    }

    /// Accounts for the time that the draft has taken, whether or not it became a version.
    pub(crate) fn spend(self, time: Duration) {
        RISKED.update(|risked| risked + time.div_duration_f64(PERIOD) * self.markup / MOST_MARKUP);
        review();
    }
}

/// Accounts for one event of a window.
#[inline]
pub(crate) fn spend_on_event() {
    RISKED.update(|risked| risked + RISKED_PER_EVENT);
}

/// What all prices are multiplied by.
#[inline]
pub(crate) fn inflation() -> u32 {
    INFLATION.get()
}

/// About how many ticks native code has saved so far.
pub(crate) fn savings() -> f64 {
    let calling_out = TICKS_PER_OPAQUE_CALL * OPAQUE_CALLS.get() as f64;
    NATIVE_GAIN * (NATIVE_TICKS.load(Relaxed) as f64 - calling_out)
}

/// Brings the inflation up to date.
pub(crate) fn review() {
    let allowed = FREE_TICKS + FREE_SHARE * BUSY_TICKS.load(Relaxed) as f64 + savings().max(0.0);
    INFLATION.set((RISKED.get() / allowed).powi(4).clamp(1.0, 1e3) as u32);
}
