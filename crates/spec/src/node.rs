//! Checks one entry of `%nodes`.

use syn::{Ident, Type};

use crate::error::Problem;
use crate::output::{Field, Line, Scope, Templates};
use crate::registers::{Constraint, Mode, RegisterClass, Requirement};
use crate::value::{Record, Value};

/// A template may have every key but the first.
const KEYS: &[&str] = &[
    "template",
    "comment",
    "op_flags",
    "irn_flags",
    "state",
    "arity",
    "reg_req",
    "ins",
    "outs",
    "mode",
    "attr",
    "rd_constructor",
    "emit",
    "encode",
];

pub(crate) struct NodeSpec {
    pub(crate) name: Ident,
    pub(crate) comment: Option<String>,
    pub(crate) placement: Placement,
    pub(crate) commutative: bool,
    /// Whether it may leave through a frame state.
    pub(crate) fragile: bool,
    pub(crate) rematerialized: bool,
    /// Whether any number of inputs follows the named ones.
    pub(crate) variable: bool,
    pub(crate) inputs: Vec<Operand>,
    /// The node's value, and then the registers that it destroys.
    pub(crate) outputs: Vec<Operand>,
    pub(crate) mode: Option<Mode>,
    pub(crate) attributes: Vec<(Ident, Type)>,
    pub(crate) has_constructor: bool,
    /// `None` if the target composes it from other nodes.
    pub(crate) code: Option<Code>,
}

/// What holds a node in place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Placement {
    /// `floats`: only its inputs.
    Floats,
    /// `exc_pinned`: it stays behind the checks before it, and goes if unused.
    AfterChecks,
    /// `mem_pinned`: likewise, and it reads memory.
    AfterWrites,
    /// `pinned`: it always runs, in order.
    Pinned,
    /// `X|Y`: it ends a block that has two successors.
    Forks,
}

pub(crate) struct Operand {
    pub(crate) name: Ident,
    pub(crate) constraint: Constraint,
}

pub(crate) struct Code {
    pub(crate) text: Vec<Line>,
    pub(crate) bytes: Vec<Vec<Field>>,
}

impl NodeSpec {
    pub(crate) fn read(
        name: &Value,
        body: &Value,
        classes: &[RegisterClass],
        templates: &Templates,
    ) -> Result<Self, Problem> {
        let mut keys = body.record(KEYS)?;
        if let Some(template) = keys.get("template") {
            keys.inherit(template.record(&KEYS[1..])?);
        }
        let op_flags = keys.flags("op_flags", &["N", "C", "F", "X", "Y"])?;
        let (inputs, outputs) = read_operands(&keys, classes)?;
        let mut node = Self {
            name: name.rust("an identifier")?,
            comment: keys.get("comment").map(Value::text).transpose()?.map(String::from),
            placement: read_placement(&keys, &op_flags)?,
            commutative: op_flags.contains(&"C"),
            fragile: op_flags.contains(&"F"),
            rematerialized: !keys.flags("irn_flags", &["R"])?.is_empty(),
            variable: read_arity(keys.get("arity"), inputs.len())?,
            inputs,
            outputs,
            mode: keys.get("mode").map(Mode::read).transpose()?,
            attributes: keys.get("attr").map_or(Ok(Vec::new()), read_attributes)?,
            has_constructor: keys.flags("rd_constructor", &["NONE"])?.is_empty(),
            code: None,
        };
        node.code = node.read_code(&keys, templates)?;
        match node.contradiction() {
            Some(cause) => Err(name.problem(format!("`{}` {cause}", node.name))),
            None => Ok(node),
        }
    }

    fn read_code(&self, keys: &Record<'_>, templates: &Templates) -> Result<Option<Code>, Problem> {
        if keys.get("emit").is_none() && keys.get("encode").is_none() {
            return Ok(None);
        }
        let operands = self.inputs.iter().chain(&self.outputs).map(|operand| &operand.name);
        let locals = operands.chain(self.attributes.iter().map(|(name, _)| name)).collect();
        let scope = Scope { templates, locals };
        let (emit, encode) = (keys.require("emit")?, keys.require("encode")?);
        let (text, bytes) = (scope.read_emit(emit)?, scope.read_encode(encode)?);
        if text.len() != bytes.len() {
            return Err(
                encode.problem("`emit` and `encode` differ in their number of instructions")
            );
        }
        Ok(Some(Code { text, bytes }))
    }

    fn contradiction(&self) -> Option<&'static str> {
        let floats = self.placement == Placement::Floats;
        let mut outputs = self.outputs.iter().map(|output| output.constraint.requirement);
        let value = outputs.next();
        let rules = [
            (self.mode.is_some() != value.is_some(), "needs both a mode and an output, or neither"),
            (
                outputs.any(|output| !matches!(output, Requirement::Fixed(..))),
                "must name a register for each output after the first",
            ),
            (
                self.has_constructor
                    && self.placement != Placement::Pinned
                    && value.is_none()
                    && self.placement != Placement::Forks,
                "has no output, so it must be pinned",
            ),
            (self.fragile && floats, "is fragile, so it cannot float"),
            (
                self.fragile && !self.attributes.iter().any(|(name, _)| name == "exit"),
                "is fragile, so it needs the attribute `exit`",
            ),
            (self.rematerialized && !floats, "is rematerializable, so it must float"),
            (
                self.rematerialized
                    != matches!(value, Some(Requirement::Manual | Requirement::Nowhere)),
                "must be rematerializable exactly if the allocator does not hold its value",
            ),
            (self.commutative && self.inputs.len() != 2, "is commutative, so it needs two inputs"),
        ];
        rules.into_iter().find_map(|(broken, cause)| broken.then_some(cause))
    }
}

fn read_placement(keys: &Record<'_>, op_flags: &[&str]) -> Result<Placement, Problem> {
    let state = keys.flags("state", &["floats", "pinned", "mem_pinned", "exc_pinned"])?;
    match (op_flags.contains(&"X"), op_flags.contains(&"Y"), &state[..]) {
        (false, false, [] | ["floats"]) => Ok(Placement::Floats),
        (false, false, ["exc_pinned"]) => Ok(Placement::AfterChecks),
        (false, false, ["mem_pinned"]) => Ok(Placement::AfterWrites),
        (false, false, ["pinned"]) => Ok(Placement::Pinned),
        (false, false, _) => Err(keys.require("state")?.problem("expected one state")),
        (true, true, ["pinned"]) => Ok(Placement::Forks),
        _ => Err(keys.require("op_flags")?.problem("a control node is `X|Y` and pinned")),
    }
}

/// Whether the arity is variable.
fn read_arity(arity: Option<&Value>, inputs: usize) -> Result<bool, Problem> {
    let Some(arity) = arity else { return Ok(false) };
    match arity.text()? {
        "variable" => Ok(true),
        _ if arity.integer()? == inputs => Ok(false),
        _ => Err(arity.problem(format!("the arity differs from the {inputs} of `reg_req`"))),
    }
}

fn read_operands(
    keys: &Record<'_>,
    classes: &[RegisterClass],
) -> Result<(Vec<Operand>, Vec<Operand>), Problem> {
    let (ins, outs) = match keys.get("reg_req") {
        Some(requirements) => {
            let sides = requirements.record(&["in", "out"])?;
            (sides.list("in")?, sides.list("out")?)
        }
        None => Default::default(),
    };
    let inputs = ins.iter().map(|value| Constraint::of_input(value, classes));
    let outputs = outs.iter().map(|value| Constraint::of_output(value, classes, ins.len()));
    Ok((name_operands(keys, "ins", inputs)?, name_operands(keys, "outs", outputs)?))
}

fn name_operands(
    keys: &Record<'_>,
    key: &str,
    constraints: impl ExactSizeIterator<Item = Result<Constraint, Problem>>,
) -> Result<Vec<Operand>, Problem> {
    let (names, count) = (keys.list(key)?, constraints.len());
    if names.len() != count {
        let cause = format!("`{key}` must have the {count} names that `reg_req` calls for");
        return Err(keys.require(key)?.problem(cause));
    }
    let operand = |(name, constraint): (&Value, Result<_, _>)| {
        Ok(Operand { name: name.rust("an identifier")?, constraint: constraint? })
    };
    names.iter().zip(constraints).map(operand).collect()
}

fn read_attributes(attr: &Value) -> Result<Vec<(Ident, Type)>, Problem> {
    let text = attr.text()?;
    let fields: syn::FieldsNamed = syn::parse_str(&format!("{{ {text} }}"))
        .map_err(|_| attr.problem(format!("`{text}` is not a list of `name: Type`")))?;
    Ok(fields.named.into_iter().filter_map(|field| Some((field.ident?, field.ty))).collect())
}
