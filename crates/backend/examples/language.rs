//! A JIT for a small stack language whose integers have 128 bits.
//!
//! The compiled code guesses that 64 will do. When they do not, it deoptimizes, and the
//! interpreter goes on from the instruction that overflowed.
//!
//! `cargo run -p pelamis-backend --example language`

use std::sync::mpsc;

use pelamis_backend::{Library, Options, host_abi};
use pelamis_graph::linkage::{CallDescriptor, Effects};
use pelamis_graph::runtime::{Completion, Value};
use pelamis_graph::{
    AliasSet, Builder, Captured, CapturedFrame, Comparison, Exit, Graph, Hint, Machine, Module,
    Node, Rep, Symbol, passes,
};

/// The factorial of `a`, modulo a prime. `=b` pops into the variable `b`.
const PROGRAM: &str = "1 =b  while a do  b a * =b  a 1 - =a  end  b 1000000007 %";
const VARIABLES: usize = 2;

const OVERFLOW: u16 = 1;
const ODD_DIVISOR: u16 = 2;

#[derive(Clone, Copy)]
enum Instruction {
    Push(i64),
    Get(usize),
    Set(usize),
    Subtract,
    Multiply,
    Remainder,
    While,
    /// Pops a value, and goes past the `end` at this place if it is zero.
    Do(usize),
    /// Goes back to the `while` at this place.
    End(usize),
}

fn parse(text: &str) -> Vec<Instruction> {
    use Instruction::*;
    let (mut code, mut open) = (Vec::new(), Vec::new());
    for word in text.split_whitespace() {
        let instruction = match word.as_bytes() {
            b"-" => Subtract,
            b"*" => Multiply,
            b"%" => Remainder,
            b"while" | b"do" => {
                open.push(code.len());
                While
            }
            b"end" => {
                let [test, start] = [(); 2].map(|()| open.pop().expect("a loop is open"));
                code[test] = Do(code.len());
                End(start)
            }
            [name @ b'a'..=b'z'] => Get(usize::from(name - b'a')),
            [b'=', name] => Set(usize::from(name - b'a')),
            _ => Push(word.parse().expect("any other word is a number")),
        };
        code.push(instruction);
    }
    code
}

/// Runs `code` from the instruction at `next`.
fn interpret(
    code: &[Instruction],
    mut next: usize,
    mut variables: Vec<i128>,
    mut stack: Vec<i128>,
) -> i64 {
    while let Some(&instruction) = code.get(next) {
        next += 1;
        let mut pop = || stack.pop().expect("the program is well formed");
        let mut apply = |op: fn(i128, i128) -> i128| {
            let right = pop();
            Some(op(pop(), right))
        };
        let mut pushed = None;
        match instruction {
            Instruction::Push(number) => pushed = Some(number.into()),
            Instruction::Get(variable) => pushed = Some(variables[variable]),
            Instruction::Set(variable) => variables[variable] = pop(),
            Instruction::Subtract => pushed = apply(|left, right| left - right),
            Instruction::Multiply => pushed = apply(|left, right| left * right),
            Instruction::Remainder => pushed = apply(|left, right| left % right),
            Instruction::Do(end) if pop() == 0 => next = end + 1,
            Instruction::While | Instruction::Do(_) => {}
            Instruction::End(start) => next = start,
        }
        stack.extend(pushed);
    }
    stack[0] as i64
}

/// Interprets the code with nodes in place of numbers.
struct Compiler {
    builder: Builder<Machine>,
    variables: Vec<Node>,
    stack: Vec<Node>,
}

impl Compiler {
    fn compile(code: &[Instruction]) -> Graph<Machine> {
        let effects = Effects::writing(AliasSet::NONE);
        let descriptor =
            CallDescriptor::c("program", host_abi(), &[Rep::Word], Some(Rep::Word), effects);
        let mut builder = Builder::new(descriptor);
        let mut variables = vec![builder.int(0); VARIABLES];
        variables[0] = builder.parameter(0);
        let mut compiler = Self { builder, variables, stack: Vec::new() };
        compiler.sequence(&mut code.iter().copied().enumerate());
        compiler.builder.return_values(&compiler.stack);
        compiler.builder.finish()
    }

    /// Compiles up to the next `do` or `end` of the current loop.
    fn sequence(&mut self, code: &mut impl Iterator<Item = (usize, Instruction)>) {
        while let Some((place, instruction)) = code.next() {
            let overflow = Exit::eager(OVERFLOW, place as u32);
            match instruction {
                Instruction::Push(number) => self.stack.push(self.builder.int(number)),
                Instruction::Get(variable) => self.stack.push(self.variables[variable]),
                Instruction::Set(variable) => self.variables[variable] = self.pop(),
                Instruction::Subtract => self.checked(Machine::CheckedSubtract(overflow), place),
                Instruction::Multiply => self.checked(Machine::CheckedMultiply(overflow), place),
                Instruction::Remainder => self.remainder(place),
                Instruction::While => self.repeat(code),
                Instruction::Do(_) | Instruction::End(_) => return,
            }
        }
    }

    fn pop(&mut self) -> Node {
        self.stack.pop().expect("the program is well formed")
    }

    /// All that the interpreter needs to run the instruction at `place`.
    fn frame_state(&mut self, place: usize) -> Node {
        let [none, variables, stack] =
            [&[][..], &self.variables, &self.stack].map(|it| self.builder.state_values(it));
        self.builder.frame(place as u32, [none, variables, stack, none, none])
    }

    fn checked(&mut self, op: Machine, place: usize) {
        let (state, right, left) = (self.frame_state(place), self.pop(), self.pop());
        self.stack.push(self.builder.effect(op, &[left, right, state]));
    }

    fn remainder(&mut self, place: usize) {
        let (state, right, left) = (self.frame_state(place), self.pop(), self.pop());
        let zero = self.builder.int(0);
        let is_positive = self.builder.pure(Machine::Compare(Comparison::Less), &[zero, right]);
        self.builder.guard(is_positive, true, Exit::eager(ODD_DIVISOR, place as u32), state);
        self.stack.push(self.builder.effect(Machine::Remainder, &[left, right]));
    }

    fn repeat(&mut self, code: &mut impl Iterator<Item = (usize, Instruction)>) {
        let open = self.builder.open_loop(&self.variables);
        let header = open.header();
        self.variables = open.phis().to_vec();
        self.sequence(code);
        let (condition, mut afterwards) = (self.pop(), self.variables.clone());
        let branch = pelamis_graph::Common::Branch(Hint::None, pelamis_graph::Safety::Plain);
        let [again, done] = self.builder.fork(branch, &[condition]);

        self.builder.enter(again);
        self.sequence(code);
        let back_edge = self.builder.leave();
        self.builder.close_loop(open, vec![(back_edge, &self.variables)]);

        self.builder.enter(done);
        self.builder.exit_loop(header, &mut afterwards);
        self.variables = afterwards;
    }
}

fn numbers(list: &Captured) -> Vec<i128> {
    let Captured::List(items) = list else { unreachable!("each part of our frames is a list") };
    let number = |item: &Captured| match *item {
        Captured::Word(word) => word.into(),
        _ => unreachable!("our lists hold words"),
    };
    items.iter().map(number).collect()
}

/// For each input, the program's result and the frame through which the native code left, if it did.
fn run(inputs: &[i64]) -> Result<Vec<(Completion, Option<CapturedFrame>)>, pelamis_backend::Error> {
    let (code, name) = (parse(PROGRAM), Symbol::new("program"));
    let mut graph = Compiler::compile(&code);
    passes::optimize(&mut graph);
    let mut module = Module::default();
    module.functions.push((name, graph));

    let (sender, exits) = mpsc::channel();
    let library = Library::load(&module, Options::new(), &[], move |_, frame| {
        let result =
            interpret(&code, frame.id as usize, numbers(&frame.locals), numbers(&frame.stack));
        _ = sender.send(frame);
        Completion::Return(vec![Value::Word(result)])
    })?;
    let call = |&input: &i64| {
        // SAFETY: the code touches no memory, and divides only by what it has checked.
        let completion = unsafe { library.call(name, &[Value::Word(input)]) }?;
        Ok((completion, exits.try_recv().ok()))
    };
    inputs.iter().map(call).collect()
}

fn main() -> Result<(), pelamis_backend::Error> {
    let inputs = [10, 20, 25];
    for (input, (completion, exit)) in inputs.iter().zip(run(&inputs)?) {
        let how = exit.map_or("natively".into(), |frame| format!("after leaving {frame}"));
        println!("{input}: {completion} {how}");
    }
    Ok(())
}

#[test]
fn the_interpreter_takes_over_when_a_product_overflows() {
    let [(small, none), (large, exit)] = run(&[20, 25]).unwrap().try_into().unwrap();
    assert_eq!((small.to_string(), none), ("return 146326063".into(), None));
    assert_eq!(large.to_string(), "return 440732388");
    assert_eq!(
        exit.unwrap().to_string(),
        "function 0 at 7 locals (10 4274473667143680000) stack (4274473667143680000 10)"
    );
}
