//! Rebuilds the interpreter's frames from the snapshots that compiled code leaves.

use std::cell::RefCell;
use std::rc::Rc;

use pelamis_cpython::numpy::Array;
use pelamis_cpython::{Continuation, Frame, GilBound, Object, Owned, Thread, Toll, allocate};
use pelamis_graph::runtime::{self, Completion};
use pelamis_graph::{CapturedFrame, Exit};
use pelamis_optimizer::{FrameSnapshot, Origin, Resume, Snapshot, Unboxed, Value};

use super::activation::{Activation, Departure, Leaving};
use super::inlined::PendingCall;
use super::numbers;
use crate::compile::Version;
use crate::record::Record;

/// The exits of direct calls, innermost first. Nothing runs until their callers have left too.
static UNWINDING: GilBound<RefCell<Vec<(Exit, Snapshot)>>> =
    GilBound::new(RefCell::new(Vec::new()));

/// Has the compiled function return null. Unless it was called directly, first makes the frames
/// whole and records the departure.
pub(crate) fn on_deoptimize(exit: Exit, captured: CapturedFrame) -> Completion {
    let snapshot = Snapshot::new(&captured);
    let origin = snapshot.frames[0].origin;
    UNWINDING.borrow_mut().push((exit, snapshot));
    if let Origin::Entered(activation) = origin {
        // SAFETY: this is the argument that the running code was entered with.
        depart(unsafe { &*(activation as *const Activation<'_>) }, &UNWINDING.take());
    }
    Completion::Return(vec![runtime::Value::Word(0)])
}

fn depart(activation: &Activation<'_>, exits: &[(Exit, Snapshot)]) {
    let is_raising = activation.thread.is_raising();
    let (departure, releases) =
        activation.thread.without_exception(|| rebuild(activation, exits, is_raising));
    let owned = exits.iter().flat_map(|(_, snapshot)| &snapshot.owned);
    owned.for_each(|&address| drop(object(address).map(Object::adopt)));
    // From here on finalizers can run, and look at the frames.
    drop(releases);
    activation.leaving.set(Some(Leaving::ByExit(Box::new(departure))));
}

/// Also returns what the innermost frame has still to release.
fn rebuild(
    activation: &Activation<'_>,
    exits: &[(Exit, Snapshot)],
    is_raising: bool,
) -> (Departure, Vec<Option<Owned>>) {
    let (thread, exit) = (activation.thread, exits[0].0);
    let (above, mut calls) = (frames_above(thread, activation.frame), Vec::<PendingCall>::new());
    let mut callee: Option<(Frame, Rc<Version>)> = None;
    for (index, (_, snapshot)) in exits.iter().enumerate().rev() {
        let mut boxes = Boxes::default();
        for (depth, state) in snapshot.frames.iter().enumerate() {
            let frame = match state.origin {
                Origin::Entered(_) => activation.frame,
                Origin::Pushed => above[depth - 1],
                Origin::Missing(function) => {
                    let function = object(function).expect("a call has a function");
                    thread.push_inlined(function, calls[calls.len() - 1].toll)
                }
            };
            if depth == 0 && frame != activation.frame {
                let version = Record::of(frame.code()).and_then(Record::direct_version);
                callee = Some((frame, version.expect("it has just run")));
            }
            let version = callee.as_ref().map_or(activation.version, |(_, version)| version);
            let resume = version.resumes[state.resume];
            if index > 0 || depth + 1 < snapshot.frames.len() {
                calls.push(suspend(frame, state, resume, &mut boxes));
                continue;
            }
            let mut releases = boxes.all(&state.releases);
            let (continuation, surplus) = restore(frame, state, resume, is_raising, &mut boxes);
            if let Resume::At(_) = resume {
                frame.set_offset(exit.site);
            }
            releases.extend(surplus.into_iter().rev());
            return (Departure { exit, frame, continuation, calls, callee }, releases);
        }
    }
    unreachable!("there is an innermost frame")
}

/// The frames that have been pushed for inlined calls, outermost first.
fn frames_above(thread: Thread, own: Frame) -> Vec<Frame> {
    let all = std::iter::successors(thread.frame(), |frame| frame.previous());
    let mut above: Vec<Frame> = all.take_while(|&frame| frame != own).collect();
    above.reverse();
    above
}

/// Restores a frame that is making a call.
fn suspend(frame: Frame, state: &FrameSnapshot, resume: Resume, boxes: &mut Boxes) -> PendingCall {
    let Resume::AfterCall { offset, site, next, completion, toll } = resume else {
        unreachable!("a caller resumes after its call");
    };
    frame.overwrite_locals(boxes.all(&state.locals));
    frame.overwrite_stack(boxes.all(&state.stack));
    frame.set_offset(offset);
    let outliving = boxes.all(&state.releases).into_iter().flatten().collect();
    PendingCall { caller: frame, site, next, completion, toll: Toll(toll), outliving }
}

/// Restores the innermost frame. Also returns what its operand stack no longer needs.
fn restore(
    frame: Frame,
    state: &FrameSnapshot,
    resume: Resume,
    is_raising: bool,
    boxes: &mut Boxes,
) -> (Continuation, Vec<Option<Owned>>) {
    frame.overwrite_locals(boxes.all(&state.locals));
    let (mut stack, mut surplus) = (boxes.all(&state.stack), Vec::new());
    let continuation = match resume {
        Resume::At(offset) => Continuation::At(offset),
        Resume::AfterOpaque { .. } if is_raising => Continuation::Raise,
        Resume::AfterOpaque { results, next, if_null } => {
            let mut results = frame.take_results(results as usize);
            let target = if_null.filter(|_| matches!(results.last(), Some(None))).unwrap_or(next);
            surplus = stack.split_off(target.kept as usize);
            surplus.extend(results.drain(target.results as usize..));
            stack.extend(results);
            stack.resize_with(target.depth as usize, || None);
            Continuation::At(target.offset)
        }
        Resume::AfterCall { .. } => unreachable!("the innermost frame makes no call"),
    };
    frame.overwrite_stack(stack);
    (continuation, surplus)
}

fn object(address: i64) -> Option<Object> {
    // SAFETY: a snapshot's objects are alive until its owned references are released.
    unsafe { Object::at(address) }
}

/// What makes two values one object.
#[derive(PartialEq)]
enum Identity {
    Number(Unboxed),
    Id(u32),
}

/// The objects that have been made for one snapshot.
#[derive(Default)]
struct Boxes(Vec<(Identity, Owned)>);

impl Boxes {
    fn all(&mut self, values: &[Value]) -> Vec<Option<Owned>> {
        values.iter().map(|value| self.reference(value)).collect()
    }

    fn reference(&mut self, value: &Value) -> Option<Owned> {
        Some(match *value {
            Value::Object(address) => object(address)?.retain(),
            Value::Number { id, value } => {
                let identity =
                    if value.is_nan() { Identity::Id(id) } else { Identity::Number(value) };
                self.once(identity, |_| numbers::allocate(value))
            }
            Value::Row { id, array, ref indices } => {
                let array = object(array)?.retain();
                let row = |view: Owned, &index: &i64| {
                    Array::new(*view).expect("it has rows").row(index as isize)
                };
                self.once(Identity::Id(id), |_| indices.iter().fold(array, row))
            }
            Value::Range([start, stop, step]) => allocate::range(start, stop, step),
            Value::Slice(ref bounds) => {
                let [start, stop, step] = bounds.each_ref().map(|bound| self.reference(bound));
                allocate::slice(*start?, *stop?, *step?)
            }
            Value::RangeIterator([next, stop, step]) => allocate::range_iterator(next, stop, step),
            Value::SequenceIterator { ref sequence, index } => {
                allocate::sequence_iterator(*self.reference(sequence)?, index as isize)
            }
            Value::Enumerate { start, ref sequence, ref last, index } => allocate::enumerate(
                start,
                *self.reference(sequence)?,
                *self.reference(last)?,
                index as isize,
            ),
            Value::Zip { ref sequences, ref last, index } => {
                let [first, second] = sequences.each_ref().map(|it| self.reference(it));
                let [one, other] = last.each_ref().map(|item| self.reference(item));
                allocate::zip([*first?, *second?], [*one?, *other?], index as isize)
            }
            Value::Tuple { id, ref items } => self.once(Identity::Id(id), |this| {
                let items = this.all(items);
                allocate::tuple_of(&items.iter().flatten().map(|it| **it).collect::<Vec<_>>())
            }),
            Value::Method { id, ref parts } => {
                let [function, receiver] = parts.each_ref().map(|part| self.reference(part));
                let (function, receiver) = (function?, receiver?);
                self.once(Identity::Id(id), |_| allocate::method(*function, *receiver))
            }
            Value::Cell { id, ref content } => self.once(Identity::Id(id), |this| {
                allocate::cell(this.reference(content).as_deref().copied())
            }),
            Value::Instance { id, class, ref attributes } => {
                let class = object(class)?;
                self.once(Identity::Id(id), |this| {
                    let values: Vec<_> =
                        attributes.iter().map(|it| this.reference(&it.1)).collect();
                    let pairs = attributes.iter().zip(&values);
                    let pairs =
                        pairs.filter_map(|(it, value)| Some((object(it.0)?, **value.as_ref()?)));
                    allocate::instance_with(class, &pairs.collect::<Vec<_>>())
                })
            }
        })
    }

    fn once(&mut self, identity: Identity, make: impl FnOnce(&mut Self) -> Owned) -> Owned {
        if let Some((_, known)) = self.0.iter().find(|(known, _)| *known == identity) {
            return known.retain();
        }
        let made = make(self);
        self.0.push((identity, made.retain()));
        made
    }
}
