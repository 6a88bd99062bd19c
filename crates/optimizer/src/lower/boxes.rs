//! Reads and makes the boxes of numbers.

use pelamis_graph::{Access, Builder, Exit, Hint, Machine, Memory, Node};

use super::Lowering;
use crate::alias::{FIXED, FLOATS};
use crate::emit::{Emit, WORD, reference_count, uint32, word};
use crate::exit::UNBOXED;
use crate::number::Number;
use crate::operators::Python;
use crate::ownership::Traits;
use crate::{Layout, Leaf};

impl Lowering<'_> {
    pub(super) fn is_number(
        &self,
        new: &mut Builder<Machine>,
        object: Node,
        number: Number,
    ) -> Node {
        let class = new.load(object, word(self.layout.object_type, FIXED));
        let expected = match number {
            Number::Int => self.layout.int_type,
            Number::Float => self.layout.float_type,
            Number::Complex => self.layout.complex_type,
            Number::Scalar(dtype) => {
                self.host.numpy().expect("feedback has met it").scalars[dtype as usize]
            }
        };
        new.equals(class, expected)
    }

    /// Where a box that is never filled again keeps one of its parts.
    pub(super) fn part(&self, number: Number, index: i32) -> Access {
        let first =
            if number.is_scalar() { self.layout.scalar_value } else { self.layout.complex_value };
        Access { memory: number.dtype().memory(), offset: first + WORD * index, alias: FIXED }
    }

    fn float_value(&self) -> Access {
        Access { memory: Memory::F64, offset: self.layout.float_value, alias: FLOATS }
    }

    pub(super) fn unbox(
        &self,
        new: &mut Builder<Machine>,
        object: Node,
        number: Number,
        exit: Exit,
        state: Node,
    ) -> Node {
        let matches = self.is_number(new, object, number);
        new.guard(matches, true, exit, state);
        match number {
            Number::Int => {}
            Number::Float => return new.load(object, self.float_value()),
            Number::Complex | Number::Scalar(_) => return new.load(object, self.part(number, 0)),
        }
        let (sign, is_short) = self.sign(new, object);
        let digit = uint32(self.layout.int_digit, FIXED);
        let digit = new.load(object, digit);
        let short = new.binary(Machine::Multiply, sign, digit);
        let is_long = new.equals(is_short, 0);
        new.leaf_if(self.host, [is_long, short], Leaf::UnboxInt, &[object], Some((exit, state)))
    }

    /// An int's sign if it has at most one digit, and whether it has.
    fn sign(&self, new: &mut Builder<Machine>, int: Node) -> (Node, Node) {
        const SIGN_MASK: i64 = 3;
        const DIGIT_SHIFT: i64 = 3;
        let Some(tag) = self.layout.int_tag else {
            let signed_digits = new.load(int, word(self.layout.object_size, FIXED));
            return (signed_digits, new.within(signed_digits, -1, 1));
        };
        let (tag, one) = (new.load(int, word(tag, FIXED)), new.int(1));
        let sign_bits = new.with_constant(Machine::And, tag, SIGN_MASK);
        (new.binary(Machine::Subtract, one, sign_bits), new.within(tag, 0, (2 << DIGIT_SHIFT) - 1))
    }

    /// Lowers one of the Materialize operators. `traits` are those of the box so far.
    pub(super) fn materialize(
        &self,
        new: &mut Builder<Machine>,
        op: Python,
        traits: Traits,
        values: &[Node],
    ) -> Node {
        let (raw, so_far) = (values[0], values[1]);
        if !traits.contains(Traits::MAYBE_UNBOXED) {
            return so_far;
        }
        let boxless = new.equals(so_far, UNBOXED);
        let allocate =
            |new: &mut Builder<Machine>, needed: Node, leaf, parts| match new.int_value(needed) {
                Some(1) => new.leaf(self.host, leaf, parts),
                _ => new.leaf_if(self.host, [needed, so_far], leaf, parts, None),
            };
        match op {
            Python::Materialize(Number::Int) => {
                let [result] = new.choose(boxless, Hint::None, |new, boxless| {
                    [if boxless { self.box_int(new, raw) } else { so_far }]
                });
                result
            }
            Python::MaterializeIf(always) => {
                let zero = new.int(0);
                let needed = if always { boxless } else { new.select(boxless, raw, zero) };
                allocate(new, needed, Leaf::BoxNumber, &values[2..])
            }
            Python::MaterializeOver => {
                let [result] = new.choose(boxless, Hint::None, |new, boxless| {
                    [if boxless { self.box_over(new, raw, values[2]) } else { so_far }]
                });
                result
            }
            _ => allocate(new, boxless, Leaf::BoxFloat, &values[..1]),
        }
    }

    fn box_int(&self, new: &mut Builder<Machine>, raw: Node) -> Node {
        let &Layout { small_ints, lowest_small_int, highest_small_int, int_size, .. } = self.layout;
        let is_small = new.within(raw, lowest_small_int, highest_small_int);
        let [result] = new.choose(is_small, Hint::None, |new, is_small| {
            if !is_small {
                return [new.leaf(self.host, Leaf::BoxInt, &[raw])];
            }
            let distance = new.with_constant(Machine::Multiply, raw, int_size);
            let zero = small_ints - lowest_small_int * int_size;
            let int = new.with_constant(Machine::Add, distance, zero);
            if !self.layout.has_immortals {
                new.effect(Machine::Increment(reference_count(self.layout), 1), &[int]);
                self.tally(new, 1);
            }
            [int]
        });
        result
    }

    /// A box for a float that is about to replace `replaced`. If only the slot that is being stored
    /// to holds that, and it is a float, no one can tell that it serves again.
    fn box_over(&self, new: &mut Builder<Machine>, raw: Node, replaced: Node) -> Node {
        let class = new.load(replaced, word(self.layout.object_type, FIXED));
        let count = new.load(replaced, reference_count(self.layout));
        let other_type = new.with_constant(Machine::Xor, class, self.layout.float_type);
        let other_count = new.with_constant(Machine::Xor, count, 1);
        let unusable = new.binary(Machine::Or, other_type, other_count);
        let [result] = new.choose(unusable, Hint::False, |new, unusable| {
            if unusable {
                let always = new.int(1);
                return [new.leaf_if(self.host, [always, replaced], Leaf::BoxFloat, &[raw], None)];
            }
            let two = new.int(2);
            new.store(replaced, self.float_value(), raw);
            new.store(replaced, reference_count(self.layout), two);
            self.tally(new, 1);
            [replaced]
        });
        result
    }
}
