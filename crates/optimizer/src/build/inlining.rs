//! Builds the Python functions that an instruction calls in its place.
//!
//! The callee's blocks are walked with a frame of its own, whose state names its caller's. An exit
//! from there has the interpreter finish the callee, and then the caller. A callee's handlers
//! are never built: one that uses them stays a call.

use std::rc::Rc;

use pelamis_graph::{Edge, Node, SourcePosition};
use pelamis_mir::{Action, After, Name, Names, Point};

use super::blocks::Blocks;
use super::control::Path;
use super::exits::{Values, target};
use super::frame::{Frame, Slot};
use super::{FunctionBuilder, Scope};
use crate::emit::Emit;
use crate::{Call, CodeId, Completion, Entry, Reason, Resume, Right, Route, Signature, Source};

/// A function that is making an inlined call.
pub(super) struct Caller<'a> {
    pub(super) scope: Scope<'a>,
    pub(super) callee: CodeId,
    pub(super) toll: u8,
    pub(super) resume: Resume,
    /// What stays on its operand stack.
    pub(super) stack: &'a [Name],
    pub(super) position: i64,
    pub(super) source: Option<SourcePosition>,
}

/// A path on which a callee has returned, with its caller innermost again.
pub(super) struct Returned {
    pub(super) edge: Edge,
    pub(super) frame: Frame,
    /// The null constant for a generator that has ended.
    pub(super) result: Node,
    /// What the callee's frame held, in the order of release.
    pub(super) remains: Values,
}

/// How a call does without an opaque function.
enum Way {
    Inlined(Rc<Blocks>),
    Direct(Signature),
}

impl<'a> FunctionBuilder<'a> {
    /// Builds a step that has called Python functions, inlining those that it can.
    pub(super) fn build_calls(&mut self) -> Path {
        let (site, mut ends) = (self.step.site, Vec::new());
        let (true, After::At(after)) = (site.is_open_to_inlining(), self.step.after) else {
            return self.build_opaque();
        };
        // No test may change the frame.
        (0..self.step.operands.len()).for_each(|index| _ = self.value(index));
        let (frame, mut all_are_built) = (self.frame.clone(), true);
        for (index, call) in site.calls.iter().enumerate() {
            let call = &self.with_unbound_route(call);
            let inlined = self.admit(call.code, Entry::Call);
            let inlined = inlined.map(|(unit, blocks)| (unit, Way::Inlined(blocks)));
            let direct = |(unit, signature)| (unit, Way::Direct(signature));
            let Some((unit, way)) = inlined.or_else(|| self.admit_direct(call).map(direct)) else {
                all_are_built = false;
                continue;
            };
            let is_last =
                index + 1 == site.calls.len() && all_are_built && !site.has_other_operands();
            let mut misses = Vec::new();
            if let Some(function) = self.find_function(call, (!is_last).then_some(&mut misses)) {
                self.require_unwatched(function, unit.host);
                match way {
                    Way::Inlined(blocks) => {
                        ends.extend(self.inline(call, function, Scope::new(unit, blocks), after));
                    }
                    Way::Direct(it) => ends.push(self.call_directly(call, function, it, after)),
                }
            }
            if misses.is_empty() {
                break;
            }
            self.graph.merge(misses.into_iter().map(|edge| (edge, [])).collect());
            self.frame.clone_from(&frame);
        }
        if self.graph.is_open() {
            let rest = if all_are_built { self.build_action() } else { self.build_opaque() };
            if rest == Path::Open {
                self.frame.narrow(&after.stack);
                ends.push((self.graph.leave(), self.frame.clone()));
            }
        }
        if ends.is_empty() {
            return Path::Ended;
        }
        self.merge(ends, Some(after));
        Path::Open
    }

    /// Returns the paths on which the step is over.
    fn inline(
        &mut self,
        call: &Call,
        function: Node,
        callee: Scope<'a>,
        after: &'a Point,
    ) -> Vec<(Edge, Frame)> {
        let (step, completion) = (self.step, self.completion(call));
        let stack = &after.stack[..target(after, step.results).kept as usize];
        let mut frame = Frame::new(self.graph.int(0), Some(function));
        frame.locals = self.bind(call, function);
        let null = self.null();
        frame.locals.resize(callee.unit.function.local_count as usize, null);
        self.frame.narrow(stack);
        // A bound method is taken apart before the call.
        let method =
            (call.route == Route::Method).then(|| std::mem::take(&mut self.frame.outliving));

        self.enter_callee(call, callee, frame, completion, stack, after);
        let start = Point { offset: 0, stack: Names::new() };
        self.release(&method.unwrap_or_default(), &start);
        let returns = self.build_callee();
        returns.into_iter().map(|returned| self.complete(returned, completion, after)).collect()
    }

    /// Makes a callee innermost. `stack` is what the step keeps meanwhile.
    pub(super) fn enter_callee(
        &mut self,
        call: &Call,
        callee: Scope<'a>,
        frame: Frame,
        completion: Completion,
        stack: &'a [Name],
        after: &Point,
    ) {
        self.inlined_calls += 1;
        self.inlined_steps += callee.unit.feedback.steps();
        let (resume, position) = (self.after_call(call, completion, after), self.position());
        self.frame.enter(frame);
        let scope = self.switch_to(callee);
        let source = self.graph.set_source(None);
        self.graph.set_source(source);
        self.callers.push(Caller {
            scope,
            callee: call.code,
            toll: call.toll,
            resume,
            stack,
            position,
            source,
        });
    }

    pub(super) fn after_call(&self, call: &Call, completion: Completion, after: &Point) -> Resume {
        Resume::AfterCall {
            offset: self.scope.unit.function.nodes[self.step.node].offset,
            site: self.frame.site,
            next: after.offset,
            completion,
            toll: call.toll,
        }
    }

    /// Builds the callee that has been entered, and comes back to the step.
    pub(super) fn build_callee(&mut self) -> Vec<Returned> {
        let step = self.step;
        self.build_blocks();
        let Caller { scope, source, .. } = self.callers.pop().expect("a callee has been entered");
        self.graph.set_source(source);
        self.step = step;
        self.switch_to(scope).returns
    }

    fn switch_to(&mut self, scope: Scope<'a>) -> Scope<'a> {
        self.host = scope.unit.host;
        std::mem::replace(&mut self.scope, scope)
    }

    fn completion(&self, call: &Call) -> Completion {
        let has_rival = matches!(call.route, Route::Special { right: Some(Right::Rival(_)), .. });
        match (call.route, self.step.action) {
            (Route::Constructor { .. }, _) => Completion::Construct,
            (Route::Length { .. }, _) => Completion::Measure,
            (_, Action::StoreItem) => Completion::Discard,
            (_, Action::Compare(op)) => Completion::Compare { op, to_bool: false },
            (_, Action::CompareToBool(op)) => Completion::Compare { op, to_bool: true },
            (_, Action::Contains { negated }) => Completion::Contain { negated },
            (_, Action::Binary(op)) => Completion::Operate { op, in_place: false, has_rival },
            (_, Action::InPlace(op)) => Completion::Operate { op, in_place: true, has_rival },
            _ => Completion::Push,
        }
    }

    /// The callee's parameters. Also notes what outlives its frame.
    pub(super) fn bind(&mut self, call: &Call, function: Node) -> Vec<Node> {
        let mut defaults = self.defaults(function, call).into_iter();
        let mut arguments = self.arguments(call.route);
        let mut outliving = self.values();
        if call.steals {
            outliving.retain(|operand| !arguments.contains(operand) && *operand != function);
        }
        let is_reversed = match self.completion(call) {
            Completion::Operate { .. } => self.layout.releases_right_first,
            _ => self.layout.releases_top_first,
        };
        if is_reversed {
            outliving.reverse();
        }
        if let Route::Constructor { .. } = call.route {
            outliving.insert(0, arguments[0]);
        }
        self.frame.outliving = outliving;
        for source in &call.binding {
            let &Source::Rest(first, end) = source else { continue };
            for index in usize::from(first)..end.into() {
                let (old, new) = (arguments[index], self.allocate(arguments[index]));
                arguments.iter_mut().filter(|it| **it == old).for_each(|it| *it = new);
            }
        }
        let parameter = |&source| match source {
            Source::Argument(index) => arguments[usize::from(index)],
            Source::Default(_) => defaults.next().expect("there is one for each"),
            Source::Rest(first, end) => self.new_tuple(arguments[first.into()..end.into()].into()),
        };
        call.binding.iter().map(parameter).collect()
    }

    pub(super) fn return_to_caller(&mut self) -> Path {
        let (mut result, mut replaced) = (self.value(0), None);
        let caller = self.callers.last().expect("the frame is inlined");
        let Resume::AfterCall { completion, toll, .. } = caller.resume else {
            unreachable!("a caller resumes after its call");
        };
        match completion {
            Completion::Construct => {
                let is_none = self.is(result, self.layout.none);
                self.require(is_none, Reason::Unsupported);
            }
            Completion::Compare { to_bool: true, .. } | Completion::Contain { .. } => {
                let answer = *replaced.insert(self.operand(0));
                let truth = self.unbox_bool(answer);
                result = self.box_bool(truth, completion == Completion::Contain { negated: true });
            }
            Completion::Measure => {
                let answer = *replaced.insert(self.operand(0));
                let length = self.unbox_int(answer);
                let is_negative = self.graph.is_negative(length);
                self.reject(is_negative, Reason::Unsupported);
                result = self.box_number(length);
            }
            Completion::Operate { .. } | Completion::Compare { .. } => {
                let declines = self.is(result, self.layout.not_implemented);
                self.reject(declines, Reason::Unsupported);
            }
            Completion::Push | Completion::Discard | Completion::Iterate(_) => {}
        }
        self.pop_frame(toll);
        self.leave_callee(result, replaced);
        Path::Ended
    }

    /// Ends the path. What the innermost frame holds is still to be released, and then `last`.
    pub(super) fn leave_callee(&mut self, result: Node, last: Option<Node>) {
        let callee = self.frame.leave();
        let mut remains = Values::from_vec(callee.locals);
        if self.layout.releases_top_first {
            remains.reverse();
        }
        remains.extend(callee.function.into_iter().chain(last));
        let (edge, frame) = (self.graph.leave(), self.frame.clone());
        self.scope.returns.push(Returned { edge, frame, result, remains });
    }

    fn complete(
        &mut self,
        Returned { edge, frame, mut result, mut remains }: Returned,
        completion: Completion,
        after: &Point,
    ) -> (Edge, Frame) {
        self.graph.enter(edge);
        self.frame = frame;
        let outliving = std::mem::take(&mut self.frame.outliving);
        if let Completion::Discard | Completion::Construct = completion {
            remains.push(result);
            result = outliving[0];
        }
        remains.extend(outliving);
        self.define([Slot::Object(result)]);
        self.release(&remains, after);
        self.frame.narrow(&after.stack);
        (self.graph.leave(), self.frame.clone())
    }
}
