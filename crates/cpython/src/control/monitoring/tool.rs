//! Our place among the tools of `sys.monitoring`, and the events that we ask for.
//!
//! The id is claimed at first use and kept, since code may go on having events under it. A
//! program that frees it has it for good.

use std::cell::{Cell, OnceCell};

use super::callbacks;
use crate::mirror::{INSTRUCTION_EVENT, JUMP_EVENT, RESUME_EVENT, START_EVENT, Tools};
use crate::object::Interned;
use crate::state::interpreter;
use crate::{Code, GilBound, Object, Owned, Scope, Thread, allocate, ffi};

/// A set of events, as `sys.monitoring.events` numbers them.
pub(super) type Events = i64;

pub(super) const START: Events = 1 << START_EVENT | 1 << RESUME_EVENT;
pub(super) const INSTRUCTIONS: Events = 1 << INSTRUCTION_EVENT;
/// Only a jump's event can move a frame on.
pub(super) const STEPS: Events = INSTRUCTIONS | 1 << JUMP_EVENT;

/// The id that is meant for optimizers, and then those that are meant for nothing.
const IDS: [u8; 3] = [5, 4, 3];

struct Tool {
    id: u8,
    name: Object,
    set_events: Owned,
    set_local_events: Owned,
}

static TOOL: GilBound<OnceCell<Tool>> = GilBound::new(OnceCell::new());
/// Our bit in each byte of a word, once there is one.
static OUR_BITS: GilBound<Cell<u64>> = GilBound::new(Cell::new(0));

fn free_id() -> Option<u8> {
    IDS.into_iter().find(|&id| interpreter().monitoring_tool_names[usize::from(id)].get().is_none())
}

pub(super) fn is_available() -> bool {
    TOOL.get().is_some() || free_id().is_some()
}

/// Whether the program has freed our id. Any events under it may then be another tool's.
#[inline(always)]
pub(super) fn is_lost() -> bool {
    let owner = |tool: &Tool| interpreter().monitoring_tool_names[usize::from(tool.id)].get();
    TOOL.get().is_some_and(|tool| owner(tool) != Some(tool.name))
}

pub(super) fn call(function: Object, arguments: &[Object]) -> Option<Owned> {
    crate::operations::call_with(function, arguments, None)
}

fn claim() -> Option<Tool> {
    static NAMES: [Interned; 5] = [
        Interned::new(c"pelamis"),
        Interned::new(c"use_tool_id"),
        Interned::new(c"register_callback"),
        Interned::new(c"set_events"),
        Interned::new(c"set_local_events"),
    ];
    let [name, use_id, register, set_events, set_local_events] = &NAMES;
    // SAFETY: the name ends in a zero.
    let module = unsafe { ffi::PySys_GetObject(c"monitoring".as_ptr()) }?;
    let function = |name: &Interned| ffi::PyObject_GetAttr(module, name.get());
    let id = free_id()?;
    let number = allocate::int(id.into());
    call(*function(use_id)?, &[*number, name.get()])?;
    for (event, callback) in callbacks::all() {
        call(*function(register)?, &[*number, *allocate::int(1 << event), *callback?])?;
    }
    OUR_BITS.set(u64::from_ne_bytes([1 << id; 8]));
    Some(Tool {
        id,
        name: name.get(),
        set_events: function(set_events)?,
        set_local_events: function(set_local_events)?,
    })
}

#[inline(always)]
fn has_others_among<const EVENTS: usize>(tools: &Tools<EVENTS>) -> bool {
    const { assert!(EVENTS >= 8 && EVENTS <= 16, "two words cover the events") };
    // SAFETY: both words lie within the array. Reading them from a copy would stall the processor.
    let word = |start| unsafe { tools.as_ptr().byte_add(start).cast::<u64>().read_unaligned() };
    (word(0) | word(EVENTS - 8)) & !OUR_BITS.get() != 0
}

/// Whether another tool wants events from all code.
#[inline(always)]
pub(super) fn has_others() -> bool {
    has_others_among(&interpreter().monitors)
}

/// Whether this code has been instrumented for another tool.
#[inline(always)]
pub(super) fn has_others_in(code: Code) -> bool {
    code.0._co_monitoring.get().is_some_and(|data| has_others_among(&data.active_monitors))
}

/// Where the requests for this code alone are, and which of their bits are not ours.
pub(super) fn words_of_others(code: Code) -> Option<Vec<(i64, i64)>> {
    let data = code.0._co_monitoring.get()?;
    let (first, size) = (data.local_monitors.as_ptr() as i64, size_of_val(&data.local_monitors));
    Some([0, size as i64 - 8].map(|start| (first + start, !OUR_BITS.get() as i64)).into())
}

/// The events that we have asked for in just this scope.
#[inline]
pub(super) fn events(scope: Scope) -> Events {
    let ours = |tools: &[u8]| {
        let wanted = [START_EVENT, RESUME_EVENT, INSTRUCTION_EVENT, JUMP_EVENT].into_iter();
        wanted.filter(|&it| tools[it] & OUR_BITS.get() as u8 != 0).map(|it| 1 << it).sum()
    };
    match scope {
        Scope::Everything => ours(&interpreter().monitors.get()),
        Scope::Code(code) => {
            code.0._co_monitoring.get().map_or(0, |it| ours(&it.local_monitors.get()))
        }
    }
}

/// Gives code that has our events its table of which tools want each instruction. CPython would
/// make that when a second tool comes, and forget the instructions that it has asked for by then.
#[inline]
pub(super) fn make_room_for_others(code: Code) {
    if let Some(data) = code.0._co_monitoring.get()
        && data.per_instruction_tools.get().is_null()
    {
        let length = code.length() as usize;
        let table = ffi::PyMem_Calloc(length, 1).cast::<u8>();
        if !table.is_null() {
            // SAFETY: it has that many bytes.
            unsafe { table.write_bytes(data.active_monitors.get()[INSTRUCTION_EVENT], length) };
            data.per_instruction_tools.set(table);
        }
    }
}

/// Says whether the events will come.
#[inline]
pub(super) fn add(scope: Scope, more: Events) -> bool {
    events(scope) & more == more || set(scope, events(scope) | more)
}

#[inline]
pub(super) fn remove(scope: Scope, unwanted: Events) {
    if events(scope) & unwanted != 0 {
        set(scope, events(scope) & !unwanted);
    }
}

#[cold]
fn set(scope: Scope, events: Events) -> bool {
    let attempt = || {
        if TOOL.get().is_none() {
            TOOL.set(claim()?).ok()?;
        }
        let tool = TOOL.get().filter(|_| !is_lost())?;
        let (id, events) = (allocate::int(tool.id.into()), allocate::int(events));
        match scope {
            Scope::Everything => call(*tool.set_events, &[*id, *events]),
            Scope::Code(code) => call(*tool.set_local_events, &[*id, code.0.object(), *events]),
        }
    };
    // Restoring the exception drops any new one, such as that for an id which has been freed.
    let is_set = Thread::current().without_exception(attempt).is_some();
    if let Scope::Code(code) = scope {
        make_room_for_others(code);
    }
    is_set
}
