//! Checks `%reg_classes`.

use std::collections::HashSet;

use crate::diagnostic::Problem;
use crate::limits;
use crate::perl::Value;
use crate::spelling::MODES;

const CALLER_SAVE: usize = 1;
const CALLEE_SAVE: usize = 2;
const RESERVED: usize = 4;

/// How a value is held.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    Word,
    Float,
    Vector,
}

impl Mode {
    /// The mode of the class that holds it. Vectors share the registers of floats.
    pub(super) fn held_in(self) -> Self {
        if self == Self::Vector { Self::Float } else { self }
    }

    pub(super) fn read(value: &Value) -> Result<Self, Problem> {
        match value.text()? {
            "Word" => Ok(Self::Word),
            "Float" => Ok(Self::Float),
            "Vector" => Ok(Self::Vector),
            other => Err(value.unknown("mode", other, MODES)),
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

pub(super) fn read_classes(classes: &Value) -> Result<Vec<RegisterClass>, Problem> {
    let read_class = |(name, entries): &(Value, Value)| {
        let no_mode = || entries.problem("a class ends with a hash that gives its mode");
        let (last, registers) = entries.list()?.split_last().ok_or_else(no_mode)?;
        limits::few(entries, registers.len(), "registers")?;
        let last = last.record()?;
        Ok(RegisterClass {
            name: name.identifier()?.to_string(),
            mode: Mode::read(last.require("mode")?)?.held_in(),
            manual: !last.flags("flags", &["manual_ra"])?.is_empty(),
            registers: registers.iter().map(read_register).collect::<Result<_, _>>()?,
        })
    };
    limits::few(classes, classes.entries()?.len(), "classes")?;
    let read: Vec<_> = classes.entries()?.iter().map(read_class).collect::<Result<_, _>>()?;
    let mut seen = HashSet::new();
    for (_, class) in classes.entries()? {
        for name in class.list()?.iter().filter_map(|entry| entry.record().ok()?.get("name")) {
            if !seen.insert(name.text()?) {
                return Err(name.problem(format!("two registers are named `{}`", name.text()?)));
            }
        }
    }
    let allocated = |mode| read.iter().filter(|class| !class.manual && class.mode == mode).count();
    if allocated(Mode::Word) > 1 || allocated(Mode::Float) > 1 {
        return Err(classes.problem("the allocator has one class for each mode"));
    }
    Ok(read)
}

fn read_register(entry: &Value) -> Result<Register, Problem> {
    let entry = entry.record()?;
    let bits = entry.require("type")?;
    let role = match bits.integer()? {
        CALLER_SAVE => Role::CallerSave,
        CALLEE_SAVE => Role::CalleeSave,
        bits if bits & !(CALLER_SAVE | CALLEE_SAVE) == RESERVED => Role::Reserved,
        _ => return Err(bits.problem("expected 1 (caller-save), 2 (callee-save) or 4 (reserved)")),
    };
    Ok(Register { name: entry.require("name")?.text()?.into(), role })
}
