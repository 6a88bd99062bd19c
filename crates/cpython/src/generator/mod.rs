//! The frames of generators and coroutines, which lie within those objects.

mod slots;
mod turn;

use std::cell::Cell;

pub use self::slots::intercept;
pub use self::turn::{Delegation, Reply, Turn};
use crate::mirror::{GENERATOR_FRAME, PyGenObject, Ref};
use crate::{Class, Frame, GilBound, Object};

/// The frame that native code has last filled for a `yield`.
static YIELDED: GilBound<Cell<Option<Frame>>> = GilBound::new(Cell::new(None));

impl Frame {
    /// Finishes a frame that native code has filled for a `yield`, `depth` slots beyond its locals.
    #[inline]
    pub fn suspend(self, depth: u32) {
        self.set_height((self.code().local_count() + depth) as usize);
        YIELDED.set(Some(self));
        // From 3.12 on the interpreter may be left to run the `yield` itself.
        #[cfg(not(Py_3_12))]
        {
            // SAFETY: only a generator's own frame gets as far as a `yield`.
            let generator =
                Ref::<PyGenObject>(unsafe { self.0.0.byte_sub(GENERATOR_FRAME) }.cast());
            generator.gi_frame_state.set(crate::mirror::GENERATOR_SUSPENDED as i8);
        }
    }

    /// Whether it is being resumed within a `yield from` that walks a sequence by index. `sent`
    /// values have been pushed for that.
    #[cfg(Py_3_12)]
    #[inline]
    pub(crate) fn delegates_by_index(self, sent: usize) -> bool {
        const AFTER_YIELD_FROM: u16 = 2;
        // SAFETY: the frame stands at a RESUME, whose argument says what it follows.
        let follows = || unsafe { self.0.position.get().read() }.to_le() >> 8 & 3;
        self.slots().iter().nth_back(sent).is_some_and(|index| index.get().number().is_some())
            && follows() == AFTER_YIELD_FROM
    }
}

/// Whether the interpreter goes through this iterable without an iterator, as 3.15 can. In a
/// `yield from` a program could tell if there were one.
#[inline]
pub fn is_walked_by_index(iterable: Object) -> bool {
    cfg!(Py_3_15)
        && [Class::list(), Class::tuple(), Class::str(), Class::bytes()].contains(&iterable.class())
}

/// Whether `await` takes an object as it is: a coroutine, or a generator that is marked as one.
#[cfg(not(Py_3_13))]
pub(crate) fn is_coroutine(object: Object) -> bool {
    object.class() == Class::coroutine()
        || frame_of(object).is_some_and(|frame| frame.code().is_awaitable())
}

/// The frame within an object, if that is a generator.
#[cfg(not(Py_3_14))]
pub(crate) fn frame_of(object: Object) -> Option<Frame> {
    object.exactly().map(frame_within)
}

#[inline]
fn frame_within(generator: Ref<PyGenObject>) -> Frame {
    // SAFETY: it lies within the object.
    Frame(Ref(unsafe { generator.0.byte_add(GENERATOR_FRAME) }.cast()))
}
