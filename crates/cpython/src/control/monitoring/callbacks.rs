//! The functions that `sys.monitoring` calls.

use std::ffi::{c_int, c_void};
use std::ptr::null;

use super::{Monitoring, ROUTER, handover, raising, report, tool};
use crate::ffi::{self, MethodDefinition};
use crate::mirror::{INSTRUCTION_EVENT, JUMP_EVENT, PyCFunctionObject, RESUME_EVENT, START_EVENT};
use crate::{Call, Control, Event, Frame, GilBound, Object, Owned, Thread, breaker};

const FAST_CALL: c_int = 0x80;

/// Each kind of event with a new callback for it.
pub(super) fn all() -> impl Iterator<Item = (usize, Option<Owned>)> {
    const fn define<const EVENT: usize>() -> (usize, MethodDefinition) {
        let (name, function) = (c"pelamis".as_ptr(), callback::<EVENT>);
        (EVENT, MethodDefinition { name, function, flags: FAST_CALL, doc: null() })
    }
    static DEFINITIONS: GilBound<[(usize, MethodDefinition); 4]> = GilBound::new([
        define::<START_EVENT>(),
        define::<RESUME_EVENT>(),
        define::<INSTRUCTION_EVENT>(),
        define::<JUMP_EVENT>(),
    ]);
    DEFINITIONS.iter().map(|(event, definition)| (*event, make(definition)))
}

/// The function is its own `vectorcall`. CPython's would count against the recursion limit.
fn make(definition: &'static MethodDefinition) -> Option<Owned> {
    // SAFETY: the definition is static, and its flag gives its signature.
    let callback = unsafe { ffi::PyCMethod_New(definition, None, None, None) }?;
    callback.exactly::<PyCFunctionObject>()?.vectorcall.set(definition.function as usize);
    Some(callback)
}

/// The arguments are the code, the instruction's offset in bytes and, for a jump, its target's.
extern "C" fn callback<const EVENT: usize>(
    _: *mut c_void,
    arguments: *const Object,
    count: usize,
) -> Option<Owned> {
    let (thread, count) = (Thread::current(), count & !ffi::SPARE_SLOT);
    let nothing = || Some(Object::none().retain());
    // A program can get hold of a callback, and call it in any way.
    if thread.0.what_event.get() != EVENT as c_int || count < 2 {
        return nothing();
    }
    // SAFETY: there are that many arguments.
    let arguments = unsafe { std::slice::from_raw_parts(arguments, count) };
    let Some(frame) = thread.frame().filter(|it| it.code().0.object() == arguments[0]) else {
        return nothing();
    };
    if EVENT == START_EVENT || EVENT == RESUME_EVENT {
        return start(thread, frame);
    }
    let Some(offset) = arguments[count - 1].as_int().map(|bytes| bytes as u32 / 2) else {
        return nothing();
    };
    if EVENT == INSTRUCTION_EVENT {
        #[cfg(not(Py_3_13))]
        super::polling::reveal_breaker(thread);
        raising::raise_if_due(frame).ok()?;
        report(thread, frame, Event::Step { offset, can_take_over: false });
    } else if frame.can_open() {
        let _jump = frame.offset();
        report(thread, frame, Event::Step { offset, can_take_over: true });
        handover::land_jump(thread, frame, offset).ok()?;
        #[cfg(not(Py_3_13))]
        if frame.offset() != _jump {
            super::polling::hide_breaker(thread, frame);
        }
    }
    nothing()
}

#[inline(always)]
fn start(thread: Thread, frame: Frame) -> Option<Owned> {
    tool::make_room_for_others(frame.code());
    // 3.12 polls after the event, and not at all if the frame has been moved.
    if !cfg!(Py_3_13) && breaker::is_set(thread) {
        return Monitoring::decline(Call { thread, frame }).0;
    }
    let router = ROUTER.get().unwrap_or(|call| {
        Monitoring::unroute_unless(call.frame.code(), || false);
        Monitoring::decline(call)
    });
    router(Call { thread, frame }).0
}
