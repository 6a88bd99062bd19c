//! What a version costs in heat: the time for which its code must first have been interpreted.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use pelamis_cpython::Code;
use pelamis_optimizer::Draft;

use super::budget;
use super::sampler::BUSY_TICKS;

/// The heat of one tick in the interpreter.
pub(crate) const TICK_HEAT: u32 = 8_000;
/// Code is looked into after this many ticks, and one more for every so many code units.
const BASE_TICKS: u32 = 2;
const UNITS_PER_TICK: u32 = 150;
/// About how many nodes of a draft are compiled in a tick.
const NODES_PER_TICK: f64 = 300.0;
/// How many times over a version is paid for: the more of it that is opaque calls, the more.
const LEAST_MARKUP: f64 = 0.3;
const MARKUP_PER_OPAQUE_SHARE: f64 = 400.0;
const MOST_MARKUP: f64 = 5.0;
/// Code with that markup is left alone if one in this many of its calls takes a whole array. NumPy then
/// has the time, and reuses temporary arrays only for the interpreter.
const WHOLE_ARRAY_PARTS: usize = 8;
/// It is looked into again at this markup, in case it has gone on to other work.
const WHOLE_ARRAY_MARKUP: f64 = 30.0;
/// Code that has been in use for this many ticks is likely to go on, and pays no more than this.
const LASTING_TICKS: u64 = 60;
const LASTING_MARKUP: f64 = 0.5;
/// No inflation holds back code that has taken one part in this many of the whole run.
const DOMINANT_PARTS: u64 = 5;

/// The heat at which code is first looked into.
pub(crate) fn threshold(code: Code) -> u32 {
    TICK_HEAT * (BASE_TICKS + code.length() / UNITS_PER_TICK)
}

/// The heat that a version takes, before inflation.
#[derive(Clone, Copy)]
pub(crate) struct Price {
    at_first: u32,
    once_lasting: u32,
}

impl Price {
    pub(crate) fn least(code: Code) -> Self {
        Self { at_first: threshold(code), once_lasting: threshold(code) }
    }

    /// The heat that it takes now, for code that was first sampled at this tick.
    #[inline]
    pub(crate) fn now(self, first_sampled: Option<u64>) -> u32 {
        let now = BUSY_TICKS.load(Relaxed);
        let has_lasted = first_sampled.is_some_and(|first| now >= first + LASTING_TICKS);
        let price = if has_lasted { self.once_lasting } else { self.at_first };
        let dominant =
            u32::try_from(now * u64::from(TICK_HEAT) / DOMINANT_PARTS).unwrap_or(u32::MAX);
        price.saturating_mul(budget::inflation()).min(dominant).max(price)
    }
}

/// What compiling a draft would take.
#[derive(Clone, Copy)]
pub(crate) struct Quote {
    ticks: f64,
    markup: f64,
    /// No version is wanted, at any price.
    pub(crate) is_futile: bool,
}

impl Quote {
    pub(crate) fn new(draft: &Draft<'_>) -> Self {
        let opaque_share = draft.opaque_calls() as f64 / draft.size() as f64;
        let markup = MOST_MARKUP.min(LEAST_MARKUP + MARKUP_PER_OPAQUE_SHARE * opaque_share);
        let is_futile = markup == MOST_MARKUP
            && WHOLE_ARRAY_PARTS * draft.whole_array_calls() >= draft.opaque_calls();
        Self { ticks: draft.size() as f64 / NODES_PER_TICK, markup, is_futile }
    }

    pub(crate) fn price(self, code: Code) -> Price {
        let at =
            |markup: f64| threshold(code).max((f64::from(TICK_HEAT) * markup * self.ticks) as u32);
        let [at_first, once_lasting] = match self.is_futile {
            true => [WHOLE_ARRAY_MARKUP; 2],
            false => [self.markup, self.markup.min(LASTING_MARKUP)],
        };
        Price { at_first: at(at_first), once_lasting: at(once_lasting) }
    }

    /// Accounts for the time that the draft has taken, whether or not it became a version. Code that
    /// hardly calls out is nearly sure to pay, and counts for less.
    pub(crate) fn spend(self, time: Duration) {
        budget::spend(time.mul_f64(self.markup.min(1.0)));
    }
}
