//! Walks the blocks, carrying the frame across branches and merges.

use std::ops::Range;

use cranelift_entity::EntityRef;
use pelamis_graph::{Block, Common, Edge, Hint, Node, Rep};
use pelamis_mir::{Action, After, Kind, NodeId, Point};

use super::blocks::chain;
use super::frame::{Frame, Slot};
use super::meter::Unmetered;
use super::{FunctionBuilder, Step, virtuals};
use crate::operators::Python;
use crate::{Entry, Feedback, Provenance, Reason};

/// Whether the path goes on after a step.
#[derive(PartialEq)]
pub(super) enum Path {
    Open,
    /// It does, and the next node has been built too.
    PastNext,
    Ended,
}

impl<'a> FunctionBuilder<'a> {
    pub(super) fn build_function(&mut self) {
        let first = self.scope.blocks.successor(self.scope.block, 0);
        self.attribute_to(self.scope.blocks.opener(first));
        match self.request.entry {
            Entry::Direct(signature) => self.take_arguments(signature),
            _ => self.take_over_frame(),
        }
        self.build_blocks();
    }

    pub(super) fn build_blocks(&mut self) {
        self.jump(0);
        self.build_span(1..self.scope.blocks.flow.blocks().len());
    }

    /// Builds the blocks with these indices, which include the whole of any loop that starts there.
    fn build_span(&mut self, mut span: Range<usize>) {
        while let Some(block) = span.next().map(Block::new) {
            match self.scope.blocks.flow.body(block).next_back() {
                Some(last) => {
                    self.build_loop(block, span.start..last.index() + 1);
                    span.start = last.index() + 1;
                }
                None if self.arrive(block) => self.build_chain(),
                None => {}
            }
        }
    }

    /// `rest` is the loop's other blocks. Its back edges meet, and go round as one.
    fn build_loop(&mut self, header: Block, rest: Range<usize>) {
        let iterate = |this: &mut Self| {
            this.build_chain();
            this.build_span(rest.clone());
            this.arrive(header)
        };
        let mut goes_on = self.arrive(header);
        if goes_on {
            self.adopt_iterator();
        }
        if goes_on && self.admit_unrolling() {
            while goes_on && self.trips_left().is_some() {
                goes_on = iterate(self);
            }
        }
        if goes_on {
            self.open_loop();
            let goes_round = iterate(self);
            self.close_loop(header, goes_round);
        }
    }

    /// Merges the paths that wait at a block, and says whether there were any.
    fn arrive(&mut self, block: Block) -> bool {
        let paths = std::mem::take(&mut self.scope.arrivals[block.index()]);
        !paths.is_empty() && {
            self.scope.block = block;
            self.attribute_to(self.scope.blocks.opener(block));
            self.merge(paths, self.point_of(block));
            true
        }
    }

    /// Gives the nodes that are made next the position of a node of the innermost function's MIR.
    fn attribute_to(&mut self, node: NodeId) {
        let caller = self.callers.last();
        let position = self.provenances.0.push(Provenance {
            callee: caller.map(|caller| caller.callee),
            node,
            offset: self.scope.unit.function.nodes[node].offset,
            site: self.frame.site,
            caller: caller.and_then(|caller| caller.source),
        });
        self.graph.set_source(Some(position));
    }

    /// Takes the references that the frame holds on entry.
    fn take_over_frame(&mut self) {
        let (count, is_under_way) =
            (self.scope.unit.function.local_count, self.request.entry != Entry::Call);
        let start = self.graph.start();
        let take = |this: &mut Self, index| {
            let address = this.graph.pure(Common::OsrValue(index, Rep::Word), &[start]);
            this.graph.effect(Python::Own(is_under_way), &[address])
        };
        for index in 0..count {
            let bound = is_under_way || index < self.scope.unit.parameters;
            let value = if bound { take(self, index) } else { self.null() };
            self.frame.locals.push(value);
        }
        let first = self.point_of(self.scope.blocks.successor(self.scope.block, 0));
        for (index, &name) in (count..).zip(first.map_or(&[][..], |point| &point.stack)) {
            let value = take(self, index);
            self.frame.set(name, Slot::Object(value));
        }
    }

    pub(super) fn point_of(&self, block: Block) -> Option<&'a Point> {
        self.scope.blocks.point(self.scope.unit.function, block)
    }

    fn build_chain(&mut self) {
        let function = self.scope.unit.function;
        let opener = self.scope.blocks.opener(self.scope.block);
        self.frame.reached = function.nodes[opener].offset;
        let mut nodes = chain(function, opener);
        while let Some(node) = nodes.next() {
            let Kind::Serial { action, operands, results, after, .. } = &function.nodes[node].kind
            else {
                unreachable!("an If is built with the action that decides it");
            };
            if let Some(point) = &function.nodes[node].before {
                self.frame.site = point.offset;
                self.frame.unmetered.steps += 1;
            }
            let site = self.scope.unit.feedback.get(self.frame.site).unwrap_or(Feedback::blank());
            self.step = Step { node, action: *action, operands, results, after, site };
            self.attribute_to(node);
            if self.is_unseen(node) || (self.lacks_frame && self.owns_site()) {
                return self.leave(Reason::Unseen);
            }
            self.survey.begin_step(&self.graph, *action);
            match self.build_step() {
                Path::Open => {}
                Path::PastNext => _ = nodes.next(),
                Path::Ended => return,
            }
            if let After::At(point) = self.step.after {
                self.frame.narrow(&point.stack);
                self.frame.reached = point.offset.max(function.nodes[node].offset);
            }
        }
        self.jump(0);
    }

    /// Whether the node starts an instruction that is left to the interpreter for never having run.
    fn is_unseen(&self, node: NodeId) -> bool {
        let node = &self.scope.unit.function.nodes[node];
        match (&node.kind, &node.before) {
            // The interpreter reports nothing of a function's prologue.
            (
                Kind::Serial { action: Action::MakeCell(_) | Action::CopyFreeVariables(_), .. },
                _,
            ) => false,
            (Kind::Serial { .. }, Some(point)) => {
                !self.request.compile_unseen && !self.scope.unit.feedback.has_run(point.offset)
            }
            _ => false,
        }
    }

    /// Ends the block by branching on `condition`. `side` finishes the instruction on each edge.
    pub(super) fn fork(&mut self, condition: Node, mut side: impl FnMut(&mut Self, bool)) -> Path {
        let unseen = [0, 1].map(|index| {
            let opener =
                self.scope.blocks.opener(self.scope.blocks.successor(self.scope.block, index));
            self.next_instruction(opener).is_some_and(|node| self.is_unseen(node))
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
    pub(super) fn jump(&mut self, index: usize) {
        self.jump_to(self.scope.blocks.successor(self.scope.block, index));
    }

    pub(super) fn jump_to(&mut self, to: Block) {
        let point = self.point_of(to);
        if let Some(point) = point {
            self.frame.narrow(&point.stack);
        }
        self.exit_own_loops(Some(to));
        self.scope.arrivals[to.index()].push((self.graph.leave(), self.frame.clone()));
    }

    /// `point` is where the interpreter would go on, if it could.
    pub(super) fn merge(&mut self, mut paths: Vec<(Edge, Frame)>, point: Option<&Point>) {
        if let [_] = paths[..] {
            let (edge, frame) = paths.remove(0);
            self.frame = frame;
            return self.graph.enter(edge);
        }
        let unmetered = Unmetered::merge(paths.iter().map(|(_, frame)| frame.unmetered));
        let agreed = virtuals::reconcile(&mut paths);
        // Paths that disagree about a slot's form all settle for a real object.
        let names = paths[0].1.names.iter();
        let disputed: Vec<_> = names
            .filter(|&&(name, slot)| !paths.iter().all(|(_, frame)| frame.get(name).is_like(slot)))
            .map(|&(name, _)| name)
            .collect();
        let (mut merging, differing) =
            (Vec::with_capacity(paths.len()), self.differing_values(&mut paths));
        for (edge, frame) in paths {
            self.graph.enter(edge);
            self.frame = frame;
            for &name in &disputed {
                self.object(name);
            }
            if let Some(point) = point {
                self.reject_aliased_nans(&differing, point);
            }
            self.allocate_virtuals_except(&agreed);
            merging.push((self.graph.leave(), self.frame.read()));
        }
        let merged = self.graph.merge(merging);
        self.frame.write(merged);
        self.frame.unmetered = unmetered;
    }
}
