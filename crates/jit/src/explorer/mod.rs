//! Keeps each stage of each compilation, for the explorer's page.

use pyo3::prelude::*;

/// Keep what the page shows, for all code that is compiled from now on.
#[pyfunction]
pub(crate) fn start_exploring() {}

/// The page.
#[pyfunction]
pub(crate) fn explorer_page() {}
