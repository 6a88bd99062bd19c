//! The cap on the memory that native code takes.

use std::cell::Cell;

use pelamis_cpython::GilBound;

use crate::compile::Failure;

/// Each version is mapped on pages of its own.
const PAGE: usize = 4 << 10;

static LIMIT: GilBound<Cell<usize>> = GilBound::new(Cell::new(256 << 20));
static USED: GilBound<Cell<usize>> = GilBound::new(Cell::new(0));

/// A version's share, which is given back when it is dropped.
pub(crate) struct Allowance(usize);

impl Allowance {
    pub(crate) fn claim(bytes: usize) -> Result<Self, Failure> {
        let (share, limit) = (bytes.next_multiple_of(PAGE), LIMIT.get());
        if USED.get() + share > limit {
            return Err(Failure::Refused(format!(
                "native code has filled its {} MiB",
                limit >> 20
            )));
        }
        USED.update(|used| used + share);
        Ok(Self(share))
    }
}

impl Drop for Allowance {
    fn drop(&mut self) {
        USED.update(|used| used - self.0);
    }
}

pub(crate) fn set_limit(mebibytes: u16) {
    LIMIT.set(usize::from(mebibytes) << 20);
}
