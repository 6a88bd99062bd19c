//! An action as a name and a parameter, for readers that cannot match on [`Action`].

use crate::{Action, BinaryOp, CompareOp, Constant, Conversion, Special, TypingOp, UnaryOp};

/// What an action holds besides its operands and results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter {
    /// A literal's value.
    Constant(Constant),
    /// The index of the constant that names the last arguments of a call.
    Keywords(u32),
    /// An index into the code object's names.
    Name(u32),
    /// An index into the code object's names, and a flag.
    NameAndFlag(u32, bool),
    /// An index into the frame's local slots.
    Local(u32),
    /// This many slots at the end of the frame's locals.
    LastLocals(u32),
    /// An operator, a conversion or a special name, as the source spells it.
    Symbol(&'static str),
    /// A count or a set of bits, as the action says.
    Number(u32),
    /// Whether a test is negated.
    Negated(bool),
}

impl Action {
    /// The name of the variant.
    pub fn name(self) -> String {
        format!("{self:?}").chars().take_while(char::is_ascii_alphanumeric).collect()
    }

    /// What the variant holds, if anything.
    pub fn parameter(self) -> Option<Parameter> {
        use Action::*;
        Some(match self {
            Literal(constant) => Parameter::Constant(constant),
            Call { keywords } => Parameter::Keywords(keywords?),
            LoadGlobal(name)
            | StoreGlobal(name)
            | DeleteGlobal(name)
            | LoadName(name)
            | StoreName(name)
            | DeleteName(name)
            | LoadAttribute(name)
            | StoreAttribute(name)
            | DeleteAttribute(name)
            | LoadMethod(name)
            | LoadEntryOrGlobal(name)
            | Import(name)
            | ImportLazily(name)
            | ImportFrom(name) => Parameter::Name(name),
            LoadSuper { name, explicit } => Parameter::NameAndFlag(name, explicit),
            TakeLocal(local)
            | LoadEntryOrCell(local)
            | LoadLocal(local)
            | StoreLocal(local)
            | DeleteLocal(local)
            | MakeCell(local)
            | LoadCell(local)
            | StoreCell(local)
            | DeleteCell(local)
            | LoadClassCell(local) => Parameter::Local(local),
            CopyFreeVariables(count) => Parameter::LastLocals(count),
            Unary(operator) => Parameter::Symbol(operator.symbol()),
            Binary(operator) | InPlace(operator) => Parameter::Symbol(operator.symbol()),
            Compare(operator) | CompareToBool(operator) => Parameter::Symbol(operator.symbol()),
            Format(conversion) | Convert(conversion) | BuildInterpolation(conversion) => {
                Parameter::Symbol(conversion.symbol()?)
            }
            LoadSpecial(method) => Parameter::Symbol(method.symbol()),
            Typing(operation) => Parameter::Symbol(operation.symbol()),
            MakeFunction(parts) | SetFunctionPart(parts) => Parameter::Number(parts.into()),
            GetAwaitable(number) | MatchClass(number) | UnpackStarred { leading: number } => {
                Parameter::Number(number)
            }
            Is { negated } | Contains { negated } => Parameter::Negated(negated),
            _ => return None,
        })
    }
}

impl UnaryOp {
    fn symbol(self) -> &'static str {
        match self {
            Self::Positive => "+",
            Self::Negative => "-",
            Self::Invert => "~",
            Self::Not => "not",
        }
    }
}

impl BinaryOp {
    fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::TrueDivide => "/",
            Self::FloorDivide => "//",
            Self::Remainder => "%",
            Self::Power => "**",
            Self::MatrixMultiply => "@",
            Self::ShiftLeft => "<<",
            Self::ShiftRight => ">>",
            Self::And => "&",
            Self::Or => "|",
            Self::Xor => "^",
        }
    }
}

impl CompareOp {
    fn symbol(self) -> &'static str {
        match self {
            Self::Less => "<",
            Self::LessEqual => "<=",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Greater => ">",
            Self::GreaterEqual => ">=",
        }
    }
}

impl Conversion {
    fn symbol(self) -> Option<&'static str> {
        match self {
            Self::None => None,
            Self::Str => Some("s"),
            Self::Repr => Some("r"),
            Self::Ascii => Some("a"),
        }
    }
}

impl Special {
    fn symbol(self) -> &'static str {
        match self {
            Self::Enter => "__enter__",
            Self::Exit => "__exit__",
            Self::AsyncEnter => "__aenter__",
            Self::AsyncExit => "__aexit__",
        }
    }
}

impl TypingOp {
    fn symbol(self) -> &'static str {
        match self {
            Self::TypeVar => "TypeVar",
            Self::BoundTypeVar => "bound TypeVar",
            Self::ConstrainedTypeVar => "constrained TypeVar",
            Self::ParamSpec => "ParamSpec",
            Self::TypeVarTuple => "TypeVarTuple",
            Self::SetDefault => "set default",
            Self::SetParameters => "set parameters",
            Self::Generic => "Generic",
            Self::Alias => "alias",
        }
    }
}
