//! `yield`, and the loop by which `yield from` and `await` delegate.

use pelamis_graph::{Common, Hint, Safety};
use pelamis_mir::{After, Point};

use super::FunctionBuilder;
use super::control::Path;
use super::frame::Slot;
use crate::emit::{ACTIVATION, Emit};
use crate::operators::Python;
use crate::{Entry, Leaf, Reason};

impl FunctionBuilder<'_> {
    pub(super) fn build_yield(&mut self) -> Path {
        match (self.request.entry, self.step.after) {
            _ if !self.callers.is_empty() => self.yield_to_loop(),
            (Entry::Batch(_), After::At(after)) => return self.offer(after),
            (Entry::Batch(_) | Entry::Resume(_), _) => self.suspend(),
            (Entry::Call | Entry::Direct(_) | Entry::Loop(_), _) => self.leave(Reason::Return),
        }
        Path::Ended
    }

    /// Goes on as if resumed, if the batch takes the item.
    fn offer(&mut self, after: &Point) -> Path {
        let arguments = [self.graph.parameter(ACTIVATION), self.operand_address(0)];
        let is_taken = self.graph.leaf(self.host, Leaf::Offer, &arguments);
        let [taken, refused] =
            self.graph.fork(Common::Branch(Hint::True, Safety::Plain), &[is_taken]);
        let frame = self.frame.clone();
        self.graph.enter(refused);
        self.suspend();

        self.graph.enter(taken);
        self.frame = frame;
        let (item, sent) = (self.operand(0), self.none());
        self.define([Slot::Object(sent)]);
        self.release(&[item], after);
        Path::Open
    }

    /// Ends the path. What follows is built for the entry that resumes there.
    fn suspend(&mut self) {
        let (&yielded, stack) = self.before().stack.split_last().expect("a value is yielded");
        self.allocate_virtuals_except(&[]);
        self.exit_all_loops();
        self.meter_steps();
        let mut inputs = vec![self.object(yielded)];
        inputs.extend(&self.frame.locals);
        inputs.extend(stack.iter().map(|&name| self.object(name)));
        self.graph.terminate(Python::Suspend(inputs.len() as u32 - 1, self.position()), &inputs);
    }

    pub(super) fn send(&mut self) -> Path {
        let Some(results) = self.call_opaque() else {
            self.leave(Reason::Unsupported);
            return Path::Ended;
        };
        let reply = self.own(results[0], false);
        self.define([Slot::Object(reply)]);
        let has_yielded = self.take_flag(results[1]);
        self.fork(has_yielded, |_, _| {})
    }
}
