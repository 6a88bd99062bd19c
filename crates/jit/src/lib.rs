//! The extension module `pelamis._native`: tiering, profiling, deoptimization and the functions
//! that compiled code calls. It knows no struct layout and no instruction set.
//!
//! A code object's life: the `sampler` finds it hot (`hotness`), a tracing `window` fills its
//! `profile`, and `compile` makes a version for a call or a loop header. The adapters in `entry`
//! run that as an `activation`, which calls `leaf` and `opaque` functions. When it gives up,
//! `restore` rebuilds the frame and `exits` decides what to learn from that.
//!
//! Any release or call into Python can come back here, so no `RefCell` is borrowed across one.

mod activation;
mod allowance;
mod analysis;
mod budget;
mod callees;
mod compile;
mod dump;
mod entry;
mod exits;
mod explain;
mod explorer;
mod facts;
mod gain;
mod host;
mod hotness;
mod inlined;
mod leaf;
mod ledger;
mod mir;
mod mir_export;
mod numbers;
mod observe;
mod observe_arrays;
mod opaque;
mod pace;
mod price;
mod profile;
mod profilers;
mod quiet;
mod record;
mod restore;
mod routing;
mod runtime;
mod sampler;
mod sightings;
mod trial;
mod turns;
mod window;

#[global_allocator]
static ALLOCATOR: pelamis_cpython::reserve::Allocator = pelamis_cpython::reserve::Allocator;

/// The compiler and its run time. Use it through the `pelamis` package.
#[pyo3::pymodule(gil_used = true)]
mod _native {
    use std::panic::{AssertUnwindSafe, catch_unwind};
    use std::sync::atomic::{AtomicBool, Ordering};

    use pelamis_cpython::{Code, Object, Thread, own_thread};
    use pyo3::exceptions::{PyRuntimeError, PyValueError};
    use pyo3::prelude::*;
    use pyo3::types::{IntoPyDict, PyCode, PyDict, PyTuple};

    #[pymodule_export]
    use crate::explorer::{explorer_page, start_exploring};
    use crate::facts::Facts;
    #[pymodule_export]
    use crate::profilers::start_perf;
    use crate::record::Record;
    use crate::runtime::{self, Mode, RUNTIME};
    use crate::{ledger, mir_export, sampler};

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
            stop_sampler(py);
        }
        runtime::enable(mode, seed);
        start_sampler(py).inspect_err(|_| runtime::disable())
    }

    /// Go back to the interpreter, except in selected code.
    #[pyfunction]
    fn disable(py: Python<'_>) {
        if runtime::is_supported() {
            runtime::disable();
            stop_sampler(py);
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
        crate::allowance::set_limit(mebibytes);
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
        crate::host::HELD_CONSTANTS.get()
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
        record(code).is_some_and(|record| !record.versions().is_empty())
    }

    /// What has been done with the code, in words meant for people.
    #[pyfunction]
    fn explain(code: &Bound<'_, PyCode>) -> PyResult<String> {
        require_layout()?;
        let name = code.getattr("co_qualname")?;
        Ok(format!("{name} {}", crate::explain::history(handle(code))))
    }

    /// Have code that is compiled from now on say what it is doing, for a later `start_timing`.
    #[pyfunction]
    fn prepare_timing() {
        ledger::start_marking();
    }

    /// Measure where the time goes. Files whose names start with one of these are libraries.
    #[pyfunction]
    fn start_timing(py: Python<'_>, libraries: Vec<String>) -> PyResult<()> {
        require_availability()?;
        ledger::open(libraries);
        start_sampler(py)
    }

    /// Stop measuring. What has been measured stays.
    #[pyfunction]
    fn stop_timing(py: Python<'_>) {
        ledger::close();
        if !sampler::is_wanted() {
            stop_sampler(py);
        }
    }

    /// Give these their share of the time that could not be placed.
    #[pyfunction]
    fn offer_codes(codes: Vec<Bound<'_, PyCode>>) -> PyResult<()> {
        require_layout()?;
        codes.iter().map(handle).for_each(ledger::offer);
        Ok(())
    }

    /// What is known of the code in which time was spent, and of `subject`.
    #[pyfunction]
    fn facts<'py>(py: Python<'py>, subject: Option<&Bound<'py, PyCode>>) -> PyResult<Facts<'py>> {
        require_layout()?;
        let gather = AssertUnwindSafe(|| Facts::gather(py, subject.map(handle)));
        catch_unwind(gather).map_err(|_| PyRuntimeError::new_err("internal error in the report"))
    }

    /// The code's MIR, built and verified afresh.
    #[pyfunction]
    fn mir_table<'py>(code: &Bound<'py, PyCode>) -> PyResult<mir_export::Table<'py>> {
        require_layout()?;
        mir_export::table(code, handle(code))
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
        let (py, code, globals) = (code.py(), code.as_ptr(), globals.as_ptr());
        // SAFETY: they are a code object and a dict, and the result is a new reference or null.
        as_main(|| unsafe {
            Bound::from_owned_ptr_or_err(py, pyo3::ffi::PyEval_EvalCode(code, globals, globals))
        })
    }

    fn as_main<T>(body: impl FnOnce() -> T) -> T {
        if runtime::is_supported() { Thread::current().as_outermost(body) } else { body() }
    }

    fn require_availability() -> PyResult<()> {
        runtime::obstacle().map_or(Ok(()), |reason| Err(PyRuntimeError::new_err(reason)))
    }

    /// Reading code takes only a known layout, so another tool's frame hook is no obstacle.
    fn require_layout() -> PyResult<()> {
        if runtime::is_supported() { Ok(()) } else { require_availability() }
    }

    fn handle(code: &Bound<'_, PyCode>) -> Code {
        // SAFETY: the caller's reference keeps it alive.
        let object = unsafe { Object::at(code.as_ptr() as i64) };
        object.and_then(Code::new).expect("pyo3 has checked the type")
    }

    fn record<'a>(code: &'a Bound<'_, PyCode>) -> Option<&'a Record> {
        runtime::is_supported().then(|| Record::of(handle(code)))?
    }

    fn start_sampler(py: Python<'_>) -> PyResult<()> {
        if sampler::is_wanted() {
            watch_forks(py)?;
            sampler::start()?;
        }
        Ok(())
    }

    fn stop_sampler(py: Python<'_>) {
        // It may be waiting for the GIL.
        if let Some(sampler) = sampler::dismiss() {
            py.detach(|| sampler.wait());
        }
    }

    /// The sampler stops for a `fork`, which would otherwise warn of it, or copy a lock that it holds.
    fn watch_forks(py: Python<'_>) -> PyResult<()> {
        #[pyfunction]
        fn before(py: Python<'_>) {
            stop_sampler(py);
        }
        #[pyfunction]
        fn in_parent() {
            own_thread::after_fork_returns(sampler::restart);
        }
        #[pyfunction]
        fn in_child() {
            ledger::close();
            sampler::disown();
            sampler::restart();
        }
        static IS_WATCHING: AtomicBool = AtomicBool::new(false);
        if !IS_WATCHING.swap(true, Ordering::Relaxed) {
            let hooks = [
                ("before", wrap_pyfunction!(before, py)?),
                ("after_in_parent", wrap_pyfunction!(in_parent, py)?),
                ("after_in_child", wrap_pyfunction!(in_child, py)?),
            ];
            // `os` only passes this function on, and may not have been imported.
            py.import("posix")?.call_method(
                "register_at_fork",
                (),
                Some(&hooks.into_py_dict(py)?),
            )?;
        }
        Ok(())
    }
}
