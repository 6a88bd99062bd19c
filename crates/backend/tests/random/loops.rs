//! A random loop over stretches of memory that may overlap, which may well be vectorized.

use fastrand::Rng;
use pelamis_backend::host_abi;
use pelamis_graph::linkage::{CallDescriptor, Effects};
use pelamis_graph::runtime::Value;
use pelamis_graph::{
    Access, AliasSet, Builder, Common, Comparison, Datum, Exit, FloatComparison, Hint, Machine,
    Memory, Module, Node, Rep, Symbol,
};

use crate::generate::{Case, FLOATS, MAIN, WORDS, word};

const EXIT: Exit = Exit::eager(1, 2);

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Word,
    Float,
    Single,
}

/// `main` takes the number of iterations, a word and a float, and returns a reduction.
pub(crate) fn loop_case(seed: u64) -> Case {
    let mut random = Rng::with_seed(seed);
    let datum = |index: u64| {
        Datum::Word(match (index / 32 + seed) % 3 {
            0 => word(&mut random),
            1 => (random.f64() * 50.0 - 9.0).to_bits() as i64,
            _ => [0, 32].map(|by| i64::from((random.f32() * 9.0).to_bits()) << by).iter().sum(),
        })
    };
    let mut module = Module::default();
    module.data = vec![(Symbol::new(WORDS), (0..160).map(datum).collect())];
    module.data.push((Symbol::new(FLOATS), vec![Datum::Word(0)]));

    let (parameters, effects) =
        ([Rep::Word, Rep::Word, Rep::Float], Effects::writing(AliasSet::ALL));
    let mut builder =
        Builder::new(CallDescriptor::c(MAIN, host_abi(), &parameters, Some(Rep::Word), effects));
    let [trips, word_given, float_given] = [0, 1, 2].map(|index| builder.parameter(index));
    let zero = builder.int(0);
    let open = builder.open_loop(&[zero, word_given]);
    let &[counter, total] = open.phis() else { unreachable!() };
    let more = builder.pure(Machine::Compare(Comparison::Less), &[counter, trips]);
    let [Some(stay), Some(done)] = builder.branch(more, Hint::None) else { unreachable!() };
    builder.enter(stay);
    let (empty, live) = (builder.state_values(&[]), builder.state_values(&[counter, total]));
    let state = builder.frame(2, [empty, live, empty, empty, zero]);
    let is_narrow = random.u8(..3) == 0;
    let given = [word_given, float_given];
    let mut body = Body { builder, random: random.fork(), counter, given, state, is_narrow };
    let next = [body.with(Machine::Add, counter, 1), body.statements(total)];
    let mut builder = body.builder;
    let back_edge = builder.leave();
    builder.close_loop(open, vec![(back_edge, next)]);
    builder.enter(done);
    builder.return_values(&[total]);
    module.functions.push((Symbol::new(MAIN), builder.finish()));

    let call = |trips| vec![Value::Word(trips), Value::Word(word(&mut random)), Value::Float(1.5)];
    Case { module, arguments: [29, 0, 8, 3].map(call).into() }
}

struct Body {
    builder: Builder<Machine>,
    random: Rng,
    counter: Node,
    given: [Node; 2],
    state: Node,
    /// It keeps to what may fit lanes of 32 bits.
    is_narrow: bool,
}

impl Body {
    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.random.usize(..options.len())]
    }

    fn with(&mut self, op: Machine, left: Node, right: i64) -> Node {
        let right = self.builder.int(right);
        self.builder.pure(op, &[left, right])
    }

    fn kind(&mut self) -> Kind {
        let count = if self.is_narrow { 2 } else { 3 };
        self.pick(&[Kind::Word, Kind::Single, Kind::Float][..count])
    }

    /// Stores a little, and returns the next total.
    fn statements(&mut self, total: Node) -> Node {
        for _ in 0..self.random.usize(1..3) {
            let kind = self.kind();
            let (mut value, (address, access)) = (self.value(kind, 3), self.place(kind));
            if kind != Kind::Word {
                // NaNs differ between processors and compilers.
                let is_float = kind == Kind::Float;
                let test = if is_float { Machine::FloatIsFinite } else { Machine::SingleIsFinite };
                let inputs = [self.builder.pure(test, &[value]), value, self.builder.float(0.0)];
                value = self.builder.pure(Common::Select(Rep::Float, Hint::None), &inputs);
            }
            self.builder.effect(Machine::Store(access), &[address, value]);
        }
        if self.is_narrow {
            return self.given[0];
        }
        let term = self.value(Kind::Word, 1);
        let inputs = match self.random.u8(..4) {
            0 => return self.builder.effect(Machine::CheckedAdd(EXIT), &[total, term, self.state]),
            1 => {
                [self.builder.pure(Machine::Compare(Comparison::Less), &[term, total]), term, total]
            }
            2 => [self.condition(1), self.builder.pure(Machine::Add, &[total, term]), total],
            _ => {
                let op = self.pick(&[Machine::Subtract, Machine::Xor, Machine::And, Machine::Or]);
                return self.builder.pure(op, &[total, term]);
            }
        };
        self.builder.pure(Common::Select(Rep::Word, Hint::None), &inputs)
    }

    fn place(&mut self, kind: Kind) -> (Node, Access) {
        use Memory::*;
        let memory = match kind {
            Kind::Word if self.is_narrow => self.pick(&[I8, U8, I16, U16, I32]),
            Kind::Word => self.pick(&[I8, U8, I16, U16, I32, U32, I64, I64]),
            Kind::Float => self.pick(&[F64, F64, F32]),
            Kind::Single => Single,
        };
        let size = memory.size() as i32;
        let offset = 256 * self.random.i32(0..4) + size * self.pick(&[0, 0, 1, 2, 9]);
        let distance = self.with(Machine::Multiply, self.counter, size.into());
        let start = self.builder.symbol(Symbol::new(WORDS));
        let address = self.builder.pure(Machine::Add, &[start, distance]);
        (address, Access { memory, offset, alias: AliasSet::class(0) })
    }

    fn value(&mut self, kind: Kind, depth: u32) -> Node {
        use Machine::*;
        let choice = self.random.u8(..if depth == 0 { 4 } else { 12 });
        let (ops, inputs): (&[Machine], &[Kind]) = match (choice, kind) {
            (0, Kind::Word) => return self.pick(&[self.given[0], self.counter]),
            (0, Kind::Float) => return self.given[1],
            (0..4, _) => {
                let (address, access) = self.place(kind);
                return self.builder.effect(Load(access), &[address]);
            }
            (4, _) => {
                let rep = if kind == Kind::Word { Rep::Word } else { Rep::Float };
                let test = self.condition(depth - 1);
                let inputs = [test, self.value(kind, depth - 1), self.value(kind, depth - 1)];
                return self.builder.pure(pelamis_graph::Common::Select(rep, Hint::None), &inputs);
            }
            (5..8, Kind::Word) => return self.odd_word(depth - 1),
            (_, Kind::Word) => (&[Add, Subtract, Multiply, And, Or, Xor], &[Kind::Word; 2]),
            (5, Kind::Float) => (&[IntToFloat, IntToFloat, IntToFloat, BitsToFloat], &[Kind::Word]),
            (6, Kind::Float) => (&[SingleToFloat], &[Kind::Single]),
            (7, Kind::Float) => (&[FloatNegate, FloatAbsolute, FloatSquareRoot], &[kind]),
            (_, Kind::Float) => {
                (&[FloatAdd, FloatSubtract, FloatMultiply, FloatDivide], &[kind; 2])
            }
            (5, _) if !self.is_narrow => (&[FloatToSingle], &[Kind::Float]),
            (5..8, _) => (&[SingleNegate, SingleAbsolute, SingleSquareRoot], &[kind]),
            _ => (&[SingleAdd, SingleSubtract, SingleMultiply, SingleDivide], &[kind; 2]),
        };
        let (op, inputs) = (self.pick(ops), inputs.iter().map(|&it| self.value(it, depth - 1)));
        let inputs: Vec<Node> = inputs.collect();
        self.builder.pure(op, &inputs)
    }

    fn odd_word(&mut self, depth: u32) -> Node {
        use Machine::*;
        let (value, count) = (self.value(Kind::Word, depth), self.random.i64(1..12));
        match self.random.u8(..if self.is_narrow { 5 } else { 7 }) {
            0 | 1 => {
                let op = self.pick(&[ShiftLeft, ShiftRight, ShiftRightUnsigned]);
                self.with(op, value, count)
            }
            2 => {
                let inputs = [self.with(And, value, 0xFFF), self.builder.int(count)];
                let op = self.pick(&[Divide, Remainder]);
                self.builder.effect(op, &inputs)
            }
            3 => self.condition(depth),
            4 => {
                let op = self.pick(&[CheckedAdd, CheckedSubtract, CheckedMultiply])(EXIT);
                let other = self.value(Kind::Word, depth);
                self.builder.effect(op, &[value, other, self.state])
            }
            5 => {
                let float = self.value(Kind::Float, depth);
                self.builder.pure(FloatToInt, &[float])
            }
            _ => {
                let float = self.builder.pure(IntToFloat, &[value]);
                self.builder.pure(FloatToBits, &[float])
            }
        }
    }

    fn condition(&mut self, depth: u32) -> Node {
        use Comparison::*;
        use FloatComparison as Float;
        let on_floats = self.pick(&[Float::Equal, Float::NotEqual, Float::Less, Float::LessEqual]);
        let on_words = self.pick(&[Equal, NotEqual, Less, LessEqual, Below, BelowEqual]);
        let kind = self.kind();
        let op = match kind {
            Kind::Word => Machine::Compare(on_words),
            Kind::Float => Machine::FloatCompare(on_floats),
            Kind::Single => Machine::SingleCompare(on_floats),
        };
        let inputs = [self.value(kind, depth), self.value(kind, depth)];
        self.builder.pure(op, &inputs)
    }
}
