//! Tells native profilers and debuggers about compiled code.

use pelamis_cpython::Code;
use pyo3::prelude::*;

use crate::compile::Version;

/// Describe all code that is compiled from now on.
#[pyfunction]
pub(crate) fn start_perf() {}

/// Whether versions are to keep track of where their code came from.
pub(crate) fn is_on() -> bool {
    false
}

/// Describes a new version of some code, before it first runs.
pub(crate) fn announce(_code: Code, _version: &mut Version) {}
