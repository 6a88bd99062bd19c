//! Direct calls, and the functions that they call.
//!
//! A callee that is not inlined is called directly if it is *closed*: no path that has run needs a
//! frame. Its caller then needs none either, and keeps its numbers and virtual objects as they are.
//! An exit from the callee is followed by one from each caller, and together they describe the
//! same frames as an exit from inlined calls does.

use pelamis_graph::{Access, Common, Comparison, Edge, Machine, Memory, Node};
use pelamis_mir::{Names, Point};

use super::blocks::suspends;
use super::control::Path;
use super::exits::{Values, target};
use super::frame::{Frame, Slot};
use super::{FunctionBuilder, build_within};
use crate::alias::{self, FIXED, TYPES};
use crate::emit::{ACTIVATION, Emit, WORD, word};
use crate::number::Number;
use crate::operators::{Lender, Python};
use crate::signature::{FUNCTION, ROOM};
use crate::{
    Call, CodeId, Completion, Entry, Leaf, Reason, Request, Resume, Route, Signature, Site, Source,
    Unit,
};

/// How many callees may be on trial at once. Each trial is a build within a build.
const TRIAL_DEPTH: usize = 6;

/// What is known of whether callees are closed. One that is on trial is taken to be.
#[derive(Default)]
pub(super) struct Trials {
    verdicts: Vec<(CodeId, bool)>,
    depth: usize,
}

impl<'a> FunctionBuilder<'a> {
    /// The callee and its signature, if this call can be direct.
    pub(super) fn admit_direct(&mut self, call: &Call) -> Option<(Unit<'a>, Signature)> {
        let unit = *self.request.callees.get(&call.code)?;
        let is_plain = matches!(call.route, Route::Function { .. })
            && call.steals
            && !call.binding.iter().any(|source| matches!(source, Source::Rest(..)));
        let signature = Signature::new(unit.feedback, unit.parameters).filter(|_| is_plain)?;
        self.is_closed(call.code, unit, signature).then_some((unit, signature))
    }

    fn is_closed(&mut self, code: CodeId, unit: Unit<'a>, signature: Signature) -> bool {
        let Trials { verdicts, depth } = &mut *self.trials;
        if let Some(&(_, verdict)) = verdicts.iter().find(|(known, _)| *known == code) {
            return verdict;
        }
        let is_promising = *depth < TRIAL_DEPTH
            && unit.offer.may_be_direct
            && unit.feedback.has_run(0)
            && !unit.feedback.sites().any(Site::needs_frame)
            && !unit.function.nodes.keys().any(|node| suspends(unit.function, node));
        let place = verdicts.len();
        verdicts.push((code, is_promising));
        if is_promising {
            let entry = Entry::Direct(signature);
            let request = Request { unit, entry, compile_unseen: false, ..*self.request };
            *depth += 1;
            self.trials.verdicts[place].1 = build_within(&request, self.trials).is_ok();
            self.trials.depth -= 1;
        }
        self.trials.verdicts[place].1
    }

    /// Returns the path on which the step is over.
    pub(super) fn call_directly(
        &mut self,
        call: &Call,
        function: Node,
        signature: Signature,
        after: &'a Point,
    ) -> (Edge, Frame) {
        self.direct_calls.push((call.code, signature));
        let code = self.graph.int(call.code.0);
        let linked = self.graph.load(code, word(WORD, TYPES));
        let is_linked = self.graph.equals(linked, signature.word());
        self.require(is_linked, Reason::Unlinked);
        let (address, room) = (self.graph.load(code, word(2 * WORD, TYPES)), self.room_left());
        let mut inputs =
            vec![address, self.graph.parameter(ACTIVATION), self.address(function), room];

        let stack = &after.stack[..target(after, self.step.results).kept as usize];
        self.allocate_operands();
        let arguments = self.bind(call, function);
        self.frame.outliving.clear();
        let numbers = arguments.iter().zip(signature.parameters());
        let raws: Vec<_> = numbers.map(|(&it, number)| Some(self.unbox(it, number?))).collect();
        for (&argument, raw) in arguments.iter().zip(raws) {
            // A number that has two names must have one box.
            let is_sole = !self.frame.holds(argument, stack)
                && arguments.iter().filter(|&&other| other == argument).count() == 1;
            inputs.extend(raw);
            inputs.push(self.pass(argument, raw.is_some() && is_sole));
        }
        self.raise_meter_flag();
        let descriptor = signature.descriptor(self.host.abi());
        let returned = self.graph.effect(Common::Call(descriptor), &inputs);

        let state =
            self.frame_state(self.after_call(call, Completion::Push, after), stack, &[function]);
        self.graph.guard(returned, true, Reason::Callee.at(self.frame.site), state);
        let result = match signature.result {
            Some(number) => {
                let (place, access) = self.place_of_result(number);
                let raw = self.graph.load(place, access);
                self.graph.effect(Python::Paired(number), &[raw, returned])
            }
            None => self.own(returned, false),
        };
        self.define([Slot::Object(result)]);
        self.release(&[function], after);
        self.frame.narrow(&after.stack);
        (self.graph.leave(), self.frame.clone())
    }

    /// The room for a callee. An inlined call takes a level, and another for any toll.
    fn room_left(&mut self) -> Node {
        let room = match self.request.entry {
            Entry::Direct(_) => self.graph.parameter(ROOM),
            _ => {
                let activation = self.graph.parameter(ACTIVATION);
                self.graph.leaf(self.host, Leaf::Room, &[activation])
            }
        };
        let inlined: i64 = self.callers.iter().map(|it| 1 + i64::from(it.toll != 0)).sum();
        self.graph.with_constant(Machine::Subtract, room, inlined + 1)
    }

    fn pass(&mut self, value: Node, may_lack_box: bool) -> Node {
        let op = if may_lack_box { Python::SurrenderSoFar } else { Python::Surrender };
        self.graph.effect(op, &[value])
    }

    fn place_of_result(&mut self, number: Number) -> (Node, Access) {
        let memory = if number == Number::Int { Memory::I64 } else { Memory::F64 };
        (self.graph.int(self.layout.operands), Access { memory, offset: 0, alias: alias::FRAME })
    }

    /// Takes the arguments of a direct call, and does what entering a frame would: checks the depth,
    /// and polls.
    pub(super) fn take_arguments(&mut self, signature: Signature) {
        let function = self.graph.parameter(FUNCTION);
        self.frame =
            Frame::new(self.graph.int(0), Some(self.borrow_from(Lender::Caller, function)));
        let mut indices = ROOM + 1..;
        for number in signature.parameters() {
            let count = 1 + usize::from(number.is_some());
            let inputs: Values =
                indices.by_ref().take(count).map(|index| self.graph.parameter(index)).collect();
            let op = number.map_or(Python::Own(false), Python::Paired);
            self.frame.locals.push(self.graph.effect(op, &inputs));
        }
        let null = self.null();
        self.frame.locals.resize(self.scope.unit.function.local_count as usize, null);

        let (activation, room) = (self.graph.parameter(ACTIVATION), self.graph.parameter(ROOM));
        let limit = self.graph.load(activation, word(WORD, FIXED));
        let top = self.graph.pure(Machine::SharedWords, &[]);
        let failures = [
            (self.graph.is_negative(room), Reason::Unsupported),
            (self.graph.compare(Comparison::Below, top, limit), Reason::Unsupported),
            (self.load_breaker(), Reason::Poll),
        ];
        let state = self.frame_state(Resume::At(0), &Names::new(), &[]);
        for (failure, reason) in failures {
            self.graph.guard(failure, false, reason.at(0), state);
        }
    }

    /// Releases the locals in order and returns. If one could run code, the interpreter is left to
    /// return instead: nothing can tell that those before it are gone.
    pub(super) fn return_directly(&mut self, signature: Signature) -> Path {
        self.allocate_virtuals_except(&[]);
        let result = self.operand(0);
        let raw = signature.result.map(|number| (number, self.unbox(result, number)));
        let mut order: Vec<usize> = (0..self.frame.locals.len()).collect();
        if self.layout.releases_top_first {
            order.reverse();
        }
        for index in order {
            let (exit, state) = self.retry(Reason::Finalizer);
            let local = self.take_local(index as u32);
            if !self.frame.holds(local, &self.before().stack) {
                self.graph.effect(Python::Release(exit), &[local, state]);
            }
        }
        if let Some((number, raw)) = raw {
            let (place, access) = self.place_of_result(number);
            self.graph.store(place, access, raw);
        }
        let returned = self.pass(result, raw.is_some());
        self.graph.return_values(&[returned]);
        Path::Ended
    }
}
