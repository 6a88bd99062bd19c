//! Function definitions.

use super::{Operands, Outcome};
use crate::mirror::{PyFunctionObject, Slot};
use crate::{Code, Object, Owned, ffi};

/// How many kinds of part can be set.
pub const PARTS: u8 = if cfg!(Py_3_14) { 5 } else { 4 };

pub(crate) fn parts(function: &PyFunctionObject) -> [&Slot; PARTS as usize] {
    [
        &function.func_defaults,
        &function.func_kwdefaults,
        &function.func_annotations,
        &function.func_closure,
        #[cfg(Py_3_14)]
        &function.func_annotate,
    ]
}

/// `[defaults], [keyword defaults], [annotations], [closure], code -> function`.
/// The low bits of `present` say which of the first four there are.
pub fn make(operands: Operands, present: u8) -> Outcome {
    let function = new(operands.rest(0), operands.frame.globals(), present);
    operands.release_items();
    operands.finish(function)
}

pub(crate) fn new(operands: &[Object], globals: Object, present: u8) -> Option<Owned> {
    let code = operands.last().and_then(|&code| Code::new(code));
    let code = code.expect("a definition's last operand is its code");
    let function = ffi::PyFunction_New(code, globals);
    if let Some(new) = function.as_ref().and_then(|it| it.exactly::<PyFunctionObject>()) {
        let given = parts(&new).into_iter().enumerate().filter(|(bit, _)| present >> bit & 1 != 0);
        for ((_, part), value) in given.zip(operands) {
            part.set(Some(value.retain().surrender()));
        }
        // The interpreter specializes calls only to a function that has a version.
        #[cfg(Py_3_12)]
        new.func_version.set(code.0.co_version.get());
    }
    function
}

/// `part, function -> function`, for a function that has just been made.
pub fn set_part(operands: Operands, index: usize) -> Outcome {
    let [part, function] = operands.take();
    let new = function.exactly::<PyFunctionObject>().expect("a definition makes a function");
    #[cfg(all(Py_3_14, not(Py_3_15)))]
    if index == usize::from(PARTS - 1) && crate::is_at_least(14, 5) {
        name_after(*function, *part)?;
    }
    parts(&new)[index].set(Some(part.surrender()));
    operands.finish(Some(function))
}

/// Names the function that computes annotations after their owner. From 3.15 on the compiler does.
#[cfg(all(Py_3_14, not(Py_3_15)))]
fn name_after(owner: Object, annotator: Object) -> Outcome {
    use crate::Raised;
    use crate::object::{Interned, status};

    static NAME: Interned = Interned::new(c"__qualname__");
    let prefix = ffi::PyObject_GetAttr(owner, NAME.get()).ok_or(Raised)?;
    // SAFETY: the format takes one string, which a function's name is.
    let name = unsafe { ffi::PyUnicode_FromFormat(c"%U.__annotate__".as_ptr(), *prefix) };
    status(ffi::PyObject_SetAttr(annotator, NAME.get(), Some(*name.ok_or(Raised)?)))
}
