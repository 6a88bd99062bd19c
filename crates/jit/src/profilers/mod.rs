//! Tells native profilers and debuggers about compiled code, from `--perf` on.
//!
//! Each version is described once. perf reads the descriptions from two files, which each process
//! has its own of, and gdb from a list in memory. Once the program runs, no failure reaches it.

mod description;
mod files;
mod gdb;
mod jitdump;
mod mapping;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;

use pelamis_cpython::{Code, GilBound};
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;

use crate::compile::{self, Version};
use crate::runtime::RUNTIME;
use crate::{bridge, dump};
use description::Description;
use files::Files;

static PROFILERS: GilBound<RefCell<Option<Profilers>>> = GilBound::new(RefCell::new(None));

struct Profilers {
    /// Where each process makes a folder for its jitdump.
    folder: PathBuf,
    /// The process that last tried to make its files.
    process: u32,
    files: Option<Files>,
    /// By address. A forked child inherits this code, and lists it in its own files.
    live: BTreeMap<usize, Description>,
}

impl Profilers {
    fn follow_fork(&mut self) {
        if std::mem::replace(&mut self.process, std::process::id()) != self.process {
            self.files = Files::create(&self.folder).ok();
            if let Some(files) = &mut self.files {
                self.live.values().for_each(|description| files.add(description));
            }
        }
    }

    fn add(&mut self, description: Description) {
        // A `fork` from C runs no hook.
        self.follow_fork();
        if let Some(files) = &mut self.files {
            files.add(&description);
        }
        self.live.insert(description.address, description);
    }
}

/// Describe all code that is compiled from now on. Raises OSError if a file cannot be made.
#[pyfunction]
pub(crate) fn start_perf(py: Python<'_>) -> PyResult<()> {
    #[pyfunction]
    fn in_child() {
        PROFILERS.borrow_mut().iter_mut().for_each(Profilers::follow_fork);
    }
    if is_on() {
        return Ok(());
    }
    let folder = files::jitdump_folder();
    let files = Some(Files::create(&folder).map_err(PyOSError::new_err)?);
    bridge::register_at_fork(py, [("after_in_child", wrap_pyfunction!(in_child, py)?)])?;
    let (process, live) = (std::process::id(), BTreeMap::new());
    PROFILERS.replace(Some(Profilers { folder, process, files, live }));
    Ok(())
}

/// Whether versions are to keep track of where their code came from, and of how to unwind it.
pub(crate) fn is_on() -> bool {
    PROFILERS.borrow().is_some()
}

/// Describes a new version of some code, before it first runs.
pub(crate) fn announce(code: Code, version: &mut Version) {
    if !is_on() {
        return;
    }
    let announced = compile::contain(|| {
        let description = Description::new(code, version);
        let symbols = version.code.symbol_file(&description.name, &description.lines)?;
        let span = description.span();
        PROFILERS.borrow_mut().as_mut().expect("profilers stay on").add(description);
        Ok(Announcement { span, _symbols: gdb::Registration::new(symbols) })
    });
    match announced {
        Ok(announcement) => version.announcement = Some(announcement),
        Err(failure) => {
            dump::log(code, format_args!("is not described to profilers: {failure}"));
            RUNTIME.counters.internal_errors.add(1);
        }
    }
}

/// Withdraws a version's description when it is dropped, which is to be after the code is unmapped.
pub(crate) struct Announcement {
    span: Range<usize>,
    _symbols: gdb::Registration,
}

impl Drop for Announcement {
    fn drop(&mut self) {
        if let Some(profilers) = PROFILERS.borrow_mut().as_mut() {
            profilers.live.remove(&self.span.start);
        }
        // A perf map cannot take a line back, so later code at this address would get this name.
        mapping::retire(self.span.clone());
    }
}
