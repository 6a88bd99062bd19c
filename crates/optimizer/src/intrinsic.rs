//! The built-in functions that compile to more than a call.

use crate::Leaf;

/// Who defines a built-in function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Owner {
    /// The `builtins` module.
    Builtins,
    /// The `math` module.
    Math,
    /// The type `list`.
    List,
    /// The type `dict`.
    Dict,
}

/// A built-in function that the compiler knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Intrinsic(pub(crate) Builtin);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Builtin {
    Abs,
    Enumerate,
    Float,
    Int,
    IsInstance,
    Len,
    Max,
    Min,
    Ord,
    Range,
    Reversed,
    Type,
    Zip,
    Ceil,
    Fabs,
    Floor,
    Sqrt,
    Is(FloatClass),
    /// A C function of floats whose finite results are Python's.
    Libm(Leaf),
    Append,
    Insert,
    Pop,
    Get,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FloatClass {
    Finite,
    Infinite,
    Nan,
}

impl Intrinsic {
    /// The intrinsic that `owner` defines under `name`. Types count as functions of `builtins`.
    pub fn find(owner: Owner, name: &str) -> Option<Self> {
        use Owner::{Builtins, Dict, List, Math};
        Some(Self(match (owner, name) {
            (Builtins, "abs") => Builtin::Abs,
            (Builtins, "enumerate") => Builtin::Enumerate,
            (Builtins, "reversed") => Builtin::Reversed,
            (Builtins, "zip") => Builtin::Zip,
            (Builtins, "float") => Builtin::Float,
            (Builtins, "int") | (Math, "trunc") => Builtin::Int,
            (Builtins, "isinstance") => Builtin::IsInstance,
            (Builtins, "len") => Builtin::Len,
            (Builtins, "max") => Builtin::Max,
            (Builtins, "min") => Builtin::Min,
            (Builtins, "ord") => Builtin::Ord,
            (Builtins, "range") => Builtin::Range,
            (Builtins, "type") => Builtin::Type,
            (Math, "ceil") => Builtin::Ceil,
            (Math, "fabs") => Builtin::Fabs,
            (Math, "floor") => Builtin::Floor,
            (Math, "isfinite") => Builtin::Is(FloatClass::Finite),
            (Math, "isinf") => Builtin::Is(FloatClass::Infinite),
            (Math, "isnan") => Builtin::Is(FloatClass::Nan),
            (Math, "sqrt") => Builtin::Sqrt,
            (Math, "acos") => Builtin::Libm(Leaf::Acos),
            (Math, "asin") => Builtin::Libm(Leaf::Asin),
            (Math, "atan") => Builtin::Libm(Leaf::Atan),
            (Math, "atan2") => Builtin::Libm(Leaf::Atan2),
            (Math, "copysign") => Builtin::Libm(Leaf::CopySign),
            (Math, "cos") => Builtin::Libm(Leaf::Cos),
            (Math, "exp") => Builtin::Libm(Leaf::Exp),
            (Math, "log") => Builtin::Libm(Leaf::Log),
            (Math, "log10") => Builtin::Libm(Leaf::Log10),
            (Math, "log2") => Builtin::Libm(Leaf::Log2),
            (Math, "pow") => Builtin::Libm(Leaf::Pow),
            (Math, "sin") => Builtin::Libm(Leaf::Sin),
            (Math, "tan") => Builtin::Libm(Leaf::Tan),
            (Math, "tanh") => Builtin::Libm(Leaf::Tanh),
            (List, "append") => Builtin::Append,
            (List, "insert") => Builtin::Insert,
            (List, "pop") => Builtin::Pop,
            (Dict, "get") => Builtin::Get,
            _ => return None,
        }))
    }
}
