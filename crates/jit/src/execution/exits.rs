//! Learns from the exits of compiled code, and decides when a version is to be replaced.
//!
//! Every discard either follows a change in the feedback or makes one, and a site can be blamed
//! only a few times before nothing is assumed there, so recompiling comes to an end.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use pelamis_cpython::{Continuation, Control, Frame, Interpreter, Thread};
use pelamis_mir::Action;
use pelamis_optimizer::{Daring, Entry, Reason};
use rustc_hash::FxHashMap;

use super::activation::{Activation, Departure};
use crate::analysis::Step;
use crate::compile::Failure;
use crate::feedback::{profile, window};
use crate::record::Record;
use crate::runtime::{Mode, RUNTIME};
use crate::tiering::budget;
use crate::tiering::sampler::BUSY_TICKS;
use crate::{dump, explorer};

/// How often a guard may fail with nothing new to see before its site becomes generic.
const TOLERATED_FAILURES: u32 = 3;
/// How often news at one site may cost a version before the site becomes generic.
const DISCARDS_PER_SITE: u32 = 3;
/// About what an exit loses. In the default mode a stale version is kept until its exits have lost
/// what it cost, or samples show as much. So one recompilation takes in many lessons, and a loop's
/// one way out costs none.
const STALE_EXIT_COST: Duration = Duration::from_micros(6);
/// What it loses if it ends a version for a loop, to which only a window leads back.
const STALE_LOOP_EXIT_COST: Duration = Duration::from_micros(50);
/// How often paths without feedback may cost a version before all of them are compiled.
const EXPLORATIONS: u32 = 4;
/// How often checks that were moved may cost a version before they stay where they belong. Until
/// then, the interpreter's profile of what follows is hoped to mend them.
const EARLY_DISCARDS: u32 = 3;
/// How often a version may leave an inlined call for nothing, before that stays a call.
const TOLERATED_INLINED_EXITS: u64 = 8;
/// Threads take turns for ever, so once more is tolerated for every so many ticks.
const TICKS_PER_TOLERATED_EXIT: u64 = 1;
/// An exit counts once more for every so many calls that it interrupts.
const CALLS_PER_EXIT: usize = 12;
/// How many versions of one code object may be discarded before it is left to the interpreter.
const DISCARD_LIMIT: u32 = 40;
/// Calls stop being entered when this many have left early, if that outweighs what they all gained.
const EARLY_EXIT_LIMIT: u64 = 200;
/// An exit costs what running this many code units natively saves.
const EXIT_COST: u64 = 1_500;

/// The exits of all of a code object's versions.
#[derive(Default)]
pub(crate) struct History {
    /// How many there were, by site and reason.
    pub(crate) exits: FxHashMap<(u32, Reason), u64>,
    pub(crate) discards: u32,
    explorations: u32,
    /// The profiles' revision at the latest of them.
    explored_at: u64,
    blame: FxHashMap<u32, Blame>,
    early_discards: u32,
    has_been_irregular: bool,
}

#[derive(Default)]
struct Blame {
    failures: u32,
    discards: u32,
}

impl History {
    pub(crate) fn daring(&self) -> Daring {
        Daring {
            moves_checks: self.early_discards < EARLY_DISCARDS,
            expects_finite: !self.has_been_irregular,
        }
    }

    pub(crate) fn is_done_exploring(&self) -> bool {
        self.explorations >= EXPLORATIONS
    }
}

/// An exit, and the code in which it lies: the version's own, or that of an inlined call.
struct Review<'a> {
    activation: &'a Activation<'a>,
    departure: &'a Departure,
    record: &'a Record,
    site: u32,
    /// About what the exit has lost.
    loss: Duration,
}

/// Draws the lessons from an activation that has left. Its frames are whole and still innermost.
/// Says whether the rest of them is worth [watching](watch).
pub(crate) fn review(activation: &Activation<'_>, departure: &Departure) -> bool {
    let loss = match activation.version.entry {
        Entry::Loop(_) => STALE_LOOP_EXIT_COST,
        _ => STALE_EXIT_COST,
    };
    let record_of = |frame: Frame| Record::of(frame.code()).expect("compiled code has a record");
    let callee = departure.callee.as_ref().map(|(frame, version)| {
        Activation::new(
            activation.thread,
            *frame,
            record_of(*frame),
            version,
            activation.stack_limit,
        )
    });
    let (activation, record) = (callee.as_ref().unwrap_or(activation), record_of(departure.frame));
    let (site, reason) = (departure.exit.site, Reason::of(departure.exit));
    *record.history.borrow_mut().exits.entry((site, reason)).or_default() += 1;
    explorer::note_exit(activation.version, record, departure.exit);
    if dump::logs(activation.record.code) {
        let entry = activation.version.entry;
        let within = if departure.frame == activation.frame {
            String::new()
        } else {
            format!(" of {}", record.code.qualified_name())
        };
        dump::log(
            activation.record.code,
            format_args!("{entry:?} left at {site}{within}: {reason:?}"),
        );
    }
    Review { activation, departure, record, site, loss }.conclude(reason)
}

impl Review<'_> {
    fn conclude(&self, reason: Reason) -> bool {
        // A first raise opens a path that has never run.
        let is_first_raise = reason == Reason::Opaque && self.note_raise();
        match if is_first_raise { Reason::Unseen } else { reason } {
            Reason::Poll if !self.departure.calls.is_empty() => {
                self.note_unavoidable();
                return true;
            }
            Reason::Poll | Reason::Return => return false,
            Reason::Stress => {
                RUNTIME.refill_stress_counter();
                return false;
            }
            Reason::Unsupported | Reason::Opaque if self.note_escape(reason) => {
                if self.is_due() {
                    discard(self.activation);
                }
                return false;
            }
            Reason::Unsupported | Reason::Opaque => {
                self.note_unavoidable();
                // Without a sampler, nothing else would bring a loop back.
                return !RUNTIME.is_sampling();
            }
            Reason::Callee => unreachable!("the callee's own exit is reviewed"),
            Reason::Unlinked => {
                self.note_unlinked();
                return true;
            }
            Reason::Early | Reason::Irregular => {
                self.note_lost_guess(reason);
                return true;
            }
            Reason::Finalizer => {
                self.record.profile.borrow_mut().amend(self.site, |site| site.finalizes = true);
            }
            Reason::Unseen => {
                self.note_unseen();
                return true;
            }
            Reason::Type
            | Reason::Changed
            | Reason::Missing
            | Reason::Overflow
            | Reason::Value
            | Reason::Declined => self.note_failed_guard(),
        }
        if !self.is_stale() {
            self.note_unavoidable();
        } else if self.is_due() && discard(self.activation) && reason != Reason::Finalizer {
            // What follows a failed guard has probably changed too.
            self.activation.record.cool();
            self.record.history.borrow_mut().blame.entry(self.site).or_default().discards += 1;
        }
        true
    }

    /// Counts an exit that a new version would avoid, and says whether to have one.
    fn is_due(&self) -> bool {
        let version = self.activation.version;
        version.stale_exits.add(1);
        let has_paid = self.loss * version.stale_exits.get() as u32 >= version.cost
            || (RUNTIME.is_sampling() && self.activation.record.can_pay());
        RUNTIME.mode().is_test() || (has_paid && !self.is_past_the_loops())
    }

    /// Whether a version for a loop has no loop left to run. Another would soon leave too, to return.
    fn is_past_the_loops(&self) -> bool {
        let &Activation { record, version, .. } = self.activation;
        let site = self.departure.calls.first().map_or(self.site, |call| call.site);
        matches!(version.entry, Entry::Loop(_))
            && record.analysis().is_some_and(|analysis| !analysis.has_loop_ahead(site))
    }

    /// Whether the site's feedback has changed since the version was made.
    fn is_stale(&self) -> bool {
        self.record.profile.borrow().has_changed_since(self.site, self.activation.version.revision)
    }

    fn step(&self) -> Option<&Step> {
        self.record.analysis()?.step(self.site)
    }

    fn has_handler(&self) -> bool {
        self.step().is_some_and(|step| step.has_handler)
    }

    /// Profiles the site, if the frame stands just before it. Says whether that was news.
    fn observe(&self) -> bool {
        let Departure { frame, continuation, .. } = *self.departure;
        let observe = |step| self.record.profile.borrow_mut().observe(self.site, step, frame);
        continuation == Continuation::At(self.site) && self.step().is_some_and(observe)
    }

    /// Notes an exception that could be caught natively. Says whether the version was made without it.
    fn note_raise(&self) -> bool {
        self.departure.continuation == Continuation::Raise && self.has_handler() && {
            self.record.profile.borrow_mut().amend(self.site, |site| site.raises = true);
            self.is_stale()
        }
    }

    /// Notes an exception that leaves the version's own frame. Says whether the version was made
    /// without it.
    fn note_escape(&self, reason: Reason) -> bool {
        let is_raise = |step: &Step| matches!(step.action, Some(Action::Raise | Action::Reraise));
        let raises = self.departure.continuation == Continuation::Raise
            || (reason == Reason::Unsupported && self.step().is_some_and(is_raise));
        raises && self.departure.calls.is_empty() && !self.has_handler() && {
            self.record.profile.borrow_mut().amend(self.site, |site| site.escapes = true);
            self.is_stale()
        }
    }

    fn note_unseen(&self) {
        let &Activation { record, version, .. } = self.activation;
        if self.observe() || self.record.profile.borrow_mut().note_run(self.site) {
            record.cool();
            self.record.cool();
        }
        if self.is_due() && discard(self.activation) {
            let mut history = record.history.borrow_mut();
            // Versions that are stale for the same paths make one round.
            if version.revision >= history.explored_at {
                history.explorations += 1;
                history.explored_at = profile::revision();
            }
        }
    }

    /// A callee's version has gone. The callers need not follow it, if another can take its place.
    fn note_unlinked(&self) {
        let version = self.activation.version;
        let mend =
            |is_ready: fn(&Record) -> bool| !self.is_stale() && version.link_callees(is_ready);
        if mend(Record::is_warm) || !self.is_due() {
            return;
        }
        if !budget::is_overdrawn() && mend(|_| true) {
            version.stale_exits.clear();
        } else {
            discard(self.activation);
        }
    }

    /// For a guess about the whole version, which no one site is to blame for.
    fn note_lost_guess(&self, reason: Reason) {
        RUNTIME.counters.deopts.add(1);
        let record = self.activation.record;
        record.history.borrow_mut().has_been_irregular |= reason == Reason::Irregular;
        if self.is_due() && discard(self.activation) && reason == Reason::Early {
            record.history.borrow_mut().early_discards += 1;
            record.cool();
            self.record.cool();
        }
    }

    fn note_failed_guard(&self) {
        RUNTIME.counters.deopts.add(1);
        let is_hopeless = RUNTIME.mode() == Mode::Always || {
            let (is_news, is_stale) = (self.observe(), self.is_stale());
            if is_news {
                self.record.cool();
            }
            let mut history = self.record.history.borrow_mut();
            let blame = history.blame.entry(self.site).or_default();
            if !is_stale {
                blame.failures = blame.failures.saturating_add(1);
            }
            (is_news && blame.discards + 1 >= DISCARDS_PER_SITE)
                || blame.failures > TOLERATED_FAILURES
        };
        if is_hopeless {
            let reason = Reason::of(self.departure.exit);
            let may_be_caught = reason.may_be_error() && self.has_handler();
            let is_current = !self.is_stale();
            self.record.profile.borrow_mut().amend(self.site, |site| {
                // An error that is handled need not cost the site its fast path.
                site.generic |= (site.raises && is_current) || !may_be_caught;
                site.raises |= may_be_caught;
                if reason == Reason::Declined || RUNTIME.mode() == Mode::Always {
                    (site.quiet, site.is_loud) = (None, true);
                }
            });
        }
    }

    /// For an exit that no feedback at its site would avoid. Within a call, it would cost less.
    fn note_unavoidable(&self) {
        let (calls, version) = (&self.departure.calls, self.activation.version);
        let is_planted = RUNTIME.mode() == Mode::Stress && !self.activation.thread.is_raising();
        if calls.is_empty() || is_planted {
            return note_early_exit(self.activation);
        }
        version.inlined_exits.add(1 + (calls.len() / CALLS_PER_EXIT) as u64);
        let age = BUSY_TICKS.load(Relaxed) - version.made_at;
        if version.inlined_exits.get() > TOLERATED_INLINED_EXITS + age / TICKS_PER_TOLERATED_EXIT {
            for call in calls {
                let caller = Record::of(call.caller.code()).expect("compiled code has a record");
                caller.profile.borrow_mut().amend(call.site, |site| site.stays_a_call = true);
            }
            discard(self.activation);
        }
    }
}

/// Says whether the version was still in use.
fn discard(activation: &Activation<'_>) -> bool {
    let (record, version) = (activation.record, activation.version);
    if !record.holds(version) {
        return false;
    }
    record.discard(version.entry);
    record.prepay();
    record.history.borrow_mut().discards += 1;
    if record.history.borrow().discards >= DISCARD_LIMIT {
        record.refuse(&Failure::Refused(format!("it was recompiled {DISCARD_LIMIT} times")));
    }
    true
}

fn note_early_exit(activation: &Activation<'_>) {
    let (record, version) = (activation.record, activation.version);
    version.early_exits.add(1);
    let (early, all) = (version.early_exits.get(), version.entries.get());
    let has_loops = record.analysis().is_some_and(|analysis| analysis.has_loops);
    let gain = if has_loops {
        EXIT_COST * 9 / 10
    } else {
        u64::from(record.code.length()).min(EXIT_COST / 2)
    };
    let is_call = !matches!(version.entry, Entry::Loop(_));
    if is_call && early >= EARLY_EXIT_LIMIT && early * EXIT_COST >= all * gain {
        record.shun_calls(version, "nearly every call left native code early");
    }
}

/// Has the rest of the innermost frame traced, if there is a profile to fill or a loop to come back to.
pub(crate) fn watch(thread: Thread, frame: Frame) {
    if let Some(record) = Record::of(frame.code())
        && let Some(analysis) = record.analysis()
        && ((analysis.has_loops && record.may_enter_a_loop())
            || !(record.is_warm() || budget::is_overdrawn()))
        && record.is_switched_on()
        && record.admits(frame)
        && window::attend(thread, record)
    {
        Interpreter::trace_at_once(thread);
    }
}
