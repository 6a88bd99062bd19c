//! Rebuilds an interpreter frame from the snapshot that compiled code leaves.

use pelamis_cpython::{Continuation, Object, Owned, allocate};
use pelamis_graph::runtime::{self, Completion};
use pelamis_graph::{CapturedFrame, Exit};
use pelamis_optimizer::{Resume, Snapshot, Value};

use crate::activation::{Activation, Departure};

/// Makes the frame whole, records the departure, and has the compiled function return null.
pub(crate) fn on_deoptimize(exit: Exit, captured: CapturedFrame) -> Completion {
    let snapshot = Snapshot::new(&captured);
    // SAFETY: this is the argument that the running code was entered with.
    let activation = unsafe { &*(snapshot.activation as *const Activation<'_>) };
    let frame = activation.frame;
    let mut boxes = Boxes::default();
    let (mut stack, releases) = activation
        .thread
        .without_exception(|| (boxes.all(&snapshot.stack), boxes.all(&snapshot.releases)));
    let mut surplus = Vec::new();
    let continuation = match activation.version.resumes[snapshot.resume] {
        Resume::At(offset) => {
            frame.overwrite_locals(boxes.all(&snapshot.locals));
            frame.set_offset(exit.site);
            Continuation::At(offset)
        }
        Resume::AfterOpaque { .. } if activation.thread.is_raising() => Continuation::Raise,
        Resume::AfterOpaque { results, next, if_null } => {
            let mut results = frame.take_results(results as usize);
            let target = if_null.filter(|_| matches!(results.last(), Some(None))).unwrap_or(next);
            surplus = stack.split_off(target.kept as usize);
            surplus.extend(results.drain(target.results as usize..));
            stack.extend(results);
            stack.resize_with(target.depth as usize, || None);
            Continuation::At(target.offset)
        }
    };
    frame.overwrite_stack(stack);
    drop(boxes);
    for &address in &snapshot.owned {
        drop(object(address).map(Object::adopt));
    }
    // From here on finalizers can run, and look at the frame.
    releases.into_iter().chain(surplus.into_iter().rev()).for_each(drop);
    activation.departure.set(Some(Departure { exit, continuation }));
    Completion::Return(vec![runtime::Value::Word(0)])
}

fn object(address: i64) -> Option<Object> {
    // SAFETY: a snapshot's objects are alive until its owned references are released.
    unsafe { Object::at(address) }
}

/// What makes two unboxed numbers one object.
#[derive(PartialEq)]
enum Number {
    Int(i64),
    Float(u64),
    NaN(u32),
}

/// The numbers that have been boxed for one snapshot.
#[derive(Default)]
struct Boxes(Vec<(Number, Owned)>);

impl Boxes {
    fn all(&mut self, values: &[Value]) -> Vec<Option<Owned>> {
        values.iter().map(|value| self.reference(value)).collect()
    }

    fn reference(&mut self, value: &Value) -> Option<Owned> {
        Some(match *value {
            Value::Object(address) => object(address)?.retain(),
            Value::Int(int) => self.number(Number::Int(int), || allocate::int(int)),
            Value::Float { id, value } if value.is_nan() => {
                self.number(Number::NaN(id), || allocate::float(value))
            }
            Value::Float { value, .. } => {
                self.number(Number::Float(value.to_bits()), || allocate::float(value))
            }
            Value::Range([start, stop, step]) => allocate::range(start, stop, step),
            Value::Slice(ref bounds) => {
                let [start, stop, step] = bounds.each_ref().map(|bound| self.reference(bound));
                allocate::slice(*start?, *stop?, *step?)
            }
            Value::RangeIterator([next, stop, step]) => allocate::range_iterator(next, stop, step),
            Value::SequenceIterator { sequence, index } => {
                allocate::sequence_iterator(object(sequence)?, index as isize)
            }
        })
    }

    fn number(&mut self, number: Number, make: impl FnOnce() -> Owned) -> Owned {
        if let Some((_, known)) = self.0.iter().find(|(known, _)| *known == number) {
            return known.retain();
        }
        let made = make();
        self.0.push((number, made.retain()));
        made
    }
}
