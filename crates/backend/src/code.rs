//! Executable memory. It is written while it cannot run, and runs only once it cannot be written.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use memmap2::{Mmap, MmapMut};
use pelamis_graph::{SourcePosition, Symbol};

use crate::Error;
use crate::exits::ExitTable;

/// A function's bytes, which run at any address that is a multiple of [`ALIGNMENT`].
pub(crate) struct Assembled {
    pub(crate) bytes: Vec<u8>,
    pub(crate) relocations: Vec<Relocation>,
    pub(crate) listing: Option<String>,
    pub(crate) stretches: Vec<Stretch>,
    /// The bytes may hold its address.
    pub(crate) exits: Option<Arc<ExitTable>>,
}

pub(crate) const ALIGNMENT: usize = 16;

/// Four bytes that are to hold the distance from themselves to a word with the address of a
/// symbol, plus `addend`.
#[derive(Clone, Copy)]
pub(crate) struct Relocation {
    pub(crate) offset: usize,
    pub(crate) symbol: Symbol,
    pub(crate) addend: i64,
}

/// A part of the code that came from one place. It ends where the next starts, and may be empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stretch {
    /// Its distance in bytes from [`Code::entry`].
    pub offset: usize,
    /// How many lines of any [`Code::listing`] come before it.
    pub line: usize,
    /// That of its nodes. The prologue, shared stubs and constants have none.
    pub source: Option<SourcePosition>,
}

/// A compiled function. Dropping it frees its memory, so it must outlive its activations.
pub struct Code {
    memory: Mmap,
    /// Where in that the code starts.
    offset: usize,
    listing: Option<String>,
    stretches: Vec<Stretch>,
    _exits: Option<Arc<ExitTable>>,
}

impl Code {
    pub(crate) fn new(assembled: Assembled) -> Result<Self, Error> {
        if let Some(relocation) = assembled.relocations.first() {
            return Err(Error::Undefined(relocation.symbol));
        }
        let offset = stagger(assembled.bytes.len());
        let mut memory = MmapMut::map_anon(offset + assembled.bytes.len())?;
        memory[offset..].copy_from_slice(&assembled.bytes);
        Ok(Self {
            offset,
            memory: memory.make_exec()?,
            listing: assembled.listing,
            stretches: assembled.stretches,
            _exits: assembled.exits,
        })
    }

    /// The address to call, as the graph's descriptor says.
    pub fn entry(&self) -> *const u8 {
        self.memory[self.offset..].as_ptr()
    }

    /// The size in bytes.
    pub fn size(&self) -> usize {
        self.memory.len() - self.offset
    }

    /// The assembly text, if [`Options::listing`](crate::Options::listing) asked for it.
    pub fn listing(&self) -> Option<&str> {
        self.listing.as_deref()
    }

    /// The whole code in order, if [`Options::stretches`](crate::Options::stretches) asked for it.
    pub fn stretches(&self) -> &[Stretch] {
        &self.stretches
    }
}

/// Where to start code of this size, using up no more pages. If all functions started at the edge
/// of one, they would compete for a few of the sets of the processor's caches.
fn stagger(size: usize) -> usize {
    const PAGE: usize = 4096;
    const LINE: usize = 64;
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    let spare_lines = (size.next_multiple_of(PAGE) - size) / LINE;
    LINE * (COUNT.fetch_add(23, Relaxed) % (spare_lines + 1))
}
