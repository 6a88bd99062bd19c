//! Checks `%reg_classes`, and the `reg_req` strings that refer to it.

use crate::error::Problem;
use crate::value::Value;

const CALLER_SAVE: usize = 1;
const CALLEE_SAVE: usize = 2;
const RESERVED: usize = 4;

/// How a value is held.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    Word,
    Float,
}

impl Mode {
    pub(crate) fn read(value: &Value) -> Result<Self, Problem> {
        match value.text()? {
            "Word" => Ok(Self::Word),
            "Float" => Ok(Self::Float),
            other => Err(value.problem(format!("`{other}` is none of Word, Float"))),
        }
    }
}

pub(crate) struct RegisterClass {
    pub(crate) name: String,
    pub(crate) mode: Mode,
    /// Whether the allocator never sees it, as with condition flags.
    pub(crate) manual: bool,
    /// In the order of their numbers.
    pub(crate) registers: Vec<Register>,
}

pub(crate) struct Register {
    pub(crate) name: String,
    pub(crate) role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    CallerSave,
    CalleeSave,
    Reserved,
}

pub(crate) fn read_classes(classes: &Value) -> Result<Vec<RegisterClass>, Problem> {
    let read_class = |(name, entries): &(Value, Value)| {
        let no_mode = || entries.problem("a class ends with a hash that gives its mode");
        let (last, registers) = entries.list()?.split_last().ok_or_else(no_mode)?;
        let last = last.record(&["mode", "flags"])?;
        Ok(RegisterClass {
            name: name.rust::<syn::Ident>("an identifier")?.to_string(),
            mode: Mode::read(last.require("mode")?)?,
            manual: !last.flags("flags", &["manual_ra"])?.is_empty(),
            registers: registers.iter().map(read_register).collect::<Result<_, _>>()?,
        })
    };
    classes.entries()?.iter().map(read_class).collect()
}

fn read_register(entry: &Value) -> Result<Register, Problem> {
    let entry = entry.record(&["name", "type"])?;
    let bits = entry.require("type")?;
    let role = match bits.integer()? {
        CALLER_SAVE => Role::CallerSave,
        CALLEE_SAVE => Role::CalleeSave,
        bits if bits & !(CALLER_SAVE | CALLEE_SAVE) == RESERVED => Role::Reserved,
        _ => return Err(bits.problem("expected 1 (caller-save), 2 (callee-save) or 4 (reserved)")),
    };
    Ok(Register { name: entry.require("name")?.text()?.into(), role })
}

/// Where an input or an output must be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Requirement {
    /// `none`
    Nowhere,
    /// A `manual_ra` class.
    Manual,
    /// A class.
    Register(Mode),
    /// A class with the flag `M`.
    RegisterOrMemory(Mode),
    /// A register, by its number.
    Fixed(Mode, u8),
    /// `in_rX`, counted from zero.
    Reuse(usize),
}

/// One string of a `reg_req`.
pub(crate) struct Constraint {
    pub(crate) requirement: Requirement,
    /// The inputs named by `!in_rX`, counted from zero.
    pub(crate) differs_from: Vec<usize>,
}

impl Constraint {
    pub(crate) fn of_input(value: &Value, classes: &[RegisterClass]) -> Result<Self, Problem> {
        Self::read(value, classes, 0)
    }

    pub(crate) fn of_output(
        value: &Value,
        classes: &[RegisterClass],
        inputs: usize,
    ) -> Result<Self, Problem> {
        let constraint = Self::read(value, classes, inputs)?;
        match constraint.requirement {
            Requirement::RegisterOrMemory(_) => Err(value.problem("only an input may have `:M`")),
            _ => Ok(constraint),
        }
    }

    /// `inputs` is how many inputs the string may refer to.
    fn read(value: &Value, classes: &[RegisterClass], inputs: usize) -> Result<Self, Problem> {
        let text = value.text()?;
        let input = |number: &str| match number.parse::<usize>() {
            Ok(number) if (1..=inputs).contains(&number) => Ok(number - 1),
            _ => Err(value.problem(format!("`in_r{number}` names no input that it may refer to"))),
        };
        let (body, flag) = text.split_once(':').map_or((text, None), |(b, f)| (b, Some(f)));
        let (mut places, mut differs_from) = (Vec::new(), Vec::new());
        for word in body.split_whitespace() {
            if let Some(number) = word.strip_prefix("!in_r") {
                differs_from.push(input(number)?);
            } else if let Some(number) = word.strip_prefix("in_r") {
                places.push(Requirement::Reuse(input(number)?));
            } else {
                let unknown = || value.problem(format!("`{word}` is no class or register"));
                places.push(find_place(word, classes).ok_or_else(unknown)?);
            }
        }
        let requirement = match (&places[..], flag) {
            (&[place], None) => place,
            (&[Requirement::Register(mode)], Some("M")) => Requirement::RegisterOrMemory(mode),
            ([_], Some(_)) => return Err(value.problem("the only flag is `:M`, after a class")),
            _ => return Err(value.problem("expected exactly one class, register or `in_rX`")),
        };
        Ok(Self { requirement, differs_from })
    }
}

fn find_place(name: &str, classes: &[RegisterClass]) -> Option<Requirement> {
    if name == "none" {
        return Some(Requirement::Nowhere);
    }
    classes.iter().find_map(|class| {
        let number = class.registers.iter().position(|register| register.name == name);
        let place = match number {
            Some(number) => Requirement::Fixed(class.mode, number as u8),
            None if class.name == name => Requirement::Register(class.mode),
            None => return None,
        };
        Some(if class.manual { Requirement::Manual } else { place })
    })
}
