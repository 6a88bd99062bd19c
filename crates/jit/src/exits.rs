//! Learns from the exits of compiled code, and decides when a version is to be replaced.
//!
//! Every discard either follows a change in the feedback or makes one, and a site can be blamed
//! only a few times before nothing is assumed there, so recompiling comes to an end.

use pelamis_cpython::{Continuation, Control, Interpreter};
use pelamis_optimizer::{Entry, Reason};
use rustc_hash::FxHashMap;

use crate::activation::{Activation, Departure};
use crate::compile::Failure;
use crate::record::Record;
use crate::runtime::{Mode, RUNTIME};
use crate::{dump, window};

/// How often a guard may fail with nothing new to see before its site becomes generic.
const TOLERATED_FAILURES: u32 = 3;
/// How often news at one site may cost a version before the site becomes generic.
const DISCARDS_PER_SITE: u32 = 3;
/// How often a version may leave by paths without feedback, in the default mode. Each is profiled
/// meanwhile, so one recompilation takes them all in, and a loop's one way out costs none.
const TOLERATED_UNSEEN_EXITS: u64 = 12;
/// How often such paths may cost a version before all of them are compiled.
const EXPLORATIONS: u32 = 4;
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
    /// The profile's revision at the latest of them.
    explored_at: u32,
    blame: FxHashMap<u32, Blame>,
}

#[derive(Default)]
struct Blame {
    failures: u32,
    discards: u32,
}

impl History {
    pub(crate) fn is_done_exploring(&self) -> bool {
        self.explorations >= EXPLORATIONS
    }
}

/// Draws the lessons from an activation that has left. Its frame is whole and still innermost.
pub(crate) fn review(activation: &Activation<'_>) -> Departure {
    let departure = activation.departure.get().expect("code that returns null has left by an exit");
    let (record, version) = (activation.record, activation.version);
    let (site, reason) = (departure.exit.site, Reason::of(departure.exit));
    *record.history.borrow_mut().exits.entry((site, reason)).or_default() += 1;
    dump::log(record.code, format_args!("{:?} left at {site}: {reason:?}", version.entry));

    // A first raise opens a path that has never run.
    let is_first_raise = reason == Reason::Opaque && note_raise(activation, departure);
    match if is_first_raise { Reason::Unseen } else { reason } {
        Reason::Poll | Reason::Return => return departure,
        Reason::Stress => {
            RUNTIME.refill_stress_counter();
            return departure;
        }
        Reason::Unsupported | Reason::Opaque => {
            note_early_exit(activation);
            // Without a sampler, nothing else would bring a loop back.
            if !RUNTIME.is_sampling() {
                watch(activation);
            }
            return departure;
        }
        Reason::Finalizer => {
            record.profile.borrow_mut().amend(site, |site| site.finalizes = true);
        }
        Reason::Unseen => {
            note_unseen(activation, departure);
            watch(activation);
            return departure;
        }
        Reason::Type
        | Reason::Changed
        | Reason::Missing
        | Reason::Overflow
        | Reason::Value
        | Reason::Declined => note_failed_guard(activation, departure),
    }
    if record.profile.borrow().has_changed_since(site, version.revision) {
        // What follows a failed guard has probably changed too.
        if discard(activation) && reason != Reason::Finalizer {
            record.cool();
        }
    } else {
        note_early_exit(activation);
    }
    watch(activation);
    departure
}

/// Profiles the site of an exit, if the frame stands just before it. Says whether that was news.
fn observe(activation: &Activation<'_>, departure: Departure) -> bool {
    let (record, site) = (activation.record, departure.exit.site);
    let step = record.analysis().and_then(|analysis| analysis.step(site));
    departure.continuation == Continuation::At(site)
        && step
            .is_some_and(|step| record.profile.borrow_mut().observe(site, step, activation.frame))
}

/// Notes an exception that could be caught natively. Says whether the version was made without it.
fn note_raise(activation: &Activation<'_>, departure: Departure) -> bool {
    let (record, site) = (activation.record, departure.exit.site);
    departure.continuation == Continuation::Raise && has_handler(record, site) && {
        let mut profile = record.profile.borrow_mut();
        profile.amend(site, |site| site.raises = true);
        profile.has_changed_since(site, activation.version.revision)
    }
}

fn has_handler(record: &Record, site: u32) -> bool {
    record.analysis().and_then(|analysis| analysis.step(site)).is_some_and(|step| step.has_handler)
}

fn note_unseen(activation: &Activation<'_>, departure: Departure) {
    let (record, version, site) = (activation.record, activation.version, departure.exit.site);
    if observe(activation, departure) || record.profile.borrow_mut().amend(site, |_| {}) {
        record.cool();
    }
    version.unseen_exits.add(1);
    let is_due = RUNTIME.mode().is_test() || version.unseen_exits.get() > TOLERATED_UNSEEN_EXITS;
    if is_due && discard(activation) {
        let mut history = record.history.borrow_mut();
        // Versions that are stale for the same paths make one round.
        if version.revision >= history.explored_at {
            history.explorations += 1;
            history.explored_at = record.profile.borrow().revision();
        }
    }
}

fn note_failed_guard(activation: &Activation<'_>, departure: Departure) {
    RUNTIME.counters.deopts.add(1);
    let (record, site) = (activation.record, departure.exit.site);
    let is_hopeless = RUNTIME.mode() == Mode::Always || {
        let is_news = observe(activation, departure);
        let is_stale = record.profile.borrow().has_changed_since(site, activation.version.revision);
        let mut history = record.history.borrow_mut();
        let blame = history.blame.entry(site).or_default();
        if is_news && record.holds(activation.version) {
            blame.discards += 1;
        } else if !is_stale {
            blame.failures = blame.failures.saturating_add(1);
        }
        blame.discards >= DISCARDS_PER_SITE || blame.failures > TOLERATED_FAILURES
    };
    if is_hopeless {
        let may_be_caught = Reason::of(departure.exit).may_be_error() && has_handler(record, site);
        let mut profile = record.profile.borrow_mut();
        let is_current = !profile.has_changed_since(site, activation.version.revision);
        profile.amend(site, |site| {
            // An error that is handled need not cost the site its fast path.
            site.generic |= (site.raises && is_current) || !may_be_caught;
            site.raises |= may_be_caught;
        });
    }
}

/// Says whether the version was still in use.
fn discard(activation: &Activation<'_>) -> bool {
    let (record, version) = (activation.record, activation.version);
    if !record.holds(version) {
        return false;
    }
    record.discard(version.entry);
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
        record.shuns_calls.set(true);
        record.discard(version.entry);
    }
}

/// Has the rest of the frame traced, if there is a profile to fill or a loop to come back to.
fn watch(activation: &Activation<'_>) {
    let &Activation { thread, frame, record, .. } = activation;
    if let Some(analysis) = record.analysis()
        && (analysis.has_loops || !record.is_warm())
        && record.is_switched_on()
        && record.admits(frame)
        && window::attend(thread, record)
    {
        Interpreter::trace_at_once(thread);
    }
}
