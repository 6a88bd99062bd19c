//! The time of each distinct glimpse. Nothing here needs the GIL.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use pelamis_cpython::sampling::{CodeKey, Glimpse, Occupation};
use rustc_hash::FxHashMap;

use super::codes::{self, DEPTH};
use super::marks;

/// How many frames a sample holds at most.
const FRAME_LIMIT: usize = 8;
/// How many distinct samples are kept, since a program can make new code without end. The time of
/// any more is not placed.
const SAMPLE_LIMIT: usize = 200_000;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Sample {
    pub(super) occupation: Occupation,
    /// The innermost frame, and then any that may be the innermost of the program's own.
    pub(super) frames: Vec<(CodeKey, u32)>,
    pub(super) mark: Option<usize>,
}

#[derive(Default)]
struct Tally {
    times: FxHashMap<Sample, Duration>,
    latest: Option<Instant>,
    /// Whether each code that is being kept is a library's.
    known: FxHashMap<CodeKey, bool>,
    /// How often other code has been seen.
    strangers: FxHashMap<CodeKey, u32>,
}

static IS_OPEN: AtomicBool = AtomicBool::new(false);

fn lock() -> MutexGuard<'static, Tally> {
    static TALLY: LazyLock<Mutex<Tally>> = LazyLock::new(Mutex::default);
    TALLY.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn open() {
    let mut tally = lock();
    tally.times.clear();
    tally.latest = Some(Instant::now());
    IS_OPEN.store(true, Relaxed);
}

/// Stops measuring. What has been measured stays.
pub(crate) fn close() {
    IS_OPEN.store(false, Relaxed);
}

pub(crate) fn is_open() -> bool {
    IS_OPEN.load(Relaxed)
}

pub(super) fn read() -> Vec<(Sample, Duration)> {
    lock().times.iter().map(|(sample, &time)| (sample.clone(), time)).collect()
}

pub(super) fn introduce(key: CodeKey, is_library: bool) {
    lock().known.insert(key, is_library);
}

pub(super) fn has_seen(key: CodeKey) -> bool {
    lock().strangers.contains_key(&key)
}

/// Credits the time since the last sample to what the program is doing now.
pub(crate) fn sample() {
    let Some(glimpse) = Glimpse::take() else { return };
    let (occupation, mark) = (glimpse.occupation, marks::current(glimpse.occupation));
    let (mut tally, now) = (lock(), Instant::now());
    let (mut frames, mut wants_visit) = (Vec::new(), false);
    for (key, offset) in glimpse.frames().take(DEPTH) {
        let is_library = tally.known.get(&key).copied();
        wants_visit |= is_library.is_none() && !tally.is_full() && tally.note_stranger(key);
        if frames.is_empty() || is_library != Some(true) {
            frames.push((key, offset));
        }
        if is_library == Some(false) || frames.len() == FRAME_LIMIT {
            break;
        }
    }
    let time = now - tally.latest.replace(now).unwrap_or(now);
    tally.credit(Sample { occupation, frames, mark }, time);
    drop(tally);
    if wants_visit {
        glimpse.follow_up(codes::visit);
    }
}

impl Tally {
    fn is_full(&self) -> bool {
        self.times.len() >= SAMPLE_LIMIT
    }

    fn credit(&mut self, mut sample: Sample, time: Duration) {
        if self.is_full() && !self.times.contains_key(&sample) {
            sample = Sample { frames: Vec::new(), mark: None, ..sample };
        }
        *self.times.entry(sample).or_default() += time;
    }

    /// Says whether to look for the code. It may be gone by then, so this asks ever less often.
    fn note_stranger(&mut self, key: CodeKey) -> bool {
        let count = self.strangers.entry(key).or_default();
        *count += 1;
        count.is_power_of_two()
    }
}
