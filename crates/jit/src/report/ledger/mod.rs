//! Measures where a program's time goes, for the report.
//!
//! While the ledger is open, the sampler takes a [`Glimpse`] of the program every tick and adds the
//! time to that glimpse's `tally`. A glimpse names code only by number, so a later visit keeps that
//! code alive (`codes`). Native code says which of its calls it is in (`marks`). [`entries`] joins the three.

mod codes;
mod marks;
mod tally;

use std::time::Duration;

use pelamis_cpython::Code;
use pelamis_cpython::sampling::Occupation;

pub(crate) use self::codes::{is_library, note_main, offer, visit};
use self::marks::Mark;
pub(crate) use self::marks::{marker, note_version, start_marking, while_compiling};
use self::tally::Sample;
pub(crate) use self::tally::{close, is_open, sample};

/// An instruction.
#[derive(Clone, Copy)]
pub(crate) struct Spot {
    pub(crate) code: Code,
    pub(crate) offset: u32,
}

/// What time was spent on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Purpose {
    /// Compiled code itself, at no instruction in particular.
    Native,
    /// An instruction in the interpreter, or C code that it ran.
    Interpreted,
    /// C code that compiled code called, or that ran without the GIL.
    CalledOut,
    Waiting,
    Compiling,
}

/// Some of the time.
pub(crate) struct Entry {
    pub(crate) purpose: Purpose,
    /// `None` if the code died before it could be kept.
    pub(crate) spot: Option<Spot>,
    /// If that is in a library, the program's own call that led there.
    pub(crate) caller: Option<Spot>,
    pub(crate) time: Duration,
}

/// Forgets what has been measured, and starts again. Files in these folders are not the program's own.
pub(crate) fn open(libraries: Vec<String>) {
    start_marking();
    codes::set_libraries(libraries);
    tally::open();
}

/// All that has been measured.
pub(crate) fn entries() -> Vec<Entry> {
    tally::read().into_iter().map(|(sample, time)| resolve(sample, time)).collect()
}

fn resolve(sample: Sample, time: Duration) -> Entry {
    let find = |&(key, offset): &_| Some(Spot { code: codes::find(key)?, offset });
    let frame = sample.frames.first().and_then(find);
    let mark = sample.mark.and_then(|mark| marks::read(mark, frame?.code));
    let (purpose, stack) = match (sample.occupation, mark) {
        (_, Some(Mark::Compiling)) => (Purpose::Compiling, Vec::new()),
        (Occupation::Waiting, _) => (Purpose::Waiting, Vec::new()),
        (Occupation::Detached, _) | (_, Some(Mark::Returned)) => (Purpose::CalledOut, Vec::new()),
        (Occupation::Interpreting, _) => (Purpose::Interpreted, Vec::new()),
        (Occupation::Native, Some(Mark::Call(stack))) => (Purpose::CalledOut, stack),
        (Occupation::Native, Some(Mark::Own(code))) => {
            (Purpose::Native, vec![Spot { code, offset: 0 }])
        }
        (Occupation::Native, None) => (Purpose::Native, Vec::new()),
    };
    let spot = stack.first().copied().or(frame);
    let mut callers = stack.into_iter().chain(sample.frames.iter().filter_map(find));
    let caller = callers.find(|it| !is_library(it.code));
    Entry {
        purpose,
        spot,
        caller: caller.filter(|_| spot.is_some_and(|it| is_library(it.code))),
        time,
    }
}
