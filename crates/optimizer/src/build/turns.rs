//! Builds a generator's turn into the loop that asks for it.
//!
//! The generator is a real one, and its frame is linked for the turn. What the slots hold moves
//! into compiled code, and back at the `yield`. The item need not be allocated, and the loop makes
//! no opaque call.

use pelamis_graph::{Common, Hint, Node, Safety};
use pelamis_mir::{After, Point};

use super::control::Path;
use super::exits::{Values, target};
use super::frame::{Frame, Slot};
use super::inlining::Returned;
use super::{FunctionBuilder, Scope};
use crate::alias::{self, TYPES};
use crate::emit::{ACTIVATION, Emit, frame_position, frame_slot, word};
use crate::{Call, Completion, Entry, Leaf, Reason, Resume, Route};

impl<'a> FunctionBuilder<'a> {
    /// Builds a `Next` that has resumed generators, inlining the turns that it can.
    pub(super) fn build_turns(&mut self) -> Path {
        let site = self.step.site;
        if !matches!(self.frame.get(self.step.operands[0]), Slot::Object(_)) {
            return self.next();
        }
        let mut all_are_inlined = site.is_open_to_inlining();
        for call in site.calls.iter().filter(|_| site.is_open_to_inlining()) {
            all_are_inlined &= self.try_turn(call).is_some();
        }
        match (all_are_inlined, site.has_other_operands()) {
            (false, _) => self.next_of_any(),
            (true, true) => self.next(),
            (true, false) => {
                self.leave(Reason::Changed);
                Path::Ended
            }
        }
    }

    /// Builds the paths on which this is the turn, and goes on where it is not.
    fn try_turn(&mut self, call: &Call) -> Option<()> {
        let (Route::Turn(offset), After::Fork(points)) = (call.route, self.step.after) else {
            return None;
        };
        let (unit, blocks) = self.admit(call.code, Entry::Resume(offset))?;
        let iterator = self.operand_address(0);
        self.push_frames();
        self.store_position();
        let [cell, offset] = [call.code.0, offset.into()].map(|it| self.graph.int(it));
        let code = self.graph.load(cell, word(0, TYPES));
        let arguments = [self.graph.parameter(ACTIVATION), iterator, code, offset];
        let address = self.graph.leaf(self.host, Leaf::BeginTurn, &arguments);
        let [begun, missed] =
            self.graph.fork(Common::Branch(Hint::None, Safety::Plain), &[address]);
        let own = self.frame.clone();

        self.graph.enter(begun);
        self.pushed.insert(address);
        let callee = Scope::new(unit, blocks);
        let frame = self.take_over_generator(address, &callee);
        let completion = Completion::Iterate(target(&points[1], self.step.results));
        self.enter_callee(call, callee, frame, completion, &self.before().stack, &points[0]);
        for returned in self.build_callee() {
            self.complete_turn(returned, points);
        }
        self.graph.enter(missed);
        self.frame = own;
        Some(())
    }

    fn store_position(&mut self) {
        let position = self.position_value();
        self.graph.store(self.frame.address, frame_position(self.layout), position);
    }

    /// Takes the references that a generator's frame holds.
    fn take_over_generator(&mut self, address: Node, callee: &Scope<'a>) -> Frame {
        let function = self.graph.load(address, word(self.layout.frame_function, alias::FRAME));
        let mut frame = Frame::new(address, Some(self.borrow(function)));
        let (code, first) = (callee.unit.function, callee.blocks.successor(callee.block, 0));
        let point = callee.blocks.point(code, first).expect("a turn starts at a point");
        let (&sent, stack) = point.stack.split_last().expect("a value is sent");
        frame.set(sent, Slot::Object(self.none()));
        let mut slots = (0..).map(|index| {
            let object = self.graph.load(address, frame_slot(self.host, index));
            self.own(object, true)
        });
        frame.locals.extend(slots.by_ref().take(code.local_count as usize));
        stack.iter().zip(slots).for_each(|(&name, value)| frame.set(name, Slot::Object(value)));
        frame
    }

    /// Whether the innermost frame is a generator's, which a loop has resumed.
    pub(super) fn is_in_turn(&self) -> bool {
        self.callers.last().is_some_and(|caller| {
            matches!(caller.resume, Resume::AfterCall { completion: Completion::Iterate(_), .. })
        })
    }

    /// Ends the path by filling the generator's frame again.
    pub(super) fn yield_to_loop(&mut self) {
        let (_, stack) = self.before().stack.split_last().expect("a value is yielded");
        self.exit_own_loops(None);
        let operands: Values = stack.iter().map(|&name| self.object(name)).collect();
        for index in 0..self.frame.locals.len() {
            self.allocate(self.frame.locals[index]);
        }
        let item = self.value(0);
        let slots = std::mem::take(&mut self.frame.locals).into_iter().chain(operands);
        for (index, value) in slots.enumerate() {
            let object = self.surrender(value);
            self.graph.store(self.frame.address, frame_slot(self.host, index), object);
        }
        self.store_position();
        let arguments = [self.graph.parameter(ACTIVATION), self.graph.int(stack.len() as i64)];
        self.graph.leaf(self.host, Leaf::SuspendTurn, &arguments);
        self.leave_callee(item, None);
    }

    pub(super) fn end_turn(&mut self) -> Path {
        let (result, address) = (self.value(0), self.frame.address);
        let is_none = self.is(result, self.layout.none);
        self.require(is_none, Reason::Unsupported);
        let frame_object = self.graph.load(address, word(self.layout.frame_object, alias::FRAME));
        self.reject(frame_object, Reason::Unsupported);
        let function = self.graph.load(address, word(self.layout.frame_function, alias::FRAME));
        let activation = self.graph.parameter(ACTIVATION);
        self.graph.leaf(self.host, Leaf::EndTurn, &[activation]);
        self.release_quietly(result);
        let (function, null) = (self.own(function, false), self.null());
        self.leave_callee(null, Some(function));
        Path::Ended
    }

    fn complete_turn(&mut self, returned: Returned, [yielded, ended]: &[Point; 2]) {
        let Returned { edge, frame, result, mut remains } = returned;
        self.graph.enter(edge);
        self.frame = frame;
        if result == self.null() {
            remains.push(self.operand(0));
            self.frame.set(self.step.operands[0], Slot::Object(result));
            self.release(&remains, ended);
            self.jump(1);
        } else {
            self.define([Slot::Object(result)]);
            self.release(&remains, yielded);
            self.jump(0);
        }
    }
}
