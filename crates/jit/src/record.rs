//! What is known about one code object: how hot it is, its profile and its native versions.
//!
//! A record dies with its code object, so it is good for as long as a frame runs that code. It
//! keeps nothing alive that a program could notice.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use pelamis_cpython::{Code, CodeSlot, Control, Frame, Interpreter, Scope, generator};
use pelamis_optimizer::{Entry, Signature};

use crate::analysis::Analysis;
use crate::compile::{self, Failure, Version};
use crate::execution::entry;
use crate::execution::exits::History;
use crate::execution::turns::Turns;
use crate::explorer;
use crate::feedback::callees::WeakCode;
use crate::feedback::profile::Profile;
use crate::report::ledger;
use crate::runtime::{Counter, Mode, RUNTIME};
use crate::tiering::budget;
use crate::tiering::pace::Pace;
use crate::tiering::price::{Price, Quote};
use crate::tiering::sampler::BUSY_TICKS;

/// A generator's turns must average this many instructions to repay the trip from the interpreter.
const WORTHWHILE_TURN: u64 = 64;
/// Likewise from C code.
const WORTHWHILE_TURN_FROM_C: u64 = 12;
/// A call that has been traced for this many instructions on end may well go on for long. Larger
/// code must show some for each of its code units, since more is wasted if the call then ends.
const LONG_CALL: u32 = 400;
const LONG_CALL_PER_UNIT: u32 = 4;

static RECORDS: CodeSlot<Record> = CodeSlot::unclaimed();

pub(crate) struct Record {
    pub(crate) code: Code,
    pub(crate) weak: WeakCode,
    call_version: Cell<Option<Rc<Version>>>,
    /// Those for loops, resumptions and direct calls.
    later_versions: RefCell<Vec<(Entry, Rc<Version>)>>,
    /// The time that the code has been interpreted for, less what its versions have cost.
    pub(crate) heat: Cell<u32>,
    /// How much heat the next version takes, as far as is known.
    price: Cell<Price>,
    pub(crate) extent: Cell<Extent>,
    is_hot: Cell<bool>,
    is_selected: Cell<bool>,
    /// How much more the code must be traced before it is compiled, in the units of [`Pace`].
    warmup: Cell<u32>,
    /// The latest window that it was a subject of.
    pub(crate) window: Cell<u32>,
    /// The tick at which it was first sampled.
    first_sampled: Cell<Option<u64>>,
    /// Why calls no longer start in native code.
    shunning: Cell<Option<&'static str>>,
    /// What has kept a frame of it out of native code, if anything has.
    pub(crate) bar: Cell<Option<Bar>>,
    /// Whether a version that runs it tells the ledger what it is doing.
    pub(crate) is_marked: Cell<bool>,
    pub(crate) was_inlined: Cell<bool>,
    pub(crate) compile_time: Cell<Duration>,
    /// A version for direct calls could not be made.
    pub(crate) needs_frame: Cell<bool>,
    /// How many turns of a generator have been traced, and how many instructions in them.
    pub(crate) traced_turns: Counter,
    pub(crate) traced_steps: Counter,
    /// How many instructions have been traced since a call or a turn last was.
    pub(crate) unbroken_steps: Cell<u32>,
    /// How many calls have been seen that no version started.
    pub(crate) calls: Counter,
    /// How many calls there had been in all at the latest sample.
    calls_at_sample: Cell<Option<u64>>,
    /// Whether the latest two samples fell within one call.
    has_long_call: Cell<bool>,
    /// Why the code stays in the interpreter.
    refusal: OnceCell<String>,
    analysis: OnceCell<Result<Analysis, Failure>>,
    pub(crate) profile: RefCell<Profile>,
    pub(crate) history: RefCell<History>,
}

/// What can keep a frame in the interpreter, whatever its code.
#[derive(Clone, Copy)]
pub(crate) enum Bar {
    /// A debugger, a coverage tool or a profiler is at work.
    Watched,
    /// Something has asked for its locals.
    Exposed,
    /// Its globals or builtins are not exact dicts.
    OddScopes,
}

/// What the latest draft for a call came to.
#[derive(Clone, Copy, Default)]
pub(crate) struct Extent {
    pub(crate) nodes: usize,
    /// Whether any of them is an opaque call.
    pub(crate) calls_out: bool,
}

impl Drop for Record {
    fn drop(&mut self) {
        self.weak.clear();
    }
}

impl Record {
    #[inline]
    pub(crate) fn of<'a>(code: Code) -> Option<&'a Self> {
        RECORDS.get(code)
    }

    /// The code's record, made now if need be.
    #[inline]
    pub(crate) fn attach<'a>(code: Code) -> Option<&'a Self> {
        Self::of(code).or_else(|| Self::make(code))
    }

    #[cold]
    fn make<'a>(code: Code) -> Option<&'a Self> {
        if code.is_resumable() && !RUNTIME.is_sampling() {
            generator::intercept::<Turns>();
        }
        let record = Self {
            code,
            weak: WeakCode::new(code),
            call_version: Cell::new(None),
            later_versions: RefCell::default(),
            heat: Cell::new(0),
            price: Cell::new(Price::least(code)),
            extent: Cell::default(),
            is_hot: Cell::new(false),
            is_selected: Cell::new(false),
            warmup: Cell::new(Pace::current().first_warmup),
            window: Cell::new(0),
            first_sampled: Cell::new(None),
            shunning: Cell::new(None),
            bar: Cell::new(None),
            is_marked: Cell::new(false),
            was_inlined: Cell::new(false),
            compile_time: Cell::default(),
            needs_frame: Cell::new(false),
            traced_turns: Counter::new(),
            traced_steps: Counter::new(),
            unbroken_steps: Cell::new(0),
            calls: Counter::new(),
            calls_at_sample: Cell::new(None),
            has_long_call: Cell::new(false),
            refusal: OnceCell::new(),
            analysis: OnceCell::new(),
            profile: RefCell::default(),
            history: RefCell::default(),
        };
        RECORDS.fill(code, record)
    }

    /// Whether the code may run natively at present.
    #[inline]
    pub(crate) fn is_switched_on(&self) -> bool {
        RUNTIME.is_enabled() || (self.is_selected.get() && RUNTIME.has_selection.get())
    }

    /// Whether native code can run this frame of the code.
    #[inline]
    pub(crate) fn admits(&self, frame: Frame) -> bool {
        let admits = frame.has_plain_scopes() && !frame.is_exposed();
        if !admits {
            self.bar.set(Some(if frame.is_exposed() { Bar::Exposed } else { Bar::OddScopes }));
        }
        admits
    }

    /// Whether it is a generator that has been seen to yield too often to gain anything where the
    /// interpreter resumes it.
    #[inline]
    pub(crate) fn has_short_turns(&self) -> bool {
        self.code.is_resumable() && self.yields_within(WORTHWHILE_TURN)
    }

    /// Whether its turns are worth taking from C code.
    #[inline]
    pub(crate) fn wants_turns(&self) -> bool {
        !self.yields_within(WORTHWHILE_TURN_FROM_C)
    }

    #[inline]
    fn yields_within(&self, steps: u64) -> bool {
        self.traced_steps.get() < steps * self.traced_turns.get().saturating_sub(1)
            && self.is_warm()
            && !self.is_selected.get()
            && !RUNTIME.mode().is_test()
    }

    /// Whether the interpreter's calls are worth sending here.
    #[inline]
    pub(crate) fn wants_calls(&self) -> bool {
        let is_worth_it = || match self.analysis.get() {
            Some(Ok(analysis)) => analysis.is_worth_routing || self.is_selected.get(),
            _ => self.is_selected.get(),
        };
        self.is_hot()
            && self.is_switched_on()
            && self.shunning().is_none()
            && self.refusal().is_none()
            && is_worth_it()
            && (self.can_pay() || self.has_entries())
            && !self.has_short_turns()
    }

    pub(crate) fn select(&self) {
        if !self.is_selected.replace(true) {
            self.warmup.update(|warmup| warmup.min(Pace::current().first_warmup));
            self.mark_hot();
        }
        if self.code.is_resumable() {
            generator::intercept::<Turns>();
        }
        Interpreter::route(Scope::Code(self.code), entry::route);
    }

    pub(crate) fn is_hot(&self) -> bool {
        self.is_hot.get() || RUNTIME.mode().is_test()
    }

    pub(crate) fn mark_hot(&self) {
        self.is_hot.set(true);
    }

    pub(crate) fn is_warm(&self) -> bool {
        self.warmup.get() == 0 || RUNTIME.mode() == Mode::Always
    }

    pub(crate) fn warm_by(&self, amount: u32) {
        self.warmup.update(|warmup| warmup.saturating_sub(amount));
    }

    /// Asks for more feedback before the next version is made.
    pub(crate) fn cool(&self) {
        self.cool_to(Pace::current().later_warmup);
    }

    pub(crate) fn cool_to(&self, least: u32) {
        self.warmup.update(|warmup| warmup.max(least));
    }

    #[inline]
    pub(crate) fn refusal(&self) -> Option<&str> {
        self.refusal.get().map(String::as_str)
    }

    #[inline]
    pub(crate) fn shunning(&self) -> Option<&'static str> {
        self.shunning.get()
    }

    /// Leaves calls to the interpreter for good. Loops can still be entered, and callers inline it.
    pub(crate) fn shun_calls(&self, version: &Version, reason: &'static str) {
        self.shunning.set(Some(reason));
        self.discard(version.entry);
    }

    /// Leaves the code to the interpreter for good.
    pub(crate) fn refuse(&self, failure: &Failure) {
        if self.refusal.set(failure.to_string()).is_ok() {
            compile::report(self.code, failure);
            self.weak.unlink();
            self.versions().into_iter().for_each(|version| self.discard(version.entry));
        }
    }

    /// The code's MIR, unless it cannot be compiled. Hot code is then refused.
    pub(crate) fn analysis(&self) -> Option<&Analysis> {
        match self.analysis.get_or_init(|| compile::contain(|| Analysis::new(self.code))) {
            Ok(analysis) => self.refusal().is_none().then_some(analysis),
            Err(failure) => {
                if self.is_hot() && self.refusal().is_none() {
                    self.refuse(failure);
                }
                None
            }
        }
    }

    #[inline]
    pub(crate) fn call_version(&self) -> Option<Rc<Version>> {
        let version = self.call_version.take()?;
        std::mem::forget(self.call_version.replace(Some(Rc::clone(&version))));
        Some(version)
    }

    /// Whether any version starts a call or a turn.
    #[inline]
    fn has_entries(&self) -> bool {
        self.call_version().is_some()
            || (self.code.is_resumable() && !self.later_versions.borrow().is_empty())
    }

    pub(crate) fn versions(&self) -> Vec<Rc<Version>> {
        let later = self.later_versions.borrow();
        self.call_version().into_iter().chain(later.iter().map(|(_, it)| Rc::clone(it))).collect()
    }

    #[inline(always)]
    pub(crate) fn version(&self, entry: Entry) -> Option<Rc<Version>> {
        match entry {
            Entry::Call => self.call_version(),
            _ => self.later_version(|it| it == entry),
        }
    }

    #[inline(always)]
    fn later_version(&self, is_wanted: impl Fn(Entry) -> bool) -> Option<Rc<Version>> {
        let versions = self.later_versions.borrow();
        versions.iter().find(|&&(entry, _)| is_wanted(entry)).map(|(_, it)| Rc::clone(it))
    }

    /// Whether the code has earned another version. Without the sampler there is no telling.
    pub(crate) fn can_pay(&self) -> bool {
        self.heat.get() >= self.price.get().now(self.first_sampled.get())
            || self.is_selected.get()
            || !RUNTIME.is_sampling()
    }

    /// Spends the code's heat on a version, if that is enough. Otherwise notes the price.
    pub(crate) fn pay(&self, quote: Quote) -> bool {
        self.price.set(quote.price(self.code));
        if quote.is_futile {
            self.heat.set(0);
        }
        let can_pay = self.can_pay();
        if can_pay {
            self.heat.set(0);
        }
        can_pay
    }

    /// Pays for the next version in advance, and for what it may have grown by. While tiering is
    /// overdrawn, the code goes back to the interpreter instead and must earn it.
    pub(crate) fn prepay(&self) {
        if budget::is_overdrawn() {
            return;
        }
        let price = self.price.get().now(self.first_sampled.get());
        self.heat.update(|heat| heat.max(price.saturating_mul(2)));
    }

    pub(crate) fn note_sample(&self) {
        self.first_sampled.update(|first| first.or(Some(BUSY_TICKS.load(Relaxed))));
        let calls = Some(self.calls.get() + self.call_version().map_or(0, |it| it.entries.get()));
        self.has_long_call.set(self.calls_at_sample.replace(calls) == calls);
    }

    /// Whether a version for a loop is worth having. Short calls are left to end, and the next
    /// starts in native code.
    pub(crate) fn runs_long(&self) -> bool {
        let long_call = LONG_CALL.max(LONG_CALL_PER_UNIT * self.code.length());
        self.may_run_long() && (self.unbroken_steps.get() >= long_call || self.needs_no_evidence())
    }

    fn may_run_long(&self) -> bool {
        self.has_long_call.get() || self.needs_no_evidence()
    }

    fn needs_no_evidence(&self) -> bool {
        self.shunning().is_some() || !RUNTIME.is_sampling() || self.is_selected.get()
    }

    /// Whether waiting for a frame to reach a loop header could lead anywhere.
    pub(crate) fn may_enter_a_loop(&self) -> bool {
        (self.can_pay() && self.may_run_long())
            || self.later_version(|entry| matches!(entry, Entry::Loop(_))).is_some()
    }

    /// The version for an entry, compiled now if need be and if the code has earned it.
    pub(crate) fn compiled(&self, entry: Entry) -> Option<Rc<Version>> {
        self.version(entry).or_else(|| {
            (self.can_pay() || matches!(entry, Entry::Direct(_))).then_some(())?;
            let start = Instant::now();
            let version = ledger::while_compiling(|| compile::version(self, entry));
            self.compile_time.update(|time| time + start.elapsed());
            let version = Rc::new(version?);
            if let Entry::Direct(signature) = entry {
                self.direct_version().into_iter().for_each(|old| self.discard(old.entry));
                self.weak.link(signature, version.address);
            }
            match entry {
                Entry::Call => self.call_version.set(Some(Rc::clone(&version))),
                _ => self.later_versions.borrow_mut().push((entry, Rc::clone(&version))),
            }
            version.link_callees(|_| true);
            Some(version)
        })
    }

    /// How a direct call would best be made now, if at all.
    pub(crate) fn signature(&self) -> Option<Signature> {
        // Once exploring is done, the paths that have never run are compiled, and those need a frame.
        (!self.needs_frame.get() && !self.history.borrow().is_done_exploring()).then_some(())?;
        Signature::new(self.profile.borrow().feedback(), self.code.parameter_count())
    }

    pub(crate) fn direct_version(&self) -> Option<Rc<Version>> {
        self.later_version(|entry| matches!(entry, Entry::Direct(_)))
    }

    /// The version that takes a loop on after a poll. One that yields each time round needs none.
    pub(crate) fn version_after_poll(&self, header: u32) -> Option<Rc<Version>> {
        self.analysis()?.step(header).filter(|step| step.heads_loop)?;
        self.compiled(Entry::Loop(header))
    }

    /// Whether a version would still be entered.
    pub(crate) fn holds(&self, version: &Version) -> bool {
        self.version(version.entry).is_some_and(|held| std::ptr::eq(&*held, version))
    }

    /// Stops entering a version. Its memory goes with its last activation.
    pub(crate) fn discard(&self, entry: Entry) {
        let Some(version) = self.version(entry) else { return };
        explorer::note_discard(&version);
        if matches!(entry, Entry::Direct(_)) {
            self.weak.unlink();
        }
        match entry {
            Entry::Call => self.call_version.set(None),
            _ => self.later_versions.borrow_mut().retain(|&(other, _)| other != entry),
        }
    }
}
