//! A thread's account with the recursion limits.
//!
//! Every version counts frames. 3.11 counts C code that may recurse as a frame, 3.12 and 3.13 count
//! it against a second limit, and later versions look at the machine stack instead. Where native
//! code takes another way than the interpreter, it settles the difference here.

use std::ops::Add;

use crate::Thread;

/// Whether C code has a count of its own.
const COUNTS_C: bool = cfg!(all(Py_3_12, not(Py_3_14)));

/// What a call counts against the limits, besides the callee's frame.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct Toll(pub u8);

impl Toll {
    pub(crate) const FREE: Self = Self(0);
    pub(crate) const FRAME: Self = Self(1);
    const C_UNIT: Self = Self(if COUNTS_C { 1 << 4 } else { 0 });
    /// For C code that may recurse.
    pub(crate) const C_CALL: Self = if cfg!(Py_3_12) { Self::C_UNIT } else { Self::FRAME };
    /// For entering the interpreter from C.
    pub(crate) const INTERPRETER: Self = Self(2 * Self::C_UNIT.0);

    /// This if `is_due`, and otherwise nothing.
    #[inline(always)]
    pub(crate) fn when(self, is_due: bool) -> Self {
        if is_due { self } else { Self::FREE }
    }

    #[inline(always)]
    fn frames(self) -> i32 {
        (self.0 & 0xf).into()
    }

    #[inline(always)]
    fn c_units(self) -> i32 {
        (self.0 >> 4).into()
    }
}

impl Add for Toll {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Thread {
    /// How many more calls both limits are sure to allow.
    #[inline]
    pub fn remaining_depth(self) -> i32 {
        let dearest = (Toll::C_CALL + Toll::INTERPRETER).c_units();
        let frames = self.0.recursion_remaining.get();
        self.c_units_left().map_or(frames, |units| frames.min(units / dearest))
    }

    /// Whether little is left of the C limit, where there is one.
    #[cfg(Py_3_12)]
    #[inline]
    pub(crate) fn is_near_c_limit(self) -> bool {
        self.c_units_left().is_some_and(|units| units < 400)
    }

    /// The limits are not checked.
    #[inline(always)]
    pub(crate) fn pay(self, toll: Toll) {
        self.credit(-toll.frames(), -toll.c_units());
    }

    /// Gives back what a call has paid.
    #[inline(always)]
    pub fn refund(self, toll: Toll) {
        self.credit(toll.frames(), toll.c_units());
    }

    /// Runs `body`, for which the interpreter would have paid this much more.
    #[inline(always)]
    pub(crate) fn paying<T>(self, toll: Toll, body: impl FnOnce() -> T) -> T {
        self.pay(toll);
        let result = body();
        self.refund(toll);
        result
    }

    /// Runs `body`, for which the interpreter would have paid this much less.
    #[inline(always)]
    pub(crate) fn refunding<T>(self, toll: Toll, body: impl FnOnce() -> T) -> T {
        self.refund(toll);
        let result = body();
        self.pay(toll);
        result
    }

    /// Runs `body` as if nothing had been counted yet.
    pub(crate) fn at_depth_zero<T>(self, body: impl FnOnce() -> T) -> T {
        let frames = self.0.recursion_limit.get() - self.0.recursion_remaining.get();
        let units = self.c_units_left().map_or(0, |left| self.c_limit().unwrap_or(left) - left);
        self.credit(frames, units);
        let result = body();
        self.credit(-frames, -units);
        result
    }

    /// Patch releases change it, and only a new thread's state shows it.
    fn c_limit(self) -> Option<i32> {
        let fresh = crate::ffi::PyThreadState_New(self.0.interp)?;
        let limit = fresh.c_units_left();
        // SAFETY: it has never run, and nothing else refers to it.
        unsafe {
            crate::ffi::PyThreadState_Clear(fresh);
            crate::ffi::PyThreadState_Delete(fresh);
        }
        limit
    }

    #[inline(always)]
    fn c_units_left(self) -> Option<i32> {
        #[cfg(all(Py_3_12, not(Py_3_14)))]
        return Some(self.0.c_recursion_remaining.get());
        #[cfg(any(not(Py_3_12), Py_3_14))]
        return None;
    }

    #[inline(always)]
    pub(crate) fn credit(self, frames: i32, _c_units: i32) {
        self.0.recursion_remaining.update(|left| left + frames);
        #[cfg(all(Py_3_12, not(Py_3_14)))]
        self.0.c_recursion_remaining.update(|left| left + _c_units);
    }
}
