//! Calls of the built-in functions, types and methods that run no code on plain arguments.

use super::attributes::{self, Found};
use super::displays::as_text;
use super::iterators::{is_container, is_iterable, is_short, is_short_range};
use super::operators::{find, truth_of};
use super::{DECLINED, Quiet, library, objects, strings};
use crate::classify::{self, Identity};
use crate::code::bytes;
use crate::control::is_audited;
use crate::dict::{Dict, Set};
use crate::key::Key;
use crate::likeness::has_quiet_length;
use crate::mirror::{PyASCIIObject, PyListObject, PyLongObject, PyTupleObject, PyTypeObject};
use crate::operations::{builtin, call_with};
use crate::sequence::Str;
use crate::{Class, Object, Owned, ffi, free, key};

/// The methods of `str` and `bytes` that only search, cut or test.
const TEXT_METHODS: &str = "capitalize casefold center count endswith expandtabs find index \
    isalnum isalpha isascii isdecimal isdigit isidentifier islower isnumeric isprintable isspace \
    istitle isupper ljust lower lstrip partition removeprefix removesuffix replace rfind rindex \
    rjust rpartition rsplit rstrip split splitlines startswith strip swapcase title upper zfill";

/// The functions of `math` that have no native code, and whose work is bounded.
const PURE_MATH: &str = "acosh asinh atanh cbrt cosh degrees erf erfc exp2 expm1 fmod frexp gamma \
    hypot isclose ldexp lgamma log log1p modf radians remainder sinh sqrt";

/// From this many bytes on.
const JOIN_FREES_THE_GIL: usize = 1 << 20;

/// A call of the built-in that the function was made for.
#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    callable: Object,
    /// With any implicit one.
    all: &'a [Object],
    parts: Option<builtin::Parts<'a>>,
}

impl<'a> Call<'a> {
    #[inline(always)]
    fn split(operands: &'a [Option<Object>]) -> Option<(Object, &'a [Object])> {
        match *operands.first_chunk()? {
            [Some(callable), Some(_)] => Some((callable, objects(&operands[1..]))),
            [lower, upper] => Some((lower.or(upper)?, objects(&operands[2..]))),
        }
    }

    /// `identity` is the address of the callable's definition, or of the type that it is.
    #[inline(always)]
    pub(super) fn new(operands: &'a [Option<Object>], identity: usize) -> Option<Self> {
        let (callable, all) = Self::split(operands)?;
        let parts = builtin::parts(callable, all);
        let actual = parts.map_or(callable.address(), |parts| parts.0.address());
        // The message of that error is made with `str`.
        let is_miscounted = parts.is_some_and(builtin::is_miscounted);
        (actual == identity as i64 && !is_miscounted).then_some(Self { callable, all, parts })
    }

    #[inline(always)]
    pub(super) fn receiver(self) -> Option<Object> {
        self.parts?.1
    }

    #[inline(always)]
    pub(super) fn arguments(self) -> &'a [Object] {
        self.parts.map_or(self.all, |parts| parts.2)
    }

    #[inline(always)]
    pub(super) fn make(self) -> Option<Owned> {
        let direct = self.parts.and_then(|parts| builtin::call_directly(parts, None));
        direct.unwrap_or_else(|| call_with(self.callable, self.all, None))
    }
}

/// `callee, arguments -> result`, for the built-in that these operands call.
pub fn call(operands: &[Option<Object>]) -> Option<Quiet> {
    let (callable, all) = Call::split(operands)?;
    let described = classify::builtin(callable)?;
    let parts = builtin::parts(callable, all);
    parts.and_then(|parts| parts.1).into_iter().for_each(|it| library::meet(it.class()));
    let identity = match (described.identity, parts) {
        (Identity::Type(address), _) => address,
        (_, parts) => parts?.0.address(),
    } as usize;
    let (owner, name) = (described.owner.to_str().ok()?, described.name.to_str().ok()?);
    match owner {
        "builtins" => function(name, all.len(), identity),
        "math" => PURE_MATH.split(' ').any(|known| known == name).then(|| math(identity)),
        "str" => strings::method(name, identity)
            .and_then(|it| it.accepting(operands))
            .or_else(|| method(owner, name, identity)),
        _ => method(owner, name, identity),
    }
}

fn function(name: &str, count: usize, identity: usize) -> Option<Quiet> {
    /// Performs the call in the built-in's place.
    macro_rules! own {
        ($gives:ident, $arguments:pat => $plan:expr) => {
            quiet!($gives, Nothing, identity, |operands, identity| {
                let &$arguments = Call::new(operands, identity)?.arguments() else { return None };
                $plan
            })
        };
    }
    /// Has the built-in perform it.
    macro_rules! given {
        (|$arguments:ident| $test:expr) => {
            quiet!(Object, Nothing, identity, |operands, identity| {
                let call = Call::new(operands, identity)?;
                let $arguments = call.arguments();
                $test.then_some(move || call.make())?
            })
        };
    }
    Some(match name {
        "len" => own!(Int, [it] => {
            (has_quiet_length(it.class()) || is_short_range(it))
                .then_some(move || Some(ffi::PyObject_Size(it) as i64))?
        }),
        "id" => own!(Int, [it] => (!is_audited()).then_some(move || Some(it.address()))?),
        "ord" => own!(Int, [it] => {
            let ordinal = match it.exactly::<PyASCIIObject>() {
                Some(text) if text.length == 1 => ffi::PyUnicode_ReadChar(it, 0),
                None if it.class() == Class::bytes() && bytes(it).len() == 1 => bytes(it)[0].into(),
                _ => return None,
            };
            move || Some(i64::from(ordinal))
        }),
        "bool" => own!(Flag, [it] => truth_of(it).map(answer)?),
        "str" if count > 1 => given!(|arguments| {
            matches!(arguments, [data, codec @ ..] if !codec.is_empty() && is_ascii(*data, codec))
        }),
        "str" => own!(Str, [it] => as_text(it, false)?),
        "hash" => own!(Int, [it] => {
            let hash = it.hash().map(|hash| hash as i64).filter(|&hash| hash != DECLINED)?;
            move || Some(hash)
        }),
        "repr" => own!(Str, [it] => as_text(it, true)?),
        "hasattr" => own!(Flag, [owner, name] => {
            let found = attribute(owner, name)?;
            // Binding can raise.
            move || if let Found::Missing = found { Some(false) } else { found.get().map(|_| true) }
        }),
        "getattr" => own!(Object, [owner, name, ref default @ ..] => {
            let found = match (attribute(owner, name)?, default) {
                (Found::Missing, &[default]) => Found::Value(default),
                (Found::Missing, _) | (_, [_, _, ..]) => return None,
                (found, _) => found,
            };
            move || found.get()
        }),
        "issubclass" => own!(Flag, [class, base] => {
            let [class, base] = [class, base].map(|it| it.exactly::<PyTypeObject>().map(Class));
            answer(ffi::PyType_IsSubtype(class?, base?) != 0)
        }),
        "int" | "float" | "round" | "abs" => given!(|arguments| {
            matches!(arguments, &[it] if it.as_float().is_some() || is_short(it))
        }),
        "callable" => given!(|_arguments| true),
        "chr" | "divmod" | "range" | "slice" => {
            given!(|arguments| arguments.iter().all(|&it| is_short(it)))
        }
        "list" | "tuple" => given!(|arguments| arguments.iter().all(|it| is_container(*it))),
        "reversed" => given!(|arguments| {
            arguments.iter().all(|it| it.items().is_some() || is_short_range(*it))
        }),
        "iter" => given!(|arguments| matches!(arguments, [it] if is_iterable(*it))),
        "zip" => given!(|arguments| arguments.iter().all(|it| is_iterable(*it))),
        "enumerate" => given!(|arguments| {
            matches!(arguments, [it, start @ ..] if is_iterable(*it) && all_ints(start))
        }),
        "dict" => given!(|arguments| arguments.is_empty()),
        "set" | "frozenset" => given!(|arguments| {
            let has_keys = |items: &[Object]| items.iter().all(|&item| key::is_quiet(item));
            arguments.iter().all(|it| it.items().is_some_and(has_keys))
        }),
        "min" | "max" | "sum" => given!(|arguments| {
            let items = if let [it] = arguments { it.items()? } else { arguments };
            items.iter().all(|&item| key::is_number(item))
        }),
        _ => return None,
    })
}

fn math(identity: usize) -> Quiet {
    quiet!(Object, Nothing, identity, |operands, identity| {
        let call = Call::new(operands, identity)?;
        let is_plain = |&it: &Object| it.as_float().is_some() || is_short(it);
        call.arguments().iter().all(is_plain).then_some(move || call.make())?
    })
}

/// Has a built-in method perform the call, if its receiver and its arguments pass a test.
macro_rules! given_method {
    ($identity:expr, $changes:ident, |$receiver:pat_param, $arguments:pat_param| $test:expr) => {
        quiet!(Object, $changes, $identity, |operands, identity| {
            let call = $crate::quiet::calls::Call::new(operands, identity)?;
            let ($receiver, $arguments) = (call.receiver()?, call.arguments());
            $test.then_some(move || call.make())?
        })
    };
}

pub(super) use given_method;

fn method(owner: &str, name: &str, identity: usize) -> Option<Quiet> {
    macro_rules! given {
        ($($rest:tt)+) => { given_method!(identity, $($rest)+) };
    }
    Some(match (owner, name) {
        ("str" | "bytes", _) if TEXT_METHODS.split(' ').any(|known| known == name) => {
            given!(Nothing, |text, arguments| {
                is_text(text) && arguments.iter().all(|&it| suits_text(it, text.class()))
            })
        }
        ("str" | "bytes", "join") => given!(Nothing, |text, arguments| {
            let parts = arguments.first()?.items()?;
            let size = || parts.iter().map(|&part| bytes(part).len() + bytes(text).len()).sum();
            is_text(text)
                && parts.iter().all(|part| part.class() == text.class())
                && (text.class() == Class::str() || JOIN_FREES_THE_GIL > size())
        }),
        // A program can replace the handler of errors.
        ("str", "encode") => given!(Nothing, |text, arguments| {
            names_built_in_codec(arguments) && Str::new(text)?.ascii().is_some()
        }),
        ("bytes", "decode") => given!(Nothing, |data, codec| is_ascii(data, codec)),
        ("dict", "items" | "keys" | "values") | ("list", "copy") | ("int", "bit_length") => {
            given!(Nothing, |_, _| true)
        }
        ("dict", "setdefault" | "pop") => given!(Containers, |dict, arguments| {
            let dict = Dict::new(dict).filter(|dict| dict.is_independent())?;
            free::can_release(dict.stored_key(*arguments.first()?)?.as_slice())
        }),
        ("list" | "tuple", "index") => given!(Nothing, |sequence, arguments| {
            matches!(arguments, &[item] if find(sequence.items()?, item)?.is_some())
        }),
        ("list", "remove") => given!(Containers, |list, arguments| {
            let items = list.items()?;
            free::can_release(&[items[find(items, *arguments.first()?)??]])
        }),
        ("list", "append") => given!(Containers, |_, _| true),
        ("list", "pop" | "insert") => {
            given!(Containers, |_, arguments| all_ints(&arguments[..arguments.len().min(1)]))
        }
        ("dict", "get") => given!(Nothing, |dict, arguments| {
            Dict::derived(dict)?.lookup(*arguments.first()?).is_some()
        }),
        ("list", "reverse") => given!(Containers, |_, _| true),
        ("list", "extend") => given!(Containers, |list, arguments| {
            list.is::<PyListObject>() && arguments.iter().all(|it| is_container(*it))
        }),
        ("set", "add") => given!(Containers, |set, arguments| {
            Set::new(set)?.contains(*arguments.first()?).is_some()
        }),
        ("bytearray", "append") => given!(Containers, |_, arguments| all_ints(arguments)),
        _ => return library::method(owner, name, identity),
    })
}

#[inline(always)]
fn answer(flag: bool) -> impl FnOnce() -> Option<bool> {
    move || Some(flag)
}

#[inline(always)]
fn attribute(owner: Object, name: Object) -> Option<Found> {
    name.is::<PyASCIIObject>().then(|| attributes::find(owner, name))?
}

#[inline(always)]
fn all_ints(arguments: &[Object]) -> bool {
    arguments.iter().all(|it| it.is::<PyLongObject>())
}

#[inline(always)]
fn names_built_in_codec(arguments: &[Object]) -> bool {
    let text = |&it| Str::new(it).and_then(Str::ascii);
    arguments.first().is_none_or(|name| matches!(text(name), Some(b"utf-8" | b"ascii")))
        && arguments.get(1).is_none_or(|errors| text(errors).is_some())
}

/// Whether it is bytes that decode without an error.
#[inline(always)]
fn is_ascii(data: Object, codec: &[Object]) -> bool {
    names_built_in_codec(codec) && data.class() == Class::bytes() && bytes(data).is_ascii()
}

#[inline(always)]
fn is_text(object: Object) -> bool {
    object.class() == Class::str() || object.class() == Class::bytes()
}

#[inline(always)]
fn suits_text(argument: Object, class: Class) -> bool {
    let all_text = |tuple: &[Object]| tuple.iter().all(|item| item.class() == class);
    argument.class() == class
        || argument.is::<PyLongObject>()
        || argument == Object::none()
        || argument.exactly::<PyTupleObject>().is_some_and(|tuple| all_text(tuple.items()))
}
