//! Chooses how each action is built: natively, as an opaque call, or as an exit.

use pelamis_graph::{Comparison, Node};
use pelamis_mir::{Action, After, CompareOp, Names, UnaryOp};
use smallvec::{SmallVec, smallvec};

use super::FunctionBuilder;
use super::control::Path;
use super::frame::Slot;
use crate::emit::{Emit, word};
use crate::operators::Python;
use crate::{Entry, Identity, Leaf, Model, Reason, Types, alias};

/// What a natively built action leaves on the stack.
pub(super) type Results = SmallVec<[Slot; 2]>;

pub(super) fn one(object: Node) -> Results {
    smallvec![Slot::Object(object)]
}

impl FunctionBuilder<'_> {
    pub(super) fn build_step(&mut self) -> Path {
        match self.step.action {
            _ if !self.owns_site() => self.build_action(),
            _ if self.step.site.calls.is_empty() => {
                self.load_inherited().unwrap_or_else(|| self.build_action())
            }
            Action::Next => self.build_turns(),
            _ => self.build_calls(),
        }
    }

    /// Whether the site's feedback is about this step, rather than another of its instruction.
    pub(super) fn owns_site(&self) -> bool {
        self.scope.unit.function.nodes[self.step.node].before.is_some()
    }

    /// Builds the step without regard to the Python functions that it has called.
    pub(super) fn build_action(&mut self) -> Path {
        if let Some(results) = self.without_allocating().or_else(|| self.use_array()) {
            self.define(results);
            self.release_operands();
            return Path::Open;
        }
        self.allocate_operands();
        match self.step.action {
            Action::Return if self.is_in_turn() => return self.end_turn(),
            Action::Return if !self.callers.is_empty() => return self.return_to_caller(),
            Action::Return => return self.finish(),
            Action::Yield => return self.build_yield(),
            Action::Raise | Action::Reraise => return self.raise(),
            // Each edge has done its work.
            Action::Catch => return Path::Open,
            Action::Next => return self.next(),
            Action::Send => return self.send(),
            Action::GetDelegate => self.require_of_last_operands(Leaf::IsDelegate),
            Action::EndAsyncFor => self.require_of_last_operands(Leaf::EndsAsyncFor),
            Action::SplitExceptionGroup => self.require_of_last_operands(Leaf::CanSplitGroup),
            Action::MergeExceptionGroups => self.require_of_last_operands(Leaf::CanMergeGroups),
            Action::Truth => return self.branch_on_truth(),
            Action::IsNone => {
                let value = self.value(0);
                let is_none = self.is(value, self.layout.none);
                return self.fork(is_none, |_, _| {});
            }
            Action::Assign => {
                let slots: Results =
                    self.step.operands.iter().map(|&n| self.frame.get(n)).collect();
                self.define(slots);
                return Path::Open;
            }
            _ => {}
        }
        let speculates = !self.step.site.generic;
        let native = self.certain().or_else(|| speculates.then(|| self.speculative())?);
        let growing = self.string_that_may_grow();
        if let Some(results) = native.or_else(|| growing.is_none().then(|| self.build_quietly())?) {
            self.define(results);
            self.release_operands();
            return Path::Open;
        }
        growing.into_iter().for_each(|local| self.let_string_grow_in_place(local));
        self.build_opaque()
    }

    pub(super) fn build_opaque(&mut self) -> Path {
        let Some(addresses) = self.call_opaque() else {
            self.leave(Reason::Unsupported);
            return Path::Ended;
        };
        let is_callee = self.step.results.len() == 2
            && matches!(
                self.step.action,
                Action::LoadMethod(_) | Action::LoadSuper { .. } | Action::LoadSpecial(_)
            );
        let null_slot = is_callee.then_some(usize::from(self.layout.null_above_callable));
        let own = |(index, address)| Slot::Object(self.own(address, null_slot == Some(index)));
        let results: Results = addresses.into_iter().enumerate().map(own).collect();
        self.define(results);
        Path::Open
    }

    /// Leaves to the interpreter the operands that an opaque function does not take.
    fn require_of_last_operands(&mut self, test: Leaf) {
        let count = self.step.operands.len();
        let last = (count - test.arity()..count).map(|index| self.operand_address(index));
        let last: SmallVec<[Node; 2]> = last.collect();
        self.try_leaf(test, &last);
    }

    /// The actions that need no feedback.
    fn certain(&mut self) -> Option<Results> {
        Some(match self.step.action {
            Action::Literal(constant) => one(self.literal(constant)),
            Action::Null => one(self.null()),
            Action::Discard => Results::new(),
            Action::LoadLocal(index) => one(self.load_local(index)),
            Action::TakeLocal(index) => one(self.take_local(index)),
            Action::StoreLocal(index) => self.store_local(index),
            Action::DeleteLocal(index) => self.delete_local(index),
            Action::MakeCell(index) => self.make_cell(index),
            Action::CopyFreeVariables(count) => self.copy_free_variables(count),
            Action::LoadCell(index) => one(self.load_cell(index)),
            Action::StoreCell(index) => self.store_cell(index),
            Action::DeleteCell(index) => self.delete_cell(index),
            Action::EnterHandler => self.enter_handler(),
            Action::ExceptionMatches => one(self.exception_matches()),
            Action::FinishSend => one(self.operand(1)),
            Action::IsMapping => one(self.has_flag(self.layout.mapping_flag)),
            Action::IsSequence => one(self.has_flag(self.layout.sequence_flag)),
            Action::Is { negated } => {
                let same = self.are_identical();
                one(self.box_bool(same, negated))
            }
            Action::BuildTuple => one(self.build_tuple()),
            Action::BuildList => one(self.build_list()),
            _ => return None,
        })
    }

    /// The actions that are native for some operands. `None` must have changed nothing.
    fn speculative(&mut self) -> Option<Results> {
        Some(match self.step.action {
            Action::LoadGlobal(name) | Action::LoadName(name) => one(self.load_variable(name)?),
            Action::StoreGlobal(name) | Action::StoreName(name) => self.store_variable(name)?,
            Action::LoadAttribute(name) | Action::ImportFrom(name) => {
                one(self.load_attribute(name)?)
            }
            Action::LoadMethod(name) => self.load_method(name)?,
            Action::StoreAttribute(name) => self.store_attribute(name)?,
            Action::LoadItem => one(self.load_entry().or_else(|| self.load_item())?),
            Action::StoreItem => self.store_entry().or_else(|| self.store_item())?,
            Action::LoadSlice => one(self.load_between()?),
            Action::StoreSlice => self.store_between()?,
            Action::BuildSlice => self.build_slice()?,
            Action::Unpack => self.unpack()?,
            Action::DictAdd => self.add_entry(),
            Action::ListAppend => self.append_to_display(),
            Action::Contains { negated } => {
                let found = self.contains()?;
                one(self.box_bool(found, negated))
            }
            action @ (Action::Unary(UnaryOp::Not) | Action::ToBool) => {
                let truth = self.truth()?;
                one(self.box_bool(truth, action != Action::ToBool))
            }
            Action::Unary(op) => one(self.unary(op)?),
            Action::Binary(op) | Action::InPlace(op) => one(self.arithmetic(op)?),
            Action::Compare(op) if self.has_scalars([0, 1]) && !self.is_only_tested() => {
                one(self.compare_scalars(op, [0, 1], true)?)
            }
            Action::Compare(op) | Action::CompareToBool(op) => {
                let holds =
                    self.compare_numbers(op, [0, 1]).or_else(|| self.compare_objects(op))?;
                one(self.box_bool(holds, false))
            }
            Action::GetIterator => self.get_iterator()?,
            Action::Call { keywords: None } => smallvec![self.call_intrinsic()?],
            _ => return None,
        })
    }

    fn releases_displaced_last(&self) -> bool {
        self.layout.releases_displaced_last
            && match self.step.action {
                Action::StoreAttribute(_) => true,
                Action::StoreItem => self.types(1) == Types::LIST,
                _ => false,
            }
    }

    pub(super) fn release_operands(&mut self) {
        let mut values = std::mem::take(&mut self.postponed);
        if !self.releases_displaced_last() {
            values.extend(self.displaced.take());
        }
        // The interpreter's specialized stores release their container last.
        let mut names = Names::from_slice(self.step.operands);
        let identity = self.step.site.callee.map(|callee| callee.identity);
        match (self.step.action, identity) {
            (Action::StoreItem, _) => names.swap(1, 2),
            _ if self.layout.releases_top_first => names.reverse(),
            (Action::Call { .. }, Some(Identity::Descriptor(_)))
                if self.layout.releases_receiver_last =>
            {
                names.rotate_left(2)
            }
            _ => {}
        }
        for name in names {
            values.extend(self.frame.get(name).objects());
        }
        values.extend(self.displaced.take());
        values.retain(|value| !self.handed_over.contains(value));
        self.handed_over.clear();
        match self.step.after {
            After::At(point) => self.release(&values, point),
            _ => self.postponed = values,
        }
    }

    fn finish(&mut self) -> Path {
        match self.request.entry {
            Entry::Direct(signature) => return self.return_directly(signature),
            Entry::Loop(_) => {
                self.leave(Reason::Return);
                return Path::Ended;
            }
            Entry::Call | Entry::Resume(_) | Entry::Batch(_) => {}
        }
        self.allocate_virtuals_except(&[]);
        let frame = self.own_frame();
        let frame_object = self.graph.load(frame, word(self.layout.frame_object, alias::FRAME));
        let locals = &self.frame.locals;
        let boxless = self.graph.effect(Python::AnyBoxless(locals.len() as u32), locals);
        let would_show = self.graph.select(boxless, frame_object, boxless);
        self.reject(would_show, Reason::Return);
        self.meter_steps();
        let mut inputs = vec![self.operand(0)];
        inputs.extend(&self.frame.locals);
        self.graph.terminate(Python::Finish(inputs.len() as u32 - 1, self.position()), &inputs);
        Path::Ended
    }

    /// `==` and `!=` on strings and on objects that equal only themselves, as zero or one.
    fn compare_objects(&mut self, op: CompareOp) -> Option<Node> {
        matches!(op, CompareOp::Equal | CompareOp::NotEqual).then_some(())?;
        let equal = self.strings_are_equal().or_else(|| {
            (self.model()? == Model::Object).then(|| {
                for index in [0, 1] {
                    let value = self.operand(index);
                    self.expect_model(value);
                }
                self.are_identical()
            })
        })?;
        Some(self.graph.equals(equal, (op == CompareOp::Equal).into()))
    }

    /// The bool that says whether the first operand's type has a flag.
    fn has_flag(&mut self, flag: i64) -> Node {
        let object = self.operand_address(0);
        let has_flag = self.type_has_flag(object, flag);
        self.box_bool(has_flag, false)
    }

    fn are_identical(&mut self) -> Node {
        let [left, right] = [0, 1].map(|index| self.value(index));
        if self.is_virtual(left) || self.is_virtual(right) {
            return self.graph.int((left == right).into());
        }
        for (value, other) in [(left, right), (right, left)] {
            if let Python::Constant(address) = self.graph.op(other) {
                return self.is(value, address);
            }
        }
        let [left, right] = [left, right].map(|value| self.address(value));
        self.graph.compare(Comparison::Equal, left, right)
    }
}
