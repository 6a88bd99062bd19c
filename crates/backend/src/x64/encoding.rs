//! The format that all instructions share: prefix, REX or VEX, opcode, ModRM, SIB and immediate.
//!
//! Each method of [`Encoding`] is a field that an `encode` in the spec may use.

use pelamis_graph::linkage::Register::General;

use super::buffer::{Buffer, Label};
use super::condition::Condition;
use super::operand::{Address, Place};

const REX: u8 = 0x40;
const REX_W: u8 = 8;
const REX_R: u8 = 4;
const REX_X: u8 = 2;
const REX_B: u8 = 1;
/// As ModRM's r/m, a SIB byte follows. As SIB's index, there is none.
const ESCAPE: u8 = 4;
/// With mode 0, 32 bits of displacement take the place of the base.
const NO_BASE: u8 = 5;

/// Another opcode, which GNU as prefers for some operands.
#[derive(Clone, Copy)]
enum Alternative {
    Swapped(u8),
    ForRax(u8),
    ForOne(u8),
    ForRegister(u8),
}

/// One instruction.
#[derive(Clone, Copy, Default)]
pub(super) struct Encoding {
    prefix: Option<u8>,
    rex: u8,
    /// The L bit, if the prefix, REX and the first byte of the opcode are to be folded into a VEX.
    vex: Option<u8>,
    third: u8,
    byte_register: bool,
    opcode: u16,
    short: Option<u8>,
    alternative: Option<Alternative>,
    /// What is added to either opcode.
    variant: u8,
    reg: u8,
    rm: Option<Place>,
    immediate: i64,
    immediate_size: usize,
    target: Option<Label>,
}

impl Encoding {
    /// A byte that precedes REX.
    pub(super) fn prefix(self, prefix: u8) -> Self {
        Self { prefix: Some(prefix), ..self }
    }

    /// The operands have 64 bits.
    pub(super) fn wide(self) -> Self {
        Self { rex: self.rex | REX_W, ..self }
    }

    /// It has a VEX, and works on 16 bytes. An opcode that starts with `0F 38` or `0F 3A` is written
    /// without the `0F`.
    pub(super) fn vex128(self) -> Self {
        Self { vex: Some(0), ..self }
    }

    /// Likewise on 32 bytes.
    pub(super) fn vex256(self) -> Self {
        Self { vex: Some(1), ..self }
    }

    /// The register in the VEX.
    pub(super) fn third(self, register: Place) -> Self {
        Self { third: number_of(register), ..self }
    }

    /// The register operand has 8 bits, so that numbers 4 to 7 need a REX.
    pub(super) fn byte_register(self) -> Self {
        Self { byte_register: true, ..self }
    }

    /// One or two bytes, the first one high.
    pub(super) fn opcode(self, opcode: u16) -> Self {
        Self { opcode, ..self }
    }

    /// The opcode to use when the immediate or the distance to the target fits in a byte.
    pub(super) fn short(self, opcode: u8) -> Self {
        Self { short: Some(opcode), ..self }
    }

    /// The opcode to use between two registers, with reg and r/m exchanged.
    pub(super) fn swapped(self, opcode: u8) -> Self {
        Self { alternative: Some(Alternative::Swapped(opcode)), ..self }
    }

    /// The opcode that implies an r/m of rax. The short one comes first.
    pub(super) fn for_rax(self, opcode: u8) -> Self {
        Self { alternative: Some(Alternative::ForRax(opcode)), ..self }
    }

    /// The opcode that implies an immediate of one.
    pub(super) fn for_one(self, opcode: u8) -> Self {
        Self { alternative: Some(Alternative::ForOne(opcode)), ..self }
    }

    /// The opcode to which a register is added, in place of an r/m.
    pub(super) fn for_register(self, opcode: u8) -> Self {
        Self { alternative: Some(Alternative::ForRegister(opcode)), ..self }
    }

    /// A condition, added to the opcode.
    pub(super) fn condition(self, condition: Condition) -> Self {
        Self { variant: condition as u8, ..self }
    }

    /// A register, added to the opcode.
    pub(super) fn plus_register(self, register: Place) -> Self {
        let number = number_of(register);
        Self { variant: number & 7, rex: self.rex | high_bit(Some(number), REX_B), ..self }
    }

    /// The register in ModRM's reg.
    pub(super) fn reg(self, register: Place) -> Self {
        self.extension(number_of(register))
    }

    /// The part of the opcode that is in ModRM's reg.
    pub(super) fn extension(self, reg: u8) -> Self {
        Self { reg, rex: self.rex | high_bit(Some(reg), REX_R), ..self }
    }

    /// The register or memory in ModRM's r/m.
    pub(super) fn rm(self, place: Place) -> Self {
        let rex = match place {
            Place::Memory { base, index, .. } => high_bit(base, REX_B) | high_bit(index, REX_X),
            _ => high_bit(place.number(), REX_B),
        };
        Self { rm: Some(place), rex: self.rex | rex, ..self }
    }

    pub(super) fn imm8(self, value: impl Into<i64>) -> Self {
        Self { immediate: value.into(), immediate_size: 1, ..self }
    }

    pub(super) fn imm16(self, value: impl Into<i64>) -> Self {
        Self { immediate: value.into(), immediate_size: 2, ..self }
    }

    pub(super) fn imm32(self, value: impl Into<i64>) -> Self {
        Self { immediate: value.into(), immediate_size: 4, ..self }
    }

    pub(super) fn imm64(self, value: i64) -> Self {
        Self { immediate: value, immediate_size: 8, ..self }
    }

    /// The distance to a label.
    pub(super) fn target(self, label: Label) -> Self {
        Self { target: Some(label), ..self }
    }

    pub(super) fn write(&self, buffer: &mut Buffer) {
        self.preferred().unwrap_or(*self).write_as_it_is(buffer);
    }

    /// The alternative, if it suits the operands.
    fn preferred(self) -> Option<Self> {
        let (alternative, place) = (self.alternative?, self.rm?);
        let bare = Self { rm: None, rex: self.rex & REX_W, ..self };
        let is_short = self.short.is_some() && i8::try_from(self.immediate).is_ok();
        match (alternative, place.number()) {
            // A VEX is shorter without a high register in r/m.
            (Alternative::Swapped(opcode), Some(number))
                if self.vex.is_none() || self.rex == REX_B =>
            {
                let opcode = self.opcode & 0xFF00 | u16::from(opcode);
                Some(bare.opcode(opcode).extension(number).rm(General(self.reg).into()))
            }
            (Alternative::ForRax(opcode), Some(0)) if !is_short => Some(bare.opcode(opcode.into())),
            (Alternative::ForOne(opcode), _) if self.immediate == 1 => {
                Some(Self { immediate_size: 0, ..self.opcode(opcode.into()) })
            }
            (Alternative::ForRegister(opcode), Some(_)) => {
                Some(bare.opcode(opcode.into()).plus_register(place))
            }
            _ => None,
        }
    }

    fn write_as_it_is(&self, buffer: &mut Buffer) {
        let long = self.opcode + u16::from(self.variant);
        let (opcode, immediate_size) = match (self.short.map(|op| op + self.variant), self.target) {
            (Some(short), Some(target)) => return buffer.jump(short, long, target),
            (Some(short), None) if i8::try_from(self.immediate).is_ok() => (short.into(), 1),
            _ => (long, self.immediate_size),
        };
        match self.vex {
            Some(length) => self.write_vex_opcode(length, buffer),
            None => self.write_opcode(opcode, buffer),
        }
        if let Some(place) = self.rm {
            self.write_operand(place, immediate_size, buffer);
        }
        if let Some(target) = self.target {
            buffer.distance(target, 0);
        }
        buffer.extend(&self.immediate.to_le_bytes()[..immediate_size]);
    }

    fn write_opcode(&self, opcode: u16, buffer: &mut Buffer) {
        buffer.extend(self.prefix.as_slice());
        let register = self.rm.and_then(Place::number).unwrap_or(self.reg);
        if self.rex != 0 || (self.byte_register && register >= 4) {
            buffer.extend(&[REX | self.rex]);
        }
        buffer.opcode(opcode);
    }

    fn write_vex_opcode(&self, length: u8, buffer: &mut Buffer) {
        let [escape, opcode] = self.opcode.to_be_bytes();
        let map =
            1 + [0x0F, 0x38, 0x3A].iter().position(|&it| it == escape).expect("it has an escape")
                as u8;
        let prefix =
            [None, Some(0x66), Some(0xF3), Some(0xF2)].iter().position(|&it| it == self.prefix);
        let rest = (!self.third & 15) << 3 | length << 2 | prefix.expect("a VEX can hold it") as u8;
        let (inverted, wide) = ((!self.rex & 7) << 5, (self.rex & REX_W) << 4);
        if map == 1 && self.rex & !REX_R == 0 {
            buffer.extend(&[0xC5, inverted & 0x80 | rest, opcode]);
        } else {
            buffer.extend(&[0xC4, inverted | map, wide | rest, opcode]);
        }
    }

    fn write_operand(&self, place: Place, immediate_size: usize, buffer: &mut Buffer) {
        let Place::Memory { base, index, address: Address { shift, offset } } = place else {
            if let Place::Literal(label) = place {
                buffer.extend(&[pack(0, self.reg, NO_BASE)]);
                return buffer.distance(label, immediate_size);
            }
            let number = place.number().expect("the operand is present");
            return buffer.extend(&[pack(3, self.reg, number)]);
        };
        let (mode, offset_size) = match base {
            None => (0, 4),
            Some(base) if offset == 0 && base & 7 != NO_BASE => (0, 0),
            Some(_) if i8::try_from(offset).is_ok() => (1, 1),
            Some(_) => (2, 4),
        };
        match (base, index) {
            (Some(base), None) if base & 7 != ESCAPE => {
                buffer.extend(&[pack(mode, self.reg, base)])
            }
            _ => {
                let (shift, index) = index.map_or((0, ESCAPE), |index| (shift, index));
                let sib = pack(shift, index, base.unwrap_or(NO_BASE));
                buffer.extend(&[pack(mode, self.reg, ESCAPE), sib]);
            }
        }
        buffer.extend(&offset.to_le_bytes()[..offset_size]);
    }
}

fn number_of(register: Place) -> u8 {
    register.number().expect("the operand is a register")
}

/// `bit`, if the register's number needs a fourth bit.
fn high_bit(number: Option<u8>, bit: u8) -> u8 {
    if number >= Some(8) { bit } else { 0 }
}

/// A ModRM or SIB byte.
fn pack(top: u8, middle: u8, bottom: u8) -> u8 {
    top << 6 | (middle & 7) << 3 | bottom & 7
}
