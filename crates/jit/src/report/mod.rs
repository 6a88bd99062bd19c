//! What people are told of their program: where its time went, and what was done with its code.
//!
//! The `ledger` measures, `explain` puts a record into words, and `facts` joins the two for the
//! report, which Python writes.

pub(crate) mod explain;
mod facts;
pub(crate) mod ledger;

use pyo3::prelude::*;
use pyo3::types::PyCode;

use crate::bridge::{self, handle, require_availability, require_layout};
use crate::tiering::sampler;
use facts::Facts;

/// What has been done with the code, in words meant for people.
#[pyfunction(name = "explain")]
pub(crate) fn explain_code(code: &Bound<'_, PyCode>) -> PyResult<String> {
    require_layout()?;
    let name = code.getattr("co_qualname")?;
    Ok(format!("{name} {}", explain::history(handle(code))))
}

/// Have code that is compiled from now on say what it is doing, for a later `start_timing`.
#[pyfunction]
pub(crate) fn prepare_timing() {
    ledger::start_marking();
}

/// Measure where the time goes. Files whose names start with one of these are libraries.
#[pyfunction]
pub(crate) fn start_timing(py: Python<'_>, libraries: Vec<String>) -> PyResult<()> {
    require_availability()?;
    ledger::open(libraries);
    sampler::start(py)
}

/// Stop measuring. What has been measured stays.
#[pyfunction]
pub(crate) fn stop_timing(py: Python<'_>) {
    ledger::close();
    if !sampler::is_wanted() {
        sampler::stop(py);
    }
}

/// Give these their share of the time that could not be placed.
#[pyfunction]
pub(crate) fn offer_codes(codes: Vec<Bound<'_, PyCode>>) -> PyResult<()> {
    require_layout()?;
    codes.iter().map(handle).for_each(ledger::offer);
    Ok(())
}

/// What is known of the code in which time was spent, and of `subject`.
#[pyfunction(name = "facts")]
pub(crate) fn gather_facts<'py>(
    py: Python<'py>,
    subject: Option<&Bound<'py, PyCode>>,
) -> PyResult<Facts<'py>> {
    require_layout()?;
    bridge::contain("the report", || Facts::gather(py, subject.map(handle)))
}
