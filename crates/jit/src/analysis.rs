//! A code object's MIR, and what the profiler needs to know of each instruction.

use pelamis_cpython::Code;
use pelamis_mir::{Action, Function, Kind};
use pelamis_optimizer::Site;
use smallvec::SmallVec;

use crate::compile::Failure;
use crate::mir;

/// Longer code, in code units, would take too long to compile.
const LENGTH_LIMIT: u32 = 10_000;
/// Code without loops or calls needs this many instructions to repay the trip from the interpreter.
const WORTHWHILE_STEPS: usize = 16;

pub(crate) struct Analysis {
    pub(crate) function: Function,
    /// By offset.
    steps: Vec<Option<Step>>,
    pub(crate) has_loops: bool,
    /// Whether entering the code from the interpreter gains more than it costs.
    pub(crate) is_worth_routing: bool,
}

/// An offset at which some MIR node starts.
#[derive(Clone, Default)]
pub(crate) struct Step {
    /// `None` where only a Join does.
    pub(crate) action: Option<Action>,
    /// Where the action's first operands are, from the bottom of the operand stack.
    pub(crate) operands: SmallVec<[u32; 4]>,
    pub(crate) heads_loop: bool,
}

impl Analysis {
    pub(crate) fn new(code: Code) -> Result<Self, Failure> {
        if code.is_resumable() {
            return Err(Failure::Refused("it is a generator or a coroutine".into()));
        }
        if code.length() > LENGTH_LIMIT {
            return Err(Failure::Refused(format!("it has over {LENGTH_LIMIT} code units")));
        }
        let function = mir::build(code).map_err(|error| Failure::Refused(error.to_string()))?;
        let mut steps = steps(&function, code.length());
        let headers = pelamis_optimizer::loop_headers(&function)?;
        for &header in &headers {
            steps[header as usize].get_or_insert_default().heads_loop = true;
        }
        let actions = || steps.iter().flatten().filter_map(|step| step.action);
        let has_loops = !headers.is_empty();
        let is_worth_routing = has_loops
            || actions().count() >= WORTHWHILE_STEPS
            || actions().filter(|action| matches!(action, Action::Call { .. })).count() > 1;
        Ok(Self { function, steps, has_loops, is_worth_routing })
    }

    pub(crate) fn step(&self, offset: u32) -> Option<&Step> {
        self.steps.get(offset as usize)?.as_ref()
    }
}

fn steps(function: &Function, length: u32) -> Vec<Option<Step>> {
    let mut steps = vec![None::<Step>; length as usize];
    for node in function.nodes.values() {
        let Some(before) = &node.before else { continue };
        let step = steps[before.offset as usize].get_or_insert_default();
        if let Kind::Serial { action, operands, .. } = &node.kind {
            let slot =
                |operand| Some(before.stack.iter().rposition(|name| name == operand)? as u32);
            step.action = Some(*action);
            step.operands = operands.iter().take(Site::OPERANDS).map_while(slot).collect();
        }
    }
    steps
}
