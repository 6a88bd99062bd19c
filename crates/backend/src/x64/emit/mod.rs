//! Writes an allocated program: hot blocks, cold blocks, slow paths, exits, stubs and constants.

mod calls;
mod exits;
mod slow_paths;
mod stubs;
mod table;
mod vectors;

use cranelift_entity::EntityRef;
use pelamis_graph::linkage::CallDescriptor;
use pelamis_graph::{Block, Cfg, Common, Graph};
use regalloc2::Inst;
use smallvec::SmallVec;

use super::assembler::Assembler;
use super::buffer::Label;
use super::condition::Outcome;
use super::frame::Frame;
use super::operand::{Operands, Place};
use super::{X64, index};
use crate::Options;
use crate::allocate::{Allocated, Step};
use crate::code::{ALIGNMENT, Assembled};
use crate::exits::ExitTable;
use crate::layout::Layout;
use crate::program::{Action, StackWord};
use crate::storage::{Storage, Value};
use crate::target::{RegisterSet, TargetNode};
use slow_paths::SlowPath;
use stubs::disturbed_by;
use vectors::VectorUse;

/// The bytes hold the address of `exits`, which must stay where it is.
pub(crate) fn emit(
    allocated: &Allocated<X64>,
    graph: &Graph<X64>,
    cfg: &Cfg,
    exits: &ExitTable,
    options: Options,
) -> Assembled {
    let (written, surviving) = allocated.register_usage();
    let (program, vectors) = (&allocated.program, VectorUse::new(graph, cfg, &allocated.program));
    let layout = Layout::new(cfg, |block| {
        cfg[block].terminator.is_none()
            && allocated.steps(block.index()).nth(1).is_none()
            && !vectors.has_ended(
                program,
                block,
                program.blocks[block.index()].instructions.first(),
            )
    });
    let mut assembler = Assembler::new(options);
    let mut emitter = Emitter {
        allocated,
        graph,
        cfg,
        layout: &layout,
        surviving: &surviving,
        frame: lay_out_frame(allocated, graph.descriptor(), written, &surviving),
        blocks: cfg.blocks().map(|_| assembler.new_label()).collect(),
        exits: exits.exits.iter().map(|_| assembler.new_label()).collect(),
        slow_paths: Vec::new(),
        vectors,
        assembler,
    };
    emitter.blocks();
    emitter.slow_paths();
    emitter.exits(exits);
    emitter.attribute_to(None);
    emitter.assembler.finish()
}

/// The frame saves what the function promises to keep and it, or anything it calls, may change.
fn lay_out_frame(
    allocated: &Allocated<X64>,
    descriptor: &CallDescriptor,
    mut changed: RegisterSet,
    surviving: &[RegisterSet],
) -> Frame {
    let mut save_slots = 0;
    for (index, instruction) in allocated.program.instructions.iter().enumerate() {
        if let Action::Node(
            X64::CallIf(_, _, callee)
            | X64::CheckedCallIf(_, _, callee, _)
            | X64::Common(Common::Call(callee)),
        ) = instruction.action
        {
            changed |= disturbed_by(callee);
            save_slots = save_slots.max(calls::saved_around(allocated, surviving, index).len());
        }
    }
    if !allocated.program.exits.is_empty() {
        changed |= RegisterSet::of(super::CALLER_SAVED);
    }
    let saved = changed - X64::clobbered_by(descriptor);
    Frame::new(saved, allocated.slots() + save_slots, allocated.program.outgoing, 0)
}

struct Emitter<'a> {
    allocated: &'a Allocated<X64>,
    graph: &'a Graph<X64>,
    cfg: &'a Cfg,
    layout: &'a Layout,
    /// For each instruction, the registers whose values must outlast it.
    surviving: &'a [RegisterSet],
    frame: Frame,
    blocks: Vec<Label>,
    exits: Vec<Label>,
    slow_paths: Vec<SlowPath>,
    vectors: VectorUse,
    assembler: Assembler,
}

impl Emitter<'_> {
    fn blocks(&mut self) {
        let (allocated, order) = (self.allocated, &self.layout.order);
        self.frame.enter(&mut self.assembler);
        for (index, &block) in order.iter().enumerate() {
            if self.cfg[block].cold && !self.cfg[order[index - 1]].cold {
                self.assembler.note(|| "# cold blocks".into());
            }
            if self.layout.aligned[block] {
                self.assembler.align(ALIGNMENT);
            }
            self.assembler.bind(self.blocks[block.index()]);
            let instructions = allocated.program.blocks[block.index()].instructions;
            let mut next = instructions.first();
            self.clear_upper_halves(block, next);
            for step in allocated.steps(block.index()) {
                self.attribute_to(Some(next));
                match step {
                    Step::Move { from, to } => self.relocate(from, to, next),
                    Step::Instruction(inst) => {
                        self.instruction(inst, block, order.get(index + 1).copied());
                        if inst != instructions.last() {
                            next = inst.next();
                            self.clear_upper_halves(block, next);
                        }
                    }
                }
            }
        }
    }

    /// `next` is the block that follows `block` in memory.
    fn instruction(&mut self, inst: Inst, block: Block, next: Option<Block>) {
        let allocated = self.allocated;
        let result = self.place(allocated.result(inst));
        let op = match allocated.program.instructions[inst.index()].action {
            Action::Enter => return,
            Action::Constant(bits) => return self.assembler.constant(bits, result),
            Action::Read(word) => return self.assembler.copy(self.stack_word(word), result),
            Action::Write(word) => {
                let value = self.inputs(inst)[0];
                return self.assembler.copy(value, self.stack_word(word));
            }
            Action::Jump => return self.jump(self.successor(block, 0), next),
            Action::Node(op) => op,
        };
        let exit = self.exit_of(inst);
        let operands = |inputs| Operands { inputs, result, label: exit };
        match op {
            X64::Branch(outcome, _) => self.branch(outcome, block, next),
            X64::ExitIf(outcome, _) => self.assembler.jump_if(outcome, operands(&[]).label()),
            X64::Common(Common::Deoptimize(_)) => self.assembler.node(X64::Jump, &operands(&[])),
            X64::Common(Common::Return(_)) => self.return_values(inst),
            X64::Common(Common::Call(callee)) => self.call(inst, callee),
            X64::Common(Common::TailCall(_)) => self.tail_call(inst),
            X64::Common(Common::Switch(_)) => self.jump_table(inst, block),
            X64::Common(Common::Throw) => self.assembler.put(X64::Undefined, &[]),
            X64::Common(Common::Retain) => {}
            X64::CallIf(_, outcome, descriptor) | X64::CheckedCallIf(_, outcome, descriptor, _) => {
                self.call_if(inst, outcome, descriptor);
            }
            X64::SelectByJump(outcome) | X64::FloatSelect(outcome) => {
                let (value, done) =
                    (self.inputs(inst)[index::N_FLOAT_SELECT_VALUE], self.assembler.new_label());
                self.assembler.jump_if(!outcome, done);
                self.assembler.copy(value, result);
                self.assembler.bind(done);
            }
            _ => {
                let inputs = self.inputs(inst);
                self.assembler.node(op, &operands(&inputs));
            }
        }
    }

    fn jump(&mut self, to: Block, next: Option<Block>) {
        if Some(to) != next {
            self.assembler.transfer(X64::Jump, self.blocks[to.index()]);
        }
    }

    fn branch(&mut self, outcome: Outcome, block: Block, next: Option<Block>) {
        let (yes, no) = (self.successor(block, 0), self.successor(block, 1));
        // The side that is reached by the second jump should be the next block, or the rarer one.
        let rarity = |to: Block| {
            (Some(to) == next, self.cfg[to].cold, std::cmp::Reverse(self.cfg.depth(to)))
        };
        let (outcome, first, second) =
            if rarity(yes) > rarity(no) { (!outcome, no, yes) } else { (outcome, yes, no) };
        self.assembler.jump_if(outcome, self.blocks[first.index()]);
        self.jump(second, next);
    }

    /// Gives the code that follows the source position of an instruction.
    fn attribute_to(&mut self, inst: Option<Inst>) {
        let instructions = &self.allocated.program.instructions;
        self.assembler.set_source(inst.and_then(|inst| instructions[inst.index()].source));
    }

    fn push(&mut self, value: Value) {
        if let Value::Literal(bits) = value
            && let Ok(small) = i32::try_from(bits as i64)
        {
            self.assembler.put(X64::PushImmediate(small), &[]);
        } else {
            let place = self.place(value);
            self.assembler.push(place);
        }
    }

    fn successor(&self, block: Block, index: usize) -> Block {
        self.layout.destination(self.cfg[block].successors[index])
    }

    fn exit_of(&self, inst: Inst) -> Option<Label> {
        let exit = self.allocated.program.instructions[inst.index()].exit?;
        Some(self.exits[exit as usize])
    }

    fn inputs(&mut self, inst: Inst) -> SmallVec<[Place; 8]> {
        self.allocated.inputs(inst).map(|value| self.place(value)).collect()
    }

    fn place(&mut self, value: Value) -> Place {
        match value {
            Value::Stored(storage) => self.stored(storage),
            Value::Literal(bits) => self.assembler.literal(bits),
            Value::Absent => Place::Absent,
        }
    }

    fn stored(&self, storage: Storage) -> Place {
        match storage {
            Storage::Register(register) => register.into(),
            Storage::Slot(slot) => self.frame.slot(slot),
        }
    }

    fn stack_word(&self, word: StackWord) -> Place {
        match word {
            StackWord::Incoming(word) => Frame::incoming(word),
            StackWord::Outgoing(word) => Frame::outgoing(word),
            StackWord::Home(slot) => self.frame.slot(slot),
        }
    }
}
