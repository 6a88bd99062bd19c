//! Reads the ints that fit a word, and makes them out of dead ones.

use crate::mirror::{PyLongObject, Ref};
use crate::spares::Shelf;
use crate::{GilBound, Owned};

pub(crate) const DIGIT_BITS: u32 = 30;

/// How many digits a word can need.
const MOST_DIGITS: usize = 3;

/// By the count of their digits, less one.
static SPARE: GilBound<[Shelf<64>; MOST_DIGITS]> =
    GilBound::new([const { Shelf::new() }; MOST_DIGITS]);

/// The value of an int that has so many digits, two or more, if it fits a word.
#[inline]
pub(crate) fn long_value(int: Ref<PyLongObject>, digits: usize, is_negative: bool) -> Option<i64> {
    // SAFETY: it is only asked for digits that the int has.
    let digit = |index| i128::from(unsafe { int.ob_digit.as_ptr().add(index).read() });
    let top = match digits {
        2 => 0,
        MOST_DIGITS => digit(2),
        _ => return None,
    };
    let size = (top << DIGIT_BITS | digit(1)) << DIGIT_BITS | digit(0);
    (if is_negative { -size } else { size }).try_into().ok()
}

/// For a value that is not zero.
#[inline]
pub(crate) fn reuse(value: i64) -> Option<Owned> {
    let (size, sign) = (value.unsigned_abs(), value.signum() as isize);
    let digits =
        1 + usize::from(size >> DIGIT_BITS != 0) + usize::from(size >> (2 * DIGIT_BITS) != 0);
    let spare = SPARE[digits - 1].take()?;
    // SAFETY: only ints are kept there.
    let int = unsafe { spare.cast::<PyLongObject>() };
    #[cfg(Py_3_12)]
    int.lv_tag.set(digits << 3 | (1 - sign) as usize);
    #[cfg(not(Py_3_12))]
    int.ob_size.set(sign * digits as isize);
    for index in (0..MOST_DIGITS).filter(|&index| index < digits) {
        let digit = (size >> (DIGIT_BITS * index as u32)) as u32 & ((1 << DIGIT_BITS) - 1);
        // SAFETY: it has had that many digits.
        unsafe { int.ob_digit.as_ptr().add(index).write(digit) };
    }
    Some(spare)
}

/// Keeps an int whose count has reached zero, if it is short and there is room.
#[inline]
pub(crate) fn keep(int: Ref<PyLongObject>) -> bool {
    #[cfg(Py_3_12)]
    let digits = int.lv_tag.get() >> 3;
    #[cfg(not(Py_3_12))]
    let digits = int.ob_size.get().unsigned_abs();
    SPARE.get(digits.wrapping_sub(1)).and_then(|shelf| shelf.put(int.object())).is_some()
}
