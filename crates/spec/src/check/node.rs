//! Reads one entry of `%nodes`, and supplies the defaults.

use quote::format_ident;
use syn::Ident;

use super::constructor::{Constructor, Payload};
use super::operands::{Operands, Yield};
use super::output::{Code, Templates};
use super::registers::RegisterClass;
use super::requirement::Requirement;
use crate::diagnostic::Problem;
use crate::perl::{Record, Value};
use crate::spelling::{IRN_FLAGS, OP_FLAGS, STATES};

#[derive(Clone)]
pub(crate) struct NodeSpec<'a> {
    /// The entry's key.
    place: &'a Value,
    pub(crate) name: Ident,
    pub(crate) comment: Option<&'a str>,
    pub(crate) flags: Flags,
    pub(crate) state: State,
    pub(crate) latency: f32,
    pub(crate) modified_flags: &'a [Value],
    pub(crate) operands: Operands,
    pub(crate) payload: Payload,
    pub(crate) constructor: Option<Constructor>,
    /// `None` if the target composes it from other nodes.
    pub(crate) code: Option<Code>,
    /// Whether it was derived from another entry, by [`Self::floating_twin`].
    pub(crate) is_twin: bool,
}

/// `op_flags` and `irn_flags`.
#[derive(Clone, Copy)]
pub(crate) struct Flags {
    pub(crate) labeled: bool,
    pub(crate) commutative: bool,
    pub(crate) ends_block: bool,
    pub(crate) interprocedural: bool,
    pub(crate) fragile: bool,
    pub(crate) forking: bool,
    pub(crate) high_level: bool,
    pub(crate) constant_like: bool,
    pub(crate) kept: bool,
    pub(crate) outside_blocks: bool,
    pub(crate) absent: bool,
    pub(crate) rematerializable: bool,
    pub(crate) unspillable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum State {
    Floats,
    Pinned,
    MemoryPinned,
    ExceptionPinned,
}

impl<'a> NodeSpec<'a> {
    pub(super) fn read(
        name: &'a Value,
        body: &'a Value,
        classes: &[RegisterClass],
        templates: &Templates,
    ) -> Result<Self, Problem> {
        let keys = with_templates(body)?;
        let flags = Flags::read(&keys)?;
        let state = keys.get("state").map_or(Ok(State::Floats), State::read)?;
        let constructor = Constructor::read(&keys)?;
        // A floating node is good for nothing but its value, so it need not mention one.
        let is_function = state == State::Floats && !flags.kept && constructor.is_some();
        let has_value = flags.high_level || (is_function && keys.get("reg_req").is_none());
        let operands = Operands::read(&keys, classes, has_value)?;
        let payload = Payload::read(&keys)?;
        let written = operands.inputs.iter().chain(operands.results()).map(|it| &it.name);
        let locals = written.chain(payload.fields.iter().map(|(name, _)| name)).collect();
        Ok(Self {
            place: name,
            name: name.identifier()?,
            comment: keys.get("comment").map(Value::text).transpose()?,
            flags,
            state,
            latency: keys.get("latency").map_or(Ok(1.0), read_latency)?,
            modified_flags: keys.list("modified_flags")?,
            constructor,
            code: Code::read(&keys, templates, locals)?,
            operands,
            payload,
            is_twin: false,
        })
    }

    /// `exc_pinned` and `mem_pinned` leave it to each node whether it is pinned. Nodes share their
    /// operators, so those that are not pinned have a second one.
    pub(super) fn floating_twin(&self) -> Option<Self> {
        let may_float = matches!(self.state, State::ExceptionPinned | State::MemoryPinned)
            && !(self.flags.fragile || self.flags.kept)
            && self.constructor.as_ref().is_some_and(|it| it.body.is_none());
        may_float.then(|| Self {
            name: format_ident!("Floating{}", self.name),
            state: State::Floats,
            is_twin: true,
            ..self.clone()
        })
    }

    /// Whether its value is the condition flags.
    pub(super) fn yields_flags(&self) -> bool {
        self.value() == Some(Requirement::Manual)
    }

    /// Where its first output is.
    pub(super) fn value(&self) -> Option<Requirement> {
        self.operands.outputs.first().and_then(|output| output.requirement)
    }

    /// Whether it is a link of the effect chain, or ends one.
    pub(crate) fn is_on_path(&self) -> bool {
        self.state != State::Floats || self.flags.kept
    }

    pub(crate) fn has_mode_parameter(&self) -> bool {
        self.operands.yields == Yield::AnyMode
    }

    pub(crate) fn snake_case(&self) -> String {
        let mut snake = String::new();
        for character in self.name.to_string().chars() {
            if character.is_ascii_uppercase() && !snake.is_empty() && !snake.ends_with('_') {
                snake.push('_');
            }
            snake.push(character.to_ascii_lowercase());
        }
        snake
    }

    /// An error whose cause is the node's name and then `predicate`.
    pub(super) fn problem(&self, predicate: &str) -> Problem {
        self.place.problem(format!("`{}` {predicate}", self.name))
    }
}

/// The entry's keys, and those that it lacks from its template, that one's template and so on.
fn with_templates(body: &Value) -> Result<Record<'_>, Problem> {
    let mut keys = body.record()?;
    if let Some(template) = keys.get("template") {
        keys.inherit(with_templates(template)?);
    }
    Ok(keys)
}

impl Flags {
    fn read(keys: &Record<'_>) -> Result<Self, Problem> {
        let (op, irn) = (keys.flags("op_flags", OP_FLAGS)?, keys.flags("irn_flags", IRN_FLAGS)?);
        if op.contains(&"N") && op.len() > 1 {
            return Err(keys
                .require("op_flags")?
                .problem("`N` means no flags, so it stands alone"));
        }
        Ok(Self {
            labeled: op.contains(&"L"),
            commutative: op.contains(&"C"),
            ends_block: op.contains(&"X"),
            interprocedural: op.contains(&"I"),
            fragile: op.contains(&"F"),
            forking: op.contains(&"Y"),
            high_level: op.contains(&"H"),
            constant_like: op.contains(&"c"),
            kept: op.contains(&"K"),
            outside_blocks: op.contains(&"NB"),
            absent: op.contains(&"NI"),
            rematerializable: irn.contains(&"R"),
            unspillable: irn.contains(&"N"),
        })
    }
}

impl State {
    fn read(value: &Value) -> Result<Self, Problem> {
        match value.text()? {
            "floats" => Ok(Self::Floats),
            "pinned" => Ok(Self::Pinned),
            "mem_pinned" => Ok(Self::MemoryPinned),
            "exc_pinned" => Ok(Self::ExceptionPinned),
            other => Err(value.unknown("state", other, STATES)),
        }
    }
}

fn read_latency(value: &Value) -> Result<f32, Problem> {
    let cycles = value.text()?.parse().ok().filter(|it: &f32| it.is_finite() && *it >= 0.0);
    cycles.map(f32::abs).ok_or_else(|| value.problem("expected a number of cycles"))
}
