//! Reads what goes into a node and what comes out: `arity`, `reg_req`, `ins`, `outs` and `mode`.

use quote::format_ident;
use syn::Ident;

use super::registers::{Mode, RegisterClass};
use super::requirement::{Constraint, Requirement};
use crate::diagnostic::Problem;
use crate::limits;
use crate::perl::{Record, Value};

#[derive(Clone)]
pub(crate) struct Operands {
    pub(crate) arity: Arity,
    pub(crate) inputs: Vec<Operand>,
    /// Unless they are a tuple, the node's value and then the registers that it destroys.
    pub(crate) outputs: Vec<Operand>,
    pub(crate) yields: Yield,
}

#[derive(Clone)]
pub(crate) struct Operand {
    pub(crate) name: Ident,
    /// `None` if `reg_req` is silent: an input may be anywhere, and an output in any register.
    pub(crate) requirement: Option<Requirement>,
    /// For an input, whether some output must differ from it.
    pub(crate) late: bool,
}

/// Whether further inputs follow the named ones.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Arity {
    Fixed,
    /// They are given to the constructor.
    Variable,
    /// They are added to what the constructor returns.
    Dynamic,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Yield {
    Nothing,
    Value(Mode),
    /// A value whose mode is a parameter of the constructor.
    AnyMode,
    Tuple(Vec<Mode>),
}

impl Operands {
    /// With `has_value`, there is an output even if no key mentions it.
    pub(super) fn read(
        keys: &Record<'_>,
        classes: &[RegisterClass],
        has_value: bool,
    ) -> Result<Self, Problem> {
        let sides = keys.get("reg_req").map(Value::record).transpose()?;
        let side = |key| sides.as_ref().and_then(|sides| sides.get(key));
        let (arity, number) = keys.get("arity").map_or(Ok((Arity::Fixed, None)), read_arity)?;
        let inputs = count(&[length(side("in"))?, length(keys.get("ins"))?, number], "inputs")?;
        let outputs = count(&[length(side("out"))?, length(keys.get("outs"))?], "outputs")?;
        let outputs = outputs.max(usize::from(has_value || keys.get("mode").is_some()));

        let constraints = |key| side(key).map_or(Ok(&[][..]), Value::list);
        let (ins, outs) = Constraint::read_all(constraints("in")?, constraints("out")?, classes)?;
        let operand = |key, given: &[Constraint], index: usize, default: Ident| {
            Ok(Operand {
                name: keys.list(key)?.get(index).map_or(Ok(default), Value::identifier)?,
                requirement: given.get(index).map(|constraint| constraint.requirement),
                late: key == "ins"
                    && outs.iter().any(|output| output.differs_from.contains(&index)),
            })
        };
        let input = |index| operand("ins", &ins, index, format_ident!("op_{}", index + 1));
        let output = |index| match index {
            0 => operand("outs", &outs, index, format_ident!("result")),
            _ => operand("outs", &outs, index, format_ident!("result_{}", index + 1)),
        };
        let mut operands = Self {
            arity,
            inputs: (0..inputs).map(input).collect::<Result<_, Problem>>()?,
            outputs: (0..outputs).map(output).collect::<Result<_, Problem>>()?,
            yields: Yield::Nothing,
        };
        operands.yields = operands.read_yield(keys)?;
        Ok(operands)
    }

    /// The outputs that hold values.
    pub(crate) fn results(&self) -> &[Operand] {
        match self.yields {
            Yield::Nothing => &[],
            Yield::Value(_) | Yield::AnyMode => &self.outputs[..1],
            Yield::Tuple(_) => &self.outputs,
        }
    }

    fn read_yield(&self, keys: &Record<'_>) -> Result<Yield, Problem> {
        let Some((value, destroyed)) = self.outputs.split_first() else {
            return Ok(Yield::Nothing);
        };
        if let (None, Some(names)) = (keys.get("mode"), keys.get("outs")) {
            let modes: Option<_> = self.outputs.iter().map(|output| self.mode_of(output)).collect();
            let cause = "without a `mode` these are a tuple, so each needs an allocated register";
            return modes.map(Yield::Tuple).ok_or_else(|| names.problem(cause));
        }
        if destroyed.iter().any(|it| !matches!(it.requirement, Some(Requirement::Fixed(..)))) {
            let cause = "an output after the value is a destroyed register, which must be named";
            return Err(keys.require("reg_req")?.problem(cause));
        }
        let Some(written) = keys.get("mode") else { return Ok(Yield::AnyMode) };
        let mode = Mode::read(written)?;
        match self.mode_of(value) {
            Some(held) if held != mode.held_in() => {
                Err(written.problem("the output's class has another mode"))
            }
            _ => Ok(Yield::Value(mode)),
        }
    }

    /// The mode of the operand's class, if the allocator knows the class.
    fn mode_of(&self, operand: &Operand) -> Option<Mode> {
        match operand.requirement? {
            Requirement::Nowhere | Requirement::Manual => None,
            Requirement::Reuse(input) => self.mode_of(&self.inputs[input]),
            Requirement::Register(mode)
            | Requirement::RegisterOrMemory(mode)
            | Requirement::Fixed(mode, _) => Some(mode),
        }
    }
}

/// A number of operands, and the value that implies it.
type Claim<'a> = Option<(&'a Value, usize)>;

fn read_arity(arity: &Value) -> Result<(Arity, Claim<'_>), Problem> {
    match arity.text()? {
        "variable" | "any" => Ok((Arity::Variable, None)),
        "dynamic" => Ok((Arity::Dynamic, None)),
        other => match other.parse() {
            Ok(number) => Ok((Arity::Fixed, Some((arity, number)))),
            Err(_) => Err(arity.unknown("arity", other, ["variable", "dynamic", "any"])),
        },
    }
}

fn length(array: Option<&Value>) -> Result<Claim<'_>, Problem> {
    array.map(|array| Ok((array, array.list()?.len()))).transpose()
}

/// The number on which all the keys that are present agree.
fn count(claims: &[Claim<'_>], what: &str) -> Result<usize, Problem> {
    let mut claims = claims.iter().flatten();
    let Some(&(first, count)) = claims.next() else { return Ok(0) };
    limits::few(first, count, what)?;
    match claims.find(|(_, other)| *other != count) {
        Some((place, other)) => {
            Err(place
                .problem(format!("the number of {what} is {other} here but {count} elsewhere")))
        }
        None => Ok(count),
    }
}
