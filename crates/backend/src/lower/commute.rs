//! Swaps the inputs of a commutative instruction that overwrites its first, if that saves a copy:
//! the first is needed later and the second is not.
//!
//! "Later" is judged by the order of the instructions and by loops. A wrong guess costs one move.

use cranelift_entity::EntityRef;
use pelamis_graph::{Cfg, Operator, Properties};
use regalloc2::{Operand, OperandConstraint, OperandKind, VReg};

use crate::program::{Action, Argument, Program};

pub(super) fn reuse_dying_inputs<O: Operator>(program: &mut Program<O>, cfg: &Cfg) {
    let mut made_in = vec![0; program.virtual_registers];
    // An operand's index, so that an instruction's own exit counts as later than its inputs.
    let mut last_use = vec![0; program.virtual_registers];
    for (index, block) in program.blocks.iter().enumerate() {
        block.parameters.iter().for_each(|value| made_in[value.vreg()] = index);
        let operands = |inst: regalloc2::Inst| &program.instructions[inst.index()].operands;
        let end = operands(block.instructions.last()).end;
        for position in operands(block.instructions.first()).start..end {
            let operand = program.operands[position];
            match operand.kind() {
                OperandKind::Def => made_in[operand.vreg().vreg()] = index,
                OperandKind::Use => last_use[operand.vreg().vreg()] = position,
            }
        }
        block.passed.iter().for_each(|value| last_use[value.vreg()] = end);
    }

    for (block, code) in cfg.blocks().zip(&program.blocks) {
        let header = cfg.loops(block).next().map_or(0, EntityRef::index);
        for inst in code.instructions.iter() {
            let instruction = &program.instructions[inst.index()];
            let first = instruction.operands.start;
            let dies = |value: VReg| {
                last_use[value.vreg()] <= first + 1 && made_in[value.vreg()] >= header
            };
            if let Action::Node(op) = instruction.action
                && let [Argument::Operand(_), Argument::Operand(_)] =
                    program.arguments[instruction.arguments.clone()]
                && let [left, right, result, ..] =
                    &mut program.operands[instruction.operands.clone()]
                && result.constraint() == OperandConstraint::Reuse(0)
                && op.info().properties.contains(Properties::COMMUTATIVE)
                && dies(right.vreg())
                && !dies(left.vreg())
            {
                (*left, *right) = (holding(*left, right.vreg()), holding(*right, left.vreg()));
            }
        }
    }
}

fn holding(operand: Operand, value: VReg) -> Operand {
    Operand::new(value, operand.constraint(), operand.kind(), operand.pos())
}
