//! Attributes, items and context managers.

use super::{Operands, Outcome, wrong_type};
use crate::dict::Dict;
use crate::mirror::PyListObject;
use crate::object::{Interned, status};
use crate::{Object, Owned, Raised, ffi};

/// `owner -> value`
#[inline]
pub fn load_attribute(operands: Operands, name: Object) -> Outcome {
    let [owner] = operands.take();
    operands.finish(ffi::PyObject_GetAttr(*owner, name))
}

/// `value, owner ->`
#[inline]
pub fn store_attribute(operands: Operands, name: Object) -> Outcome {
    let held = operands.take::<2>();
    status(ffi::PyObject_SetAttr(*held[1], name, Some(*held[0])))
}

/// `owner ->`
pub fn delete_attribute(operands: Operands, name: Object) -> Outcome {
    let [owner] = operands.take();
    status(ffi::PyObject_SetAttr(*owner, name, None))
}

/// `owner -> method, owner` or `owner -> null, callable`
#[inline]
pub fn load_method(operands: Operands, name: Object) -> Outcome {
    let [owner] = operands.take();
    let mut found = None;
    let is_unbound = ffi::_PyObject_GetMethod(*owner, name, &mut found) != 0;
    let found = found.ok_or(Raised)?;
    let (method, next) = if is_unbound { (Some(found), owner) } else { (None, found) };
    operands.put(0, method);
    operands.put(1, Some(next));
    Ok(())
}

/// `container, key -> value`
#[inline]
pub fn load_item(operands: Operands) -> Outcome {
    let held = operands.take::<2>();
    let (container, key) = (*held[0], *held[1]);
    let quick = match container.items() {
        Some(items) => key.as_int().and_then(|index| items.get(index as usize).copied()),
        None => Dict::new(container).and_then(|dict| dict.lookup(key)?),
    };
    operands.finish(quick.map(Object::retain).or_else(|| ffi::PyObject_GetItem(container, key)))
}

/// `value, container, key ->`
#[inline]
pub fn store_item(operands: Operands) -> Outcome {
    let held = operands.take::<3>();
    let (value, container, key) = (*held[0], *held[1], *held[2]);
    if let Some(list) = container.exactly::<PyListObject>()
        && let Some(index) = key.as_int()
        && (0..list.ob_size.get() as i64).contains(&index)
    {
        let slot = list.ob_item.get().wrapping_add(index as usize);
        // SAFETY: the index is in range.
        drop(unsafe { slot.replace(value.retain().surrender()) }.adopt());
        return Ok(());
    }
    status(ffi::PyObject_SetItem(container, key, value))
}

/// `container, key ->`
pub fn delete_item(operands: Operands) -> Outcome {
    let held = operands.take::<2>();
    status(ffi::PyObject_DelItem(*held[0], *held[1]))
}

/// `manager -> exit method, value`
pub fn enter_context(operands: Operands) -> Outcome {
    static ENTER: Interned = Interned::new(c"__enter__");
    static EXIT: Interned = Interned::new(c"__exit__");
    let [manager] = operands.take();
    let special = |name: &Interned, complaint| -> Result<Owned, Raised> {
        ffi::_PyObject_LookupSpecial(*manager, name.get()).ok_or_else(|| {
            if operands.thread.is_raising() { Raised } else { wrong_type(complaint, *manager) }
        })
    };
    let enter = special(&ENTER, c"'%.200s' object does not support the context manager protocol")?;
    let exit = special(
        &EXIT,
        c"'%.200s' object does not support the context manager protocol (missed __exit__ method)",
    )?;
    drop(manager);
    let value = ffi::PyObject_CallNoArgs(*enter);
    drop(enter);
    operands.put(1, Some(value.ok_or(Raised)?));
    operands.finish(Some(exit))
}
