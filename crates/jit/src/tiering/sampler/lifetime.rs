//! Starts and stops the sampler's thread, which runs while tiering or the ledger needs it.

use std::cell::Cell;
use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{self, JoinHandle};

use pelamis_cpython::{GilBound, own_thread};
use pyo3::prelude::*;

use crate::bridge;
use crate::report::ledger;
use crate::runtime::RUNTIME;

static SAMPLER: GilBound<Cell<Option<Sampler>>> = GilBound::new(Cell::new(None));

struct Sampler {
    thread: JoinHandle<i32>,
    is_dismissed: Arc<AtomicBool>,
}

impl Sampler {
    fn spawn() -> io::Result<Self> {
        let is_dismissed = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&is_dismissed);
        let builder = thread::Builder::new().name("pelamis-sampler".into());
        let tiers = RUNTIME.is_sampling();
        let thread = own_thread::with_signals_blocked(|| {
            builder.spawn(move || {
                super::run(&flag, tiers);
                own_thread::id()
            })
        })?;
        Ok(Self { thread, is_dismissed })
    }

    /// Waits for a dismissed sampler to end. The GIL must not be held.
    fn wait(self) {
        self.thread.thread().unpark();
        // A panic there has been reported already.
        if let Ok(id) = self.thread.join() {
            own_thread::wait_until_gone(id);
        }
    }
}

/// Whether tiering or the ledger needs the sampler.
pub(crate) fn is_wanted() -> bool {
    RUNTIME.is_sampling() || ledger::is_open()
}

/// Starts the sampler, if it is wanted and is not running.
pub(crate) fn start(py: Python<'_>) -> PyResult<()> {
    if is_wanted() {
        watch_forks(py)?;
        keep_running()?;
    }
    Ok(())
}

/// Likewise after a [`stop`]. This cannot fail: without the sampler the program only runs more slowly.
pub(crate) fn restart() {
    if is_wanted() {
        drop(keep_running());
    }
}

fn keep_running() -> io::Result<()> {
    SAMPLER.set(Some(SAMPLER.take().map_or_else(Sampler::spawn, Ok)?));
    Ok(())
}

/// Ends the sampler. It may be waiting for the GIL, so other threads can run meanwhile.
pub(crate) fn stop(py: Python<'_>) {
    if let Some(sampler) = SAMPLER.take() {
        sampler.is_dismissed.store(true, Relaxed);
        py.detach(|| sampler.wait());
    }
}

/// The sampler stops for a `fork`, which would otherwise warn of it, or copy a lock that it holds.
fn watch_forks(py: Python<'_>) -> PyResult<()> {
    #[pyfunction]
    fn before(py: Python<'_>) {
        stop(py);
    }
    #[pyfunction]
    fn in_parent() {
        own_thread::after_fork_returns(restart);
    }
    #[pyfunction]
    fn in_child() {
        // Another thread may have started one since `before`. It is not here to be joined.
        std::mem::forget(SAMPLER.take());
        ledger::close();
        restart();
    }
    static IS_WATCHING: AtomicBool = AtomicBool::new(false);
    if IS_WATCHING.swap(true, Relaxed) {
        return Ok(());
    }
    let hooks = [
        ("before", wrap_pyfunction!(before, py)?),
        ("after_in_parent", wrap_pyfunction!(in_parent, py)?),
        ("after_in_child", wrap_pyfunction!(in_child, py)?),
    ];
    bridge::register_at_fork(py, hooks)
}
