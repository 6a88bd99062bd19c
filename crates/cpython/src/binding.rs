//! Binds a call's arguments to a function's parameters, without running Python code.
//!
//! A call that does not fit is left to CPython, which words the error.

use crate::dict::Dict;
use crate::key::Key;
use crate::mirror::{PyFunctionObject, PyTupleObject, Ref};
use crate::{Object, Owned, allocate};

/// Fills `named`, which has an empty place for each parameter that has a name of its own, with
/// borrowed values. Returns what `*` and `**` gather. `keywords` names the last of the `arguments`.
#[inline(always)]
pub(crate) fn bind(
    function: Ref<PyFunctionObject>,
    arguments: &[Object],
    keywords: &[Object],
    named: &mut [Option<Object>],
) -> Option<[Option<Owned>; 2]> {
    let code = Some(function.func_code.get()).filter(|code| code.is_function())?;
    let by_position = code.0.co_argcount as usize;
    let (positional, by_name) = arguments.split_at(arguments.len() - keywords.len());
    let (fitting, surplus) = positional.split_at(positional.len().min(by_position));
    (surplus.is_empty() || code.gathers_positional()).then_some(())?;
    named.iter_mut().zip(fitting).for_each(|(place, &value)| *place = Some(value));

    let others = code.gathers_keywords().then(allocate::dict);
    let name = |index: usize| code.local_names()[index];
    for (&keyword, &value) in keywords.iter().zip(by_name) {
        // Names are nearly always interned, so try identity on all before equality on any.
        let mut indices = code.0.co_posonlyargcount as usize..named.len();
        let found = indices.clone().find(|&index| name(index) == keyword);
        match found.or_else(|| indices.find(|&index| name(index).equals(keyword) == Some(true))) {
            Some(index) => named[index].replace(value).is_none().then_some(())?,
            None => drop(Dict::new(**others.as_ref()?)?.exchange(keyword, value)?),
        }
    }

    let rest = named.iter_mut().enumerate().skip(fitting.len());
    for (index, place) in rest.filter(|(_, place)| place.is_none()) {
        *place = Some(if index < by_position {
            let defaults = function.func_defaults.get()?.exactly::<PyTupleObject>()?.items();
            defaults[defaults.len().checked_sub(by_position - index)?]
        } else {
            Dict::new(function.func_kwdefaults.get()?)?.lookup(name(index))??
        });
    }
    Some([code.gathers_positional().then(|| allocate::tuple_of(surplus)), others])
}
