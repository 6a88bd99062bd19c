//! Iteration and unpacking.

use std::ffi::c_int;

use super::{Operands, Outcome, is_never_iterable, is_raising, wrong_type};
use crate::mirror::{PyGenObject, PyListObject};
use crate::{Control, Interpreter, Object, Owned, Raised, ffi};

/// `iterable -> iterator`
#[inline]
pub fn get_iterator(operands: Operands) -> Outcome {
    let [iterable] = operands.take();
    operands.finish(ffi::PyObject_GetIter(*iterable))
}

/// `iterator -> item or null`
#[inline]
pub fn next(operands: Operands) -> Outcome {
    let [iterator] = operands.take();
    let Some(advance) = iterator.class().0.tp_iternext.get() else {
        return Err(wrong_type(c"'%.200s' object is not an iterator", *iterator));
    };
    let item = operands.refunding_entry(iterator.is::<PyGenObject>(), || advance(*iterator));
    if item.is_none() && operands.thread.is_raising() {
        if !is_raising(ffi::PyExc_StopIteration) {
            return Err(Raised);
        }
        Interpreter::report_stop(operands.thread, operands.frame);
        ffi::PyErr_Clear();
    }
    operands.put(0, item);
    Ok(())
}

/// `sequence -> items`, the first item last.
#[inline]
pub fn unpack(operands: Operands, count: usize) -> Outcome {
    let [sequence] = operands.take();
    let Some(items) = sequence.items().filter(|items| items.len() == count) else {
        return unpack_iterable(&operands, *sequence, count);
    };
    for (index, item) in items.iter().rev().enumerate() {
        operands.put(index, Some(item.retain()));
    }
    Ok(())
}

/// How many targets stand before and after a starred one.
#[derive(Clone, Copy)]
#[repr(C)]
#[allow(missing_docs)]
pub struct Targets {
    pub leading: u32,
    pub trailing: u32,
}

impl Targets {
    /// The word in which a C function is passed them.
    pub fn word(self) -> i64 {
        i64::from(self.trailing) << 32 | i64::from(self.leading)
    }
}

/// `iterable -> items`, the first item last. The starred target's item is a list.
pub fn unpack_starred(operands: Operands, targets: Targets) -> Outcome {
    let (leading, trailing) = (targets.leading as usize, targets.trailing as usize);
    let [iterable] = operands.take();
    let iterator = start_unpacking(*iterable)?;
    let mut found = 0;
    // SAFETY: `iter` gives only iterators.
    for item in std::iter::from_fn(|| unsafe { ffi::PyIter_Next(*iterator) }).take(leading) {
        operands.put(leading + trailing - found, Some(item));
        found += 1;
    }
    let rest = (found == leading).then(|| ffi::PySequence_List(*iterator)).flatten();
    let items = rest.as_ref().and_then(|it| it.items()).unwrap_or_default();
    if let Some(list) = rest.as_ref().and_then(|it| it.exactly::<PyListObject>())
        && let Some(kept) = items.len().checked_sub(trailing)
    {
        for (index, item) in items[kept..].iter().rev().enumerate() {
            operands.put(index, Some(item.adopt()));
        }
        list.ob_size.set(kept as isize);
        operands.put(trailing, rest);
        return Ok(());
    }
    if !operands.thread.is_raising() {
        let format = c"not enough values to unpack (expected at least %zu, got %zu)".as_ptr();
        // SAFETY: the format takes two sizes.
        unsafe {
            ffi::PyErr_Format(
                ffi::PyExc_ValueError,
                format,
                leading + trailing,
                found + items.len(),
            )
        };
    }
    drop(rest);
    (0..found).rev().for_each(|index| drop(operands.take_one(leading + trailing - index)));
    Err(Raised)
}

fn start_unpacking(iterable: Object) -> Result<Owned, Raised> {
    ffi::PyObject_GetIter(iterable).ok_or_else(|| {
        if is_raising(ffi::PyExc_TypeError) && is_never_iterable(iterable) {
            wrong_type(c"cannot unpack non-iterable %.200s object", iterable);
        }
        Raised
    })
}

fn unpack_iterable(operands: &Operands, iterable: Object, count: usize) -> Outcome {
    let iterator = start_unpacking(iterable)?;
    // SAFETY: `iter` gives only iterators.
    let mut items = std::iter::from_fn(|| unsafe { ffi::PyIter_Next(*iterator) });
    let mut found = 0;
    for item in items.by_ref().take(count) {
        found += 1;
        operands.put(count - found, Some(item));
    }
    let complaint = if found < count {
        Some(c"not enough values to unpack (expected %d, got %d)")
    } else {
        items.next().map(|_| c"too many values to unpack (expected %d)")
    };
    #[cfg(Py_3_14)]
    let (complaint, found_in_all) = match complaint.and(size_if_built_in(iterable)) {
        Some(size) if size > count => {
            (Some(c"too many values to unpack (expected %d, got %d)"), size)
        }
        _ => (complaint, found),
    };
    #[cfg(not(Py_3_14))]
    let found_in_all = found;
    if !operands.thread.is_raising() {
        let Some(format) = complaint else { return Ok(()) };
        // SAFETY: neither format takes more than two ints.
        unsafe {
            ffi::PyErr_Format(
                ffi::PyExc_ValueError,
                format.as_ptr(),
                count as c_int,
                found_in_all as c_int,
            )
        };
    }
    (count - found..count).for_each(|index| drop(operands.take_one(index)));
    Err(Raised)
}

#[cfg(Py_3_14)]
fn size_if_built_in(iterable: Object) -> Option<usize> {
    let is_built_in = iterable.items().is_some() || iterable.class() == crate::Class::dict();
    is_built_in.then(|| ffi::PyObject_Size(iterable) as usize)
}
