//! Random programs with loops, branches, calls and guards, on more variables than there are
//! registers. Each is interpreted and compiled, and the two must agree.

use fastrand::Rng;
use pelamis_graph::{Captured, Common, Comparison, Exit, Hint, Machine, Node, Rep};

use crate::support::{
    Build, Function, LEFT, OPTIONS, c_call, repeat, state, taken_exit, trash_registers, with,
};

/// A statement. The numbers are variables: `words` and `floats` have as many each.
enum Statement {
    Word(Machine, [usize; 3]),
    Float(Machine, [usize; 3]),
    Constant(usize, i64),
    Swap(usize, usize),
    ToFloat(usize, usize),
    Remainder([usize; 3]),
    Minimum([usize; 3]),
    Call([usize; 3]),
    CallIfOdd([usize; 3]),
    /// Makes the last variable smaller, so that overflow is rare, and adds it.
    CheckedAdd([usize; 3], u32),
    /// Leaves if the variable's low byte is 77.
    Guard(usize, u32),
    IfLess(usize, usize, Hint, [Vec<Statement>; 2]),
    Loop(i64, Vec<Statement>),
}

fn generate(random: &mut Rng, variables: usize, depth: u32) -> Vec<Statement> {
    use Machine::{Add, FloatAdd, FloatSubtract, Multiply, ShiftRight, Subtract, Xor};
    let statement = |random: &mut Rng| {
        let three @ [a, b, _] = [(); 3].map(|()| random.usize(..variables));
        let nested = |random: &mut Rng| generate(random, variables, depth - 1);
        match random.u8(..if depth == 0 { 15 } else { 19 }) {
            0..4 => Statement::Word(
                random.choice([Add, Subtract, Multiply, Xor, ShiftRight]).unwrap(),
                three,
            ),
            4..6 => Statement::Float(random.choice([FloatAdd, FloatSubtract]).unwrap(), three),
            6 => Statement::Constant(a, random.i64(..) >> random.u32(..64)),
            7 => Statement::Swap(a, b),
            8 => Statement::ToFloat(a, b),
            9 => Statement::Remainder(three),
            10 => Statement::Minimum(three),
            11 => Statement::Call(three),
            12 => Statement::CallIfOdd(three),
            13 => Statement::Guard(a, random.u32(..)),
            14 => Statement::CheckedAdd(three, random.u32(..)),
            15..17 => {
                let hint = random.choice([Hint::None, Hint::True, Hint::False]).unwrap();
                Statement::IfLess(a, b, hint, [nested(random), nested(random)])
            }
            _ => Statement::Loop(random.i64(0..4), nested(random)),
        }
    };
    (0..random.usize(..10)).map(|_| statement(random)).collect()
}

extern "C" fn mix(word: i64, float: f64) -> i64 {
    trash_registers();
    word.rotate_left(9) ^ float.to_bits() as i64
}

/// Returns the site of the guard that fails.
fn interpret(program: &[Statement], words: &mut [i64], floats: &mut [f64]) -> Result<(), u32> {
    for statement in program {
        match *statement {
            Statement::Word(op, [to, a, b]) => {
                let (a, b) = (words[a], words[b]);
                words[to] = match op {
                    Machine::Add => a.wrapping_add(b),
                    Machine::Subtract => a.wrapping_sub(b),
                    Machine::Multiply => a.wrapping_mul(b),
                    Machine::Xor => a ^ b,
                    _ => a.wrapping_shr(b as u32),
                };
            }
            Statement::Float(Machine::FloatAdd, [to, a, b]) => floats[to] = floats[a] + floats[b],
            Statement::Float(_, [to, a, b]) => floats[to] = floats[a] - floats[b],
            Statement::Constant(to, value) => (words[to], floats[to]) = (value, value as f64),
            Statement::Swap(a, b) => {
                words.swap(a, b);
                floats.swap(a, b);
            }
            Statement::ToFloat(to, from) => floats[to] = words[from] as f64,
            Statement::Remainder([to, a, b]) => words[to] = words[a] % (words[b] & 0xFFFF | 1),
            Statement::Minimum([to, a, b]) => words[to] = words[a].min(words[b]),
            Statement::CallIfOdd([_, a, _]) if words[a] & 1 == 0 => {}
            Statement::Call([to, a, b]) | Statement::CallIfOdd([to, a, b]) => {
                words[to] = mix(words[a], floats[b]);
            }
            Statement::CheckedAdd([to, a, b], site) => {
                words[b] >>= 4;
                words[to] = words[a].checked_add(words[b]).ok_or(site)?;
            }
            Statement::Guard(a, site) if words[a] & 0xFF == 77 => return Err(site),
            Statement::Guard(..) => {}
            Statement::IfLess(a, b, _, ref arms) => {
                interpret(&arms[usize::from(words[a] < words[b])], words, floats)?;
            }
            Statement::Loop(count, ref body) => {
                (0..count).try_for_each(|_| interpret(body, words, floats))?;
            }
        }
    }
    Ok(())
}

/// `values` holds the words and then the floats.
fn build(builder: &mut Build, program: &[Statement], values: &mut Vec<Node>) {
    let float = values.len() / 2;
    let (descriptor, target) =
        (c_call(&[Rep::Word, Rep::Float], Some(Rep::Word)), mix as *const ());
    let less = Machine::Compare(Comparison::Less);
    for statement in program {
        match *statement {
            Statement::Word(op, [to, a, b]) => {
                values[to] = builder.pure(op, &[values[a], values[b]])
            }
            Statement::Float(op, [to, a, b]) => {
                values[float + to] = builder.pure(op, &[values[float + a], values[float + b]]);
            }
            Statement::Constant(to, value) => {
                (values[to], values[float + to]) =
                    (builder.int(value), builder.float(value as f64));
            }
            Statement::Swap(a, b) => {
                values.swap(a, b);
                values.swap(float + a, float + b);
            }
            Statement::ToFloat(to, from) => {
                values[float + to] = builder.pure(Machine::IntToFloat, &[values[from]]);
            }
            Statement::Remainder([to, a, b]) => {
                let small = with(builder, Machine::And, values[b], 0xFFFF);
                let divisor = with(builder, Machine::Or, small, 1);
                values[to] = builder.effect(Machine::Remainder, &[values[a], divisor]);
            }
            Statement::Minimum([to, a, b]) => {
                let first = builder.pure(less, &[values[a], values[b]]);
                values[to] = builder
                    .pure(Common::Select(Rep::Word, Hint::None), &[first, values[a], values[b]]);
            }
            Statement::Call([to, a, b]) => {
                let inputs = [builder.int(target as i64), values[a], values[float + b]];
                values[to] = builder.effect(Common::Call(descriptor), &inputs);
            }
            Statement::CallIfOdd([to, a, b]) => {
                let odd = with(builder, Machine::And, values[a], 1);
                let inputs =
                    [odd, values[to], builder.int(target as i64), values[a], values[float + b]];
                values[to] = builder.effect(Machine::CallIf(descriptor), &inputs);
            }
            Statement::CheckedAdd([to, a, b], site) => {
                values[b] = with(builder, Machine::ShiftRight, values[b], 4);
                let inputs = [values[a], values[b], state(builder, values)];
                values[to] = builder.effect(Machine::CheckedAdd(Exit::eager(0, site)), &inputs);
            }
            Statement::Guard(a, site) => {
                let byte = with(builder, Machine::And, values[a], 0xFF);
                let fails = with(builder, Machine::Compare(Comparison::Equal), byte, 77);
                let state = state(builder, values);
                builder.guard(fails, false, Exit::eager(0, site), state);
            }
            Statement::IfLess(a, b, hint, ref arms) => {
                let condition = builder.pure(less, &[values[a], values[b]]);
                let mut paths = Vec::new();
                for (edge, arm) in
                    builder.branch(condition, hint).into_iter().zip(arms.iter().rev())
                {
                    let Some(edge) = edge else { continue };
                    let mut values = values.clone();
                    builder.enter(edge);
                    build(builder, arm, &mut values);
                    paths.push((builder.leave(), values));
                }
                *values = builder.merge(paths);
            }
            Statement::Loop(count, ref body) => {
                let count = builder.int(count);
                *values = repeat(builder, count, values, |builder, _, carried| {
                    let mut values = carried.to_vec();
                    build(builder, body, &mut values);
                    values
                });
            }
        }
    }
}

fn check(seed: u64) {
    let mut random = Rng::with_seed(seed);
    let variables = random.usize(2..24);
    let program = generate(&mut random, variables, 3);
    agree(&program, variables, random, seed);
}

fn agree(program: &[Statement], variables: usize, mut random: Rng, seed: u64) {
    let descriptor = c_call(&[Rep::Word; 2], Some(Rep::Word));
    let mut builder = Build::new(descriptor);
    let argument = builder.parameter(0);
    let factors = (0..variables as i64).map(|index| 2 * index + 3);
    let mut values: Vec<Node> = factors
        .clone()
        .map(|factor| with(&mut builder, Machine::Multiply, argument, factor))
        .collect();
    for index in 0..variables {
        values.push(builder.pure(Machine::IntToFloat, &[values[index]]));
    }
    build(&mut builder, program, &mut values);
    let state = state(&mut builder, &values);
    builder.terminate(Common::Deoptimize(Exit::default()), &[state]);
    let mut graph = builder.finish();
    // Only then do loops have invariant values to hoist and to keep in homes.
    if random.u8(..4) > 0 {
        pelamis_graph::passes::simplify_phis(&mut graph);
    }
    let function = Function::<i64, i64>::of_graph(&graph, OPTIONS);

    for _ in 0..20 {
        let argument = random.i64(..);
        let mut words: Vec<i64> = factors.clone().map(|it| argument.wrapping_mul(it)).collect();
        let mut floats: Vec<f64> = words.iter().map(|&word| word as f64).collect();
        let site = interpret(program, &mut words, &mut floats).err().unwrap_or(0);
        let floats = floats.into_iter().map(Captured::Float);
        let expected =
            Captured::List(words.into_iter().map(Captured::Word).chain(floats).collect());
        assert_eq!(function.call(argument, 0), LEFT);
        let (exit, frame) = taken_exit().unwrap();
        assert_eq!((exit.site, frame.locals), (site, expected), "seed {seed}");
    }
}

#[test]
fn compiled_programs_agree_with_their_interpreter() {
    let count = std::env::var("PELAMIS_PROGRAMS").map_or(100, |count| count.parse().unwrap());
    (0..count).for_each(check);
}

#[test]
fn many_variables_last_through_many_blocks() {
    const VARIABLES: usize = 150;
    for seed in 0..4 {
        let mut random = Rng::with_seed(seed);
        let mut program: Vec<_> =
            (0..60).flat_map(|_| generate(&mut random, VARIABLES, 1)).collect();
        if seed % 2 == 1 {
            program = vec![Statement::Loop(2, program)];
        }
        agree(&program, VARIABLES, random, seed);
    }
}
