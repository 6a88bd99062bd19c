//! Writes the spec's instructions as bytes and as text, and composes moves and jumps from them.
//!
//! Only [`Assembler::constant`] changes the flags of its own accord.

use gimli::write::CallFrameInstruction;
use pelamis_graph::SourcePosition;
use pelamis_graph::linkage::Register;
use rustc_hash::{FxHashMap, FxHashSet};

use super::buffer::{Buffer, Label, Position};
use super::condition::{Condition, Outcome};
use super::operand::{Address, Operands, Place};
use super::{RSP, X64};
use crate::Options;
use crate::code::{Assembled, Stretch};

#[derive(Default)]
pub(super) struct Assembler {
    buffer: Buffer,
    /// The constant pool, in order and by value.
    literals: Vec<(Label, u64)>,
    literal_labels: FxHashMap<u64, Label>,
    lines: Option<Vec<String>>,
    /// Where each stretch starts, in the bytes and in the lines.
    stretches: Option<Vec<(Position, usize, Option<SourcePosition>)>>,
    unwinding: Option<Vec<(Position, CallFrameInstruction)>>,
}

impl Assembler {
    pub(super) fn new(options: Options) -> Self {
        let (lines, stretches) = (options.listing.then(Vec::new), options.stretches.then(Vec::new));
        let unwinding = options.unwinding.then(Vec::new);
        let mut assembler = Self { lines, stretches, unwinding, ..Self::default() };
        assembler.set_source(None);
        assembler
    }

    /// Says where the code that follows came from.
    pub(super) fn set_source(&mut self, source: Option<SourcePosition>) {
        if let Some(stretches) = &mut self.stretches
            && stretches.last().is_none_or(|&(.., latest)| latest != source)
        {
            let line = self.lines.as_ref().map_or(0, Vec::len);
            stretches.push((self.buffer.position(), line, source));
        }
    }

    /// Says how to find the caller's registers from the next instruction on.
    pub(super) fn unwind<Rules>(&mut self, rules: impl FnOnce() -> Rules)
    where
        Rules: IntoIterator<Item = CallFrameInstruction>,
    {
        if let Some(unwinding) = &mut self.unwinding {
            let position = self.buffer.position();
            unwinding.extend(rules().into_iter().map(|rule| (position, rule)));
        }
    }

    pub(super) fn node(&mut self, op: X64, operands: &Operands<'_>) {
        op.encode(operands, &mut self.buffer);
        if let Some(lines) = &mut self.lines {
            op.write_text(operands, lines);
        }
    }

    /// An instruction with a result.
    pub(super) fn compute(&mut self, op: X64, inputs: &[Place], result: impl Into<Place>) {
        self.node(op, &Operands { inputs, result: result.into(), label: None });
    }

    /// An instruction without one.
    pub(super) fn put(&mut self, op: X64, inputs: &[Place]) {
        self.compute(op, inputs, Place::Absent);
    }

    /// An instruction that goes to a label.
    pub(super) fn transfer(&mut self, op: X64, label: Label) {
        self.node(op, &Operands { inputs: &[], result: Place::Absent, label: Some(label) });
    }

    pub(super) fn jump_if(&mut self, outcome: Outcome, label: Label) {
        match outcome {
            Outcome::Holds(condition) => self.transfer(X64::JumpIf(condition), label),
            Outcome::FloatsDiffer => {
                self.transfer(X64::JumpIf(Condition::NotEqual), label);
                self.transfer(X64::JumpIf(Condition::Parity), label);
            }
            Outcome::FloatsEqual => {
                let unordered = self.new_label();
                self.transfer(X64::JumpIf(Condition::Parity), unordered);
                self.transfer(X64::JumpIf(Condition::Equal), label);
                self.bind(unordered);
            }
        }
    }

    /// Copies eight bytes.
    pub(super) fn copy(&mut self, from: impl Into<Place>, to: impl Into<Place>) {
        use Register::{Float, General};
        let (from, to) = (from.into(), to.into());
        let op = match (from, to) {
            _ if from == to => return,
            (Place::Register(Float(_)), Place::Register(Float(_))) => X64::FloatMove,
            (Place::Register(General(_)), Place::Register(Float(_))) => X64::BitsToFloat,
            (Place::Register(Float(_)), Place::Register(General(_))) => X64::FloatToBits,
            (_, Place::Register(Float(_))) => X64::FloatReload,
            (_, Place::Register(General(_))) => X64::Move,
            (Place::Register(register), Place::Memory { base, index, address }) => {
                let store = if let Float(_) = register { X64::StoreF64 } else { X64::Store64 };
                return self.put(store(address), &[general(base), general(index), from]);
            }
            _ => {
                self.push(from);
                return self.put(X64::PopMemory, &[to]);
            }
        };
        self.compute(op, &[from], to);
    }

    /// Copies a vector of so many bytes. At least one side is a register.
    pub(super) fn copy_vector(&mut self, from: Place, to: Place, bytes: u32) {
        let (copy, load, store): (_, fn(_) -> _, fn(_) -> _) = match bytes {
            16 => (X64::FloatMove, X64::MovupsLoad, X64::MovupsStore),
            _ => (X64::Vmovaps, X64::VmovupsLoad, X64::VmovupsStore),
        };
        match (from, to) {
            (Place::Memory { base, index, address }, _) => {
                self.compute(load(address), &[general(base), general(index)], to);
            }
            (_, Place::Memory { base, index, address }) => {
                self.put(store(address), &[general(base), general(index), from]);
            }
            _ => self.compute(copy, &[from], to),
        }
    }

    pub(super) fn constant(&mut self, bits: u64, to: Place) {
        if let Place::Register(Register::Float(_)) = to {
            if bits == 0 {
                return self.compute(X64::FloatXor, &[to, to], to);
            }
            let literal = self.literal(bits);
            return self.copy(literal, to);
        }
        let op = match (bits, u32::try_from(bits), i32::try_from(bits as i64)) {
            (0, ..) => X64::Zero,
            (_, Ok(bits), _) => X64::Constant32(bits),
            (_, _, Ok(bits)) => X64::SignedConstant32(bits),
            _ => X64::Constant64(bits as i64),
        };
        self.compute(op, &[], to);
    }

    pub(super) fn push(&mut self, value: impl Into<Place>) {
        match value.into() {
            value @ Place::Register(Register::General(_)) => self.put(X64::Push, &[value]),
            value @ Place::Register(Register::Float(_)) => {
                self.offset(RSP, -8, RSP);
                self.copy(value, Place::at(RSP, 0));
            }
            memory => self.put(X64::PushMemory, &[memory]),
        }
    }

    /// Sets `to` to `base + offset`.
    pub(super) fn offset(&mut self, base: Register, offset: i32, to: Register) {
        match offset {
            0 => self.copy(base, to),
            _ => {
                let op = X64::LoadAddress(Address { shift: 0, offset });
                self.compute(op, &[base.into(), Place::Absent], to);
            }
        }
    }

    pub(super) fn address_of(&mut self, label: Label, result: Place) {
        self.node(X64::LabelAddress, &Operands { inputs: &[], result, label: Some(label) });
    }

    /// Four bytes of data: the distance from their end to `label`.
    pub(super) fn distance(&mut self, label: Label) {
        self.buffer.distance(label, 0);
        self.note(|| format!(".long {label} - . - 4"));
    }

    /// An entry of the constant pool.
    pub(super) fn literal(&mut self, bits: u64) -> Place {
        Place::Literal(*self.literal_labels.entry(bits).or_insert_with(|| {
            let label = self.buffer.new_label();
            self.literals.push((label, bits));
            label
        }))
    }

    pub(super) fn new_label(&mut self) -> Label {
        self.buffer.new_label()
    }

    pub(super) fn bind(&mut self, label: Label) {
        self.buffer.bind(label);
        self.note(|| format!("{label}:"));
    }

    pub(super) fn align(&mut self, alignment: usize) {
        self.buffer.align(alignment);
        self.note(|| format!(".balign {alignment}"));
    }

    /// Adds a line to the listing alone.
    pub(super) fn note(&mut self, line: impl FnOnce() -> String) {
        if let Some(lines) = &mut self.lines {
            lines.push(line());
        }
    }

    pub(super) fn finish(mut self) -> Assembled {
        if !self.literals.is_empty() {
            self.note(|| "# constants".into());
            self.align(8);
        }
        for (label, bits) in std::mem::take(&mut self.literals) {
            self.bind(label);
            self.buffer.extend(&bits.to_le_bytes());
            self.note(|| format!(".quad {bits:#x}"));
        }
        let (bytes, relocations, offset) = self.buffer.finish();
        let lines = format_lines(self.lines.as_deref().unwrap_or_default());
        // A stretch counts only the lines that the listing keeps.
        let (mut seen, mut kept) = (0, 0);
        let stretch = |(position, line, source)| {
            kept += lines[seen..line].iter().flatten().count();
            seen = line;
            Stretch { offset: offset(position), line: kept, source }
        };
        let stretches = self.stretches.into_iter().flatten().map(stretch).collect();
        let listing = self.lines.map(|_| lines.into_iter().flatten().collect());
        let place = |(position, rule)| (offset(position) as u32, rule);
        let unwinding = self.unwinding.map(|rules| rules.into_iter().map(place).collect());
        Assembled { bytes, relocations, listing, stretches, unwinding, exits: None }
    }
}

/// The base or the index of an address, as an input.
fn general(number: Option<u8>) -> Place {
    number.map_or(Place::Absent, |number| Register::General(number).into())
}

/// Indents the instructions, and drops the labels that none of them names.
fn format_lines(lines: &[String]) -> Vec<Option<String>> {
    let words = lines.iter().flat_map(|line| line.split([' ', '(', '*']));
    let named: FxHashSet<&str> = words.filter(|word| word.starts_with(".L")).collect();
    let format = |line: &String| match line.strip_suffix(':') {
        Some(label) => named.contains(label).then(|| format!("{line}\n")),
        None if line.starts_with('#') => Some(format!("{line}\n")),
        None => Some(format!("    {line}\n")),
    };
    lines.iter().map(format).collect()
}
