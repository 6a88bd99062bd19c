//! Globals, imports, and the names of module and class bodies.
//!
//! Globals and builtins are exact dicts, except in inlined code, which only loads, stores and
//! deletes globals.

use super::{Operands, Outcome, call_with, complain, is_raising};
use crate::mirror::PyDictObject;
use crate::object::{Exception, Interned, status};
use crate::{Code, Object, Owned, Raised, ffi};

/// `-> value`
#[inline]
pub fn load_global(operands: Operands, name: Object) -> Outcome {
    for namespace in [operands.frame.globals(), operands.frame.builtins()] {
        if let Some(value) = lookup_in_mapping(&operands, namespace, name)? {
            return finish_load(operands, namespace, name, value);
        }
    }
    Err(undefined(name))
}

/// Ends a load. An import that was put off happens now, and its result takes its place.
#[inline]
fn finish_load(operands: Operands, _namespace: Object, _name: Object, value: Owned) -> Outcome {
    #[cfg(Py_3_15)]
    if value.class() == crate::Class::lazy_import() {
        return operands.finish(import_now(&operands, _namespace, _name, *value));
    }
    operands.finish(Some(value))
}

/// 3.15.1 has a function for this. 3.15.0 puts the result among the globals, whatever is there.
#[cfg(Py_3_15)]
#[cold]
fn import_now(operands: &Operands, namespace: Object, name: Object, lazy: Object) -> Option<Owned> {
    type Reify = extern "C" fn(crate::Thread, Object, Object, Object) -> Option<Owned>;
    // SAFETY: the name ends in a zero, and that is the function's signature.
    let reify = unsafe {
        let address = libc::dlsym(libc::RTLD_DEFAULT, c"_PyLazyImport_Reify".as_ptr());
        std::mem::transmute::<*mut std::ffi::c_void, Option<Reify>>(address)
    };
    if let Some(reify) = reify {
        return reify(operands.thread, lazy, name, namespace);
    }
    // SAFETY: it is a lazy import.
    let imported = unsafe { ffi::_PyImport_LoadLazyImportTstate(operands.thread, lazy) }?;
    (ffi::PyDict_SetItem(operands.frame.globals(), name, *imported) == 0).then_some(imported)
}

/// `value ->`
#[inline]
pub fn store_global(operands: Operands, name: Object) -> Outcome {
    let [value] = operands.take();
    status(ffi::PyDict_SetItem(operands.frame.globals(), name, *value))
}

/// `del name`
pub fn delete_global(operands: Operands, name: Object) -> Outcome {
    status(ffi::PyDict_DelItem(operands.frame.globals(), name))
        .map_err(|raised| if is_raising(ffi::PyExc_KeyError) { undefined(name) } else { raised })
}

/// `-> value`
#[inline]
pub fn load_name(operands: Operands, name: Object) -> Outcome {
    let namespace = namespace(&operands)?;
    match lookup_in_mapping(&operands, namespace, name)? {
        Some(value) => finish_load(operands, namespace, name, value),
        None => load_global(operands, name),
    }
}

/// `value ->`
#[inline]
pub fn store_name(operands: Operands, name: Object) -> Outcome {
    let [value] = operands.take();
    status(ffi::PyObject_SetItem(namespace(&operands)?, name, *value))
}

/// `del name`
pub fn delete_name(operands: Operands, name: Object) -> Outcome {
    status(ffi::PyObject_DelItem(namespace(&operands)?, name)).map_err(|_| undefined(name))
}

/// `-> AssertionError`
pub fn load_assertion_error(operands: Operands) -> Outcome {
    operands.finish(Some(ffi::PyExc_AssertionError.retain()))
}

/// `-> __build_class__`
pub fn load_class_builder(operands: Operands) -> Outcome {
    static NAME: Interned = Interned::new(c"__build_class__");
    let builder = lookup(&operands, operands.frame.builtins(), NAME.get())?;
    let builder =
        builder.ok_or_else(|| complain(ffi::PyExc_NameError, c"__build_class__ not found"))?;
    operands.finish(Some(builder))
}

/// Whether [`import`] serves for this code. Outside a function, 3.15 may put any import off.
pub fn imports_at_once(code: Code) -> bool {
    !cfg!(Py_3_15) || code.is_function()
}

/// `level, names -> module`
pub fn import(operands: Operands, name: Object) -> Outcome {
    static IMPORT: Interned = Interned::new(c"__import__");
    let (held, frame) = (operands.hold::<2>(), operands.frame);
    let function = lookup(&operands, frame.builtins(), IMPORT.get())?
        .ok_or_else(|| complain(ffi::PyExc_ImportError, c"__import__ not found"))?;
    let locals = frame.namespace().unwrap_or(Object::none());
    let arguments = [name, frame.globals(), locals, held.0[1], held.0[0]];
    let direct = super::builtin::call(operands.thread, *function, &arguments, None);
    operands.finish(direct.unwrap_or_else(|| call_with(*function, &arguments, None)))
}

#[inline]
fn lookup(operands: &Operands, dict: Object, name: Object) -> Result<Option<Owned>, Raised> {
    match ffi::PyDict_GetItemWithError(dict, name) {
        None if operands.thread.is_raising() => Err(Raised),
        value => Ok(value.map(Object::retain)),
    }
}

#[inline]
fn lookup_in_mapping(
    operands: &Operands,
    mapping: Object,
    name: Object,
) -> Result<Option<Owned>, Raised> {
    if mapping.is::<PyDictObject>() {
        return lookup(operands, mapping, name);
    }
    let value = ffi::PyObject_GetItem(mapping, name);
    if value.is_none() {
        if !is_raising(ffi::PyExc_KeyError) {
            return Err(Raised);
        }
        ffi::PyErr_Clear();
    }
    Ok(value)
}

#[inline]
fn namespace(operands: &Operands) -> Result<Object, Raised> {
    operands.frame.namespace().ok_or_else(|| complain(ffi::PyExc_SystemError, c"no locals found"))
}

#[cold]
fn undefined(name: Object) -> Raised {
    static ATTRIBUTE: Interned = Interned::new(c"name");
    let text = ffi::PyUnicode_AsUTF8(name);
    if text.is_null() {
        return Raised;
    }
    // SAFETY: the format takes one string.
    unsafe {
        ffi::PyErr_Format(ffi::PyExc_NameError, c"name '%.200s' is not defined".as_ptr(), text)
    };
    // The traceback's "Did you mean" starts from this attribute.
    let exception = Exception::take();
    exception.normalize();
    if let Some(error) = exception.value() {
        ffi::PyObject_SetAttr(error, ATTRIBUTE.get(), Some(name));
    }
    exception.restore();
    Raised
}
