//! Runs regalloc2 on a [`Program`] and answers what emission asks about the result.

use pelamis_graph::linkage::CallDescriptor;
use regalloc2::checker::Checker;
use regalloc2::{
    Algorithm, Allocation, Block, Edit, Function, Inst, InstOrEdit, MachineEnv, OperandKind,
    Output, PRegSet, RegClass, RegallocOptions,
};

use crate::Error;
use crate::exits::{ExitRecord, ExitTable, Handler, States};
use crate::program::{Argument, Program, from_physical, to_physical};
use crate::storage::{Storage, Value};
use crate::target::{RegisterSet, TargetNode};

/// What one instruction may need of a class at once.
const FEWEST_REGISTERS: u32 = 4;

/// A program whose values all have places.
pub(crate) struct Allocated<O> {
    pub(crate) program: Program<O>,
    output: Output,
}

/// One thing that a block does.
#[derive(Clone, Copy)]
pub(crate) enum Step {
    /// At least one side is a register.
    Move {
        from: Storage,
        to: Storage,
    },
    Instruction(Inst),
}

pub(crate) fn allocate<O: TargetNode>(
    program: Program<O>,
    descriptor: &CallDescriptor,
    check: bool,
) -> Result<Allocated<O>, Error> {
    let allowed = allowed_registers(&program, descriptor)?;
    let preferred = match descriptor.allocatable {
        Some(_) => allowed,
        None => O::CALLER_SAVED,
    };
    let environment = MachineEnv {
        preferred_regs_by_class: by_class(preferred),
        non_preferred_regs_by_class: by_class(allowed - preferred),
        scratch_by_class: [None; 3],
        fixed_stack_slots: Vec::new(),
    };
    let options =
        RegallocOptions { verbose_log: false, validate_ssa: check, algorithm: Algorithm::Ion };
    let output = regalloc2::run(&program, &environment, &options)
        .map_err(|error| Error::Allocation(error.to_string()))?;
    if output.debug_locations.iter().any(|(.., place)| place.is_stack()) {
        return Err(Error::Allocation(
            "no register is left for a value that is never spilled".into(),
        ));
    }
    if check {
        let mut checker = Checker::new(&program, &environment);
        checker.prepare(&output);
        checker.run().map_err(|errors| Error::Allocation(format!("{errors:?}")))?;
    }
    Ok(Allocated { program, output })
}

fn allowed_registers<O: TargetNode>(
    program: &Program<O>,
    descriptor: &CallDescriptor,
) -> Result<RegisterSet, Error> {
    let Some(listed) = &descriptor.allocatable else { return Ok(O::ALLOCATABLE) };
    let allowed = RegisterSet::of(listed) & O::ALLOCATABLE;
    let suffices = |(class, registers): (RegClass, RegisterSet)| {
        (allowed & registers).len() >= FEWEST_REGISTERS
            || program.operands.iter().all(|it| it.class() != class)
    };
    if [(RegClass::Int, RegisterSet::GENERAL), (RegClass::Float, RegisterSet::FLOAT)]
        .into_iter()
        .all(suffices)
    {
        return Ok(allowed);
    }
    let name = descriptor.name;
    Err(Error::Unsupported(format!(
        "with under {FEWEST_REGISTERS} registers of a class, as `{name}` asks"
    )))
}

fn by_class(registers: RegisterSet) -> [PRegSet; 3] {
    [RegClass::Int, RegClass::Float, RegClass::Vector].map(|class| {
        registers.iter().map(to_physical).filter(|register| register.class() == class).collect()
    })
}

/// What a stretch of code does to the registers.
#[derive(Clone, Copy, Default)]
struct Usage {
    /// Those that it reads before it writes them.
    read: RegisterSet,
    written: RegisterSet,
}

impl Usage {
    fn live_before(self, live_after: RegisterSet) -> RegisterSet {
        (live_after - self.written) | self.read
    }
}

impl<O> Allocated<O> {
    /// How many words of the frame hold values: the homes, and then the allocator's own.
    pub(crate) fn slots(&self) -> u32 {
        self.program.homes + self.output.num_spillslots as u32
    }

    pub(crate) fn steps(&self, block: usize) -> impl Iterator<Item = Step> {
        let steps = self.output.block_insts_and_edits(&self.program, Block::new(block));
        steps.map(|step| match step {
            InstOrEdit::Inst(inst) => Step::Instruction(inst),
            InstOrEdit::Edit(&Edit::Move { from, to }) => {
                Step::Move { from: self.storage(from), to: self.storage(to) }
            }
        })
    }

    pub(crate) fn inputs(&self, inst: Inst) -> impl Iterator<Item = Value> {
        let arguments = self.program.instructions[inst.index()].arguments.clone();
        self.program.arguments[arguments].iter().map(move |&argument| self.value(inst, argument))
    }

    pub(crate) fn result(&self, inst: Inst) -> Value {
        self.results(inst).next().unwrap_or(Value::Absent)
    }

    /// Where an instruction leaves each value that it defines.
    pub(crate) fn results(&self, inst: Inst) -> impl Iterator<Item = Value> {
        let operands = self.program.inst_operands(inst).iter().zip(self.output.inst_allocs(inst));
        let defined = operands.filter(|(operand, _)| operand.kind() == OperandKind::Def);
        defined.map(|(_, &place)| Value::Stored(self.storage(place)))
    }

    /// The places of what each exit captures.
    pub(crate) fn exit_table(
        &self,
        states: States,
        descriptor: &'static CallDescriptor,
        handler: Option<Handler>,
    ) -> ExitTable {
        let mut exits = Vec::with_capacity(self.program.exits.len());
        let mut places = Vec::with_capacity(self.program.captured.len());
        for site in &self.program.exits {
            let items = self.program.captured[site.captured.clone()].iter().copied();
            places.extend(items.zip(self.captured(site.instruction).map(|it| self.storage(it))));
            places[site.captured.clone()].sort_unstable_by_key(|&(item, _)| item);
            let places = site.captured.clone();
            exits.push(ExitRecord { exit: site.exit, state: site.state, places });
        }
        ExitTable { descriptor, handler, states, exits, places }
    }

    /// The registers that the function writes, and for each instruction those that must survive
    /// it: what is read after it or by its exit, and is not its result.
    pub(crate) fn register_usage(&self) -> (RegisterSet, Vec<RegisterSet>) {
        let blocks = &self.program.blocks;
        let steps: Vec<Vec<(Step, Usage)>> = (0..blocks.len())
            .map(|block| self.steps(block).map(|step| (step, self.usage(step))).collect())
            .collect();
        let mut written = RegisterSet::default();
        steps.iter().flatten().for_each(|(_, usage)| written |= usage.written);

        let mut live_in = vec![RegisterSet::default(); blocks.len()];
        let mut surviving = vec![RegisterSet::default(); self.program.instructions.len()];
        // Each pass carries liveness around one more level of loops.
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (index, block) in blocks.iter().enumerate().rev() {
                let mut live = RegisterSet::default();
                block.successors.iter().for_each(|to| live |= live_in[to.index()]);
                for &(step, usage) in steps[index].iter().rev() {
                    if let Step::Instruction(inst) = step {
                        surviving[inst.index()] = live - usage.written;
                    }
                    live = usage.live_before(live);
                }
                let is_header = block.predecessors.iter().any(|from| from.index() >= index);
                changed |= std::mem::replace(&mut live_in[index], live) != live && is_header;
            }
        }
        for site in &self.program.exits {
            let surviving = &mut surviving[site.instruction.index()];
            self.captured(site.instruction).for_each(|place| *surviving |= register_in(place));
        }
        (written, surviving)
    }

    fn usage(&self, step: Step) -> Usage {
        let inst = match step {
            Step::Move { from, to } => {
                return Usage { read: from.registers(), written: to.registers() };
            }
            Step::Instruction(inst) => inst,
        };
        let written = self.program.instructions[inst.index()].clobbers;
        let mut usage = Usage { written, ..Usage::default() };
        let operands = self.program.inst_operands(inst).iter();
        for (operand, &place) in operands.zip(self.output.inst_allocs(inst)) {
            match operand.kind() {
                OperandKind::Use => usage.read |= register_in(place),
                OperandKind::Def => usage.written |= register_in(place),
            }
        }
        usage
    }

    fn captured(&self, inst: Inst) -> impl Iterator<Item = Allocation> {
        let exit = self.program.instructions[inst.index()].exit;
        let count = exit.map_or(0, |exit| self.program.exits[exit as usize].captured.len());
        let places = self.output.inst_allocs(inst);
        places[places.len() - count..].iter().copied()
    }

    fn value(&self, inst: Inst, argument: Argument) -> Value {
        match argument {
            Argument::Operand(index) => {
                Value::Stored(self.storage(self.output.inst_allocs(inst)[index as usize]))
            }
            Argument::Literal(bits) => Value::Literal(bits),
            Argument::Absent => Value::Absent,
        }
    }

    fn storage(&self, place: Allocation) -> Storage {
        match place.as_reg() {
            Some(register) => Storage::Register(from_physical(register)),
            None => Storage::Slot(self.program.homes + place.index() as u32),
        }
    }
}

fn register_in(place: Allocation) -> RegisterSet {
    place.as_reg().map_or_else(RegisterSet::default, |register| from_physical(register).into())
}
