//! Folds constants and identities as nodes are made.
//!
//! Every rule yields an input, a constant or a node nearer to the leaves, so folding terminates.
//! Floats fold only when no NaN is involved, because processors differ in the NaNs that they make.

use crate::{
    Common, Comparison, EmbedsMachine, FloatComparison, Graph, Machine, Node, Operator, Properties,
};

pub(crate) fn common<O: Operator>(op: Common, inputs: &[Node], graph: &Graph<O>) -> Option<Node> {
    match (op, inputs) {
        (Common::Projection(0, _), &[call]) => Some(call),
        (Common::Select(..), &[condition, yes, no]) => match graph.int_value(condition) {
            Some(0) => Some(no),
            Some(_) => Some(yes),
            None => (yes == no).then_some(yes),
        },
        _ => None,
    }
}

pub(crate) fn machine<O: EmbedsMachine>(
    op: Machine,
    inputs: &[Node],
    graph: &mut Graph<O>,
) -> Option<Node> {
    match (op, inputs) {
        (Machine::Common(op), _) => common(op, inputs, graph),
        (_, &[input]) => unary(op, input, graph),
        (_, &[left, right]) => {
            if let (Some(left), Some(right)) = (graph.float_value(left), graph.float_value(right)) {
                return floats(op, left, right, graph);
            }
            match (graph.int_value(left), graph.int_value(right)) {
                (Some(left), Some(right)) => Some(graph.int(words(op, left, right)?)),
                (Some(_), None) if is_symmetric(op) => Some(graph.pure(op, &[right, left])),
                (None, Some(constant)) => with_constant(op, left, constant, graph),
                _ => None,
            }
        }
        _ => None,
    }
}

pub(crate) fn machine_effect<O: Operator>(
    op: Machine,
    inputs: &[Node],
    graph: &mut Graph<O>,
) -> Option<Node> {
    let &[left, right, ..] = inputs else { return None };
    let value = match (op, graph.int_value(left), graph.int_value(right)) {
        (Machine::CallIf(_) | Machine::CheckedCallIf(..), Some(0), _) => return Some(right),
        (Machine::CheckedAdd(_), Some(0), _) | (Machine::CheckedMultiply(_), Some(1), _) => {
            return Some(right);
        }
        (Machine::CheckedAdd(_) | Machine::CheckedSubtract(_), _, Some(0))
        | (Machine::CheckedMultiply(_) | Machine::Divide, _, Some(1)) => return Some(left),
        (Machine::CheckedAdd(_), Some(left), Some(right)) => left.checked_add(right),
        (Machine::CheckedSubtract(_), Some(left), Some(right)) => left.checked_sub(right),
        (Machine::CheckedMultiply(_), Some(left), Some(right)) => left.checked_mul(right),
        (Machine::Divide, Some(left), Some(right)) => left.checked_div(right),
        (Machine::Remainder, Some(left), Some(right)) => left.checked_rem(right),
        _ => None,
    };
    Some(graph.int(value?))
}

fn is_symmetric(op: Machine) -> bool {
    op.info().properties.contains(Properties::COMMUTATIVE)
        || matches!(op, Machine::Compare(Comparison::Equal | Comparison::NotEqual))
}

fn words(op: Machine, left: i64, right: i64) -> Option<i64> {
    Some(match op {
        Machine::Add => left.wrapping_add(right),
        Machine::Subtract => left.wrapping_sub(right),
        Machine::Multiply => left.wrapping_mul(right),
        Machine::And => left & right,
        Machine::Or => left | right,
        Machine::Xor => left ^ right,
        Machine::ShiftLeft => left.wrapping_shl(right as u32),
        Machine::ShiftRight => left.wrapping_shr(right as u32),
        Machine::ShiftRightUnsigned => (left as u64).wrapping_shr(right as u32) as i64,
        Machine::Compare(comparison) => i64::from(match comparison {
            Comparison::Equal => left == right,
            Comparison::NotEqual => left != right,
            Comparison::Less => left < right,
            Comparison::LessEqual => left <= right,
            Comparison::Below => (left as u64) < (right as u64),
            Comparison::BelowEqual => (left as u64) <= (right as u64),
        }),
        _ => return None,
    })
}

fn with_constant<O: EmbedsMachine>(
    op: Machine,
    value: Node,
    constant: i64,
    graph: &mut Graph<O>,
) -> Option<Node> {
    use Machine::{Add, And, Compare, Multiply, Or, ShiftLeft, ShiftRight, Subtract, Xor};
    match (op, constant) {
        (Add | Subtract | Or | Xor | ShiftLeft | ShiftRight, 0) | (Multiply, 1) | (And, -1) => {
            Some(value)
        }
        (Multiply | And | Compare(Comparison::Below), 0) => Some(graph.int(0)),
        (Multiply, 2..) if constant.count_ones() == 1 => {
            let shift = graph.int(constant.trailing_zeros().into());
            Some(graph.pure(ShiftLeft, &[value, shift]))
        }
        (Compare(Comparison::NotEqual), 0) => graph.op(value).machine()?.is_test().then_some(value),
        (Compare(Comparison::Equal), 0) => negation(value, graph),
        _ => gather_constants(op, value, constant, graph),
    }
}

/// `(x . a) . b` is `x . (a . b)`.
fn gather_constants<O: EmbedsMachine>(
    op: Machine,
    value: Node,
    constant: i64,
    graph: &mut Graph<O>,
) -> Option<Node> {
    let &[inner, earlier] = graph.values(value) else { return None };
    let associates = op.info().properties.contains(Properties::ASSOCIATIVE);
    // A graph that was parsed is not folded, and its chain must not become our recursion.
    if !associates || graph.op(value) != op.into() || graph.op(inner) == op.into() {
        return None;
    }
    let gathered = graph.int(words(op, graph.int_value(earlier)?, constant)?);
    Some(graph.pure(op, &[inner, gathered]))
}

/// The comparison that holds exactly when `condition` does not. Float orderings have none.
fn negation<O: EmbedsMachine>(condition: Node, graph: &mut Graph<O>) -> Option<Node> {
    use Comparison::{Below, BelowEqual, Equal, Less, LessEqual, NotEqual};
    let (Machine::Compare(comparison), &[left, right]) =
        (graph.op(condition).machine()?, graph.values(condition))
    else {
        return None;
    };
    let (opposite, inputs) = match comparison {
        Equal => (NotEqual, [left, right]),
        NotEqual => (Equal, [left, right]),
        Less => (LessEqual, [right, left]),
        LessEqual => (Less, [right, left]),
        Below => (BelowEqual, [right, left]),
        BelowEqual => (Below, [right, left]),
    };
    Some(graph.pure(Machine::Compare(opposite), &inputs))
}

fn unary<O: Operator>(op: Machine, input: Node, graph: &mut Graph<O>) -> Option<Node> {
    let result = match op {
        Machine::FloatIsFinite => {
            return Some(graph.int(graph.float_value(input)?.is_finite().into()));
        }
        Machine::SingleIsFinite => {
            let single = f32::from_bits(graph.float_value(input)?.to_bits() as u32);
            return Some(graph.int(single.is_finite().into()));
        }
        Machine::FloatToSingle => {
            let float = graph.float_value(input).filter(|it| !it.is_nan())?;
            f64::from_bits((float as f32).to_bits().into())
        }
        Machine::IntToFloat => graph.int_value(input)? as f64,
        Machine::FloatNegate => -graph.float_value(input)?,
        Machine::FloatAbsolute => graph.float_value(input)?.abs(),
        Machine::FloatSquareRoot => graph.float_value(input)?.sqrt(),
        _ => return None,
    };
    (!result.is_nan()).then(|| graph.float(result))
}

fn floats<O: Operator>(op: Machine, left: f64, right: f64, graph: &mut Graph<O>) -> Option<Node> {
    let result = match op {
        Machine::FloatAdd => left + right,
        Machine::FloatSubtract => left - right,
        Machine::FloatMultiply => left * right,
        Machine::FloatDivide => left / right,
        Machine::FloatCompare(comparison) => {
            return Some(graph.int(i64::from(match comparison {
                FloatComparison::Equal => left == right,
                FloatComparison::NotEqual => left != right,
                FloatComparison::Less => left < right,
                FloatComparison::LessEqual => left <= right,
            })));
        }
        _ => return None,
    };
    (!result.is_nan()).then(|| graph.float(result))
}
