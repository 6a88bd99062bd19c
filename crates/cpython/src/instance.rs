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

/// Whether an instance's `__class__` is sure to be this class.
fn reports_itself(class: Class) -> bool {
    static NAME: Interned = Interned::new(c"__class__");
    let [own, inherited] = [class, Class::object()].map(|it| ffi::_PyType_Lookup(it, NAME.get()));
    class.0.tp_getattro.get() == Class::object().0.tp_getattro.get() && own == inherited
}
