//! How frames are watched, and how they pass between the interpreter and native code.
//!
//! [`Control`] is the interface. 3.11 implements it with the frame evaluation hook and a trace
//! function, and later versions with `sys.monitoring`.

#[cfg(Py_3_12)]
mod monitoring;
#[cfg(not(Py_3_12))]
mod tracing;

#[cfg(Py_3_12)]
pub use monitoring::Monitoring as Interpreter;
#[cfg(not(Py_3_12))]
pub use tracing::Tracing as Interpreter;

use crate::state::{interpreter, runtime, tracemalloc};
use crate::{Code, Continuation, Frame, Owned, Thread};

/// What an order applies to. It may come to apply to more.
#[derive(Clone, Copy)]
pub enum Scope {
    /// All code.
    Everything,
    /// The frames of one code object.
    Code(Code),
}

/// A call, or a generator's next turn, that the interpreter is about to run. It must be [accepted](Control::accept) or
/// [declined](Control::decline).
pub struct Call {
    /// The calling thread.
    pub thread: Thread,
    /// The callee's frame, with its arguments bound or the value that was sent.
    pub frame: Frame,
}

/// What a [`Call`] has come to, for the interpreter.
pub struct Handled(Option<Owned>);

/// Decides where a call runs.
pub type Router = fn(Call) -> Handled;

/// How native code stopped running a frame.
pub enum Ending {
    /// By returning or yielding this result, with the frame filled.
    Returned(Owned),
    /// With the frame whole.
    Left(Continuation),
}

/// What the interpreter is about to do in a frame.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Event {
    /// Start it, after its prologue, or resume it.
    Start,
    /// Go on with it. This only asks whether its steps are wanted.
    Glimpse,
    /// Run an instruction. The same one may be reported twice, but only once with `can_take_over`.
    Step {
        /// Where the instruction starts.
        offset: u32,
        /// Whether the listener may [take over](Control::take_over). It may at least whenever a
        /// loop goes round.
        can_take_over: bool,
    },
}

/// Receives events, and says whether it wants the frame's steps. It must run no Python code,
/// except through [`Control::take_over`].
pub type Listener = fn(Thread, Frame, Event) -> bool;

/// What the compiler needs of an interpreter in order to take part in running a program.
pub trait Control {
    /// What another tool holds that is needed, and the remedy.
    fn obstacle() -> Option<&'static str>;

    /// Whether native code must stand down from `code`: another tool traces, profiles or evaluates
    /// it, or memory is short.
    fn is_watched(thread: Thread, code: Code) -> bool;

    /// A quicker test, which holds if [`Control::is_watched`] does outside a tracer's own code.
    fn may_be_watched(thread: Thread, code: Code) -> bool;

    /// Whether a call from native code, which has just been found unwatched, must be looked into.
    fn reports_calls(thread: Thread, code: Code) -> bool;

    /// Whether another tool has asked for this code's events.
    fn is_watched_alone(_code: Code) -> bool {
        false
    }

    /// Words that last as long as the code, each with the bits that are set while another tool
    /// watches this code alone. `None` if it has no such words yet.
    fn tools(_code: Code) -> Option<Vec<(i64, i64)>> {
        Some(Vec::new())
    }

    /// Sends calls to `router`.
    fn route(scope: Scope, router: Router);

    /// Stops sending this code's calls, where that can be done, unless they are still `wanted`.
    fn unroute_unless(code: Code, wanted: impl FnOnce() -> bool);

    /// Gives all calls back to the interpreter.
    fn stop_routing();

    /// Whether routing slows calls that were never asked for.
    fn taxes_other_calls() -> bool;

    /// How many calls it has slowed since this was last asked.
    fn take_taxed_calls() -> u32;

    /// For a call of a generator's or a coroutine's code, the offset at which it goes on with the
    /// value that was sent, if native code could take the frame there. It is meaningless for the
    /// call that only makes the generator.
    fn resumption(call: &Call) -> Option<u32>;

    /// Leaves a call to the interpreter.
    fn decline(call: Call) -> Handled;

    /// Lets `body` run a call from its first instruction or its resumption, on an open and innermost frame.
    fn accept(call: Call, body: impl FnOnce() -> Ending) -> Handled;

    /// Sends events to `listener`, unless another tool is at work. Says whether it does.
    fn trace(thread: Thread, scope: Scope, listener: Listener) -> bool;

    /// Whether events go to the listener.
    fn is_traced(thread: Thread, scope: Scope) -> bool;

    /// Has the steps of the innermost frame, which is traced, reported from the very next.
    fn trace_at_once(thread: Thread);

    /// Stops reporting a thread's events, and perhaps those of the others.
    fn stop_tracing(thread: Thread);

    /// Stops reporting any events.
    fn stop_all_tracing();

    /// Lets `body` run the frame of an event in the interpreter's place. The listener must return
    /// straight afterwards.
    fn take_over(thread: Thread, frame: Frame, body: impl FnOnce() -> Continuation);

    /// Has the interpreter run and pop a frame that native code has just pushed.
    fn interpret(thread: Thread, frame: Frame) -> Option<Owned>;

    /// Has the interpreter finish and pop such a frame, which is whole and innermost.
    fn resume(thread: Thread, frame: Frame, continuation: Continuation) -> Option<Owned>;

    /// Unlinks the frame of a generator whose turn has not ended in a native `yield`, and gives
    /// what evaluating it would have.
    fn end_turn(thread: Thread, frame: Frame, ending: Ending) -> Option<Owned>;

    /// Tells other tools of the StopIteration in flight, which the frame is about to swallow.
    fn report_stop(thread: Thread, frame: Frame);

    /// Tells other tools that the frame is about to handle the exception in flight.
    fn report_handling(_thread: Thread, _frame: Frame) {}

    /// How a frame goes on after a poll has raised, on its way round the loop at `header`.
    fn interrupt(_thread: Thread, _frame: Frame, _header: u32) -> Continuation {
        Continuation::Raise
    }
}

const FOREIGN_HOOK: &str =
    "another tool, such as a debugger or a JIT, evaluates frames; run without it";

/// Whether another tool hears of audit events.
#[inline]
pub(crate) fn is_audited() -> bool {
    let first = runtime().audit_hook_head.get();
    #[cfg(not(Py_3_12))]
    let first =
        first.and_then(|it| if tracing::is_own_audit_hook(it) { it.next.get() } else { first });
    first.is_some() || interpreter().audit_hooks.get().is_some()
}

/// `tracemalloc` reads each frame's line, which native code does not keep up to date.
#[inline(always)]
fn traces_memory() -> bool {
    tracemalloc().traces_memory.get() != 0
}
