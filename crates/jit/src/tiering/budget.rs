//! Keeps the time spent on tiering in proportion to what it saves, by raising every price.
//!
//! Tiering may spend a small share of the run, and more as native code proves itself. A program
//! whose time goes into C code, or into more functions than the caches hold, soon stops compiling.

use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use pelamis_cpython::GilBound;

use super::gain::Reading;
use super::sampler::{BUSY_TICKS, PERIOD};

const TICKS_PER_EVENT: f64 = 200e-6;
/// The ticks that may be spent before prices rise, and the share of the run that is added to them.
const FREE_TICKS: f64 = 8.0;
const FREE_SHARE: f64 = 0.01;
/// Native code that saves this share of its own time has all its savings added too. Where it saves
/// more, they count for more, since the next version is likely to do as well.
const PAR_GAIN: f64 = 0.45;
const PROMISING_GAIN: f64 = 0.2;
const HIGHEST_GAIN: f64 = 1.2;
/// The gain is an average over about this many ticks of native code.
const GAIN_MEMORY: f64 = 100.0;
/// Until more is known, it is taken to have been this for so many.
const PRIOR_GAIN: f64 = 0.4;
const PRIOR_TICKS: f64 = 20.0;
/// So many interpreted ticks earn as if they had been native, up to a limit. That loan follows the
/// gain, and so is called in if native code turns out poorly.
const CREDITED_TICKS: u32 = 200;
const LOAN_LIMIT: f64 = 70.0;
/// Prices rise with this power of the overdraft.
const STEEPNESS: i32 = 6;
const HIGHEST_INFLATION: f64 = 1_000.0;

struct Account {
    /// In ticks, as are the next two.
    spent: Cell<f64>,
    earned: Cell<f64>,
    credited: Cell<u32>,
    reviewed: Cell<Reading>,
    /// Recent ticks of native code, and what they have saved.
    recent: Cell<(f64, f64)>,
    inflation: Cell<u32>,
}

static ACCOUNT: GilBound<Account> = GilBound::new(Account {
    spent: Cell::new(0.0),
    earned: Cell::new(0.0),
    credited: Cell::new(0),
    reviewed: Cell::new(Reading::ZERO),
    recent: Cell::new((PRIOR_TICKS, PRIOR_TICKS * PRIOR_GAIN)),
    inflation: Cell::new(1),
});

pub(crate) fn spend(time: Duration) {
    ACCOUNT.spent.update(|spent| spent + time.div_duration_f64(PERIOD));
    review();
}

/// Accounts for one event of a window.
#[inline]
pub(crate) fn spend_on_event() {
    ACCOUNT.spent.update(|spent| spent + TICKS_PER_EVENT);
}

/// What all prices are multiplied by.
#[inline]
pub(crate) fn inflation() -> u32 {
    ACCOUNT.inflation.get()
}

/// Whether more has been spent than may be.
pub(crate) fn is_overdrawn() -> bool {
    inflation() > 1
}

/// What native code has lately been saving, as a share of its own time.
fn gain() -> f64 {
    let (ticks, saved) = ACCOUNT.recent.get();
    (saved / ticks).clamp(0.0, HIGHEST_GAIN)
}

/// What a tick of native code earns.
fn income() -> f64 {
    gain().powi(2) / PAR_GAIN
}

/// Lets interpreted ticks earn as if they had been native, until there is enough native code to tell.
pub(crate) fn lend(ticks: u32) {
    ACCOUNT.credited.update(|credited| CREDITED_TICKS.min(credited + ticks));
}

/// Whether it has been saving enough for more of it to be worth waiting for.
pub(crate) fn is_promising() -> bool {
    gain() > PROMISING_GAIN
}

/// Brings the inflation up to date.
pub(crate) fn review() {
    let now = Reading::now();
    let (ticks, saved) = now.since(ACCOUNT.reviewed.replace(now));
    let kept = (-ticks / GAIN_MEMORY).exp();
    ACCOUNT.recent.update(|recent| (kept * recent.0 + ticks, kept * recent.1 + saved));
    ACCOUNT.earned.update(|earned| earned + ticks * income());

    let free = FREE_TICKS + FREE_SHARE * BUSY_TICKS.load(Relaxed) as f64;
    let loan = LOAN_LIMIT.min(f64::from(ACCOUNT.credited.get()) * income());
    let overdraft = ACCOUNT.spent.get() / (free + ACCOUNT.earned.get() + loan);
    ACCOUNT.inflation.set(overdraft.powi(STEEPNESS).clamp(1.0, HIGHEST_INFLATION) as u32);
}
