//! Selects arithmetic, with immediates where they fit.

use pelamis_graph::{Builder, Exit, Machine, Node};

use super::{Copier, Selector};
use crate::x64::operand::Address;
use crate::x64::{X64, make};

impl Selector<'_> {
    /// `copies` are those of the node's inputs.
    pub(super) fn arithmetic(
        &mut self,
        copier: &mut Copier<'_>,
        old: Node,
        copies: &[Node],
    ) -> Node {
        let op = self.graph.op(old);
        if op == Machine::Add || self.absorb_constant(old, 0, &mut 0) != old {
            let (base, index, address) = self.address(copier, old, 0);
            return make::load_address(&mut copier.new, base, index, address);
        }
        match *copies {
            [value] => unary(&mut copier.new, op, value),
            [left, right] => binary(&mut copier.new, op, left, right),
            _ => unreachable!("{op} is not arithmetic"),
        }
    }

    pub(super) fn checked(&mut self, copier: &mut Copier<'_>, old: Node, exit: Exit) -> Node {
        let op = self.graph.op(old);
        let [mut left, mut right, state] = copier.operands(self, old)[..] else { unreachable!() };
        let new = &mut copier.new;
        if new.int_value(left).is_some() && op != Machine::CheckedSubtract(exit) {
            (left, right) = (right, left);
        }
        match (op, new.int_value(right).and_then(|value| i32::try_from(value).ok())) {
            (Machine::CheckedAdd(_), Some(n)) => {
                make::checked_add_immediate(new, left, state, n, exit)
            }
            (Machine::CheckedAdd(_), None) => make::checked_add(new, left, right, state, exit),
            (Machine::CheckedSubtract(_), Some(n)) => {
                make::checked_subtract_immediate(new, left, state, n, exit)
            }
            (Machine::CheckedSubtract(_), None) => {
                make::checked_subtract(new, left, right, state, exit)
            }
            (_, Some(n)) => make::checked_multiply_immediate(new, left, state, n, exit),
            (_, None) => make::checked_multiply(new, left, right, state, exit),
        }
    }

    pub(super) fn division(&mut self, copier: &mut Copier<'_>, old: Node) -> Node {
        let [dividend, divisor] = copier.operands(self, old)[..] else { unreachable!() };
        let new = &mut copier.new;
        match (self.graph.op(old), new.int_value(divisor)) {
            (Machine::Divide, Some(constant @ 2..)) => quotient(new, dividend, constant),
            (Machine::Divide, _) => make::divide(new, dividend, divisor),
            (_, Some(constant @ 2..)) => {
                let quotient = quotient(new, dividend, constant);
                let product = binary(new, Machine::Multiply, quotient, divisor);
                make::subtract(new, dividend, product)
            }
            _ => make::remainder(new, dividend, divisor),
        }
    }
}

/// Divides by multiplying with a reciprocal that is rounded up (Granlund and Montgomery, 1994).
///
/// With `2^(bits - 1) < divisor <= 2^bits`, the factor `2^(63 + bits) / divisor + 1` errs too
/// little to change any quotient. It lies between `2^63` and `2^64`, so as a signed word it is
/// `2^64` short, which adding the dividend makes good. A negative dividend then needs one more.
fn quotient(new: &mut Builder<X64>, dividend: Node, divisor: i64) -> Node {
    let bits = (divisor - 1).ilog2() + 1;
    let factor = new.int(((1 << (63 + bits)) / divisor as u128 + 1) as i64);
    let high = make::multiply_high(new, factor, dividend);
    let mut floor = make::load_address(new, high, dividend, Address { shift: 0, offset: 0 });
    if bits > 1 {
        floor = make::shift_right_immediate(new, floor, bits as u8 - 1);
    }
    let sign = make::shift_right_immediate(new, dividend, 63);
    make::subtract(new, floor, sign)
}

fn unary(new: &mut Builder<X64>, op: Machine, value: Node) -> Node {
    const SIGN: u64 = 1 << 63;
    match op {
        Machine::FloatNegate => {
            let mask = new.float(f64::from_bits(SIGN));
            make::float_xor(new, value, mask)
        }
        Machine::FloatAbsolute => {
            let mask = new.float(f64::from_bits(!SIGN));
            make::float_and(new, value, mask)
        }
        Machine::SingleNegate => {
            let mask = new.float(f64::from_bits(SIGN >> 32));
            make::float_xor(new, value, mask)
        }
        Machine::SingleAbsolute => {
            let mask = new.float(f64::from_bits(!SIGN >> 32));
            make::float_and(new, value, mask)
        }
        Machine::SingleSquareRoot => make::single_square_root(new, value),
        Machine::SingleToFloat => make::single_to_float(new, value),
        Machine::FloatToSingle => make::float_to_single(new, value),
        Machine::FloatToBits => make::float_to_bits(new, value),
        Machine::BitsToFloat => make::bits_to_float(new, value),
        Machine::FloatSquareRoot => make::float_square_root(new, value),
        Machine::IntToFloat => make::int_to_float(new, value),
        Machine::FloatToInt => make::float_to_int(new, value),
        _ => unreachable!("{op} does not take one input"),
    }
}

fn binary(new: &mut Builder<X64>, op: Machine, left: Node, right: Node) -> Node {
    let constant = new.int_value(right);
    let immediate = constant.and_then(|value| i32::try_from(value).ok());
    // Order matters only between two NaNs, and a constant on the right is read from the pool.
    let commutes = new.float_value(left).is_some_and(|value| !value.is_nan());
    match (op, constant, immediate) {
        (Machine::ShiftLeft, Some(n), _) => make::shift_left_immediate(new, left, n as u8 % 64),
        (Machine::ShiftRight, Some(n), _) => make::shift_right_immediate(new, left, n as u8 % 64),
        (Machine::ShiftRightUnsigned, Some(n), _) => {
            make::shift_right_unsigned_immediate(new, left, n as u8 % 64)
        }
        (Machine::And, Some(0xFFFF_FFFF), _) => make::zero_extend32(new, left),
        (Machine::Multiply, _, Some(n)) => make::multiply_immediate(new, left, n),
        (Machine::And, _, Some(n)) => make::and_immediate(new, left, n),
        (Machine::Or, _, Some(n)) => make::or_immediate(new, left, n),
        (Machine::Xor, _, Some(n)) => make::xor_immediate(new, left, n),
        (Machine::Subtract, ..) => make::subtract(new, left, right),
        (Machine::Multiply, ..) => make::multiply(new, left, right),
        (Machine::And, ..) => make::and(new, left, right),
        (Machine::Or, ..) => make::or(new, left, right),
        (Machine::Xor, ..) => make::xor(new, left, right),
        (Machine::ShiftLeft, ..) => make::shift_left(new, left, right),
        (Machine::ShiftRight, ..) => make::shift_right(new, left, right),
        (Machine::ShiftRightUnsigned, ..) => make::shift_right_unsigned(new, left, right),
        (Machine::SingleAdd, ..) => make::single_add(new, left, right),
        (Machine::SingleSubtract, ..) => make::single_subtract(new, left, right),
        (Machine::SingleMultiply, ..) => make::single_multiply(new, left, right),
        (Machine::SingleDivide, ..) => make::single_divide(new, left, right),
        (Machine::FloatAdd, ..) if commutes => make::float_add(new, right, left),
        (Machine::FloatMultiply, ..) if commutes => make::float_multiply(new, right, left),
        (Machine::FloatAdd, ..) => make::float_add(new, left, right),
        (Machine::FloatSubtract, ..) => make::float_subtract(new, left, right),
        (Machine::FloatMultiply, ..) => make::float_multiply(new, left, right),
        (Machine::FloatDivide, ..) => make::float_divide(new, left, right),
        _ => unreachable!("{op} does not take two inputs"),
    }
}
