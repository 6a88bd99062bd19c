//! Tells when a program or a debugger may have written to a running frame's locals.
//!
//! Before 3.13 that takes the dict which `locals()` leaves in the frame. Since then any holder of
//! the frame object can write straight into the slots.

use crate::{Frame, Owned};

/// The locals as they were before a call, if anything could reach them. Holding them keeps a new
/// value from taking an old one's address.
pub struct Exposure(Option<Box<[Option<Owned>]>>);

impl Frame {
    /// Whether its locals are open to writes that cannot be noticed.
    #[inline]
    pub fn is_exposed(self) -> bool {
        !cfg!(Py_3_13) && self.namespace().is_some() && self.code().is_function()
    }

    /// To be taken before native code calls out, with the locals in the frame. A callee's traceback
    /// gives the frame an object, which counts as a change unless the call `may_raise`.
    #[inline(always)]
    pub fn exposure(self, may_raise: bool) -> Exposure {
        Exposure((self.has_proxies() || (cfg!(Py_3_13) && may_raise)).then(|| self.copy_locals()))
    }

    /// Whether the locals may have been written since.
    #[inline(always)]
    pub fn may_have_changed(self, since: Exposure) -> bool {
        self.is_exposed() || (self.has_proxies() && self.differs(since))
    }

    #[inline(always)]
    fn has_proxies(self) -> bool {
        cfg!(Py_3_13) && self.0.frame_obj.get().is_some()
    }

    #[cold]
    fn copy_locals(self) -> Box<[Option<Owned>]> {
        self.locals().iter().map(|slot| Some(slot.get().object()?.retain())).collect()
    }

    #[cold]
    fn differs(self, since: Exposure) -> bool {
        let now = self.locals().iter().map(|slot| slot.get().object());
        now.ne(since.0.iter().flatten().map(|value| value.as_deref().copied()))
    }
}
