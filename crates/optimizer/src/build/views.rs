//! Memoryviews of numbers along one axis.

use pelamis_graph::{Access, FloatComparison, Machine, Memory, Node};

use super::FunctionBuilder;
use crate::alias::{FIXED, TYPES};
use crate::emit::{Emit, int32, word};
use crate::{ArrayType, Reason};

impl FunctionBuilder<'_> {
    /// The address of a value that must be a view of this kind, and not released.
    pub(super) fn expect_view(&mut self, value: Node, kind: ArrayType) -> Node {
        let (layout, view) = (self.layout, self.expect(value, kind.class));
        let asked = layout.view_released_flag | layout.view_contiguous_flag;
        self.require_flags(view, layout.view_flags, asked, layout.view_contiguous_flag);
        let buffer = self.graph.load(view, word(layout.view_buffer, FIXED));
        self.require_flags(buffer, layout.buffer_flags, layout.buffer_released_flag, 0);
        self.require_field(view, int32(layout.view_rank, TYPES), 1);
        let format = self.graph.load(view, word(layout.view_format, TYPES));
        // The character, and the zero that ends the text.
        self.require_field(
            format,
            Access { memory: Memory::U16, offset: 0, alias: TYPES },
            kind.descriptor,
        );
        view
    }

    /// Leaves if a float is too large for a single, which only some versions store.
    pub(super) fn require_single(&mut self, float: Node) {
        let (size, most) =
            (self.graph.pure(Machine::FloatAbsolute, &[float]), self.graph.float(f32::MAX.into()));
        let is_too_large = self.compare_floats(FloatComparison::Less, most, size);
        self.reject(is_too_large, Reason::Value);
    }

    pub(super) fn view_length(&mut self, view: Node) -> Node {
        let shape = self.graph.load(view, word(self.layout.view_shape, TYPES));
        self.graph.load(shape, word(0, TYPES))
    }
}
