//! The code for typical shapes: what is folded, hoisted and moved out of line.

use insta::assert_snapshot;
use pelamis_graph::{Common, Comparison, FloatComparison, Hint, Machine, Memory, Node, Rep};

use crate::support::{Build, EXIT, Function, Scalar, access, c_call, repeat, state, with};

/// The listing up to the exits, which hold addresses that differ from run to run.
fn listing<A: Scalar, R: Scalar>(body: impl FnOnce(&mut Build, Node, Node) -> Node) -> String {
    let function = Function::<A, R>::new(body);
    function.code.listing().unwrap().split("# exits").next().unwrap().to_owned()
}

#[test]
fn a_guarded_loop_over_a_list_of_floats() {
    assert_snapshot!(listing::<i64, f64>(|builder, items, length| {
        let zero = builder.float(0.0);
        repeat(builder, length, &[zero], |builder, index, carried| {
            let scaled = with(builder, Machine::ShiftLeft, index, 3);
            let slot = builder.pure(Machine::Add, &[items, scaled]);
            let item = builder.effect(Machine::Load(access(Memory::I64, 24)), &[slot]);
            let kind = builder.effect(Machine::Load(access(Memory::I64, 8)), &[item]);
            let is_float = with(builder, Machine::Compare(Comparison::Equal), kind, 0x95_0000);
            let state = state(builder, &[items, index, carried[0]]);
            builder.guard(is_float, true, EXIT, state);
            let value = builder.effect(Machine::Load(access(Memory::F64, 16)), &[item]);
            let (count, half) = (builder.pure(Machine::IntToFloat, &[length]), builder.float(0.5));
            let share = builder.pure(Machine::FloatDivide, &[value, count]);
            let term = builder.pure(Machine::FloatMultiply, &[half, share]);
            vec![builder.pure(Machine::FloatAdd, &[carried[0], term])]
        })[0]
    }));
}

#[test]
fn a_release_with_its_slow_path() {
    assert_snapshot!(listing::<i64, i64>(|builder, object, live| {
        let count = access(Memory::I64, 0);
        builder.effect(Machine::Increment(count, -1), &[object]);
        let left = builder.effect(Machine::Load(count), &[object]);
        let dead = with(builder, Machine::Compare(Comparison::Equal), left, 0);
        let inputs = [dead, builder.int(0), builder.int(0x50_0000), object];
        builder.effect(Machine::CallIf(c_call(&[Rep::Word], None)), &inputs);
        live
    }));
}

#[test]
fn a_flag_test_with_a_cold_side() {
    assert_snapshot!(listing::<i64, i64>(|builder, kind, word| {
        let flags = builder.effect(Machine::Load(access(Memory::I64, 168)), &[kind]);
        let is_set = with(builder, Machine::And, flags, 1 << 14);
        let negative = with(builder, Machine::Compare(Comparison::Less), word, 0);
        builder.choose(is_set, Hint::False, |builder, rare| match rare {
            true => [builder.pure(Common::Select(Rep::Word, Hint::None), &[negative, kind, word])],
            false => {
                let absolute = builder.int(0x60_0000);
                [builder.effect(Machine::Load(access(Memory::U8, 4)), &[absolute])]
            }
        })[0]
    }));
}

#[test]
fn a_guard_against_a_zero_divisor() {
    assert_snapshot!(listing::<f64, f64>(|builder, dividend, divisor| {
        let (zero, state) = (builder.float(0.0), state(builder, &[dividend, divisor]));
        let is_zero = builder.pure(Machine::FloatCompare(FloatComparison::Equal), &[divisor, zero]);
        builder.guard(is_zero, false, EXIT, state);
        builder.pure(Machine::FloatDivide, &[dividend, divisor])
    }));
}
