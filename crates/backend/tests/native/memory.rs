//! Loads, stores, addressing modes, and loads folded into comparisons.

use pelamis_graph::{Comparison, Hint, Machine, Memory, Node};

use crate::conditions::{COMPARISONS, branch};
use crate::support::{Build, FLOATS, Function, WORDS, access, with};

type Widen = fn(i64) -> i64;

const INTEGERS: [(Memory, Widen); 7] = [
    (Memory::I8, |n| (n as i8).into()),
    (Memory::U8, |n| (n as u8).into()),
    (Memory::I16, |n| (n as i16).into()),
    (Memory::U16, |n| (n as u16).into()),
    (Memory::I32, |n| (n as i32).into()),
    (Memory::U32, |n| (n as u32).into()),
    (Memory::I64, |n| n),
];

fn address<T>(value: &mut T) -> i64 {
    std::ptr::from_mut(value).expose_provenance() as i64
}

#[test]
fn stores_narrow_and_loads_widen() {
    for (memory, widen) in INTEGERS {
        for (&value, as_constant) in WORDS.iter().flat_map(|value| [(value, false), (value, true)])
        {
            let function = Function::<i64, i64>::new(|builder, at, argument| {
                let stored = if as_constant { builder.int(value) } else { argument };
                builder.effect(Machine::Store(access(memory, 3)), &[at, stored]);
                builder.effect(Machine::Load(access(memory, 3)), &[at])
            });
            let (mut bytes, mut expected) = ([0x55_u8; 16], [0x55_u8; 16]);
            let size = memory.size() as usize;
            expected[3..3 + size].copy_from_slice(&value.to_le_bytes()[..size]);
            assert_eq!(function.call(address(&mut bytes), value), widen(value), "{memory:?}");
            assert_eq!(bytes, expected, "{memory:?}");
        }
    }
}

#[test]
fn floats_pass_through_single_precision() {
    let function = Function::<i64, f64>::new(|builder, double, single| {
        let value = builder.effect(Machine::Load(access(Memory::F64, 0)), &[double]);
        builder.effect(Machine::Store(access(Memory::F32, 0)), &[single, value]);
        builder.effect(Machine::Store(access(Memory::F64, 8)), &[double, value]);
        builder.effect(Machine::Load(access(Memory::F32, 0)), &[single])
    });
    for &value in FLOATS {
        let (mut doubles, mut singles) = ([value, 7.0], [0.0_f32, 7.0]);
        let result = function.call(address(&mut doubles), address(&mut singles));
        assert_eq!(result.to_bits(), f64::from(value as f32).to_bits());
        assert_eq!((doubles[1].to_bits(), singles[1]), (value.to_bits(), 7.0));
    }
}

#[test]
fn increments_reach_an_absolute_address() {
    for amount in [1, -1, 1000, i32::MIN] {
        let mut count = 5_i64;
        let at = address(&mut count);
        let function = Function::<i64, i64>::new(|builder, zero, _| {
            let at = builder.int(at - 16);
            builder.effect(Machine::Increment(access(Memory::I64, 16), amount), &[at]);
            zero
        });
        function.call(0, 0);
        assert_eq!(count, 5 + i64::from(amount));
    }
}

#[test]
fn address_arithmetic_wraps_exactly() {
    let constants = [0, 5, -5, i32::MAX.into(), i32::MIN.into(), 1 << 40];
    for shift in 0..5 {
        for (inner, outer) in constants.iter().flat_map(|&a| constants.map(|b| (a, b))) {
            let function = Function::<i64, i64>::new(|builder, base, index| {
                let index = with(builder, Machine::Subtract, index, inner);
                let scaled = with(builder, Machine::ShiftLeft, index, shift);
                let base = with(builder, Machine::Add, base, inner);
                let sum = builder.pure(Machine::Add, &[scaled, base]);
                with(builder, Machine::Add, sum, outer)
            });
            for (base, index) in [(1000, 3), (i64::MAX, -77)] {
                let expected =
                    ((index - inner) << shift).wrapping_add(base).wrapping_add(inner + outer);
                assert_eq!(function.call(base, index), expected, "{shift} {inner} {outer}");
            }
        }
    }
}

/// Checks a branch on `op` of a loaded value and a constant, in either order.
fn check_folded(op: Machine, rule: fn(i64, i64) -> bool) {
    for (memory, widen) in INTEGERS {
        for (&constant, load_first) in WORDS.iter().flat_map(|word| [(word, false), (word, true)]) {
            let function = Function::<i64, i64>::new(|builder, at, _| {
                let loaded = builder.effect(Machine::Load(access(memory, 0)), &[at]);
                let constant = builder.int(constant);
                let inputs = if load_first { [loaded, constant] } else { [constant, loaded] };
                let condition = builder.pure(op, &inputs);
                branch(builder, condition, Hint::None)
            });
            for mut word in WORDS.iter().copied() {
                let loaded = widen(word);
                let holds =
                    if load_first { rule(loaded, constant) } else { rule(constant, loaded) };
                let result = function.call(address(&mut word), 0);
                assert_eq!(result == 5, holds, "{memory:?} {loaded} {op} {constant} {load_first}");
            }
        }
    }
}

#[test]
fn comparisons_in_memory_see_the_widened_value() {
    for (comparison, rule) in COMPARISONS {
        check_folded(Machine::Compare(comparison), rule);
    }
    check_folded(Machine::And, |a, b| a & b != 0);
}

#[test]
fn a_load_is_not_folded_past_a_write() {
    let writers: [fn(&mut Build, Node, Node); 3] = [
        |builder, at, value| {
            _ = builder.effect(Machine::Store(access(Memory::I64, 0)), &[at, value])
        },
        |builder, at, _| _ = builder.effect(Machine::Increment(access(Memory::I64, 0), 1), &[at]),
        |builder, at, value| {
            builder.choose(value, Hint::None, |builder, _| {
                builder.effect(Machine::Store(access(Memory::I64, 0)), &[at, value]);
                []
            });
        },
    ];
    for write in writers {
        let function = Function::<i64, i64>::new(|builder, at, value| {
            let before = builder.effect(Machine::Load(access(Memory::I64, 0)), &[at]);
            write(builder, at, value);
            let was_four = with(builder, Machine::Compare(Comparison::Equal), before, 4);
            branch(builder, was_four, Hint::None)
        });
        assert_eq!(function.call(address(&mut 4_i64), 9), 5);
    }
}
