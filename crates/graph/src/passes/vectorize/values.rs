//! Computes the old loop's values in all lanes at once.
//!
//! A lane of 64 bits holds a value as a register would. One of 32 holds only a single, or a word
//! that is known to fit.

use super::Round;
use crate::passes::counted::DEPTH_LIMIT;
use crate::passes::interval::Interval;
use crate::{Common, Comparison, FloatComparison, Lanewise, LanewiseUnary, Machine, Node, Rep};

const INT32: Interval = Interval::new(i32::MIN as i128, i32::MAX as i128);
/// Adding an int of up to 51 bits to this float's bits adds it to the float's value.
const INT_CARRIER: f64 = (3_u64 << 51) as f64;

#[derive(Clone, Copy)]
pub(super) struct Wide {
    pub(super) node: Node,
    /// What any lane can be, if it holds a word.
    range: Interval,
}

impl Wide {
    pub(super) fn float(node: Node) -> Self {
        Self { node, range: Interval::ANY }
    }

    pub(super) fn fits(self, range: Interval) -> bool {
        self.range.union(range) == range
    }
}

impl Round<'_> {
    pub(super) fn vector(&mut self, old: Node) -> Option<Wide> {
        if let Some(&known) = self.vectors.get(&old) {
            return known;
        }
        self.depth += 1;
        // A floating value may serve other lanes than those that first ask for it.
        let mask = self.mask;
        self.mask = mask.filter(|_| self.graph.frame_state(old).is_some());
        let made = (self.depth < DEPTH_LIMIT).then(|| self.compute(old)).flatten();
        (self.depth, self.mask) = (self.depth - 1, mask);
        self.vectors.insert(old, made);
        made
    }

    fn compute(&mut self, old: Node) -> Option<Wide> {
        let (op, inputs) = (self.graph.op(old), self.graph.values(old).to_vec());
        let rep = self.graph.rep(old).filter(|rep| matches!(rep, Rep::Word | Rep::Float))?;
        if self.counted.is_invariant(self.graph, old) {
            return self.invariant(old);
        }
        if let Some(&word) = self.uniforms.get(&old) {
            let splat = self.graph.effect(Machine::VectorSplat(self.lanes), &[word]);
            return self.word(splat, Interval::ANY);
        }
        match op {
            Machine::Common(Common::Select(..)) => {
                let (mask, yes, no) =
                    (self.truth(inputs[0])?, self.vector(inputs[1])?, self.vector(inputs[2])?);
                Some(Wide {
                    node: self.select(mask, yes.node, no.node),
                    range: yes.range.union(no.range),
                })
            }
            Machine::Common(_) if self.counted.cfg.block_of(old) == Some(self.counted.header) => {
                self.counter_lanes(old)
            }
            Machine::Common(Common::Phi(..)) => {
                let mut range = None;
                let node = self.merge_lanes(old, &mut |this, input| {
                    let input = this.vector(input)?;
                    range = Some(input.range.union(range.unwrap_or(input.range)));
                    Some(input.node)
                })?;
                Some(Wide { node, range: range? })
            }
            _ if op.is_test() => {
                let mask = self.truth(old)?;
                let bit = self.shift_right(mask, self.lanes.bits() - 1);
                self.word(bit, Interval::new(0, 1))
            }
            Machine::FloatToInt => self.truncate(inputs[0]),
            _ if rep == Rep::Word => self.word_arithmetic(op, &inputs),
            _ => self.float_arithmetic(op, &inputs).map(Wide::float),
        }
    }

    /// A phi of a merge, given the lanes of each input.
    pub(super) fn merge_lanes(
        &mut self,
        phi: Node,
        lanes_of: &mut dyn FnMut(&mut Self, Node) -> Option<Node>,
    ) -> Option<Node> {
        let mut merged = None;
        for (edge, mask) in
            self.arrivals.get(&self.graph.controls(phi)[0])?.clone().into_iter().rev()
        {
            let input = lanes_of(self, self.graph.values(phi)[edge])?;
            merged = Some(match merged {
                Some(other) => self.select(mask?, input, other),
                None => input,
            });
        }
        merged
    }

    fn invariant(&mut self, value: Node) -> Option<Wide> {
        let is_float = self.graph.rep(value) == Some(Rep::Float);
        let float_bits = self.graph.float_value(value).map(|it| it.to_bits() as i64);
        if let Some(bits) = self.graph.int_value(value).or(float_bits) {
            let node = self.constant(bits);
            return match is_float {
                true => (self.lanes.bits() == 64 || bits >> 32 == 0).then_some(Wide::float(node)),
                false => self.word(node, Interval::new(bits.into(), bits.into())),
            };
        }
        let node = self.splat(value);
        if self.lanes.bits() == 64 {
            return Some(Wide::float(node));
        }
        let bias = self.graph.int(1 << 31);
        let bits = match is_float {
            true => self.graph.pure(Machine::FloatToBits, &[value]),
            false => self.graph.pure(Machine::Add, &[value, bias]),
        };
        let most = self.graph.int(u32::MAX.into());
        let fits = self.graph.pure(Machine::Compare(Comparison::BelowEqual), &[bits, most]);
        self.require(fits).map(|()| Wide { node, range: INT32 })
    }

    fn counter_lanes(&mut self, phi: Node) -> Option<Wide> {
        let (linear, lanes) = (self.linear(phi).filter(|it| it.stride == 1)?, self.lanes);
        let first = self.evaluate(&linear, self.counter, 0);
        let first = self.graph.effect(Machine::VectorSplat(lanes), &[first]);
        let indices = self
            .graph
            .before_loop(self.entry, |it| Some(it.effect(Machine::VectorIndices(lanes), &[])))?;
        let node = self.combine(Lanewise::Add, first, indices);
        self.word(node, Interval::ANY)
    }

    fn word_arithmetic(&mut self, op: Machine, inputs: &[Node]) -> Option<Wide> {
        let &[left, count] = inputs else { return None };
        let (left, right) = (self.vector(left)?, self.vector(count)?);
        let count = self
            .graph
            .int_value(count)
            .and_then(|it| u32::try_from(it).ok())
            .filter(|&it| it < self.lanes.bits());
        let exact = Interval::exact(op, left.range, right.range).filter(|it| it.fits());
        let (a, b, plain) = (left.node, right.node, op.unchecked().unwrap_or(op));
        if let Some(only) = exact.filter(|it| it.min == it.max) {
            let constant = self.graph.int(only.min as i64);
            return self.invariant(constant);
        }
        let node = match plain {
            Machine::Add if right.range == Interval::new(0, 0) => return Some(left),
            Machine::Divide => self.divide(left, right)?,
            Machine::Remainder => {
                let quotient = Wide { node: self.divide(left, right)?, ..left };
                let product = self.multiply(quotient, right);
                self.combine(Lanewise::Subtract, a, product)
            }
            Machine::Multiply => self.multiply(left, right),
            Machine::ShiftLeft => {
                self.graph.pure(Machine::VectorShiftLeft(self.lanes, count? as u16), &[a])
            }
            Machine::ShiftRightUnsigned => self.shift_right(a, count?),
            Machine::ShiftRight if left.range.min >= 0 => self.shift_right(a, count?),
            Machine::ShiftRight => {
                let shifted = self.shift_right(a, count?);
                self.extend_sign(shifted, self.lanes.bits() - count?)
            }
            _ => self.combine(lanewise(plain)?, a, b),
        };
        let is_unsigned_shift = plain == Machine::ShiftRightUnsigned && left.range.min < 0;
        let wide = self.word(
            node,
            exact
                .filter(|_| !is_unsigned_shift || self.lanes.bits() == 64)
                .unwrap_or(Interval::ANY),
        )?;
        if plain != op && exact.is_none() {
            self.check_overflow(plain, left, right, node);
        }
        Some(wide)
    }

    fn multiply(&mut self, left: Wide, right: Wide) -> Node {
        let mut product = self.combine(Lanewise::Multiply, left.node, right.node);
        for (one, other) in [(left, right), (right, left)] {
            if self.lanes.bits() == 64 && !one.fits(Interval::new(0, u32::MAX.into())) {
                let high = self.shift_right(one.node, 32);
                let cross = self.combine(Lanewise::Multiply, high, other.node);
                let cross = self.graph.pure(Machine::VectorShiftLeft(self.lanes, 32), &[cross]);
                product = self.combine(Lanewise::Add, product, cross);
            }
        }
        product
    }

    /// Divides a small number by a constant, as a product with a reciprocal that is rounded up.
    fn divide(&mut self, dividend: Wide, Wide { range, .. }: Wide) -> Option<Node> {
        let (divisor, most) = (range.min, dividend.range.max);
        let is_small = dividend.fits(Interval::new(0, u32::MAX.into()));
        (is_small && divisor == range.max && divisor > 0).then_some(())?;
        let reciprocal = |shift: u32| ((1 << shift) + divisor - 1) / divisor;
        let is_exact =
            |&shift: &u32| most * (reciprocal(shift) * divisor - (1 << shift)) < 1 << shift;
        let shift = (0..self.lanes.bits()).find(is_exact)?;
        let factor = reciprocal(shift);
        (factor <= u32::MAX.into() && (most * factor) >> self.lanes.bits() == 0).then_some(())?;
        let factor = self.constant(factor as i64);
        let product = self.combine(Lanewise::Multiply, dividend.node, factor);
        Some(self.shift_right(product, shift))
    }

    fn check_overflow(&mut self, op: Machine, left: Wide, right: Wide, result: Node) {
        if op == Machine::Multiply {
            for factor in [left, right].into_iter().filter(|it| !it.fits(INT32)) {
                self.check_size(factor.node, 32);
            }
            return;
        }
        // A sum has overflowed if its sign is that of neither term.
        let [sum, first, second] = match op {
            Machine::Add => [result, left.node, right.node],
            _ => [left.node, result, right.node],
        };
        let [first, second] = [first, second].map(|term| self.combine(Lanewise::Xor, sum, term));
        let both = self.combine(Lanewise::And, first, second);
        let sign = self.shift_right(both, 63);
        self.add_trouble(sign);
    }

    /// It is trouble unless each lane fits so many bits, signed.
    pub(super) fn check_size(&mut self, value: Node, bits: u32) {
        let bias = self.constant(1 << (bits - 1));
        let biased = self.combine(Lanewise::Add, value, bias);
        let excess = self.shift_right(biased, bits);
        self.add_trouble(excess);
    }

    fn truncate(&mut self, float: Node) -> Option<Wide> {
        let float = self.vector(float)?.node;
        let bits = self.transform(LanewiseUnary::FloatToInt32, float)?;
        let lowest = self.constant(1 << 31);
        let is_out_of_range = self.combine(Lanewise::Equal, bits, lowest);
        self.add_trouble(is_out_of_range);
        let node = self.extend_sign(bits, 32);
        self.word(node, INT32)
    }

    fn float_arithmetic(&mut self, op: Machine, inputs: &[Node]) -> Option<Node> {
        use Machine::*;
        let is_single = matches!(
            op,
            SingleAdd | SingleSubtract | SingleMultiply | SingleDivide | SingleSquareRoot
        );
        let first = self.vector(*inputs.first()?)?;
        let result = match op {
            FloatToSingle => return self.transform(LanewiseUnary::FloatToSingle, first.node),
            SingleToFloat => return self.transform(LanewiseUnary::SingleToFloat, first.node),
            IntToFloat => return self.int_to_float(first),
            FloatNegate | FloatAbsolute | SingleNegate | SingleAbsolute => {
                let is_single = matches!(op, SingleNegate | SingleAbsolute);
                (is_single || self.lanes.bits() == 64).then_some(())?;
                let sign = self.constant(1 << if is_single { 31 } else { 63 });
                let negates = matches!(op, FloatNegate | SingleNegate);
                return Some(self.combine(
                    if negates { Lanewise::Xor } else { Lanewise::AndNot },
                    sign,
                    first.node,
                ));
            }
            FloatSquareRoot | SingleSquareRoot => {
                let value = self.floats(inputs[0], is_single)?;
                self.graph.pure(VectorUnary(self.lanes, LanewiseUnary::SquareRoot), &[value])
            }
            _ => {
                let op = lanewise(op)?;
                let (left, right) =
                    (self.floats(inputs[0], is_single)?, self.floats(inputs[1], is_single)?);
                self.combine(op, left, right)
            }
        };
        // Rounding twice is harmless for these operations, since a float has over twice the digits.
        match is_single && self.lanes.bits() == 64 {
            true => self.transform(LanewiseUnary::FloatToSingle, result),
            false => Some(result),
        }
    }

    /// Floats as wide as the lanes.
    fn floats(&mut self, old: Node, is_single: bool) -> Option<Node> {
        let node = self.vector(old)?.node;
        match (is_single, self.lanes.bits()) {
            (true, 64) => self.transform(LanewiseUnary::SingleToFloat, node),
            (false, 32) => None,
            _ => Some(node),
        }
    }

    fn int_to_float(&mut self, int: Wide) -> Option<Node> {
        (self.lanes.bits() == 64).then_some(())?;
        if !int.fits(Interval::new(-1 << 50, 1 << 50)) {
            self.check_size(int.node, 51);
        }
        let carrier = self.constant(INT_CARRIER.to_bits() as i64);
        let carried = self.combine(Lanewise::Add, int.node, carrier);
        Some(self.combine(Lanewise::FloatSubtract, carried, carrier))
    }

    /// A NaN in each lane that fails a test of being finite, and zero in the others.
    pub(super) fn not_finite(&mut self, test: Machine, value: Node) -> Option<Node> {
        let value = self.floats(value, test == Machine::SingleIsFinite)?;
        Some(self.combine(Lanewise::FloatSubtract, value, value))
    }

    /// All ones in each lane where a word is not zero, and zero in the others.
    pub(super) fn truth(&mut self, old: Node) -> Option<Node> {
        let (op, inputs) = (self.graph.op(old), self.graph.values(old).to_vec());
        let zero = self.constant(0);
        let (test, [left, right], is_inverted) = match op {
            _ if self.counted.is_invariant(self.graph, old) => {
                (Lanewise::Equal, [self.vector(old)?.node, zero], true)
            }
            Machine::Compare(comparison) => return self.compare(comparison, inputs[0], inputs[1]),
            Machine::FloatCompare(comparison) | Machine::SingleCompare(comparison) => {
                let is_single = op == Machine::SingleCompare(comparison);
                let test = match comparison {
                    FloatComparison::Equal | FloatComparison::NotEqual => Lanewise::FloatEqual,
                    FloatComparison::Less => Lanewise::FloatLess,
                    FloatComparison::LessEqual => Lanewise::FloatLessEqual,
                };
                let pair = [self.floats(inputs[0], is_single)?, self.floats(inputs[1], is_single)?];
                (test, pair, comparison == FloatComparison::NotEqual)
            }
            Machine::FloatIsFinite | Machine::SingleIsFinite => {
                (Lanewise::Equal, [self.not_finite(op, inputs[0])?, zero], false)
            }
            Machine::VectorAny(_) => return None,
            _ => (Lanewise::Equal, [self.vector(old)?.node, zero], true),
        };
        let mask = self.combine(test, left, right);
        Some(if is_inverted { self.invert(mask) } else { mask })
    }

    fn compare(&mut self, comparison: Comparison, left: Node, right: Node) -> Option<Node> {
        use Comparison::{Below, BelowEqual, Equal, Less, LessEqual, NotEqual};
        let mut pair = [self.vector(left)?.node, self.vector(right)?.node];
        if let Below | BelowEqual = comparison {
            let sign = self.constant(1 << (self.lanes.bits() - 1));
            pair = pair.map(|it| self.combine(Lanewise::Xor, it, sign));
        }
        let mask = match comparison {
            Equal | NotEqual => self.combine(Lanewise::Equal, pair[0], pair[1]),
            Less | Below => self.combine(Lanewise::Less, pair[0], pair[1]),
            LessEqual | BelowEqual => self.combine(Lanewise::Less, pair[1], pair[0]),
        };
        Some(if matches!(comparison, Equal | Less | Below) { mask } else { self.invert(mask) })
    }

    /// Words, if the lanes can hold them.
    pub(super) fn word(&self, node: Node, range: Interval) -> Option<Wide> {
        Some(Wide { node, range }).filter(|it| self.lanes.bits() == 64 || it.fits(INT32))
    }

    /// Whether a lane can hold a constant.
    pub(super) fn holds(&self, constant: i64) -> bool {
        self.lanes.bits() == 64 || i32::try_from(constant).is_ok()
    }

    pub(super) fn constant(&mut self, bits: i64) -> Node {
        let word = self.graph.int(bits);
        self.splat(word)
    }

    fn splat(&mut self, invariant: Node) -> Node {
        let (op, entry) = (Machine::VectorSplat(self.lanes), self.entry);
        *self.splats.entry(invariant).or_insert_with(|| {
            let made = self.graph.before_loop(entry, |it| Some(it.effect(op, &[invariant])));
            made.expect("appending one node cannot fail")
        })
    }

    pub(super) fn combine(&mut self, op: Lanewise, left: Node, right: Node) -> Node {
        self.graph.pure(Machine::Vector(self.lanes, op), &[left, right])
    }

    pub(super) fn transform(&mut self, op: LanewiseUnary, value: Node) -> Option<Node> {
        (self.lanes.bits() == 64)
            .then(|| self.graph.pure(Machine::VectorUnary(self.lanes, op), &[value]))
    }

    fn shift_right(&mut self, value: Node, count: u32) -> Node {
        self.graph.pure(Machine::VectorShiftRight(self.lanes, count as u16), &[value])
    }

    /// For lanes that have zeros above so many bits.
    pub(super) fn extend_sign(&mut self, value: Node, bits: u32) -> Node {
        if bits == self.lanes.bits() {
            return value;
        }
        let sign = self.constant(1 << (bits - 1));
        let flipped = self.combine(Lanewise::Xor, value, sign);
        self.combine(Lanewise::Subtract, flipped, sign)
    }

    pub(super) fn invert(&mut self, mask: Node) -> Node {
        let ones = self.constant(-1);
        match (self.graph.op(mask), self.graph.values(mask)) {
            (Machine::Vector(_, Lanewise::Xor), &[inner, last]) if last == ones => inner,
            _ => self.combine(Lanewise::Xor, mask, ones),
        }
    }

    pub(super) fn select(&mut self, mask: Node, yes: Node, no: Node) -> Node {
        if yes == no {
            return yes;
        }
        let (yes, no) =
            (self.combine(Lanewise::And, mask, yes), self.combine(Lanewise::AndNot, mask, no));
        self.combine(Lanewise::Or, yes, no)
    }
}

/// What does the same as an operator in each lane.
pub(super) fn lanewise(op: Machine) -> Option<Lanewise> {
    Some(match op {
        Machine::Add => Lanewise::Add,
        Machine::Subtract => Lanewise::Subtract,
        Machine::And => Lanewise::And,
        Machine::Or => Lanewise::Or,
        Machine::Xor => Lanewise::Xor,
        Machine::FloatAdd | Machine::SingleAdd => Lanewise::FloatAdd,
        Machine::FloatSubtract | Machine::SingleSubtract => Lanewise::FloatSubtract,
        Machine::FloatMultiply | Machine::SingleMultiply => Lanewise::FloatMultiply,
        Machine::FloatDivide | Machine::SingleDivide => Lanewise::FloatDivide,
        _ => return None,
    })
}
