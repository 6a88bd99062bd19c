//! What the frames hold at an exit, read back from the frame state that was captured there.

use pelamis_graph::{Captured, CapturedFrame};

#[cfg(doc)]
use crate::Resume;
use crate::Unboxed;
use crate::exit::{Shape, UNBOXED};

/// What a slot holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// An object, borrowed; zero for an empty slot.
    Object(i64),
    /// A number without a box. Those in a snapshot that have the same type and bits are one object,
    /// but NaNs only if they have the same id.
    Number {
        /// Tells NaNs apart.
        id: u32,
        /// The number.
        value: Unboxed,
    },
    /// A view, `array[i][j]...`. Those with the same id in a snapshot are one object.
    Row {
        /// Tells objects apart.
        id: u32,
        /// The array, which is borrowed.
        array: i64,
        /// They are in range.
        indices: Vec<i64>,
    },
    /// `range(start, stop, step)`
    Range([i64; 3]),
    /// `slice(start, stop, step)`
    Slice(Box<[Value; 3]>),
    /// `iter(range(next, stop, step))`
    RangeIterator([i64; 3]),
    /// The iterator of a list, tuple, str, buffer or array.
    SequenceIterator {
        /// What it goes through.
        sequence: Box<Value>,
        /// The next index.
        index: i64,
    },
    /// `enumerate` of such a sequence.
    Enumerate {
        /// The first number.
        start: i64,
        /// What it goes through.
        sequence: Box<Value>,
        /// The item that it gave last, which it still holds.
        last: Box<Value>,
        /// The next index.
        index: i64,
    },
    /// `zip` of two.
    Zip {
        /// What it goes through.
        sequences: Box<[Value; 2]>,
        /// The items that it gave last, which it still holds.
        last: Box<[Value; 2]>,
        /// The next index.
        index: i64,
    },
    /// A tuple. Those with the same id in a snapshot are one object.
    Tuple {
        /// Tells objects apart.
        id: u32,
        /// The items.
        items: Vec<Value>,
    },
    /// A bound method, likewise.
    Method {
        /// Tells objects apart.
        id: u32,
        /// Its function and its receiver.
        parts: Box<[Value; 2]>,
    },
    /// A cell, likewise.
    Cell {
        /// Tells objects apart.
        id: u32,
        /// What it holds, which may be null.
        content: Box<Value>,
    },
    /// An instance, likewise.
    Instance {
        /// Tells objects apart.
        id: u32,
        /// Its class, which is borrowed.
        class: i64,
        /// The address of each attribute's name, and its value, oldest first.
        attributes: Vec<(i64, Value)>,
    },
}

/// The frames as compiled code left them.
///
/// To restore them: push those that are missing; give every slot and every entry of `releases` a
/// reference of its own, overwriting the slots without releasing what they held; release `owned`;
/// then, with the innermost frame positioned at the exit's site, release its `releases` in order.
/// Those of the other frames are due when their calls end.
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    /// The function's own, and then each inlined call within the one before.
    pub frames: Vec<FrameSnapshot>,
    /// The references that compiled code held. Some may be null.
    pub owned: Vec<i64>,
}

/// One frame of a [`Snapshot`].
#[derive(Clone, Debug, PartialEq)]
pub struct FrameSnapshot {
    /// Where it is.
    pub origin: Origin,
    /// The index of its [`Resume`] in [`Optimized::resumes`](crate::Optimized::resumes).
    pub resume: usize,
    /// Every local slot. Empty after an opaque call.
    pub locals: Vec<Value>,
    /// The operand stack, bottom first.
    pub stack: Vec<Value>,
    /// What the last instruction has still to release.
    pub releases: Vec<Value>,
}

/// Where a frame is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The code was entered with it, and with this activation.
    Entered(i64),
    /// On the thread's stack, above its caller.
    Pushed,
    /// Nowhere yet. It is for a call of this function, which is borrowed.
    Missing(i64),
}

impl Snapshot {
    /// Reads a frame state that the optimizer made.
    pub fn new(innermost: &CapturedFrame) -> Self {
        let [releases, owned] = list(&innermost.context) else { malformed(&innermost.context) };
        let callers = std::iter::successors(innermost.caller.as_deref(), |it| it.caller.as_deref());
        let mut frames = vec![FrameSnapshot::new(innermost, releases)];
        frames.extend(callers.map(|caller| FrameSnapshot::new(caller, &caller.context)));
        frames.reverse();
        let owned = list(owned).iter().map(word).filter(|&object| object != UNBOXED).collect();
        Self { frames, owned }
    }
}

impl FrameSnapshot {
    fn new(frame: &CapturedFrame, releases: &Captured) -> Self {
        let values = |captured| list(captured).iter().map(value);
        let origin = match &frame.closure {
            Captured::List(pair) if word(&pair[0]) == 0 => Origin::Missing(word(&pair[1])),
            Captured::List(_) => Origin::Pushed,
            activation => Origin::Entered(word(activation)),
        };
        Self {
            origin,
            resume: frame.id as usize,
            locals: values(&frame.parameters).chain(values(&frame.locals)).collect(),
            stack: values(&frame.stack).collect(),
            releases: values(releases).collect(),
        }
    }
}

fn value(captured: &Captured) -> Value {
    let &Captured::Object { id, shape, ref fields } = captured else {
        return Value::Object(word(captured));
    };
    match (Shape::ALL[usize::from(shape)], &fields[..]) {
        (Shape::Int | Shape::Float, [_, boxed]) if word(boxed) != UNBOXED => value(boxed),
        (Shape::Int, [raw, _]) => Value::Number { id, value: Unboxed::Int(word(raw)) },
        (Shape::Float, [raw, _]) => Value::Number { id, value: Unboxed::Float(bits(raw)) },
        (Shape::Number, [boxed, ..]) if word(boxed) != UNBOXED => value(boxed),
        (Shape::Number, [_, kind, whole, real, imaginary]) => {
            Value::Number { id, value: Unboxed::new([kind, whole, real, imaginary].map(bits)) }
        }
        (Shape::Row, [array, indices @ ..]) => match value(array) {
            Value::Object(array) if word(&indices[0]) >= 0 => {
                Value::Row { id, array, indices: indices.iter().map(word).collect() }
            }
            other => other,
        },
        (Shape::Range, [start, stop, step]) => Value::Range([start, stop, step].map(word)),
        (Shape::Slice, [start, stop, step]) => Value::Slice([start, stop, step].map(value).into()),
        (Shape::RangeIterator, [next, stop, step]) => {
            Value::RangeIterator([next, stop, step].map(word))
        }
        (Shape::SequenceIterator, [sequence, index]) => {
            Value::SequenceIterator { sequence: value(sequence).into(), index: word(index) }
        }
        (Shape::Enumerate, [start, sequence, last, index]) => {
            let [sequence, last] = [sequence, last].map(|it| value(it).into());
            Value::Enumerate { start: word(start), sequence, last, index: word(index) }
        }
        (Shape::Zip, [second, first, last_second, last_first, index]) => Value::Zip {
            sequences: [first, second].map(value).into(),
            last: [last_first, last_second].map(value).into(),
            index: word(index),
        },
        (Shape::Tuple, items) => Value::Tuple { id, items: items.iter().map(value).collect() },
        (Shape::Method, [function, receiver]) => {
            Value::Method { id, parts: [function, receiver].map(value).into() }
        }
        (Shape::Cell, [content]) => Value::Cell { id, content: value(content).into() },
        (Shape::Instance, [class, rest @ ..]) => {
            let attributes = rest.chunks(2).map(|pair| (word(&pair[0]), value(&pair[1]))).collect();
            Value::Instance { id, class: word(class), attributes }
        }
        _ => malformed(captured),
    }
}

fn word(captured: &Captured) -> i64 {
    let &Captured::Word(word) = captured else { malformed(captured) };
    word
}

fn bits(captured: &Captured) -> u64 {
    if let Captured::Float(float) = captured { float.to_bits() } else { word(captured) as u64 }
}

fn list(captured: &Captured) -> &[Captured] {
    let Captured::List(items) = captured else { malformed(captured) };
    items
}

fn malformed(captured: &Captured) -> ! {
    panic!("the optimizer makes no frame state that holds {captured:?} here")
}
