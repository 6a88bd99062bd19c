//! Makes an exception take effect at a frame's position.
//!
//! The interpreter takes an error from a callback, or a throw, to come from another instruction,
//! and would look for that one's handler.

use std::cell::RefCell;

use super::tool::{self, INSTRUCTIONS};
use super::{Monitoring, others};
use crate::code::bytes;
use crate::mirror::HANDLED_EVENT;
use crate::object::Exception;
use crate::stack_ref::StackRef;
use crate::{Code, Control, Frame, GilBound, Raised, Scope, Thread, ffi};

/// An exception that the next instruction event of a frame is to raise.
struct Due {
    frame: Frame,
    code: Code,
    exception: Exception,
}

static DUE: GilBound<RefCell<Vec<Due>>> = GilBound::new(RefCell::new(Vec::new()));

struct Handler {
    target: u32,
    depth: u32,
    takes_offset: bool,
}

/// The offset at which the interpreter is to go on, or `Raised` if it can be given the error as it
/// is. It would then look for a handler at `blamed`; without that, it cannot be given one.
#[cold]
pub(super) fn divert(thread: Thread, frame: Frame, blamed: Option<u32>) -> Result<u32, Raised> {
    let (code, offset) = (frame.code(), frame.offset().ok_or(Raised)?);
    // Other tools would be told of the wrong instruction.
    let blamed = blamed.filter(|_| !super::is_observed(code));
    match handler(code, offset) {
        None if blamed.is_some_and(|blamed| handler(code, blamed).is_none()) => Err(Raised),
        Some(handler) if !super::is_observed(code) => Ok(catch(thread, frame, offset, handler)),
        // This is exact in every case, and tells other tools all, but it despecializes the code.
        _ if ask_for_instructions(code) => {
            DUE.borrow_mut().push(Due { frame, code, exception: Exception::take() });
            Ok(offset)
        }
        _ => Err(Raised),
    }
}

/// Goes to the handler of the unit before a loop's header, as 3.12 does when a poll raises. It
/// leaves some jumps out of the exception table.
#[cfg(not(Py_3_13))]
pub(super) fn catch_before(thread: Thread, frame: Frame, header: u32) -> Option<u32> {
    let handler = handler(frame.code(), header.checked_sub(1)?)?;
    Some(catch(thread, frame, frame.offset()?, handler))
}

fn ask_for_instructions(code: Code) -> bool {
    Monitoring::stop_all_tracing();
    tool::add(Scope::Code(code), INSTRUCTIONS)
}

/// Does what the interpreter does between a raise and its handler.
fn catch(thread: Thread, frame: Frame, offset: u32, handler: Handler) -> u32 {
    thread.add_traceback();
    frame.truncate_stack(handler.depth);
    report_handling(thread, frame);
    let exception = ffi::PyErr_GetRaisedException();
    if handler.takes_offset {
        frame.push(StackRef::offset(offset));
    }
    frame.push(StackRef::new(exception));
    handler.target
}

/// Releasing what the handler drops from the stack may have started a tool.
#[inline]
pub(super) fn report_handling(thread: Thread, frame: Frame) {
    if (tool::has_others() || tool::has_others_in(frame.code()))
        && let Some(handler) = frame.offset().and_then(|offset| handler(frame.code(), offset))
    {
        others::report_exception(thread, frame, HANDLED_EVENT, handler.target);
    }
}

/// Each entry of the table is four numbers of six bits a byte, where bit 6 says that more follow.
fn handler(code: Code, offset: u32) -> Option<Handler> {
    let mut numbers = bytes(code.0.co_exceptiontable)
        .split_inclusive(|byte| byte & 0x40 == 0)
        .map(|bytes| bytes.iter().fold(0, |number, byte| number << 6 | u32::from(byte & 0x3f)));
    loop {
        let [start, length, target, shape] = [(); 4].map(|()| numbers.next());
        if offset.checked_sub(start?)? < length? {
            return Some(Handler {
                target: target?,
                depth: shape? >> 1,
                takes_offset: shape? & 1 != 0,
            });
        }
    }
}

#[inline]
pub(super) fn is_due_in(code: Code) -> bool {
    DUE.borrow().iter().any(|due| due.code == code)
}

#[inline]
pub(super) fn raise_if_due(frame: Frame) -> Result<(), Raised> {
    let index = DUE.borrow().iter().position(|due| due.frame == frame && due.code == frame.code());
    let Some(index) = index else { return Ok(()) };
    let due = DUE.borrow_mut().swap_remove(index);
    due.exception.restore();
    Err(Raised)
}
