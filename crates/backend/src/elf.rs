//! A module as an ELF object, or as the text from which GNU as makes one.
//!
//! Every function and all data are global. The code is position-independent. An exit calls
//! [`runtime::DEOPTIMIZE`](pelamis_graph::runtime::DEOPTIMIZE).

use std::fmt::Write;

use gimli::LittleEndian;
use gimli::write::{Address, EndianVec, RelocateWriter};
use object::write::{self, Object, StandardSection, SymbolId, SymbolSection};
use object::{
    BinaryFormat, Endianness, RelocationFlags, SectionKind, SymbolFlags, SymbolKind, SymbolScope,
};
use pelamis_graph::{Datum, Machine, Module, Symbol};

use crate::code::{ALIGNMENT, Relocation};
use crate::unwinding::{Frames, TABLE_ALIGNMENT};
use crate::{Error, Options, assemble, host};

/// The bytes of a relocatable object file for this machine.
pub fn object(module: &Module<Machine>, options: Options) -> Result<Vec<u8>, Error> {
    module.verify()?;
    let mut file = Object::new(BinaryFormat::Elf, host::elf::ARCHITECTURE, Endianness::Little);
    // Without this section, linkers make the stack executable.
    file.add_section(Vec::new(), b".note.GNU-stack".to_vec(), SectionKind::Other);
    let mut relocations = Vec::new();
    let mut define = |name, kind, section, bytes: &[u8], wanted: &[Relocation], r_type| {
        let (id, section) = (symbol(&mut file, name), file.section_id(section));
        file.symbol_mut(id).kind = kind;
        let start = file.add_symbol_data(id, section, bytes, ALIGNMENT as u64);
        for &Relocation { offset, symbol: name, addend } in wanted {
            let (offset, flags) = (start + offset as u64, RelocationFlags::Elf { r_type });
            relocations.push((
                section,
                write::Relocation { offset, symbol: symbol(&mut file, name), addend, flags },
            ));
        }
        start
    };
    let mut frames = Frames::default();
    for (name, graph) in &module.functions {
        let code = assemble(graph, options.unwinding(true), None)?;
        let start = define(
            *name,
            SymbolKind::Text,
            StandardSection::Text,
            &code.bytes,
            &code.relocations,
            host::elf::TO_ADDRESS_WORD,
        );
        // The number is not read: `add_frames` relocates every entry against `.text`.
        frames.add(Address::Symbol { symbol: 0, addend: start as i64 }, &code);
    }
    for (name, words) in &module.data {
        let (mut bytes, mut addresses) = (Vec::new(), Vec::new());
        for &datum in words {
            let offset = bytes.len();
            bytes.extend(i64::to_le_bytes(match datum {
                Datum::Word(word) => word,
                Datum::Address(symbol) => {
                    addresses.push(Relocation { offset, symbol, addend: 0 });
                    0
                }
            }));
        }
        define(
            *name,
            SymbolKind::Data,
            StandardSection::Data,
            &bytes,
            &addresses,
            host::elf::ADDRESS,
        );
    }
    add_frames(&mut file, &frames)?;
    relocations
        .into_iter()
        .try_for_each(|(section, it)| file.add_relocation(section, it))
        .map_err(refused)?;
    file.write().map_err(refused)
}

fn refused(error: write::Error) -> Error {
    Error::Unsupported(format!("an object file: {error}"))
}

/// Adds `.eh_frame`. It names each function by its place in `.text`, which no other library can
/// override as it could a global symbol.
fn add_frames(file: &mut Object<'_>, frames: &Frames) -> Result<(), Error> {
    let empty = Relocatable { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() };
    let Relocatable { bytes, relocations } = frames.write(empty)?;
    let [text, section] =
        [StandardSection::Text, StandardSection::EhFrame].map(|it| file.section_id(it));
    file.set_section_data(section, bytes.into_vec(), TABLE_ALIGNMENT as u64);
    let (symbol, r_type) = (file.section_symbol(text), host::elf::DISTANCE);
    for gimli::write::Relocation { offset, addend, .. } in relocations {
        let (offset, flags) = (offset as u64, RelocationFlags::Elf { r_type });
        let relocation = write::Relocation { offset, symbol, addend, flags };
        file.add_relocation(section, relocation).map_err(refused)?;
    }
    Ok(())
}

/// A section's bytes, and the fields in them that the linker is to fill.
struct Relocatable {
    bytes: EndianVec<LittleEndian>,
    relocations: Vec<gimli::write::Relocation>,
}

impl RelocateWriter for Relocatable {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: gimli::write::Relocation) {
        self.relocations.push(relocation);
    }
}

/// The file's symbol of this name, which is undefined at first.
fn symbol(file: &mut Object<'_>, name: Symbol) -> SymbolId {
    let name = name.as_str().as_bytes();
    let known = file.symbol_id(name);
    known.unwrap_or_else(|| {
        file.add_symbol(write::Symbol {
            name: name.to_vec(),
            value: 0,
            size: 0,
            kind: SymbolKind::Unknown,
            scope: SymbolScope::Dynamic,
            weak: false,
            section: SymbolSection::Undefined,
            flags: SymbolFlags::None,
        })
    })
}

/// The assembly text of what [`object()`] writes, but for its unwind table.
pub fn assembly(module: &Module<Machine>, options: Options) -> Result<String, Error> {
    module.verify()?;
    let mut text = String::new();
    let open = |text: &mut String, section: &str, name: Symbol| {
        _ = writeln!(text, "    {section}\n    .balign {ALIGNMENT}\n    .globl {name}\n{name}:");
    };
    for (index, (name, graph)) in module.functions.iter().enumerate() {
        let listing = assemble(graph, options.listing(true), None)?.listing.unwrap_or_default();
        open(&mut text, ".text", *name);
        // Each function numbers its labels from zero. No symbol has a dot in it.
        _ = writeln!(text, "{}", listing.replace(".L", &format!(".L{index}_")));
    }
    for (name, words) in &module.data {
        open(&mut text, ".data", *name);
        for datum in words {
            _ = match datum {
                Datum::Word(word) => writeln!(text, "    .quad {word}"),
                Datum::Address(symbol) => writeln!(text, "    .quad {symbol}"),
            };
        }
    }
    Ok(text + "    .section .note.GNU-stack,\"\",@progbits\n")
}
