//! A frame state with its values filled in: what a language receives when native code gives up.

use std::fmt;

use crate::runtime::Value;
use crate::{Common, ValueType};

/// One input of a frame state.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Captured {
    /// A word.
    Word(i64),
    /// A float.
    Float(f64),
    /// A truth value.
    Bit(bool),
    /// The address of an object of the language.
    Reference(i64),
    /// A dead slot.
    Absent,
    /// A list of values.
    List(Vec<Captured>),
    /// An object that was never allocated.
    Object {
        /// Equal ids are one object.
        id: u32,
        /// What to build.
        shape: u16,
        /// What to build it from.
        fields: Vec<Captured>,
    },
    /// The object of this id, which is described elsewhere in the same exit.
    SameObject(u32),
}

/// A FrameState.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CapturedFrame {
    /// Where to resume.
    pub id: u32,
    /// The language's number for the function, which tells inlined frames apart.
    pub function: u32,
    /// The slots that hold arguments.
    pub parameters: Captured,
    /// The other variables.
    pub locals: Captured,
    /// The operand stack.
    pub stack: Captured,
    /// Whatever else the language needs.
    pub context: Captured,
    /// The running function.
    pub closure: Captured,
    /// The frame into which this one was inlined.
    pub caller: Option<Box<CapturedFrame>>,
}

/// Reads frame states, wherever their values are. The evaluator and the back end each have one.
pub trait StateReader {
    /// Identifies a state or a value.
    type Item: Copy;

    /// The operator of a state, and its operands.
    fn state(&self, item: Self::Item) -> (Common, &[Self::Item]);

    /// How the operand of `state` at `index` is read.
    fn input_type(&self, state: Self::Item, index: usize) -> ValueType;

    /// The bits of a value.
    fn bits(&self, value: Self::Item) -> u64;

    /// The `count` words at `address`, which a SliceState names.
    fn words(&self, address: u64, count: u64) -> Vec<i64>;

    /// Captures a FrameState. The verifier bounds the depth of the recursion.
    fn frame(&self, item: Self::Item) -> CapturedFrame {
        let (Common::FrameState(id, _, function, _), operands) = self.state(item) else {
            unreachable!("an exit's state is a FrameState");
        };
        let [parameters, locals, stack, context, closure] =
            std::array::from_fn(|index| input(self, item, index, operands[index]));
        let caller = operands.get(5).map(|&caller| Box::new(self.frame(caller)));
        CapturedFrame { id, function, parameters, locals, stack, context, closure, caller }
    }

    /// Captures a state that is no FrameState.
    fn part(&self, item: Self::Item) -> Captured {
        part(self, item)
    }
}

fn input<R: StateReader + ?Sized>(
    reader: &R,
    state: R::Item,
    index: usize,
    item: R::Item,
) -> Captured {
    match reader.input_type(state, index) {
        ValueType::State => reader.part(item),
        value_type => Captured::scalar(value_type, reader.bits(item)),
    }
}

/// [`StateReader::part`], for a reader that knows further states.
pub(crate) fn part<R: StateReader + ?Sized>(reader: &R, item: R::Item) -> Captured {
    let (op, operands) = reader.state(item);
    let inputs = operands.iter().enumerate().map(|(index, &it)| input(reader, item, index, it));
    match op {
        Common::StateValues(_, crate::Mask::DENSE) => Captured::List(inputs.collect()),
        Common::StateValues(_, mask) | Common::TypedStateValues(_, mask) => {
            let slots = mask.spread(inputs).into_iter();
            Captured::List(slots.map(|slot| slot.unwrap_or(Captured::Absent)).collect())
        }
        Common::ObjectState(id, shape, _) | Common::TypedObjectState(id, shape, _) => {
            Captured::Object { id, shape, fields: inputs.collect() }
        }
        Common::ObjectId(id) => Captured::SameObject(id),
        Common::SliceState(skipped, absent) => {
            let words = reader.words(reader.bits(operands[0]), reader.bits(operands[1]));
            Captured::slice(words, skipped, absent)
        }
        _ => unreachable!("{op} is no state that an exit reads"),
    }
}

impl Captured {
    pub(crate) fn scalar(value_type: ValueType, bits: u64) -> Self {
        match value_type {
            ValueType::Bit => Self::Bit(bits != 0),
            ValueType::Int32 => Self::Word((bits as i32).into()),
            ValueType::Uint32 => Self::Word((bits as u32).into()),
            ValueType::Int64 => Self::Word(bits as i64),
            ValueType::Reference => Self::Reference(bits as i64),
            ValueType::Float32 => Self::Float((f64::from_bits(bits) as f32).into()),
            ValueType::Float64 => Self::Float(f64::from_bits(bits)),
            ValueType::State => unreachable!("a state has no bits"),
        }
    }

    /// The list of `words` without the first `skipped`, and with the first `absent` dead.
    pub(crate) fn slice(words: Vec<i64>, skipped: u32, absent: u32) -> Self {
        let slot = |(index, word)| if index < absent { Self::Absent } else { Self::Word(word) };
        Self::List((0..).zip(words).skip(skipped as usize).map(slot).collect())
    }
}

fn write_list(f: &mut fmt::Formatter<'_>, items: &[Captured]) -> fmt::Result {
    let items: Vec<String> = items.iter().map(Captured::to_string).collect();
    write!(f, "({})", items.join(" "))
}

impl fmt::Display for Captured {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Word(word) => write!(f, "{word}"),
            Self::Float(float) => write!(f, "{}", Value::Float(*float)),
            Self::Bit(bit) => write!(f, "{bit}"),
            Self::Reference(address) => write!(f, "&{address:#x}"),
            Self::Absent => f.write_str("_"),
            Self::List(items) => write_list(f, items),
            Self::Object { id, shape, fields } => {
                write!(f, "#{id}:{shape}")?;
                write_list(f, fields)
            }
            Self::SameObject(id) => write!(f, "#{id}"),
        }
    }
}

/// The frame, and then its callers. Parts that are empty lists are left out.
impl fmt::Display for CapturedFrame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "function {} at {}", self.function, self.id)?;
        let parts = [
            ("parameters", &self.parameters),
            ("locals", &self.locals),
            ("stack", &self.stack),
            ("context", &self.context),
            ("closure", &self.closure),
        ];
        for (name, part) in parts {
            if *part != Captured::List(Vec::new()) {
                write!(f, " {name} {part}")?;
            }
        }
        self.caller.iter().try_for_each(|caller| write!(f, " in {caller}"))
    }
}
