//! Has compiled code say how much of the interpreter's work it does. See [`Request::meter`].
//!
//! The count is rough, and is brought up to date only beside something that costs far more: a call
//! out, or the function's end. A loop or a direct call that does neither raises the flag instead.

use pelamis_graph::{AliasSet, Machine};

use super::FunctionBuilder;
use crate::Entry;
#[cfg(doc)]
use crate::Request;
use crate::emit::{Emit, WORD, word};

/// Fewer steps than this can wait for a later call.
const BATCH: u32 = 24;

/// What a path owes the meter.
#[derive(Clone, Copy, Default)]
pub(super) struct Unmetered {
    pub(super) steps: u32,
    may_be_flagged: bool,
}

impl Unmetered {
    pub(super) fn merge(paths: impl ExactSizeIterator<Item = Self> + Clone) -> Self {
        let steps = paths.clone().map(|it| it.steps).sum::<u32>() / paths.len() as u32;
        Self { steps, may_be_flagged: paths.into_iter().any(|it| it.may_be_flagged) }
    }
}

impl FunctionBuilder<'_> {
    /// Reports the steps that the path has taken, if they are many or the flag may be up.
    pub(super) fn meter_before_call(&mut self) {
        self.calls_out += 1;
        if self.frame.unmetered.steps >= BATCH || self.frame.unmetered.may_be_flagged {
            self.meter_steps();
        }
    }

    /// Reports them, and lowers the flag.
    pub(super) fn meter_steps(&mut self) {
        let Unmetered { steps, may_be_flagged } = std::mem::take(&mut self.frame.unmetered);
        if steps > 0 {
            let meter = self.graph.int(self.request.meter);
            self.graph.effect(Machine::Increment(word(0, AliasSet::NONE), steps as i32), &[meter]);
        }
        if may_be_flagged {
            self.set_meter_flag(0);
        }
    }

    /// For a loop that is about to open. One within another that has not called out is flagged already.
    pub(super) fn meter_before_loop(&mut self) {
        let scopes = self.callers.iter().map(|caller| &caller.scope).chain([&self.scope]);
        let depth: usize = scopes.map(|it| it.blocks.flow.loops(it.block).count()).sum();
        if depth == 1 || self.calls_out > 0 {
            self.frame.unmetered.may_be_flagged = false;
            self.meter_steps();
            self.raise_meter_flag();
        }
        self.frame.unmetered.steps = 0;
    }

    pub(super) fn raise_meter_flag(&mut self) {
        // Its caller has done so.
        if !matches!(self.request.entry, Entry::Direct(_)) {
            self.set_meter_flag(1);
            self.frame.unmetered.may_be_flagged = true;
        }
    }

    fn set_meter_flag(&mut self, value: i64) {
        let [meter, value] = [self.request.meter, value].map(|it| self.graph.int(it));
        self.graph.store(meter, word(WORD, AliasSet::NONE), value);
    }
}
