//! Shows the interpreter's frame its locals, for an opaque call, a return or a `yield`.
//!
//! Between opaque calls nothing looks at the frame, and its slots own nothing. For a call, each
//! slot is given its local and a reference; the walk remembers what the slots contain, so a call
//! stores only what changed.

use pelamis_graph::copy::Operands;
use pelamis_graph::linkage::{CallDescriptor, Effects};
use pelamis_graph::{AliasSet, Block, Common, Exit, Hint, Machine, Node, Rep};
use smallvec::SmallVec;

use super::slots::Slots;
use super::{Copier, Lowering};
use crate::emit::{ACTIVATION, Emit, FRAME, frame_position, frame_slot, word};
use crate::exit::UNBOXED;
use crate::operators::{OPAQUE_HEADER, Python};
use crate::ownership::Traits;
use crate::states::{
    LOCALS, TEMPORARIES, all_locals, frames_of, inlined_frame, locals_of, visit_values,
};
use crate::{Leaf, Opaque, alias};

/// How an opaque call uses one value.
#[derive(Default)]
struct Uses {
    locals: i32,
    operands: i32,
    /// The exit needs it for the operand stack or a later release.
    at_exit: bool,
}

impl Lowering<'_> {
    fn fill_slot(&mut self, copier: &mut Copier<'_>, index: usize, object: Node) {
        if self.slots.set(None, index, object) {
            let frame = copier.new.parameter(FRAME);
            copier.new.store(frame, frame_slot(self.host, index), object);
        }
    }

    /// Fills a slot that CPython may read, and so with its own form of null.
    fn show_local(
        &mut self,
        copier: &mut Copier<'_>,
        inlined: Option<Node>,
        index: usize,
        local: Node,
    ) {
        let mut object = copier.value(self, local);
        if !self.slots.set(inlined, index, object) {
            return;
        }
        let new = &mut copier.new;
        if self.layout.empty_slot != 0 && self.ownership.traits(local).contains(Traits::MAYBE_NULL)
        {
            let empty = new.int(self.layout.empty_slot);
            object = new.select(object, object, empty);
        }
        let frame = inlined.unwrap_or_else(|| new.parameter(FRAME));
        new.store(frame, frame_slot(self.host, index), object);
    }

    /// Fills the local slots of every frame in a state, and returns the innermost frame.
    fn show_frames(&mut self, copier: &mut Copier<'_>, state: Node) -> Node {
        let old = copier.old;
        let mut addresses = SmallVec::<[Option<Node>; 4]>::new();
        for state in frames_of(old, state) {
            let inlined = inlined_frame(old, state).map(|frame| copier.value(self, frame));
            for (index, local) in locals_of(old, state).enumerate() {
                self.show_local(copier, inlined, index, local);
            }
            addresses.push(inlined);
        }
        self.slots.retain_frames(&addresses);
        addresses[0].unwrap_or_else(|| copier.new.parameter(FRAME))
    }

    /// The inputs of a frame state's copy, without the locals, which are in the frames.
    fn without_locals(&mut self, copier: &mut Copier<'_>, state: Node) -> Operands {
        let old = copier.old;
        let mut parts = Operands::from_elem(copier.new.state_values(&[]), LOCALS.len());
        parts.extend(old.values(state)[TEMPORARIES].iter().map(|&part| copier.value(self, part)));
        if let Some(caller) = old.frame_state(state) {
            let inputs = self.without_locals(copier, caller);
            parts.push(copier.new.pure(old.common(caller).expect("states are common"), &inputs));
        }
        parts
    }

    /// Fills, once, the slots on which all the opaque calls of a loop agree, and forgets the rest.
    pub(super) fn prepare_slots_for_loop(&mut self, copier: &mut Copier<'_>, header: Block) {
        let (old, cfg) = (copier.old, copier.cfg);
        let effects = cfg.body(header).flat_map(|block| &cfg[block].effects);
        let calls = effects.filter(|&&node| matches!(old.op(node), Python::Opaque(..)));
        let states = calls.filter_map(|&call| frames_of(old, old.frame_state(call)?).last());
        let wanted: Vec<Slots> =
            states.map(|state| Slots::of_locals(locals_of(old, state))).collect();
        let is_invariant = |&value: &Node| match cfg.block_of(value) {
            Some(block) => !cfg.contains(header, block),
            None => matches!(old.op(value), Python::Constant(_)),
        };
        self.slots.retain_frames(&[]);
        for (index, value) in Slots::common(wanted.iter()).own.into_iter().enumerate() {
            match value.filter(is_invariant) {
                Some(value) => self.show_local(copier, None, index, value),
                None => self.slots.own[index] = None,
            }
        }
    }

    /// Lowers an opaque call, and returns its status.
    pub(super) fn call_opaque(
        &mut self,
        copier: &mut Copier<'_>,
        old: Node,
        values: &[Node],
        exit: Exit,
        has_handler: bool,
    ) -> Node {
        let state = copier.old.frame_state(old).expect("an opaque call has an exit");
        let ([position, function, argument], operands) =
            values.split_first_chunk::<OPAQUE_HEADER>().expect("an opaque call has a header");

        // Besides the slots' and the callee's references, keep one to what the call must not free.
        let mut kept = self.held.clone();
        let mut returned = SmallVec::<[(Node, i32); 8]>::new();
        for (value, uses) in self.uses(copier, old, state) {
            let owned = self.forget(value);
            let lives_on = owned && !self.ownership.deaths(old).contains(&value);
            let keeps = owned && (uses.at_exit || (lives_on && uses.locals == 0));
            let during = uses.locals + i32::from(keeps);
            let object = copier.value(self, value);
            self.adjust_count(
                &mut copier.new,
                value,
                object,
                during + uses.operands - i32::from(owned),
            );
            returned.push((value, during - i32::from(lives_on)));
            self.held.extend(lives_on.then_some(value));
            kept.retain(|&other| other != value || keeps);
        }

        let frame = self.show_frames(copier, state);
        let local_count = locals_of(copier.old, state).count();
        let new = &mut copier.new;
        let activation = new.parameter(ACTIVATION);
        new.store(frame, frame_position(self.layout), *position);
        for (index, &operand) in (local_count..).zip(operands) {
            new.store(frame, frame_slot(self.host, index), operand);
        }
        let bottom = frame_slot(self.host, local_count).offset;
        let stack = new.with_constant(Machine::Add, frame, bottom.into());
        let count =
            new.int((operands.len() + usize::from(has_handler) * Opaque::HAS_HANDLER) as i64);
        let effects = Effects::writing(AliasSet::ALL);
        let descriptor =
            CallDescriptor::c("Opaque", self.host.abi(), &[Rep::Word; 5], Some(Rep::Word), effects);
        let inputs = [*function, activation, frame, stack, count, *argument];
        let status = new.effect(Common::Call(descriptor), &inputs);

        let parts = self.without_locals(copier, state);
        let state = self.state_with(copier, state, parts, kept);
        let leaves = match has_handler {
            true => copier.new.equals(status, Opaque::LEAVE),
            false => status,
        };
        copier.new.guard(leaves, false, exit, state);
        for (value, surplus) in returned {
            let object = copier.value(self, value);
            self.adjust_count(&mut copier.new, value, object, -surplus);
        }
        status
    }

    /// The tagged values that an opaque call mentions, in order of first mention.
    fn uses(&self, copier: &Copier<'_>, call: Node, state: Node) -> Vec<(Node, Uses)> {
        let old = copier.old;
        let mut all: Vec<(Node, Uses)> = Vec::new();
        let mut note = |value: Node, how: fn(&mut Uses)| {
            let place = all.iter().position(|&(other, _)| other == value).unwrap_or_else(|| {
                all.push((value, Uses::default()));
                all.len() - 1
            });
            how(&mut all[place].1);
        };
        all_locals(old, state).for_each(|value| note(value, |uses| uses.locals += 1));
        for &operand in &old.values(call)[OPAQUE_HEADER..] {
            note(operand, |uses| uses.operands += 1);
        }
        for state in frames_of(old, state) {
            visit_values(old, &old.values(state)[TEMPORARIES], &mut |value| {
                if old.rep(value) == Some(Rep::Tagged) {
                    note(value, |uses| uses.at_exit = true);
                }
            });
        }
        all
    }

    pub(super) fn suspend(&mut self, copier: &mut Copier<'_>, old: Node, position: i64) {
        let (&result, slots) = copier.old.values(old).split_first().expect("there is a result");
        self.give_reference(copier, result, true);
        let depth = self.fill_frame(copier, slots, position);
        let (result, frame) = (copier.value(self, result), copier.new.parameter(FRAME));
        copier.new.leaf(self.host, Leaf::Suspend, &[frame, depth]);
        copier.new.return_values(&[result]);
    }

    pub(super) fn hand_back(
        &mut self,
        copier: &mut Copier<'_>,
        old: Node,
        position: i64,
        offset: i64,
    ) {
        let depth = self.fill_frame(copier, copier.old.values(old), position);
        let new = &mut copier.new;
        let (activation, offset, null) = (new.parameter(ACTIVATION), new.int(offset), new.int(0));
        new.leaf(self.host, Leaf::HandBack, &[activation, depth, offset]);
        new.return_values(&[null]);
    }

    /// Leaves every slot with a reference of its own, and returns the depth of the operand stack.
    fn fill_frame(&mut self, copier: &mut Copier<'_>, slots: &[Node], position: i64) -> Node {
        for (index, &value) in slots.iter().enumerate() {
            self.give_reference(copier, value, true);
            let object = copier.value(self, value);
            self.fill_slot(copier, index, object);
        }
        let new = &mut copier.new;
        let (frame, position) = (new.parameter(FRAME), new.int(position));
        new.store(frame, frame_position(self.layout), position);
        new.int((slots.len() - self.slots.own.len()) as i64)
    }

    /// Returns, leaving the locals in the frame for the caller to release in order.
    pub(super) fn finish(&mut self, copier: &mut Copier<'_>, old: Node, position: i64) {
        let (&result, locals) = copier.old.values(old).split_first().expect("there is a result");
        self.give_reference(copier, result, true);
        let null = copier.new.int(0);
        let mut uncounted = Vec::new();
        for (index, &local) in locals.iter().enumerate() {
            let (traits, mut object) = (self.ownership.traits(local), copier.value(self, local));
            if traits.intersects(Traits::OWNED | Traits::BORROWED) {
                self.give_reference(copier, local, true);
                if traits.contains(Traits::MAYBE_UNBOXED) {
                    let boxless = copier.new.equals(object, UNBOXED);
                    object = copier.new.select(boxless, null, object);
                }
            } else if !matches!(copier.new.int_value(object), Some(0..=UNBOXED)) {
                uncounted.push((index, local, std::mem::replace(&mut object, null)));
            } else {
                object = null;
            }
            self.fill_slot(copier, index, object);
        }

        // Only a frame object can tell whether the constants are there.
        let new = &mut copier.new;
        let (frame, position) = (new.parameter(FRAME), new.int(position));
        new.store(frame, frame_position(self.layout), position);
        if !uncounted.is_empty() {
            let is_seen = new.load(frame, word(self.layout.frame_object, alias::FRAME));
            new.choose(is_seen, Hint::False, |new, is_seen| {
                for &(index, local, object) in uncounted.iter().filter(|_| is_seen) {
                    self.adjust_count(new, local, object, 1);
                    new.store(frame, frame_slot(self.host, index), object);
                }
                []
            });
        }
        let result = copier.value(self, result);
        copier.new.return_values(&[result]);
    }
}
