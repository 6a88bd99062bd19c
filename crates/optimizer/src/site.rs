//! What was seen at one instruction while it ran in the interpreter.
//!
//! A site is plain data and keeps nothing alive. An address in it either lasts as long as the
//! process, or is used only behind a version check that proves the object is still there.

use pelamis_graph::Memory;
use smallvec::SmallVec;

use crate::{Call, Dtype, Intrinsic, Quiet};

bitflags::bitflags! {
    /// A set of exact types. Subclasses are [`Types::OTHER`].
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Types: u64 {
        /// An int above `i64::MIN` that fits 64 bits.
        const INT = 1;
        /// Set together with [`Types::INT`], or one of NumPy's integers, for a negative one.
        const NEGATIVE = 1 << 1;
        /// `float`
        const FLOAT = 1 << 2;
        /// `bool`
        const BOOL = 1 << 3;
        /// `None`
        const NONE = 1 << 4;
        /// `str`
        const STR = 1 << 5;
        /// `bytes`
        const BYTES = 1 << 6;
        /// `bytearray`
        const BYTEARRAY = 1 << 7;
        /// `list`
        const LIST = 1 << 8;
        /// `tuple`
        const TUPLE = 1 << 9;
        /// `dict`
        const DICT = 1 << 10;
        /// `set`
        const SET = 1 << 11;
        /// An `array.array` of numbers that a word or a float can hold.
        const ARRAY = 1 << 12;
        /// The iterator of a range whose values fit 64 bits.
        const RANGE_ITERATOR = 1 << 13;
        /// The iterator of a list.
        const LIST_ITERATOR = 1 << 14;
        /// The iterator of a tuple.
        const TUPLE_ITERATOR = 1 << 15;
        /// An empty slot.
        const NULL = 1 << 16;
        /// Anything else.
        const OTHER = 1 << 17;
        /// `frozenset`
        const FROZENSET = 1 << 18;
        /// `complex`
        const COMPLEX = 1 << 19;
        /// A `memoryview` of adjacent numbers along one axis.
        const VIEW = 1 << 20;
        /// An [`NdArray`].
        const NDARRAY = 1 << 21;
        /// NumPy's scalars, with a bit for each [`Dtype`].
        const SCALARS = 0xFFFF * Self::FIRST_SCALAR;
    }
}

impl Types {
    pub(crate) const FIRST_SCALAR: u64 = 1 << 32;
}

/// One instruction's history.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Site {
    /// The types of the action's operands, up to [`Site::OPERANDS`] of them.
    pub operands: SmallVec<[Types; 4]>,
    /// The latest [`Types::ARRAY`] or [`Types::VIEW`] among the operands.
    pub array: Option<ArrayType>,
    /// Each kind of [`Types::NDARRAY`], after the index of the operand that it was. For a loop's
    /// next item, they are the arrays that the iterator goes through.
    pub ndarrays: Vec<(u8, NdArray)>,
    /// The types of the items of a tuple with which an array was indexed.
    pub indices: Vec<Types>,
    /// The attribute, if it has been one that compiled code computes.
    pub field: Option<Field>,
    /// How a loop's iterator has gone.
    pub walk: Option<Walk>,
    /// The loops for singles and for floats of the ufunc that was called.
    pub loops: Option<[u8; 2]>,
    /// NumPy's scalars have been here while `errstate` did not ignore overflow.
    pub minds_overflow: bool,
    /// An operand has been a str that is not all ASCII.
    pub has_wide_text: bool,
    /// How the classes of the operands answer a test of truth or equality, or `len`.
    pub likeness: Likeness,
    /// Where a global or a module-level name was last found.
    pub variable: Option<Variable>,
    /// Where an attribute was found, for up to [`Site::RECEIVERS`] kinds of receiver.
    pub attributes: SmallVec<[Attribute; 1]>,
    /// The methods that `super` has found, for up to [`Site::RECEIVERS`] kinds of receiver.
    pub inherited: Vec<Inherited>,
    /// The local that holds the cell of the class, for a call of `super` without arguments.
    pub class_cell: Option<u32>,
    /// The intrinsic that was called.
    pub callee: Option<Callee>,
    /// The Python functions that were called, up to [`Site::CALLS`] of them. What the fields above
    /// say is about the other times that the site ran.
    pub calls: Vec<Call>,
    /// What `isinstance` said of one class, for up to [`Site::RECEIVERS`] kinds of object.
    pub answers: Vec<Answer>,
    /// There were too many, or of another kind, so none are listed.
    pub has_other_answers: bool,
    /// What can perform the action where there is no native code for it, even if it is `generic`.
    pub quiet: Option<Quiet>,
    /// No one such function can.
    pub is_loud: bool,
    /// Inlining here led to too many exits.
    pub stays_a_call: bool,
    /// Nothing is to be assumed here: the fields above cannot describe it, or guesses kept failing.
    pub generic: bool,
    /// A release here has run Python code.
    pub finalizes: bool,
    /// An exception has come from here.
    pub raises: bool,
    /// One has, or a `raise` has run, that no handler of the function's could catch.
    pub escapes: bool,
}

impl Site {
    /// How many operands have their types noted.
    pub const OPERANDS: usize = 5;
    /// How many kinds of receiver are told apart.
    pub const RECEIVERS: usize = 6;
    /// How many kinds of array are, for one operand.
    pub const NDARRAYS: usize = 3;
    /// How many indices of an array are.
    pub const INDICES: usize = 6;
    /// How many callees are.
    pub const CALLS: usize = 4;

    pub(crate) fn is_open_to_inlining(&self) -> bool {
        !(self.generic || self.stays_a_call || self.raises || self.finalizes)
    }

    /// Whether it has called a Python function, or may need an opaque call.
    pub(crate) fn may_call_out(&self) -> bool {
        !self.calls.is_empty() || (self.generic && self.quiet.is_none())
    }

    /// Whether it is sure to need a frame.
    pub(crate) fn needs_frame(&self) -> bool {
        (self.generic && self.quiet.is_none())
            || self.stays_a_call
            || self.finalizes
            || self.raises
            || self.escapes
    }

    /// Whether it has run without calling a Python function.
    pub(crate) fn has_other_operands(&self) -> bool {
        self.operands.iter().any(|types| !types.is_empty())
    }
}

/// What the classes that a site has met have in common. For truth and `len`, it is about those of
/// [`Types::OTHER`] alone.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Likeness {
    /// It has met none.
    #[default]
    Unknown,
    /// The classes with these versions, up to [`Site::RECEIVERS`] of them, follow one model.
    Of(Model, Vec<u32>),
    /// Nothing.
    Mixed,
}

/// How a class performs an operation without running code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Model {
    /// As `object` does: an instance is true, and equals only itself.
    Object,
    /// By the length at this offset.
    Sized(i32),
}

/// One kind of exact `ndarray`, whose elements are aligned and in this machine's byte order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NdArray {
    /// What its elements are.
    pub dtype: Dtype,
    /// How many axes it has: one or more.
    pub rank: u8,
    /// The elements along the last are adjacent.
    pub is_dense: bool,
}

/// An attribute of arrays or of numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Field {
    Shape,
    Size,
    Rank,
    Real,
    Imaginary,
}

impl Field {
    /// The one with this name, if objects of these types have it.
    pub fn find(name: &str, types: Types) -> Option<Self> {
        let has_parts = types == Types::COMPLEX || types == Dtype::C128.types();
        Some(match name {
            "shape" if types == Types::NDARRAY => Self::Shape,
            "size" if types == Types::NDARRAY => Self::Size,
            "ndim" if types == Types::NDARRAY => Self::Rank,
            "real" if has_parts => Self::Real,
            "imag" if has_parts => Self::Imaginary,
            _ => return None,
        })
    }
}

/// What a loop's iterator has always been. In all but the last, nothing else has held it or its parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Walk {
    /// That of a range with a step of one.
    Counting,
    /// That of an array.
    Elements,
    /// `enumerate` of an array.
    Numbered,
    /// `zip` of two.
    Zipped,
    /// Something else, or not always the same.
    Other,
}

/// One kind of `array.array` or `memoryview`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ArrayType {
    /// Its type, which the host keeps for ever.
    pub class: i64,
    /// The static description of an array's type code, or the character of a view's format.
    pub descriptor: i64,
    /// How its elements lie in memory.
    pub element: Memory,
}

/// An entry of a combined dict whose keys are all strings. Its key is the code's own name object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DictEntry {
    /// The keys object's index size and kind, which together fix where its entries are.
    pub shape: u16,
    /// Bytes from the keys object to the entry's key.
    pub offset: i32,
}

/// Where a name lives. The frame's globals and builtins are exact dicts, and a module-level name
/// has a place only if the frame's namespace is its globals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variable {
    /// In the globals.
    Global(DictEntry),
    /// In the builtins, and not in the globals.
    Builtin(DictEntry),
}

/// How an attribute is reached without running any code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Attribute {
    /// The receivers for which this holds.
    pub receiver: Receiver,
    /// Where the attribute is.
    pub place: Place,
    /// The offset of the receiver's values, if they are inline.
    pub inline_values: i32,
}

/// A kind of attribute owner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Receiver {
    /// An object whose type has this nonzero version.
    Instance(u32),
    /// A class that has this nonzero version and whose metaclass is `type`.
    Class(u32),
    /// A class that has another metaclass.
    Metaclassed {
        /// Its nonzero version.
        version: u32,
        /// That of the metaclass.
        metaclass: u32,
    },
    /// An exact module. The place is an entry.
    Module,
}

/// Where an attribute is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// At this index of the instance's values.
    Value(u8),
    /// In a `__slots__` member at this offset.
    Slot(i32),
    /// In the module's dict, or in the instance's managed dict.
    Entry(DictEntry),
    /// In the class, whose version keeps it there. For loads only.
    Class {
        /// The attribute: a method, or an object of an immutable type that is no descriptor.
        value: i64,
        /// It is a method that takes the receiver as its first argument. Unless it is about to be
        /// called, it is a Python function.
        method: bool,
        /// What could come to hide it.
        shadow: Shadow,
    },
    /// In the receiver, which is a class, at this address. It is no descriptor, but its own class
    /// can change. For loads only.
    Mutable(i64),
    /// In a static method of the class, or in a class method for a method load.
    Wrapped {
        /// The descriptor, whose function can be replaced.
        wrapper: i64,
        /// It is a class method.
        binds_class: bool,
        /// What could come to hide it.
        shadow: Shadow,
    },
}

/// What an instance has that could come to hide an attribute of its class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shadow {
    /// Nothing.
    None,
    /// Its values.
    Values,
    /// A dict, if it has one.
    Dict {
        /// Where it keeps that.
        offset: i32,
        /// Other instances of its class may have values instead.
        may_have_values: bool,
    },
}

/// A Python function that `super` finds, while the receiver's type keeps its version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Inherited {
    /// That version.
    pub version: u32,
    /// The class after which the search starts.
    pub class: i64,
    /// The function.
    pub function: i64,
}

impl Inherited {
    pub(crate) fn receiver(self) -> Receiver {
        Receiver::Instance(self.version)
    }
}

/// What `isinstance` says while two classes keep their versions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Answer {
    /// The object's type.
    pub types: Types,
    /// The version of that type.
    pub object: u32,
    /// The version of the class that was asked about, whose metaclass is `type`.
    pub class: u32,
    /// The answer.
    pub is_instance: bool,
}

/// A call to a function that the compiler knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Callee {
    /// Which one.
    pub intrinsic: Intrinsic,
    /// How to recognise it.
    pub identity: Identity,
}

/// How a callee is recognised. The addresses are those of static data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Identity {
    /// The callable is this type, such as `range`, or this ufunc.
    Type(i64),
    /// The callable is a built-in function or bound built-in method with this `PyMethodDef`.
    Definition(i64),
    /// The method slot holds this method descriptor of a static type.
    Descriptor(i64),
}
