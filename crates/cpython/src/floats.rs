//! CPython's list of free floats, which spares the allocator a visit.

use std::cell::Cell;
use std::ptr::NonNull;

use crate::mirror::{PyFloatObject, Ref};
use crate::object::tally;
use crate::state::interpreter;
use crate::{Class, Owned};

/// How long CPython lets the list grow.
const LIMIT: usize = 100;

/// Where a free float keeps the next.
#[inline]
fn link(float: &PyFloatObject) -> &Cell<usize> {
    if cfg!(Py_3_14) { &float.count } else { &float.class }
}

#[inline]
pub(crate) fn reuse(value: f64) -> Option<Owned> {
    let interpreter = interpreter();
    let float = interpreter.free_floats.get()?;
    interpreter.free_floats.set(NonNull::new(link(&float).get() as *mut _).map(Ref));
    interpreter.free_float_count.update(|count| count - 1);
    float.count.set(1);
    tally(1);
    float.class.set(Class::float().address() as usize);
    float.ob_fval.set(value);
    Some(float.object().adopt())
}

/// Lists a float whose count has reached zero, if there is room.
#[inline]
pub(crate) fn keep(float: Ref<PyFloatObject>) -> bool {
    let interpreter = interpreter();
    // A list that has been closed has a negative length.
    let has_room = (interpreter.free_float_count.get() as usize) < LIMIT;
    if has_room {
        let next = interpreter.free_floats.replace(Some(float));
        link(&float).set(next.map_or(0, Ref::address) as usize);
        interpreter.free_float_count.update(|count| count + 1);
    }
    has_room
}
