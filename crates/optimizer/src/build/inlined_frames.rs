//! The real frames of inlined calls, which are pushed only when Python code could come to see them.
//!
//! Once pushed, a frame stays until its call returns. Its slots are filled for each opaque call, as
//! are those of the frame that the code was entered with.

use pelamis_graph::{Common, Hint, Node};

use super::FunctionBuilder;
use crate::emit::{ACTIVATION, Emit, FRAME, frame_position};
use crate::{Entry, Leaf};

impl FunctionBuilder<'_> {
    /// Makes real all that an opaque call could look at.
    pub(super) fn prepare_to_call_out(&mut self) {
        self.allocate_virtuals_except(&[]);
        self.push_frames();
    }

    /// The frame that the code was entered with. To ask for it rules out being called directly.
    pub(super) fn own_frame(&mut self) -> Node {
        self.lacks_frame |= matches!(self.request.entry, Entry::Direct(_));
        self.graph.parameter(FRAME)
    }

    /// Pushes the frames that are missing, above that one.
    pub(super) fn push_frames(&mut self) {
        self.own_frame();
        for depth in 1..=self.callers.len() {
            let address = self.frame.at_depth(depth).address;
            if !self.is_pushed(address) {
                let [address] = self.choose(address, |this, is_pushed| {
                    [if is_pushed { address } else { this.push_frame(depth) }]
                });
                self.pushed.insert(address);
                self.frame.at_depth(depth).address = address;
            }
        }
    }

    fn is_pushed(&self, address: Node) -> bool {
        let is_phi = matches!(self.graph.common(address), Some(Common::Phi(..)));
        self.pushed.contains(&address)
            || (is_phi && self.graph.values(address).iter().all(|it| self.pushed.contains(it)))
    }

    fn push_frame(&mut self, depth: usize) -> Node {
        let caller = &self.callers[depth - 1];
        let [position, toll] =
            [caller.position, caller.toll.into()].map(|word| self.graph.int(word));
        let beneath = self.frame.at_depth(depth - 1).address;
        self.graph.store(beneath, frame_position(self.layout), position);
        let function = self.frame.at_depth(depth).function.expect("the frame is inlined");
        let arguments = [self.graph.parameter(ACTIVATION), self.address(function), toll];
        self.graph.leaf(self.host, Leaf::PushFrame, &arguments)
    }

    /// Pops the innermost frame, if it has been pushed.
    pub(super) fn pop_frame(&mut self, toll: u8) {
        let address = self.frame.address;
        let condition = if self.is_pushed(address) { self.graph.int(1) } else { address };
        let arguments = [self.graph.parameter(ACTIVATION), address, self.graph.int(toll.into())];
        self.graph.choose(condition, Hint::None, |graph, is_pushed| {
            if is_pushed {
                graph.leaf(self.host, Leaf::PopFrame, &arguments);
            }
            []
        });
    }
}
