//! The process-wide state: what is switched on, in which mode, and the counters.

use std::cell::Cell;
use std::time::Duration;

use pelamis_cpython::{Code, Control, GilBound, Interpreter, Scope, Thread, check};

use crate::execution::entry;
use crate::feedback::window;
use crate::record::Record;

/// Under stress, this many guards pass between failures on average, and as many opaque calls.
const STRESS_INTERVAL: i64 = 200;

/// How code comes to be compiled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    /// When the sampler finds it hot.
    Default,
    /// After a fixed count of calls and iterations.
    Eager,
    /// At its first call, without feedback.
    Always,
    /// As `Eager`, and guards fail at random.
    Stress,
}

impl Mode {
    /// Whether the compiler verifies its result, and its faults are fatal.
    pub(crate) fn is_test(self) -> bool {
        self != Self::Default
    }

    /// Whether each pass and the register allocation are verified, which takes longer than they do.
    pub(crate) fn checks_every_pass(self) -> bool {
        self == Self::Eager
    }

    /// Whether everything that is interpreted is traced.
    pub(crate) fn counts(self) -> bool {
        matches!(self, Self::Eager | Self::Stress)
    }
}

macro_rules! counters {
    ($($(#[$doc:meta])* $name:ident,)+) => {
        pub(crate) struct Counters {
            $($(#[$doc])* pub(crate) $name: Counter,)+
            pub(crate) compile_time: Cell<Duration>,
        }

        impl Counters {
            const fn new() -> Self {
                Self { $($name: Counter::new(),)+ compile_time: Cell::new(Duration::ZERO) }
            }

            pub(crate) fn by_name(&self) -> Vec<(&'static str, u64)> {
                vec![$((stringify!($name), self.$name.get())),+]
            }
        }
    };
}

counters! {
    /// Versions made.
    compiled,
    /// Calls that were built into those versions.
    inlined,
    /// Calls in them that go straight to another version, without a frame.
    direct,
    /// Loops in them that do several iterations at once.
    vectorized,
    /// Calls, and generators' turns, that started in native code.
    native_entries,
    /// Running frames that were taken from the interpreter at a loop.
    osr_entries,
    /// Failed guards.
    deopts,
    /// Code objects that were due to be compiled and never will be.
    refused,
    internal_errors,
    code_bytes,
}

pub(crate) struct Counter(Cell<u64>);

impl Counter {
    pub(crate) const fn new() -> Self {
        Self(Cell::new(0))
    }

    pub(crate) fn get(&self) -> u64 {
        self.0.get()
    }

    pub(crate) fn clear(&self) {
        self.0.set(0);
    }

    #[inline]
    pub(crate) fn add(&self, amount: u64) {
        self.0.update(|count| count + amount);
    }
}

pub(crate) struct Runtime {
    mode: Cell<Mode>,
    is_enabled: Cell<bool>,
    /// Enabled and not under stress, so that nothing here can make native code leave.
    is_steady: Cell<bool>,
    pub(crate) has_selection: Cell<bool>,
    pub(crate) counters: Counters,
    /// Guards count this down under stress.
    stress_counter: Cell<i64>,
    random_state: Cell<u64>,
}

pub(crate) static RUNTIME: GilBound<Runtime> = GilBound::new(Runtime {
    mode: Cell::new(Mode::Default),
    is_enabled: Cell::new(false),
    is_steady: Cell::new(false),
    has_selection: Cell::new(false),
    counters: Counters::new(),
    stress_counter: Cell::new(0),
    random_state: Cell::new(0),
});

impl Runtime {
    #[inline]
    pub(crate) fn mode(&self) -> Mode {
        self.mode.get()
    }

    #[inline]
    pub(crate) fn is_enabled(&self) -> bool {
        self.is_enabled.get()
    }

    #[inline]
    pub(crate) fn is_steady(&self) -> bool {
        self.is_steady.get()
    }

    /// Whether every interpreted frame is to be traced.
    #[inline]
    pub(crate) fn is_counting(&self) -> bool {
        self.is_enabled() && self.mode().counts()
    }

    /// Whether the sampler will notice hot code.
    pub(crate) fn is_sampling(&self) -> bool {
        self.is_enabled() && self.mode() == Mode::Default
    }

    /// The address of the word that guards are to count down, if any.
    pub(crate) fn stress_counter(&self) -> Option<i64> {
        (self.mode() == Mode::Stress).then_some(self.stress_counter.as_ptr() as i64)
    }

    pub(crate) fn refill_stress_counter(&self) {
        let is_stressed = self.mode() == Mode::Stress;
        self.stress_counter.set(if is_stressed {
            self.random(2 * STRESS_INTERVAL)
        } else {
            i64::MAX
        });
    }

    /// Whether stress makes this opaque call leave native code.
    pub(crate) fn stress_strikes(&self) -> bool {
        self.mode() == Mode::Stress && self.random(STRESS_INTERVAL) == 0
    }

    fn random(&self, limit: i64) -> i64 {
        let mut generator = fastrand::Rng::with_seed(self.random_state.get());
        let value = generator.i64(0..limit);
        self.random_state.set(generator.get_seed());
        value
    }
}

/// Whether this interpreter's structs can be touched at all.
pub(crate) fn is_supported() -> bool {
    check::is_main_interpreter() && check::layout().is_ok()
}

/// Why nothing can be compiled, and the remedy.
pub(crate) fn obstacle() -> Option<String> {
    if !check::is_main_interpreter() {
        return Some("this is a subinterpreter; run the code in the main interpreter".into());
    }
    if let Err(mismatch) = check::layout() {
        return Some(format!(
            "this Python differs from the one that Pelamis was built for ({mismatch}); \
             reinstall Pelamis from source with this Python"
        ));
    }
    Interpreter::obstacle().map(String::from)
}

pub(crate) fn enable(mode: Mode, seed: u64) {
    RUNTIME.mode.set(mode);
    RUNTIME.is_enabled.set(true);
    RUNTIME.is_steady.set(mode != Mode::Stress);
    RUNTIME.random_state.set(seed);
    RUNTIME.refill_stress_counter();
    if mode.is_test() {
        Interpreter::route(Scope::Everything, entry::route);
    }
    if mode.counts() {
        for thread in Thread::all() {
            window::open(thread);
        }
    }
}

pub(crate) fn disable() {
    RUNTIME.is_enabled.set(false);
    RUNTIME.is_steady.set(false);
    Interpreter::stop_all_tracing();
    if !RUNTIME.has_selection.get() {
        Interpreter::stop_routing();
    }
}

pub(crate) fn select(code: Code) {
    if let Some(record) = Record::attach(code) {
        record.select();
        RUNTIME.has_selection.set(true);
    }
}
