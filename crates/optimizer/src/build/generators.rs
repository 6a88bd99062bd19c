//! `yield`, and the loop by which `yield from` and `await` delegate.

use super::FunctionBuilder;
use super::control::Path;
use super::frame::Slot;
use crate::operators::Python;
use crate::{Entry, Reason};

impl FunctionBuilder<'_> {
    /// Ends the path. What follows is built for the entry that resumes there.
    pub(super) fn suspend(&mut self) -> Path {
        let (Entry::Resume(_), Some((&yielded, stack))) =
            (self.request.entry, self.before().stack.split_last())
        else {
            self.leave(Reason::Return);
            return Path::Ended;
        };
        self.allocate_virtuals_except(&[]);
        self.exit_all_loops();
        let mut inputs = vec![self.object(yielded)];
        inputs.extend(&self.frame.locals);
        inputs.extend(stack.iter().map(|&name| self.object(name)));
        self.graph.terminate(Python::Suspend(inputs.len() as u32 - 1, self.position()), &inputs);
        Path::Ended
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
