//! Builds and runs small functions.

use std::cell::RefCell;

use pelamis_backend::{Code, Options, compile, host_abi};
use pelamis_graph::linkage::{CallDescriptor, Effects};
use pelamis_graph::runtime::{Completion, Value};
use pelamis_graph::{
    Access, AliasSet, Builder, Captured, CapturedFrame, Combine, Common, Comparison, Exit, Graph,
    Hint, Machine, Memory, Node, Rep, Safety,
};

pub(crate) type Build = Builder<Machine>;

/// What a function returns after an exit.
pub(crate) const LEFT: i64 = -7777;
pub(crate) const EXIT: Exit = Exit::eager(3, 9);
pub(crate) const OPTIONS: Options = Options::new().check_allocation(true).listing(true);

#[rustfmt::skip]
pub(crate) const WORDS: &[i64] = &[
    0, 1, -1, 2, 3, 7, -7, 8, 63, 64, 127, 128, -128, -129, 255, 256, 0x4000, 1_000_003,
    i32::MAX as i64, i32::MIN as i64, 1 << 31, u32::MAX as i64, 1 << 32, (1 << 53) + 1,
    i64::MAX, i64::MIN, i64::MIN + 1,
];

#[rustfmt::skip]
pub(crate) const FLOATS: &[f64] = &[
    0.0, -0.0, 1.0, -1.5, 0.1, 5e-324, 1e19, -9.3e18, f64::MAX,
    f64::INFINITY, f64::NEG_INFINITY, f64::NAN,
];

thread_local! {
    static TAKEN: RefCell<Option<(Exit, CapturedFrame)>> = const { RefCell::new(None) };
}

fn record_exit(exit: Exit, frame: CapturedFrame, rep: Option<Rep>) -> Completion {
    TAKEN.set(Some((exit, frame)));
    Completion::Return(Vec::from_iter(rep.map(|rep| Value::from_bits(rep, LEFT as u64))))
}

/// The exit that this thread took last, if it was not asked for already.
pub(crate) fn taken_exit() -> Option<(Exit, CapturedFrame)> {
    TAKEN.take()
}

pub(crate) fn c_call(parameters: &[Rep], result: Option<Rep>) -> &'static CallDescriptor {
    CallDescriptor::c("test", host_abi(), parameters, result, Effects::writing(AliasSet::ALL))
}

pub(crate) fn access(memory: Memory, offset: i32) -> Access {
    Access { memory, offset, alias: AliasSet::ALL }
}

/// A function that returns what `body` makes of its parameters.
pub(crate) fn graph_of(
    descriptor: &'static CallDescriptor,
    body: impl FnOnce(&mut Build, &[Node]) -> Node,
) -> Graph<Machine> {
    let mut builder = Builder::new(descriptor);
    let count = descriptor.parameters.len() as u32;
    let parameters: Vec<Node> = (0..count).map(|index| builder.parameter(index)).collect();
    let result = body(&mut builder, &parameters);
    builder.return_values(&[result]);
    builder.finish()
}

pub(crate) fn code_of(graph: &Graph<Machine>, options: Options) -> Code {
    graph.verify().unwrap();
    let rep = graph.descriptor().results.first().map(|result| result.rep);
    compile(graph, options, move |exit, frame| record_exit(exit, frame, rep))
        .unwrap_or_else(|error| panic!("{error}\n{graph}"))
}

/// A Rust type that compiled code takes and returns.
pub(crate) trait Scalar: Copy + std::fmt::Debug {
    const REP: Rep;

    fn constant(self, builder: &mut Build) -> Node;
}

impl Scalar for i64 {
    const REP: Rep = Rep::Word;

    fn constant(self, builder: &mut Build) -> Node {
        builder.int(self)
    }
}

impl Scalar for f64 {
    const REP: Rep = Rep::Float;

    fn constant(self, builder: &mut Build) -> Node {
        builder.float(self)
    }
}

/// A compiled function of two arguments.
pub(crate) struct Function<A, R> {
    pub(crate) code: Code,
    entry: extern "C" fn(A, A) -> R,
}

impl<A: Scalar, R: Scalar> Function<A, R> {
    pub(crate) fn new(body: impl FnOnce(&mut Build, Node, Node) -> Node) -> Self {
        let descriptor = c_call(&[A::REP; 2], Some(R::REP));
        Self::of_graph(&graph_of(descriptor, |builder, it| body(builder, it[0], it[1])), OPTIONS)
    }

    pub(crate) fn of_graph(graph: &Graph<Machine>, options: Options) -> Self {
        Self::of_code(graph, code_of(graph, options))
    }

    pub(crate) fn of_code(graph: &Graph<Machine>, code: Code) -> Self {
        assert_eq!(graph.descriptor(), c_call(&[A::REP; 2], Some(R::REP)));
        // SAFETY: the descriptor is that of this C signature, and `code` lives as long as `entry`.
        let entry =
            unsafe { std::mem::transmute::<*const u8, extern "C" fn(A, A) -> R>(code.entry()) };
        Self { code, entry }
    }

    pub(crate) fn call(&self, left: A, right: A) -> R {
        (self.entry)(left, right)
    }
}

/// Runs `body` on every pair of `values`: both as arguments, either as a constant, and one as both.
pub(crate) fn for_all_pairs<A: Scalar, R: Scalar>(
    values: &[A],
    body: impl Fn(&mut Build, Node, Node) -> Node,
    check: impl Fn(A, A, &dyn Fn() -> R),
) {
    let general = Function::new(&body);
    let doubled = Function::new(|builder, left, _| body(builder, left, left));
    for &fixed in values {
        let on_left = Function::new(|builder, _, right| {
            let left = fixed.constant(builder);
            body(builder, left, right)
        });
        let on_right = Function::new(|builder, left, _| {
            let right = fixed.constant(builder);
            body(builder, left, right)
        });
        check(fixed, fixed, &|| doubled.call(fixed, values[0]));
        for &other in values {
            check(fixed, other, &|| general.call(fixed, other));
            check(fixed, other, &|| on_left.call(values[0], other));
            check(other, fixed, &|| on_right.call(other, values[0]));
        }
    }
}

pub(crate) fn list(builder: &mut Build, values: &[Node]) -> Node {
    builder.state_values(values)
}

/// A frame state that holds nothing but `locals`.
pub(crate) fn state(builder: &mut Build, locals: &[Node]) -> Node {
    let (empty, locals) = (list(builder, &[]), list(builder, locals));
    builder.pure(
        Common::FrameState(0, Combine::Ignore, 0, false),
        &[empty, locals, empty, empty, empty],
    )
}

pub(crate) fn words(values: &[i64]) -> Captured {
    Captured::List(values.iter().copied().map(Captured::Word).collect())
}

/// `op` with a constant on the right.
pub(crate) fn with(builder: &mut Build, op: Machine, left: Node, right: i64) -> Node {
    let right = builder.int(right);
    builder.pure(op, &[left, right])
}

/// Builds `for counter in 0..limit`, and returns the carried values as they are after it.
pub(crate) fn repeat(
    builder: &mut Build,
    limit: Node,
    carried: &[Node],
    body: impl FnOnce(&mut Build, Node, &[Node]) -> Vec<Node>,
) -> Vec<Node> {
    let zero = builder.int(0);
    let open = builder.open_loop(&[&[zero], carried].concat());
    let (counter, mut carried) = (open.phis()[0], open.phis()[1..].to_vec());
    let more = builder.pure(Machine::Compare(Comparison::Less), &[counter, limit]);
    let [stay, leave] = builder.fork(Common::Branch(Hint::None, Safety::Plain), &[more]);
    builder.enter(stay);
    let mut next = body(builder, counter, &carried);
    next.insert(0, with(builder, Machine::Add, counter, 1));
    let (header, back) = (open.header(), builder.leave());
    builder.close_loop(open, vec![(back, next)]);
    builder.enter(leave);
    builder.exit_loop(header, &mut carried);
    carried
}

/// Overwrites every register that the C convention lets a callee change, and checks the stack.
pub(crate) fn trash_registers() {
    let stack: usize;
    // SAFETY: the block writes only registers that it declares as clobbered.
    unsafe {
        std::arch::asm!(
            ".irp r, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11",
            "mov \\r, -99",
            ".endr",
            ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15",
            "pcmpeqd xmm\\n, xmm\\n",
            ".endr",
            "mov rax, rsp",
            out("rax") stack,
            clobber_abi("C"),
        );
    }
    assert_eq!(stack % 16, 0, "the stack is misaligned");
}
