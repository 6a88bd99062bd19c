//! The leaf functions, with the C signatures that [`Leaf`] documents.

use std::cell::Cell;
use std::hint::black_box;

use pelamis_cpython::dict::{Dict, Keys, Set};
use pelamis_cpython::generator::inlined;
use pelamis_cpython::instance::is_instance;
use pelamis_cpython::numpy::{self, Array, Error, Loop, Ufunc};
use pelamis_cpython::operations::group;
use pelamis_cpython::sequence::{self, List, Str};
use pelamis_cpython::unwinding::{self, Origin};
use pelamis_cpython::{
    Class, Continuation, Frame, Object, Owned, Thread, Toll, allocate, free, generator,
};
use pelamis_graph::Machine;
use pelamis_optimizer::{Leaf, Unboxed};

use super::activation::{Activation, Leaving};
use super::entry::DEPTH_MARGIN;
use super::numbers;

/// A result as compiled code reads it.
trait Word {
    fn word(self) -> i64;
}

macro_rules! words {
    ($($type:ty: |$value:pat_param| $word:expr,)+) => {
        $(impl Word for $type {
            #[inline]
            fn word(self) -> i64 {
                let $value = self;
                $word
            }
        })+
    };
}

/// An object or null, in a row that can also fail.
struct Nullable(Option<Object>);

words! {
    (): |()| 0,
    bool: |flag| flag.into(),
    i64: |word| word,
    Frame: |frame| frame.address(),
    Owned: |object| object.surrender().address(),
    Nullable: |object| object.0.map_or(0, Object::address),
}

/// `None` is failure.
impl<T: Word> Word for Option<T> {
    #[inline]
    fn word(self) -> i64 {
        self.map_or(Machine::FAILURE, T::word)
    }
}

macro_rules! leaf {
    (|$($parameter:ident: $type:ty),+| $body:expr) => {{
        extern "C" fn leaf($($parameter: $type),+) -> i64 {
            Word::word($body)
        }
        leaf as *const ()
    }};
}

/// The very function that CPython calls, so that results agree to the last bit.
macro_rules! libm {
    ($name:ident($($parameter:ident),+)) => {{
        unsafe extern "C" {
            fn $name($($parameter: f64),+) -> f64;
        }
        $name as *const ()
    }};
}

pub(crate) fn address(leaf: Leaf) -> i64 {
    let function = match leaf {
        Leaf::BoxInt => leaf!(|value: i64| allocate::int(value)),
        Leaf::BoxFloat => leaf!(|value: f64| allocate::float(value)),
        Leaf::BoxNumber => leaf!(|kind: u64, word: u64, real: f64, imaginary: f64| {
            numbers::allocate(Unboxed::new([kind, word, real.to_bits(), imaginary.to_bits()]))
        }),
        Leaf::UnboxInt => leaf!(|int: Object| int.as_int()),
        Leaf::Free => leaf!(|object: Object| free::quietly(object).then_some(())),
        Leaf::FreeNumber => leaf!(|number: Object| free::number(number)),

        Leaf::NewTuple => leaf!(|length: usize| allocate::tuple(length)),
        Leaf::NewList => leaf!(|length: usize| allocate::list(length)),
        Leaf::NewCell => leaf!(|value: Option<Object>| allocate::cell(value)),
        Leaf::NewMethod => leaf!(|function: Object, to: Object| allocate::method(function, to)),
        Leaf::NewInstance => leaf!(|class: Class| allocate::instance(class)),
        Leaf::NewRow => leaf!(|array: Array, index: isize| array.row(index)),
        Leaf::NewRange => leaf!(|from: i64, to: i64, by: i64| allocate::range(from, to, by)),
        Leaf::NewSlice => {
            leaf!(|from: Object, to: Object, by: Object| allocate::slice(from, to, by))
        }
        Leaf::NewRangeIterator => {
            leaf!(|next: i64, to: i64, by: i64| allocate::range_iterator(next, to, by))
        }
        Leaf::NewSequenceIterator => {
            leaf!(|sequence: Object, index: isize| allocate::sequence_iterator(sequence, index))
        }
        Leaf::NewEnumerate => leaf!(|start: i64, sequence: Object, last: Object, index: isize| {
            allocate::enumerate(start, sequence, last, index)
        }),
        Leaf::NewZip => {
            leaf!(|b: Object, a: Object, last_b: Object, last_a: Object, index: isize| {
                allocate::zip([a, b], [last_a, last_b], index)
            })
        }

        Leaf::GrowList => leaf!(|list: List| list.grow()),
        Leaf::ListInsert => {
            leaf!(|list: List, index: isize, item: Object| list.insert(index, item))
        }
        Leaf::ListPop => leaf!(|list: List, index: isize| list.pop(index)),
        Leaf::Slice => {
            leaf!(|of: Object, from: isize, to: isize, by: isize| sequence::slice(of, from, to, by))
        }
        Leaf::AssignSlice => {
            leaf!(|list: List, from: isize, to: isize, new: List| list.assign_slice(from, to, new))
        }
        Leaf::StrItem => leaf!(|string: Str, index: isize| string.item(index)),
        Leaf::StrEqual => leaf!(|left: Str, right: Str| left.equals(right)),

        Leaf::ProveAbsent => {
            leaf!(|keys: Keys, name: Object, cache: &Cell<i64>| keys.prove_absent(name, cache))
        }
        Leaf::DictLookup => leaf!(|dict: Dict, key: Object| dict.lookup(key).map(Nullable)),
        Leaf::DictLookupInt => leaf!(|dict: Dict, key: i64| dict.lookup(key).map(Nullable)),
        Leaf::DictExchange => leaf!(|dict: Dict, key: Object, value: Object| {
            dict.exchange(key, value).map(|old| Nullable(old.map(Owned::surrender)))
        }),
        Leaf::NoteDictStore => leaf!(|dict: Dict, value: Object| dict.note_store(value)),
        Leaf::SetContains => leaf!(|set: Set, key: Object| set.contains(key)),
        Leaf::SetContainsInt => leaf!(|set: Set, key: i64| set.contains(key)),
        Leaf::IsInstance => leaf!(|object: Object, classes: Object| is_instance(object, classes)),

        Leaf::Room => leaf!(|caller: &Activation<'_>| {
            i64::from(caller.thread.remaining_depth() - DEPTH_MARGIN)
        }),
        Leaf::PushFrame => leaf!(|caller: &Activation<'_>, function: Object, toll: Toll| {
            caller.thread.push_inlined(function, toll)
        }),
        Leaf::PopFrame => leaf!(|caller: &Activation<'_>, frame: Frame, toll: Toll| {
            caller.thread.pop_inlined(frame, toll)
        }),
        Leaf::AddTraceback => leaf!(|_innermost: Frame| Thread::current().add_traceback()),
        Leaf::Reraise => leaf!(|exception: Option<Object>| unwinding::reraise(exception)),
        Leaf::EnterHandler => leaf!(|raised: Object| Thread::current().enter_handler(raised)),
        Leaf::Matches => leaf!(|raised: Object, wanted: Object| unwinding::matches(raised, wanted)),
        Leaf::PositionOf => leaf!(|frame: Frame, origin: Object| {
            frame.code().position(Origin::offset(origin).unwrap_or(0)) as i64
        }),
        Leaf::EndsAsyncFor => {
            leaf!(|raised: Object| unwinding::ends_async_for(raised).then_some(()))
        }
        Leaf::CanSplitGroup => leaf!(|classes: Object| group::can_split(classes).then_some(())),
        Leaf::CanMergeGroups => {
            leaf!(
                |original: Object, raised: Object| group::can_merge(original, raised).then_some(())
            )
        }
        Leaf::IsDelegate => leaf!(|it: Object| (!generator::is_walked_by_index(it)).then_some(())),
        Leaf::Suspend => leaf!(|frame: Frame, depth: u32| frame.suspend(depth)),
        Leaf::Offer => leaf!(|activation: &Activation<'_>, item: Object| {
            activation.batch.is_some_and(|batch| batch.offer(item))
        }),
        Leaf::BeginTurn => leaf!(|caller: &Activation<'_>, it: Object, code: i64, offset: u32| {
            inlined::begin(caller.thread, it, code, offset).map_or(0, Frame::address)
        }),
        Leaf::SuspendTurn => {
            leaf!(|caller: &Activation<'_>, depth: u32| inlined::suspend(caller.thread, depth))
        }
        Leaf::EndTurn => leaf!(|caller: &Activation<'_>| inlined::end(caller.thread)),
        Leaf::HandBack => leaf!(|activation: &Activation<'_>, depth: u32, offset: i64| {
            activation.frame.seal(depth);
            let continuation = offset.try_into().map_or(Continuation::Raise, Continuation::At);
            activation.leaving.set(Some(Leaving::AsPlanned(continuation)));
        }),

        Leaf::IntPower => leaf!(|base: i64, exponent: i64| int_power(base, exponent)),
        Leaf::WrappingPower => {
            leaf!(|base: i64, exponent: i64| numbers::wrapping_power(base, exponent))
        }
        Leaf::UnsignedDivide => leaf!(|dividend: u64, divisor: u64| (dividend / divisor) as i64),
        Leaf::Ignores => leaf!(|overflow: i64| numpy::is_ignored(if overflow == 0 {
            Error::Underflow
        } else {
            Error::Overflow
        })),
        Leaf::Excuse => {
            leaf!(|is_single: i64, divides: i64, left: f64, right: f64, result: f64| {
                numbers::is_excused(is_single != 0, divides != 0, [left, right, result])
                    .then_some(())
            })
        }
        Leaf::Ufunc => apply_ufunc as *const (),
        Leaf::Square => leaf!(|x: f64| x.powf(black_box(2.0)).to_bits() as i64),
        Leaf::SinglePow => single_power as *const (),
        Leaf::Hypot => libm!(hypot(x, y)),
        Leaf::FloatRemainder => float_remainder as *const (),
        Leaf::FloatFloorDivide => float_floor_divide as *const (),
        Leaf::Acos => libm!(acos(x)),
        Leaf::Asin => libm!(asin(x)),
        Leaf::Atan => libm!(atan(x)),
        Leaf::Atan2 => libm!(atan2(y, x)),
        Leaf::CopySign => libm!(copysign(x, sign)),
        Leaf::Cos => libm!(cos(x)),
        Leaf::Exp => libm!(exp(x)),
        Leaf::Log => libm!(log(x)),
        Leaf::Log10 => libm!(log10(x)),
        Leaf::Log2 => libm!(log2(x)),
        Leaf::Pow => libm!(pow(base, exponent)),
        Leaf::Sin => libm!(sin(x)),
        Leaf::Tan => libm!(tan(x)),
        Leaf::Tanh => libm!(tanh(x)),
    };
    function as i64
}

extern "C" fn apply_ufunc(ufunc: Ufunc, inner: Loop, x: f64, y: f64) -> f64 {
    ufunc.apply(inner, [x, y])
}

extern "C" fn single_power(base: f32, exponent: f32) -> f64 {
    f64::from_bits(base.powf(exponent).to_bits().into())
}

fn int_power(base: i64, exponent: i64) -> Option<i64> {
    base.checked_pow(exponent.try_into().ok()?)
}

/// The remainder of truncating division is exact. Python's takes the divisor's sign instead.
extern "C" fn float_remainder(dividend: f64, divisor: f64) -> f64 {
    match dividend % divisor {
        0.0 => 0.0_f64.copysign(divisor),
        remainder if (remainder < 0.0) != (divisor < 0.0) => remainder + divisor,
        remainder => remainder,
    }
}

extern "C" fn float_floor_divide(dividend: f64, divisor: f64) -> f64 {
    let remainder = dividend % divisor;
    let was_rounded_up = remainder != 0.0 && (remainder < 0.0) != (divisor < 0.0);
    let quotient = (dividend - remainder) / divisor - f64::from(was_rounded_up);
    if quotient == 0.0 {
        return 0.0_f64.copysign(dividend / divisor);
    }
    // The quotient is a whole number but for rounding error.
    let floor = quotient.floor();
    if quotient - floor > 0.5 { floor + 1.0 } else { floor }
}
