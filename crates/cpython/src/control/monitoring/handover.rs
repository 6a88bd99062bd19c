//! Passes a running frame between the interpreter and native code.
//!
//! Native code runs within a callback, on the interpreter's own frame. When the callback returns,
//! the interpreter goes on from wherever the frame's position has been moved to.

use std::ffi::c_int;

use super::{lines, raising};
use crate::code::bytes;
use crate::mirror::{
    CELL_KIND, FREE_KIND, PREFIX_OPCODE, PyCellObject, RETURN_OPCODE, START_EVENT, YIELD_OPCODE,
};
use crate::stack_ref::StackRef;
use crate::{Continuation, Ending, Frame, Object, Owned, Raised, Thread, Toll, ffi};

/// Runs native code from within a callback, as if it were not in one.
#[inline(always)]
fn outside_callback<T>(thread: Thread, body: impl FnOnce() -> T) -> T {
    let event = thread.0.what_event.replace(-1);
    thread.0.tracing.update(|depth| depth - 1);
    let result = thread.natively(body);
    thread.0.tracing.update(|depth| depth + 1);
    thread.0.what_event.set(event);
    result
}

#[inline(always)]
pub(super) fn run_call(
    thread: Thread,
    frame: Frame,
    body: impl FnOnce() -> Ending,
) -> Result<(), Raised> {
    let is_resumed = frame.code().is_resumable();
    let start = if is_resumed { frame.offset() } else { Some(frame.code().start_offset()) };
    if is_resumed && has_dropped_first_value(thread) {
        frame.push(StackRef::new(Some(Object::none().retain())));
    }
    frame.open();
    if !is_resumed && start != Some(0) {
        undo_prologue(frame);
    }
    let next = outside_callback(thread, || match body() {
        Ending::Returned(result) => Ok(prepare_return(frame, result)),
        Ending::Left(continuation) => match announce(thread, frame, continuation) {
            Continuation::At(offset) => Ok(offset),
            Continuation::Raise => raising::divert(thread, frame, start),
        },
    })?;
    frame.set_offset(next);
    Ok(())
}

/// A generator's first event comes one instruction late, once the `None` that started it is gone.
#[inline]
pub(super) fn has_dropped_first_value(thread: Thread) -> bool {
    thread.0.what_event.get() == START_EVENT as c_int
}

fn announce(thread: Thread, frame: Frame, continuation: Continuation) -> Continuation {
    match continuation {
        Continuation::At(offset) => lines::step_to(thread, frame, offset),
        Continuation::Raise => continuation,
    }
}

/// The event comes after the cells are in place, and native code starts before.
fn undo_prologue(frame: Frame) {
    for (slot, &kind) in frame.locals().iter().zip(bytes(frame.code().0.co_localspluskinds)) {
        let kind = usize::from(kind);
        if kind & (CELL_KIND | FREE_KIND) != 0 {
            let cell = slot.get().object().and_then(|it| it.exactly::<PyCellObject>());
            let argument = cell.filter(|_| kind & CELL_KIND != 0).and_then(|it| it.ob_ref.take());
            slot.replace(StackRef::plain(argument)).release();
        }
    }
}

/// Readies a frame for the interpreter to repeat its last instruction, and returns where that starts.
#[inline]
pub(super) fn prepare_return(frame: Frame, result: Owned) -> u32 {
    let offset = frame.offset().expect("native code records where it returns");
    frame.close();
    // Before 3.14 an instruction may return a constant that it names, with prefixes if need be.
    let start_of_constant = |code: &[u8]| {
        let mut opcodes =
            code[..=2 * offset as usize].iter().rev().step_by(2).map(|&it| usize::from(it));
        (!matches!(opcodes.next(), Some(RETURN_OPCODE | YIELD_OPCODE)))
            .then(|| offset - opcodes.take_while(|&opcode| opcode == PREFIX_OPCODE).count() as u32)
    };
    let start = (!cfg!(Py_3_14)).then(|| frame.code().with_instructions(start_of_constant));
    start.flatten().unwrap_or_else(|| {
        frame.push(StackRef::new(Some(result)));
        offset
    })
}

/// Leaves an exception set, for [`land_jump`] to deal with.
pub(super) fn run_loop(thread: Thread, frame: Frame, body: impl FnOnce() -> Continuation) {
    if let Continuation::At(offset) = outside_callback(thread, || announce(thread, frame, body())) {
        frame.set_offset(offset);
    }
}

/// Ends the event of a jump to `target`, during which native code may have raised.
#[inline]
pub(super) fn land_jump(thread: Thread, frame: Frame, target: u32) -> Result<(), Raised> {
    if thread.is_raising() {
        frame
            .set_offset(outside_callback(thread, || raising::divert(thread, frame, Some(target)))?);
    }
    Ok(())
}

/// Has the interpreter run and pop a frame that is not linked.
#[inline]
pub(super) fn evaluate(thread: Thread, frame: Frame, throwing: bool) -> Option<Owned> {
    thread.refunding(Toll::INTERPRETER, || {
        ffi::_PyEval_EvalFrameDefault(thread, frame, throwing.into())
    })
}

#[cold]
pub(super) fn resume(thread: Thread, frame: Frame, continuation: Continuation) -> Option<Owned> {
    // 3.12 starts after the frame's position, and so sees a new line for itself.
    let continuation =
        if cfg!(Py_3_13) { announce(thread, frame, continuation) } else { continuation };
    let next = match continuation {
        Continuation::At(offset) => Ok(offset),
        // A throw is caught as if it came from the unit before.
        Continuation::Raise => {
            let before = frame.offset().unwrap_or(0).saturating_sub(1);
            raising::divert(thread, frame, Some(before))
        }
    };
    if let Ok(offset) = next {
        frame.start_at(offset);
    }
    thread.unlink(frame);
    evaluate(thread, frame, next.is_err())
}
