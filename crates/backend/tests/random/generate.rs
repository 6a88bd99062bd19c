//! A random module, and the values and states of its functions.
//!
//! Functions call only earlier ones and loops are short, so every call ends. No address reaches a
//! result, so the evaluator and native code can be compared.

use fastrand::Rng;
use pelamis_backend::host_abi;
use pelamis_graph::linkage::{CallDescriptor, Effects};
use pelamis_graph::runtime::{self, Value};
use pelamis_graph::{
    Access, AliasSet, Arguments, Builder, Combine, Common, Comparison, Datum, FloatComparison,
    Graph, Hint, Machine, Mask, Memory, Module, Node, Rep, Symbol, ValueType,
};

use crate::conventions::convention;

pub(crate) const MAIN: &str = "main";
pub(crate) const WORDS: &str = "words";
pub(crate) const FLOATS: &str = "floats";
/// The first variables are words, and the rest are floats.
pub(crate) const WORD_VARIABLES: usize = 6;
const VARIABLES: usize = 9;

const EDGES: [i64; 10] =
    [0, -1, 63, 64, 255, i32::MAX as i64, 1 << 31, 1 << 62, i64::MAX, i64::MIN];

pub(crate) struct Case {
    pub(crate) module: Module<Machine>,
    /// For each call of `main`.
    pub(crate) arguments: Vec<Vec<Value>>,
}

pub(crate) fn word(random: &mut Rng) -> i64 {
    match random.u8(..8) {
        0 => random.choice(EDGES).unwrap(),
        1 => random.i64(..),
        _ => random.i64(-3..12),
    }
}

fn float(random: &mut Rng) -> f64 {
    let edges = [0.0, -0.0, f64::NAN, f64::INFINITY, 1e300, 0.1];
    random.choice(edges).filter(|_| random.u8(..4) == 0).unwrap_or(f64::from(random.i8(..)) / 4.0)
}

pub(crate) fn case(seed: u64) -> Case {
    let mut random = Rng::with_seed(seed);
    let mut module = Module::default();
    let words = (0..16).map(|_| Datum::Word(word(&mut random))).collect();
    let floats = (0..8).map(|_| Datum::Word(float(&mut random).to_bits() as i64)).collect();
    module.data = vec![(Symbol::new(WORDS), words), (Symbol::new(FLOATS), floats)];
    module.data.push((runtime::HEAP, (0..4).map(Datum::Word).collect()));

    let effects = Effects::writing(AliasSet::ALL);
    let helper =
        CallDescriptor::c("f0", host_abi(), &[Rep::Word, Rep::Float], Some(Rep::Word), effects);
    let mut descriptors = vec![helper];
    for index in 1..random.usize(1..5) {
        // A function of the same convention as the last can end by a tail call of it.
        let again = descriptors[index - 1];
        descriptors.push(if random.u8(..4) == 0 {
            again
        } else {
            convention(&format!("f{index}"), &mut random)
        });
    }
    let parameters = [Rep::Word, Rep::Word, Rep::Float];
    descriptors.push(CallDescriptor::c(
        MAIN,
        host_abi(),
        &parameters,
        Some(Rep::Word),
        effects.throwing(),
    ));
    for (index, &descriptor) in descriptors.iter().enumerate() {
        let is_last = index + 1 == descriptors.len();
        let name = if is_last { Symbol::new(MAIN) } else { Symbol::new(&format!("f{index}")) };
        let size = if is_last { 14 } else { 5 };
        module
            .functions
            .push((name, function(descriptor, &descriptors[..index], size, random.fork())));
        module.data.push((Symbol::new(&format!("cell{index}")), vec![Datum::Address(name)]));
    }
    let call = |_| {
        vec![
            Value::Word(word(&mut random)),
            Value::Word(word(&mut random)),
            Value::Float(float(&mut random)),
        ]
    };
    Case { module, arguments: (0..3).map(call).collect() }
}

/// A function of about `size` statements, some of which hold others.
pub(crate) fn function(
    descriptor: &'static CallDescriptor,
    callees: &[&'static CallDescriptor],
    size: usize,
    random: Rng,
) -> Graph<Machine> {
    let (variables, objects) = Default::default();
    let mut this = Generator {
        builder: Builder::new(descriptor),
        random,
        callees,
        variables,
        objects,
        depth: 0,
    };
    this.variables = (0..VARIABLES).map(|index| this.constant(index >= WORD_VARIABLES)).collect();
    for (index, parameter) in (0..).zip(&descriptor.parameters) {
        if descriptor.frame != Some(index) {
            let value = this.builder.parameter(index);
            this.mix(value, parameter.rep);
        }
    }
    for slot in (0..3).filter(|_| descriptor.frame.is_some()) {
        let start = this.builder.start();
        this.variables[slot as usize] =
            this.builder.pure(Common::OsrValue(2 * slot, Rep::Word), &[start]);
    }
    (0..size).for_each(|_| this.statement());
    this.finish();
    this.builder.finish()
}

pub(crate) struct Generator<'a> {
    pub(crate) builder: Builder<Machine>,
    pub(crate) random: Rng,
    /// Those of `f0`, `f1` and so on. Their number is this function's.
    pub(crate) callees: &'a [&'static CallDescriptor],
    pub(crate) variables: Vec<Node>,
    /// The objects in scope. Each has a word and a float.
    pub(crate) objects: Vec<Node>,
    pub(crate) depth: u32,
}

impl Generator<'_> {
    pub(crate) fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.random.usize(..options.len())]
    }

    pub(crate) fn hint(&mut self) -> Hint {
        self.pick(&[Hint::None, Hint::None, Hint::True, Hint::False])
    }

    pub(crate) fn with(&mut self, op: Machine, left: Node, right: i64) -> Node {
        let right = self.builder.int(right);
        self.builder.pure(op, &[left, right])
    }

    pub(crate) fn symbol(&mut self, name: &str) -> Node {
        self.builder.symbol(Symbol::new(name))
    }

    fn constant(&mut self, is_float: bool) -> Node {
        if is_float {
            self.builder.float(float(&mut self.random))
        } else {
            self.builder.int(word(&mut self.random))
        }
    }

    fn variable(&mut self, rep: Rep) -> usize {
        self.random.usize(if rep == Rep::Float {
            WORD_VARIABLES..VARIABLES
        } else {
            0..WORD_VARIABLES
        })
    }

    pub(crate) fn assign(&mut self, value: Node) {
        let index = self.variable(self.builder.rep(value).unwrap());
        self.variables[index] = value;
    }

    /// Lets a value change a variable without losing what that held.
    pub(crate) fn mix(&mut self, value: Node, rep: Rep) {
        let (index, op) =
            (self.variable(rep), if rep == Rep::Float { Machine::FloatAdd } else { Machine::Add });
        self.variables[index] = self.builder.pure(op, &[self.variables[index], value]);
    }

    pub(crate) fn value(&mut self, rep: Rep) -> Node {
        use Machine::*;
        let (op, inputs): (Machine, &[Rep]) = match (self.random.u8(..20), rep) {
            (0..10, _) => {
                let index = self.variable(rep);
                return self.variables[index];
            }
            (10..13, _) => return self.constant(rep == Rep::Float),
            (13, _) => {
                let (op, inputs) = (
                    pelamis_graph::Common::Select(rep, self.hint()),
                    [self.condition(), self.value(rep), self.value(rep)],
                );
                return self.builder.pure(op, &inputs);
            }
            (14..17, Rep::Float) => (
                self.pick(&[FloatAdd, FloatSubtract, FloatMultiply, FloatDivide]),
                &[Rep::Float; 2],
            ),
            (17..19, Rep::Float) => {
                (self.pick(&[FloatNegate, FloatAbsolute, FloatSquareRoot]), &[Rep::Float])
            }
            (_, Rep::Float) => (IntToFloat, &[Rep::Word]),
            (14, _) if self.random.bool() => (FloatToInt, &[Rep::Float]),
            (14, _) => return self.condition(),
            _ => (
                self.pick(&[Add, Subtract, Multiply, And, Or, Xor, ShiftLeft, ShiftRight]),
                &[Rep::Word; 2],
            ),
        };
        let inputs: Vec<Node> = inputs.iter().map(|&rep| self.value(rep)).collect();
        self.builder.pure(op, &inputs)
    }

    pub(crate) fn condition(&mut self) -> Node {
        use Comparison::*;
        use FloatComparison as Float;
        let (op, rep) = match self.random.u8(..8) {
            0 => return self.variables[self.random.usize(..WORD_VARIABLES)],
            1 => (
                Machine::FloatCompare(self.pick(&[
                    Float::Equal,
                    Float::NotEqual,
                    Float::Less,
                    Float::LessEqual,
                ])),
                Rep::Float,
            ),
            _ => (
                Machine::Compare(self.pick(&[Equal, NotEqual, Less, LessEqual, Below, BelowEqual])),
                Rep::Word,
            ),
        };
        let inputs = [self.value(rep), self.value(rep)];
        self.builder.pure(op, &inputs)
    }

    /// A condition that usually comes out as `truth`.
    pub(crate) fn likely(&mut self, truth: bool) -> Node {
        if self.random.u8(..6) == 0 {
            return self.condition();
        }
        let (value, limit) = (self.value(Rep::Word), self.random.i64(-2..12));
        let value = if self.random.bool() { self.with(Machine::And, value, 31) } else { value };
        self.with(
            Machine::Compare(if truth { Comparison::NotEqual } else { Comparison::Equal }),
            value,
            limit,
        )
    }

    pub(crate) fn field(index: usize) -> Access {
        Access {
            memory: [Memory::I64, Memory::F64][index],
            offset: 8 * index as i32,
            alias: AliasSet::class(4 + index),
        }
    }

    /// The variables, in one of the forms of a list.
    fn list(&mut self) -> Node {
        let present: Vec<bool> = self.variables.iter().map(|_| self.random.bool()).collect();
        let values: Vec<Node> =
            self.variables.iter().zip(&present).filter(|it| *it.1).map(|it| *it.0).collect();
        let mask = Mask::new(present).unwrap();
        let types = values.iter().map(|&value| match self.builder.rep(value) {
            Some(Rep::Float) => self.pick(&[ValueType::Float32, ValueType::Float64]),
            _ => {
                self.pick(&[ValueType::Bit, ValueType::Int32, ValueType::Uint32, ValueType::Int64])
            }
        });
        let (types, count) = (types.collect(), values.len() as u32);
        let op =
            self.pick(&[Common::StateValues(count, mask), Common::TypedStateValues(types, mask)]);
        self.builder.pure(op, &values)
    }

    pub(crate) fn state(&mut self, combine: Combine) -> Node {
        let describe = |object: Node| {
            let [word, float] = [0, 1]
                .map(|index| self.builder.effect(Machine::Load(Self::field(index)), &[object]));
            self.builder.state_values(&[object, word, float])
        };
        let objects: Vec<Node> = self.objects.clone().into_iter().map(describe).collect();
        let mut parts = vec![
            self.list(),
            self.list(),
            self.list(),
            self.builder.state_values(&objects),
            self.value(Rep::Word),
        ];
        match self.random.u8(..6) {
            0 => {
                let fields = [self.value(Rep::Float), self.builder.pure(Common::ObjectId(1), &[])];
                parts[1] = self.builder.pure(Common::ObjectState(1, 7, 2), &fields);
            }
            1..3 if self.builder.descriptor().count.is_some() => {
                let kind = self.pick(&[Arguments::Mapped, Arguments::Unmapped, Arguments::Rest]);
                // The bits of a float may be those of any NaN.
                if self.builder.descriptor().parameters.iter().all(|it| it.rep == Rep::Word) {
                    parts[0] = self.builder.pure(Common::ArgumentsElementsState(kind), &[]);
                }
                parts[4] = self.builder.pure(Common::ArgumentsLengthState, &[]);
            }
            3 => {
                let empty = self.builder.state_values(&[]);
                parts.push(self.builder.frame(0, [parts[1], empty, empty, empty, parts[4]]));
            }
            _ => {}
        }
        let (id, function) = (self.random.u32(..100), self.callees.len() as u32);
        self.builder.pure(Common::FrameState(id, combine, function, parts.len() > 5), &parts)
    }
}
