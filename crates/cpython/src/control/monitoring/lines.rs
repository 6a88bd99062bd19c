//! Tells other tools of the line at which native code hands a frame back.
//!
//! The interpreter finds a new line by comparing an instruction with the frame's position, and a
//! frame is sent to an instruction by making that its position.

use std::ffi::c_int;

use super::{others, tool};
use crate::mirror::{LEGACY_LINE, LEGACY_TRACER, LINE_EVENT, LINE_OPCODE};
use crate::object::status;
use crate::{Continuation, Frame, Raised, Thread, allocate};

/// Reports a step from the frame's position to `target`, and says how to go on. A debugger can jump.
#[inline]
pub(super) fn step_to(thread: Thread, frame: Frame, target: u32) -> Continuation {
    let code = frame.code();
    // SAFETY: the target is an instruction of the code, and its first byte is its opcode.
    let opcode = || usize::from(unsafe { code.position(target).cast::<u8>().read() });
    if !tool::has_others_in(code) || opcode() != LINE_OPCODE {
        return Continuation::At(target);
    }
    let before = frame.offset().and_then(|offset| code.line(offset));
    let Some(line) = code.line(target).filter(|&line| Some(line) != before) else {
        return Continuation::At(target);
    };
    frame.set_offset(target);
    let reported = others::within_event(thread, LINE_EVENT, || report(thread, frame, line));
    reported.map_or(Continuation::Raise, |()| Continuation::At(frame.offset().unwrap_or(target)))
}

#[cold]
fn report(thread: Thread, frame: Frame, line: u32) -> Result<(), Raised> {
    let code = frame.code();
    let tools = code.0._co_monitoring.get().map_or(0, |it| it.active_monitors.get()[LINE_EVENT]);
    if tools >> LEGACY_TRACER & 1 != 0
        && let Some(tracer) = thread.0.c_tracefunc.get()
        && let Some(_held) = thread.frame_object()
        && let Some(object) = frame.0.frame_obj.get().filter(|it| it.f_trace_lines.get() != 0)
    {
        let none = crate::Object::none();
        status(tracer(thread.0.c_traceobj.get(), object, LEGACY_LINE as c_int, none))?;
    }
    let (rest, line) = (tools & !(1 << LEGACY_TRACER), allocate::int(line.into()));
    others::call_back(rest, LINE_EVENT, &[code.0.object(), *line])
}
