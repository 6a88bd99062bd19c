//! Finds the instructions before which a vector is live.
//!
//! The allocator holds vectors in the class of floats, and does not say what a move moves. So
//! wherever one is live, all moves of that class must take a whole register.
//!
//! Cost: a sweep for each level of loops, if there is a vector.

use regalloc2::{Function, Inst, OperandKind, VReg};
use rustc_hash::FxHashSet;

use crate::Error;
use crate::program::{Action, Program};
use crate::target::TargetNode;

/// Sets [`Program::holds_vectors`]. Refuses a vector that lives across a call, whose callee or
/// slow path would keep only a float's worth of it.
pub(super) fn trace<O: TargetNode>(
    program: &mut Program<O>,
    vectors: &FxHashSet<VReg>,
) -> Result<(), Error> {
    if vectors.is_empty() {
        return Ok(());
    }
    let mut holds = vec![false; program.instructions.len()];
    let mut live_in = vec![FxHashSet::default(); program.blocks.len()];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (index, block) in program.blocks.iter().enumerate().rev() {
            let onward = block.successors.iter().flat_map(|to| &live_in[to.index()]);
            let mut live: FxHashSet<VReg> =
                onward.chain(&block.passed).filter(|it| vectors.contains(it)).copied().collect();
            for inst in block.instructions.iter().rev() {
                if !live.is_empty() && calls(program, inst) {
                    return Err(Error::Unsupported("a vector that lives across a call".into()));
                }
                for operand in
                    program.inst_operands(inst).iter().filter(|it| vectors.contains(&it.vreg()))
                {
                    match operand.kind() {
                        OperandKind::Def => live.remove(&operand.vreg()),
                        OperandKind::Use => live.insert(operand.vreg()),
                    };
                }
                holds[inst.index()] = !live.is_empty();
            }
            live.retain(|value| !block.parameters.contains(value));
            changed |= std::mem::replace(&mut live_in[index], live).len() != live_in[index].len();
        }
    }
    program.holds_vectors = holds;
    Ok(())
}

fn calls<O: TargetNode>(program: &Program<O>, inst: Inst) -> bool {
    matches!(program.instructions[inst.index()].action, Action::Node(op) if op.descriptor().is_some())
}
