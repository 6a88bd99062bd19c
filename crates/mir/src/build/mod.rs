//! Builds MIR by running the instructions on a stack of names.
//!
//! Each reachable instruction is visited once. Where paths meet, every slot gets a provisional
//! name and the incoming edges are set aside; `merge` links them once all are known.
//!
//! Cost: the number of instructions times the depth of the stack.

mod merge;
mod rename;

use std::collections::BTreeMap;

use cranelift_entity::packed_option::ReservedValue;
use cranelift_entity::{EntityRef, PrimaryMap};
use smallvec::smallvec;

use self::merge::{Merge, Raiser};
use crate::decode::{Instruction, Kept, Op, Program, Protected, Step, decode};
use crate::{Action, After, Bytecode, Error, Function, Kind, Name, Names, Node, NodeId, Point};

/// Bounds the stack slots summed over all instructions, and so the memory that points take.
const SLOT_BUDGET: usize = 1 << 24;

/// Makes the MIR of a code object.
///
/// # Errors
///
/// If the bytecode is malformed, enormous, or of a version that has no decoder.
pub fn build(bytecode: &Bytecode) -> Result<Function, Error> {
    let program = decode(bytecode)?;
    let mut builder = Builder::new(&program)?;
    let entry = builder.join(Site::unprotected(0), Some(Point { offset: 0, stack: Names::new() }));
    builder.go_to(0, Path { tail: entry, stack: Names::new() })?;
    while let Some((index, path)) = builder.pending.pop_first() {
        builder.run(&program.instructions[index], path)?;
    }
    let aliases = builder.link_merges();
    let mut nodes = builder.nodes;
    let name_count = rename::apply(&mut nodes, aliases);
    nodes.shrink_to_fit();
    Ok(Function { nodes, entry, name_count, local_count: bytecode.local_count })
}

/// A chain under construction.
struct Path {
    tail: NodeId,
    stack: Names,
}

/// What the nodes of one instruction share.
#[derive(Clone, Copy)]
struct Site {
    offset: u32,
    /// The instruction's exception edge: an index into `Builder::raisers`.
    raiser: Option<usize>,
}

impl Site {
    fn unprotected(offset: u32) -> Self {
        Self { offset, raiser: None }
    }
}

struct Builder<'a> {
    program: &'a Program,
    /// For each code unit, the instruction that starts there.
    starts: Vec<Option<usize>>,
    /// For each instruction, how many edges lead to it. A handler counts as several.
    edge_counts: Vec<u32>,
    nodes: PrimaryMap<NodeId, Node>,
    name_count: usize,
    slots_left: usize,
    /// Paths that have reached an instruction not yet visited.
    pending: BTreeMap<usize, Path>,
    /// The places where paths meet, by offset.
    merges: BTreeMap<u32, Merge>,
    raisers: Vec<Raiser>,
}

impl<'a> Builder<'a> {
    fn new(program: &'a Program) -> Result<Self, Error> {
        let instructions = &program.instructions;
        let mut starts = vec![None; instructions.last().ok_or(Error::Truncated)?.end as usize];
        for (index, instruction) in instructions.iter().enumerate() {
            starts[instruction.start as usize] = Some(index);
        }
        let mut builder = Self {
            program,
            starts,
            edge_counts: vec![0; instructions.len()],
            nodes: PrimaryMap::new(),
            name_count: 0,
            slots_left: SLOT_BUDGET,
            pending: BTreeMap::new(),
            merges: BTreeMap::new(),
            raisers: Vec::new(),
        };

        let next = instructions.iter().filter(|it| it.op.falls_through()).map(|it| it.end);
        let jumps = instructions.iter().filter_map(|it| it.op.jump_target());
        let handlers = program.protected.iter().flat_map(|range| [range.target; 2]);
        for target in [0].into_iter().chain(next).chain(jumps).chain(handlers) {
            // A bad target is an error only if a path takes it.
            if let Ok(index) = builder.instruction_at(target) {
                builder.edge_counts[index] += 1;
            }
        }
        Ok(builder)
    }

    fn instruction_at(&self, target: u32) -> Result<usize, Error> {
        self.starts.get(target as usize).copied().flatten().ok_or(Error::BadTarget { target })
    }

    fn run(&mut self, instruction: &Instruction, mut path: Path) -> Result<(), Error> {
        let &Instruction { start, offset, end, ref op } = instruction;
        self.spend(path.stack.len())?;
        let is_merge = self.merges.contains_key(&start);
        let site = if is_merge || op.makes_nodes() {
            self.site(instruction, &path.stack)?
        } else {
            // Without a node to start from, an exception edge would leave its handler unreachable.
            Site::unprotected(offset)
        };
        if is_merge {
            self.protect(path.tail, site);
        }
        let before = Point { offset: start, stack: path.stack.clone() };
        match *op {
            Op::Nothing => {}
            Op::Jump(target) => return self.go_to(target, path),
            Op::Swap(depth) => {
                let (top, other) =
                    (slot(&path.stack, 1, offset)?, slot(&path.stack, depth, offset)?);
                path.stack.swap(top, other);
            }
            Op::Copy(depth) => path.stack.push(path.stack[slot(&path.stack, depth, offset)?]),
            Op::Unreachable => return Err(Error::Unreachable { offset }),
            Op::Do(ref step) => self.step(&mut path, site, step, Some(before))?,
            Op::Both(ref first, ref second) => {
                self.step(&mut path, site, first, Some(before))?;
                self.step(&mut path, site, second, None)?;
            }
            Op::NullBelow(ref step) => {
                let null = self.compute(&mut path, site, Action::Null, None);
                path.stack.push(null);
                self.step(&mut path, site, step, Some(before))?;
            }
            Op::NullAbove(ref step) => {
                let null = self.compute(&mut path, site, Action::Null, None);
                self.step(&mut path, site, step, Some(before))?;
                path.stack.push(null);
            }
            Op::Leave(ref step) => return self.step(&mut path, site, step, Some(before)),
            Op::ReturnConstant(constant) => {
                let value = self.compute(&mut path, site, Action::Literal(constant), None);
                let node =
                    self.serial(path.tail, site, Action::Return, smallvec![value], Names::new());
                self.nodes[node].before = Some(before);
                return Ok(());
            }
            Op::Branch { test, jump_if, target, keep_on_jump } => {
                let top = slot(&path.stack, 1, offset)?;
                let value = path.stack[top];
                let side = |offset, keep: bool| Side {
                    point: Point { offset, stack: path.stack[..top + usize::from(keep)].into() },
                    discard: (!keep).then_some(value),
                };
                let (jump, fall) = (side(target, keep_on_jump), side(end, false));
                let sides = if jump_if { [jump, fall] } else { [fall, jump] };
                let cond = self.compute(&mut path, site, test, Some(value));
                self.nodes[path.tail].before = Some(before);
                if test == Action::Truth {
                    self.set_after(path.tail, fork(&sides));
                }
                return self.branch(path.tail, site, cond, sides);
            }
            Op::Advance { ref step, test, exit, keeps } => {
                self.step(&mut path, site, step, Some(before))?;
                let source = slot(&path.stack, step.reads[0] + 1, offset)?;
                let answer = path.stack[path.stack.len() - 1];
                let mut rest = Names::from(&path.stack[..source]);
                match keeps {
                    Kept::Nothing => {}
                    Kept::Answer => rest.push(answer),
                    Kept::All => rest.clone_from(&path.stack),
                }
                let sides = [
                    Side { point: Point { offset: end, stack: path.stack.clone() }, discard: None },
                    Side {
                        point: Point { offset: exit, stack: rest },
                        discard: (keeps != Kept::All).then_some(path.stack[source]),
                    },
                ];
                self.set_after(path.tail, fork(&sides));
                let cond = self.compute(&mut path, site, test, Some(answer));
                return self.branch(path.tail, site, cond, sides);
            }
        }
        if op.makes_nodes() {
            self.set_after(path.tail, After::At(Point { offset: end, stack: path.stack.clone() }));
        }
        self.go_to(end, path)
    }

    /// Records the exception edge of an instruction, if it has one.
    fn site(&mut self, instruction: &Instruction, stack: &[Name]) -> Result<Site, Error> {
        let offset = instruction.offset;
        let Some(range) = self.protecting(offset) else { return Ok(Site::unprotected(offset)) };
        let (mut depth, mut caught) = (range.depth as usize, 1 + usize::from(range.pushes_offset));
        let is_yield = matches!(instruction.op, Op::Do(Step { action: Action::Yield, .. }));
        if is_yield && depth > 0 && depth == stack.len() && !range.pushes_offset {
            // `throw` fills the slot of the yielded value anew, so that comes with the exception.
            (depth, caught) = (depth - 1, caught + 1);
        }
        if stack.len() < depth + instruction.op.disturbs() as usize {
            // CPython's ranges also cover instructions that cannot raise, whatever their stack.
            return Ok(Site::unprotected(offset));
        }
        let raiser = self.raisers.len();
        self.raisers.push(Raiser { surviving: stack[..depth].into(), nodes: Vec::new() });
        self.merge_at(range.target, depth + caught)?.raisers.push(raiser);
        Ok(Site { offset, raiser: Some(raiser) })
    }

    fn protecting(&self, offset: u32) -> Option<Protected> {
        let ranges = &self.program.protected;
        let range = ranges.get(ranges.partition_point(|range| range.end <= offset))?;
        (range.start <= offset).then_some(*range)
    }

    /// Appends the node of a step and applies the step to the stack.
    fn step(
        &mut self,
        path: &mut Path,
        site: Site,
        step: &Step,
        before: Option<Point>,
    ) -> Result<(), Error> {
        let underflow = Error::StackUnderflow { offset: site.offset };
        let kept = path.stack.len().checked_sub(step.pops as usize).ok_or(underflow)?;
        let mut operands = Names::new();
        for &depth in &step.reads {
            operands.push(path.stack[slot(&path.stack[..kept], depth, site.offset)?]);
        }
        let popped = path.stack.drain(kept..).zip((1..=step.pops).rev());
        operands.extend(popped.filter(|&(_, depth)| step.ignores != Some(depth)).map(|it| it.0));
        self.spend(step.pushes as usize)?;
        let results = self.fresh_names(step.pushes as usize);
        path.stack.extend_from_slice(&results);
        path.tail = self.serial(path.tail, site, step.action, operands, results);
        self.nodes[path.tail].before = before;
        Ok(())
    }

    /// Appends a node with one result, and leaves the stack alone.
    fn compute(
        &mut self,
        path: &mut Path,
        site: Site,
        action: Action,
        operand: Option<Name>,
    ) -> Name {
        let results = self.fresh_names(1);
        let result = results[0];
        path.tail = self.serial(path.tail, site, action, operand.into_iter().collect(), results);
        result
    }

    /// Appends an If and starts its two sides, the true one first.
    fn branch(
        &mut self,
        prev: NodeId,
        site: Site,
        cond: Name,
        sides: [Side; 2],
    ) -> Result<(), Error> {
        let joins @ [on_true, on_false] = [1, 2].map(|ahead| NodeId::new(self.nodes.len() + ahead));
        let branch = self.add(site, Kind::If { prev, cond, on_true, on_false });
        self.set_next(prev, branch);
        for _ in joins {
            self.add(site, Kind::Join { prev: vec![branch], next: NodeId::reserved_value() });
        }
        for (mut tail, Side { point, discard }) in joins.into_iter().zip(sides) {
            if let Some(value) = discard {
                tail = self.serial(tail, site, Action::Discard, smallvec![value], Names::new());
                self.set_after(tail, After::At(point.clone()));
            }
            self.go_to(point.offset, Path { tail, stack: point.stack })?;
        }
        Ok(())
    }

    fn go_to(&mut self, target: u32, path: Path) -> Result<(), Error> {
        let index = self.instruction_at(target)?;
        if self.edge_counts[index] > 1 {
            self.merge_at(target, path.stack.len())?.paths.push(path);
        } else {
            self.pending.insert(index, path);
        }
        Ok(())
    }

    fn add(&mut self, site: Site, kind: Kind) -> NodeId {
        let node = self.nodes.push(Node { kind, offset: site.offset, handler: None, before: None });
        self.protect(node, site);
        node
    }

    fn protect(&mut self, node: NodeId, site: Site) {
        if let Some(raiser) = site.raiser {
            self.raisers[raiser].nodes.push(node);
        }
    }

    /// Adds a Join that is linked to nothing yet.
    fn join(&mut self, site: Site, before: Option<Point>) -> NodeId {
        let join = self.add(site, Kind::Join { prev: Vec::new(), next: NodeId::reserved_value() });
        self.nodes[join].before = before;
        join
    }

    fn serial(
        &mut self,
        prev: NodeId,
        site: Site,
        action: Action,
        operands: Names,
        results: Names,
    ) -> NodeId {
        let after = After::Nowhere;
        let node =
            self.add(site, Kind::Serial { prev, next: None, action, operands, results, after });
        self.set_next(prev, node);
        node
    }

    fn set_next(&mut self, tail: NodeId, node: NodeId) {
        match &mut self.nodes[tail].kind {
            Kind::Join { next, .. } => *next = node,
            Kind::Serial { next, .. } => *next = Some(node),
            Kind::If { .. } => unreachable!("a path goes on from the Joins of an If"),
        }
    }

    fn set_after(&mut self, serial: NodeId, place: After) {
        if let Kind::Serial { after, .. } = &mut self.nodes[serial].kind {
            *after = place;
        }
    }

    fn fresh_names(&mut self, count: usize) -> Names {
        let first = self.name_count;
        self.name_count += count;
        (first..self.name_count).map(Name::new).collect()
    }

    fn spend(&mut self, slots: usize) -> Result<(), Error> {
        self.slots_left = self.slots_left.checked_sub(slots).ok_or(Error::TooLarge)?;
        Ok(())
    }
}

/// One way out of an If.
struct Side {
    point: Point,
    /// The slot that is popped on the way.
    discard: Option<Name>,
}

fn fork(sides: &[Side; 2]) -> After {
    After::Fork(Box::new(sides.each_ref().map(|side| side.point.clone())))
}

/// The index of the slot at `depth`, where 1 is the top.
fn slot(stack: &[Name], depth: u32, offset: u32) -> Result<usize, Error> {
    let index = stack.len().checked_sub(depth as usize).filter(|_| depth > 0);
    index.ok_or(Error::StackUnderflow { offset })
}
