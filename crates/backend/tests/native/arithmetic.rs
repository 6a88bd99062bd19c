//! Each arithmetic operator on edge values, against Rust.

use pelamis_graph::Machine;

use crate::support::{
    EXIT, FLOATS, Function, LEFT, WORDS, for_all_pairs, state, taken_exit, words,
};

type Rule<A, R> = (Machine, fn(A, A) -> R);

#[test]
fn wrapping_operators() {
    let rules: [Rule<i64, i64>; 8] = [
        (Machine::Add, i64::wrapping_add),
        (Machine::Subtract, i64::wrapping_sub),
        (Machine::Multiply, i64::wrapping_mul),
        (Machine::And, |a, b| a & b),
        (Machine::Or, |a, b| a | b),
        (Machine::Xor, |a, b| a ^ b),
        (Machine::ShiftLeft, |a, b| a.wrapping_shl(b as u32)),
        (Machine::ShiftRight, |a, b| a.wrapping_shr(b as u32)),
    ];
    for (op, rule) in rules {
        for_all_pairs::<i64, i64>(
            WORDS,
            |builder, a, b| builder.pure(op, &[a, b]),
            |a, b, run| assert_eq!(run(), rule(a, b), "{a} {op} {b}"),
        );
    }
}

#[test]
fn division_truncates() {
    let rules: [Rule<i64, Option<i64>>; 2] =
        [(Machine::Divide, i64::checked_div), (Machine::Remainder, i64::checked_rem)];
    for (op, rule) in rules {
        for_all_pairs::<i64, i64>(
            WORDS,
            |builder, a, b| builder.effect(op, &[a, b]),
            |a, b, run| assert_eq!(rule(a, b).map(|_| run()), rule(a, b), "{a} {op} {b}"),
        );
    }
}

#[test]
fn division_by_a_constant_is_exact_around_its_multiples() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..300 {
        let divisor = (random.i64(0..) >> random.u32(..63)).max(2);
        let divide = Function::<i64, i64>::new(|builder, dividend, _| {
            let divisor = builder.int(divisor);
            builder.effect(Machine::Divide, &[dividend, divisor])
        });
        for near in [i64::MIN, i64::MAX, 0, random.i64(..), random.i64(..) >> 20] {
            for step in [-1, 0, 1] {
                let dividend = (near / divisor * divisor).wrapping_add(step);
                assert_eq!(divide.call(dividend, 0), dividend / divisor, "{dividend} / {divisor}");
            }
        }
    }
}

#[test]
fn checked_operators_leave_with_their_operands_intact() {
    let rules: [Rule<i64, Option<i64>>; 3] = [
        (Machine::CheckedAdd(EXIT), i64::checked_add),
        (Machine::CheckedSubtract(EXIT), i64::checked_sub),
        (Machine::CheckedMultiply(EXIT), i64::checked_mul),
    ];
    for (op, rule) in rules {
        for_all_pairs::<i64, i64>(
            WORDS,
            |builder, a, b| {
                let state = state(builder, &[a, b]);
                builder.effect(op, &[a, b, state])
            },
            |a, b, run| {
                assert_eq!(run(), rule(a, b).unwrap_or(LEFT), "{a} {op} {b}");
                let taken = taken_exit().map(|(exit, frame)| (exit, frame.locals));
                assert_eq!(taken, rule(a, b).is_none().then(|| (EXIT, words(&[a, b]))));
            },
        );
    }
}

fn assert_same(actual: f64, expected: f64, what: std::fmt::Arguments<'_>) {
    let same = actual.to_bits() == expected.to_bits() || (actual.is_nan() && expected.is_nan());
    assert!(same, "{what} gave {actual:?}, not {expected:?}");
}

#[test]
fn float_operators() {
    let rules: [Rule<f64, f64>; 4] = [
        (Machine::FloatAdd, |a, b| a + b),
        (Machine::FloatSubtract, |a, b| a - b),
        (Machine::FloatMultiply, |a, b| a * b),
        (Machine::FloatDivide, |a, b| a / b),
    ];
    for (op, rule) in rules {
        for_all_pairs::<f64, f64>(
            FLOATS,
            |builder, a, b| builder.pure(op, &[a, b]),
            |a, b, run| assert_same(run(), rule(a, b), format_args!("{a} {op} {b}")),
        );
    }
}

#[test]
fn float_functions() {
    let rules: [Rule<f64, f64>; 3] = [
        (Machine::FloatNegate, |a, _| -a),
        (Machine::FloatAbsolute, |a, _| a.abs()),
        (Machine::FloatSquareRoot, |a, _| a.sqrt()),
    ];
    for (op, rule) in rules {
        let function = Function::<f64, f64>::new(|builder, _, a| builder.pure(op, &[a]));
        for &a in FLOATS {
            assert_same(function.call(0.0, a), rule(a, 0.0), format_args!("{op} {a}"));
        }
    }
}

#[test]
fn conversions() {
    let to_float =
        Function::<i64, f64>::new(|builder, a, _| builder.pure(Machine::IntToFloat, &[a]));
    for &a in WORDS {
        assert_eq!(to_float.call(a, 0).to_bits(), (a as f64).to_bits());
    }
    let to_int = Function::<f64, i64>::new(|builder, a, _| builder.pure(Machine::FloatToInt, &[a]));
    for &a in FLOATS {
        let expected = if a.abs() < 2f64.powi(63) { a as i64 } else { i64::MIN };
        assert_eq!(to_int.call(a, 0.0), expected, "{a}");
    }
}
