//! Calls. Like the interpreter, they serve the eval breaker after a callee that is written in C.

use super::{Operands, Outcome, builtin, count_positional, release, unpacking};
use crate::mirror::{PyFunctionObject, PyMethodObject, PyTypeObject};
use crate::{Frame, Object, Owned, Thread, breaker, ffi};

/// Lets a callee borrow the slot before its arguments.
const SPARE_SLOT: usize = 1 << (usize::BITS - 1);

/// The `vectorcall` of a function that no tool has given another.
#[cfg(Py_3_12)]
static PLAIN_CALL: crate::GilBound<std::cell::Cell<usize>> =
    crate::GilBound::new(std::cell::Cell::new(0));

/// Finds what not every version exports, and says whether it did.
#[cfg(Py_3_12)]
pub(crate) fn learn_plain_call() -> bool {
    let learn = || {
        let frame = Thread::current().frame()?;
        let function = ffi::PyFunction_New(frame.code(), frame.globals())?;
        PLAIN_CALL.set(function.exactly::<PyFunctionObject>()?.vectorcall.get());
        Some(())
    };
    learn().ok_or_else(|| ffi::PyErr_Clear()).is_ok()
}

/// Whether the interpreter would run a callable's code itself.
#[inline(always)]
pub(super) fn is_python(callable: Object) -> bool {
    #[cfg(Py_3_12)]
    return callable
        .exactly::<PyFunctionObject>()
        .is_some_and(|it| it.vectorcall.get() == PLAIN_CALL.get());
    #[cfg(not(Py_3_12))]
    return callable.is::<PyFunctionObject>();
}

impl Operands {
    /// Moves a callee's null beneath its callable, where the arguments do not need the room.
    #[inline]
    fn sink_null(&self) {
        if cfg!(Py_3_13) && self.slot(1).get().is_none() {
            self.slot(1).set(self.slot(0).take());
        }
    }

    /// Spreads a bound method over the first two operands. Gives the index of the callable.
    #[inline]
    fn find_callable(&self) -> usize {
        self.sink_null();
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
        is_python(self.rest(self.find_callable())[0])
    }

    /// Moves the operands of a call into a new frame, if the callee is a Python function that they
    /// fit. Otherwise they can still go to [`call`]. `keywords` names the last arguments.
    #[inline(always)]
    pub fn push_frame(&self, keywords: Option<Object>) -> Option<Frame> {
        let (callable, arguments) = self.rest(self.find_callable()).split_first()?;
        self.push_call(*callable, arguments, keywords)
    }

    /// On success the frame has taken over the references to the callable and the arguments.
    #[inline(always)]
    pub(super) fn push_call(
        &self,
        callable: Object,
        arguments: &[Object],
        keywords: Option<Object>,
    ) -> Option<Frame> {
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
    pub(super) fn finish_call(&self, result: Option<Owned>, polls: bool) -> Outcome {
        if polls && result.is_some() && breaker::is_set(self.thread) {
            breaker::serve(self.thread)?;
        }
        self.finish(result)
    }
}

/// `callee, arguments -> result`. `keywords` names the last arguments.
#[inline(always)]
pub fn call(operands: Operands, keywords: Option<Object>) -> Outcome {
    let held = operands.rest(operands.find_callable());
    let (callable, arguments) = (held[0], held[1..].as_ptr());
    let positional = count_positional(&held[1..], keywords) | SPARE_SLOT;
    let polls = !callable.is::<PyFunctionObject>();
    let direct = keywords.is_none().then(|| builtin::call(operands.thread, callable, &held[1..]));
    let result = direct.flatten().unwrap_or_else(|| {
        // From 3.13 on the interpreter runs an `__init__` itself, which also saves the class's call.
        let is_inlined = cfg!(Py_3_13) && callable.is::<PyTypeObject>();
        let units = if is_inlined { Thread::INTERPRETER_DEPTH + 1 } else { 0 };
        // SAFETY: the arguments follow the callable, and the compiler gave the keywords.
        operands.thread.refunding(units, || unsafe {
            ffi::PyObject_Vectorcall(callable, arguments, positional, keywords)
        })
    });
    release(held);
    operands.finish_call(result, polls)
}

/// `callee, positional, [keywords or null] -> result`
pub fn call_unpacked(operands: Operands) -> Outcome {
    operands.sink_null();
    let (callable, positional) = (operands.take_one(1), operands.take_one(2));
    let keywords =
        (operands.count == 4).then(|| operands.slot(3).get()).flatten().map(Object::adopt);
    let keywords = keywords.map(|it| unpacking::keywords(*callable, it)).transpose()?;
    let positional = unpacking::positional(*callable, positional)?;
    // SAFETY: they are a tuple and a dict.
    let result = operands.as_inlined(|| unsafe {
        ffi::PyObject_Call(*callable, *positional, keywords.as_deref().copied())
    });
    if cfg!(Py_3_14) {
        drop((keywords, positional, callable));
    } else {
        drop((callable, positional, keywords));
    }
    operands.finish_call(result, true)
}

/// `callable, dict, mapping ->`, for `**`.
pub fn merge_keywords(operands: Operands) -> Outcome {
    let [callable, dict, mapping] = operands.take();
    unpacking::merge(*callable, *dict, *mapping)
}
