//! Keeps the values that must never be spilled in registers, by making every instruction within
//! their lives read them there. Across a call, that takes a callee-saved register.
//!
//! The allocator's result is checked too, since it may still find no register.
//! Cost: for each such value, a walk over the blocks in which it lives.

use pelamis_graph::{Graph, Node};
use regalloc2::{Function, Inst, Operand, OperandConstraint, OperandKind, OperandPos, VReg};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::program::{Action, Program};
use crate::target::TargetNode;

/// Whether the value's node has the flag `N`, or is a projection of one that has.
pub(super) fn is_marked<O: TargetNode>(graph: &Graph<O>, value: Node) -> bool {
    let maker = graph.op(value).projection().map_or(value, |_| graph.values(value)[0]);
    graph.op(maker).description().is_some_and(|it| it.unspillable)
}

/// `values` are in ascending order.
pub(super) fn hold_in_registers<O>(program: &mut Program<O>, values: &[VReg]) {
    if values.is_empty() {
        return;
    }
    let mut holds = vec![Vec::new(); program.instructions.len()];
    for (value, readers) in reading_blocks(program, values) {
        hold(program, value, &readers, &mut holds);
    }
    let end = Inst::new(program.instructions.len());
    program.unspillable =
        values.iter().map(|&it| (it, Inst::new(0), end, it.vreg() as u32)).collect();

    let old = std::mem::take(&mut program.operands);
    for (instruction, holds) in program.instructions.iter_mut().zip(holds) {
        let captured =
            instruction.exit.map_or(0, |exit| program.exits[exit as usize].captured.len());
        let (own, captured) =
            old[instruction.operands.clone()].split_at(instruction.operands.len() - captured);
        let start = program.operands.len();
        program.operands.extend(own.iter().chain(&holds).chain(captured));
        instruction.operands = start..program.operands.len();
    }
}

/// The blocks that read each value, or pass it to their successor.
fn reading_blocks<O>(program: &Program<O>, values: &[VReg]) -> FxHashMap<VReg, Vec<usize>> {
    let mut readers: FxHashMap<_, _> = values.iter().map(|&value| (value, Vec::new())).collect();
    for (index, block) in program.blocks.iter().enumerate() {
        let operands = block.instructions.iter().flat_map(|inst| program.inst_operands(inst));
        let read = operands.filter(|it| it.kind() == OperandKind::Use).map(|it| it.vreg());
        for value in read.chain(block.passed.iter().copied()) {
            readers.entry(value).and_modify(|blocks| blocks.push(index));
        }
    }
    readers
}

/// Adds a read of `value` to each instruction before which it is live.
fn hold<O>(program: &Program<O>, value: VReg, readers: &[usize], holds: &mut [Vec<Operand>]) {
    let has = |inst, kind| {
        program.inst_operands(inst).iter().any(|it| it.vreg() == value && it.kind() == kind)
    };
    let (mut live_somewhere, mut live_out) = (FxHashSet::default(), FxHashSet::default());
    let mut work = readers.to_vec();
    while let Some(index) = work.pop() {
        let block = &program.blocks[index];
        if live_somewhere.insert(index)
            && !block.instructions.iter().any(|inst| has(inst, OperandKind::Def))
        {
            live_out.extend(block.predecessors.iter().map(|from| from.index()));
            work.extend(block.predecessors.iter().map(|from| from.index()));
        }
    }
    for index in live_somewhere {
        let block = &program.blocks[index];
        let mut live_after = live_out.contains(&index) || block.passed.contains(&value);
        for inst in block.instructions.iter().rev().take_while(|&inst| !has(inst, OperandKind::Def))
        {
            let position = if live_after { OperandPos::Late } else { OperandPos::Early };
            live_after |= has(inst, OperandKind::Use);
            // The allocator allows no operand on a jump to a merge.
            if live_after && !matches!(program.instructions[inst.index()].action, Action::Jump) {
                let read = Operand::new(value, OperandConstraint::Reg, OperandKind::Use, position);
                holds[inst.index()].push(read);
            }
        }
    }
}
