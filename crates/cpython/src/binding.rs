//! Binds a call's arguments to a function's parameters, without running Python code.
//!
//! A call that does not fit is left to CPython, which words the error.

use smallvec::SmallVec;

use crate::dict::Dict;
use crate::key::Key;
use crate::mirror::{PyFunctionObject, PyTupleObject, Ref};
use crate::{Object, Owned, allocate};

/// A new reference for each parameter, in the order of the frame's slots.
pub(crate) type Parameters = SmallVec<[Option<Owned>; 12]>;

/// Fills `parameters`. `keywords` names the last of the `arguments`.
#[inline]
pub(crate) fn bind(
    function: Ref<PyFunctionObject>,
    arguments: &[Object],
    keywords: &[Object],
    parameters: &mut Parameters,
) -> Option<()> {
    let code = Some(function.func_code.get()).filter(|code| code.is_function())?;
    let by_position = code.0.co_argcount as usize;
    let names =
        &code.0.co_localsplusnames.items()?[..by_position + code.0.co_kwonlyargcount as usize];
    let (positional, by_name) = arguments.split_at(arguments.len() - keywords.len());
    let (fitting, surplus) = positional.split_at(positional.len().min(by_position));

    for index in 0..names.len() {
        parameters.push(fitting.get(index).map(|it| it.retain()));
    }
    if code.gathers_positional() {
        parameters.push(Some(allocate::tuple_of(surplus)));
    } else if !surplus.is_empty() {
        return None;
    }
    let others = code.gathers_keywords().then(allocate::dict);

    let first_named = code.0.co_posonlyargcount as usize;
    for (&keyword, &value) in keywords.iter().zip(by_name) {
        // Names are nearly always interned, so try identity on all before equality on any.
        let find =
            |is_it: &dyn Fn(Object) -> bool| (first_named..names.len()).find(|&i| is_it(names[i]));
        match find(&|name| name == keyword)
            .or_else(|| find(&|name| name.equals(keyword) == Some(true)))
        {
            Some(index) => parameters[index].replace(value.retain()).is_none().then_some(())?,
            None => drop(Dict::new(**others.as_ref()?)?.exchange(keyword, value)?),
        }
    }

    for (index, parameter) in parameters.iter_mut().enumerate().filter(|(_, it)| it.is_none()) {
        let default = if index < by_position {
            let defaults = function.func_defaults.get()?.exactly::<PyTupleObject>()?.items();
            defaults[defaults.len().checked_sub(by_position - index)?]
        } else {
            Dict::new(function.func_kwdefaults.get()?)?.lookup(names[index])??
        };
        *parameter = Some(default.retain());
    }
    if others.is_some() {
        parameters.push(others);
    }
    Some(())
}
