//! Keeps the code objects that time was spent in, and so their records, until the process ends.

use std::cell::RefCell;
use std::iter::successors;

use pelamis_cpython::sampling::CodeKey;
use pelamis_cpython::{Code, GilBound, Thread};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::tally;

/// How many of a thread's frames are looked at.
pub(super) const DEPTH: usize = 128;

/// Each with whether it is a library's.
static KEPT: GilBound<RefCell<FxHashMap<CodeKey, (Code, bool)>>> =
    GilBound::new(RefCell::new(FxHashMap::with_hasher(FxBuildHasher)));
/// How the names of libraries' files start.
static LIBRARIES: GilBound<RefCell<Vec<String>>> = GilBound::new(RefCell::new(Vec::new()));

pub(super) fn set_libraries(prefixes: Vec<String>) {
    LIBRARIES.replace(prefixes);
}

pub(super) fn find(key: CodeKey) -> Option<Code> {
    KEPT.borrow().get(&key).map(|&(code, _)| code)
}

pub(crate) fn is_library(code: Code) -> bool {
    match KEPT.borrow().get(&CodeKey::of(code)) {
        Some(&(_, is_library)) => is_library,
        None => {
            let file = code.file_name().to_string();
            LIBRARIES.borrow().iter().any(|prefix| file.starts_with(prefix))
        }
    }
}

/// Keeps the code that a thread is running, if the ledger is open.
pub(crate) fn visit(thread: Thread) {
    if tally::is_open() {
        successors(thread.frame(), |frame| frame.caller())
            .take(DEPTH)
            .for_each(|it| keep(it.code()));
    }
}

/// Keeps some code if it has been seen. No visit falls in one that has neither a loop nor a call.
pub(crate) fn offer(code: Code) {
    if tally::has_seen(CodeKey::of(code)) {
        keep(code);
    }
}

/// Keeps the program's main code if the ledger is open. It could end before any visit.
pub(crate) fn note_main(code: Code) {
    if tally::is_open() {
        keep(code);
    }
}

pub(super) fn keep(code: Code) {
    if find(CodeKey::of(code)).is_none() {
        let (key, is_library) = (CodeKey::reserve(code), is_library(code));
        KEPT.borrow_mut().insert(key, (code, is_library));
        tally::introduce(key, is_library);
    }
}
