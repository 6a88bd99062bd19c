//! Checks every node's bytes against what GNU as makes of its text, its `modified_flags`
//! against a disassembler's tables, and jumps against their labels.

use std::process::Command;
use std::{env, fs, process};

use fastrand::Rng;
use iced_x86::{Decoder, RflagsBits};
use pelamis_graph::Rep;

use super::assembler::Assembler;
use super::*;
use crate::Options;
use crate::description::Requirement;

/// An attribute that can be drawn at random.
pub(super) trait Sample {
    fn sample(random: &mut Rng) -> Self;
}

macro_rules! sample_integers {
    ($($type:ty),+) => {$(
        impl Sample for $type {
            fn sample(random: &mut Rng) -> Self {
                let edges = [0, 1, -1, 127, 128, -128, -129, random.i64(..)];
                random.choice(edges).unwrap() as Self
            }
        }
    )+};
}
sample_integers!(i8, u8, i16, u16, i32, u32, i64);

impl Sample for Address {
    fn sample(random: &mut Rng) -> Self {
        Self { shift: random.u8(..4), offset: Sample::sample(random) }
    }
}

impl Sample for Condition {
    fn sample(random: &mut Rng) -> Self {
        use Condition::{Below, BelowEqual, Equal, Less, LessEqual, Overflow, Parity};
        let condition =
            random.choice([Overflow, Below, Equal, BelowEqual, Parity, Less, LessEqual]);
        if random.bool() { condition.unwrap() } else { !condition.unwrap() }
    }
}

impl Sample for Symbol {
    fn sample(_: &mut Rng) -> Self {
        Self::new("elsewhere")
    }
}

impl Sample for Exit {
    fn sample(_: &mut Rng) -> Self {
        Self::default()
    }
}

fn register(rep: Rep, random: &mut Rng) -> Place {
    let class = if rep == Rep::Float { Register::Float } else { Register::General };
    std::iter::repeat_with(|| class(random.u8(..16))).find(|&it| it != RSP).unwrap().into()
}

fn place(requirement: Requirement, earlier: &[Place], random: &mut Rng, pool: Place) -> Place {
    match requirement {
        Requirement::Nowhere | Requirement::Manual => Place::Absent,
        Requirement::AnyRegister => register(Rep::Word, random),
        Requirement::Register(rep) => register(rep, random),
        Requirement::RegisterOrMemory(rep) => match random.u8(..4) {
            0 => Place::at(Register::General(random.u8(..16)), Sample::sample(random)),
            1 => pool,
            _ => register(rep, random),
        },
        Requirement::Fixed(register) => register.into(),
        Requirement::Reuse(input) => earlier[input],
    }
}

/// The machine code that GNU as makes of `text`.
fn assemble(text: &str) -> Vec<u8> {
    let folder = env::temp_dir().join(format!("pelamis-x64-{}", process::id()));
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("in.s"), text).unwrap();
    for command in ["as in.s -o out.o", "objcopy -O binary -j .text out.o out.bin"] {
        let words: Vec<&str> = command.split(' ').collect();
        let status = Command::new(words[0]).args(&words[1..]).current_dir(&folder).status();
        assert!(status.expect("binutils is installed").success(), "`{command}` failed");
    }
    let bytes = fs::read(folder.join("out.bin")).unwrap();
    fs::remove_dir_all(folder).unwrap();
    bytes
}

/// The bytes of each instruction.
fn instructions(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    Decoder::new(64, bytes, 0).into_iter().map(|it| &bytes[it.ip() as usize..it.next_ip() as usize])
}

/// Writes `op` with random operands. Its label and its literals are at `label`.
fn write_sample(op: X64, assembler: &mut Assembler, label: Label, random: &mut Rng) {
    let (description, pool) = (op.description().unwrap(), Place::Literal(label));
    let mut inputs = Vec::new();
    for input in description.inputs {
        inputs.push(place(input.requirement, &[], random, pool));
    }
    if format!("{op}").contains("Address {") {
        let absent = Place::Absent;
        inputs[0] = random.choice([inputs[0], inputs[0], RSP.into(), absent]).unwrap();
        inputs[1] = random.choice([inputs[1], absent]).unwrap();
    }
    let output = description.outputs.first().copied().unwrap_or(Requirement::Nowhere);
    let result = place(output, &inputs, random, pool);
    assembler.node(op, &Operands { inputs: &inputs, result, label: Some(label) });
}

#[test]
fn every_node_encodes_as_its_text_assembles() {
    let (mut random, mut assembler) =
        (Rng::with_seed(1), Assembler::new(Options::new().listing(true)));
    let start = assembler.new_label();
    assembler.bind(start);
    for _ in 0..200 {
        for op in X64::samples(&mut random) {
            write_sample(op, &mut assembler, start, &mut random);
        }
    }
    let assembled = assembler.finish();
    let text = assembled.listing.unwrap();
    let (ours, theirs) = (assembled.bytes, assemble(&text));
    let pairs = instructions(&ours).zip(instructions(&theirs));
    for ((ours, theirs), line) in pairs.zip(text.lines().skip(1)) {
        assert_eq!(ours, theirs, "for {line}");
    }
    assert_eq!(ours.len(), theirs.len());
}

#[test]
fn every_node_lists_the_flags_that_it_modifies() {
    use RflagsBits as Bits;
    let named = [("CF", Bits::CF), ("PF", Bits::PF), ("AF", Bits::AF)];
    let named = named.into_iter().chain([("ZF", Bits::ZF), ("SF", Bits::SF), ("OF", Bits::OF)]);
    let random = &mut Rng::with_seed(2);
    for op in (0..20).flat_map(|seed| X64::samples(&mut Rng::with_seed(seed))) {
        let mut assembler = Assembler::default();
        let start = assembler.new_label();
        assembler.bind(start);
        write_sample(op, &mut assembler, start, random);
        let bytes = assembler.finish().bytes;
        let instructions = Decoder::new(64, &bytes, 0).into_iter();
        let modified = instructions.fold(0, |bits, it| bits | it.rflags_modified());
        for (name, _) in named.clone().filter(|(_, bit)| modified & bit != 0) {
            let place = CONDITION_FLAGS.iter().position(|&flag| flag == name).unwrap();
            let listed = op.description().unwrap().modified_flags.0 >> place & 1 == 1;
            assert!(listed, "{op} modifies {name}");
        }
    }
}

/// A jump over `distance` bytes of `ret`, forwards or backwards.
fn jump_over(distance: usize, forwards: bool) -> Vec<u8> {
    let mut assembler = Assembler::default();
    let label = assembler.new_label();
    let mut steps: [&dyn Fn(&mut Assembler); 3] = [
        &|assembler| assembler.transfer(X64::Jump, label),
        &|assembler| (0..distance).for_each(|_| assembler.put(X64::Return, &[])),
        &|assembler| assembler.bind(label),
    ];
    if !forwards {
        steps.reverse();
    }
    steps.iter().for_each(|step| step(&mut assembler));
    assembler.finish().bytes
}

#[test]
fn a_jump_is_short_exactly_when_it_reaches() {
    assert_eq!(jump_over(127, true)[..2], [0xEB, 127]);
    assert_eq!(jump_over(128, true)[..5], [0xE9, 128, 0, 0, 0]);
    assert_eq!(jump_over(126, false)[126..], [0xEB, 0x80]);
    assert_eq!(jump_over(127, false)[127..], [0xE9, 0x7C, 0xFF, 0xFF, 0xFF]);
}
