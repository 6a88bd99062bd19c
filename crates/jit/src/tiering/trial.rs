//! Finds out whether a version that calls out does better than the interpreter, by racing the two.
//!
//! Each round gives one call to either, in random order, and times it up to the start of the next.
//! That takes in whatever else the program does, so a version is found to lose only if it shows
//! through the noise. One that wins is let off after two rounds.

use std::cell::Cell;
use std::time::{Duration, Instant};

use pelamis_cpython::Thread;

/// How many calls from the interpreter come first. Beside them a trial costs nothing.
const WAIT: u64 = 2_000;
/// Calls from native code would only be slowed by reverting, so more than this many rule it out.
const TOLERATED_NATIVE_CALLS: u64 = WAIT / 16;
/// Native code loses a round by taking this much longer.
const MARGIN: f64 = 1.03;
/// Each loss adds one to the score, and each win takes this from it.
const WIN: i32 = 2;
const ACQUITTAL: i32 = -4;
const CONVICTION: i32 = 24;

/// Where a call is to run.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ruling {
    Native,
    Interpreted,
    /// This one and all later ones are interpreted.
    Reverted,
}

pub(crate) struct Trial {
    calls_to_wait: Cell<u64>,
    lap: Cell<Option<Lap>>,
    score: Cell<i32>,
}

/// The call that is being timed.
#[derive(Clone, Copy)]
struct Lap {
    start: Instant,
    is_native: bool,
    remaining_depth: i32,
    /// The other call of its round, if that came first.
    rival: Option<Duration>,
}

impl Trial {
    pub(crate) fn new(is_due: bool) -> Self {
        let wait = if is_due { WAIT } else { u64::MAX };
        Self { calls_to_wait: Cell::new(wait), lap: Cell::new(None), score: Cell::new(0) }
    }

    /// For a call from the interpreter, given how often the version has been entered in all.
    #[inline(always)]
    pub(crate) fn rule(&self, thread: Thread, entries: u64) -> Ruling {
        let Some(left) = self.calls_to_wait.get().checked_sub(1) else {
            return self.race(thread.remaining_depth(), entries);
        };
        self.calls_to_wait.set(left);
        Ruling::Native
    }

    #[cold]
    fn race(&self, remaining_depth: i32, entries: u64) -> Ruling {
        let (now, latest) = (Instant::now(), self.lap.take());
        // Native code would not have come here for a call within a call.
        let is_fair = latest.map_or(entries <= WAIT + TOLERATED_NATIVE_CALLS, |lap| {
            remaining_depth >= lap.remaining_depth
        });
        if let Some(Lap { start, is_native, rival: Some(rival), .. }) = latest {
            let (native, interpreted) =
                if is_native { (now - start, rival) } else { (rival, now - start) };
            let has_lost = native > interpreted.mul_f64(MARGIN);
            self.score.update(|score| if has_lost { score + 1 } else { score - WIN });
        }
        if !is_fair || self.score.get() <= ACQUITTAL {
            self.calls_to_wait.set(u64::MAX);
            return Ruling::Native;
        }
        if self.score.get() >= CONVICTION {
            return Ruling::Reverted;
        }
        let opener = latest.filter(|lap| lap.rival.is_none());
        let is_native = opener.map_or_else(fastrand::bool, |lap| !lap.is_native);
        let rival = opener.map(|lap| now - lap.start);
        self.lap.set(Some(Lap { start: Instant::now(), is_native, remaining_depth, rival }));
        if is_native { Ruling::Native } else { Ruling::Interpreted }
    }
}
