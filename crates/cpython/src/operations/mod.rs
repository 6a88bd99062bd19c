//! The interpreter's instructions as functions, with its results, errors and order of releases.
//!
//! Each takes over every one of its [`Operands`], and on success writes its results in their place.
//! Any Python code can run in them.

pub mod build;
pub(crate) mod builtin;
pub mod call;
pub mod callee;
pub mod completion;
pub mod consume;
pub mod context;
pub mod delegation;
pub mod exception;
pub mod function;
pub mod group;
pub mod iterate;
#[cfg(not(Py_3_13))]
mod matching;
pub mod member;
pub mod operator;
pub mod pattern;
pub mod special;
mod unpacking;
pub mod variable;

use std::ffi::CStr;

use crate::mirror::Slot;
use crate::{Frame, Object, Owned, Raised, Thread, Toll, ffi, in_release_order};

/// Whether an operation wrote its results.
pub type Outcome = Result<(), Raised>;

/// The bottom of a frame's operand stack, holding one instruction's operands.
pub struct Operands {
    thread: Thread,
    frame: Frame,
    slots: *mut Option<Object>,
    count: usize,
}

impl Operands {
    /// The `count` operands from `slots` up.
    ///
    /// # Safety
    ///
    /// `slots` must be the operand stack of the thread's innermost frame, and own the operands of
    /// an instruction of its code. They must go to that instruction's function.
    #[inline]
    pub unsafe fn new(
        thread: Thread,
        frame: Frame,
        slots: *mut Option<Object>,
        count: usize,
    ) -> Self {
        Self { thread, frame, slots, count }
    }

    #[inline]
    fn slot(&self, index: usize) -> &Slot {
        // SAFETY: the stack has room for the instruction's operands and results.
        unsafe { &*self.slots.add(index).cast() }
    }

    /// The operands from `first` on, borrowed.
    #[inline]
    fn rest(&self, first: usize) -> &[Object] {
        // SAFETY: only the first operand of a call can be null, and it is never asked for then.
        unsafe { std::slice::from_raw_parts(self.slots.add(first).cast(), self.count - first) }
    }

    /// The first operands, to be released in the interpreter's order.
    #[inline]
    fn hold<const N: usize>(&self) -> Held<N> {
        Held(std::array::from_fn(|index| self.take_one(index).surrender()))
    }

    /// The first operands.
    #[inline]
    fn take<const N: usize>(&self) -> [Owned; N] {
        std::array::from_fn(|index| self.take_one(index))
    }

    #[inline]
    fn take_one(&self, index: usize) -> Owned {
        // SAFETY: as in `rest`.
        unsafe { self.slot(index).get().unwrap_unchecked() }.adopt()
    }

    /// Releases the operands of a display.
    fn release_items(&self) {
        (0..self.count).rev().for_each(|index| drop(self.take_one(index)));
    }

    /// Runs an infix operator or a subscript. If that succeeds, 3.14 releases from the left.
    #[inline(always)]
    fn binary(&self, operator: impl FnOnce(Object, Object) -> Option<Owned>) -> Outcome {
        let mut held = self.hold::<2>();
        let [left, right] = held.0;
        let result = operator(left, right);
        if cfg!(not(Py_3_15)) && result.is_some() {
            held.release_as([left, right]);
        }
        self.finish(result)
    }

    /// Runs `body`, which calls through C what the interpreter would run itself if `is_inlined`.
    #[inline(always)]
    fn refunding_entry<T>(&self, is_inlined: bool, body: impl FnOnce() -> T) -> T {
        self.thread.refunding(Toll::INTERPRETER.when(is_inlined), body)
    }

    /// Writes a callable, with its implicit argument if it has one.
    #[inline]
    fn put_callee(&self, callable: Owned, implicit: Option<Owned>) {
        let callable_is_lower = implicit.is_some() || cfg!(Py_3_13);
        self.put(usize::from(callable_is_lower), implicit);
        self.put(usize::from(!callable_is_lower), Some(callable));
    }

    #[inline]
    fn put(&self, index: usize, result: Option<Owned>) {
        self.slot(index).set(result.map(Owned::surrender));
    }

    /// Ends an operation with its one result, which is missing after an exception.
    #[inline]
    pub fn finish(&self, result: Option<Owned>) -> Outcome {
        self.put(0, Some(result.ok_or(Raised)?));
        Ok(())
    }
}

struct Held<const N: usize>([Object; N]);

impl<const N: usize> Held<N> {
    /// Has the same objects released in this order instead, whatever the version.
    #[inline(always)]
    fn release_as(&mut self, order: [Object; N]) {
        self.0.iter_mut().zip(in_release_order(&order)).for_each(|(held, &next)| *held = next);
    }
}

impl<const N: usize> Drop for Held<N> {
    #[inline]
    fn drop(&mut self) {
        release(&self.0);
    }
}

#[inline(always)]
fn release(operands: &[Object]) {
    in_release_order(operands).for_each(|operand| drop(operand.adopt()));
}

/// Releases a value.
#[inline]
pub fn discard(operands: Operands) -> Outcome {
    drop(operands.slot(0).get().map(Object::adopt));
    Ok(())
}

/// Calls with borrowed arguments. `keywords`, a constant of some code, names the last of them.
#[inline]
pub(crate) fn call_with(
    callable: Object,
    arguments: &[Object],
    keywords: Option<Object>,
) -> Option<Owned> {
    let positional = count_positional(arguments, keywords);
    // SAFETY: there are that many arguments, and one more for each keyword.
    unsafe { ffi::PyObject_Vectorcall(callable, arguments.as_ptr(), positional, keywords) }
}

#[inline]
fn count_positional(arguments: &[Object], keywords: Option<Object>) -> usize {
    arguments.len() - keywords.and_then(Object::items).map_or(0, <[_]>::len)
}

fn is_raising(class: Object) -> bool {
    ffi::PyErr_ExceptionMatches(class) != 0
}

#[cold]
fn complain(class: Object, message: &'static CStr) -> Raised {
    // SAFETY: the message ends in a zero.
    unsafe { ffi::PyErr_SetString(class, message.as_ptr()) };
    Raised
}

/// Raises a TypeError whose `format` has one `%s`, for the name of the culprit's type.
#[cold]
fn wrong_type(format: &'static CStr, culprit: Object) -> Raised {
    // SAFETY: the format takes one string.
    unsafe {
        ffi::PyErr_Format(ffi::PyExc_TypeError, format.as_ptr(), culprit.class().name().as_ptr())
    };
    Raised
}

/// Whether `iter` rejects an object outright.
fn is_never_iterable(object: Object) -> bool {
    object.class().0.tp_iter.get() == 0 && ffi::PySequence_Check(object) == 0
}
