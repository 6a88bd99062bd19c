//! The atomic actions of a Python program.
//!
//! Each comment reads `operands -> results`, both in operand-stack order. `name` indexes the code
//! object's names and `local` the frame's local slots. No one Python version has every action.
//!
//! A `callee` takes two slots: a callable and its implicit first argument, or else a callable and
//! null. Those two are in the order in which the interpreter has them.

use std::fmt;

/// What a serial node does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    /// `-> value`, for a constant.
    Literal(Constant),
    /// `-> null`: an empty slot, beside a callable or an iterator.
    Null,
    /// `values -> values`: renames stack slots, all at once, on the way into a Join.
    Assign,
    /// `value ->`
    Discard,

    /// `-> value`, for a local. Raises if it is unbound, unless its node has no point before it.
    LoadLocal(u32),
    /// `-> value or null`: unbinds a local that a comprehension is to use.
    TakeLocal(u32),
    /// `value or null ->`, for a local.
    StoreLocal(u32),
    /// Unbinds a local. Raises if it is unbound.
    DeleteLocal(u32),
    /// Wraps a local, bound or not, in a new cell.
    MakeCell(u32),
    /// Copies this many cells from the function's closure into the last locals.
    CopyFreeVariables(u32),
    /// `-> value`, from the cell in a local.
    LoadCell(u32),
    /// `value ->`, into the cell in a local.
    StoreCell(u32),
    /// Empties the cell in a local.
    DeleteCell(u32),
    /// `-> value`, for a name.
    LoadGlobal(u32),
    /// `value ->`, for a name.
    StoreGlobal(u32),
    /// Deletes a global name.
    DeleteGlobal(u32),
    /// `-> value`, for a name in a module or class body.
    LoadName(u32),
    /// `value ->`, for a name in a module or class body.
    StoreName(u32),
    /// Deletes a name in a module or class body.
    DeleteName(u32),

    /// `owner -> value`, for a name.
    LoadAttribute(u32),
    /// `value, owner ->`, for a name.
    StoreAttribute(u32),
    /// `owner ->`, for a name.
    DeleteAttribute(u32),
    /// `owner -> callee`, for a name.
    LoadMethod(u32),
    /// `super, class, self -> value or callee`: an attribute of what `super` returns.
    LoadSuper {
        /// The attribute.
        name: u32,
        /// Whether the source passes the class and `self`.
        explicit: bool,
    },
    /// `container, key -> value`
    LoadItem,
    /// `value, container, key ->`
    StoreItem,
    /// `container, key ->`
    DeleteItem,
    /// `container, start, stop -> value`
    LoadSlice,
    /// `value, container, start, stop ->`
    StoreSlice,

    /// `value -> result`
    Unary(UnaryOp),
    /// `left, right -> result`
    Binary(BinaryOp),
    /// `left, right -> result`, for an augmented assignment.
    InPlace(BinaryOp),
    /// `left, right -> result`
    Compare(CompareOp),
    /// `left, right -> bool`: the truth of a comparison.
    CompareToBool(CompareOp),
    /// `value -> bool`
    ToBool,
    /// `left, right -> bool`
    Is {
        /// `is not`
        negated: bool,
    },
    /// `item, container -> bool`
    Contains {
        /// `not in`
        negated: bool,
    },
    /// `value -> bool`, for the If that follows. Forks, true first; the value stays on the stack.
    Truth,
    /// `value -> bool`, for the If that follows. The value stays on the stack.
    IsNone,

    /// `iterable -> iterator`
    GetIterator,
    /// `iterator -> item`, null when exhausted. Forks, item first; the iterator stays on the stack.
    Next,
    /// `item -> bool`, for the If that follows: whether [`Action::Next`] found an item.
    HasItem,
    /// `sequence -> items`, the first item last.
    Unpack,

    /// `callee, arguments -> result`
    Call {
        /// The constant that names the last arguments.
        keywords: Option<u32>,
    },
    /// `callee, positional, [keywords or null] -> result`. The callee has no implicit argument.
    CallUnpacked,
    /// `[defaults], [keyword defaults], [annotations], [closure], code -> function`.
    /// Bits 0 to 3 say which of the first four are present.
    MakeFunction(u8),
    /// `part, function -> function`. Parts 0 to 3 are those of [`Action::MakeFunction`], and 4 is
    /// the function that computes the annotations.
    SetFunctionPart(u8),
    /// `value ->`. Ends the chain.
    Return,

    /// `items -> tuple`
    BuildTuple,
    /// `items -> list`
    BuildList,
    /// `items -> set`
    BuildSet,
    /// `key, value, ... -> dict`
    BuildDict,
    /// `values, tuple of keys -> dict`
    BuildKeyedDict,
    /// `strings -> string`
    BuildString,
    /// `start, stop, [step] -> slice`
    BuildSlice,
    /// `value, [specification] -> string`
    Format(Conversion),
    /// `value -> string`
    Convert(Conversion),
    /// `value, source text, [specification] -> interpolation`, in a template string.
    BuildInterpolation(Conversion),
    /// `tuple of strings, tuple of interpolations -> template`
    BuildTemplate,
    /// `list, item ->`. The list stays on the stack.
    ListAppend,
    /// `list, iterable ->`. The list stays on the stack.
    ListExtend,
    /// `list -> tuple`
    ListToTuple,
    /// `set, item ->`. The set stays on the stack.
    SetAdd,
    /// `set, iterable ->`. The set stays on the stack.
    SetUpdate,
    /// `dict, key, value ->`. The dict stays on the stack.
    DictAdd,
    /// `dict, mapping ->`. The dict stays on the stack.
    DictUpdate,
    /// `callable, dict, mapping ->`, for `**` in a call. The first two stay on the stack.
    MergeKeywords,

    /// `manager -> exit method, value`
    EnterContext,
    /// `manager -> exit method, awaitable`
    EnterAsyncContext,
    /// `manager -> callee`
    LoadSpecial(Special),
    /// `exit method or callee, exception -> result`, as an exception leaves a `with`. All stay on
    /// the stack.
    ExitContext,

    /// `[exception], [cause] ->`; with neither, the exception being handled. Ends the chain.
    Raise,
    /// `[offset], exception ->`. The offset says where it was first raised. Ends the chain.
    Reraise,
    /// `-> [offset], exception`: takes the exception in flight. Follows each handler's Join.
    Catch,
    /// `exception -> previous, exception`: makes it the exception being handled.
    EnterHandler,
    /// `previous ->`: makes it the exception being handled again.
    LeaveHandler,
    /// `exception, class -> bool`. The exception stays on the stack.
    ExceptionMatches,
    /// `exception, class -> rest, match or None`, for `except*`.
    SplitExceptionGroup,
    /// `original, list of raised -> exception or None`: what is left to raise after `except*`.
    MergeExceptionGroups,
    /// `-> AssertionError`, whatever that name is bound to.
    LoadAssertionError,

    /// `-> sent`: returns a generator or coroutine to the caller, and goes on when that is resumed.
    StartGenerator,
    /// `value -> sent`
    Yield,
    /// `iterable -> iterator`, for `yield from`.
    GetDelegate,
    /// `value -> awaitable`. The number picks the error message: 1 after `__aenter__`, 2 after
    /// `__aexit__`, otherwise 0.
    GetAwaitable(u32),
    /// `receiver, value -> reply`. Forks, yielded first; the receiver stays on the stack.
    Send,
    /// `reply -> bool`, for the If that follows: whether [`Action::Send`]'s receiver yielded.
    HasYielded,
    /// `receiver, value -> value`, once the receiver has returned.
    FinishSend,
    /// `sent, exception -> value`: what a receiver returned when the exception was thrown into it.
    /// Raises the exception again unless it is `StopIteration`.
    RecoverThrow,
    /// `exception -> exception`: a `RuntimeError` for a `StopIteration` that leaves a generator.
    ConvertStopIteration,
    /// `value -> wrapper`, which tells an asynchronous generator's `yield` from its `await`.
    WrapAsyncYield,
    /// `iterable -> iterator`, for `async for`.
    GetAsyncIterator,
    /// `iterator -> awaitable`. The iterator stays on the stack.
    AsyncNext,
    /// `iterator, exception ->`. Raises the exception again unless it is `StopAsyncIteration`.
    EndAsyncFor,

    /// `level, names -> module`, for a name.
    Import(u32),
    /// `level, names -> placeholder`, for a name.
    ImportLazily(u32),
    /// `module -> value`, for a name. The module stays on the stack.
    ImportFrom(u32),
    /// `module ->`
    ImportAll,

    /// `subject -> length`. The subject stays on the stack.
    Length,
    /// `subject -> bool`: whether a mapping pattern applies. The subject stays on the stack.
    IsMapping,
    /// `subject -> bool`: whether a sequence pattern applies. The subject stays on the stack.
    IsSequence,
    /// `subject, keys -> values or None`. Both stay on the stack.
    MatchKeys,
    /// `subject, class, keywords -> attributes or None`, for this many positional patterns.
    MatchClass(u32),
    /// `sequence -> items`, the first item last; the starred target's item is a list.
    UnpackStarred {
        /// How many targets precede the starred one.
        leading: u32,
    },

    /// `-> __build_class__`
    LoadClassBuilder,
    /// `-> value`, from a class body's namespace, or else from the cell in a local.
    LoadClassCell(u32),
    /// `-> namespace`, of a class body.
    LoadNamespace,
    /// `namespace -> value`, or else from the cell in a local.
    LoadEntryOrCell(u32),
    /// `namespace -> value`, for a name, or else the global.
    LoadEntryOrGlobal(u32),
    /// `one or two arguments -> result`, for type parameters and `type` statements.
    Typing(TypingOp),
    /// Makes `__annotations__` in a module or class body, unless it is there.
    SetUpAnnotations,
    /// `value ->`, to `sys.displayhook`.
    Display,
}

/// Where a literal's value is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Constant {
    /// At this index of the code object's constants.
    Pooled(u32),
    /// It is this int.
    Small(u8),
    /// At this index of the constants that the interpreter keeps for all code.
    Common(u8),
}

impl fmt::Debug for Constant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Pooled(index) => write!(f, "{index}"),
            Self::Small(value) => write!(f, "int {value}"),
            Self::Common(index) => write!(f, "common {index}"),
        }
    }
}

/// A method of a context manager.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Special {
    Enter,
    Exit,
    AsyncEnter,
    AsyncExit,
}

/// What is made or set for a generic function, class or alias.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum TypingOp {
    TypeVar,
    BoundTypeVar,
    ConstrainedTypeVar,
    ParamSpec,
    TypeVarTuple,
    SetDefault,
    SetParameters,
    Generic,
    Alias,
}

/// A prefix operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum UnaryOp {
    Positive,
    Negative,
    Invert,
    Not,
}

/// An infix arithmetic operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    TrueDivide,
    FloorDivide,
    Remainder,
    Power,
    MatrixMultiply,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
}

/// A rich comparison, in the order of CPython's `Py_LT` to `Py_GE`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum CompareOp {
    Less,
    LessEqual,
    Equal,
    NotEqual,
    Greater,
    GreaterEqual,
}

/// The `!s`, `!r` or `!a` of a formatted value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Conversion {
    None,
    Str,
    Repr,
    Ascii,
}
