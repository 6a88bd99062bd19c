//! Sends other tools the events that the interpreter would have sent from within an instruction,
//! for a tool that starts while native code is in the middle of one.

use std::ffi::c_int;

use super::tool;
use crate::mirror::TOOL_COUNT;
use crate::object::Exception;
use crate::state::interpreter;
use crate::{Frame, Object, Raised, Thread, allocate};

/// Runs `body` as the interpreter runs the callbacks of an event.
pub(super) fn within_event<T>(thread: Thread, event: usize, body: impl FnOnce() -> T) -> T {
    let outer = thread.0.what_event.replace(event as c_int);
    thread.0.tracing.update(|depth| depth + 1);
    let result = body();
    thread.0.tracing.update(|depth| depth - 1);
    thread.0.what_event.set(outer);
    result
}

/// Calls the callbacks of the tools whose bits are set, in the interpreter's order.
pub(super) fn call_back(tools: u8, event: usize, arguments: &[Object]) -> Result<(), Raised> {
    for id in (0..TOOL_COUNT).rev().filter(|id| tools >> id & 1 != 0) {
        if let Some(callback) = interpreter().monitoring_callables[id][event].get() {
            tool::call(*callback.retain(), arguments).ok_or(Raised)?;
        }
    }
    Ok(())
}

/// Reports the exception in flight at `offset`. One that a callback raises takes its place.
#[inline]
pub(super) fn report_exception(thread: Thread, frame: Frame, event: usize, offset: u32) {
    // From 3.15 on a tool can ask for these events from one code object.
    let local = frame.code().0._co_monitoring.get();
    let local = local.and_then(|it| it.local_monitors.get().get(event).copied());
    let tools = interpreter().monitors.get()[event] | local.unwrap_or(0);
    if tools == 0 || thread.0.tracing.get() != 0 {
        return;
    }
    let Some(exception) = Exception::take().into_instance() else { return };
    let bytes = allocate::int((2 * offset).into());
    let arguments = [frame.code().0.object(), *bytes, *exception];
    if within_event(thread, event, || call_back(tools, event, &arguments)).is_ok() {
        Exception::of(exception).restore();
    }
}
