//! Executable memory. It is written while it cannot run, and runs only once it cannot be written.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use memmap2::{Mmap, MmapMut};
use pelamis_graph::{SourcePosition, Symbol};

use crate::Error;
use crate::exits::ExitTable;
use crate::unwinding::{self, HEADER_SIZE, Registration, Rules, TABLE_ALIGNMENT};

/// A function's bytes, which run at any address that is a multiple of [`ALIGNMENT`].
pub(crate) struct Assembled {
    pub(crate) bytes: Vec<u8>,
    pub(crate) relocations: Vec<Relocation>,
    pub(crate) listing: Option<String>,
    pub(crate) stretches: Vec<Stretch>,
    pub(crate) unwinding: Option<Rules>,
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
    /// It points into `memory`, so it is declared first in order to be dropped first.
    registration: Option<Registration>,
    memory: Mmap,
    /// Where in that the code starts.
    offset: usize,
    size: usize,
    listing: Option<String>,
    stretches: Vec<Stretch>,
    /// The code holds its address.
    _exits: Option<Arc<ExitTable>>,
}

impl Code {
    pub(crate) fn new(assembled: Assembled) -> Result<Self, Error> {
        if let Some(relocation) = assembled.relocations.first() {
            return Err(Error::Undefined(relocation.symbol));
        }
        let size = assembled.bytes.len();
        let distance = size.next_multiple_of(TABLE_ALIGNMENT);
        let tables = match assembled.unwinding {
            Some(_) => unwinding::tables(&assembled, distance)?,
            None => Vec::new(),
        };
        let offset = stagger(distance + tables.len());
        let mut memory = MmapMut::map_anon(offset + distance + tables.len())?;
        memory[offset..][..size].copy_from_slice(&assembled.bytes);
        memory[offset + distance..].copy_from_slice(&tables);
        let memory = memory.make_exec()?;
        let tables = &memory[offset + distance..];
        Ok(Self {
            // SAFETY: the memory cannot be written, never moves, and outlives this field.
            registration: (!tables.is_empty()).then(|| unsafe { Registration::new(tables) }),
            memory,
            offset,
            size,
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
        self.size
    }

    /// The instructions, and the constants that they read.
    pub fn bytes(&self) -> &[u8] {
        &self.memory[self.offset..][..self.size]
    }

    /// Its `.eh_frame` and `.eh_frame_hdr`, if [`Options::unwinding`](crate::Options::unwinding)
    /// asked for them. They lie in that order after the code, from the next multiple of eight.
    pub fn unwind_tables(&self) -> Option<(&[u8], &[u8])> {
        self.registration.as_ref()?;
        let tables = &self.memory[self.offset + self.size.next_multiple_of(TABLE_ALIGNMENT)..];
        Some(tables.split_at(tables.len() - HEADER_SIZE))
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
    /// In lines. A prime seldom divides the number of places, so most get used.
    const STRIDE: usize = 23;
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    let spare_lines = (size.next_multiple_of(PAGE) - size) / LINE;
    LINE * (COUNT.fetch_add(STRIDE, Relaxed) % (spare_lines + 1))
}
