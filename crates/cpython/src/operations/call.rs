//! Calls. Like the interpreter, they serve the eval breaker after a callee that is written in C.

use std::ffi::{CStr, c_int};

use super::{Operands, Outcome, builtin, is_never_iterable, is_raising};
use crate::mirror::{PyDictObject, PyFunctionObject, PyMethodObject, PyTupleObject};
use crate::object::Exception;
use crate::{Frame, Object, Owned, Raised, breaker, ffi};

/// Lets a callee borrow the slot before its arguments.
const SPARE_SLOT: usize = 1 << (usize::BITS - 1);
const REJECT_DUPLICATES: c_int = 2;

impl Operands {
    /// Spreads a bound method over the first two operands. Gives the index of the callable.
    #[inline]
    fn find_callable(&self) -> usize {
        if self.slot(0).get().is_some() {
            return 0;
        }
        let Some(method) = self.rest(1)[0].exactly::<PyMethodObject>() else { return 1 };
        self.put(0, Some(method.im_func.retain()));
        self.put(1, Some(method.im_self.retain()));
        drop(method.object().adopt());
        0
    }

    /// Whether these are the operands of a call to a Python function.
    #[inline(always)]
    pub fn calls_python(&self) -> bool {
        self.rest(self.find_callable())[0].is::<PyFunctionObject>()
    }

    /// Moves the operands of a call into a new frame, if the callee is a Python function that they
    /// fit. Otherwise they can still go to [`call`]. `keywords` names the last arguments.
    #[inline(always)]
    pub fn push_frame(&self, keywords: Option<Object>) -> Option<Frame> {
        let (callable, arguments) = self.rest(self.find_callable()).split_first()?;
        let function = callable.exactly()?;
        if keywords.is_none()
            && let Some(frame) = self.thread.push_frame(function, arguments)
        {
            return Some(frame);
        }
        let keywords = keywords.and_then(Object::items).unwrap_or_default();
        self.thread.push_bound_frame(function, arguments, keywords)
    }

    #[inline]
    fn finish_call(&self, result: Option<Owned>, polls: bool) -> Outcome {
        if polls && result.is_some() && breaker::is_set() {
            breaker::serve_natively(self.thread)?;
        }
        self.finish(result)
    }
}

/// `method or null, self or callable, arguments -> result`. `keywords` names the last arguments.
#[inline(always)]
pub fn call(operands: Operands, keywords: Option<Object>) -> Outcome {
    let held = operands.rest(operands.find_callable());
    let (callable, arguments) = (held[0], held[1..].as_ptr());
    let keyword_count = keywords.and_then(Object::items).map_or(0, <[_]>::len);
    let positional = (held.len() - 1 - keyword_count) | SPARE_SLOT;
    let polls = !callable.is::<PyFunctionObject>();
    let direct = keywords.is_none().then(|| builtin::call(operands.thread, callable, &held[1..]));
    let result = direct.flatten().unwrap_or_else(|| {
        // SAFETY: the arguments follow the callable, and the compiler gave the keywords.
        unsafe { ffi::PyObject_Vectorcall(callable, arguments, positional, keywords) }
    });
    held.iter().for_each(|operand| drop(operand.adopt()));
    operands.finish_call(result, polls)
}

/// `null, callable, positional, [keywords] -> result`
pub fn call_unpacked(operands: Operands) -> Outcome {
    let (callable, positional) = (operands.take_one(1), operands.take_one(2));
    let keywords = (operands.count == 4).then(|| operands.take_one(3));
    let keywords = keywords.map(|mapping| keyword_dict(*callable, mapping)).transpose()?;
    let positional = positional_tuple(*callable, positional)?;
    // SAFETY: they are a tuple and a dict.
    let result =
        unsafe { ffi::PyObject_Call(*callable, *positional, keywords.as_deref().copied()) };
    drop((callable, positional, keywords));
    operands.finish_call(result, true)
}

/// `callable, dict, mapping ->`, for `**`.
pub fn merge_keywords(operands: Operands) -> Outcome {
    let [callable, dict, mapping] = operands.take();
    merge(*callable, *dict, *mapping)
}

fn positional_tuple(callable: Object, iterable: Owned) -> Result<Owned, Raised> {
    if iterable.is::<PyTupleObject>() {
        return Ok(iterable);
    }
    if is_never_iterable(*iterable) {
        let format = c"%U argument after * must be an iterable, not %.200s";
        return Err(wrong_argument(format, callable, *iterable));
    }
    ffi::PySequence_Tuple(*iterable).ok_or(Raised)
}

fn keyword_dict(callable: Object, mapping: Owned) -> Result<Owned, Raised> {
    if mapping.is::<PyDictObject>() {
        return Ok(mapping);
    }
    let dict = ffi::PyDict_New().ok_or(Raised)?;
    merge(callable, *dict, *mapping).map(|()| dict)
}

fn merge(callable: Object, dict: Object, mapping: Object) -> Outcome {
    if ffi::_PyDict_MergeEx(dict, mapping, REJECT_DUPLICATES) == 0 {
        return Ok(());
    }
    if is_raising(ffi::PyExc_AttributeError) {
        ffi::PyErr_Clear();
        wrong_argument(c"%U argument after ** must be a mapping, not %.200s", callable, mapping);
    } else if is_raising(ffi::PyExc_KeyError) {
        // The merge reports a duplicate as a bare tuple. A mapping's own KeyError passes through.
        let exception = Exception::take();
        let arguments = exception.value().and_then(Object::exactly::<PyTupleObject>);
        match arguments.map(|tuple| tuple.items()) {
            Some(&[keyword]) => duplicate_keyword(callable, keyword),
            _ => exception.restore(),
        }
    }
    Err(Raised)
}

fn duplicate_keyword(callable: Object, keyword: Object) {
    let format = c"%U got multiple values for keyword argument '%S'";
    if let Some(name) = ffi::_PyObject_FunctionStr(callable) {
        // SAFETY: the format takes a string object and any object.
        unsafe { ffi::PyErr_Format(ffi::PyExc_TypeError, format.as_ptr(), *name, keyword) };
    }
}

/// `format` takes the callable's name, then the name of the argument's type.
fn wrong_argument(format: &'static CStr, callable: Object, argument: Object) -> Raised {
    if let Some(name) = ffi::_PyObject_FunctionStr(callable) {
        let class = argument.class().name().as_ptr();
        // SAFETY: the format takes a string object and a string.
        unsafe { ffi::PyErr_Format(ffi::PyExc_TypeError, format.as_ptr(), *name, class) };
    }
    Raised
}
