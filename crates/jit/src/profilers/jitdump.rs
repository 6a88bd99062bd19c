//! The bytes of a jitdump, from which `perf inject --jit` makes a shared library for each version.
//!
//! Linux specifies them in `tools/perf/Documentation/jitdump-specification.txt`.

use pelamis_backend::{SourceLine, host_elf_machine};
use pelamis_cpython::own_thread;

use super::description::Description;

const MAGIC: u32 = u32::from_be_bytes(*b"JiTD");
const VERSION: u32 = 1;
const HEADER_SIZE: u32 = 40;
const RECORD_HEADER_SIZE: usize = 16;

#[derive(Clone, Copy)]
enum Kind {
    CodeLoad = 0,
    DebugInfo = 2,
    UnwindingInfo = 4,
}

/// What this process's file starts with.
pub(super) fn header() -> Vec<u8> {
    let (machine, padding, flags) = (host_elf_machine().into(), 0, 0);
    let words = [MAGIC, VERSION, HEADER_SIZE, machine, padding, std::process::id()];
    Fields::default().u32s(words).u64s([now(), flags]).0
}

/// The records for a version, which no other in the file shares `index` with. perf applies the
/// first two to the next code that is loaded.
pub(super) fn records(description: &Description, index: u64) -> Vec<u8> {
    Fields::default()
        .record(Kind::DebugInfo, debug_info(description))
        .record(Kind::UnwindingInfo, unwinding_info(description))
        .record(Kind::CodeLoad, code_load(description, index))
        .0
}

fn debug_info(Description { address, bytes, lines, .. }: &Description) -> Fields {
    // perf ends the table at the last entry's address, which would leave that line no code.
    let end = lines.last().map(|last| SourceLine { offset: bytes.len(), ..last.clone() });
    let (entries, discriminator) = (lines.iter().chain(&end), 0);
    let head = Fields::default().u64s([*address as u64, entries.clone().count() as u64]);
    entries.fold(head, |fields, SourceLine { offset, file, line }| {
        fields.u64s([(address + offset) as u64]).u32s([*line, discriminator]).text(file)
    })
}

/// The specification puts `.eh_frame_hdr` first, but perf reads it from the end.
fn unwinding_info(Description { unwind_tables: [frames, header], .. }: &Description) -> Fields {
    let size = (frames.len() + header.len()) as u64;
    let mapped_size = size;
    Fields::default().u64s([size, header.len() as u64, mapped_size]).bytes(frames).bytes(header)
}

fn code_load(Description { name, address, bytes, .. }: &Description, index: u64) -> Fields {
    Fields::default()
        .u32s([std::process::id(), own_thread::id() as u32])
        .u64s([*address as u64, *address as u64, bytes.len() as u64, index])
        .text(name)
        .bytes(bytes)
}

/// Nanoseconds on the clock of `perf record -k 1`.
fn now() -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call only writes to `time`.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

/// Values end to end, in this machine's byte order.
#[derive(Default)]
struct Fields(Vec<u8>);

impl Fields {
    fn bytes(mut self, bytes: &[u8]) -> Self {
        self.0.extend_from_slice(bytes);
        self
    }

    fn u32s<const N: usize>(self, values: [u32; N]) -> Self {
        self.bytes(values.map(u32::to_ne_bytes).as_flattened())
    }

    fn u64s<const N: usize>(self, values: [u64; N]) -> Self {
        self.bytes(values.map(u64::to_ne_bytes).as_flattened())
    }

    fn text(self, text: &str) -> Self {
        self.bytes(text.as_bytes()).bytes(&[0])
    }

    fn record(self, kind: Kind, Self(body): Self) -> Self {
        let size = (RECORD_HEADER_SIZE + body.len()) as u32;
        self.u32s([kind as u32, size]).u64s([now()]).bytes(&body)
    }
}
