//! The word in which native code says what it is doing, and what each of its values means.

use std::cell::{Cell, RefCell};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use pelamis_cpython::sampling::Occupation;
use pelamis_cpython::{Code, GilBound};
use pelamis_graph::SourcePosition;
use pelamis_optimizer::CodeId;
use pelamis_optimizer::{Entry, Marker, Provenances};
use rustc_hash::FxHashMap;

use super::{Spot, codes, tally};
use crate::compile::Version;
use crate::feedback::callees::WeakCode;
use crate::record::Record;

/// The values below those of any version.
const BLANK: usize = 0;
const COMPILING: usize = 1;

static WORD: AtomicUsize = AtomicUsize::new(BLANK);
static IS_MARKING: GilBound<Cell<bool>> = GilBound::new(Cell::new(false));
/// In the order of their values.
static VERSIONS: GilBound<RefCell<Vec<Marked>>> = GilBound::new(RefCell::new(Vec::new()));

/// What is needed of a version that sets the word.
struct Marked {
    base: usize,
    is_direct: bool,
    provenances: Provenances,
    /// Its own code, under `None`, and what it has inlined.
    codes: FxHashMap<Option<CodeId>, WeakCode>,
}

/// What a value of the word says.
pub(super) enum Mark {
    Compiling,
    /// A version of this code was running.
    Own(Code),
    /// It was making a call at this instruction, and those that had inlined it follow.
    Call(Vec<Spot>),
    /// Other native code has run since the frame's own called out.
    Returned,
}

/// Has all code that is compiled from now on set the word.
pub(crate) fn start_marking() {
    IS_MARKING.set(true);
}

/// For the next version.
pub(crate) fn marker() -> Option<Marker> {
    let address = WORD.as_ptr().expose_provenance() as i64;
    IS_MARKING.get().then(|| Marker { address, base: next_base() as i64 })
}

fn next_base() -> usize {
    VERSIONS.borrow().last().map_or(COMPILING, |it| it.base + it.provenances.0.len()) + 1
}

/// Notes the version that has been made with the latest [`marker`].
pub(crate) fn note_version(code: Code, version: &Version) {
    let Some(own) = Record::of(code).filter(|_| IS_MARKING.get()) else { return };
    let callees = version.inlined_records().map(|(id, record)| (Some(id), record));
    let records: FxHashMap<_, _> = callees.chain([(None, own)]).collect();
    for record in records.values() {
        record.is_marked.set(true);
        if tally::is_open() {
            codes::keep(record.code);
        }
    }
    let marked = Marked {
        base: next_base(),
        is_direct: matches!(version.entry, Entry::Direct(_)),
        provenances: version.provenances.clone(),
        codes: records.into_iter().map(|(id, record)| (id, record.weak.clone())).collect(),
    };
    VERSIONS.borrow_mut().push(marked);
}

/// Runs the compiler.
pub(crate) fn while_compiling<T>(compile: impl FnOnce() -> T) -> T {
    let before = WORD.swap(COMPILING, Relaxed);
    let result = compile();
    WORD.store(before, Relaxed);
    result
}

/// The word, if it says anything of a thread that is so occupied. This needs no GIL.
pub(super) fn current(occupation: Occupation) -> Option<usize> {
    Some(WORD.load(Relaxed)).filter(|&word| word == COMPILING || occupation == Occupation::Native)
}

/// What the word meant while a frame of this code was innermost. `None` if that never sets it.
pub(super) fn read(word: usize, innermost: Code) -> Option<Mark> {
    if word == COMPILING {
        return Some(Mark::Compiling);
    }
    Record::of(innermost).filter(|record| record.is_marked.get())?;
    let versions = VERSIONS.borrow();
    let version = versions[..versions.partition_point(|it| it.base <= word)].last()?;
    let code = |callee| Some(version.codes.get(&callee)?.record()?.code);
    if !version.is_direct && version.codes.keys().all(|&callee| code(callee) != Some(innermost)) {
        return Some(Mark::Returned);
    }
    let Some(index) = (word - version.base).checked_sub(1) else {
        return code(None).map(Mark::Own);
    };
    let steps = version.provenances.stack(SourcePosition::from_u32(index as u32));
    let spots = steps.map(|step| Some(Spot { code: code(step.callee)?, offset: step.offset }));
    spots.collect::<Option<_>>().map(Mark::Call)
}
