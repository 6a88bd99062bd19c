//! The interpreter's frames: their slots, their position and their disposal.

use std::ffi::c_int;
use std::mem::offset_of;
use std::ptr::NonNull;

use crate::mirror::{_PyInterpreterFrame, PyDictObject, PyFrameObject, Ref, Slot};
use crate::object::Exception;
use crate::{Code, Object, Owned, ffi};

const OWNED_BY_FRAME_OBJECT: u8 = 2;

/// An interpreter frame.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct Frame(pub(crate) Ref<_PyInterpreterFrame>);

/// How the interpreter goes on with a frame that it is handed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Continuation {
    /// With the instruction at this offset.
    At(u32),
    /// By raising the exception that is set, at the frame's position.
    Raise,
}

impl Frame {
    /// The code that it runs.
    #[inline]
    pub fn code(self) -> Code {
        self.0.f_code
    }

    /// Its globals.
    #[inline]
    pub fn globals(self) -> Object {
        self.0.f_globals
    }

    /// Its builtins.
    #[inline]
    pub fn builtins(self) -> Object {
        self.0.f_builtins
    }

    /// The mapping of a module or class body, or the dict that `locals()` made for a function.
    #[inline]
    pub fn namespace(self) -> Option<Object> {
        self.0.f_locals.get()
    }

    /// Whether its globals and builtins are exact dicts.
    #[inline]
    pub fn has_plain_scopes(self) -> bool {
        self.globals().is::<PyDictObject>() && self.builtins().is::<PyDictObject>()
    }

    /// The instruction in progress, unless none has begun.
    #[inline]
    pub fn offset(self) -> Option<u32> {
        let bytes = self.0.prev_instr.get().addr().checked_sub(self.code().position(0).addr())?;
        Some((bytes / size_of::<u16>()) as u32)
    }

    /// Says which instruction is in progress.
    pub fn set_offset(self, offset: u32) {
        self.0.prev_instr.set(self.code().position(offset));
    }

    /// A slot of the operand stack, counted from the bottom, while the frame is stopped.
    pub fn operand(self, index: usize) -> Option<Object> {
        self.slots().get(self.code().local_count() as usize + index)?.get()
    }

    /// Moves `count` results out from the bottom of the operand stack.
    pub fn take_results(self, count: usize) -> Vec<Option<Owned>> {
        let results = &self.capacity()[self.code().local_count() as usize..][..count];
        results.iter().map(|slot| slot.take().map(Object::adopt)).collect()
    }

    /// Overwrites the locals without releasing what they held.
    pub fn overwrite_locals(self, values: impl IntoIterator<Item = Option<Owned>>) {
        let locals = &self.capacity()[..self.code().local_count() as usize];
        locals.iter().zip(values).for_each(|(slot, value)| slot.set(value.map(Owned::surrender)));
    }

    /// Overwrites the operand stack without releasing what it held.
    pub fn overwrite_stack(self, values: impl IntoIterator<Item = Option<Owned>>) {
        let mut top = self.code().local_count() as usize;
        for value in values {
            self.capacity()[top].set(value.map(Owned::surrender));
            top += 1;
        }
        self.0.stacktop.set(top as c_int);
    }

    /// Every slot that the frame has room for.
    #[inline]
    pub(crate) fn capacity<'a>(self) -> &'a [Slot] {
        let length = self.code().local_count() + self.code().0.co_stacksize;
        // SAFETY: that is the size that frames are made with.
        unsafe { std::slice::from_raw_parts(self.first_slot(), length as usize) }
    }

    /// The slots in use. The interpreter hides them while it runs the frame.
    #[inline]
    fn slots<'a>(self) -> &'a [Slot] {
        let length = self.0.stacktop.get().max(0) as usize;
        // SAFETY: the top of the stack is within the frame.
        unsafe { std::slice::from_raw_parts(self.first_slot(), length) }
    }

    #[inline]
    pub(crate) fn first_slot(self) -> *mut Slot {
        self.0.trailing(offset_of!(_PyInterpreterFrame, localsplus))
    }

    /// Releases what a finished and unlinked frame holds, or leaves it to its frame object.
    #[inline(always)]
    pub(crate) fn clear(self) {
        if self.0.frame_obj.get().is_some() && self.bequeath() {
            return;
        }
        for slot in self.slots() {
            drop(slot.get().map(Object::adopt));
        }
        drop(self.namespace().map(Object::adopt));
        drop(self.0.f_func.adopt());
        drop(self.code().0.object().adopt());
    }

    /// Lets go of the frame object. If that lives on, moves the frame into it and says so.
    #[cold]
    fn bequeath(self) -> bool {
        let Some(heir) = self.0.frame_obj.take() else { return false };
        let object = Object(Ref(heir.0.cast())).adopt();
        if object.0.ob_refcnt.get() == 1 {
            return false;
        }
        let exception = Exception::take();
        heir.f_back.set(ffi::PyFrame_GetBack(heir).map(Owned::surrender));
        exception.restore();

        let size = size_of::<_PyInterpreterFrame>() + size_of_val(self.slots());
        let storage: *mut u8 = heir.trailing(offset_of!(PyFrameObject, _f_frame_data));
        // SAFETY: a frame object is allocated with room for its frame.
        let moved = unsafe {
            storage.copy_from_nonoverlapping(self.0.trailing(0), size);
            Frame(Ref(NonNull::new_unchecked(storage.cast())))
        };
        moved.0.owner.set(OWNED_BY_FRAME_OBJECT);
        moved.0.previous.set(None);
        heir.f_frame.set(moved);
        if ffi::PyObject_GC_IsTracked(*object) == 0 {
            // SAFETY: it is untracked, and whole again.
            unsafe { ffi::PyObject_GC_Track(*object) }
        }
        true
    }
}
