//! Decides which callees are inlined.

use std::rc::Rc;

use pelamis_mir::{Action, Function, Kind};

use super::FunctionBuilder;
use super::blocks::{Blocks, later_entries, suspends};
use crate::{CodeId, Entry, Site, Unit};

/// How many instructions a callee may have been seen to run.
const CALLEE_STEPS: usize = 160;
/// How many all of them may have together, beyond which only tiny ones are inlined.
const TOTAL_STEPS: usize = 600;
const TINY_STEPS: usize = 16;
/// An opaque call makes the inlined frames real, which undoes most of the gain. For a callee that
/// may lead to more, each one so far counts as this many instructions.
const STEPS_PER_OPAQUE_CALL: usize = 200;
/// How deeply calls may nest. The last levels are for tiny ones.
pub const INLINING_DEPTH: usize = 7;
const TINY_LEVELS: usize = 2;

impl<'a> FunctionBuilder<'a> {
    /// A callee that can be inlined here, within the budget.
    pub(super) fn admit(&mut self, code: CodeId, entry: Entry) -> Option<(Unit<'a>, Rc<Blocks>)> {
        let unit = *self.request.callees.get(&code).filter(|unit| unit.offer.may_be_inlined)?;
        let steps = unit.feedback.steps();
        let (budget, depth) = match steps <= TINY_STEPS {
            true => (3 * TOTAL_STEPS, INLINING_DEPTH),
            false => (TOTAL_STEPS, INLINING_DEPTH - TINY_LEVELS),
        };
        let recurs = self.callers.iter().any(|caller| caller.callee == code);
        let may_call_out = unit.feedback.sites().any(Site::may_call_out);
        let steps = steps
            + if may_call_out { STEPS_PER_OPAQUE_CALL * self.inlined_opaque_calls } else { 0 };
        if recurs || self.callers.len() >= depth || self.inlined_steps + steps > budget {
            return None;
        }
        let compile_unseen = self.request.compile_unseen;
        let blocks = self
            .inlinable
            .entry((code, entry))
            .or_insert_with(|| inlinable_blocks(unit, entry, compile_unseen));
        Some((unit, blocks.clone()?))
    }
}

/// A function's blocks, unless it is too long, has never run, needs a handler, takes its
/// builtins to be a dict, or would only make a generator.
fn inlinable_blocks(
    Unit { function, feedback, .. }: Unit<'_>,
    entry: Entry,
    compile_unseen: bool,
) -> Option<Rc<Blocks>> {
    let length = if compile_unseen { function.nodes.len() / 2 } else { 0 }.max(feedback.steps());
    if length > CALLEE_STEPS || !feedback.has_run(0) || feedback.sites().any(|it| it.raises) {
        return None;
    }
    if asks_builtins_for_help(function) {
        return None;
    }
    let can_enter = match entry {
        Entry::Call => !function.nodes.keys().any(|node| suspends(function, node)),
        _ => later_entries(function).ok()?.contains(&entry),
    };
    can_enter.then(|| Blocks::new(function, entry).ok().map(Rc::new))?
}

fn asks_builtins_for_help(function: &Function) -> bool {
    function.nodes.values().any(|node| {
        matches!(
            node.kind,
            Kind::Serial { action: Action::Import(_) | Action::LoadClassBuilder, .. }
        )
    })
}
