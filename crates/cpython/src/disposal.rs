//! Empties a frame that has finished.

use crate::{Frame, Object, in_release_order};

impl Frame {
    /// Releases what an unlinked frame holds. From 3.13 on it must have no frame object.
    #[inline(always)]
    pub(crate) fn clear(self) {
        #[cfg(not(Py_3_13))]
        if self.0.frame_obj.get().is_some() && self.bequeath() {
            return;
        }
        self.release_contents();
        self.0.code.get().release();
    }

    /// Releases all but its code.
    #[inline(always)]
    pub(crate) fn release_contents(self) {
        for slot in in_release_order(self.slots()) {
            slot.get().release();
        }
        drop(self.namespace().map(Object::adopt));
        self.0.function.get().release();
    }

    /// Lets go of the frame object. If that lives on, moves the frame into it and says so.
    #[cfg(not(Py_3_13))]
    #[cold]
    fn bequeath(self) -> bool {
        use std::mem::offset_of;
        use std::ptr::NonNull;

        use crate::mirror::{_PyInterpreterFrame, OWNED_BY_FRAME_OBJECT, PyFrameObject, Ref};
        use crate::{Owned, Thread, ffi};

        let Some(heir) = self.0.frame_obj.take() else { return false };
        let object = Object(Ref(heir.0.cast())).adopt();
        if object.0.ob_refcnt.get() == 1 {
            return false;
        }
        let caller = Thread::current().without_exception(|| ffi::PyFrame_GetBack(heir));
        heir.f_back.set(caller.map(Owned::surrender));

        let size = size_of::<_PyInterpreterFrame>() + size_of_val(self.slots());
        let storage: *mut u8 = heir.trailing(offset_of!(PyFrameObject, _f_frame_data));
        // SAFETY: a frame object is allocated with room for its frame.
        let moved = unsafe {
            storage.copy_from_nonoverlapping(self.0.trailing(0), size);
            Frame(Ref(NonNull::new_unchecked(storage.cast())))
        };
        moved.0.owner.set(OWNED_BY_FRAME_OBJECT as u8);
        moved.0.previous.set(None);
        heir.f_frame.set(moved);
        if ffi::PyObject_GC_IsTracked(*object) == 0 {
            // SAFETY: it is untracked, and whole again.
            unsafe { ffi::PyObject_GC_Track(*object) }
        }
        true
    }
}
