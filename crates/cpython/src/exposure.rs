//! Tells when a program or a debugger may have written to a running frame's locals.
//!
//! Before 3.13 that takes the dict which `locals()` leaves in the frame. Since then any holder of
//! the frame object can write straight into the slots.

use smallvec::SmallVec;

use crate::mirror::PyFunctionObject;
use crate::{Class, Frame, Object, Owned};

type Locals = SmallVec<[Option<Sighting>; 8]>;

/// What a slot held. An object that it alone held may die, and another take its address.
struct Sighting {
    identity: (Object, Class),
    /// Prevents that, where native code could know more than the class. It would put off a finalizer.
    _hold: Option<Owned>,
}

impl Sighting {
    fn of(object: Object) -> Self {
        let class = object.class();
        let is_mutable = (class.has(Class::HEAP) && !class.has(Class::IMMUTABLE))
            || [Class::list(), Class::dict(), Class::set(), Class::generator()].contains(&class);
        Self { identity: (object, class), _hold: (!is_mutable).then(|| object.retain()) }
    }
}

/// The locals as they were before a call, if anything could reach them.
#[derive(Default)]
pub struct Exposure([Option<Box<Locals>>; cfg!(Py_3_13) as usize]);

impl Frame {
    /// Whether its locals are open to writes that cannot be noticed.
    #[inline]
    pub fn is_exposed(self) -> bool {
        !cfg!(Py_3_13) && self.namespace().is_some() && self.code().is_function()
    }

    /// For the frame of an inlined call: whether anything has looked at it, or replaced its
    /// function's code, after which only the interpreter can end it. A generator's frame is its own
    /// either way, so there only writes matter.
    #[inline(always)]
    pub fn is_disturbed(self) -> bool {
        if self.code().is_resumable() {
            return self.is_exposed() || self.has_proxies();
        }
        // SAFETY: such a frame was pushed for a function.
        let function =
            unsafe { self.0.function.get().object_unchecked().cast::<PyFunctionObject>() };
        self.0.frame_obj.get().is_some()
            | self.namespace().is_some()
            | (function.func_code.get() != self.code())
    }

    /// To be called before native code calls out, with the locals in the frame. A callee's traceback
    /// gives the frame an object, which counts as a change unless the call `may_raise`.
    #[inline(always)]
    pub fn note_exposure(self, exposure: &mut Exposure, may_raise: bool) {
        if self.has_proxies() || (cfg!(Py_3_13) && may_raise) {
            self.copy_locals(exposure);
        }
    }

    /// Whether the locals may have been written since.
    #[inline(always)]
    pub fn may_have_changed(self, since: &Exposure) -> bool {
        self.is_exposed() || (self.has_proxies() && self.differs(since))
    }

    #[inline(always)]
    fn has_proxies(self) -> bool {
        cfg!(Py_3_13) && self.0.frame_obj.get().is_some()
    }

    #[cold]
    fn copy_locals(self, exposure: &mut Exposure) {
        let copy = || self.locals().iter().map(|slot| slot.get().object().map(Sighting::of));
        exposure.0.fill_with(|| Some(Box::new(copy().collect())));
    }

    #[cold]
    fn differs(self, since: &Exposure) -> bool {
        since.0.iter().flatten().next().is_none_or(|before| {
            let mut pairs = self.locals().iter().zip(&**before);
            pairs.any(|(slot, before)| {
                slot.get().object().map(|it| (it, it.class()))
                    != before.as_ref().map(|it| it.identity)
            })
        })
    }
}
