//! A version in the program's terms: its name, and the line that each part of it stands for.

use std::ops::Range;

use pelamis_backend::{SourceLine, Stretch};
use pelamis_cpython::{Code, Text};
use pelamis_graph::SourcePosition;
use pelamis_optimizer::Entry;

use crate::compile::Version;

/// All that profilers are told of a version. No text in it is empty or has a control character.
pub(super) struct Description {
    pub(super) name: String,
    pub(super) address: usize,
    pub(super) bytes: Vec<u8>,
    /// In order, from the first byte on.
    pub(super) lines: Vec<SourceLine>,
    /// The `.eh_frame` and the `.eh_frame_hdr` that follow the code in memory.
    pub(super) unwind_tables: [Vec<u8>; 2],
}

impl Description {
    pub(super) fn new(code: Code, version: &Version) -> Self {
        let (frames, header) = version.code.unwind_tables().expect("they were asked for");
        Self {
            name: name(code, version.entry),
            address: version.address.addr(),
            bytes: version.code.bytes().to_vec(),
            lines: lines(code, version),
            unwind_tables: [frames, header].map(<[u8]>::to_vec),
        }
    }

    /// The addresses of the code.
    pub(super) fn span(&self) -> Range<usize> {
        self.address..self.address + self.bytes.len()
    }
}

/// What CPython's `-X perf` calls the function, and then which version this is.
fn name(code: Code, entry: Entry) -> String {
    let at = |offset| line(code, offset).unwrap_or_else(|| first_line(code));
    let version = match entry {
        Entry::Call => "call".into(),
        Entry::Direct(_) => "direct call".into(),
        Entry::Loop(header) => format!("loop at {}", at(header)),
        Entry::Resume(offset) | Entry::Batch(offset) => format!("resumed at {}", at(offset)),
    };
    format!("py::{}:{} [{version}]", printable(&code.qualified_name()), file(code))
}

/// Code that stands for no line, such as the prologue, gets the function's first.
fn lines(code: Code, version: &Version) -> Vec<SourceLine> {
    let stretches = version.code.stretches();
    let ends = stretches.iter().skip(1).map(|next| next.offset).chain([version.code.size()]);
    let locate = |(&Stretch { offset, source, .. }, _): (_, usize)| {
        let place = source.and_then(|source| place(code, version, source));
        (offset, place.unwrap_or_else(|| (code, first_line(code))))
    };
    let filled = stretches.iter().zip(ends).filter(|(stretch, end)| stretch.offset < *end);
    let mut places: Vec<_> = filled.map(locate).collect();
    places.dedup_by_key(|&mut (_, place)| place);
    let describe = |(offset, (code, line))| SourceLine { offset, file: file(code), line };
    places.into_iter().map(describe).collect()
}

/// The innermost function that has a line for a position, and that line.
fn place(code: Code, version: &Version, position: SourcePosition) -> Option<(Code, u32)> {
    version.provenances.stack(position).find_map(|step| {
        let code = step.callee.map_or(Some(code), |id| Some(version.callee(id)?.code))?;
        Some((code, line(code, step.offset)?))
    })
}

/// DWARF takes line zero for none.
fn line(code: Code, offset: u32) -> Option<u32> {
    code.line(offset).filter(|&line| line > 0)
}

fn first_line(code: Code) -> u32 {
    line(code, code.start_offset()).unwrap_or(1)
}

fn file(code: Code) -> String {
    printable(&code.file_name())
}

/// A program can give code any name, but a perf map has one line for each.
fn printable(name: &Text) -> String {
    let mut text = String::new();
    for character in name.to_string().chars() {
        match character.is_control() {
            true => text.extend(character.escape_default()),
            false => text.push(character),
        }
    }
    if text.is_empty() { "?".into() } else { text }
}
