//! The frames of generators and coroutines, which lie within those objects.

mod appetite;
mod batch;
pub mod inlined;
mod relay;
mod slots;
mod top;
mod turn;

use std::cell::Cell;

pub(crate) use self::appetite::Appetite;
pub use self::batch::Batch;
pub use self::slots::{Taker, intercept};
use self::turn::is_ready;
pub use self::turn::{Reply, Turn};
use crate::mirror::{GENERATOR_FRAME, PyGenObject, Ref};
use crate::{Class, Code, Frame, GilBound, Object};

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
        // SAFETY: only a generator's own frame gets as far as a `yield`.
        unsafe { generator_around(self) }
            .gi_frame_state
            .set(crate::mirror::GENERATOR_SUSPENDED as i8);
    }

    /// Whether it is about to go on with a `yield from` that walks a sequence by index.
    /// `sent` values have been pushed for that.
    #[cfg(Py_3_12)]
    #[inline]
    pub(crate) fn delegates_by_index(self, sent: usize) -> bool {
        self.slots().iter().nth_back(sent).is_some_and(|index| index.get().number().is_some())
            && is_after_yield_from(self.0.position.get())
    }
}

/// `resumption` is where a frame goes on: a RESUME, whose argument says what it follows, or the
/// first instruction after the prologue, which has none.
#[inline(always)]
fn is_after_yield_from(resumption: *const u16) -> bool {
    const AFTER_YIELD_FROM: u8 = 2;
    // SAFETY: it is in the frame's code.
    let [_, argument] = unsafe { resumption.read() }.to_ne_bytes();
    argument & 3 == AFTER_YIELD_FROM
}

/// # Safety
///
/// The frame must be a generator's or a coroutine's own.
#[inline(always)]
unsafe fn generator_around(frame: Frame) -> Ref<PyGenObject> {
    // SAFETY: as the caller says.
    Ref(unsafe { frame.0.0.byte_sub(GENERATOR_FRAME) }.cast())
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

/// The code of a generator that is ready for a turn.
#[inline(always)]
pub(crate) fn code_to_run(object: Object) -> Option<Code> {
    object.exactly().filter(|&it| is_ready(it, Object::none())).map(|it| frame_within(it).code())
}

#[inline]
fn frame_within(generator: Ref<PyGenObject>) -> Frame {
    // SAFETY: it lies within the object.
    Frame(Ref(unsafe { generator.0.byte_add(GENERATOR_FRAME) }.cast()))
}
