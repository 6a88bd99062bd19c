//! What the functions of the extension module share, between pyo3's world and ours.

use std::panic::{self, AssertUnwindSafe};

use pelamis_cpython::{Code, Object};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyCFunction, PyCode};

use crate::runtime;

pub(crate) fn require_availability() -> PyResult<()> {
    runtime::obstacle().map_or(Ok(()), |reason| Err(PyRuntimeError::new_err(reason)))
}

/// Reading code takes only a known layout, so another tool's frame hook is no obstacle.
pub(crate) fn require_layout() -> PyResult<()> {
    if runtime::is_supported() { Ok(()) } else { require_availability() }
}

pub(crate) fn handle(code: &Bound<'_, PyCode>) -> Code {
    // SAFETY: the caller's reference keeps it alive.
    let object = unsafe { Object::at(code.as_ptr() as i64) };
    object.and_then(Code::new).expect("pyo3 has checked the type")
}

/// A new reference to the target of a handle.
pub(crate) fn bind(py: Python<'_>, object: impl Into<Object>) -> Bound<'_, PyAny> {
    let pointer = std::ptr::with_exposed_provenance_mut(object.into().address() as usize);
    // SAFETY: a handle's target is alive.
    unsafe { Bound::from_borrowed_ptr(py, pointer) }
}

/// Turns a panic into a `RuntimeError`, since what pyo3 would raise is no `Exception`.
pub(crate) fn contain<T>(subject: &str, work: impl FnOnce() -> T) -> PyResult<T> {
    panic::catch_unwind(AssertUnwindSafe(work))
        .map_err(|_| PyRuntimeError::new_err(format!("internal error in {subject}")))
}

/// Calls `os.register_at_fork` with these keywords.
pub(crate) fn register_at_fork<'py, const N: usize>(
    py: Python<'py>,
    hooks: [(&str, Bound<'py, PyCFunction>); N],
) -> PyResult<()> {
    // `os` only passes this function on, and may not have been imported.
    py.import("posix")?.call_method("register_at_fork", (), Some(&hooks.into_py_dict(py)?))?;
    Ok(())
}
