//! Feedback on the ways in which an instruction comes to call a Python function.

use smallvec::SmallVec;

use crate::Identity;

/// A code object, held weakly: the address of a word that has the code's address, or zero once the
/// code has died. Next come the [word](crate::Signature::word) of its version for direct calls, or
/// zero, and that version's address. They last as long as any compiled code that was offered them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CodeId(pub i64);

/// One callee of a site.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    /// What the function runs.
    pub code: CodeId,
    /// How the instruction finds the function.
    pub route: Route,
    /// Where each parameter gets its value.
    pub binding: SmallVec<[Source; 6]>,
    /// The callee's frame takes over the arguments. Otherwise they outlive it.
    pub steals: bool,
    /// What it counts against the recursion limits besides its frame, in the host's own terms.
    pub toll: u8,
}

/// How an instruction finds a function. An address is good while its class has that version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Route {
    /// It is the callable.
    Function {
        /// The callee has an implicit first argument.
        implicit: bool,
    },
    /// The callable is a bound method.
    Method,
    /// The callable is a class with no finalizer, whose call only allocates and initializes.
    Constructor {
        /// The class's version.
        version: u32,
        /// That of its metaclass, unless it is `type`.
        metaclass: Option<u32>,
        /// Its `__init__`.
        method: i64,
    },
    /// The attribute is a property of the receiver's class.
    Getter {
        /// The class's version.
        version: u32,
        /// The property, whose getter can be replaced.
        property: i64,
    },
    /// The receiver's class has a method for the instruction: a subscript or an operator.
    Special {
        /// The class's version.
        version: u32,
        /// The method.
        method: i64,
        /// For an infix operator, the right operand, which is not asked first.
        right: Option<Right>,
    },
    /// The callable is `len`, and the class of its argument has a method for that.
    Length {
        /// How to recognise `len`.
        callable: Identity,
        /// The class's version.
        version: u32,
        /// The method.
        method: i64,
    },
    /// The iterator is a generator that goes on at this offset.
    Turn(u32),
}

/// A kind of right operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Right {
    /// An exact int or float.
    Number,
    /// An object whose type has this version.
    Instance(u32),
    /// The same, where that type is to be asked if the left operand declines.
    Rival(u32),
}

/// Where a parameter gets its value. An implicit argument is the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// The argument at this index.
    Argument(u8),
    /// The function's default that is this far from their end; one for the last.
    Default(u8),
    /// A tuple of the arguments from the first index up to the second.
    Rest(u8, u8),
}
