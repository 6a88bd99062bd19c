//! `raise`, and the steps into and out of a handler that can run Python code.

use std::ffi::CStr;

use super::{Operands, Outcome, complain};
use crate::object::Exception;
use crate::unwinding::{Origin, is_exception_class};
use crate::{Class, Control, Interpreter, Object, Owned, Raised, ffi};

/// `exception, [cause] ->`. It always leaves an exception in flight, which is not counted a failure.
pub fn raise(operands: Operands) -> Outcome {
    let cause = (operands.count == 2).then(|| operands.take_one(1));
    let raised = operands.take_one(0);
    let class = if is_exception_class(*raised) { *raised } else { raised.class().0.object() };
    let class = class.retain();
    let attempt = || {
        let exception = instantiate(*raised, c"exceptions must derive from BaseException", true)?;
        if let Some(cause) = cause.as_deref().copied() {
            let complaint = c"exception causes must derive from BaseException";
            let cause =
                (cause != Object::none()).then(|| instantiate(cause, complaint, cfg!(Py_3_13)));
            // SAFETY: it is an exception, and takes any cause.
            unsafe { ffi::PyException_SetCause(*exception, cause.transpose()?) };
        }
        Ok::<_, Raised>(exception)
    };
    if let Ok(exception) = attempt() {
        ffi::PyErr_SetObject(*class, *exception);
    }
    Ok(())
}

/// Before 3.13 a cause's class is trusted to make an exception.
fn instantiate(
    raised: Object,
    complaint: &'static CStr,
    is_checked: bool,
) -> Result<Owned, Raised> {
    if raised.class().has(Class::EXCEPTION) {
        return Ok(raised.retain());
    }
    if !is_exception_class(raised) {
        return Err(complain(ffi::PyExc_TypeError, complaint));
    }
    let instance = ffi::PyObject_CallNoArgs(raised).ok_or(Raised)?;
    if instance.class().has(Class::EXCEPTION) || !is_checked {
        return Ok(instance);
    }
    let format = c"calling %R should have returned an instance of BaseException, not %R";
    // SAFETY: the format takes two objects.
    unsafe { ffi::PyErr_Format(ffi::PyExc_TypeError, format.as_ptr(), raised, instance.class()) };
    Err(Raised)
}

/// `what the handler drops from the stack -> [origin], exception`, for the exception in flight.
pub fn catch(operands: Operands, results: usize) -> Outcome {
    (0..operands.count).rev().for_each(|index| drop(operands.slot(index).get().map(Object::adopt)));
    Interpreter::report_handling(operands.thread, operands.frame);
    let exception = Exception::take().into_instance();
    if results == 2 {
        operands.put(0, Some(Origin::of(operands.frame)));
    }
    operands.put(results - 1, exception);
    Ok(())
}

/// `previous ->`
pub fn leave_handler(operands: Operands) -> Outcome {
    let previous = Some(operands.take_one(0)).filter(|it| !cfg!(Py_3_13) || **it != Object::none());
    let ended = operands.thread.0.exc_info.get().exc_value.replace(previous.map(Owned::surrender));
    drop(ended.map(Object::adopt));
    Ok(())
}
