//! The places where compiled code may hand over: guards, releases and opaque calls.

use pelamis_graph::{Combine, Common, Exit, Machine, Node};
use pelamis_mir::{Action, Name, Point};
use smallvec::{SmallVec, smallvec};

use super::frame::Slot;
use super::inlining::Caller;
use super::{FunctionBuilder, virtuals};
use crate::emit::{ACTIVATION, Emit, frame_slot};
use crate::operators::Python;
use crate::{Call, Leaf, Opaque, Reason, Resume, Route, Target, Types};

/// How much of an object's id in a state is its name. The rest is the depth of its frame.
const NAME_BITS: u32 = 24;

/// A few values.
pub(super) type Values = SmallVec<[Node; 4]>;

/// A point that follows a call with these results.
pub(super) fn target(point: &Point, results: &[Name]) -> Target {
    let depth = point.stack.len();
    let kept = point.stack.iter().position(|name| results.contains(name)).unwrap_or(depth);
    let results = point.stack[kept..].iter().filter(|name| results.contains(name)).count();
    Target { offset: point.offset, kept: kept as u32, results: results as u32, depth: depth as u32 }
}

impl<'a> FunctionBuilder<'a> {
    /// The state of the innermost frame, within those of its callers.
    pub(super) fn frame_state(
        &mut self,
        resume: Resume,
        stack: &[Name],
        releases: &[Node],
    ) -> Node {
        let mut caller = None;
        for depth in 0..self.callers.len() {
            let Caller { resume, stack, .. } = self.callers[depth];
            let releases = self.frame.callers[depth].outliving.clone();
            caller = Some(self.state_at(depth, resume, stack, &releases, caller));
        }
        self.state_at(self.callers.len(), resume, stack, releases, caller)
    }

    fn state_at(
        &mut self,
        depth: usize,
        resume: Resume,
        stack: &[Name],
        releases: &[Node],
        caller: Option<Node>,
    ) -> Node {
        let id = *self.resume_ids.entry(resume).or_insert_with(|| {
            self.resumes.push(resume);
            self.resumes.len() as u32 - 1
        });
        let unit = self.callers.get(depth).map_or(&self.scope, |caller| &caller.scope).unit;
        let frame = self.frame.callers.get(depth).unwrap_or(&self.frame);
        let graph = &mut self.graph;
        let describe = |&name: &Name| {
            let mut slot = frame.get(name);
            let Some(shape) = slot.shape() else { return slot.fields()[0] };
            let (id, fields) = ((depth as u32) << NAME_BITS | name.as_u32(), slot.fields());
            fields
                .iter_mut()
                .for_each(|it| *it = virtuals::state_of(graph, &self.frame.virtuals, *it));
            graph.pure(Common::ObjectState(id, shape as u16, fields.len() as u32), fields)
        };
        let stack: Values = stack.iter().map(describe).collect();
        let (parameters, locals) = frame.locals.split_at(unit.parameters as usize);
        let lists = [parameters, locals, &stack, releases];
        let mut parts = SmallVec::<[Node; 6]>::new();
        parts.extend(lists.map(|values| virtuals::describe(graph, &self.frame.virtuals, values)));
        parts.push(match frame.function {
            Some(function) => graph.state_values(&[frame.address, function]),
            None => graph.parameter(ACTIVATION),
        });
        parts.extend(caller);
        graph.pure(Common::FrameState(id, Combine::Ignore, depth as u32, caller.is_some()), &parts)
    }

    pub(super) fn before(&self) -> &'a Point {
        let node = &self.scope.unit.function.nodes[self.step.node];
        node.before.as_ref().expect("only the start of an instruction can be repeated")
    }

    /// The exit and the frame state with which the interpreter repeats this instruction.
    pub(super) fn retry(&mut self, reason: Reason) -> (Exit, Node) {
        let point = self.before();
        (reason.at(point.offset), self.frame_state(Resume::At(point.offset), &point.stack, &[]))
    }

    /// Leaves unless `condition` holds.
    pub(super) fn require(&mut self, condition: Node, reason: Reason) {
        self.guard(condition, true, reason);
    }

    /// Leaves if `condition` holds.
    pub(super) fn reject(&mut self, condition: Node, reason: Reason) {
        self.guard(condition, false, reason);
    }

    fn guard(&mut self, condition: Node, expected: bool, reason: Reason) {
        let constant = self.graph.int_value(condition);
        if constant.is_none() && self.expects_error(reason) {
            self.raise_unless(condition, expected, reason);
        } else if constant != Some(expected.into()) {
            let (exit, state) = self.retry(reason);
            self.graph.guard(condition, expected, exit, state);
        }
    }

    /// Arithmetic that leaves on overflow.
    pub(super) fn checked(&mut self, op: fn(Exit) -> Machine, left: Node, right: Node) -> Node {
        let (exit, state) = self.retry(Reason::Overflow);
        self.graph.effect(op(exit), &[left, right, state])
    }

    /// Calls a leaf function, and leaves if it fails.
    pub(super) fn try_leaf(&mut self, leaf: Leaf, arguments: &[Node]) -> Node {
        let result = self.graph.leaf(self.host, leaf, arguments);
        let failed = self.graph.equals(result, Machine::FAILURE);
        self.reject(failed, Reason::Declined);
        result
    }

    /// Calls a leaf function if `condition` holds, and leaves if it fails.
    pub(super) fn try_leaf_if(&mut self, condition: Node, leaf: Leaf, arguments: &[Node]) {
        let (failure, zero) = (self.retry(Reason::Changed), self.graph.int(0));
        self.graph.leaf_if(self.host, [condition, zero], leaf, arguments, Some(failure));
    }

    /// Ends the path by leaving this instruction to the interpreter.
    pub(super) fn leave(&mut self, reason: Reason) {
        self.leave_at(self.before(), reason);
    }

    /// Ends the path by having the interpreter go on from a point of this instruction.
    pub(super) fn leave_at(&mut self, point: &Point, reason: Reason) {
        self.frame.narrow(&point.stack);
        self.exit_all_loops();
        let state = self.frame_state(Resume::At(point.offset), &point.stack, &[]);
        self.graph.terminate(Common::Deoptimize(reason.at(self.before().offset)), &[state]);
    }

    /// Releases, in order, those of `values` that the frame no longer holds at `after`.
    pub(super) fn release(&mut self, values: &[Node], after: &Point) {
        let values = self.dissolve_virtuals(values, &after.stack);
        let mut due = Values::new();
        for (index, &value) in values.iter().enumerate() {
            if self.frame.holds(value, &after.stack) || values[index + 1..].contains(&value) {
                continue;
            }
            match self.graph.op(value) {
                Python::Constant(_) | Python::BoxBool => {}
                Python::Box(..) => self.release_quietly(value),
                _ => due.push(value),
            }
        }
        let finalizer = self.host.opaque(Action::Discard, 0).filter(|_| self.step.site.finalizes);
        for (index, &value) in due.iter().enumerate() {
            if let Some(function) = finalizer {
                self.prepare_to_call_out();
                let resume =
                    Resume::AfterOpaque { results: 0, next: target(after, &[]), if_null: None };
                let state = self.frame_state(resume, &after.stack, &due[index + 1..]);
                let position = self.position_value();
                self.call(function, position, &[value], state, false);
            } else {
                let state = self.frame_state(Resume::At(after.offset), &after.stack, &due[index..]);
                let exit = Reason::Finalizer.at(self.frame.site);
                self.graph.effect(Python::Release(exit), &[value, state]);
            }
        }
    }

    /// Has the run time perform this step, if it can, and returns the addresses of the results.
    pub(super) fn call_opaque(&mut self) -> Option<Values> {
        let step = self.step;
        let results = step.results.len() + usize::from(step.action == Action::Send);
        let is_function =
            |call: &Call| matches!(call.route, Route::Function { .. } | Route::Method);
        let function = match step.action {
            Action::Call { keywords: None } if step.site.calls.iter().any(is_function) => {
                self.host.python_call()
            }
            action => self.host.opaque(action, results)?,
        };
        let mut targets = step.after.points().iter().map(|point| target(point, step.results));
        let (next, if_null) = (targets.next()?, targets.next());
        // A value that is tested stays on the stack until its side of the fork pops it.
        let stack = match step.action {
            Action::Truth => &self.before().stack,
            _ => &step.after.points()[0].stack[..next.kept as usize],
        };
        let takes_array = step.site.operands.iter().any(|it| it.contains(Types::NDARRAY));
        self.work.array_calls += usize::from(takes_array);
        self.prepare_to_call_out();
        let operands: Values = step.operands.iter().map(|&name| self.object(name)).collect();
        let resume = Resume::AfterOpaque { results: results as u32, next, if_null };
        let state = self.frame_state(resume, stack, &[]);
        let (position, fate) = (self.position_value(), self.expected_fate(stack));
        self.call(function, position, &operands, state, fate.is_some());
        if let Some(fate) = fate {
            self.fork_on_exception(fate, stack);
        }
        Some(self.take_results(results))
    }

    /// The addresses that the last opaque call left in the frame.
    pub(super) fn take_results(&mut self, count: usize) -> Values {
        let (frame, base) = (self.frame.address, self.frame.locals.len());
        let slots = (base..base + count).map(|index| frame_slot(self.host, index));
        slots.map(|slot| self.graph.load(frame, slot)).collect()
    }

    /// What the frame's position is while this step runs.
    pub(super) fn position(&self) -> i64 {
        self.host.position(self.scope.unit.function.nodes[self.step.node].offset)
    }

    pub(super) fn position_value(&mut self) -> Node {
        let position = self.position();
        self.graph.int(position)
    }

    pub(super) fn call(
        &mut self,
        function: Opaque,
        position: Node,
        operands: &[Node],
        state: Node,
        has_handler: bool,
    ) {
        self.meter_before_call();
        let mut inputs: Values = smallvec![position];
        inputs.extend([function.address, function.argument].map(|word| self.graph.int(word)));
        inputs.extend_from_slice(operands);
        inputs.push(state);
        self.inlined_opaque_calls += usize::from(!self.callers.is_empty());
        let exit = Reason::Opaque.at(self.frame.site);
        self.graph.effect(Python::Opaque(operands.len() as u32, exit, has_handler), &inputs);
    }

    /// Names the step's results.
    pub(super) fn define(&mut self, results: impl IntoIterator<Item = Slot>) {
        self.step.results.iter().zip(results).for_each(|(&name, slot)| self.frame.set(name, slot));
    }
}
