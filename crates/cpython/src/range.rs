//! Ranges in words, which CPython works on with its long arithmetic.

use crate::ints::DIGIT_BITS;
use crate::sequence::{clamp_slice, span};
use crate::{Class, Object, Owned, allocate, ffi, mirror};

/// A range whose items, and the distances between them, fit a word.
#[derive(Clone, Copy)]
pub(crate) struct Range {
    pub(crate) start: i64,
    pub(crate) stop: i64,
    pub(crate) step: i64,
}

/// The value of an int of one digit. CPython's arithmetic on longer ones serves signals.
#[inline]
pub(crate) fn short(int: Object) -> Option<i64> {
    int.as_int().filter(|value| value.unsigned_abs() < 1 << DIGIT_BITS)
}

impl Range {
    /// The object as a range, if its bounds are [`short`].
    #[inline]
    pub(crate) fn new(object: Object) -> Option<Self> {
        let range = object.exactly::<mirror::Range>()?;
        let (start, stop) = (short(range.start.get())?, short(range.stop.get())?);
        Some(Self { start, stop, step: short(range.step.get())? })
    }

    /// The range with these bounds, unless they are near the ends of a word. The step is not zero.
    #[inline]
    pub(crate) fn between(start: i64, stop: i64, step: i64) -> Option<Self> {
        const BOUND: u64 = 1 << 61;
        [start, stop, step].iter().all(|it| it.unsigned_abs() <= BOUND).then_some(Self {
            start,
            stop,
            step,
        })
    }

    #[inline]
    pub(crate) fn length(self) -> i64 {
        span(self.start as isize, self.stop as isize, self.step as isize) as i64
    }

    #[inline]
    pub(crate) fn item(self, index: i64) -> Option<i64> {
        let length = self.length();
        let index = if index < 0 { index + length } else { index };
        (0..length).contains(&index).then(|| self.start + index * self.step)
    }

    /// For a range and a slice that are both short.
    pub(crate) fn slice(self, slice: Object) -> Option<Self> {
        let [start, stop, step] = slice.as_slice()?;
        let step = Some(step.unwrap_or(1))
            .filter(|it| (1..1 << DIGIT_BITS).contains(&it.unsigned_abs()))?;
        let (first, last) = if step < 0 { (i64::MAX, i64::MIN) } else { (0, i64::MAX) };
        let bounds = [start.unwrap_or(first), stop.unwrap_or(last), step].map(|it| it as isize);
        let [start, stop] = clamp_slice(self.length() as isize, bounds)
            .map(|index| self.start + index as i64 * self.step);
        Some(Self { start, stop, step: step * self.step })
    }

    pub(crate) fn allocate(self) -> Owned {
        // SAFETY: it is whole once its fields are set.
        let object = allocate::surely(|| unsafe { ffi::_PyObject_New(Class::range()) });
        let range = object.exactly::<mirror::Range>().expect("it was made as one");
        range.start.set(allocate::int(self.start).surrender());
        range.stop.set(allocate::int(self.stop).surrender());
        range.step.set(allocate::int(self.step).surrender());
        range.length.set(allocate::int(self.length()).surrender());
        object
    }
}
