//! Context managers.

use std::ffi::CStr;

use super::{Operands, Outcome, call_with, wrong_type};
use crate::object::Interned;
use crate::{Object, Owned, Raised, ffi};

/// Each method of a context manager, with the complaint about a manager that lacks it.
type Protocol = [(Interned, &'static CStr); 2];

/// `manager -> exit method, value`
pub fn enter(operands: Operands) -> Outcome {
    static PROTOCOL: Protocol = [
        (Interned::new(c"__enter__"), c"'%.200s' object does not support the context manager protocol"),
        (Interned::new(c"__exit__"), c"'%.200s' object does not support the context manager protocol (missed __exit__ method)"),
    ];
    enter_by(operands, &PROTOCOL)
}

/// `manager -> exit method, awaitable`
pub fn enter_async(operands: Operands) -> Outcome {
    static PROTOCOL: Protocol = [
        (Interned::new(c"__aenter__"), c"'%.200s' object does not support the asynchronous context manager protocol"),
        (Interned::new(c"__aexit__"), c"'%.200s' object does not support the asynchronous context manager protocol (missed __aexit__ method)"),
    ];
    enter_by(operands, &PROTOCOL)
}

fn enter_by(operands: Operands, [enter, exit]: &Protocol) -> Outcome {
    let [manager] = operands.take();
    let special = |&(ref name, complaint): &(Interned, _)| -> Result<Owned, Raised> {
        ffi::_PyObject_LookupSpecial(*manager, name.get()).ok_or_else(|| {
            if operands.thread.is_raising() { Raised } else { wrong_type(complaint, *manager) }
        })
    };
    let (enter, exit) = (special(enter)?, special(exit)?);
    drop(manager);
    let value = ffi::PyObject_CallNoArgs(*enter);
    drop(enter);
    operands.put(1, Some(value.ok_or(Raised)?));
    operands.finish(Some(exit))
}

/// `exit method, [its implicit argument or null], exception -> result`
pub fn exit(operands: Operands) -> Outcome {
    let (method, exception) = (operands.take_one(0), operands.take_one(operands.count - 1));
    let implicit = operands.slot(1).get().filter(|_| operands.count == 3).map(Object::adopt);
    // SAFETY: it is an exception.
    let traceback = unsafe { ffi::PyException_GetTraceback(*exception) };
    let [first, last] =
        [&implicit, &traceback].map(|it| it.as_deref().copied().unwrap_or(Object::none()));
    let arguments = [first, exception.class().0.object(), *exception, last];
    operands.finish(call_with(*method, &arguments[usize::from(implicit.is_none())..], None))
}

/// `manager -> callee`, for `__enter__`, `__exit__`, `__aenter__` or `__aexit__` by its index.
pub fn load_special(operands: Operands, index: usize) -> Outcome {
    #[cfg(Py_3_14)]
    {
        let ([manager], method) = (operands.take(), &ffi::_Py_SpecialMethods[index]);
        let found = ffi::_PyType_Lookup(manager.class(), method.name);
        if let Some(unbound) = found.filter(|it| it.class().has(crate::Class::METHOD_DESCRIPTOR)) {
            operands.put_callee(unbound.retain(), Some(manager));
            return Ok(());
        }
        if let Some(bound) = ffi::_PyObject_LookupSpecial(*manager, method.name) {
            operands.put_callee(bound, None);
            return Ok(());
        }
        if !operands.thread.is_raising() {
            let can_suggest = ffi::_PyEval_SpecialMethodCanSuggest(*manager, index as _) != 0;
            let format = if can_suggest { method.suggestion } else { method.complaint };
            // SAFETY: both formats take one object.
            unsafe { ffi::PyErr_Format(ffi::PyExc_TypeError, format, *manager) };
        }
        Err(Raised)
    }
    #[cfg(not(Py_3_14))]
    unreachable!("this Python has no special method {index} to load for {} operand", operands.count)
}
