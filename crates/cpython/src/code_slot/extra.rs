//! Data that lives and dies with a code object, kept among that object's extras.

use std::cell::Cell;
use std::ffi::c_void;
use std::marker::PhantomData;
use std::mem::offset_of;
use std::ptr::NonNull;

use crate::mirror::{CodeExtra, Ref};
use crate::{Code, GilBound, ffi};

/// Gives code that has no extras just `count` of them. CPython would make one for every tool, and
/// then call each tool's destructor for code that it has never seen.
fn make_extras(code: Code, count: usize) -> Option<()> {
    if code.0.co_extra.get().is_none() {
        let size = offset_of!(CodeExtra, extras) + count * size_of::<*mut c_void>();
        let extra = Ref::<CodeExtra>(NonNull::new(ffi::PyMem_Calloc(1, size).cast())?);
        extra.size.set(count);
        code.0.co_extra.set(Some(extra));
    }
    Some(())
}

/// Room for a `T` in every code object. The `T` is dropped when the code object dies.
pub struct CodeSlot<T> {
    index: GilBound<Cell<usize>>,
    contents: PhantomData<fn() -> T>,
}

impl<T> CodeSlot<T> {
    const UNCLAIMED: usize = usize::MAX;

    /// A slot that is claimed when it is first filled.
    pub const fn unclaimed() -> Self {
        Self { index: GilBound::new(Cell::new(Self::UNCLAIMED)), contents: PhantomData }
    }

    /// What a code object has in the slot. It is good for as long as the code object is.
    #[inline]
    pub fn get<'a>(&self, code: Code) -> Option<&'a T> {
        let index = self.index.get();
        let extra = code.0.co_extra.get().filter(|extra| index < extra.size.get())?;
        let extras: *mut *const T = extra.trailing(offset_of!(CodeExtra, extras));
        // SAFETY: the index is in range, and only `fill` stores there.
        unsafe { extras.add(index).read().as_ref() }
    }

    /// Fills an empty slot, unless CPython has no room.
    pub fn fill<'a>(&self, code: Code, value: T) -> Option<&'a T> {
        extern "C" fn free<T>(extra: *mut c_void) {
            if !extra.is_null() {
                // SAFETY: `fill` boxed it, and CPython frees each extra once.
                drop(unsafe { Box::from_raw(extra.cast::<T>()) });
            }
        }
        if self.index.get() == Self::UNCLAIMED {
            self.index.set(ffi::PyUnstable_Eval_RequestCodeExtraIndex(free::<T>).try_into().ok()?);
        }
        make_extras(code, self.index.get() + 1)?;
        let extra = Box::into_raw(Box::new(value)).cast();
        // SAFETY: the index was claimed with the function that frees this.
        if unsafe { ffi::PyUnstable_Code_SetExtra(code, self.index.get(), extra) } < 0 {
            ffi::PyErr_Clear();
            free::<T>(extra);
        }
        self.get(code)
    }
}
