//! NumPy's arrays and scalars, by the rules of NumPy 2.
//!
//! Whatever NumPy would report, as an exception or as a warning, is an exit, and NumPy then does it.
//! Python's complex numbers are here too, since they share everything with `complex128`.

mod arithmetic;
mod arrays;
mod cases;
mod comparisons;
mod complex;
mod conversions;
mod floats;
mod functions;
mod integers;

use pelamis_graph::Node;

use super::FunctionBuilder;
use crate::number::Number;
use crate::operators::Python;
use crate::{Dtype, NumPy};

/// An unboxed number. All but a complex one have the same node for both parts.
#[derive(Clone, Copy)]
struct Typed {
    number: Number,
    parts: [Node; 2],
}

impl Typed {
    fn real(number: Number, raw: Node) -> Self {
        Self { number, parts: [raw; 2] }
    }

    fn scalar(dtype: Dtype, raw: Node) -> Self {
        Self::real(Number::Scalar(dtype), raw)
    }

    fn raw(self) -> Node {
        self.parts[0]
    }
}

impl FunctionBuilder<'_> {
    pub(super) fn numpy(&self) -> NumPy {
        self.host.numpy().expect("feedback has met it")
    }

    fn box_typed(&mut self, Typed { number, parts }: Typed) -> Node {
        self.graph.effect(Python::Box(number, 0), &parts[..number.parts().len()])
    }
}
