//! The tables by which an unwinder finds a function's caller: `.eh_frame` and `.eh_frame_hdr`.
//!
//! The target says what changes at each instruction. In memory the tables follow the code as they
//! would in a shared library, and hold only distances, so tools can take them as they are.

use gimli::write::{
    Address, CallFrameInstruction, EhFrame, EndianVec, FrameDescriptionEntry, FrameTable, Writer,
};
use gimli::{
    DW_EH_PE_datarel, DW_EH_PE_pcrel, DW_EH_PE_sdata4, DW_EH_PE_udata4, Encoding, Format,
    LittleEndian,
};

use crate::code::Assembled;
use crate::{Error, host};

/// Each rule holds from an offset in the code on.
pub(crate) type Rules = Vec<(u32, CallFrameInstruction)>;

pub(crate) const TABLE_ALIGNMENT: usize = 8;
/// The size of an `.eh_frame_hdr` for one function.
pub(crate) const HEADER_SIZE: usize = 20;

/// The contents of an `.eh_frame`.
#[derive(Default)]
pub(crate) struct Frames(FrameTable);

impl Frames {
    pub(crate) fn add(&mut self, start: Address, function: &Assembled) {
        // `.eh_frame` has versions of its own, whatever that of the rest of DWARF.
        let encoding = Encoding { format: Format::Dwarf32, version: 1, address_size: 8 };
        let mut common = host::cfi::common_entry(encoding);
        common.fde_address_encoding = DW_EH_PE_pcrel | DW_EH_PE_sdata4;
        let common = self.0.add_cie(common);
        let mut entry = FrameDescriptionEntry::new(start, function.bytes.len() as u32);
        for (offset, rule) in function.unwinding.iter().flatten() {
            entry.add_instruction(*offset, rule.clone());
        }
        self.0.add_fde(common, entry);
    }

    pub(crate) fn write<W: Writer>(&self, writer: W) -> Result<W, Error> {
        let mut section = EhFrame(writer);
        self.0.write_eh_frame(&mut section).map_err(refused)?;
        Ok(section.0)
    }
}

pub(crate) fn refused(error: gimli::write::Error) -> Error {
    Error::Unsupported(format!("debugging information: {error}"))
}

/// A function's `.eh_frame` and then its `.eh_frame_hdr`, to lie `distance` bytes after its start.
pub(crate) fn tables(function: &Assembled, distance: usize) -> Result<Vec<u8>, Error> {
    let mut frames = Frames::default();
    // The writer takes the section to be at address zero, which puts the function below that.
    frames.add(Address::Constant((distance as u64).wrapping_neg()), function);
    let mut bytes = frames.write(EndianVec::new(LittleEndian))?.into_vec();
    // The common entry comes first, and starts with its length. A length of zero ends the section.
    let entry = 4 + i32::from_le_bytes(*bytes.first_chunk().expect("an entry was written"));
    bytes.extend([0; 4]);

    let (version, count, section) = (1, 1, -(bytes.len() as i32));
    let encodings =
        [DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4, DW_EH_PE_datarel | DW_EH_PE_sdata4];
    bytes.push(version);
    bytes.extend(encodings.map(|encoding| encoding.0));
    // The section's distance is from its own field. Those in the one row are from the header.
    let fields = [section - 4, count, section - distance as i32, section + entry];
    bytes.extend(fields.into_iter().flat_map(i32::to_le_bytes));
    Ok(bytes)
}

unsafe extern "C" {
    fn __register_frame(section: *const u8);
    fn __deregister_frame(section: *const u8);
}

/// The address of an `.eh_frame` that libgcc's unwinder knows of, until this is dropped.
pub(crate) struct Registration(usize);

impl Registration {
    /// # Safety
    ///
    /// `tables` must come from [`tables`], and stay in place and unchanged until the result is
    /// dropped.
    pub(crate) unsafe fn new(tables: &[u8]) -> Self {
        // SAFETY: the caller vouches for the section. libgcc has its own lock.
        unsafe { __register_frame(tables.as_ptr()) };
        Self(tables.as_ptr().expose_provenance())
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        // SAFETY: `new` registered this section, which is still in place.
        unsafe { __deregister_frame(std::ptr::with_exposed_provenance(self.0)) };
    }
}
