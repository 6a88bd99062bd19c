//! The extension module `pelamis._native`: tiering, profiling, deoptimization and the functions
//! that compiled code calls. It knows no struct layout and no instruction set.
//!
//! A code object's life, which its `record` holds: `tiering` finds it hot, a window of tracing
//! gathers its `feedback`, `compile` makes a version for a call or a loop header, and `execution`
//! runs that. The `report`, the `explorer`, the `profilers` and the `dump` only look on.
//!
//! Any release or call into Python can come back here, so no `RefCell` is borrowed across one.

mod analysis;
mod bridge;
mod compile;
mod dump;
mod execution;
mod explorer;
mod feedback;
mod mir;
mod mir_export;
mod profilers;
mod record;
mod report;
mod runtime;
mod tiering;

#[global_allocator]
static ALLOCATOR: pelamis_cpython::reserve::Allocator = pelamis_cpython::reserve::Allocator;

/// The compiler and its run time. Use it through the `pelamis` package.
#[pyo3::pymodule(gil_used = true)]
mod _native {
    use pelamis_cpython::Thread;
    use pyo3::exceptions::PyValueError;
    use pyo3::prelude::*;
    use pyo3::types::{IntoPyDict, PyCode, PyDict, PyTuple};

    use crate::bridge::{handle, require_availability};
    use crate::compile::{allowance, host};
    use crate::record::Record;
    use crate::report::ledger;
    use crate::runtime::{self, Mode, RUNTIME};
    use crate::tiering::sampler;

    #[pymodule_export]
    use crate::explorer::{explorer_page, start_exploring};
    #[pymodule_export]
    use crate::mir_export::mir_table;
    #[pymodule_export]
    use crate::profilers::start_perf;
    #[pymodule_export]
    use crate::report::{
        explain_code, gather_facts, offer_codes, prepare_timing, start_timing, stop_timing,
    };

    /// Why nothing can be compiled in this process, and the remedy.
    #[pyfunction]
    fn unavailable_reason() -> Option<String> {
        runtime::obstacle()
    }

    /// Compile hot code from now on.
    #[pyfunction]
    fn enable(py: Python<'_>, mode: &str, seed: &Bound<'_, PyAny>) -> PyResult<()> {
        let mode = match mode {
            "default" => Mode::Default,
            "eager" => Mode::Eager,
            "always" => Mode::Always,
            "stress" => Mode::Stress,
            _ => return Err(PyValueError::new_err(format!("unknown mode {mode:?}"))),
        };
        let seed = seed.bitand(u64::MAX)?.extract()?;
        require_availability()?;
        let was_sampling = RUNTIME.is_sampling();
        if was_sampling != (mode == Mode::Default) {
            sampler::stop(py);
        }
        runtime::enable(mode, seed);
        sampler::start(py).inspect_err(|_| runtime::disable())
    }

    /// Go back to the interpreter, except in selected code.
    #[pyfunction]
    fn disable(py: Python<'_>) {
        if runtime::is_supported() {
            runtime::disable();
            sampler::stop(py);
            sampler::restart();
        }
    }

    /// Whether hot code is being compiled throughout the process.
    #[pyfunction]
    fn is_enabled() -> bool {
        runtime::is_supported() && RUNTIME.is_enabled()
    }

    /// Compile this code and what it calls, without enabling the rest.
    #[pyfunction]
    fn select(code: &Bound<'_, PyCode>) -> PyResult<()> {
        require_availability()?;
        runtime::select(handle(code));
        Ok(())
    }

    /// Leave the interpreter as it was found.
    #[pyfunction]
    fn shutdown(py: Python<'_>) {
        if runtime::is_supported() {
            RUNTIME.has_selection.set(false);
            ledger::close();
        }
        disable(py);
    }

    /// Change the cap on native code, so that a test can reach it.
    #[pyfunction]
    fn limit_code_memory(mebibytes: u16) {
        allowance::set_limit(mebibytes);
    }

    /// Do for our cache what `sys._clear_type_cache` does, so that a test can count references.
    #[pyfunction]
    fn clear_lookups() {
        if runtime::is_supported() {
            pelamis_cpython::clear_lookups();
        }
    }

    /// How many references native code holds to the constants of what it has inlined.
    #[pyfunction]
    fn held_constants() -> usize {
        host::HELD_CONSTANTS.get()
    }

    /// A copy of the counters.
    #[pyfunction]
    fn stats(py: Python<'_>) -> PyResult<Bound<'_, PyDict>> {
        let counters = &RUNTIME.counters;
        let stats = counters.by_name().into_py_dict(py)?;
        stats.set_item("compile_seconds", counters.compile_time.get().as_secs_f64())?;
        Ok(stats)
    }

    /// Whether the code has a native version now.
    #[pyfunction]
    fn is_compiled(code: &Bound<'_, PyCode>) -> bool {
        runtime::is_supported()
            && Record::of(handle(code)).is_some_and(|it| !it.versions().is_empty())
    }

    /// Call with the caller's frames hidden and the recursion depth at zero.
    #[pyfunction]
    fn call_as_main<'py>(
        callable: &Bound<'py, PyAny>,
        args: &Bound<'py, PyTuple>,
    ) -> PyResult<Bound<'py, PyAny>> {
        as_main(|| callable.call1(args))
    }

    /// Run a module's code with the caller's frames hidden and the recursion depth at zero.
    #[pyfunction]
    fn run_as_main<'py>(
        code: &Bound<'py, PyCode>,
        globals: &Bound<'py, PyDict>,
    ) -> PyResult<Bound<'py, PyAny>> {
        ledger::note_main(handle(code));
        let (py, code, globals) = (code.py(), code.as_ptr(), globals.as_ptr());
        // SAFETY: they are a code object and a dict, and the result is a new reference or null.
        as_main(|| unsafe {
            Bound::from_owned_ptr_or_err(py, pyo3::ffi::PyEval_EvalCode(code, globals, globals))
        })
    }

    fn as_main<T>(body: impl FnOnce() -> T) -> T {
        if runtime::is_supported() { Thread::current().as_outermost(body) } else { body() }
    }
}
