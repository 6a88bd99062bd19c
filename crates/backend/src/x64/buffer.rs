//! Collects bytes and labels, and gives each jump the shortest form that reaches.
//!
//! Jumps and padding are kept aside as gaps. All jumps start short, and those that fall short grow
//! until none does.

use std::fmt;

use pelamis_graph::Symbol;

use crate::code::Relocation;

/// After this many rounds every jump is made long, which keeps the cost linear.
const ROUNDS: usize = 8;
const SHORT_JUMP: usize = 2;

/// The no-operation of each length up to eight that Intel's manual recommends.
const NOPS: [&[u8]; 9] = [
    &[],
    &[0x90],
    &[0x66, 0x90],
    &[0x0F, 0x1F, 0x00],
    &[0x0F, 0x1F, 0x40, 0x00],
    &[0x0F, 0x1F, 0x44, 0x00, 0x00],
    &[0x66, 0x0F, 0x1F, 0x44, 0x00, 0x00],
    &[0x0F, 0x1F, 0x80, 0x00, 0x00, 0x00, 0x00],
    &[0x0F, 0x1F, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Label {
    Local(usize),
    /// A word that holds the address of a symbol. The loader or the linker provides it.
    AddressOf(Symbol),
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Local(index) => write!(f, ".L{index}"),
            Self::AddressOf(symbol) => write!(f, "{symbol}@GOTPCREL"),
        }
    }
}

impl Label {
    fn index(self) -> usize {
        let Self::Local(index) = self else { unreachable!("{self} is no place in the code") };
        index
    }
}

/// A place in the code, by the bytes and the gaps before it.
#[derive(Clone, Copy)]
pub(super) struct Position {
    bytes: usize,
    gaps: usize,
}

enum Gap {
    /// `short` is dropped once it proves not to reach.
    Jump {
        short: Option<u8>,
        long: u16,
        target: Label,
    },
    Padding {
        alignment: usize,
    },
}

/// Four bytes that hold the distance from the end of their instruction to a label.
struct Distance {
    field: Position,
    /// The bytes of the instruction that follow the field.
    trailing: usize,
    target: Label,
}

#[derive(Default)]
pub(super) struct Buffer {
    bytes: Vec<u8>,
    /// Each with the number of bytes before it.
    gaps: Vec<(usize, Gap)>,
    labels: Vec<Option<Position>>,
    distances: Vec<Distance>,
}

impl Buffer {
    pub(super) fn new_label(&mut self) -> Label {
        self.labels.push(None);
        Label::Local(self.labels.len() - 1)
    }

    pub(super) fn bind(&mut self, label: Label) {
        self.labels[label.index()] = Some(self.position());
    }

    pub(super) fn extend(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    pub(super) fn opcode(&mut self, opcode: u16) {
        self.extend(&opcode.to_be_bytes()[2 - opcode_size(opcode)..]);
    }

    pub(super) fn jump(&mut self, short: u8, long: u16, target: Label) {
        self.gaps.push((self.bytes.len(), Gap::Jump { short: Some(short), long, target }));
    }

    pub(super) fn align(&mut self, alignment: usize) {
        self.gaps.push((self.bytes.len(), Gap::Padding { alignment }));
    }

    /// Appends the distance to `target`, in an instruction that has `trailing` more bytes.
    pub(super) fn distance(&mut self, target: Label, trailing: usize) {
        self.distances.push(Distance { field: self.position(), trailing, target });
        self.extend(&[0; 4]);
    }

    /// Also returns what tells the offset of a position.
    pub(super) fn finish(mut self) -> (Vec<u8>, Vec<Relocation>, impl Fn(Position) -> usize) {
        let filled = self.relax();
        let offset = |position: Position| position.bytes + filled[position.gaps];
        let distance = |from: usize, to: Label| {
            (offset(bound(&self.labels, to)).wrapping_sub(from) as i32).to_le_bytes()
        };
        let mut code = Vec::with_capacity(offset(self.position()));
        let mut copied = 0;
        for (index, &(bytes, ref gap)) in self.gaps.iter().enumerate() {
            code.extend_from_slice(&self.bytes[std::mem::replace(&mut copied, bytes)..bytes]);
            let end = bytes + filled[index + 1];
            match *gap {
                Gap::Jump { short: Some(short), target, .. } => {
                    code.extend([short, distance(end, target)[0]]);
                }
                Gap::Jump { short: None, long, target } => {
                    code.extend(&long.to_be_bytes()[2 - opcode_size(long)..]);
                    code.extend(distance(end, target));
                }
                Gap::Padding { .. } => {
                    while code.len() < end {
                        code.extend(NOPS[(end - code.len()).min(NOPS.len() - 1)]);
                    }
                }
            }
        }
        code.extend_from_slice(&self.bytes[copied..]);
        let mut relocations = Vec::new();
        for &Distance { field, trailing, target } in &self.distances {
            let (start, rest) = (offset(field), 4 + trailing);
            match target {
                Label::Local(_) => {
                    code[start..start + 4].copy_from_slice(&distance(start + rest, target))
                }
                Label::AddressOf(symbol) => {
                    relocations.push(Relocation { offset: start, symbol, addend: -(rest as i64) });
                }
            }
        }
        (code, relocations, move |position: Position| position.bytes + filled[position.gaps])
    }

    pub(super) fn position(&self) -> Position {
        Position { bytes: self.bytes.len(), gaps: self.gaps.len() }
    }

    /// Settles the jumps. Returns how many bytes the first `n` gaps take, for each `n`.
    fn relax(&mut self) -> Vec<usize> {
        let mut round = 0;
        loop {
            round += 1;
            let filled = self.measure();
            let mut grew = false;
            for (index, (bytes, gap)) in self.gaps.iter_mut().enumerate() {
                let Gap::Jump { short: short @ Some(_), target, .. } = gap else { continue };
                let to = bound(&self.labels, *target);
                let distance =
                    (to.bytes + filled[to.gaps]).wrapping_sub(*bytes + filled[index + 1]);
                if round > ROUNDS || i8::try_from(distance as isize).is_err() {
                    (*short, grew) = (None, true);
                }
            }
            if !grew {
                return filled;
            }
        }
    }

    fn measure(&self) -> Vec<usize> {
        let mut total = 0;
        let totals = self.gaps.iter().map(|&(bytes, ref gap)| {
            total += match *gap {
                Gap::Jump { short: Some(_), .. } => SHORT_JUMP,
                Gap::Jump { long, .. } => opcode_size(long) + 4,
                Gap::Padding { alignment } => (bytes + total).wrapping_neg() % alignment,
            };
            total
        });
        std::iter::once(0).chain(totals).collect()
    }
}

fn bound(labels: &[Option<Position>], label: Label) -> Position {
    labels[label.index()].expect("every label that is used is bound")
}

fn opcode_size(opcode: u16) -> usize {
    if opcode > 0xFF { 2 } else { 1 }
}
