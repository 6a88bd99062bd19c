//! The evaluator's memory: separate regions, with every access checked against their bounds.

use super::EvaluationError;
use crate::Memory;

/// The most bytes in all regions together, counting the cost of keeping each.
const LIMIT: usize = 1 << 28;

/// The high half of an address is one more than its region's index.
#[derive(Default)]
pub(super) struct Regions {
    regions: Vec<Vec<u8>>,
    free: Vec<usize>,
    bytes: usize,
}

impl Regions {
    /// The address of new zeroed bytes.
    pub(super) fn allocate(&mut self, bytes: usize) -> Result<u64, EvaluationError> {
        self.bytes = self.bytes.saturating_add(bytes).saturating_add(size_of::<Vec<u8>>());
        if self.bytes > LIMIT {
            return Err(EvaluationError::Limit("256 MiB of memory"));
        }
        let index = self.free.pop().unwrap_or_else(|| {
            self.regions.push(Vec::new());
            self.regions.len() - 1
        });
        self.regions[index] = vec![0; bytes];
        Ok((index as u64 + 1) << 32)
    }

    /// Gives back what [`Self::allocate`] returned.
    pub(super) fn release(&mut self, address: u64) {
        let index = (address >> 32) as usize - 1;
        self.bytes -= std::mem::take(&mut self.regions[index]).len() + size_of::<Vec<u8>>();
        self.free.push(index);
    }

    fn locate(
        &self,
        address: u64,
        memory: Memory,
    ) -> Result<(usize, std::ops::Range<usize>), EvaluationError> {
        let (index, start) = (((address >> 32) as usize).wrapping_sub(1), address as u32 as usize);
        let range = start..start + memory.size() as usize;
        let exists = self.regions.get(index).is_some_and(|region| range.end <= region.len());
        if exists { Ok((index, range)) } else { Err(EvaluationError::Access(address)) }
    }

    /// The bits of the word or the float that the bytes at `address` widen to.
    pub(super) fn load(&self, address: u64, memory: Memory) -> Result<u64, EvaluationError> {
        let (index, range) = self.locate(address, memory)?;
        let mut bytes = [0; 8];
        bytes[..range.len()].copy_from_slice(&self.regions[index][range]);
        let bits = u64::from_le_bytes(bytes);
        Ok(match memory {
            Memory::I8 => bits as i8 as u64,
            Memory::I16 => bits as i16 as u64,
            Memory::I32 => bits as i32 as u64,
            Memory::F32 => f64::from(f32::from_bits(bits as u32)).to_bits(),
            _ => bits,
        })
    }

    pub(super) fn store(
        &mut self,
        address: u64,
        memory: Memory,
        bits: u64,
    ) -> Result<(), EvaluationError> {
        let (index, range) = self.locate(address, memory)?;
        let bits = match memory {
            Memory::F32 => (f64::from_bits(bits) as f32).to_bits().into(),
            _ => bits,
        };
        let length = range.len();
        self.regions[index][range].copy_from_slice(&bits.to_le_bytes()[..length]);
        Ok(())
    }
}
