//! Moves whole registers while vectors are live, and clears AVX's upper halves once none is.

use cranelift_entity::EntityRef;
use pelamis_graph::linkage::Register;
use pelamis_graph::{Block, Cfg, Graph};
use regalloc2::Inst;

use super::Emitter;
use crate::program::Program;
use crate::storage::Storage;
use crate::x64::X64;

/// Where the float registers may hold more than floats.
pub(super) struct VectorUse {
    /// The size of the function's widest vectors.
    bytes: u32,
    /// For each instruction. A loop with vectors counts as a whole, lest each round clear them.
    in_use: Vec<bool>,
}

impl VectorUse {
    pub(super) fn new(graph: &Graph<X64>, cfg: &Cfg, program: &Program<X64>) -> Self {
        let mut in_use = program.holds_vectors.clone();
        for header in
            cfg.blocks().filter(|&it| cfg.is_innermost(it) && !program.holds_vectors.is_empty())
        {
            let instructions =
                || cfg.body(header).flat_map(|it| program.blocks[it.index()].instructions.iter());
            if instructions().any(|inst| in_use[inst.index()]) {
                instructions().for_each(|inst| in_use[inst.index()] = true);
            }
        }
        // Every vector of 32 bytes starts at one of these.
        let is_wide = |op| {
            use X64::*;
            matches!(op, VmovqIn | VmovupsLoad(_) | VpmovzxbdLoad(_) | VpmovzxwdLoad(_))
                || matches!(op, VpmovzxbqLoad(_) | VpmovzxwqLoad(_) | VpmovzxdqLoad(_))
        };
        Self { bytes: if !in_use.is_empty() && graph.has(is_wide) { 32 } else { 16 }, in_use }
    }

    /// Whether wide vectors have been in use up to an instruction of a block, and are no longer.
    pub(super) fn has_ended(&self, program: &Program<X64>, block: Block, next: Inst) -> bool {
        let code = &program.blocks[block.index()];
        let mut ends =
            code.predecessors.iter().map(|from| program.blocks[from.index()].instructions.last());
        self.bytes == 32
            && !self.at(next)
            && if next == code.instructions.first() {
                ends.any(|it| self.at(it))
            } else {
                self.at(next.prev())
            }
    }

    fn at(&self, inst: Inst) -> bool {
        self.in_use.get(inst.index()) == Some(&true)
    }
}

impl Emitter<'_> {
    /// Makes one of the allocator's moves, which comes before `next`.
    pub(super) fn relocate(&mut self, from: Storage, to: Storage, next: Inst) {
        let is_float = |storage| matches!(storage, Storage::Register(Register::Float(_)));
        if self.vectors.at(next) && (is_float(from) || is_float(to)) {
            self.assembler.copy_vector(self.stored(from), self.stored(to), self.vectors.bytes);
        } else {
            self.assembler.copy(self.stored(from), self.stored(to));
        }
    }

    /// Comes before the moves that precede an instruction of a block.
    pub(super) fn clear_upper_halves(&mut self, block: Block, next: Inst) {
        if self.vectors.has_ended(&self.allocated.program, block, next) {
            self.assembler.put(X64::Vzeroupper, &[]);
        }
    }
}
