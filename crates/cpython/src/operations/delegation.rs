//! `yield from`, `await` and `async for`.

use std::ffi::CStr;

use super::{Operands, Outcome, call_with, complain, is_raising, wrong_type};
use crate::mirror::{PyAsyncMethods, Unary};
use crate::object::{Interned, answer, status};
use crate::{Class, Control, Interpreter, Object, Owned, Raised, ffi};

/// `iterable -> iterator`, for `yield from`.
pub fn get_delegate(operands: Operands) -> Outcome {
    let [iterable] = operands.take();
    if iterable.class() != Class::coroutine() {
        return operands.finish(ffi::PyObject_GetIter(*iterable));
    }
    if operands.frame.code().is_awaitable() {
        return operands.finish(Some(iterable));
    }
    let complaint = c"cannot 'yield from' a coroutine object in a non-coroutine generator";
    Err(complain(ffi::PyExc_TypeError, complaint))
}

/// `receiver, value -> reply, flag`. The flag is null if the receiver has returned.
pub fn send(operands: Operands) -> Outcome {
    let [receiver, value] = operands.take();
    let mut reply = None;
    let is_generator = [Class::generator(), Class::coroutine()].contains(&receiver.class());
    let has_yielded = if is_generator || cfg!(any(not(Py_3_12), Py_3_15)) {
        answer(
            operands
                .refunding_entry(is_generator, || ffi::PyIter_Send(*receiver, *value, &mut reply)),
        )?
    } else {
        send_to_other(&operands, *receiver, *value, &mut reply)?
    };
    operands.put(1, has_yielded.then(|| Object::true_object().retain()));
    operands.finish(reply)
}

/// As `PyIter_Send`, except that tools hear of the StopIteration, as they do from 3.12 to 3.14.
fn send_to_other(
    operands: &Operands,
    receiver: Object,
    value: Object,
    reply: &mut Option<Owned>,
) -> Result<bool, Raised> {
    static SEND: Interned = Interned::new(c"send");
    let is_step = value == Object::none() && ffi::PyIter_Check(receiver) != 0;
    *reply = match receiver.class().0.tp_iternext.get().filter(|_| is_step) {
        Some(advance) => advance(receiver),
        None => {
            call_with(*ffi::PyObject_GetAttr(receiver, SEND.get()).ok_or(Raised)?, &[value], None)
        }
    };
    if reply.is_some() {
        return Ok(true);
    }
    if operands.thread.is_raising() && is_raising(ffi::PyExc_StopIteration) {
        Interpreter::report_stop(operands.thread, operands.frame);
    }
    status(ffi::_PyGen_FetchStopIterationValue(reply)).map(|()| false)
}

/// `value -> awaitable`. `source` is 1 for a value from `__aenter__`, and 2 from `__aexit__`.
pub fn get_awaitable(operands: Operands, source: usize) -> Outcome {
    const COMPLAINTS: [Option<&CStr>; 3] = [
        None,
        Some(c"'async with' received an object from __aenter__ that does not implement __await__: %.100s"),
        Some(c"'async with' received an object from __aexit__ that does not implement __await__: %.100s"),
    ];
    static AWAITED: Interned = Interned::new(c"cr_await");
    let [value] = operands.take();
    let Some(iterator) = awaitable_iterator(*value) else {
        let complaint = COMPLAINTS.get(source).copied().flatten();
        let complaint = complaint.filter(|_| method(*value, |it| it.am_await.get()).is_none());
        return Err(complaint.map_or(Raised, |complaint| wrong_type(complaint, *value)));
    };
    drop(value);
    if iterator.class() == Class::coroutine()
        && *ffi::PyObject_GetAttr(*iterator, AWAITED.get()).ok_or(Raised)? != Object::none()
    {
        drop(iterator);
        return Err(complain(ffi::PyExc_RuntimeError, c"coroutine is being awaited already"));
    }
    operands.finish(Some(iterator))
}

#[cfg(Py_3_13)]
use ffi::_PyCoro_GetAwaitableIter as awaitable_iterator;

#[cfg(not(Py_3_13))]
fn awaitable_iterator(value: Object) -> Option<crate::Owned> {
    use crate::generator::is_coroutine;

    if is_coroutine(value) {
        return Some(value.retain());
    }
    let Some(start) = method(value, |it| it.am_await.get()) else {
        wrong_type(c"object %.100s can't be used in 'await' expression", value);
        return None;
    };
    let iterator = start(value)?;
    if is_coroutine(*iterator) {
        complain(ffi::PyExc_TypeError, c"__await__() returned a coroutine");
    } else if ffi::PyIter_Check(*iterator) == 0 {
        wrong_type(c"__await__() returned non-iterator of type '%.100s'", *iterator);
    } else {
        return Some(iterator);
    }
    None
}

fn method(object: Object, pick: fn(&PyAsyncMethods) -> Option<Unary>) -> Option<Unary> {
    pick(&*object.class().0.tp_as_async.get()?)
}

/// `iterable -> iterator`, for `async for`.
pub fn get_async_iterator(operands: Operands) -> Outcome {
    let [iterable] = operands.take();
    let start = method(*iterable, |it| it.am_aiter.get()).ok_or_else(|| {
        wrong_type(c"'async for' requires an object with __aiter__ method, got %.100s", *iterable)
    })?;
    let iterator = start(*iterable).ok_or(Raised)?;
    drop(iterable);
    if method(*iterator, |it| it.am_anext.get()).is_none() {
        let complaint = c"'async for' received an object from __aiter__ that does not implement __anext__: %.100s";
        return Err(wrong_type(complaint, *iterator));
    }
    operands.finish(Some(iterator))
}

/// `iterator -> awaitable`
pub fn async_next(operands: Operands) -> Outcome {
    let [iterator] = operands.take();
    let advance = method(*iterator, |it| it.am_anext.get()).ok_or_else(|| {
        wrong_type(c"'async for' requires an iterator with __anext__ method, got %.100s", *iterator)
    })?;
    let next = advance(*iterator).ok_or(Raised)?;
    let complain = || {
        let format = c"'async for' received an invalid object from __anext__: %.100s".as_ptr();
        // SAFETY: the format takes one string.
        unsafe {
            ffi::_PyErr_FormatFromCause(ffi::PyExc_TypeError, format, next.class().name().as_ptr())
        }
    };
    operands.finish(awaitable_iterator(*next).or_else(complain))
}

/// `iterator, exception ->`, for an exception that is known to end the loop.
pub fn end_async_for(operands: Operands) -> Outcome {
    let mut held = operands.hold::<2>();
    if !cfg!(Py_3_12) {
        held.0.reverse();
    }
    Ok(())
}

/// `value -> wrapper`, which tells an asynchronous generator's `yield` from its `await`.
pub fn wrap_async_yield(operands: Operands) -> Outcome {
    let [value] = operands.take();
    #[cfg(Py_3_13)]
    let wrapper = {
        let intrinsic = &ffi::_PyIntrinsics_UnaryFunctions[crate::mirror::ASYNC_WRAP_INTRINSIC];
        (intrinsic.function)(operands.thread, *value)
    };
    #[cfg(not(Py_3_13))]
    // SAFETY: a wrapper is laid out as a cell, and is whole once it has its value.
    let wrapper = unsafe {
        ffi::_PyObject_GC_New(Class::async_wrapper()).inspect(|wrapper| {
            wrapper.cast::<crate::mirror::PyCellObject>().ob_ref.set(Some(value.surrender()));
            ffi::PyObject_GC_Track(**wrapper);
        })
    };
    operands.finish(wrapper)
}
