//! What a taken exit captures, and what its handler may do.

use std::sync::LazyLock;

use pelamis_backend::compile;
use pelamis_graph::runtime::{Completion, Value};
use pelamis_graph::{
    Captured, CapturedFrame, Combine, Common, Comparison, Exit, Hint, Machine, Rep, Safety,
};

use crate::support::{
    EXIT, Function, LEFT, OPTIONS, c_call, graph_of, list, repeat, state, taken_exit,
    trash_registers, with, words,
};

#[test]
fn nested_states_are_captured_whole() {
    let function = Function::<i64, i64>::new(|builder, leaves, word| {
        let (float, big) = (builder.pure(Machine::IntToFloat, &[word]), builder.int(1 << 40));
        let half = builder.float(0.5);
        let object = builder.pure(Common::ObjectState(4, 2, 3), &[float, word, half]);
        let (shared, empty) = (list(builder, &[word, object, word]), list(builder, &[]));
        let outer = builder.pure(
            Common::FrameState(10, Combine::Ignore, 0, false),
            &[shared, empty, empty, big, word],
        );
        let inner = [empty, shared, object, leaves, big, outer];
        let inner = builder.pure(Common::FrameState(11, Combine::Ignore, 0, true), &inner);
        let [leave, stay] = builder.fork(Common::Branch(Hint::False, Safety::Plain), &[leaves]);
        builder.enter(leave);
        builder.terminate(Common::Deoptimize(EXIT), &[inner]);
        builder.enter(stay);
        word
    });
    assert_eq!((function.call(0, 8), taken_exit()), (8, None));

    let (word, big) = (Captured::Word(8), Captured::Word(1 << 40));
    let fields = vec![Captured::Float(8.0), word.clone(), Captured::Float(0.5)];
    let object = Captured::Object { id: 4, shape: 2, fields };
    let shared = Captured::List(vec![word.clone(), object.clone(), word.clone()]);
    assert_eq!(function.call(3, 8), LEFT);
    let (exit, inner) = taken_exit().unwrap();
    let parts = |it: &CapturedFrame| {
        (
            it.id,
            [&it.parameters, &it.locals, &it.stack, &it.context, &it.closure].map(Captured::clone),
        )
    };
    let outer = inner.caller.as_ref().unwrap();
    assert_eq!((exit, &outer.caller), (EXIT, &None));
    assert_eq!(parts(outer), (10, [shared.clone(), words(&[]), words(&[]), big.clone(), word]));
    assert_eq!(parts(&inner), (11, [words(&[]), shared, object, Captured::Word(3), big]));
}

#[test]
fn an_exit_in_a_nested_loop_sees_the_current_iteration() {
    let function = Function::<i64, i64>::new(|builder, limit, stop| {
        repeat(builder, limit, &[], |builder, row, _| {
            let first = with(builder, Machine::Multiply, row, 10);
            repeat(builder, limit, &[], |builder, column, _| {
                let cell = builder.pure(Machine::Add, &[first, column]);
                let found = builder.pure(Machine::Compare(Comparison::Equal), &[cell, stop]);
                let state = state(builder, &[limit, row, first, column]);
                builder.guard(found, false, EXIT, state);
                Vec::new()
            })
        });
        limit
    });
    assert_eq!(function.call(5, 99), 5);
    assert_eq!(function.call(5, 32), LEFT);
    assert_eq!(taken_exit().unwrap().1.locals, words(&[5, 3, 30, 2]));
}

#[test]
fn an_endless_loop_ends_by_its_exit() {
    let function = Function::<i64, i64>::new(|builder, start, _| {
        let open = builder.open_loop(&[start]);
        let (value, three) = (open.phis()[0], builder.int(3));
        let [stay, never] = builder.fork(Common::Branch(Hint::True, Safety::Plain), &[start]);
        builder.enter(stay);
        let state = state(builder, &[value]);
        let next = builder.effect(Machine::CheckedMultiply(EXIT), &[value, three, state]);
        let back = builder.leave();
        builder.close_loop(open, vec![(back, [next])]);
        builder.enter(never);
        value
    });
    assert_eq!(function.call(1, 0), LEFT);
    assert_eq!(taken_exit().unwrap().1.locals, words(&[3_i64.pow(39)]));
}

#[test]
fn a_handler_may_run_the_same_code() {
    fn factorial(_: Exit, frame: CapturedFrame) -> Completion {
        trash_registers();
        let Captured::Word(n) = frame.closure else { unreachable!() };
        Completion::Return(vec![Value::Word(n * FACTORIAL.call(n - 1, 0))])
    }
    static FACTORIAL: LazyLock<Function<i64, i64>> = LazyLock::new(|| {
        let graph = graph_of(c_call(&[Rep::Word; 2], Some(Rep::Word)), |builder, parameters| {
            let state = builder.frame(0, [parameters[0]; 5]);
            builder.guard(parameters[0], false, EXIT, state);
            builder.int(1)
        });
        Function::of_code(&graph, compile(&graph, OPTIONS, factorial).unwrap())
    });
    assert_eq!(FACTORIAL.call(10, 0), 3_628_800);
}

#[test]
fn code_is_not_writable() {
    let function = Function::<i64, i64>::new(|_, word, _| word);
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    let permissions = maps.lines().find_map(|line| {
        let fields: Vec<&str> = line.split(['-', ' ']).collect();
        let [start, end] = [0, 1].map(|index| usize::from_str_radix(fields[index], 16).unwrap());
        (start..end).contains(&function.code.entry().addr()).then(|| line.split(' ').nth(1))
    });
    assert_eq!(permissions.flatten(), Some("r-xp"));
}
