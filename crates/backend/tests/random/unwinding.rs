//! Checks an object's `.eh_frame` at every instruction that can be reached.
//!
//! A decoder follows each function from its entry, and tracks where the caller's registers have
//! gone. It knows nothing of how frames are laid out.

use std::collections::{BTreeSet, HashMap, HashSet};

use gimli::{BaseAddresses, CfaRule, EhFrame, RegisterRule, UnwindContext, UnwindSection, X86_64};
use iced_x86::{
    Decoder, DecoderOptions, FlowControl, Instruction, InstructionInfoFactory, Mnemonic, OpAccess,
    OpKind, Register,
};
use object::{Object, ObjectSection, ObjectSymbol};
use pelamis_backend::{Options, host_abi};
use pelamis_graph::linkage::{self, CallDescriptor, Effects, Location};
use pelamis_graph::{AliasSet, Builder, Common, Graph, Machine, Module, Symbol};

use crate::generate::case;

/// In the order of DWARF's numbers. The last stands for the return address.
#[rustfmt::skip]
const COLUMNS: [Register; 17] = {
    use Register::*;
    [RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP, R8, R9, R10, R11, R12, R13, R14, R15, RIP]
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Origin {
    /// What a register held at the entry.
    Caller(Register),
    /// Whatever the instruction at this address computed.
    Computed(u64),
}

/// A sum, which may have a multiple of a register in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Value {
    origin: Origin,
    offset: i64,
    index: Register,
}

impl Value {
    fn new(origin: Origin) -> Self {
        Self { origin, offset: 0, index: Register::None }
    }

    fn plus(self, offset: i64) -> Self {
        Self { offset: self.offset + offset, ..self }
    }
}

fn callers(register: Register) -> Value {
    Value::new(Origin::Caller(register))
}

/// The machine on one path, before an instruction.
#[derive(Clone)]
struct State {
    address: u64,
    /// Those that the caller expects to get back.
    promised: Vec<Register>,
    registers: HashMap<Register, Value>,
    memory: HashMap<Value, Value>,
    /// The latest immediate that was compared with, which bounds a jump table.
    bound: u64,
    /// The latest label whose address was taken.
    table: u64,
}

impl State {
    fn called(address: u64, promised: Vec<Register>) -> Self {
        let registers = COLUMNS.into_iter().map(|it| (it, callers(it))).collect();
        let memory = [(callers(Register::RSP), callers(Register::RIP))].into();
        Self { address, promised, registers, memory, bound: 0, table: 0 }
    }

    fn unknown(&self) -> Value {
        Value::new(Origin::Computed(self.address))
    }

    fn effective_address(&self, instruction: &Instruction) -> Value {
        let base = instruction.memory_base();
        let base = self.registers.get(&base).filter(|_| base != Register::RIP);
        base.map_or(self.unknown(), |base| Value {
            index: instruction.memory_index(),
            ..base.plus(instruction.memory_displacement64() as i64)
        })
    }

    fn read(&self, instruction: &Instruction, operand: u32) -> Value {
        let value = match instruction.op_kind(operand) {
            OpKind::Register => self.registers.get(&instruction.op_register(operand)),
            OpKind::Memory => self.memory.get(&self.effective_address(instruction)),
            _ => None,
        };
        value.copied().unwrap_or(self.unknown())
    }

    fn write(&mut self, instruction: &Instruction, value: Value) {
        match instruction.op0_kind() {
            OpKind::Memory => self.memory.insert(self.effective_address(instruction), value),
            _ => self.registers.insert(instruction.op0_register().full_register(), value),
        };
    }

    fn execute(&mut self, instruction: &Instruction) {
        let (top, unknown) = (self.registers[&Register::RSP], self.unknown());
        match instruction.mnemonic() {
            Mnemonic::Push => {
                self.memory.insert(top.plus(-8), self.read(instruction, 0));
                self.registers.insert(Register::RSP, top.plus(-8));
            }
            Mnemonic::Pop => {
                // A profiler copies the stack from its top on, so a popped word is gone.
                let value = self.memory.remove(&top).unwrap_or(unknown);
                self.registers.insert(Register::RSP, top.plus(8));
                self.write(instruction, value);
            }
            Mnemonic::Mov => self.write(instruction, self.read(instruction, 1)),
            Mnemonic::Lea => {
                if instruction.is_ip_rel_memory_operand() {
                    self.table = instruction.ip_rel_memory_address();
                }
                self.write(instruction, self.effective_address(instruction));
            }
            Mnemonic::Cmp => self.bound = instruction.try_immediate(1).unwrap_or(0),
            // Among the registers that a call changes is `rsp`, since a callee may pop arguments.
            _ => {
                let mut factory = InstructionInfoFactory::new();
                let info = factory.info(instruction);
                let writes = |it| !matches!(it, OpAccess::Read | OpAccess::CondRead);
                if instruction.op0_kind() == OpKind::Memory && writes(info.op0_access()) {
                    self.write(instruction, unknown);
                }
                for used in info.used_registers().iter().filter(|it| writes(it.access())) {
                    self.registers.insert(used.register().full_register(), unknown);
                }
            }
        }
    }

    /// Unwinds by a row of the table, and compares that with the truth.
    fn check(&self, row: &gimli::UnwindTableRow<usize>) -> Result<(), String> {
        let &CfaRule::RegisterAndOffset { register, offset } = row.cfa() else { unreachable!() };
        let frame = self.registers[&COLUMNS[usize::from(register.0)]].plus(offset);
        // A function that pops its arguments takes the return address along.
        if (Value { index: Register::None, ..frame }) != callers(Register::RSP).plus(8) {
            return Err(format!("the frame is at {frame:?}"));
        }
        if row.registers().any(|(column, _)| column.0 > X86_64::RA.0) {
            return Err("a float register has a rule".into());
        }
        for (column, register) in (0..).zip(COLUMNS) {
            let found = match row.register(gimli::Register(column)) {
                Some(RegisterRule::Offset(offset)) => self.memory.get(&frame.plus(offset)),
                None if register == Register::RIP => None,
                None if self.promised.contains(&register) => self.registers.get(&register),
                None => continue,
                Some(rule) => return Err(format!("{register:?} has the rule {rule:?}")),
            };
            if found != Some(&callers(register)) {
                return Err(format!("{register:?} unwinds to {found:?}"));
            }
        }
        Ok(())
    }
}

fn promised(descriptor: &CallDescriptor) -> Vec<Register> {
    let is_result = |it| descriptor.results.iter().any(|to| to.location == Location::Register(it));
    let general = |&register| match register {
        linkage::Register::General(number) if !is_result(register) => {
            Some(Register::RAX + u32::from(number))
        }
        _ => None,
    };
    descriptor.callee_saved.iter().filter_map(general).chain([Register::RBP]).collect()
}

/// The object's `.eh_frame`, as if both that and `.text` were at address zero.
fn linked_frames(file: &object::File<'_>) -> Vec<u8> {
    let section = file.section_by_name(".eh_frame").unwrap();
    let mut bytes = section.data().unwrap().to_vec();
    for (offset, relocation) in section.relocations() {
        let distance = (relocation.addend() - offset as i64) as i32;
        bytes[offset as usize..][..4].copy_from_slice(&distance.to_le_bytes());
    }
    bytes
}

/// The addresses that can follow an instruction, and the name of its shape if that is a rare one.
fn successors(
    instruction: &Instruction,
    state: &State,
    text: &[u8],
) -> (Vec<u64>, Option<&'static str>) {
    let (next, target) = (instruction.next_ip(), instruction.near_branch_target());
    let case = |index: u64| {
        let field = next + 4 * index;
        let distance = i32::from_le_bytes(text[field as usize..][..4].try_into().unwrap());
        (field + 4).wrapping_add_signed(distance.into())
    };
    let pops = state.registers[&Register::RSP].index != Register::None;
    match instruction.flow_control() {
        FlowControl::UnconditionalBranch => (vec![target], None),
        FlowControl::ConditionalBranch => (vec![next, target], None),
        FlowControl::IndirectBranch if state.table == next => {
            ((0..state.bound).map(case).collect(), Some("jump table"))
        }
        FlowControl::IndirectBranch if instruction.op0_kind() == OpKind::Memory => {
            (vec![], Some("tail call through the stack"))
        }
        FlowControl::IndirectBranch => (vec![], Some("tail call")),
        FlowControl::Return if instruction.op_count() > 0 => (vec![], Some("stub")),
        FlowControl::Return => (vec![], pops.then_some("return that pops")),
        FlowControl::Exception => (vec![], None),
        _ if instruction.mnemonic() == Mnemonic::And
            && instruction.op0_register() == Register::RSP =>
        {
            (vec![next], Some("exit"))
        }
        _ => (vec![next], None),
    }
}

/// Checks a module, and returns the rare shapes of code that it has.
fn check(module: &Module<Machine>, title: &str) -> BTreeSet<&'static str> {
    let bytes = pelamis_backend::object(module, Options::new()).unwrap();
    let file = object::File::parse(&*bytes).unwrap();
    let text = file.section_by_name(".text").unwrap().data().unwrap();
    let frames = linked_frames(&file);
    let frames = EhFrame::new(&frames, gimli::LittleEndian);
    let (bases, mut context) = (BaseAddresses::default().set_eh_frame(0), UnwindContext::new());

    let enter = |(name, graph): &(Symbol, Graph<_>)| {
        let symbol = file.symbol_by_name(name.as_str()).unwrap();
        State::called(symbol.address(), promised(graph.descriptor()))
    };
    let mut pending: Vec<State> = module.functions.iter().map(enter).collect();
    let (mut visited, mut shapes) = (HashSet::new(), BTreeSet::new());
    while let Some(mut state) = pending.pop() {
        let address = state.address;
        let instruction =
            Decoder::with_ip(64, &text[address as usize..], address, DecoderOptions::NONE).decode();
        frames
            .unwind_info_for_address(&bases, &mut context, address, EhFrame::cie_from_offset)
            .map_err(|error| error.to_string())
            .and_then(|row| state.check(row))
            .unwrap_or_else(|error| panic!("{title}, at {address:#x}, {instruction}: {error}"));
        if !visited.insert(address) {
            continue;
        }
        if instruction.is_call_near() {
            pending.push(State::called(instruction.near_branch_target(), vec![Register::RBP]));
        }
        let (next, shape) = successors(&instruction, &state, text);
        shapes.extend(shape);
        state.execute(&instruction);
        pending.extend(next.into_iter().map(|address| State { address, ..state.clone() }));
    }
    shapes
}

#[test]
fn the_unwind_table_is_right_at_every_instruction() {
    let check = |seed| check(&case(seed).module, &format!("seed {seed}"));
    let shapes: BTreeSet<_> = (0..60).flat_map(check).collect();
    let expected = ["exit", "jump table", "return that pops", "stub", "tail call"];
    assert_eq!(Vec::from_iter(shapes), expected);
}

#[test]
fn so_it_is_where_a_tail_call_has_no_register_to_spare() {
    let plain = CallDescriptor::c("plain", host_abi(), &[], None, Effects::writing(AliasSet::ALL));
    let careful = plain.with(|call| call.callee_saved = host_abi().registers.to_vec());
    let mut builder = Builder::new(careful);
    let target = builder.symbol(Symbol::new("f"));
    builder.effect(Common::Call(plain), &[target]);
    builder.terminate(Common::TailCall(careful), &[target]);
    let mut module = Module::default();
    module.functions.push((Symbol::new("f"), builder.finish()));
    assert_eq!(Vec::from_iter(check(&module, "f")), ["tail call through the stack"]);
}
