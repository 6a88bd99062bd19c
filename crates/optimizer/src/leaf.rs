//! The run-time functions in which no Python code can run, with the effects of each.
//!
//! They use the C convention and need no frame. Objects are borrowed and results are new
//! references unless a row says otherwise. A function that "fails" has changed nothing, has set
//! no exception and returns [`Machine::FAILURE`](pelamis_graph::Machine::FAILURE), after which
//! the interpreter does the work. The others cannot fail. None of them starts the cycle collector.

use std::cell::RefCell;

use pelamis_graph::Properties;
use pelamis_graph::Rep::{self, Float, Word};
use pelamis_graph::linkage::{Abi, CallDescriptor, Effects};
use rustc_hash::FxHashMap;

use crate::alias::{DETACHES, ENTRIES, FIXED, FRAME, ITEMS, KEYS, LENGTHS, TYPES};

const PURE: Effects = Effects::reading(FIXED);
/// Each call makes or frees an object, and changes none that can be reached.
const DISTINCT: Effects = Effects::writing(FIXED);
const RESHAPES_LIST: Effects = Effects::writing(LENGTHS.union(ITEMS));
const SHRINKS_LIST: Effects = Effects::writing(LENGTHS.union(ITEMS).union(DETACHES));

macro_rules! leaves {
    ($($(#[$doc:meta])* $name:ident($($parameter:ident),+) -> $result:ident: $effects:expr,)+) => {
        /// A run-time function in which no Python code can run.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Leaf {
            $($(#[$doc])* $name,)+
        }

        impl Leaf {
            fn row(self) -> (&'static str, &'static [Rep], Rep, Effects) {
                match self {
                    $(Self::$name => (stringify!($name), &[$($parameter),+], $result, $effects),)+
                }
            }
        }
    };
}

leaves! {
    /// `(value)`
    BoxInt(Word) -> Word: DISTINCT,
    /// `(value)`
    BoxFloat(Float) -> Word: DISTINCT,
    /// `(kind, word, real, imaginary)`: see [`Unboxed::new`](crate::Unboxed::new).
    BoxNumber(Word, Word, Float, Float) -> Word: DISTINCT,
    /// `(int)`: its value. Fails unless that fits 64 bits.
    UnboxInt(Word) -> Word: PURE,
    /// `(object)`, whose count has reached zero: frees it and returns zero. If a bounded walk
    /// cannot show that this runs no Python code, sets the count back to one and fails, perhaps
    /// having done the first part of the work.
    Free(Word) -> Word: DISTINCT,
    /// `(object)`, a number or another whose death runs no code, whose count has reached zero.
    FreeNumber(Word) -> Word: DISTINCT,

    /// `(length)`: a tuple whose items the caller stores at once.
    NewTuple(Word) -> Word: DISTINCT,
    /// `(length)`: a list whose items the caller stores at once.
    NewList(Word) -> Word: DISTINCT,
    /// `(value or null)`
    NewCell(Word) -> Word: DISTINCT,
    /// `(function, receiver)`: a bound method.
    NewMethod(Word, Word) -> Word: DISTINCT,
    /// `(class)`: an instance without attributes, of a class that has no finalizer.
    NewInstance(Word) -> Word: DISTINCT,
    /// `(array, index)`: the view for an index in range, of an array with several axes.
    NewRow(Word, Word) -> Word: DISTINCT,
    /// `(start, stop, step)`, three words.
    NewRange(Word, Word, Word) -> Word: DISTINCT,
    /// `(start, stop, step)`, three objects.
    NewSlice(Word, Word, Word) -> Word: DISTINCT,
    /// `(next, stop, step)`, three words: `iter(range(next, stop, step))`.
    NewRangeIterator(Word, Word, Word) -> Word: DISTINCT,
    /// `(list, tuple, str, bytes or array, index)`: its iterator at that index, even one past the end.
    NewSequenceIterator(Word, Word) -> Word: DISTINCT,
    /// `(start, sequence, last item, index)`: see [`Value::Enumerate`](crate::Value::Enumerate).
    NewEnumerate(Word, Word, Word, Word) -> Word: DISTINCT,
    /// `(second, first, last of second, last of first, index)`: see [`Value::Zip`](crate::Value::Zip).
    NewZip(Word, Word, Word, Word, Word) -> Word: DISTINCT,

    /// `(list)`: makes room for one more item, keeping the length. Returns zero or fails.
    GrowList(Word) -> Word: Effects::writing(LENGTHS),
    /// `(list, index, item)`: `list.insert`. Returns zero or fails.
    ListInsert(Word, Word, Word) -> Word: RESHAPES_LIST,
    /// `(list, index)`: `list.pop`. Fails out of range.
    ListPop(Word, Word) -> Word: SHRINKS_LIST,
    /// `(sequence, start, stop, step)` for an exact list, tuple, str or bytes. The bounds are as
    /// `PySlice_Unpack` gives them. Fails on a zero step.
    Slice(Word, Word, Word, Word) -> Word: DISTINCT,
    /// `(list, start, stop, list)`: assigns to a slice and returns zero. Fails if releasing the
    /// items that it replaces could run Python code.
    AssignSlice(Word, Word, Word, Word) -> Word: SHRINKS_LIST,
    /// `(str, index)`: the character at an index that is in range.
    StrItem(Word, Word) -> Word: DISTINCT,
    /// `(str, str)`: one if they are equal, else zero.
    StrEqual(Word, Word) -> Word: PURE,

    /// `(keys, name, cache)`: fails if the dict keys hold the name or any key that is no exact
    /// str. Otherwise stores their version, assigned now if need be, in the cache and returns zero.
    ProveAbsent(Word, Word, Word) -> Word: Effects {
        properties: Properties::IDEMPOTENT | Properties::RETURNS,
        ..Effects::reading(KEYS.union(TYPES))
    },
    /// `(dict, key)`: the value, borrowed, or null. Fails if hashing or comparing could run code.
    DictLookup(Word, Word) -> Word: Effects::reading(KEYS.union(ENTRIES).union(TYPES)),
    /// `(dict, word)`: likewise for an int.
    DictLookupInt(Word, Word) -> Word: Effects::reading(KEYS.union(ENTRIES).union(TYPES)),
    /// `(dict, key, value)`: stores, and hands over the dict's reference to the old value, or
    /// returns null. Fails like [`Leaf::DictLookup`].
    DictExchange(Word, Word, Word) -> Word: Effects::writing(KEYS.union(ENTRIES).union(DETACHES)),
    /// `(dict, value)`: tells the dict that the value was stored straight into one of its entries.
    NoteDictStore(Word, Word) -> Word: DISTINCT,
    /// `(set, key)`: one if it is a member, else zero. Fails like [`Leaf::DictLookup`].
    SetContains(Word, Word) -> Word: Effects::reading(KEYS.union(TYPES)),
    /// `(set, word)`: likewise for an int.
    SetContainsInt(Word, Word) -> Word: Effects::reading(KEYS.union(TYPES)),
    /// `(object, classes)`: one or zero, as `isinstance` says. Fails if asking could run code.
    IsInstance(Word, Word) -> Word: Effects::reading(TYPES),

    /// `(activation)`: how much deeper direct calls may go.
    Room(Word) -> Word: Effects::reading(TYPES.union(FRAME)),
    /// `(activation, function, toll)`: makes the frame of an inlined call the innermost, and
    /// returns it. Its slots are still to be filled.
    PushFrame(Word, Word, Word) -> Word: Effects::writing(FRAME),
    /// `(activation, frame, toll)`: undoes that. The frame's slots own nothing.
    PopFrame(Word, Word, Word) -> Word: Effects::writing(FRAME),
    /// `(frame)`, the innermost: adds it, at its position, to the traceback of the exception in
    /// flight.
    AddTraceback(Word) -> Word: Effects::writing(FRAME),
    /// `(exception or null)`: puts it back in flight, or else the one being handled. Returns zero,
    /// or fails if there is neither.
    Reraise(Word) -> Word: Effects::writing(FRAME),
    /// `(exception)`: makes it the one being handled, and returns the one before, or `None`.
    EnterHandler(Word) -> Word: Effects::writing(FRAME),
    /// `(exception, classes)`: one if an `except` takes it, else zero. Fails if that is an error.
    Matches(Word, Word) -> Word: Effects::reading(TYPES),
    /// `(frame, origin)`: the position for an offset that a handler was given.
    PositionOf(Word, Word) -> Word: PURE,
    /// `(exception)`: returns zero if it ends an `async for`, and else fails.
    EndsAsyncFor(Word) -> Word: Effects::reading(TYPES),
    /// `(classes)`: returns zero if an `except*` can name them, and else fails.
    CanSplitGroup(Word) -> Word: Effects::reading(TYPES),
    /// `(original, list of raised)`: returns zero if an opaque call can end this `except*`, and
    /// else fails.
    CanMergeGroups(Word, Word) -> Word: Effects::reading(TYPES.union(LENGTHS).union(ITEMS)),
    /// `(iterable)`: returns zero if a `yield from` takes an iterator of it, and else fails.
    IsDelegate(Word) -> Word: Effects::reading(TYPES),
    /// `(frame, depth)`: finishes a frame that has been filled for a `yield`.
    Suspend(Word, Word) -> Word: Effects::writing(FRAME),
    /// `(activation, item)`: one if the activation's batch has taken the item, else zero.
    Offer(Word, Word) -> Word: DISTINCT,
    /// `(activation, iterator, code, offset)`: if it is a generator of that code which goes on
    /// there, makes its frame the innermost and returns it, open. Otherwise returns null.
    BeginTurn(Word, Word, Word, Word) -> Word: Effects::writing(FRAME),
    /// `(activation, depth)`: undoes that, once the frame has been filled for a `yield`.
    SuspendTurn(Word, Word) -> Word: Effects::writing(FRAME),
    /// `(activation)`: undoes that for good. The frame has no object, its slots own nothing, and it
    /// gives up its function.
    EndTurn(Word) -> Word: Effects::writing(FRAME),
    /// `(activation, depth, offset)`: finishes a frame that has been filled for the interpreter,
    /// which is to go on at the offset or, if that is negative, with the exception in flight.
    HandBack(Word, Word, Word) -> Word: Effects::writing(FRAME),

    /// `(base, exponent)`. Fails on a negative exponent and on overflow.
    IntPower(Word, Word) -> Word: PURE,
    /// `(base, exponent)`, wrapping, for an exponent that is not negative.
    WrappingPower(Word, Word) -> Word: PURE,
    /// `(dividend, divisor)`, unsigned, for a nonzero divisor.
    UnsignedDivide(Word, Word) -> Word: PURE,
    /// `(overflow)`: one if `errstate` ignores overflow or, given zero, underflow. Else zero.
    Ignores(Word) -> Word: Effects::reading(TYPES),
    /// `(is single, divides, left, right, result)`, for a result of NumPy's that is not finite. Returns
    /// zero, or fails if NumPy would report it, or could have given another NaN.
    Excuse(Word, Word, Float, Float, Float) -> Word: Effects::reading(TYPES),
    /// `(ufunc, loop, x, y)`: what one of a [site's loops](crate::Site::loops) gives.
    Ufunc(Word, Word, Float, Float) -> Float: PURE,
    /// The bits of C's `pow(x, 2)`.
    Square(Float) -> Word: PURE,
    /// C's `powf`, of singles.
    SinglePow(Float, Float) -> Float: PURE,
    /// C's `hypot`.
    Hypot(Float, Float) -> Float: PURE,
    /// Python's `%`, for a nonzero divisor.
    FloatRemainder(Float, Float) -> Float: PURE,
    /// Python's `//`, for a nonzero divisor.
    FloatFloorDivide(Float, Float) -> Float: PURE,
    /// C's `acos`.
    Acos(Float) -> Float: PURE,
    /// C's `asin`.
    Asin(Float) -> Float: PURE,
    /// C's `atan`.
    Atan(Float) -> Float: PURE,
    /// C's `atan2`.
    Atan2(Float, Float) -> Float: PURE,
    /// C's `copysign`.
    CopySign(Float, Float) -> Float: PURE,
    /// C's `cos`.
    Cos(Float) -> Float: PURE,
    /// C's `exp`.
    Exp(Float) -> Float: PURE,
    /// C's `log`.
    Log(Float) -> Float: PURE,
    /// C's `log10`.
    Log10(Float) -> Float: PURE,
    /// C's `log2`.
    Log2(Float) -> Float: PURE,
    /// C's `pow`.
    Pow(Float, Float) -> Float: PURE,
    /// C's `sin`.
    Sin(Float) -> Float: PURE,
    /// C's `tan`.
    Tan(Float) -> Float: PURE,
    /// C's `tanh`.
    Tanh(Float) -> Float: PURE,
}

impl Leaf {
    pub(crate) fn descriptor(self, abi: &'static Abi) -> &'static CallDescriptor {
        thread_local! {
            static MADE: RefCell<FxHashMap<(Leaf, *const Abi), &'static CallDescriptor>> =
                RefCell::default();
        }
        let (name, parameters, result, effects) = self.row();
        let make = || CallDescriptor::c(name, abi, parameters, Some(result), effects);
        MADE.with_borrow_mut(|made| *made.entry((self, abi)).or_insert_with(make))
    }

    pub(crate) fn arity(self) -> usize {
        self.row().1.len()
    }
}
