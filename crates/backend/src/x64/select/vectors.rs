//! Selects vector operators: SSE2 for 16 bytes and AVX2 for 32, composing what either lacks.
//!
//! No rule makes a constant vector, which the scheduler could move far from its use.

use pelamis_graph::{Builder, Lanes, Lanewise, LanewiseUnary, Machine, Node, Rep};

use crate::x64::operand::Address;
use crate::x64::{X64, make};

type New = Builder<X64>;
type Place = (Node, Node, Address);

/// Shuffles that pick, of four parts, the even ones or the odd ones, or swap neighbours.
const EVENS: u8 = 0b10_00;
const ODDS_TWICE: u8 = 0b11_11_01_01;
const NEIGHBOURS: u8 = 0b10_11_00_01;

/// The one of four things that goes with the lanes.
fn by_lanes<T>(lanes: Lanes, [four32, two64, eight32, four64]: [T; 4]) -> T {
    match lanes {
        Lanes::Four32 => four32,
        Lanes::Two64 => two64,
        Lanes::Eight32 => eight32,
        Lanes::Four64 => four64,
    }
}

/// The one of SSE2's and AVX2's that does.
fn by_size<T>(lanes: Lanes, [sse, avx]: [T; 2]) -> T {
    if lanes.bytes() == 16 { sse } else { avx }
}

pub(super) fn compute(new: &mut New, op: Machine, inputs: &[Node]) -> Node {
    match op {
        Machine::Vector(lanes, op) => binary(new, lanes, op, inputs[0], inputs[1]),
        Machine::VectorUnary(lanes, op) => unary(new, lanes, op, inputs[0]),
        Machine::VectorShiftLeft(lanes, count) => by_lanes(
            lanes,
            [make::pslld, make::psllq, make::vpslld, make::vpsllq],
        )(new, inputs[0], count as u8),
        Machine::VectorShiftRight(lanes, count) => by_lanes(
            lanes,
            [make::psrld, make::psrlq, make::vpsrld, make::vpsrlq],
        )(new, inputs[0], count as u8),
        Machine::VectorSplat(lanes) => splat(new, lanes, inputs[0]),
        Machine::VectorIndices(lanes) => indices(new, lanes),
        Machine::VectorLane(lanes, index) => lane(new, lanes, index.into(), inputs[0]),
        _ => unreachable!("{op} is not about vectors"),
    }
}

fn binary(new: &mut New, lanes: Lanes, op: Lanewise, left: Node, right: Node) -> Node {
    use make::*;
    let compare = |new: &mut New, test| {
        by_lanes(lanes, [cmpps, cmppd, vcmpps, vcmppd])(new, left, right, test)
    };
    let make: fn(&mut New, Node, Node) -> Node = match op {
        Lanewise::Add => by_lanes(lanes, [paddd, paddq, vpaddd, vpaddq]),
        Lanewise::Subtract => by_lanes(lanes, [psubd, psubq, vpsubd, vpsubq]),
        Lanewise::Multiply => by_lanes(lanes, [multiply_four32, pmuludq, vpmulld, vpmuludq]),
        Lanewise::And => by_size(lanes, [pand, vpand]),
        Lanewise::AndNot => by_size(lanes, [pandn, vpandn]),
        Lanewise::Or => by_size(lanes, [por, vpor]),
        Lanewise::Xor => by_size(lanes, [pxor, vpxor]),
        Lanewise::Equal => by_lanes(lanes, [pcmpeqd, equal_two64, vpcmpeqd, vpcmpeqq]),
        Lanewise::Less => {
            return by_lanes(lanes, [pcmpgtd, greater_two64, vpcmpgtd, vpcmpgtq])(new, right, left);
        }
        Lanewise::FloatAdd => by_lanes(lanes, [addps, addpd, vaddps, vaddpd]),
        Lanewise::FloatSubtract => by_lanes(lanes, [subps, subpd, vsubps, vsubpd]),
        Lanewise::FloatMultiply => by_lanes(lanes, [mulps, mulpd, vmulps, vmulpd]),
        Lanewise::FloatDivide => by_lanes(lanes, [divps, divpd, vdivps, vdivpd]),
        Lanewise::FloatEqual => return compare(new, 0),
        Lanewise::FloatLess => return compare(new, 1),
        Lanewise::FloatLessEqual => return compare(new, 2),
    };
    make(new, left, right)
}

fn multiply_four32(new: &mut New, left: Node, right: Node) -> Node {
    let [left_odds, right_odds] = [left, right].map(|it| make::pshufd(new, it, ODDS_TWICE));
    let products = [make::pmuludq(new, left, right), make::pmuludq(new, left_odds, right_odds)];
    let [evens, odds] = products.map(|it| make::pshufd(new, it, EVENS));
    make::punpckldq(new, evens, odds)
}

fn equal_two64(new: &mut New, left: Node, right: Node) -> Node {
    let halves = make::pcmpeqd(new, left, right);
    let swapped = make::pshufd(new, halves, NEIGHBOURS);
    make::pand(new, halves, swapped)
}

/// Where the high halves are equal, the borrow from the low ones decides.
fn greater_two64(new: &mut New, left: Node, right: Node) -> Node {
    let (borrows, are_equal) = (make::psubq(new, right, left), make::pcmpeqd(new, left, right));
    let (by_low, by_high) = (make::pand(new, borrows, are_equal), make::pcmpgtd(new, left, right));
    let either = make::por(new, by_low, by_high);
    make::pshufd(new, either, ODDS_TWICE)
}

fn unary(new: &mut New, lanes: Lanes, op: LanewiseUnary, value: Node) -> Node {
    use make::*;
    let halves = match op {
        LanewiseUnary::SquareRoot => {
            return by_lanes(lanes, [sqrtps, sqrtpd, vsqrtps, vsqrtpd])(new, value);
        }
        LanewiseUnary::SingleToFloat => {
            let singles = halve(new, lanes, [8, 4], value);
            return by_size(lanes, [cvtps2pd, vcvtps2pd])(new, singles);
        }
        LanewiseUnary::FloatToSingle => by_size(lanes, [cvtpd2ps, vcvtpd2ps])(new, value),
        LanewiseUnary::FloatToInt32 => by_size(lanes, [cvttpd2dq, vcvttpd2dq])(new, value),
    };
    if lanes.bytes() == 16 { spread(new, lanes, 4, halves) } else { vpmovzxdq(new, halves) }
}

/// Gathers the low halves of the first values, of `size` bytes each, at the low end.
///
/// They end up as `goal` bytes each, and halving those of four makes them fit that.
fn halve(new: &mut New, lanes: Lanes, [size, goal]: [u32; 2], value: Node) -> Node {
    use make::*;
    let packed = match size {
        8 => by_size(lanes, [pshufd, vpshufd])(new, value, EVENS),
        // Packing saturates, so each value is first made to fit.
        4 => {
            let spare = 32 - 8 * goal;
            let raised = by_size(lanes, [pslld, vpslld])(new, value, spare as _);
            let lower = if goal == 1 { [psrld, vpsrld] } else { [psrad, vpsrad] };
            let fitting = by_size(lanes, lower)(new, raised, spare as _);
            by_size(lanes, [packssdw, vpackssdw])(new, fitting, fitting)
        }
        _ => by_size(lanes, [packuswb, vpackuswb])(new, value, value),
    };
    // AVX2 has done so within each 16 bytes.
    if size * lanes.count() > 16 { vpermq(new, packed, EVENS) } else { packed }
}

/// With SSE2, gives each of the first values, of `size` bytes, a lane.
fn spread(new: &mut New, lanes: Lanes, size: u32, value: Node) -> Node {
    let steps = [
        (1, make::punpcklbw as fn(&mut New, _, _) -> _),
        (2, make::punpcklwd),
        (4, make::punpckldq),
    ];
    let zero = make::pxor(new, value, value);
    let needed = steps.into_iter().filter(|(from, _)| (size..lanes.bits() / 8).contains(from));
    needed.fold(value, |value, (_, interleave)| interleave(new, value, zero))
}

fn splat(new: &mut New, lanes: Lanes, value: Node) -> Node {
    let word =
        if new.rep(value) == Some(Rep::Float) { make::float_to_bits(new, value) } else { value };
    let first = by_size(lanes, [make::movq_in, make::vmovq_in])(new, word);
    match lanes {
        Lanes::Four32 => make::pshufd(new, first, 0),
        Lanes::Two64 => make::pshufd(new, first, 0b01_00_01_00),
        Lanes::Eight32 => make::vpbroadcastd(new, first),
        Lanes::Four64 => make::vpbroadcastq(new, first),
    }
}

fn indices(new: &mut New, lanes: Lanes) -> Node {
    let word = new.int(i64::from_le_bytes([0, 1, 2, 3, 4, 5, 6, 7]));
    let bytes = by_size(lanes, [make::movq_in, make::vmovq_in])(new, word);
    if lanes.bytes() == 16 {
        return spread(new, lanes, 1, bytes);
    }
    let eight = make::vpmovzxbd(new, bytes);
    if lanes == Lanes::Eight32 { eight } else { make::vpmovzxdq(new, eight) }
}

fn lane(new: &mut New, lanes: Lanes, index: u32, vector: Node) -> Node {
    let (word, bit) = (index * lanes.bits() / 64, index * lanes.bits() % 64);
    let lowered = match word {
        0 => vector,
        _ if lanes.bytes() == 16 => make::pshufd(new, vector, 0b11_10),
        _ => make::vpermq(new, vector, word as u8),
    };
    let bits = by_size(lanes, [make::movq_out, make::vmovq_out])(new, lowered);
    match (lanes.bits(), bit) {
        (64, _) => bits,
        (_, 0) => make::zero_extend32(new, bits),
        _ => make::shift_right_unsigned_immediate(new, bits, 32),
    }
}

/// Flags that say "not equal" if any bit is set.
pub(super) fn test_any(new: &mut New, lanes: Lanes, value: Node) -> Node {
    if lanes.bytes() == 32 {
        return make::vptest(new, value, value);
    }
    let zero = make::pxor(new, value, value);
    let are_zero = make::pcmpeqd(new, zero, value);
    let bits = make::pmovmskb(new, are_zero);
    make::compare_immediate(new, bits, 0xFFFF)
}

pub(super) fn load(new: &mut New, lanes: Lanes, size: u32, (base, index, address): Place) -> Node {
    use make::*;
    let whole: fn(&mut New, Node, Node, Address) -> Node = match (lanes, size) {
        (Lanes::Four32, 4) | (Lanes::Two64, 8) => movups_load,
        (Lanes::Eight32, 4) | (Lanes::Four64, 8) => vmovups_load,
        (Lanes::Eight32, 1) => vpmovzxbd_load,
        (Lanes::Eight32, _) => vpmovzxwd_load,
        (Lanes::Four64, 1) => vpmovzxbq_load,
        (Lanes::Four64, 2) => vpmovzxwq_load,
        (Lanes::Four64, _) => vpmovzxdq_load,
        (Lanes::Four32 | Lanes::Two64, _) => {
            let word = [load_u16, load_u32, load_i64][(size * lanes.count()).ilog2() as usize - 1];
            let word = word(new, base, index, address);
            let packed = movq_in(new, word);
            return spread(new, lanes, size, packed);
        }
    };
    whole(new, base, index, address)
}

pub(super) fn store(
    new: &mut New,
    lanes: Lanes,
    size: u32,
    (base, index, address): Place,
    value: Node,
) -> Node {
    use make::*;
    let wider = [8, 4, 2].into_iter().filter(|&from| from <= lanes.bits() / 8 && from > size);
    let mut packed = wider.fold(value, |value, from| halve(new, lanes, [from, size], value));
    let store: fn(&mut New, Node, Node, Node, Address) -> Node = match size * lanes.count() {
        32 => vmovups_store,
        16 => by_size(lanes, [movups_store, vmovups_store_half]),
        bytes => {
            packed = by_size(lanes, [movq_out, vmovq_out])(new, packed);
            [store16, store32, store64][bytes.ilog2() as usize - 1]
        }
    };
    store(new, base, index, packed, address)
}
