//! Compiles a graph of toy nodes to text. `[n]` is a word of the frame, and `#n` a number.

use cranelift_entity::EntityRef;
use pelamis_graph::Graph;
use pelamis_graph::linkage::Register;

use super::{FP_NAMES, GP_NAMES, Toy};
use crate::Error;
use crate::allocate::{Allocated, Step, allocate};
use crate::lower::lower;
use crate::program::{Action, StackWord};
use crate::storage::{Storage, Value};

/// What a node's `emit` refers to.
pub(super) struct Operands<'a> {
    pub(super) inputs: &'a [&'a str],
    pub(super) result: &'a str,
    pub(super) results: &'a [&'a str],
}

impl Operands<'_> {
    pub(super) fn all_inputs(&self) -> String {
        self.inputs.join(" ")
    }
}

/// One block of a compiled function.
#[derive(Debug)]
pub(super) struct Text {
    pub(super) lines: Vec<String>,
    /// The true side first.
    pub(super) successors: Vec<usize>,
}

pub(super) fn compile(graph: &Graph<Toy>) -> Result<Vec<Text>, Error> {
    let cfg = graph.cfg();
    let allocated = allocate(lower(graph, &cfg)?.0, graph.descriptor(), true)?;
    let text = |block: pelamis_graph::Block| {
        let mut lines = Vec::new();
        allocated.steps(block.index()).for_each(|step| write(&allocated, step, &mut lines));
        Text { lines, successors: cfg[block].successors.iter().map(|to| to.index()).collect() }
    };
    Ok(cfg.blocks().map(text).collect())
}

fn write(allocated: &Allocated<Toy>, step: Step, lines: &mut Vec<String>) {
    let inst = match step {
        Step::Move { from, to } => {
            return lines.push(format!("move {} {}", stored(to), stored(from)));
        }
        Step::Instruction(inst) => inst,
    };
    let inputs: Vec<String> = allocated.inputs(inst).map(place).collect();
    let results: Vec<String> = allocated.results(inst).map(place).collect();
    let [inputs, results] =
        [&inputs, &results].map(|it| Vec::from_iter(it.iter().map(String::as_str)));
    let result = results.first().copied().unwrap_or_default();
    match allocated.program.instructions[inst.index()].action {
        Action::Node(op) => {
            op.write_text(&Operands { inputs: &inputs, result, results: &results }, lines)
        }
        Action::Constant(bits) => lines.push(format!("constant {result} #{}", bits as i64)),
        Action::Write(StackWord::Home(slot)) => lines.push(format!("move [{slot}] {}", inputs[0])),
        Action::Enter | Action::Jump => {}
        _ => unreachable!("a toy function shares no stack with another"),
    }
}

fn place(value: Value) -> String {
    match value {
        Value::Stored(storage) => stored(storage),
        Value::Literal(bits) => format!("#{}", bits as i64),
        Value::Absent => String::new(),
    }
}

fn stored(storage: Storage) -> String {
    match storage {
        Storage::Register(Register::General(number)) => GP_NAMES[usize::from(number)].into(),
        Storage::Register(Register::Float(number)) => FP_NAMES[usize::from(number)].into(),
        Storage::Slot(slot) => format!("[{slot}]"),
    }
}
