//! Executable memory. It is written while it cannot run, and runs only once it cannot be written.

use std::sync::Arc;

use memmap2::{Mmap, MmapMut};

use crate::Error;
use crate::exits::ExitTable;

/// A function's bytes, which run at any address that is aligned as a page is.
pub(crate) struct Assembled {
    pub(crate) bytes: Vec<u8>,
    pub(crate) listing: Option<String>,
}

/// A compiled function. Dropping it frees its memory, so it must outlive its activations.
pub struct Code {
    memory: Mmap,
    listing: Option<String>,
    /// The code holds its address.
    _exits: Arc<ExitTable>,
}

impl Code {
    pub(crate) fn new(assembled: Assembled, exits: Arc<ExitTable>) -> Result<Self, Error> {
        let mut memory = MmapMut::map_anon(assembled.bytes.len())?;
        memory.copy_from_slice(&assembled.bytes);
        Ok(Self { memory: memory.make_exec()?, listing: assembled.listing, _exits: exits })
    }

    /// The address to call, as the graph's descriptor says.
    pub fn entry(&self) -> *const u8 {
        self.memory.as_ptr()
    }

    /// The size in bytes.
    pub fn size(&self) -> usize {
        self.memory.len()
    }

    /// The assembly text, if [`Options::listing`](crate::Options::listing) asked for it.
    pub fn listing(&self) -> Option<&str> {
        self.listing.as_deref()
    }
}
