//! The edges from a raise to its handler.
//!
//! Each edge does the work of the handler's Catch, since only it knows what is dropped from the
//! operand stack. An exception that will leave the function anyway is left to the interpreter.

use pelamis_graph::{Block, Common, Hint, Node, Safety};
use pelamis_mir::{Action, Function, Handler, Kind, Name, NodeId, Point};

use super::FunctionBuilder;
use super::actions::Results;
use super::blocks::onward;
use super::control::Path;
use super::exits::{Values, target};
use super::frame::Slot;
use crate::emit::Emit;
use crate::operators::Python;
use crate::{Leaf, Opaque, Reason, Resume};

/// How many nodes of the compiler's own clean-up are followed in search of a handler.
const CLEAN_UP_LIMIT: usize = 64;

/// Where a node's exceptions go, if the function's own code gets to look at them.
pub fn handler(function: &Function, node: NodeId) -> Option<Handler> {
    let first = function.nodes[node].handler.filter(|_| function.nodes[node].before.is_some())?;
    let mut nodes = onward(function, first.join);
    for _ in 0..CLEAN_UP_LIMIT {
        let node = &function.nodes[nodes.next()?];
        match node.kind {
            Kind::Serial { action: Action::EnterHandler | Action::EndAsyncFor, .. } => {
                return Some(first);
            }
            Kind::Serial { action: Action::Reraise, .. } => {
                nodes = onward(function, node.handler?.join)
            }
            _ => {}
        }
    }
    None
}

/// A handler's block, and its Catch.
#[derive(Clone, Copy)]
pub(super) struct Catcher<'a> {
    block: Block,
    function: Opaque,
    results: &'a [Name],
    after: &'a Point,
}

/// What becomes of an exception.
#[derive(Clone, Copy)]
pub(super) enum Fate<'a> {
    Caught(Catcher<'a>),
    Escapes,
}

impl<'a> FunctionBuilder<'a> {
    fn catcher(&self) -> Option<Catcher<'a>> {
        let function = self.scope.unit.function;
        let join = handler(function, self.step.node).filter(|_| self.callers.is_empty())?.join;
        // What is dropped passes through the operand stack, where an iterator takes a slot a part.
        let parts = self.before().stack.iter().map(|&name| self.frame.get(name).held().len());
        (parts.sum::<usize>() <= self.scope.blocks.stack_room).then_some(())?;
        let mut later =
            self.scope.blocks.successors(self.scope.block).filter(|&to| to > self.scope.block);
        let block = later.find(|&to| self.scope.blocks.opener(to) == join)?;
        let Kind::Serial { results, after, .. } =
            &function.nodes[onward(function, join).nth(1)?].kind
        else {
            return None;
        };
        let function = self.host.opaque(Action::Catch, results.len())?;
        Some(Catcher { block, function, results, after: after.points().first()? })
    }

    /// If the step has raised or there is no telling. `stack` is what lies beneath its operands.
    pub(super) fn expected_fate(&self, stack: &[Name]) -> Option<Fate<'a>> {
        let has_one_part = |&name: &Name| self.frame.get(name).held().len() <= 1;
        if self.has_escaped() && stack.iter().all(has_one_part) {
            return Some(Fate::Escapes);
        }
        let is_unknown = !self.scope.unit.feedback.has_run(self.frame.site);
        (self.step.site.raises || is_unknown).then(|| self.catcher())?.map(Fate::Caught)
    }

    fn has_escaped(&self) -> bool {
        let function = self.scope.unit.function;
        self.step.site.escapes
            && self.callers.is_empty()
            && self.owns_site()
            && handler(function, self.step.node).is_none()
    }

    /// Ends the path by having the interpreter go on at an offset, or else raise.
    fn hand_back(&mut self, stack: &[Name], offset: Option<u32>) {
        self.prepare_to_call_out();
        self.frame.narrow(stack);
        self.exit_all_loops();
        let mut slots = self.frame.locals.clone();
        for &name in stack {
            slots.push(match offset {
                Some(_) => self.object(name),
                // No iterator will be used again, so what it holds can stand for it.
                None => self.frame.get(name).objects().first().copied().unwrap_or(self.null()),
            });
        }
        let offset = offset.map_or(-1, i64::from);
        self.graph.terminate(Python::HandBack(slots.len() as u32, self.position(), offset), &slots);
    }

    /// Follows an opaque call that expects an exception, and goes on where it returned.
    pub(super) fn fork_on_exception(&mut self, fate: Fate<'a>, stack: &[Name]) {
        let (returned, raised, _) = self.graph.catch();
        let frame = self.frame.clone();
        self.graph.enter(raised);
        match fate {
            Fate::Caught(catcher) => self.catch_new(catcher, stack),
            Fate::Escapes => self.hand_back(stack, None),
        }
        self.graph.enter(returned);
        self.frame = frame;
    }

    /// Whether a guard's failure is likely an exception that the function goes on to handle.
    pub(super) fn expects_error(&self, reason: Reason) -> bool {
        use Action::{Binary, InPlace, LoadAttribute, LoadItem};
        // These own nothing new before their last guard, which only an exit could let go of.
        matches!(self.step.action, Binary(_) | InPlace(_) | LoadItem | LoadAttribute(_))
            && reason.may_be_error()
            && self.step.site.raises
            && self.catcher().is_some()
    }

    /// In place of a guard, has the run time perform the step. Leaves if that does not raise.
    pub(super) fn raise_unless(&mut self, condition: Node, expected: bool, reason: Reason) {
        let hint = if expected { Hint::True } else { Hint::False };
        let [yes, no] = self.graph.fork(Common::Branch(hint, Safety::Plain), &[condition]);
        let (passed, failed) = if expected { (yes, no) } else { (no, yes) };
        let frame = self.frame.clone();
        self.graph.enter(failed);
        if let Some(results) = self.call_opaque() {
            let result = self.own(results[0], false);
            self.define([Slot::Object(result)]);
            self.leave_at(&self.step.after.points()[0], reason);
        } else {
            self.leave(reason);
        }
        self.graph.enter(passed);
        self.frame = frame;
    }

    pub(super) fn raise(&mut self) -> Path {
        let (step, stack) = (self.step, &self.before().stack);
        let is_new = step.action == Action::Raise && !step.operands.is_empty();
        match (self.catcher(), self.host.opaque(Action::Raise, 0)) {
            (Some(catcher), Some(function)) if is_new => {
                self.prepare_to_call_out();
                let stack = &stack[..stack.len() - step.operands.len()];
                let operands: Values =
                    step.operands.iter().map(|&name| self.object(name)).collect();
                // With an exception in flight, the target is never taken.
                let next = target(self.before(), &[]);
                let resume = Resume::AfterOpaque { results: 0, next, if_null: None };
                let state = self.frame_state(resume, stack, &[]);
                let position = self.position_value();
                self.call(function, position, &operands, state, false);
                self.catch_new(catcher, stack);
            }
            (Some(catcher), _) if !is_new => {
                self.prepare_to_call_out();
                let position = self.raise_again();
                self.catch(catcher, stack, position);
            }
            _ if self.has_escaped() => self.hand_back(stack, Some(self.before().offset)),
            _ => self.leave(Reason::Unsupported),
        }
        Path::Ended
    }

    pub(super) fn enter_handler(&mut self) -> Results {
        let (exception, address) = (self.operand(0), self.operand_address(0));
        let previous = self.graph.leaf(self.host, Leaf::EnterHandler, &[address]);
        [self.own(previous, false), exception].map(Slot::Object).into()
    }

    pub(super) fn exception_matches(&mut self) -> Node {
        let operands = [0, 1].map(|index| self.operand_address(index));
        let matches = self.try_leaf(Leaf::Matches, &operands);
        self.box_bool(matches, false)
    }

    /// Puts an old exception in flight, and returns the position that its handler is to see.
    fn raise_again(&mut self) -> Node {
        let count = self.step.operands.len();
        if count == 0 {
            let handled = self.graph.int(0);
            self.try_leaf(Leaf::Reraise, &[handled]);
            return self.position_value();
        }
        let position = if count == 2 {
            let arguments = [self.own_frame(), self.operand_address(0)];
            self.graph.leaf(self.host, Leaf::PositionOf, &arguments)
        } else {
            self.position_value()
        };
        let exception = self.operand_address(count - 1);
        self.graph.leaf(self.host, Leaf::Reraise, &[exception]);
        position
    }

    /// Catches an exception that has not passed through this frame before.
    fn catch_new(&mut self, catcher: Catcher<'a>, stack: &[Name]) {
        let (frame, position) = (self.own_frame(), self.position_value());
        self.graph.leaf(self.host, Leaf::AddTraceback, &[frame]);
        self.catch(catcher, stack, position);
    }

    /// Ends the path by taking the exception in flight to its handler.
    fn catch(&mut self, catcher: Catcher<'a>, stack: &[Name], position: Node) {
        let Catcher { block, function, results, after } = catcher;
        let next = target(after, results);
        let (kept, dropped) = stack.split_at(next.kept as usize);
        let mut operands = Values::new();
        dropped.iter().for_each(|&name| operands.extend(self.frame.get(name).objects()));
        let resume = Resume::AfterOpaque { results: next.results, next, if_null: None };
        let state = self.frame_state(resume, kept, &[]);
        self.call(function, position, &operands, state, false);
        for (&name, address) in results.iter().zip(self.take_results(results.len())) {
            let object = self.own(address, false);
            self.frame.set(name, Slot::Object(object));
        }
        self.frame.narrow(&after.stack);
        self.jump_to(block);
    }
}
