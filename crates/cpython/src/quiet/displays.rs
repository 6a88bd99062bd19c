//! Displays, formatted strings and function definitions.

use super::{Quiet, exactly, objects};
use crate::dict::{Dict, Set};
use crate::mirror::{PyASCIIObject, PyFunctionObject};
use crate::object::Interned;
use crate::operations::{build, function};
use crate::sequence::Str;
use crate::{Object, Owned, ffi, key};

/// `key, value, ... -> dict`
pub fn dict() -> Quiet {
    quiet!(Object, Nothing, 0, |operands, _| {
        let pairs = objects(operands).chunks_exact(2).map(|pair| (pair[0], pair[1]));
        let is_quiet = pairs.clone().all(|(key, _)| key::is_quiet(key));
        is_quiet.then_some(move || distinct(pairs))?
    })
}

/// `values, tuple of keys -> dict`
pub fn keyed_dict() -> Quiet {
    quiet!(Object, Nothing, 0, |operands, _| {
        let (keys, values) = objects(operands).split_last()?;
        let keys = keys.items()?.iter().copied();
        let is_quiet = keys.clone().all(key::is_quiet);
        let pairs = keys.zip(values.iter().copied());
        is_quiet.then_some(move || distinct(pairs))?
    })
}

/// With a key that is repeated, the order in which the operands are released would show.
fn distinct(pairs: impl ExactSizeIterator<Item = (Object, Object)>) -> Option<Owned> {
    let count = pairs.len() as isize;
    let dict = build::dict_of(pairs)?;
    (Dict::new(*dict)?.length() == count).then_some(dict)
}

/// `set, item ->`
pub fn set_add() -> Quiet {
    quiet!(Flag, Containers, 0, |operands, _| {
        let [set, item] = exactly(operands)?;
        Set::new(set)?.contains(item)?;
        move || (ffi::PySet_Add(set, item) == 0).then_some(true)
    })
}

/// `list, list or tuple ->`
pub fn list_extend() -> Quiet {
    quiet!(Flag, Containers, 0, |operands, _| {
        let [list, more] = exactly(operands)?;
        more.items()?;
        // SAFETY: a display extends the list that it made.
        move || unsafe { ffi::_PyList_Extend(list, more) }.map(|_| true)
    })
}

/// `callable, dict, dict ->`, for the first `**` in a call.
pub fn merge_keywords() -> Quiet {
    quiet!(Flag, Containers, 0, |operands, _| {
        let [_, dict, mapping] = exactly(operands)?;
        let more = Dict::new(mapping).filter(|it| it.length() == 0 || it.has_only_strings())?;
        (Dict::new(dict)?.length() == 0).then_some(move || {
            (more.length() == 0 || ffi::PyDict_Update(dict, mapping) == 0).then_some(true)
        })?
    })
}

/// `list -> tuple`
pub fn list_to_tuple() -> Quiet {
    quiet!(Object, Nothing, 0, |operands, _| {
        let [list] = exactly(operands)?;
        move || ffi::PyList_AsTuple(list)
    })
}

/// `strings -> string`
pub fn string() -> Quiet {
    quiet!(Str, Nothing, 0, |operands, _| {
        let parts = objects(operands);
        parts.iter().all(|part| part.is::<PyASCIIObject>()).then_some(())?;
        // SAFETY: the separator is a string, and there are that many parts.
        move || unsafe {
            ffi::_PyUnicode_JoinArray(build::EMPTY.get(), parts.as_ptr(), parts.len())
        }
    })
}

/// `value -> string`, with no specification, and with no conversion but `!s`.
pub fn format() -> Quiet {
    quiet!(Str, Nothing, 0, |operands, _| as_text(exactly::<1>(operands)?[0], false)?)
}

/// Plans `str` or `repr` of a string or a short int.
#[inline(always)]
pub(super) fn as_text(value: Object, quoted: bool) -> Option<impl FnOnce() -> Option<Owned>> {
    let int = value.as_int();
    (int.is_some() || value.is::<PyASCIIObject>()).then_some(move || match int {
        Some(int) => decimal(int),
        None if quoted => value.class().0.tp_repr.get()?(value),
        None => Some(value.retain()),
    })
}

fn decimal(int: i64) -> Option<Owned> {
    Str::from_ascii(itoa::Buffer::new().format(int).as_bytes())
}

/// The operands of [`function::make`], and then the globals.
pub fn make_function(present: u8) -> Quiet {
    quiet!(Object, Nothing, present.into(), |operands, present| {
        static BUILTINS: Interned = Interned::new(c"__builtins__");
        let (&globals, parts) = objects(operands).split_last()?;
        let dict = Dict::new(globals).filter(|dict| dict.has_only_strings())?;
        // Otherwise the function takes the built-ins of the frame, and an inlined call has none.
        let names_builtins = dict.lookup(BUILTINS.get())?.is_some();
        (names_builtins && !are_functions_watched())
            .then_some(move || function::new(parts, globals, present as u8))?
    })
}

/// `part, function -> function`, for a function that has just been made.
pub fn set_function_part(index: u8) -> Quiet {
    quiet!(Object, Instances, index.into(), |operands, index| {
        let [part, function] = exactly(operands)?;
        let new = function.exactly::<PyFunctionObject>()?;
        move || {
            function::parts(&new)[index].set(Some(part.retain().surrender()));
            Some(function.retain())
        }
    })
}

#[inline]
fn are_functions_watched() -> bool {
    #[cfg(Py_3_12)]
    return crate::state::interpreter().active_func_watchers.get() != 0;
    #[cfg(not(Py_3_12))]
    return false;
}
