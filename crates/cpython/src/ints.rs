//! A list of free ints of one digit, which spares the allocator a visit.

use std::cell::Cell;

use crate::mirror::{PyLongObject, Ref};
use crate::object::tally;
use crate::{GilBound, Owned};

pub(crate) const DIGIT_BITS: u32 = 30;
const LIMIT: usize = 64;

struct Free {
    count: Cell<usize>,
    ints: [Cell<Option<Ref<PyLongObject>>>; LIMIT],
}

static FREE: GilBound<Free> =
    GilBound::new(Free { count: Cell::new(0), ints: [const { Cell::new(None) }; LIMIT] });

/// For a value that is not zero.
#[inline]
pub(crate) fn reuse(value: i64) -> Option<Owned> {
    let top = FREE.count.get().checked_sub(1).filter(|_| value.unsigned_abs() < 1 << DIGIT_BITS)?;
    let int = FREE.ints.get(top)?.get()?;
    FREE.count.set(top);
    #[cfg(Py_3_12)]
    int.lv_tag.set(1 << 3 | (1 - value.signum()) as usize);
    #[cfg(not(Py_3_12))]
    int.ob_size.set(value.signum() as isize);
    int.ob_digit.set(value.unsigned_abs() as u32);
    int.object().0.ob_refcnt.set(1);
    tally(1);
    Some(int.object().adopt())
}

/// Lists an int whose count has reached zero, if it is short and there is room.
#[inline]
pub(crate) fn keep(int: Ref<PyLongObject>) -> bool {
    #[cfg(Py_3_12)]
    let is_short = int.lv_tag.get() >> 3 == 1;
    #[cfg(not(Py_3_12))]
    let is_short = int.ob_size.get().unsigned_abs() == 1;
    let place = FREE.ints.get(FREE.count.get()).filter(|_| is_short);
    place
        .inspect(|place| {
            place.set(Some(int));
            FREE.count.update(|count| count + 1);
        })
        .is_some()
}
