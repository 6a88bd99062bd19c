//! Turns a scheduled graph of target nodes into a [`Program`] for the register allocator.
//!
//! - A constant is made anew for each use that needs it in a register, so none is live for long.
//!   So is a value that [`rematerialize`] chooses.
//! - A node that sets the flags is made right before each user that finds them changed.
//! - An exit reads its values late, so none shares a register with what the instruction writes.
//! - A value that is made outside a loop and named by exits inside it is stored once in a home
//!   slot. Otherwise the allocator would weigh each guard as a use, and keep idle values in
//!   registers at the expense of busy ones.
//! - Where many values are live across many blocks, their [`distant`] uses read such a slot.

mod calls;
mod commute;
mod described;
mod distant;
mod flags;
mod rematerialize;
mod unspillable;
mod vectors;

use cranelift_entity::{EntityRef, SecondaryMap};
use pelamis_graph::linkage::Register;
use pelamis_graph::{Block, Cfg, Common, Graph, Node, Rep, Schedule, SourcePosition};
use regalloc2::{
    Inst, InstRange, Operand, OperandConstraint, OperandKind, OperandPos, RegClass, VReg,
};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::description::{Input, Requirement};
use crate::exits::{StateCollector, States};
use crate::program::{
    Action, Argument, BlockCode, ExitSite, Flow, Instruction, Program, StackWord, to_physical,
};
use crate::target::{RegisterSet, TargetNode};
use crate::values::constant_bits;
use crate::{Error, order};
use distant::Distances;
use flags::HeldFlags;

pub(crate) fn lower<O: TargetNode>(
    graph: &Graph<O>,
    cfg: &Cfg,
) -> Result<(Program<O>, States), Error> {
    let schedule = Schedule::new(graph, cfg);
    let bodies = order::hide_latencies(graph, cfg, &schedule);
    let mut states = StateCollector::default();
    let rematerialized = rematerialize::choose(graph, cfg, &bodies, &mut states);
    let mut lowering = Lowering {
        graph,
        cfg,
        distances: Distances::new(graph, cfg, &bodies, &rematerialized, &mut states),
        rematerialized,
        states,
        program: Program::default(),
        registers: SecondaryMap::new(),
        tuples: FxHashMap::default(),
        homes: SecondaryMap::new(),
        parameters: Vec::new(),
        flags: HeldFlags::default(),
        unspillable: Vec::new(),
        vectors: FxHashSet::default(),
        source: None,
    };
    lowering.assign_homes(&schedule);
    for block in cfg.blocks() {
        lowering.block(block, &bodies[block.index()])?;
    }
    commute::reuse_dying_inputs(&mut lowering.program, cfg);
    unspillable::hold_in_registers(&mut lowering.program, &lowering.unspillable);
    vectors::trace(&mut lowering.program, &lowering.vectors)?;
    Ok((lowering.program, lowering.states.finish()))
}

struct Lowering<'a, O> {
    graph: &'a Graph<O>,
    cfg: &'a Cfg,
    program: Program<O>,
    states: StateCollector,
    registers: SecondaryMap<Node, Option<VReg>>,
    /// The outputs of each node that yields a tuple.
    tuples: FxHashMap<Node, SmallVec<[VReg; 2]>>,
    homes: SecondaryMap<Node, Option<u32>>,
    /// The parameters that arrive in registers.
    parameters: Vec<Option<VReg>>,
    rematerialized: SecondaryMap<Node, bool>,
    distances: Distances<'a>,
    flags: HeldFlags,
    unspillable: Vec<VReg>,
    vectors: FxHashSet<VReg>,
    /// That of the node that is being lowered.
    source: Option<SourcePosition>,
}

/// An instruction whose inputs are still being made.
#[derive(Default)]
struct Draft {
    arguments: SmallVec<[Argument; 8]>,
    operands: SmallVec<[Operand; 8]>,
    clobbers: RegisterSet,
}

impl Draft {
    fn read(&mut self, operand: Operand) {
        self.arguments.push(Argument::Operand(self.operands.len() as u32));
        self.operands.push(operand);
    }

    fn define(&mut self, value: VReg, constraint: OperandConstraint) {
        self.operands.push(Operand::new(value, constraint, OperandKind::Def, OperandPos::Late));
    }
}

fn class(rep: Rep) -> RegClass {
    if matches!(rep, Rep::Float | Rep::Vector) { RegClass::Float } else { RegClass::Int }
}

fn fixed(register: Register) -> OperandConstraint {
    OperandConstraint::FixedReg(to_physical(register))
}

impl<O: TargetNode> Lowering<'_, O> {
    fn assign_homes(&mut self, schedule: &Schedule) {
        let (graph, cfg) = (self.graph, self.cfg);
        let mut homed: Vec<Node> = self.distances.chosen().collect();
        (0..).zip(&homed).for_each(|(slot, &value)| self.homes[value] = Some(slot));
        for block in cfg.blocks().filter(|&block| !cfg[block].cold) {
            let Some(header) = cfg.loops(block).next() else { continue };
            for state in cfg[block].effects.iter().filter_map(|&node| graph.frame_state(node)) {
                for &value in self.states.values(graph, state) {
                    let outside = schedule.block_of(value).is_some_and(|made| made < header);
                    if outside
                        && self.homes[value].is_none()
                        && !unspillable::is_marked(graph, value)
                    {
                        self.homes[value] = Some(homed.len() as u32);
                        homed.push(value);
                    }
                }
            }
        }
        (0..).zip(&homed).for_each(|(slot, &value)| self.states.set_home(value, slot));
        self.program.homes = homed.len() as u32;
    }

    fn block(&mut self, block: Block, body: &[Node]) -> Result<(), Error> {
        let (graph, cfg) = (self.graph, self.cfg);
        let data = &cfg[block];
        let first = Inst::new(self.program.instructions.len());
        self.flags = HeldFlags::default();
        self.source = graph.source(data.head);
        if block.index() == 0 {
            self.enter()?;
        }
        let parameters = data.phis.iter().map(|&phi| self.new_value(phi)).collect();
        data.phis.iter().for_each(|&phi| self.store_home(phi));
        for &node in body {
            self.node(node)?;
            self.store_home(node);
        }

        let mut passed = Vec::new();
        if let Some(terminator) = data.terminator {
            self.node(terminator)?;
        } else {
            let to = data.successors[0];
            let index = cfg.edge_index(block);
            for &phi in &cfg[to].phis {
                let class = self.class_of(phi);
                passed.push(self.in_register(graph.values(phi)[index], class, phi)?);
            }
            self.push(Action::Jump, Draft::default());
        }
        let last = self.program.instructions.last_mut().expect("the block was just ended");
        last.flow = if data.successors.is_empty() { Flow::Leaves } else { Flow::Branches };

        let convert =
            |list: &[Block]| list.iter().map(|b| regalloc2::Block::new(b.index())).collect();
        self.program.blocks.push(BlockCode {
            instructions: InstRange::new(first, Inst::new(self.program.instructions.len())),
            predecessors: convert(&data.predecessors),
            successors: convert(&data.successors),
            parameters,
            passed,
            cold: data.cold,
        });
        Ok(())
    }

    fn node(&mut self, node: Node) -> Result<(), Error> {
        let op = self.graph.op(node);
        self.source = self.graph.source(node).or(self.source);
        match (op.description(), op.common()) {
            (Some(_), _) if self.rematerialized[node] => {}
            (Some(description), _) => self.described_node(node, description)?,
            (None, None) => self.project(node, op.projection())?,
            (_, Some(Common::Projection(index, _))) => self.project(node, Some(index as usize))?,
            (_, Some(Common::Parameter(index, ..))) => self.parameter(node, index),
            (_, Some(Common::TailCall(descriptor))) => self.tail_call(node, descriptor)?,
            (_, Some(Common::Switch(_))) => self.switch(node)?,
            (_, Some(Common::Retain)) => self.retain(node)?,
            (_, Some(Common::Call(descriptor))) => self.call(node, descriptor)?,
            (_, Some(Common::Return(_))) => self.return_values(node)?,
            (_, Some(Common::Deoptimize(_) | Common::Throw)) => {
                self.push_node(node, Draft::default())
            }
            _ => return Err(Error::Unsupported(op.to_string())),
        }
        Ok(())
    }

    /// A jump table works in two registers, and finds its index in one.
    fn switch(&mut self, node: Node) -> Result<(), Error> {
        let mut scratch = O::CALLER_SAVED.iter();
        let [index, other] = [(); 2].map(|()| scratch.next().expect("a target has two to spare"));
        let mut draft = Draft { clobbers: RegisterSet::of(&[index, other]), ..Draft::default() };
        self.read_fixed(&mut draft, self.graph.values(node)[0], index, node)?;
        self.push_node(node, draft);
        Ok(())
    }

    fn retain(&mut self, node: Node) -> Result<(), Error> {
        let (value, mut draft) = (self.graph.values(node)[0], Draft::default());
        let requirement = Requirement::RegisterOrMemory(self.graph.rep(value).unwrap_or(Rep::Word));
        self.read(&mut draft, value, Input { requirement, late: false }, node)?;
        self.push_node(node, draft);
        Ok(())
    }

    /// Adds `value` to the inputs of `user`.
    fn read(
        &mut self,
        draft: &mut Draft,
        value: Node,
        input: Input,
        user: Node,
    ) -> Result<(), Error> {
        let (constraint, class) = match input.requirement {
            Requirement::RegisterOrMemory(rep) => {
                if let Some(bits) = constant_bits(self.graph, value) {
                    draft.arguments.push(Argument::Literal(bits));
                    return Ok(());
                }
                (OperandConstraint::Any, class(rep))
            }
            Requirement::Register(rep) => (OperandConstraint::Reg, class(rep)),
            Requirement::Fixed(register) => (fixed(register), to_physical(register).class()),
            Requirement::Nowhere
            | Requirement::Manual
            | Requirement::AnyRegister
            | Requirement::Reuse(_) => {
                return Err(self.mismatch(value, user));
            }
        };
        let position = if input.late { OperandPos::Late } else { OperandPos::Early };
        let value = self.in_register(value, class, user)?;
        draft.read(Operand::new(value, constraint, OperandKind::Use, position));
        Ok(())
    }

    /// The virtual register that holds `value`. A constant or a rematerialized value is made on
    /// the spot.
    fn in_register(&mut self, value: Node, class: RegClass, user: Node) -> Result<VReg, Error> {
        let register = match constant_bits(self.graph, value) {
            Some(bits) => {
                let (register, mut draft) = (self.fresh(self.class_of(value)), Draft::default());
                draft.define(register, OperandConstraint::Reg);
                self.push(Action::Constant(bits), draft);
                Some(register)
            }
            None => {
                if self.rematerialized[value] {
                    self.make_again(value)?;
                }
                self.registers[value].map(|first| self.reload_if_distant(value, first))
            }
        };
        register.filter(|it| it.class() == class).ok_or_else(|| self.mismatch(value, user))
    }

    fn reload_if_distant(&mut self, value: Node, first: VReg) -> VReg {
        let block = Block::new(self.program.blocks.len());
        let Some(slot) = self.homes[value].filter(|_| self.distances.reloads(value, block)) else {
            return first;
        };
        let register = self.fresh(first.class());
        self.read_stack(StackWord::Home(slot), register);
        register
    }

    fn mismatch(&self, value: Node, user: Node) -> Error {
        let (value, user) = (self.graph.op(value), self.graph.op(user));
        Error::Unsupported(format!("{user} with {value} as an input"))
    }

    fn class_of(&self, node: Node) -> RegClass {
        class(self.graph.rep(node).unwrap_or(Rep::Word))
    }

    fn fresh(&mut self, class: RegClass) -> VReg {
        self.program.virtual_registers += 1;
        VReg::new(self.program.virtual_registers - 1, class)
    }

    fn new_value(&mut self, node: Node) -> VReg {
        let register = self.fresh(self.class_of(node));
        self.registers[node] = Some(register);
        self.vectors.extend((self.graph.rep(node) == Some(Rep::Vector)).then_some(register));
        register
    }

    fn store_home(&mut self, node: Node) {
        if let (Some(slot), Some(value)) = (self.homes[node], self.registers[node]) {
            self.write_stack(StackWord::Home(slot), value);
        }
    }

    fn write_stack(&mut self, word: StackWord, value: VReg) {
        let mut draft = Draft::default();
        draft.read(Operand::reg_use(value));
        self.push(Action::Write(word), draft);
    }

    fn read_stack(&mut self, word: StackWord, value: VReg) {
        let mut draft = Draft::default();
        draft.define(value, OperandConstraint::Reg);
        self.push(Action::Read(word), draft);
    }

    /// Appends a node's instruction, with what its exit captures.
    fn push_node(&mut self, node: Node, draft: Draft) {
        let (op, instruction) = (self.graph.op(node), Inst::new(self.program.instructions.len()));
        self.push(Action::Node(op), draft);
        let (Some(state), Some(exit)) = (self.graph.frame_state(node), op.exit()) else { return };

        let program = &mut self.program;
        let first = program.captured.len();
        let values: SmallVec<[Node; 32]> = self.states.values(self.graph, state).into();
        for value in values.into_iter().filter(|&value| self.homes[value].is_none()) {
            let register = self.registers[value].expect("a value is made before its exit");
            let (anywhere, late) = (OperandConstraint::Any, OperandPos::Late);
            program.operands.push(Operand::new(register, anywhere, OperandKind::Use, late));
            program.captured.push(self.states.item(value));
        }
        let pushed = &mut program.instructions[instruction.index()];
        pushed.operands.end = program.operands.len();
        pushed.exit = Some(program.exits.len() as u32);
        let (state, captured) = (self.states.item(state), first..program.captured.len());
        program.exits.push(ExitSite { exit, instruction, state, captured });
    }

    fn push(&mut self, action: Action<O>, draft: Draft) {
        self.flags.follow(action);
        let Program { instructions, arguments, operands, .. } = &mut self.program;
        instructions.push(Instruction {
            action,
            flow: Flow::Continues,
            arguments: arguments.len()..arguments.len() + draft.arguments.len(),
            operands: operands.len()..operands.len() + draft.operands.len(),
            clobbers: draft.clobbers,
            exit: None,
            source: self.source,
        });
        arguments.extend_from_slice(&draft.arguments);
        operands.extend_from_slice(&draft.operands);
    }
}
