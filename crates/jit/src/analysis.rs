//! A code object's MIR, and what the profiler needs to know of each instruction.

use std::cell::OnceCell;

use pelamis_cpython::quiet::OPERAND_LIMIT;
use pelamis_cpython::{Code, Frame, Object};
use pelamis_mir::{Action, Function, Kind, NodeId};
use pelamis_optimizer::Entry;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::compile::Failure;
use crate::mir;

/// Longer code, in code units, would take too long to compile.
const LENGTH_LIMIT: u32 = 10_000;
/// So would a greater length times the number of locals, since each exit lists them all.
const AREA_LIMIT: u32 = 1_000_000;
/// Code without loops or calls needs this many instructions to repay the trip from the interpreter.
const WORTHWHILE_STEPS: usize = 16;

pub(crate) struct Analysis {
    code: Code,
    /// Made again when the compiler wants it: most code that is profiled is never compiled.
    function: OnceCell<Function>,
    /// By offset.
    steps: Vec<Option<Box<Step>>>,
    pub(crate) has_loops: bool,
    /// Whether it has a `yield from` or an `await`.
    pub(crate) delegates: bool,
    /// Whether entering the code from the interpreter gains more than it costs.
    pub(crate) is_worth_routing: bool,
}

/// An offset at which some MIR node starts, or a frame can enter.
#[derive(Clone, Default)]
pub(crate) struct Step {
    /// `None` where no serial node does.
    pub(crate) action: Option<Action>,
    /// Where the action's first operands are, from the bottom of the operand stack.
    pub(crate) operands: SmallVec<[u32; 4]>,
    pub(crate) operand_count: usize,
    /// The name of the method that is loaded from a call's result straight away.
    pub(crate) next_method: Option<u32>,
    pub(crate) heads_loop: bool,
    /// Whether a generator or a coroutine goes on here.
    pub(crate) resumes: bool,
    /// Whether compiled code could catch what the action raises.
    pub(crate) has_handler: bool,
}

impl Step {
    /// Whether the action is compiled alike whatever it has been given.
    pub(crate) fn needs_no_feedback(&self) -> bool {
        use Action::{Discard, Literal, LoadCell, LoadLocal, Null, Return, StoreLocal};
        matches!(
            self.action,
            None | Some(
                Discard | Literal(_) | LoadCell(_) | LoadLocal(_) | Null | Return | StoreLocal(_)
            )
        )
    }

    /// One of the action's first operands, in a frame that has stopped before it.
    pub(crate) fn operand(&self, frame: Frame, index: usize) -> Option<Object> {
        frame.operand(*self.operands.get(index)? as usize)
    }
}

impl Analysis {
    pub(crate) fn new(code: Code) -> Result<Self, Failure> {
        if let Some(excess) = excess(code) {
            return Err(Failure::Refused(excess));
        }
        let function = mir::build(code).map_err(|error| Failure::Refused(error.to_string()))?;
        let mut steps = steps(&function, code.length());
        for entry in pelamis_optimizer::later_entries(&function)? {
            if let Entry::Loop(offset) | Entry::Resume(offset) = entry {
                let step = steps[offset as usize].get_or_insert_default();
                step.heads_loop |= entry == Entry::Loop(offset);
                step.resumes |= entry == Entry::Resume(offset);
            }
        }
        let has_loops = steps.iter().flatten().any(|step| step.heads_loop);
        let actions = || steps.iter().flatten().filter_map(|step| step.action);
        // `ndarray.resize` refuses an array that has more references than the interpreter gives it.
        if actions()
            .any(|it| matches!(it, Action::LoadMethod(name) | Action::LoadAttribute(name) if code.name(name).as_ascii() == Some("resize")))
        {
            return Err(Failure::Refused("it calls `resize`, which counts references".into()));
        }
        let is_long = actions().count() >= WORTHWHILE_STEPS
            || actions().filter(|action| matches!(action, Action::Call { .. })).count() > 1;
        // A generator's length says little about one turn, and the interpreter resumes it cheaply.
        let is_worth_routing = has_loops || (is_long && !code.is_resumable());
        let delegates = actions().any(|action| action == Action::Send);
        Ok(Self { delegates, code, function: OnceCell::new(), steps, has_loops, is_worth_routing })
    }

    pub(crate) fn function(&self) -> &Function {
        self.function.get_or_init(|| mir::build(self.code).expect("it has been built before"))
    }

    /// Whether a frame that goes on from an instruction could come to a loop.
    pub(crate) fn has_loop_ahead(&self, offset: u32) -> bool {
        let function = self.function();
        let start = |node: NodeId| Some(function.nodes[node].before.as_ref()?.offset);
        let mut work: Vec<_> =
            function.nodes.keys().filter(|&it| start(it) == Some(offset)).collect();
        let mut seen = FxHashSet::default();
        while let Some(node) = work.pop() {
            if start(node).and_then(|it| self.step(it)).is_some_and(|step| step.heads_loop) {
                return true;
            }
            let handler = function.nodes[node].handler.map(|handler| handler.join);
            let next = function.successors(node).into_iter().chain(handler);
            work.extend(next.filter(|&it| seen.insert(it)));
        }
        false
    }

    pub(crate) fn step(&self, offset: u32) -> Option<&Step> {
        self.steps.get(offset as usize)?.as_deref()
    }
}

/// How the code is too large to compile, if it is.
pub(crate) fn excess(code: Code) -> Option<String> {
    if code.length() > LENGTH_LIMIT {
        return Some(format!("it has over {LENGTH_LIMIT} code units"));
    }
    let area = code.length().saturating_mul(code.local_count());
    (area > AREA_LIMIT).then(|| "it has too many variables for its length".into())
}

fn steps(function: &Function, length: u32) -> Vec<Option<Box<Step>>> {
    let mut steps = vec![None::<Box<Step>>; length as usize];
    for (id, node) in &function.nodes {
        let Some(before) = &node.before else { continue };
        let step = steps[before.offset as usize].get_or_insert_default();
        if let Kind::Serial { action, operands, .. } = &node.kind {
            let slot =
                |operand| Some(before.stack.iter().rposition(|name| name == operand)? as u32);
            step.action = Some(*action);
            step.operand_count = operands.len();
            step.next_method = pelamis_optimizer::method_loaded_next(function, id).map(|it| it.1);
            step.has_handler = pelamis_optimizer::handler(function, id).is_some();
            step.operands = operands.iter().take(OPERAND_LIMIT).map_while(slot).collect();
        }
    }
    steps
}
