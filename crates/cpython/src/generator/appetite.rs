//! Which built-ins can be given a generator's items late, and which items.
//!
//! A generator may run ahead of its consumer for as long as consuming could neither be noticed nor
//! fail, and would not stop.

use std::cell::Cell;

use crate::mirror::{PyTupleObject, PyTypeObject};
use crate::operations::builtin;
use crate::{Class, GilBound, Object, classify, key};

const KNOWN_LIMIT: usize = 64;

/// The address of a type or of a function's definition, and its appetite.
type Known = Cell<(i64, Option<Appetite>)>;

static KNOWN: GilBound<[Known; KNOWN_LIMIT]> =
    GilBound::new([const { Cell::new((0, None)) }; KNOWN_LIMIT]);

/// The items that a consumer takes without a trace.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Appetite {
    /// The consumer keeps every item, so none is released late.
    Anything,
    /// Those that are hashed and compared by built-in rules.
    Keys,
    Numbers,
    /// Ints, whose sum so far is this. It stands for them all.
    Summands(i64),
    /// This bool, which makes no difference to the answer.
    Indecisive(bool),
    Nothing,
}

impl Appetite {
    /// That of a call whose last argument is a generator.
    #[inline]
    pub(crate) fn of_call(callable: Object, arguments: &[Object]) -> Option<Self> {
        let (identity, arguments) = match builtin::parts(callable, arguments) {
            Some((definition, _, rest)) => (definition.address(), rest),
            None => (callable.exactly::<PyTypeObject>()?.address(), arguments),
        };
        let known = &KNOWN[(identity as usize >> 5) % KNOWN_LIMIT];
        if known.get().0 != identity {
            known.set((identity, Self::of_callable(callable)));
        }
        known.get().1.filter(|_| arguments.len() == 1)
    }

    #[cold]
    fn of_callable(callable: Object) -> Option<Self> {
        let described = classify::builtin(callable)?;
        Some(match (described.owner.to_bytes(), described.name.to_bytes()) {
            (b"builtins", b"list" | b"tuple" | b"sorted") | (b"str", b"join") => Self::Anything,
            (b"builtins", b"set" | b"frozenset") => Self::Keys,
            (b"builtins", b"min" | b"max") => Self::Numbers,
            (b"builtins", b"sum") => Self::Summands(0),
            (b"builtins", b"any") => Self::Indecisive(false),
            (b"builtins", b"all") => Self::Indecisive(true),
            _ => return None,
        })
    }

    /// Whether an item can wait for the consumer.
    #[inline(always)]
    pub(super) fn suits(self, item: Object) -> bool {
        match self {
            Self::Anything => true,
            Self::Keys => match item.exactly::<PyTupleObject>() {
                Some(tuple) => tuple.items().iter().all(|&part| is_simple(part)),
                None => is_simple(item),
            },
            // Adding a longer int to a float can fail.
            Self::Numbers => item.as_int().is_some() || item.as_float().is_some(),
            Self::Summands(_) | Self::Indecisive(_) | Self::Nothing => false,
        }
    }

    /// What is left of it once the consumer has been given an item. One that does not suit may
    /// take part in all that follows.
    pub(super) fn after(self, item: Object) -> Self {
        if matches!(self, Self::Indecisive(_)) || self.suits(item) { self } else { Self::Nothing }
    }
}

#[inline(always)]
fn is_simple(item: Object) -> bool {
    key::is_number(item) || item.class() == Class::str() || item == Object::none()
}
