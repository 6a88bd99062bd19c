//! Keeps each stage of each compilation, and the exits of each version, for the explorer's page.
//!
//! All of it is copied when a version is made. So it outlasts the code, and keeps no object alive.

mod function;
mod page;
mod quota;
mod recording;
mod spelling;

use std::cell::RefCell;
use std::collections::hash_map::Entry;

use pelamis_cpython::GilBound;
use pelamis_explorer as explorer;
use pelamis_graph::Exit;
use pelamis_optimizer::{CodeId, Reason};
use pyo3::prelude::*;
use rustc_hash::FxHashMap;

use crate::compile::Version;
use crate::record::Record;
use function::Snapshot;
pub(crate) use page::explorer_page;
use quota::Quota;
pub(crate) use recording::Recording;

static COLLECTION: GilBound<RefCell<Option<Collection>>> = GilBound::new(RefCell::new(None));

#[derive(Default)]
struct Collection {
    functions: Vec<Snapshot>,
    /// Where each is in `functions`.
    indices: FxHashMap<CodeId, usize>,
    versions: Vec<Kept>,
    /// Libraries have their own, so that importing them cannot crowd the program out.
    program: Quota,
    libraries: Quota,
    /// A file is a library's if its name starts with one of these.
    library_prefixes: Vec<String>,
}

struct Kept {
    version: explorer::Version,
    /// How often it has left, by function, site and reason.
    exits: FxHashMap<(usize, u32, Reason), u64>,
}

/// Names a version that the page will show.
#[derive(Clone, Copy)]
pub(crate) struct Exhibit(usize);

/// Keep what the page shows, for all code that is compiled from now on, up to so many rows.
#[pyfunction]
pub(crate) fn start_exploring(
    program_rows: usize,
    library_rows: usize,
    library_prefixes: Vec<String>,
) {
    let mut collection = COLLECTION.borrow_mut();
    let all = collection.get_or_insert_default();
    (all.program, all.libraries) = (Quota::new(program_rows), Quota::new(library_rows));
    all.library_prefixes = library_prefixes;
}

/// Counts an exit of a version. Its site is in the code of `record`, which may be inlined.
pub(crate) fn note_exit(version: &Version, record: &Record, exit: Exit) {
    amend(version, |kept, indices| {
        if let Some(&function) = indices.get(&record.weak.id()) {
            *kept.exits.entry((function, exit.site, Reason::of(exit))).or_default() += 1;
        }
    });
}

pub(crate) fn note_discard(version: &Version) {
    amend(version, |kept, _| kept.version.is_discarded = true);
}

fn amend(version: &Version, change: impl FnOnce(&mut Kept, &FxHashMap<CodeId, usize>)) {
    if let Some(Exhibit(index)) = version.exhibit
        && let Some(Collection { versions, indices, .. }) = &mut *COLLECTION.borrow_mut()
        && let Some(kept) = versions.get_mut(index)
    {
        change(kept, indices);
    }
}

impl Collection {
    fn quota(&mut self, is_library: bool) -> &mut Quota {
        if is_library { &mut self.libraries } else { &mut self.program }
    }

    /// The index of a function, which is copied now if it is new.
    fn function(&mut self, record: &Record) -> Option<usize> {
        match self.indices.entry(record.weak.id()) {
            Entry::Occupied(known) => Some(*known.get()),
            Entry::Vacant(new) => {
                self.functions.push(Snapshot::of(record)?);
                Some(*new.insert(self.functions.len() - 1))
            }
        }
    }
}
