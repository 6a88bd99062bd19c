//! Writes a Switch as a jump through a table of distances, which follows the jump.

use cranelift_entity::EntityRef;
use pelamis_graph::{Block, Common};
use regalloc2::Inst;

use super::Emitter;
use crate::x64::X64;
use crate::x64::condition::Condition;
use crate::x64::operand::{Address, Place};

impl Emitter<'_> {
    pub(super) fn jump_table(&mut self, inst: Inst, block: Block) {
        let sides = &self.cfg[block].successors;
        let label = |side: usize| self.blocks[self.successor(block, side).index()];
        let case = |(side, &to): (usize, &Block)| match self.graph.common(self.cfg[to].head)? {
            Common::IfValue(value, ..) => Some((value, label(side))),
            _ => None,
        };
        let mut cases: Vec<_> = sides.iter().enumerate().filter_map(case).collect();
        cases.sort_unstable_by_key(|&(value, _)| value);
        let (first, default) = (cases[0].0, label(sides.len() - 1));
        let mut entries = Vec::new();
        for (value, label) in cases {
            entries.resize(value.abs_diff(first) as usize, default);
            entries.push(label);
        }

        // Both registers are the instruction's to destroy.
        let index = self.inputs(inst)[0];
        let mut clobbers = self.allocated.program.instructions[inst.index()].clobbers.iter();
        let entry = clobbers
            .find_map(|it| Some(it.into()).filter(|&it| it != index))
            .expect("there are two");
        let (assembler, at) = (&mut self.assembler, |shift, offset| Address { shift, offset });
        let table = assembler.new_label();
        if first != 0 {
            assembler.constant(first as u64, entry);
            assembler.compute(X64::Subtract, &[index, entry], index);
        }
        assembler.put(X64::CompareImmediate(entries.len() as i32), &[index]);
        assembler.transfer(X64::JumpIf(!Condition::Below), default);
        assembler.address_of(table, entry);
        assembler.compute(X64::LoadAddress(at(2, 4)), &[entry, index], entry);
        assembler.compute(X64::LoadI32(at(0, -4)), &[entry, Place::Absent], index);
        assembler.compute(X64::LoadAddress(at(0, 0)), &[entry, index], index);
        assembler.put(X64::JumpIndirect, &[index]);
        assembler.bind(table);
        entries.into_iter().for_each(|label| assembler.distance(label));
    }
}
