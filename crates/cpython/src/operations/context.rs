//! Context managers.

use super::{Operands, Outcome, wrong_type};
use crate::object::Interned;
use crate::{Owned, Raised, ffi};

/// `manager -> exit method, value`
pub fn enter(operands: Operands) -> Outcome {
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

/// `manager -> callee`, for `__enter__`, `__exit__`, `__aenter__` or `__aexit__` by its index.
pub fn load_special(operands: Operands, index: usize) -> Outcome {
    #[cfg(Py_3_14)]
    {
        let ([manager], method) = (operands.take(), &ffi::_Py_SpecialMethods[index]);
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
