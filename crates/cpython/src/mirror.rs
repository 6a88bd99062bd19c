//! CPython's structs, with the fields of interest at the offsets that `layout/` finds.

// Not every version needs every part.
#![allow(dead_code, unused_imports, non_camel_case_types, non_snake_case)]

use std::cell::Cell;
use std::ffi::{c_char, c_int, c_ulong, c_void};
use std::mem::{MaybeUninit, offset_of};
use std::ops::Deref;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicI32, AtomicU8, AtomicUsize};

use crate::stack_ref::StackRef;
use crate::{Class, Code, Frame, Object, Owned, Thread};

/// A pointer to a struct that CPython owns.
#[repr(transparent)]
pub(crate) struct Ref<T>(pub(crate) NonNull<T>);

impl<T> Ref<T> {
    /// The array that starts `offset` bytes into the struct and runs past its end.
    #[inline]
    pub(crate) fn trailing<U>(self, offset: usize) -> *mut U {
        self.0.as_ptr().wrapping_byte_add(offset).cast()
    }

    #[inline]
    pub(crate) fn address(self) -> i64 {
        self.0.as_ptr() as i64
    }
}

impl<T> Clone for Ref<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Ref<T> {}

impl<T> PartialEq for Ref<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Deref for Ref<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: the target is alive by the crate's third rule, and what changes is in cells.
        unsafe { self.0.as_ref() }
    }
}

/// A field or an array element that holds a counted reference, or null.
pub(crate) type Slot = Cell<Option<Object>>;
pub(crate) type Visit = extern "C" fn(Object, *mut c_void) -> c_int;
pub(crate) type Unary = extern "C" fn(Object) -> Option<Owned>;
pub(crate) type Sender = extern "C" fn(Object, Object, &mut MaybeUninit<Option<Owned>>) -> c_int;
pub(crate) type Getter = extern "C" fn(Object, Option<Object>, Class) -> Option<Owned>;
pub(crate) type TraceFunction =
    extern "C" fn(*mut c_void, Ref<PyFrameObject>, c_int, Object) -> c_int;
/// For each kind of `sys.monitoring` event, a bit for each tool that wants it.
pub(crate) type Tools<const EVENTS: usize> = Cell<[u8; EVENTS]>;

include!(concat!(env!("OUT_DIR"), "/mirror.rs"));
