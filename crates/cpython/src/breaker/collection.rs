//! 3.11 collects cycles within an allocation. This leaves them to the breaker, as later versions do.

use std::cell::Cell;
use std::mem::MaybeUninit;

use super::shared;
use crate::state::interpreter;
use crate::{GilBound, Thread, ffi};

/// Asking for a collection makes native code leave its loop, so it waits for this many times as
/// many objects as the interpreter would.
const PATIENCE: i64 = 8;
/// It waits for up to this many more, while collections free under one part in so many.
const MOST_SLACK: i64 = 128_000;
const FRUITFUL_PARTS: i64 = 16;
/// Objects can be large, so not once the process's peak has grown by this many KiB. It is looked at
/// after every so many allocations.
const MOST_GROWTH: i64 = 16 << 10;
const ALLOCATIONS_PER_LOOK: u32 = 256;

struct Slack {
    objects: Cell<i64>,
    /// The peak at the latest collection that was asked for here.
    peak: Cell<i64>,
    allocations: Cell<u32>,
}

static SLACK: GilBound<Slack> =
    GilBound::new(Slack { objects: Cell::new(0), peak: Cell::new(0), allocations: Cell::new(0) });

/// Runs `body`, putting off any collection that its allocations would start.
#[inline]
pub(crate) fn without_collection<T>(body: impl FnOnce() -> T) -> T {
    let collecting = &interpreter().gc_collecting;
    let before = collecting.replace(1);
    let result = body();
    collecting.set(before);
    if is_due(PATIENCE, 0) && is_out_of_slack() {
        shared::set();
    }
    result
}

#[inline(never)]
fn is_out_of_slack() -> bool {
    SLACK.allocations.update(|count| count.wrapping_add(1));
    is_due(PATIENCE, SLACK.objects.get())
        || (SLACK.allocations.get().is_multiple_of(ALLOCATIONS_PER_LOOK)
            && peak_kibibytes() > SLACK.peak.get() + MOST_GROWTH)
}

fn peak_kibibytes() -> i64 {
    let mut usage = MaybeUninit::<libc::rusage>::zeroed();
    // SAFETY: it is all integers, and the call writes no further.
    unsafe {
        libc::getrusage(libc::RUSAGE_SELF, usage.as_mut_ptr());
        usage.assume_init().ru_maxrss
    }
}

#[inline]
fn is_due(patience: i64, slack: i64) -> bool {
    let interpreter = interpreter();
    let threshold = interpreter.gc_threshold.get();
    i64::from(interpreter.gc_count.get()) > patience * i64::from(threshold) + slack
        && threshold != 0
        && interpreter.gc_enabled.get() != 0
        && interpreter.gc_collecting.get() == 0
}

pub(super) fn run_if_due() {
    if !is_due(1, 0) || Thread::current().is_raising() {
        return;
    }
    let (young, before) = (i64::from(interpreter().gc_count.get()), freed_so_far());
    // Only an allocation lets CPython choose the generation. Cells have no free list to avoid it.
    if ffi::PyCell_New(None).is_none() {
        ffi::PyErr_Clear();
    }
    let is_fruitful = (freed_so_far() - before) * FRUITFUL_PARTS >= young;
    SLACK.objects.update(|slack| if is_fruitful { 0 } else { MOST_SLACK.min(slack + young) });
    SLACK.peak.set(peak_kibibytes());
}

fn freed_so_far() -> i64 {
    let it = interpreter();
    (it.gc_freed_young.get() + it.gc_freed_middle.get() + it.gc_freed_old.get()) as i64
}

/// Deals with a collection that fell due in native code, on the way back to the interpreter.
#[inline]
pub(crate) fn settle(thread: Thread) {
    if super::is_set(thread) {
        run_if_due();
        shared::recompute(thread);
    }
}
