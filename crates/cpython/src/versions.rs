//! Makes the version numbers by which caches know that a dict or its keys are unchanged.

use std::cell::Cell;

use crate::GilBound;

/// The interpreter's caches hold only 16 bits of it, so it must come from the interpreter's count.
#[cfg(Py_3_12)]
pub(crate) fn for_keys() -> Option<u32> {
    let next = &crate::state::interpreter().next_keys_version;
    Some(next.get()).filter(|&it| it != 0).inspect(|it| next.set(it.wrapping_add(1)))
}

/// CPython counts up from the bottom of the range, so ours count down from the top.
#[cfg(not(Py_3_12))]
pub(crate) fn for_keys() -> Option<u32> {
    const LOWEST: u32 = 1 << 30;
    static NEXT: GilBound<Cell<u32>> = GilBound::new(Cell::new(i32::MAX as u32));
    Some(NEXT.get()).filter(|&it| it >= LOWEST).inspect(|it| NEXT.set(it - 1))
}

/// A dict's tag after a store, by which extensions cache lookups. These count down too.
#[inline]
pub(crate) fn for_dict(tag: u64) -> u64 {
    /// The bits below the version, which are the watchers'.
    const KEPT: u64 = (cfg!(Py_3_13) as u64 * 0xf00) | (cfg!(Py_3_12) as u64 * 0xff);
    static NEXT: GilBound<Cell<u64>> = GilBound::new(Cell::new(!KEPT));
    NEXT.replace(NEXT.get() - (KEPT + 1)) | (tag & KEPT)
}
