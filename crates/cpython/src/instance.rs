//! Answers `isinstance` without running Python code. `None` means that this cannot be done.

use crate::mirror::{PyTupleObject, PyTypeObject};
use crate::object::Interned;
use crate::{Class, Object, ffi};

/// `isinstance(object, classes)`, for one class or a flat tuple of them.
#[inline]
pub fn is_instance(object: Object, classes: Object) -> Option<bool> {
    let single = [classes];
    let classes = classes.exactly::<PyTupleObject>().map_or(&single[..], |tuple| tuple.items());
    for &class in classes {
        if class == object.class().0.object() {
            return Some(true);
        }
        // Any other metaclass may define `__instancecheck__`.
        let class = Class(class.exactly::<PyTypeObject>()?);
        if ffi::PyType_IsSubtype(object.class(), class) != 0 {
            return Some(true);
        }
        reports_itself(object.class()).then_some(())?;
    }
    Some(false)
}

/// The versions of an object's type and of a class, and what `isinstance` says while they last.
pub fn lasting_answer(object: Object, classes: Object) -> Option<(u32, u32, bool)> {
    let class = Class(classes.exactly::<PyTypeObject>()?);
    // Asking gives each a version.
    (reports_itself(object.class()) & reports_itself(class)).then_some(())?;
    Some((object.class().version()?, class.version()?, is_instance(object, classes)?))
}

/// Whether an instance's `__class__` is sure to be this class.
fn reports_itself(class: Class) -> bool {
    static NAME: Interned = Interned::new(c"__class__");
    if !class.has(Class::IMMUTABLE) && !class.has_plain_names() {
        return false;
    }
    let [own, inherited] = [class, Class::object()].map(|it| ffi::_PyType_Lookup(it, NAME.get()));
    class.0.tp_getattro.get() == Class::object().0.tp_getattro.get() && own == inherited
}
