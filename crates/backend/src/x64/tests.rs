//! Checks every node's bytes against what GNU as makes of its text, and jumps against their labels.

use std::process::Command;
use std::{env, fs, process};

use fastrand::Rng;
use iced_x86::{Decoder, Formatter, GasFormatter};

use super::assembler::Assembler;
use super::operand::Place;
use super::*;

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

/// Equal instructions may have several encodings, so they are compared as decoded text.
fn disassemble(bytes: &[u8]) -> Vec<String> {
    let mut formatter = GasFormatter::new();
    formatter.options_mut().set_gas_show_mnemonic_size_suffix(true);
    let text = |instruction| {
        let mut text = String::new();
        formatter.format(&instruction, &mut text);
        text
    };
    Decoder::new(64, bytes, 0).into_iter().map(text).collect()
}

#[test]
fn every_node_encodes_as_its_text_assembles() {
    let (mut random, mut assembler) = (Rng::with_seed(1), Assembler::new(true));
    let start = assembler.new_label();
    assembler.bind(start);
    let pool = Place::Literal(start);
    for _ in 0..200 {
        for op in X64::samples(&mut random) {
            let constraints = op.constraints().unwrap();
            let mut inputs = Vec::new();
            for input in constraints.inputs {
                inputs.push(place(input.requirement, &[], &mut random, pool));
            }
            if format!("{op}").contains("Address {") {
                let absent = Place::Absent;
                inputs[0] = random.choice([inputs[0], inputs[0], RSP.into(), absent]).unwrap();
                inputs[1] = random.choice([inputs[1], absent]).unwrap();
            }
            let output = constraints.outputs.first().copied().unwrap_or(Requirement::Nowhere);
            let result = place(output, &inputs, &mut random, pool);
            assembler.node(op, &Operands { inputs: &inputs, result, label: Some(start) });
        }
    }
    let assembled = assembler.finish();
    let text = assembled.listing.unwrap();
    let (ours, theirs) = (disassemble(&assembled.bytes), disassemble(&assemble(&text)));
    for ((ours, theirs), line) in ours.iter().zip(&theirs).zip(text.lines().skip(1)) {
        assert_eq!(ours, theirs, "for {line}");
    }
    assert_eq!(ours.len(), theirs.len());
}

/// A jump over `distance` bytes of `ret`, forwards or backwards.
fn jump_over(distance: usize, forwards: bool) -> Vec<u8> {
    let mut assembler = Assembler::new(false);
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
