//! Puts a code object's names and constants into words.
//!
//! This happens in the middle of a compilation, so nothing here lets Python code run: not a
//! `repr`, which serves signals, and not the collector.

use std::collections::BTreeMap;

use pelamis_cpython::{Code, Object, Text};
use pelamis_mir::{Action, Function, Kind, Parameter};

use crate::mir;

/// A constant is cut off after this many characters, or items.
const LONGEST_STRING: usize = 60;
const LONGEST_TUPLE: usize = 8;

/// The action's name, and its parameter as the source has it.
pub(super) fn action(code: Code, action: Action) -> String {
    let Some(parameter) = action.parameter() else { return action.name() };
    let parameter = match parameter {
        Parameter::Name(index) | Parameter::NameAndFlag(index, _) => name(code.name(index)),
        Parameter::Local(index) => {
            code.local_names().get(index as usize).copied().map(name).unwrap_or_default()
        }
        Parameter::Constant(it) => constant(mir::constant(code, it)),
        Parameter::Keywords(index) => constant(code.constant(index)),
        Parameter::Symbol(symbol) => symbol.into(),
        Parameter::LastLocals(number) | Parameter::Number(number) => number.to_string(),
        Parameter::Negated(true) => "not".into(),
        Parameter::Negated(false) => return action.name(),
    };
    format!("{}[{parameter}]", action.name())
}

/// The names and constants that the code's graphs may refer to by address.
pub(super) fn addresses(code: Code, function: &Function) -> BTreeMap<i64, String> {
    let object = |kind: &Kind| match kind {
        Kind::Serial { action, .. } => match action.parameter()? {
            Parameter::Name(index) => Some(code.name(index)),
            Parameter::Constant(it) => Some(mir::constant(code, it)),
            _ => None,
        },
        _ => None,
    };
    let objects = function.nodes.values().filter_map(|node| object(&node.kind));
    objects.map(|object| (object.address(), constant(object))).collect()
}

fn name(object: Object) -> String {
    Text::of(object).unwrap_or_default().escaped()
}

fn constant(object: Object) -> String {
    let Some(items) = object.as_tuple() else { return atom(object) };
    let mut shown: Vec<_> = items.iter().take(LONGEST_TUPLE).map(|&item| atom(item)).collect();
    shown.extend((items.len() > LONGEST_TUPLE).then(|| "…".into()));
    format!("({}{})", shown.join(", "), if items.len() == 1 { "," } else { "" })
}

fn atom(object: Object) -> String {
    if let Some(int) = object.as_int() {
        int.to_string()
    } else if let Some(float) = object.as_float() {
        format!("{float:?}")
    } else if let Some(text) = Text::start_of(object, LONGEST_STRING) {
        let is_cut = text.code_points().len() == LONGEST_STRING;
        format!("'{}{}'", text.escaped(), if is_cut { "…" } else { "" })
    } else if let Some(truth) = object.as_bool() {
        if truth { "True" } else { "False" }.into()
    } else if object.is_none() {
        "None".into()
    } else {
        format!("<{:.LONGEST_STRING$}>", object.class().name().to_string_lossy())
    }
}
