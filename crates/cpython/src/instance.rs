//! Answers `isinstance` without running Python code. `None` means that this cannot be done.

use crate::mirror::{PyTupleObject, PyTypeObject};
use crate::object::Interned;
use crate::{Class, Object, lookup};

/// `isinstance(object, classes)`, for one class or a flat tuple of them.
#[inline]
pub fn is_instance(object: Object, classes: Object) -> Option<bool> {
    let single = [classes];
    let classes = classes.exactly::<PyTupleObject>().map_or(&single[..], |tuple| tuple.items());
    let mut has_missed = false;
    for &class in classes {
        if class == object.class().0.object() {
            return Some(true);
        }
        let class = judged_as_usual(class)?;
        if object.class().lineage().contains(&class) {
            return Some(true);
        }
        (std::mem::replace(&mut has_missed, true) || reports_itself(object.class()))
            .then_some(())?;
    }
    Some(false)
}

/// The versions of an object's type and of a class, and what `isinstance` says while they last.
pub fn lasting_answer(object: Object, classes: Object) -> Option<(u32, u32, bool)> {
    let class = Class(classes.exactly::<PyTypeObject>()?);
    // Asking gives each a version.
    reports_itself(class);
    reports_itself(object.class()).then_some(())?;
    Some((object.class().version()?, class.version()?, is_instance(object, classes)?))
}

/// The object as a class, unless its metaclass has an `__instancecheck__` of its own.
#[inline(always)]
fn judged_as_usual(class: Object) -> Option<Class> {
    static CHECK: Interned = Interned::new(c"__instancecheck__");
    let (metaclass, usual) = (class.class(), Class::type_());
    let is_usual = metaclass == usual
        || (metaclass.has(Class::TYPE) && lookup::inherits(metaclass, usual, CHECK.get()));
    // SAFETY: its type says that it is one.
    is_usual.then(|| Class(unsafe { class.cast::<PyTypeObject>() }))
}

/// Whether an instance's `__class__` is sure to be this class.
#[inline]
fn reports_itself(class: Class) -> bool {
    static NAME: Interned = Interned::new(c"__class__");
    let name = NAME.get();
    match (lookup::find(class, name), lookup::find(Class::object(), name)) {
        (Some(own), Some(usual)) => own.follows_rules && own.inherited == usual.inherited,
        _ => false,
    }
}
