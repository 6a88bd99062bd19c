//! Instructions that are the same for every Python version.

use smallvec::SmallVec;

use crate::{Action, Constant};

/// Code that the interpreter can be started at but not within.
#[derive(Debug)]
pub(crate) struct Instruction {
    /// The first code unit, prefixes included.
    pub(crate) start: u32,
    /// The code unit that tracebacks and the exception table go by.
    pub(crate) offset: u32,
    /// The next instruction's `start`.
    pub(crate) end: u32,
    pub(crate) op: Op,
}

/// What an instruction does to the operand stack and to control. Depth 1 is the top slot.
#[derive(Debug)]
pub(crate) enum Op {
    Nothing,
    /// Only a short cut of the interpreter's own comes here.
    Unreachable,
    /// Exchanges the top slot with the one at this depth.
    Swap(u32),
    /// Pushes the slot at this depth.
    Copy(u32),
    Do(Step),
    /// Takes two steps, of which the second cannot fail.
    Both(Step, Step),
    /// Takes a step, and pushes a null beneath its results.
    NullBelow(Step),
    /// Takes a step, and pushes a null on its results.
    NullAbove(Step),
    /// Takes a step that ends the chain.
    Leave(Step),
    ReturnConstant(Constant),
    Jump(u32),
    /// Tests the top slot and pops it, unless the jump is taken and `keep_on_jump` is set.
    Branch {
        test: Action,
        jump_if: bool,
        target: u32,
        keep_on_jump: bool,
    },
    /// Takes a step that asks the slot it reads for a value. Jumps to `exit` if `test` fails on
    /// the answer.
    Advance {
        step: Step,
        test: Action,
        exit: u32,
        keeps: Kept,
    },
}

/// What is left, from the slot that was asked upwards, when an [`Op::Advance`] jumps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kept {
    Nothing,
    Answer,
    All,
}

/// An action and its use of the operand stack.
#[derive(Debug)]
pub(crate) struct Step {
    pub(crate) action: Action,
    /// The operands that stay on the stack, deepest first, by their depth after the pops.
    pub(crate) reads: SmallVec<[u32; 2]>,
    pub(crate) pops: u32,
    /// The depth of a null that is popped without being an operand.
    pub(crate) ignores: Option<u32>,
    pub(crate) pushes: u32,
}

impl Step {
    pub(super) fn new(action: Action, pops: u32, pushes: u32) -> Self {
        Self { action, reads: SmallVec::new(), pops, ignores: None, pushes }
    }

    pub(super) fn reading(self, depths: &[u32]) -> Self {
        Self { reads: depths.into(), ..self }
    }
}

pub(super) fn step(action: Action, pops: u32, pushes: u32) -> Op {
    Op::Do(Step::new(action, pops, pushes))
}

pub(super) fn reading(depths: &[u32], action: Action, pops: u32, pushes: u32) -> Op {
    Op::Do(Step::new(action, pops, pushes).reading(depths))
}

pub(super) fn branch(test: Action, jump_if: bool, target: u32) -> Op {
    Op::Branch { test, jump_if, target, keep_on_jump: false }
}

/// The head of a `for` loop, whose iterator is at `depth`.
pub(super) fn next(depth: u32, exit: u32) -> Op {
    let step = Step::new(Action::Next, 0, 1).reading(&[depth]);
    Op::Advance { step, test: Action::HasItem, exit, keeps: Kept::Nothing }
}

/// The head of a delegation, whose receiver is at `depth` beneath the value that is sent.
pub(super) fn send(depth: u32, exit: u32, keeps: Kept) -> Op {
    let step = Step::new(Action::Send, 1, 1).reading(&[depth]);
    Op::Advance { step, test: Action::HasYielded, exit, keeps }
}

impl Op {
    pub(crate) fn jump_target(&self) -> Option<u32> {
        match *self {
            Op::Jump(target) | Op::Branch { target, .. } | Op::Advance { exit: target, .. } => {
                Some(target)
            }
            _ => None,
        }
    }

    pub(crate) fn falls_through(&self) -> bool {
        !matches!(self, Op::Jump(_) | Op::Leave(_) | Op::ReturnConstant(_) | Op::Unreachable)
    }

    pub(crate) fn makes_nodes(&self) -> bool {
        !matches!(self, Op::Nothing | Op::Unreachable | Op::Swap(_) | Op::Copy(_) | Op::Jump(_))
    }

    /// How many slots at the top of the stack the instruction may remove or replace.
    pub(crate) fn disturbs(&self) -> u32 {
        match self {
            Op::Nothing | Op::Unreachable | Op::Copy(_) | Op::Jump(_) | Op::ReturnConstant(_) => 0,
            Op::Swap(depth) => *depth,
            Op::Branch { .. } => 1,
            Op::Both(first, second) => first.pops + second.pops.saturating_sub(first.pushes),
            Op::Do(step)
            | Op::NullBelow(step)
            | Op::NullAbove(step)
            | Op::Leave(step)
            | Op::Advance { step, .. } => step.pops,
        }
    }
}
