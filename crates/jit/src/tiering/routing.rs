//! Has the interpreter send calls to hot code here. Where that slows all other calls, it goes on
//! only while native code saves more.

use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use pelamis_cpython::{Code, Control, GilBound, Interpreter, Scope};

use super::budget;
use super::gain::Reading;
use super::sampler::{self, BUSY_TICKS, PERIOD};
use crate::execution::entry;
use crate::runtime::RUNTIME;

/// What routing adds to a call that it was not asked for, where it slows those.
const PASS_COST: Duration = Duration::from_nanos(30);
/// How many ticks lie between reviews of that tax. Also its first rest, which doubles each time.
const REVIEW_TICKS: u64 = 32;
const LONGEST_REST: u64 = 2048;
/// It is borne for this long after a compilation, in the hope of more.
const GROWTH_TICKS: u64 = 100;

/// The account of routing since its last review.
struct Account {
    busy_ticks: Cell<u64>,
    reading: Cell<Reading>,
    rest: Cell<u64>,
    /// The tick before which routing stays off.
    rests_until: Cell<u64>,
}

static ACCOUNT: GilBound<Account> = GilBound::new(Account {
    busy_ticks: Cell::new(0),
    reading: Cell::new(Reading::ZERO),
    rest: Cell::new(REVIEW_TICKS),
    rests_until: Cell::new(0),
});

/// Routes the calls of some code, unless routing is at rest and can wait.
pub(crate) fn start(code: Code, is_urgent: bool) {
    if is_urgent || BUSY_TICKS.load(Relaxed) >= ACCOUNT.rests_until.get() {
        if !Interpreter::taxes_other_calls() {
            open_account();
        }
        Interpreter::route(Scope::Code(code), entry::route);
    }
}

fn open_account() {
    Interpreter::take_taxed_calls();
    ACCOUNT.busy_ticks.set(BUSY_TICKS.load(Relaxed));
    ACCOUNT.reading.set(Reading::now());
}

/// Gives routing a rest if it has not been paying.
pub(crate) fn review() {
    let now = BUSY_TICKS.load(Relaxed);
    // Selected code is found by routing alone.
    let is_optional = Interpreter::taxes_other_calls() && !RUNTIME.has_selection.get();
    if !is_optional || now < ACCOUNT.busy_ticks.get() + REVIEW_TICKS {
        return;
    }
    let (_, saved) = Reading::now().since(ACCOUNT.reading.get());
    let saved = PERIOD.mul_f64(saved.max(0.0));
    let tax = PASS_COST * Interpreter::take_taxed_calls();
    budget::spend(tax.saturating_sub(saved));
    let is_growing = budget::is_promising() && sampler::quiet_ticks() < GROWTH_TICKS;
    if tax > saved.max(PERIOD / 2) && !is_growing {
        Interpreter::stop_routing();
        ACCOUNT.rests_until.set(now + ACCOUNT.rest.get());
        ACCOUNT.rest.update(|rest| LONGEST_REST.min(2 * rest));
    } else {
        ACCOUNT.rest.update(|rest| REVIEW_TICKS.max(rest / 2));
    }
    open_account();
}
