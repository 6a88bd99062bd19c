//! Run-time functions that perform an action without running Python code, or else decline.

use pelamis_graph::Rep::Word;
use pelamis_graph::linkage::{Abi, CallDescriptor, Effects};

use crate::alias::{
    ATTRIBUTES, BUFFERS, DETACHES, ENTRIES, FIXED, ITEMS, ITERATORS, KEYS, LENGTHS, ORDER, TYPES,
};

/// A function that would have taken all the operands that a site has seen.
///
/// Its C signature is `(count, argument) -> result`, all words. The action's operands are borrowed,
/// and lie where the layout's `operands` says. A definition has the frame's globals after them. It
/// fails as a [`Leaf`](crate::Leaf) does, and like one it needs no frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Quiet {
    /// The function.
    pub address: i64,
    /// Its last argument.
    pub argument: i64,
    /// What it returns.
    pub gives: Gives,
    /// What it may change.
    pub changes: Changes,
}

/// What the result of a [`Quiet`] function is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gives {
    /// A new reference.
    Object,
    /// A new reference to an exact str.
    Str,
    /// A new reference or null.
    Optional,
    /// A new reference, plus one if it is a method that takes the owner as its first argument.
    Callee,
    /// The reference that a store has displaced, or null.
    Displaced,
    /// One or zero, before any `not`.
    Flag,
    /// The value of an int.
    Int,
}

/// What a [`Quiet`] function may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Changes {
    /// Nothing that compiled code reads itself.
    Nothing,
    /// How far iterators have come.
    Iterators,
    /// What containers hold.
    Containers,
    /// Attributes, and where instances keep them.
    Instances,
}

impl Quiet {
    pub(crate) fn descriptor(self, abi: &Abi) -> &'static CallDescriptor {
        let dicts = KEYS | ENTRIES | DETACHES;
        let writes = match self.changes {
            Changes::Nothing => FIXED,
            Changes::Iterators => ITERATORS,
            Changes::Containers => dicts | LENGTHS | ITEMS | BUFFERS,
            Changes::Instances => dicts | ATTRIBUTES | ORDER | TYPES,
        };
        CallDescriptor::c("Quiet", abi, &[Word; 2], Some(Word), Effects::writing(writes))
    }
}
