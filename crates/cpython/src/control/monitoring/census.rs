//! Gives every code object our start events, one by one.
//!
//! One request would do for all code, but programs can see that, and take it for a tool left on.

use std::cell::Cell;
use std::ffi::{c_int, c_void};

use super::tool::{self, START};
use crate::mirror::PyFunctionObject;
use crate::{Code, GilBound, Object, Owned, Scope, ffi};

const CREATED: c_int = 0;

/// The id of the watcher that hears of new code.
static WATCHER: GilBound<Cell<Option<c_int>>> = GilBound::new(Cell::new(None));

#[inline]
pub(super) fn is_open() -> bool {
    WATCHER.get().is_some()
}

pub(super) fn open() {
    extern "C" fn on_event(event: c_int, code: Code) -> c_int {
        if event == CREATED {
            enrol(code);
        }
        0
    }
    if is_open() {
        return;
    }
    let watcher = ffi::PyCode_AddWatcher(on_event);
    if watcher < 0 {
        ffi::PyErr_Clear();
        tool::add(Scope::Everything, START);
        return;
    }
    WATCHER.set(Some(watcher));
    let mut pending = code_of_all_functions();
    while let Some(held) = pending.pop() {
        if let Some(code) = Code::new(*held) {
            enrol(code);
            pending
                .extend(code.0.co_consts.items().unwrap_or_default().iter().map(|it| it.retain()));
        }
    }
}

/// 3.13's `_interpreters` takes functions without parameters, unless they have ever had events. So
/// those get none, and are found when native code calls them.
fn enrol(code: Code) {
    let is_shareable = code.is_function() && !code.is_resumable() && code.parameter_count() == 0;
    if !(cfg!(all(Py_3_13, not(Py_3_14))) && is_shareable) {
        tool::add(Scope::Code(code), START);
    }
}

/// Code keeps its events until it next starts.
pub(super) fn close() {
    if let Some(watcher) = WATCHER.take() {
        ffi::PyCode_ClearWatcher(watcher);
    }
}

fn code_of_all_functions() -> Vec<Owned> {
    extern "C" fn visit(object: Object, found: *mut c_void) -> c_int {
        // SAFETY: this is the vector that is passed below.
        let found = unsafe { &mut *found.cast::<Vec<Owned>>() };
        let function = object.exactly::<PyFunctionObject>();
        found.extend(function.map(|it| it.func_code.get().0.object().retain()));
        1
    }
    let mut found = Vec::<Owned>::new();
    // SAFETY: `visit` takes that argument.
    unsafe { ffi::PyUnstable_GC_VisitObjects(visit, (&raw mut found).cast()) };
    found
}
