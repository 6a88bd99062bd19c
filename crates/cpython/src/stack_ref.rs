//! What a frame's slot holds.
//!
//! From 3.14 on, the lowest bit marks a reference that is not counted: null, an immortal object or
//! a borrowed one. The interpreter compares slots bit for bit, so it needs immortals marked. Native
//! code needs *plain* slots, which are zero or a counted reference.

use std::ptr::NonNull;

use crate::mirror::Ref;
use crate::{Object, Owned};

pub(crate) const UNCOUNTED: usize = cfg!(Py_3_14) as usize;
/// Both bits mark a small number, which is no object.
const NUMBER: usize = 3;

#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub(crate) struct StackRef(usize);

impl StackRef {
    /// In the interpreter's form.
    #[inline]
    pub(crate) fn new(value: Option<Owned>) -> Self {
        Self::plain(value.map(Owned::surrender)).marked()
    }

    /// Takes over a reference as it is.
    #[inline]
    pub(crate) fn plain(value: Option<Object>) -> Self {
        Self(value.map_or(0, Object::address) as usize)
    }

    /// An offset, as an exception handler is given it.
    pub(crate) fn offset(offset: u32) -> Self {
        if cfg!(Py_3_14) {
            Self((offset as usize) << 2 | NUMBER)
        } else {
            Self::new(Some(crate::allocate::int(offset.into())))
        }
    }

    /// The same reference in the interpreter's form.
    #[inline]
    pub(crate) fn marked(self) -> Self {
        let is_uncounted = UNCOUNTED != 0 && self.object().is_none_or(Object::is_immortal);
        Self(self.0 | usize::from(is_uncounted))
    }

    /// The same reference in plain form. It must not be a number.
    #[inline]
    pub(crate) fn counted(self) -> Self {
        if self.0 & UNCOUNTED == 0 {
            return self;
        }
        Self::plain(self.object().map(|object| object.retain().surrender()))
    }

    #[inline]
    pub(crate) fn number(self) -> Option<isize> {
        (UNCOUNTED != 0 && self.0 & NUMBER == NUMBER).then_some(self.0 as isize >> 2)
    }

    #[inline]
    pub(crate) fn object(self) -> Option<Object> {
        let pointer = NonNull::new((self.0 & !UNCOUNTED) as *mut _)?;
        self.number().is_none().then_some(Object(Ref(pointer)))
    }

    /// The object of a slot that is known to hold one.
    ///
    /// # Safety
    ///
    /// It must.
    #[inline]
    pub(crate) unsafe fn object_unchecked(self) -> Object {
        // SAFETY: as the caller says.
        Object(Ref(unsafe { NonNull::new_unchecked((self.0 & !UNCOUNTED) as *mut _) }))
    }

    /// Gives the reference up, in either form.
    #[inline]
    pub(crate) fn release(self) {
        if self.0 & UNCOUNTED == 0 {
            drop(self.object().map(Object::adopt));
        }
    }
}
