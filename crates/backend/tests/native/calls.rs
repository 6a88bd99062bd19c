//! Calls, slow paths, and conventions other than C's.

use pelamis_backend::{Code, compile};
use pelamis_graph::linkage::{CallDescriptor, Located, Location, Register};
use pelamis_graph::{Common, Machine, Node, Rep, Symbol};

use crate::support::{
    Build, EXIT, Function, LEFT, OPTIONS, c_call, code_of, graph_of, state, taken_exit,
    trash_registers, with, words,
};

/// Eight words and ten floats, so that two of each are on the stack.
fn wide_parameters() -> Vec<Rep> {
    [[Rep::Word, Rep::Float]; 8].concat().into_iter().chain([Rep::Float; 2]).collect()
}

#[rustfmt::skip]
extern "C" fn wide(
    a: i64, b: f64, c: i64, d: f64, e: i64, f: f64, g: i64, h: f64, i: i64,
    j: f64, k: i64, l: f64, m: i64, n: f64, o: i64, p: f64, q: f64, r: f64,
) -> i64 {
    trash_registers();
    let [b, d, f, h, j, l, n, p, q, r] = [b, d, f, h, j, l, n, p, q, r].map(|it| it as i64);
    digest([a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r])
}

fn digest(values: impl IntoIterator<Item = i64>) -> i64 {
    values.into_iter().fold(0, |sum, value| sum.wrapping_mul(31).wrapping_add(value))
}

fn build_digest(builder: &mut Build, values: &[Node]) -> Node {
    values.iter().fold(builder.int(0), |sum, &value| {
        let is_float = builder.rep(value) == Some(Rep::Float);
        let value = if is_float { builder.pure(Machine::FloatToInt, &[value]) } else { value };
        let scaled = with(builder, Machine::Multiply, sum, 31);
        builder.pure(Machine::Add, &[scaled, value])
    })
}

fn callee(descriptor: &'static CallDescriptor, body: impl Fn(&mut Build, &[Node]) -> Node) -> Code {
    code_of(&graph_of(descriptor, body), OPTIONS)
}

/// `seed`, `seed + 1` and so on, in these representations.
fn series(builder: &mut Build, seed: Node, reps: &[Rep]) -> Vec<Node> {
    let term = |(step, &rep)| {
        let word = with(builder, Machine::Add, seed, step);
        if rep == Rep::Float { builder.pure(Machine::IntToFloat, &[word]) } else { word }
    };
    (0..).zip(reps).map(term).collect()
}

/// Calls `target` with a series that is needed again afterwards, plainly and as a slow path.
fn check_call(descriptor: &'static CallDescriptor, target: *const ()) {
    let reps: Vec<Rep> = descriptor.parameters.iter().map(|parameter| parameter.rep).collect();
    let count = reps.len() as i64;
    for (conditional, constant) in [(false, false), (false, true), (true, false), (true, true)] {
        let function = Function::<i64, i64>::new(|builder, seed, condition| {
            let seed = if constant { builder.int(100) } else { seed };
            let values = series(builder, seed, &reps);
            let call = [&[builder.int(target as i64)], &values[..]].concat();
            let result = if conditional {
                builder
                    .effect(Machine::CallIf(descriptor), &[&[condition, seed], &call[..]].concat())
            } else {
                builder.effect(Common::Call(descriptor), &call)
            };
            build_digest(builder, &[&[result], &values[..]].concat())
        });
        let expected = |result| digest(std::iter::once(result).chain(100..100 + count));
        let called = digest(100..100 + count);
        assert_eq!(function.call(100, 1), expected(called));
        assert_eq!(function.call(100, 0), expected(if conditional { 100 } else { called }));
    }
}

#[test]
fn c_functions_take_stack_arguments() {
    check_call(c_call(&wide_parameters(), Some(Rep::Word)), wide as *const ());
}

#[test]
fn compiled_functions_take_stack_arguments() {
    let descriptor = c_call(&wide_parameters(), Some(Rep::Word));
    let callee = callee(descriptor, build_digest);
    check_call(descriptor, callee.entry().cast());
}

/// Passes values in a callee-saved register and on the stack, and preserves nearly everything.
fn unusual(target: Location, result: Location) -> &'static CallDescriptor {
    let at = |rep, location| Located { rep, location };
    let general = (0..16).filter(|number| ![4, 5, 11].contains(number)).map(Register::General);
    c_call(&[], None).with(|unusual| {
        unusual.target = target;
        unusual.parameters = vec![
            at(Rep::Word, Location::Register(Register::General(3))),
            at(Rep::Float, Location::CallerSlot(2)),
            at(Rep::Float, Location::Register(Register::Float(9))),
            at(Rep::Word, Location::CallerSlot(0)),
        ];
        unusual.results = vec![at(Rep::Word, result)];
        unusual.return_slots = 2;
        unusual.callee_saved = general.chain((0..16).map(Register::Float)).collect();
    })
}

#[test]
fn other_conventions_are_honoured() {
    extern "C" fn trash() {
        trash_registers();
    }
    let r12 = Location::Register(Register::General(12));
    for target in [Location::AnyRegister, r12, Location::CallerSlot(3)] {
        for result in [Location::Register(Register::General(13)), Location::ReturnSlot(1)] {
            for slow in [false, true] {
                let descriptor = unusual(target, result);
                let callee = callee(descriptor, |builder, parameters| {
                    let (target, void) =
                        (builder.int(trash as *const () as i64), c_call(&[], None));
                    match slow {
                        true => builder.effect(Machine::CallIf(void), &[target; 3]),
                        false => builder.effect(Common::Call(void), &[target]),
                    };
                    build_digest(builder, parameters)
                });
                check_call(descriptor, callee.entry().cast());
            }
        }
    }
}

#[test]
fn an_exit_returns_by_the_functions_convention() {
    let descriptor = unusual(Location::AnyRegister, Location::ReturnSlot(1));
    let callee = callee(descriptor, |builder, parameters| {
        let state = state(builder, parameters);
        builder.guard(parameters[0], false, EXIT, state);
        parameters[0]
    });
    let caller = Function::<i64, i64>::new(|builder, seed, _| {
        let values = series(builder, seed, &[Rep::Word, Rep::Float, Rep::Float, Rep::Word]);
        let call = [&[builder.int(callee.entry() as i64)], &values[..]].concat();
        let result = builder.effect(Common::Call(descriptor), &call);
        build_digest(builder, &[&[result], &values[..]].concat())
    });
    assert_eq!(caller.call(1, 0), digest([LEFT, 1, 2, 3, 4]));
}

#[test]
fn a_checked_slow_path_leaves_when_its_callee_fails() {
    extern "C" fn identity(value: i64) -> i64 {
        trash_registers();
        value
    }
    for uses_result in [false, true] {
        let function = Function::<i64, i64>::new(|builder, condition, value| {
            let (target, word) =
                (identity as *const () as i64, with(builder, Machine::Xor, value, 1));
            let (target, state) = (builder.int(target), state(builder, &[word, condition, value]));
            let op = Machine::CheckedCallIf(c_call(&[Rep::Word], Some(Rep::Word)), EXIT);
            let result = builder.effect(op, &[condition, word, target, value, state]);
            if uses_result { result } else { builder.int(0) }
        });
        for (condition, value, result) in [(0, i64::MIN, i64::MIN + 1), (2, i64::MAX, i64::MAX)] {
            assert_eq!(function.call(condition, value), if uses_result { result } else { 0 });
        }
        assert_eq!(function.call(2, Machine::FAILURE), LEFT);
        assert_eq!(taken_exit().unwrap().1.locals, words(&[i64::MIN + 1, 2, i64::MIN]));
    }
}

#[test]
fn a_slow_path_without_a_result_keeps_its_word() {
    extern "C" fn trash() {
        trash_registers();
    }
    let function = Function::<i64, i64>::new(|builder, condition, word| {
        let target = builder.int(trash as *const () as i64);
        builder.effect(Machine::CallIf(c_call(&[], None)), &[condition, word, target])
    });
    assert_eq!(function.call(1, 42), 42);
}

#[test]
fn a_frame_of_several_pages_is_probed() {
    let function = Function::<i64, i64>::new(|builder, seed, _| {
        let divide = |step| {
            let value = with(builder, Machine::Add, seed, step);
            builder.effect(Machine::Divide, &[value, seed])
        };
        let values: Vec<Node> = (0..1100).map(divide).collect();
        build_digest(builder, &values)
    });
    assert_eq!(function.call(1, 0), digest(1..1101));
    assert_eq!(function.code.listing().unwrap().matches("leaq -4096(%rsp), %rsp").count(), 2);
}

fn refusal(descriptor: &'static CallDescriptor, body: fn(&mut Build, &[Node]) -> Node) -> String {
    let graph = graph_of(descriptor, body);
    graph.verify().unwrap();
    compile(&graph, OPTIONS, |_, _| unreachable!()).err().expect("it is refused").to_string()
}

#[test]
fn impossible_graphs_are_errors() {
    let plain = c_call(&[Rep::Word], Some(Rep::Word));
    let in_stack_pointer =
        plain.with(|it| it.parameters[0].location = Location::Register(Register::General(4)));
    assert_eq!(
        refusal(in_stack_pointer, |_, it| it[0]),
        "cannot compile the descriptor `test`, which names a reserved or missing register"
    );
    let cramped = plain.with(|it| it.allocatable = Some(vec![Register::General(0)]));
    assert_eq!(
        refusal(cramped, |_, it| it[0]),
        "cannot compile with under 4 registers of a class, as `test` asks"
    );
    assert_eq!(
        refusal(plain, |builder, _| builder.symbol(Symbol::new("lost"))),
        "`lost` is not defined"
    );
}
