//! Reads `co_exceptiontable`: four variable-length numbers for each protected range.

use super::ARGUMENT_LIMIT;
use crate::Error;

/// A range of code units whose exceptions go to one handler.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Protected {
    pub(crate) start: u32,
    pub(crate) end: u32,
    pub(crate) target: u32,
    /// How many slots of the operand stack survive.
    pub(crate) depth: u32,
    /// Whether the raising offset is pushed beneath the exception.
    pub(crate) pushes_offset: bool,
}

/// The ranges, which are in order and do not overlap.
pub(super) fn decode(mut table: &[u8]) -> Result<Vec<Protected>, Error> {
    let mut ranges: Vec<Protected> = Vec::new();
    while !table.is_empty() {
        let mut number = || read_number(&mut table).ok_or(Error::BadExceptionTable);
        let (start, length, target, shape) = (number()?, number()?, number()?, number()?);
        if ranges.last().is_some_and(|previous| previous.end > start) {
            return Err(Error::BadExceptionTable);
        }
        let (depth, pushes_offset) = (shape >> 1, shape & 1 != 0);
        ranges.push(Protected { start, end: start + length, target, depth, pushes_offset });
    }
    Ok(ranges)
}

/// Six bits a byte, most significant first; bit 6 says that more follow.
fn read_number(table: &mut &[u8]) -> Option<u32> {
    let mut number = 0;
    while number < ARGUMENT_LIMIT >> 6 {
        let &byte = table.split_off_first()?;
        number = number << 6 | u32::from(byte & 0x3f);
        if byte & 0x40 == 0 {
            return Some(number);
        }
    }
    None
}
