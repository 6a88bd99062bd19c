//! Calls. Like the interpreter, they serve the eval breaker after a callee that is written in C.

use smallvec::SmallVec;

use super::special::{Runner, share};
use super::{Operands, Outcome, builtin, count_positional, release, unpacking};
use crate::mirror::{PyASCIIObject, PyFunctionObject, PyMethodObject};
use crate::{Frame, Object, Owned, breaker, ffi};

/// The `vectorcall` of a function that no tool has given another.
#[cfg(Py_3_12)]
pub(crate) static PLAIN_CALL: crate::GilBound<std::cell::Cell<usize>> =
    crate::GilBound::new(std::cell::Cell::new(0));

/// Finds what not every version exports, and says whether it did.
#[cfg(Py_3_12)]
pub(crate) fn learn_plain_call() -> bool {
    let learn = || {
        let frame = crate::Thread::current().frame()?;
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
    pub(super) fn find_callable(&self) -> usize {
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

    /// Likewise for a call without keywords, if they fit one for one.
    #[inline(always)]
    pub fn push_plain_frame(&self) -> Option<Frame> {
        let (&callable, arguments) = self.rest(self.find_callable()).split_first()?;
        self.thread.push_frame(callable.exactly().filter(|_| is_python(callable))?, arguments)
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
        let frame = self.thread.push_bound_frame(function, arguments, keywords)?;
        release(arguments);
        Some(frame)
    }

    #[inline]
    pub(super) fn finish_call(&self, result: Option<Owned>, polls: bool) -> Outcome {
        if polls && result.is_some() && breaker::is_set(self.thread) && !self.enters_context() {
            breaker::serve(self.thread)?;
        }
        self.finish(result)
    }

    /// From 3.15 on, no signal comes between an `__enter__` and the block that ends in `__exit__`.
    #[cold]
    fn enters_context(&self) -> bool {
        #[cfg(Py_3_15)]
        return self.frame.offset().is_some_and(|offset| {
            let before = self.frame.code().with_instructions(|code| code[2 * offset as usize - 2]);
            usize::from(before) == crate::mirror::SPECIAL_OPCODE
        });
        #[cfg(not(Py_3_15))]
        return false;
    }
}

/// `callee, arguments -> result`. `keywords` names the last arguments.
#[inline(always)]
pub fn call(operands: Operands, keywords: Option<Object>) -> Outcome {
    let held = operands.rest(operands.find_callable());
    let (callable, arguments) = (held[0], &held[1..]);
    if let Some(result) = builtin::call(operands.thread, callable, arguments, keywords) {
        release(arguments);
        release(&held[..1]);
        return operands.finish_call(result, true);
    }
    if is_python(callable) {
        let result =
            operands.refunding_entry(true, || call_stealing(callable, arguments, keywords));
        release(&held[..1]);
        return operands.finish(result);
    }
    let positional = count_positional(arguments, keywords) | ffi::SPARE_SLOT;
    // SAFETY: the arguments follow the callable, and the compiler gave the keywords.
    let result =
        unsafe { ffi::PyObject_Vectorcall(callable, arguments.as_ptr(), positional, keywords) };
    release(held);
    operands.finish_call(result, true)
}

/// Calls a Python function so that its frame has the only references to the arguments, as in a call
/// by the interpreter. If they do not fit, CPython then frees them in its own order.
#[cold]
fn call_stealing(
    function: Object,
    arguments: &[Object],
    keywords: Option<Object>,
) -> Option<Owned> {
    /// From 3.14 on, a call with more allocates before it counts them, which can fail.
    const ON_THE_STACK: usize = 8;
    #[cfg(not(Py_3_12))]
    let call = ffi::_PyFunction_Vectorcall;
    #[cfg(Py_3_12)]
    let call = ffi::PyObject_Vectorcall;
    if cfg!(Py_3_14) && arguments.len() > ON_THE_STACK {
        let result = super::call_with(function, arguments, keywords);
        release(arguments);
        return result;
    }
    // SAFETY: this is CPython's own call of a function, which starts by counting each argument.
    unsafe {
        arguments.iter().for_each(|argument| argument.uncount());
        call(function, arguments.as_ptr(), count_positional(arguments, keywords), keywords)
    }
}

/// `callee, positional, [keywords or null] -> result`
pub fn call_unpacked(operands: Operands, run: impl Runner) -> Outcome {
    operands.sink_null();
    let (callable, iterable) = (operands.take_one(1), operands.take_one(2));
    let keywords =
        (operands.count == 4).then(|| operands.slot(3).get()).flatten().map(Object::adopt);
    let keywords = keywords.map(|it| unpacking::keywords(*callable, it)).transpose()?;
    let positional = unpacking::positional(*callable, *iterable)?;
    drop(iterable);
    let frame = push_unpacked(&operands, *callable, *positional, keywords.as_deref().copied());
    let result = match frame {
        // From 3.12 on the interpreter runs such a frame itself, which alone holds the arguments.
        Some(frame) if cfg!(Py_3_12) => {
            drop((callable, positional, keywords));
            return operands.finish(run(frame));
        }
        Some(frame) => run(frame),
        // SAFETY: they are a tuple and a dict.
        None => operands.refunding_entry(is_python(*callable), || unsafe {
            ffi::PyObject_Call(*callable, *positional, keywords.as_deref().copied())
        }),
    };
    if cfg!(Py_3_14) {
        drop((keywords, positional, callable));
    } else {
        drop((callable, positional, keywords));
    }
    operands.finish_call(result, true)
}

/// A frame with references of its own, if the callee is a Python function that the arguments fit.
fn push_unpacked(
    operands: &Operands,
    callable: Object,
    positional: Object,
    keywords: Option<Object>,
) -> Option<Frame> {
    let function = callable.exactly().filter(|_| is_python(callable))?;
    let mut arguments = SmallVec::<[Object; 8]>::from_slice(positional.items()?);
    let mut names = SmallVec::<[Object; 4]>::new();
    let (mut place, mut name, mut value) = (0, None, None);
    while keywords.is_some_and(|it| ffi::PyDict_Next(it, &mut place, &mut name, &mut value) != 0) {
        names.push(name.filter(|it| it.is::<PyASCIIObject>())?);
        arguments.extend(value);
    }
    let frame = operands.thread.push_bound_frame(function, &arguments, &names)?;
    share(&[callable]);
    Some(frame)
}

/// `callable, dict, mapping ->`, for `**`.
pub fn merge_keywords(operands: Operands) -> Outcome {
    let [callable, dict, mapping] = operands.take();
    unpacking::merge(*callable, *dict, *mapping)
}
