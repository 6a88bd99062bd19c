//! Makes ints of one or two digits out of dead ones.

use crate::mirror::{PyLongObject, Ref};
use crate::spares::Shelf;
use crate::{GilBound, Owned};

pub(crate) const DIGIT_BITS: u32 = 30;

/// By the count of their digits, less one.
static SPARE: GilBound<[Shelf<64>; 2]> = GilBound::new([const { Shelf::new() }; 2]);

/// For a value that is not zero.
#[inline]
pub(crate) fn reuse(value: i64) -> Option<Owned> {
    let (size, sign) = (value.unsigned_abs(), value.signum() as isize);
    let high = size >> DIGIT_BITS;
    let digits = (high >> DIGIT_BITS == 0).then_some(1 + usize::from(high != 0))?;
    let spare = SPARE[digits - 1].take()?;
    // SAFETY: only ints are kept there.
    let int = unsafe { spare.cast::<PyLongObject>() };
    #[cfg(Py_3_12)]
    int.lv_tag.set(digits << 3 | (1 - sign) as usize);
    #[cfg(not(Py_3_12))]
    int.ob_size.set(sign * digits as isize);
    int.ob_digit.set(size as u32 & ((1 << DIGIT_BITS) - 1));
    if digits == 2 {
        // SAFETY: it has had a second digit.
        unsafe { int.ob_digit.as_ptr().add(1).write(high as u32) };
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
