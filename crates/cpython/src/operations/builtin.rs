//! Calls the C function of a built-in directly, as the interpreter's specialized calls do.

use std::ffi::c_int;
use std::mem::transmute;

use super::count_positional;
use crate::mirror::{PyCFunctionObject, PyMethodDef, PyMethodDescrObject, Ref};
use crate::{Class, Object, Owned, Thread, Toll, ffi};

const KEYWORDS: c_int = 0x2;
const NO_ARGUMENTS: c_int = 0x4;
const ONE_ARGUMENT: c_int = 0x8;
const FAST: c_int = 0x80;
const FAST_WITH_KEYWORDS: c_int = FAST | KEYWORDS;
/// The flags that say how a function takes its arguments.
const CONVENTION: c_int = 0x28F;

type Single = extern "C" fn(Option<Object>, Option<Object>) -> Option<Owned>;
type Fast = extern "C" fn(Option<Object>, *const Object, usize) -> Option<Owned>;
type FastWithKeywords =
    extern "C" fn(Option<Object>, *const Object, usize, Option<Object>) -> Option<Owned>;

/// A built-in's definition, its receiver and its other arguments.
pub(crate) type Parts<'a> = (Ref<PyMethodDef>, Option<Object>, &'a [Object]);

/// Takes a call apart, if it is of a built-in function, or of a method that is sure to suit its receiver.
#[inline(always)]
pub(crate) fn parts(callable: Object, arguments: &[Object]) -> Option<Parts<'_>> {
    if let Some(function) = callable.exactly::<PyCFunctionObject>() {
        return Some((function.m_ml, function.m_self, arguments));
    }
    let descriptor = callable.exactly::<PyMethodDescrObject>()?;
    let (&receiver, rest) = arguments.split_first()?;
    let (class, owner) = (receiver.class(), descriptor.d_type);
    (class == owner || class.lineage().contains(&owner)).then_some((
        descriptor.d_method,
        Some(receiver),
        rest,
    ))
}

/// Whether a function of no argument, or of one, is given another number.
#[inline(always)]
pub(crate) fn is_miscounted((definition, _, arguments): Parts<'_>) -> bool {
    match definition.ml_flags & CONVENTION {
        NO_ARGUMENTS => !arguments.is_empty(),
        ONE_ARGUMENT => arguments.len() != 1,
        _ => false,
    }
}

/// Calls the C function, if it takes its arguments as they are. No depth is counted.
#[inline(always)]
pub(crate) fn call_directly(
    (definition, receiver, arguments): Parts<'_>,
    keywords: Option<Object>,
) -> Option<Option<Owned>> {
    // A static method has its class in the place of a receiver, and must not be given it.
    const STATIC: c_int = 0x20;
    let (function, first) = (definition.ml_meth, arguments.as_ptr());
    let count = count_positional(arguments, keywords);
    // SAFETY: the flags give the function each signature.
    Some(unsafe {
        match (definition.ml_flags & (CONVENTION | STATIC), count) {
            (FAST_WITH_KEYWORDS, _) => {
                transmute::<*const (), FastWithKeywords>(function)(receiver, first, count, keywords)
            }
            _ if keywords.is_some() => return None,
            (FAST, _) => transmute::<*const (), Fast>(function)(receiver, first, count),
            (NO_ARGUMENTS, 0) | (ONE_ARGUMENT, 1) => {
                transmute::<*const (), Single>(function)(receiver, arguments.first().copied())
            }
            _ => return None,
        }
    })
}

/// The result of a call, or `None` if it must be made the general way. `keywords` names the last
/// arguments.
#[inline(always)]
pub(super) fn call(
    thread: Thread,
    callable: Object,
    arguments: &[Object],
    keywords: Option<Object>,
) -> Option<Option<Owned>> {
    if keywords.is_some() && !callable.is::<PyCFunctionObject>() {
        return None;
    }
    if callable == Class::str().0.object() && arguments.len() == 1 {
        return Some(ffi::PyObject_Str(arguments[0]));
    }
    let parts = parts(callable, arguments)?;
    // The interpreter calls a method of a subclass the general way.
    let is_exact = |it: Ref<PyMethodDescrObject>| it.d_type == arguments[0].class();
    callable.exactly().is_none_or(is_exact).then_some(())?;
    let toll = Toll::C_CALL.when(is_counted(parts.0));
    (toll == Toll::FREE || thread.remaining_depth() > 0).then_some(())?;
    let result = thread.paying(toll, || call_directly(parts, keywords))?;
    if result.is_none() == thread.is_raising() {
        return Some(result);
    }
    // SAFETY: it takes over the result, and needs no description of a callable that it is given.
    Some(unsafe { ffi::_Py_CheckFunctionResult(thread, callable, result, std::ptr::null()) })
}

/// The interpreter holds a function of at most one argument to the recursion limit, but spares `len`.
#[inline]
fn is_counted(definition: Ref<PyMethodDef>) -> bool {
    // SAFETY: the name is read no further than its zero.
    let has = |(index, &byte)| unsafe { definition.ml_name.cast::<u8>().add(index).read() } == byte;
    definition.ml_flags & (NO_ARGUMENTS | ONE_ARGUMENT) != 0
        && !b"len\0".iter().enumerate().all(has)
}
