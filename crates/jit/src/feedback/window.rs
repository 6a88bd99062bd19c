//! The tracing window: a short stretch in which the interpreter reports every instruction.
//!
//! It profiles its subjects, the code that it was opened for, and perhaps whatever else runs. It
//! moves a frame of hot, warm code into native code at the next loop header. In the counting modes
//! it never closes.

use std::cell::Cell;
use std::rc::Rc;

use pelamis_cpython::{Control, Event, Frame, GilBound, Interpreter, Scope, Thread};
use pelamis_optimizer::Entry;

use super::callees;
use crate::analysis::{Analysis, Step};
use crate::compile::Version;
use crate::execution::entry;
use crate::record::Record;
use crate::runtime::{Mode, RUNTIME};
use crate::tiering::pace::Pace;
use crate::tiering::{budget, hotness};

/// How many events a window lasts.
const LENGTH: u32 = 6_000;
/// How many it lasts if it only waits for a loop header.
const TRAP_LENGTH: u32 = 500;
/// Traced comparisons take a level of recursion that specialized ones do not.
const RECURSION_MARGIN: i32 = 50;
/// How many events a window waits for its subjects to be called again.
const PATIENCE: u32 = 150;

/// The latest window.
struct Window {
    number: Cell<u32>,
    events_left: Cell<u32>,
    /// How many events it will still wait for a subject.
    patience: Cell<u32>,
    /// The depth that remained in the latest subject, until that has returned.
    subject_depth: Cell<Option<i32>>,
}

static WINDOW: GilBound<Window> = GilBound::new(Window {
    number: Cell::new(0),
    events_left: Cell::new(0),
    patience: Cell::new(0),
    subject_depth: Cell::new(None),
});

/// Opens a window on a thread, and says whether it has one.
pub(crate) fn open(thread: Thread) -> bool {
    open_for(thread, Scope::Everything, LENGTH)
}

/// Opens a window for hot code: to profile it or, if it is warm, to catch its next loop header.
pub(crate) fn attend(thread: Thread, record: &Record) -> bool {
    let scope = Scope::Code(record.code);
    if !Interpreter::is_traced(thread, scope) {
        if !open_for(thread, scope, if record.is_warm() { TRAP_LENGTH } else { LENGTH }) {
            return false;
        }
        record.warm_by(Pace::current().window);
    }
    record.window.set(WINDOW.number.get());
    true
}

fn open_for(thread: Thread, scope: Scope, events: u32) -> bool {
    WINDOW.number.update(|number| number.wrapping_add(1));
    WINDOW.events_left.set(events);
    WINDOW.patience.set(PATIENCE);
    WINDOW.subject_depth.set(None);
    RUNTIME.mode() != Mode::Always
        && thread.remaining_depth() > RECURSION_MARGIN
        && Interpreter::trace(thread, scope, listen)
}

/// Closes a window that has done its work.
pub(crate) fn close(thread: Thread) {
    if !RUNTIME.is_counting() {
        Interpreter::stop_tracing(thread);
    }
}

/// Uses up one event of the window, and says whether it is still open.
pub(crate) fn spend(thread: Thread) -> bool {
    WINDOW.events_left.update(|left| left.saturating_sub(1));
    budget::spend_on_event();
    let has_time = WINDOW.events_left.get() > 0 || RUNTIME.is_counting();
    let stays_open = has_time && thread.remaining_depth() > RECURSION_MARGIN;
    if !stays_open {
        Interpreter::stop_tracing(thread);
    }
    stays_open
}

fn listen(thread: Thread, frame: Frame, event: Event) -> bool {
    let Some(record) = spend(thread).then(|| Record::attach(frame.code())).flatten() else {
        return false;
    };
    lose_patience(thread, record);
    let is_of_use = record.is_hot() || hotness::could_be_inlined(record.code);
    let Some(analysis) = is_of_use.then(|| record.analysis()).flatten() else { return false };
    match event {
        Event::Step { offset, can_take_over } => {
            let heads_loop = note_instruction(thread, frame, record, analysis, offset);
            if heads_loop && can_take_over {
                note_iteration(thread, frame, record, offset);
            }
        }
        _ if !record.admits(frame) => return false,
        Event::Start => note_call(frame, record, analysis),
        Event::Glimpse => {}
    }
    true
}

/// Where a window reports all code, ends it once it has been a while outside its subjects.
fn lose_patience(thread: Thread, record: &Record) {
    let depth = thread.remaining_depth();
    if record.window.get() == WINDOW.number.get() {
        WINDOW.subject_depth.set(Some(depth));
        WINDOW.patience.set(PATIENCE);
    } else if WINDOW.subject_depth.get().is_none_or(|subject| depth >= subject)
        && Interpreter::is_traced(thread, Scope::Everything)
    {
        WINDOW.subject_depth.set(None);
        WINDOW.patience.update(|left| left.saturating_sub(1));
        if WINDOW.patience.get() == 0 {
            WINDOW.events_left.set(0);
        }
    }
}

fn note_call(frame: Frame, record: &Record, analysis: &Analysis) {
    record.profile.borrow_mut().observe_arguments(frame);
    record.warm_by(Pace::current().call_or_iteration);
    record.traced_turns.add(1);
    record.calls.add(1);
    record.unbroken_steps.set(0);
    // The prologue has run without events.
    for offset in (0..=record.code.start_offset()).filter(|&offset| analysis.step(offset).is_some())
    {
        record.profile.borrow_mut().note_run(offset);
    }
}

/// Says whether the instruction heads a loop.
fn note_instruction(
    thread: Thread,
    frame: Frame,
    record: &Record,
    analysis: &Analysis,
    offset: u32,
) -> bool {
    record.warm_by(Pace::current().instruction);
    let Some(step) = analysis.step(offset) else { return false };
    record.traced_steps.add(1);
    record.unbroken_steps.update(|steps| steps.saturating_add(1));
    if !record.profile.borrow().feedback().has_run(offset) {
        record.cool_to(Pace::current().warmup_after_news);
    }
    record.profile.borrow_mut().trace(offset, step, frame);
    follow_call(thread, step, frame);
    step.heads_loop
}

/// Where a window is open for some code only, extends it to a callee that could be inlined.
fn follow_call(thread: Thread, step: &Step, frame: Frame) {
    if !Interpreter::is_traced(thread, Scope::Everything)
        && let Some(code) = callees::find(step, frame).map(|callee| callee.code())
        && hotness::could_be_inlined(code)
        && Record::attach(code).is_some_and(|record| !record.is_warm())
    {
        Interpreter::trace(thread, Scope::Code(code), listen);
    }
}

fn note_iteration(thread: Thread, frame: Frame, record: &Record, offset: u32) {
    if record.is_hot()
        && record.is_warm()
        && !record.has_short_turns()
        && entry::can_enter(thread, frame, record)
        && let Some(version) = loop_version(record, Entry::Loop(offset))
    {
        close(thread);
        return entry::enter_loop(thread, frame, record, version);
    }
    record.warm_by(Pace::current().call_or_iteration);
}

fn loop_version(record: &Record, entry: Entry) -> Option<Rc<Version>> {
    if record.runs_long() { record.compiled(entry) } else { record.version(entry) }
}
