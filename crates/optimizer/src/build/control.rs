//! Walks the blocks, carrying the frame across branches, merges and loops.

use cranelift_entity::EntityRef;
use pelamis_graph::{Access, AliasSet, Block, Common, Edge, Hint, Memory, Node, Rep};
use pelamis_mir::{Action, After, Kind, NodeId, Point};

use super::blocks::{chain, onward};
use super::frame::{Frame, Slot};
use super::{FunctionBuilder, Loop, Step};
use crate::emit::Emit;
use crate::operators::Python;
use crate::{Entry, Reason, Resume};

/// Whether the path goes on after a step.
#[derive(PartialEq)]
pub(super) enum Path {
    Open,
    Ended,
}

impl<'a> FunctionBuilder<'a> {
    pub(super) fn build_blocks(&mut self) {
        self.take_over_frame();
        self.jump(0);
        for block in self.blocks.flow.blocks().skip(1) {
            let paths = std::mem::take(&mut self.arrivals[block.index()]);
            if !paths.is_empty() {
                self.block = block;
                self.merge(paths);
                if self.blocks.flow.is_header(block) {
                    self.open_loop();
                }
                self.build_chain();
            }
        }
        let mut loops: Vec<(Block, Loop)> = self.loops.drain().collect();
        loops.sort_unstable_by_key(|&(header, _)| header);
        for (_, Loop { open, back_edges, .. }) in loops {
            self.graph.close_loop(open, back_edges);
        }
    }

    /// Takes the references that the frame holds on entry.
    fn take_over_frame(&mut self) {
        let (count, at_loop) =
            (self.request.function.local_count, self.request.entry != Entry::Call);
        let start = self.graph.start();
        let take = |this: &mut Self, index| {
            let address = this.graph.pure(Common::OsrValue(index, Rep::Word), &[start]);
            this.graph.effect(Python::Own(at_loop), &[address])
        };
        for index in 0..count {
            let bound = at_loop || index < self.request.parameters;
            let value = if bound { take(self, index) } else { self.null() };
            self.frame.locals.push(value);
        }
        let first = self.point_of(self.blocks.successor(self.block, 0));
        for (index, &name) in (count..).zip(first.map_or(&[][..], |point| &point.stack)) {
            let value = take(self, index);
            self.frame.set(name, Slot::Object(value));
        }
    }

    fn point_of(&self, block: Block) -> Option<&'a Point> {
        self.request.function.nodes[self.blocks.join(block)].before.as_ref()
    }

    fn build_chain(&mut self) {
        let function = self.request.function;
        let join = self.blocks.join(self.block);
        self.frame.reached = function.nodes[join].offset;
        for node in chain(function, join) {
            let Kind::Serial { action, operands, results, after, .. } = &function.nodes[node].kind
            else {
                unreachable!("an If is built with the action that decides it");
            };
            if let Some(point) = &function.nodes[node].before {
                self.frame.site = point.offset;
            }
            let site = self.request.feedback.get(&self.frame.site).unwrap_or(self.no_feedback);
            self.step = Step { node, action: *action, operands, results, after, site };
            if self.is_unseen(node) {
                return self.leave(Reason::Unseen);
            }
            if self.build_step() == Path::Ended {
                return;
            }
            if let After::At(point) = after {
                self.frame.narrow(&point.stack);
                self.frame.reached = point.offset.max(function.nodes[node].offset);
            }
        }
        self.jump(0);
    }

    /// Whether the node starts an instruction that is left to the interpreter for never having run.
    fn is_unseen(&self, node: NodeId) -> bool {
        let node = &self.request.function.nodes[node];
        match (&node.kind, &node.before) {
            // The interpreter reports nothing of a function's prologue.
            (
                Kind::Serial { action: Action::MakeCell(_) | Action::CopyFreeVariables(_), .. },
                _,
            ) => false,
            (Kind::Serial { .. }, Some(point)) => {
                !self.request.compile_unseen && !self.request.feedback.contains_key(&point.offset)
            }
            _ => false,
        }
    }

    /// The first node after `node` that starts an instruction, as far as a short look shows.
    pub(super) fn next_instruction(&self, node: NodeId) -> Option<NodeId> {
        const LOOK_AHEAD: usize = 8;
        let function = self.request.function;
        onward(function, node).skip(1).take(LOOK_AHEAD).find(|&next| {
            let next = &function.nodes[next];
            matches!(next.kind, Kind::Serial { .. }) && next.before.is_some()
        })
    }

    /// The next action, if it takes this step's result as its last operand and nothing else can.
    pub(super) fn sole_consumer(&self) -> Option<Action> {
        let After::At(point) = self.step.after else { return None };
        let (result, below) = point.stack.split_last()?;
        let next = &self.request.function.nodes[self.next_instruction(self.step.node)?];
        let Kind::Serial { action, operands, .. } = &next.kind else { return None };
        let before = &next.before.as_ref()?.stack;
        let unshuffled = before.len() == point.stack.len() && operands.last() == before.last();
        (unshuffled && !below.contains(result)).then_some(*action)
    }

    /// Ends the block by branching on `condition`. `side` finishes the instruction on each edge.
    pub(super) fn fork(&mut self, condition: Node, mut side: impl FnMut(&mut Self, bool)) -> Path {
        let unseen = [0, 1].map(|index| {
            let join = self.blocks.join(self.blocks.successor(self.block, index));
            self.next_instruction(join).is_some_and(|node| self.is_unseen(node))
        });
        let hint = match unseen {
            [false, true] => Hint::True,
            [true, false] => Hint::False,
            _ => Hint::None,
        };
        let frame = self.frame.clone();
        for (index, edge) in self.graph.branch(condition, hint).into_iter().enumerate() {
            if let Some(edge) = edge {
                self.graph.enter(edge);
                self.frame.clone_from(&frame);
                side(self, index == 0);
                self.jump(index);
            }
        }
        Path::Ended
    }

    /// Builds a diamond within one instruction. The arms must leave the frame as it is.
    pub(super) fn choose<const N: usize>(
        &mut self,
        condition: Node,
        mut arm: impl FnMut(&mut Self, bool) -> [Node; N],
    ) -> [Node; N] {
        let mut paths = Vec::with_capacity(2);
        for (edge, side) in self.graph.branch(condition, Hint::None).into_iter().zip([true, false])
        {
            if let Some(edge) = edge {
                self.graph.enter(edge);
                let values = arm(self, side);
                paths.push((self.graph.leave(), values));
            }
        }
        let merged = self.graph.merge(paths);
        std::array::from_fn(|index| merged[index])
    }

    /// Follows the edge to the block's successor at `index`.
    fn jump(&mut self, index: usize) {
        let to = self.blocks.successor(self.block, index);
        let point = self.point_of(to);
        if let Some(point) = point {
            self.frame.narrow(&point.stack);
        }
        self.exit_loops(Some(to));
        let Some(point) = point.filter(|_| to <= self.block) else {
            return self.arrivals[to.index()].push((self.graph.leave(), self.frame.clone()));
        };

        let breaker = self.graph.int(self.layout.eval_breaker);
        let access = Access { memory: Memory::U32, offset: 0, alias: AliasSet::VOLATILE };
        let wanted = self.graph.load(breaker, access);
        let state = self.frame_state(Resume::At(point.offset), &point.stack, &[]);
        self.graph.guard(wanted, false, Reason::Poll.at(self.frame.reached), state);

        let target = self.loops.get_mut(&to).expect("a back edge follows its header");
        let values = self.frame.varying(&target.assigned).map(|value| *value).collect();
        target.back_edges.push((self.graph.leave(), values));
    }

    /// Marks the loops that the path leaves on its way to a block, or out of the function.
    pub(super) fn exit_loops(&mut self, to: Option<Block>) {
        let flow = &self.blocks.flow;
        let is_left = |&header: &Block| !to.is_some_and(|to| flow.contains(header, to));
        for header in flow.loops(self.block).take_while(is_left) {
            let mut values: Vec<Node> = self.frame.values().map(|value| *value).collect();
            self.graph.exit_loop(self.loops[&header].open.header(), &mut values);
            self.frame.values().zip(values).for_each(|(old, new)| *old = new);
        }
    }

    fn merge(&mut self, paths: Vec<(Edge, Frame)>) {
        // Paths that disagree about a slot's form all settle for a real object.
        let names = paths[0].1.names.iter();
        let disputed: Vec<_> = names
            .filter(|&&(name, slot)| !paths.iter().all(|(_, frame)| frame.get(name).is_like(slot)))
            .map(|&(name, _)| name)
            .collect();
        let mut merging = Vec::with_capacity(paths.len());
        for (edge, frame) in paths {
            self.graph.enter(edge);
            self.frame = frame;
            for &name in &disputed {
                self.object(name);
            }
            let values: Vec<Node> = self.frame.values().map(|value| *value).collect();
            merging.push((self.graph.leave(), values));
        }
        let merged = self.graph.merge(merging);
        self.frame.values().zip(merged).for_each(|(old, new)| *old = new);
    }

    fn open_loop(&mut self) {
        let function = self.request.function;
        let mut assigned = vec![false; self.frame.locals.len()];
        let body = self.blocks.flow.body(self.block);
        for node in body.flat_map(|block| chain(function, self.blocks.join(block))) {
            use Action::{DeleteLocal, MakeCell, StoreLocal};
            if let Kind::Serial {
                action: StoreLocal(index) | DeleteLocal(index) | MakeCell(index),
                ..
            } = function.nodes[node].kind
            {
                assigned[index as usize] = true;
            }
        }
        let initial: Vec<Node> = self.frame.varying(&assigned).map(|value| *value).collect();
        let open = self.graph.open_loop(&initial);
        self.frame.varying(&assigned).zip(open.phis()).for_each(|(old, &phi)| *old = phi);
        self.loops.insert(self.block, Loop { open, assigned, back_edges: Vec::new() });
    }
}
