//! A function as blocks of instructions on virtual registers, in the form that regalloc2 reads.

use std::ops::Range;

use pelamis_graph::linkage::Register;
use pelamis_graph::{Exit, Lanes, SourcePosition};
use regalloc2::{Block, Inst, InstRange, Operand, PReg, PRegSet, RegClass, VReg};
use smallvec::SmallVec;

use crate::exits::Item;
use crate::target::RegisterSet;

/// What an instruction does.
#[derive(Clone, Copy)]
pub(crate) enum Action<O> {
    /// A target node, or a Call, Return or Deoptimize.
    Node(O),
    /// Defines the parameters that arrive in registers.
    Enter,
    /// Makes a constant with these bits.
    Constant(u64),
    Read(StackWord),
    Write(StackWord),
    /// Goes to the block's one successor.
    Jump,
}

/// A word of the stack that the allocator does not manage.
#[derive(Clone, Copy)]
pub(crate) enum StackWord {
    /// Shared with the caller.
    Incoming(u32),
    /// Shared with callees.
    Outgoing(u32),
    /// Where exits find one value.
    Home(u32),
}

/// How an instruction gets an input.
#[derive(Clone, Copy)]
pub(crate) enum Argument {
    /// From this operand, counted from the instruction's first.
    Operand(u32),
    /// From the constant pool.
    Literal(u64),
    /// It needs none.
    Absent,
}

/// Where control goes after an instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Flow {
    Continues,
    Branches,
    Leaves,
}

pub(crate) struct Instruction<O> {
    pub(crate) action: Action<O>,
    pub(crate) flow: Flow,
    /// Its part of [`Program::arguments`].
    pub(crate) arguments: Range<usize>,
    /// Its part of [`Program::operands`]: inputs, outputs, and then what its exit captures.
    pub(crate) operands: Range<usize>,
    pub(crate) clobbers: RegisterSet,
    /// Its index in [`Program::exits`].
    pub(crate) exit: Option<u32>,
    pub(crate) source: Option<SourcePosition>,
}

/// A way out through a frame state.
pub(crate) struct ExitSite {
    pub(crate) exit: Exit,
    pub(crate) instruction: Inst,
    pub(crate) state: Item,
    /// Its part of [`Program::captured`], which matches the instruction's last operands.
    pub(crate) captured: Range<usize>,
}

pub(crate) struct BlockCode {
    pub(crate) instructions: InstRange,
    pub(crate) predecessors: SmallVec<[Block; 2]>,
    pub(crate) successors: SmallVec<[Block; 2]>,
    pub(crate) parameters: Vec<VReg>,
    /// What it passes to the parameters of its one successor.
    pub(crate) passed: Vec<VReg>,
    pub(crate) cold: bool,
}

/// The blocks are those of the graph's `Cfg`, in its order.
pub(crate) struct Program<O> {
    pub(crate) blocks: Vec<BlockCode>,
    pub(crate) instructions: Vec<Instruction<O>>,
    pub(crate) arguments: Vec<Argument>,
    pub(crate) operands: Vec<Operand>,
    pub(crate) exits: Vec<ExitSite>,
    pub(crate) captured: Vec<Item>,
    pub(crate) virtual_registers: usize,
    /// The values that must stay in registers, as labels whose places the allocator reports.
    pub(crate) unspillable: Vec<(VReg, Inst, Inst, u32)>,
    /// For each instruction, whether a vector is live before it. Empty if none ever is.
    pub(crate) holds_vectors: Vec<bool>,
    /// How many words [`StackWord::Home`] names.
    pub(crate) homes: u32,
    /// How many words [`StackWord::Outgoing`] names.
    pub(crate) outgoing: u32,
}

impl<O> Default for Program<O> {
    fn default() -> Self {
        Self {
            blocks: Vec::new(),
            instructions: Vec::new(),
            arguments: Vec::new(),
            operands: Vec::new(),
            exits: Vec::new(),
            captured: Vec::new(),
            virtual_registers: 0,
            unspillable: Vec::new(),
            holds_vectors: Vec::new(),
            homes: 0,
            outgoing: 0,
        }
    }
}

pub(crate) fn to_physical(register: Register) -> PReg {
    match register {
        Register::General(number) => PReg::new(number.into(), RegClass::Int),
        Register::Float(number) => PReg::new(number.into(), RegClass::Float),
    }
}

pub(crate) fn from_physical(register: PReg) -> Register {
    match register.class() {
        RegClass::Int => Register::General(register.hw_enc() as u8),
        _ => Register::Float(register.hw_enc() as u8),
    }
}

impl<O> regalloc2::Function for Program<O> {
    fn num_insts(&self) -> usize {
        self.instructions.len()
    }

    fn num_blocks(&self) -> usize {
        self.blocks.len()
    }

    fn entry_block(&self) -> Block {
        Block::new(0)
    }

    fn block_insns(&self, block: Block) -> InstRange {
        self.blocks[block.index()].instructions
    }

    fn block_succs(&self, block: Block) -> &[Block] {
        &self.blocks[block.index()].successors
    }

    fn block_preds(&self, block: Block) -> &[Block] {
        &self.blocks[block.index()].predecessors
    }

    fn block_params(&self, block: Block) -> &[VReg] {
        &self.blocks[block.index()].parameters
    }

    fn is_ret(&self, inst: Inst) -> bool {
        self.instructions[inst.index()].flow == Flow::Leaves
    }

    fn is_branch(&self, inst: Inst) -> bool {
        self.instructions[inst.index()].flow == Flow::Branches
    }

    fn branch_blockparams(&self, block: Block, _: Inst, _: usize) -> &[VReg] {
        &self.blocks[block.index()].passed
    }

    fn inst_operands(&self, inst: Inst) -> &[Operand] {
        &self.operands[self.instructions[inst.index()].operands.clone()]
    }

    fn inst_clobbers(&self, inst: Inst) -> PRegSet {
        self.instructions[inst.index()].clobbers.iter().map(to_physical).collect()
    }

    fn num_vregs(&self) -> usize {
        self.virtual_registers
    }

    fn debug_value_labels(&self) -> &[(VReg, Inst, Inst, u32)] {
        &self.unspillable
    }

    fn spillslot_size(&self, class: RegClass) -> usize {
        let may_be_vector = class == RegClass::Float && !self.holds_vectors.is_empty();
        if may_be_vector { Lanes::Four64.bytes() as usize / 8 } else { 1 }
    }

    fn is_block_cold(&self, block: Block) -> bool {
        self.blocks[block.index()].cold
    }
}
