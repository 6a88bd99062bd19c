//! Refuses a node whose keys contradict one another.

use std::collections::HashSet;

use super::node::{NodeSpec, State};
use super::operands::{Arity, Yield};
use super::requirement::Requirement;
use crate::diagnostic::Problem;

pub(super) fn check(node: &NodeSpec<'_>) -> Result<(), Problem> {
    match contradiction(node) {
        Some(cause) => Err(node.problem(cause)),
        None => check_names(node),
    }
}

fn contradiction(node: &NodeSpec<'_>) -> Option<&'static str> {
    let NodeSpec { flags, operands, .. } = node;
    let (floats, pinned) = (node.state == State::Floats, node.state == State::Pinned);
    let has_value = operands.yields != Yield::Nothing;
    let one_value = has_value && !matches!(operands.yields, Yield::Tuple(_));
    let unallocated = matches!(node.value(), Some(Requirement::Manual | Requirement::Nowhere));
    let fixed_arity = |count| operands.arity == Arity::Fixed && operands.inputs.len() == count;
    let has_exit = node.payload.fields.iter().any(|(name, _)| name == "exit");
    let reads_flags =
        operands.inputs.iter().filter(|input| input.requirement == Some(Requirement::Manual));
    let rules = [
        (flags.forking && !flags.ends_block, "forks, so it needs `X`"),
        (flags.ends_block && !pinned, "ends a block, so it must be pinned"),
        (flags.ends_block && has_value, "ends a block, so it has no output"),
        (flags.forking && flags.fragile, "cannot both fork and be fragile"),
        (
            node.constructor.is_some() && !(has_value || pinned || flags.kept || flags.fragile),
            "has no output, so it must be pinned or kept",
        ),
        (flags.fragile && floats, "is fragile, so it cannot float"),
        (flags.fragile && !has_exit, "is fragile, so it needs the attribute `exit`"),
        (flags.commutative && !fixed_arity(2), "is commutative, so it needs two inputs"),
        (flags.constant_like && !fixed_arity(0), "is like a constant, so it has no inputs"),
        (
            flags.high_level && (operands.inputs.is_empty() || !one_value || unallocated),
            "stands for its first input, so it needs that and one output",
        ),
        (
            flags.high_level && (node.code.is_some() || flags.fragile || flags.rematerializable),
            "stands for its first input, so it makes no code",
        ),
        (
            flags.rematerializable && (node.is_on_path() || flags.interprocedural || !one_value),
            "is rematerializable, so it must float, make no call and have one value",
        ),
        (
            unallocated && !flags.rematerializable,
            "must be rematerializable, since the allocator does not hold its value",
        ),
        (
            flags.unspillable && (!has_value || unallocated),
            "is never spilled, so it needs a value in an allocated register",
        ),
        (
            node.yields_flags() && node.modified_flags.is_empty(),
            "yields the flags, so it must list them in `modified_flags`",
        ),
        (
            reads_flags.count() > usize::from(!node.yields_flags()),
            "reads the flags twice, or both reads and yields them",
        ),
    ];
    rules.into_iter().find_map(|(broken, cause)| broken.then_some(cause))
}

/// Operands and parameters become variables side by side, in the constructor and the emitter.
fn check_names(node: &NodeSpec<'_>) -> Result<(), Problem> {
    const RESERVED: &[&str] =
        &["buffer", "builder", "extra", "frame_state", "lines", "mode", "operands", "rest"];
    let inputs = || node.operands.inputs.iter().map(|input| input.name.to_string());
    let outputs = node.operands.outputs.iter().map(|output| output.name.to_string());
    let attributes = node.payload.parameters.iter().map(|(name, _)| name.to_string());
    let mut taken: HashSet<String> = RESERVED.iter().map(|&name| name.into()).collect();
    if let Some(name) =
        inputs().chain(outputs).chain(attributes).find(|it| !taken.insert(it.into()))
    {
        return Err(node.problem(&format!("cannot use the name `{name}`, which is taken")));
    }

    let Some(constructor) = &node.constructor else { return Ok(()) };
    let Some(arguments) = &constructor.arguments else { return Ok(()) };
    if constructor.body.is_some() || node.payload.initializer.is_some() {
        return Ok(());
    }
    let implied = [
        (node.operands.arity == Arity::Variable, "rest"),
        (node.flags.fragile, "frame_state"),
        (node.has_mode_parameter(), "mode"),
    ];
    let implied = implied.into_iter().filter(|(needed, _)| *needed).map(|(_, name)| name.into());
    match inputs().chain(implied).find(|name| arguments.iter().all(|(given, _)| given != name)) {
        Some(name) => Err(node.problem(&format!(
            "lacks `{name}` among its `args`, and has no `init_attr` or `rd_constructor`"
        ))),
        None => Ok(()),
    }
}
