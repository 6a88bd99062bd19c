//! An ELF file that describes code which is already in memory: its name, lines and unwind table.
//!
//! It holds no instructions and needs no relocation, which is what GDB's JIT interface takes.

use gimli::write::{
    Address, AttributeValue, DwarfUnit, EndianVec, LineProgram, LineString, Sections,
};
use gimli::{Encoding, Format, LineEncoding, LittleEndian};
use object::write::elf::{FileHeader, SectionHeader, Sym, Writer};
use object::{Endianness, elf};

use crate::{Code, Error, host, unwinding};

const ENCODING: Encoding = Encoding { format: Format::Dwarf32, version: 4, address_size: 8 };
/// The index of `.text`, which follows the null section.
const TEXT: u32 = 1;

/// The line that a part of some code stands for. The part ends where the next starts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceLine {
    /// Its distance in bytes from [`Code::entry`].
    pub offset: usize,
    /// The path of the source.
    pub file: String,
    /// Counted from one.
    pub line: u32,
}

impl Code {
    /// An ELF file that tells a debugger this code's name and lines, and how to unwind it if
    /// [`Options::unwinding`](crate::Options::unwinding) asked for that.
    ///
    /// The lines must be in order and within the code. No name or path can be empty or hold a zero.
    pub fn symbol_file(&self, name: &str, lines: &[SourceLine]) -> Result<Vec<u8>, Error> {
        let mut names = lines.iter().map(|line| line.file.as_str()).chain([name]);
        if let Some(name) = names.find(|name| name.is_empty() || name.contains('\0')) {
            return Err(Error::Unsupported(format!("a symbol file that names {name:?}")));
        }
        if !lines.iter().map(|line| line.offset).chain([self.size()]).is_sorted() {
            return Err(Error::Unsupported("a symbol file whose lines are out of order".into()));
        }
        let debugging = debugging_sections(self, name, lines).map_err(unwinding::refused)?;
        write(self, name, &debugging)
            .map_err(|error| Error::Unsupported(format!("a symbol file: {error}")))
    }
}

/// The names and contents of the DWARF sections for a unit of one function.
fn debugging_sections(
    code: &Code,
    name: &str,
    lines: &[SourceLine],
) -> gimli::write::Result<Vec<(&'static str, Vec<u8>)>> {
    let (start, size) = (Address::Constant(code.entry().addr() as u64), code.size() as u64);
    let file = lines.first().map_or(name, |line| &line.file);
    let mut dwarf = DwarfUnit::new(ENCODING);
    dwarf.unit.line_program = line_program(start, size, file, lines);
    let root = dwarf.unit.root();
    let function = dwarf.unit.add(root, gimli::DW_TAG_subprogram);
    for (entry, name) in [(root, file), (function, name)] {
        let entry = dwarf.unit.get_mut(entry);
        entry.set(gimli::DW_AT_name, AttributeValue::String(name.into()));
        entry.set(gimli::DW_AT_low_pc, AttributeValue::Address(start));
        entry.set(gimli::DW_AT_high_pc, AttributeValue::Udata(size));
    }
    let (mut sections, mut written) = (Sections::new(EndianVec::new(LittleEndian)), Vec::new());
    dwarf.write(&mut sections)?;
    sections.for_each_mut(|id, bytes| {
        written.push((id.name(), bytes.take()));
        gimli::write::Result::Ok(())
    })?;
    written.retain(|(_, bytes)| !bytes.is_empty());
    Ok(written)
}

fn line_program(start: Address, size: u64, file: &str, lines: &[SourceLine]) -> LineProgram {
    let text = |text: &str| LineString::String(text.into());
    let mut program =
        LineProgram::new(ENCODING, LineEncoding::default(), text("."), None, text(file), None);
    program.begin_sequence(Some(start));
    for SourceLine { offset, file, line } in lines {
        let file = program.add_file(text(file), program.default_directory(), None);
        let row = program.row();
        (row.address_offset, row.file, row.line) = (*offset as u64, file, u64::from(*line));
        program.generate_row();
    }
    program.end_sequence(size);
    program
}

fn write(
    code: &Code,
    name: &str,
    debugging: &[(&'static str, Vec<u8>)],
) -> object::write::Result<Vec<u8>> {
    let (mut bytes, mut header) = (Vec::new(), Vec::new());
    let mut file = Writer::new_single_phase(Endianness::Little, true, &mut bytes);
    let (e_type, e_machine) = (elf::ET_EXEC, host::elf::MACHINE);
    file.write_file_header(&FileHeader { e_type, e_machine, ..FileHeader::default() })?;

    let mut section = |name: &'static str, contents: &[u8]| {
        let (name, sh_offset) = (file.add_section_name(name.as_bytes()), file.offset());
        file.write(contents);
        SectionHeader {
            sh_name: file.section_name_offset(Some(name)),
            sh_type: elf::SHT_PROGBITS,
            sh_offset,
            sh_size: contents.len() as u64,
            ..SectionHeader::default()
        }
    };
    let (start, size) = (code.entry().addr() as u64, code.size() as u64);
    let mut sections = vec![SectionHeader {
        sh_type: elf::SHT_NOBITS,
        sh_flags: elf::SHF_ALLOC | elf::SHF_EXECINSTR,
        sh_addr: start,
        sh_size: size,
        ..section(".text", &[])
    }];
    sections.extend(code.unwind_tables().map(|(frames, _)| SectionHeader {
        sh_flags: elf::SHF_ALLOC,
        sh_addr: frames.as_ptr().addr() as u64,
        ..section(".eh_frame", frames)
    }));
    sections.extend(debugging.iter().map(|(name, contents)| section(name, contents)));

    let name = file.add_string(name.as_bytes());
    file.write_null_symbol();
    file.write_symbol(&Sym {
        section: Some(TEXT),
        st_name: file.string_offset(Some(name)),
        st_info: elf::SymbolInfo::new(elf::STB_GLOBAL, elf::STT_FUNC),
        st_value: start,
        st_size: size,
        st_other: elf::SymbolOther::default(),
        st_shndx: elf::SHN_UNDEF,
    });
    file.write_strtab()?;
    file.write_shstrtab()?;

    file.write_null_section_header();
    sections.iter().for_each(|section| _ = file.write_section_header(section));
    file.write_strtab_section_header();
    // Only the null symbol is local.
    file.write_symtab_section_header(1);
    file.write_shstrtab_section_header();
    // The header says where the sections are, which is known only now.
    file.write_file_header_to(&mut header)?;
    bytes[..header.len()].copy_from_slice(&header);
    Ok(bytes)
}
