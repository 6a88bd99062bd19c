//! The built-in functions that compile to more than a call.

use crate::{Dtype, Leaf};

/// Who defines a built-in function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Owner {
    /// The `builtins` module.
    Builtins,
    /// The `math` module.
    Math,
    /// NumPy, for its ufuncs.
    NumPy,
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
    Complex,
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
    Truncate,
    Is(FloatClass),
    /// A C function of floats whose finite results are Python's.
    Libm(Leaf),
    Append,
    Insert,
    Pop,
    Get,
    /// The class of some of NumPy's scalars.
    Cast(Dtype),
    Ufunc(Ufunc),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Ufunc {
    Absolute,
    Is(FloatClass),
    Maximum,
    Minimum,
    SquareRoot,
    /// It takes so many floats, and gives what its own loop does. No error leaves that finite.
    Looped(usize),
}

impl Ufunc {
    pub(crate) fn arity(self) -> usize {
        match self {
            Self::Looped(arity) => arity,
            Self::Maximum | Self::Minimum => 2,
            Self::Absolute | Self::Is(_) | Self::SquareRoot => 1,
        }
    }

    fn find(name: &str) -> Option<Self> {
        Some(match name {
            "absolute" => Self::Absolute,
            "isfinite" => Self::Is(FloatClass::Finite),
            "isinf" => Self::Is(FloatClass::Infinite),
            "isnan" => Self::Is(FloatClass::Nan),
            "maximum" => Self::Maximum,
            "minimum" => Self::Minimum,
            "sqrt" => Self::SquareRoot,
            "arccos" | "arcsin" | "arctan" | "cbrt" | "ceil" | "cos" | "cosh" | "exp" | "exp2"
            | "expm1" | "fabs" | "floor" | "log" | "log10" | "log1p" | "log2" | "rint" | "sign"
            | "sin" | "sinh" | "square" | "tan" | "tanh" | "trunc" => Self::Looped(1),
            "arctan2" | "copysign" | "hypot" => Self::Looped(2),
            _ => return None,
        })
    }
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
        use Owner::{Builtins, Dict, List, Math, NumPy};
        Some(Self(match (owner, name) {
            (Builtins, "abs") => Builtin::Abs,
            (Builtins, "enumerate") => Builtin::Enumerate,
            (Builtins, "reversed") => Builtin::Reversed,
            (Builtins, "zip") => Builtin::Zip,
            (Builtins, "float") => Builtin::Float,
            (Builtins, "complex") => Builtin::Complex,
            (Builtins, "int") => Builtin::Int,
            (Math, "trunc") => Builtin::Truncate,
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
            (Builtins, _) => Builtin::Cast(Dtype::named(name)?),
            (NumPy, _) => Builtin::Ufunc(Ufunc::find(name)?),
            _ => return None,
        }))
    }
}
