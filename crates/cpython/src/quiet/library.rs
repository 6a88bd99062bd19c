//! The methods of the standard library's C types that run no code on plain arguments.

use std::cell::Cell;

use super::Quiet;
use super::calls::given_method;
use super::iterators::is_short;
use crate::mirror::{Deque, Ref};
use crate::operations::call_with;
use crate::{Class, GilBound, Object, allocate, ffi};

/// It is kept for ever once it has been met.
static DEQUE: GilBound<Cell<Option<Class>>> = GilBound::new(Cell::new(None));

pub(super) fn method(owner: &str, name: &str, identity: usize) -> Option<Quiet> {
    Some(match (owner, name) {
        ("collections.deque", "append" | "appendleft") => {
            given_method!(identity, Containers, |deque, _| has_room(deque))
        }
        ("collections.deque", "pop" | "popleft") => {
            given_method!(identity, Containers, |_, _| true)
        }
        ("_io.BytesIO", "write") => given_method!(identity, Nothing, |_, arguments| {
            arguments.iter().all(|it| it.class() == Class::bytes())
        }),
        ("_io.StringIO", "write") => given_method!(identity, Nothing, |_, arguments| {
            arguments.iter().all(|it| it.class() == Class::str())
        }),
        ("_io.BytesIO" | "_io.StringIO", "read" | "readline" | "tell")
        | ("_random.Random", "random" | "getrandbits") => {
            given_method!(identity, Nothing, |_, arguments| arguments
                .iter()
                .all(|&it| is_short(it)))
        }
        _ => return None,
    })
}

/// Recognizes `deque`, if that is laid out as its mirror says.
pub(crate) fn meet(class: Class) {
    const LIMIT: isize = 7;
    if DEQUE.get().is_some() || !class.has(Class::IMMUTABLE) || class.name() != c"collections.deque"
    {
        return;
    }
    let arguments = [allocate::tuple_of(&[Object::none()]), allocate::int(LIMIT as i64)];
    let make = || call_with(class.0.object(), &arguments.each_ref().map(|it| **it), None);
    let Some(sample) = allocate::without_collection(make) else { return ffi::PyErr_Clear() };
    // SAFETY: it is large enough.
    let fields = (class.0.tp_basicsize >= size_of::<Deque>()).then(|| unsafe { sample.cast() });
    if fields.is_some_and(|it: Ref<Deque>| (it.ob_size.get(), it.limit.get()) == (1, LIMIT)) {
        class.0.object().retain().surrender();
        DEQUE.set(Some(class));
    }
}

#[inline]
pub(crate) fn is_deque(class: Class) -> bool {
    DEQUE.get() == Some(class)
}

/// A full deque lets go of an item for each that it is given.
#[inline]
fn has_room(deque: Object) -> bool {
    is_deque(deque.class()) && {
        // SAFETY: it is one.
        let deque = unsafe { deque.cast::<Deque>() };
        deque.ob_size.get() != deque.limit.get()
    }
}
