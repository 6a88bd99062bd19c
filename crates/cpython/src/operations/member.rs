//! Attributes and items.

use super::special::{self, Runner};
use super::{Operands, Outcome, call_with};
use crate::dict::Dict;
use crate::mirror::{PyListObject, PyLongObject, PyTypeObject};
use crate::object::status;
use crate::{Class, Object, Owned, Raised, ffi};

/// `owner -> value`
#[inline]
pub fn load_attribute(operands: Operands, name: Object, run: impl Runner) -> Outcome {
    let [owner] = operands.take();
    if let Some((method, count)) = special::getter(owner.class(), name) {
        let arguments = [*owner, name];
        special::share(&arguments[..count]);
        // From 3.12 on the interpreter runs the getter itself, which alone holds the owner.
        let _outliving = Some(owner).filter(|_| !cfg!(Py_3_12));
        return operands.finish(operands.call_special(method, &arguments[..count], None, run));
    }
    operands.finish(ffi::PyObject_GetAttr(*owner, name))
}

/// `value, owner ->`
#[inline]
pub fn store_attribute(operands: Operands, name: Object) -> Outcome {
    let held = operands.hold::<2>();
    status(ffi::PyObject_SetAttr(held.0[1], name, Some(held.0[0])))
}

/// `owner ->`
pub fn delete_attribute(operands: Operands, name: Object) -> Outcome {
    let [owner] = operands.take();
    status(ffi::PyObject_SetAttr(*owner, name, None))
}

/// `owner -> callee`
#[inline]
pub fn load_method(operands: Operands, name: Object) -> Outcome {
    let [owner] = operands.take();
    let mut found = None;
    let is_unbound = ffi::_PyObject_GetMethod(*owner, name, &mut found) != 0;
    operands.put_callee(found.ok_or(Raised)?, is_unbound.then_some(owner));
    Ok(())
}

/// `super, class, self -> value`, or a callee if `IS_METHOD`. `EXPLICIT` says whether the source
/// passes the class and `self`.
pub fn load_super<const EXPLICIT: bool, const IS_METHOD: bool>(
    operands: Operands,
    name: Object,
) -> Outcome {
    let held = operands.hold::<3>();
    let [callable, class, receiver] = held.0;
    let class = class.exactly::<PyTypeObject>().filter(|_| callable == Class::super_().0.object());
    #[cfg_attr(not(Py_3_13), allow(unused_mut))]
    let mut is_unbound = 0;
    let value = match class {
        #[cfg(Py_3_13)]
        Some(class) => {
            let getter = |class: Class| class.0.tp_getattro.get();
            let may_stay_unbound = IS_METHOD && getter(receiver.class()) == getter(Class::object());
            ffi::_PySuper_Lookup(
                Class(class),
                receiver,
                name,
                may_stay_unbound.then_some(&mut is_unbound),
            )
        }
        // The call would make an unbound proxy of it.
        #[cfg(not(Py_3_13))]
        Some(class)
            if receiver == Object::none()
                && !receiver.class().lineage().contains(&Class(class)) =>
        {
            let complaint = c"super(type, obj): obj must be an instance or subtype of type";
            return Err(super::complain(ffi::PyExc_TypeError, complaint));
        }
        _ => {
            let count = if EXPLICIT || class.is_some() { 2 } else { 0 };
            let proxy = call_with(callable, &held.0[1..][..count], None);
            ffi::PyObject_GetAttr(*proxy.ok_or(Raised)?, name)
        }
    };
    if !IS_METHOD {
        return operands.finish(value);
    }
    operands.put_callee(value.ok_or(Raised)?, (is_unbound != 0).then(|| receiver.retain()));
    Ok(())
}

/// `container, key -> value`
#[inline]
pub fn load_item(operands: Operands, run: impl Runner) -> Outcome {
    let method = special::find(operands.rest(0)[0].class(), &special::GET_ITEM);
    if let Some(method) = method.filter(|&it| special::takes(it, 2)) {
        return operands.finish(operands.call_special(method, operands.rest(0), None, run));
    }
    operands.binary(|container, key| {
        let quick = match container.items() {
            Some(items) => key.as_int().and_then(|index| items.get(index as usize).copied()),
            None => Dict::new(container).and_then(|dict| dict.lookup(key)?),
        };
        quick.map(Object::retain).or_else(|| ffi::PyObject_GetItem(container, key))
    })
}

/// `value, container, key ->`
#[inline]
pub fn store_item(operands: Operands, run: impl Runner) -> Outcome {
    let mut held = operands.hold::<3>();
    let [value, container, key] = held.0;
    // The interpreter's specialized stores release their container last.
    if stores_as_dict(container.class())
        || (container.is::<PyListObject>() && key.is::<PyLongObject>())
    {
        held.release_as([key, value, container]);
    }
    if let Some(list) = container.exactly::<PyListObject>()
        && let Some(index) = key.as_int()
        && (0..list.ob_size.get() as i64).contains(&index)
    {
        let slot = list.ob_item.get().wrapping_add(index as usize);
        // SAFETY: the index is in range.
        drop(unsafe { slot.replace(value.retain().surrender()) }.adopt());
        return Ok(());
    }
    match special::find(container.class(), &special::SET_ITEM) {
        Some(method) => operands
            .call_special(
                method,
                special::share(&[container, key, value]),
                None,
                operands.paying_entry(true, run),
            )
            .map(drop)
            .ok_or(Raised),
        None => status(ffi::PyObject_SetItem(container, key, value)),
    }
}

/// From 3.15 on the interpreter's store into a dict serves the subclasses that inherit it too.
#[inline]
fn stores_as_dict(class: Class) -> bool {
    let method = |class| ffi::_PyType_Lookup(class, special::SET_ITEM.get());
    class == Class::dict() || (cfg!(Py_3_15) && method(class) == method(Class::dict()))
}

/// `container, key ->`
pub fn delete_item(operands: Operands) -> Outcome {
    let held = operands.hold::<2>();
    status(ffi::PyObject_DelItem(held.0[0], held.0[1]))
}

/// `container, start, stop -> value`
pub fn load_slice(operands: Operands) -> Outcome {
    if cfg!(Py_3_15) {
        let held = operands.hold::<3>();
        let slice = ffi::PySlice_New(held.0[1], held.0[2], Object::none()).ok_or(Raised)?;
        return operands.finish(ffi::PyObject_GetItem(held.0[0], *slice));
    }
    let container = operands.take_one(0);
    let slice = slice_at(&operands, 1)?;
    operands.finish(ffi::PyObject_GetItem(*container, *slice))
}

/// `value, container, start, stop ->`
pub fn store_slice(operands: Operands) -> Outcome {
    let held = operands.hold::<2>();
    let slice = slice_at(&operands, 2)?;
    status(ffi::PyObject_SetItem(held.0[1], *slice, held.0[0]))
}

fn slice_at(operands: &Operands, first: usize) -> Result<Owned, Raised> {
    let [start, stop] = [first, first + 1].map(|index| operands.take_one(index));
    ffi::PySlice_New(*start, *stop, Object::none()).ok_or(Raised)
}
