//! Makes graphs. Nothing else threads effect and control.

use std::ops::{Deref, DerefMut};

use smallvec::{SmallVec, smallvec};

use crate::linkage::CallDescriptor;
use crate::{Common, Exit, Graph, Hint, Node, Observability, Operator, Rep, Safety, Symbol};

type Inputs = SmallVec<[Node; 8]>;

/// The open end of a path, which must be entered or merged exactly once.
#[derive(Debug)]
#[must_use]
pub struct Edge {
    effect: Node,
    control: Node,
}

/// A loop whose back edges are still to come.
#[derive(Debug)]
#[must_use]
pub struct OpenLoop {
    header: Node,
    effect: Node,
    phis: Vec<Node>,
}

/// The edge by which a loop is entered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LoopEntry {
    pub(crate) header: Node,
    /// The loop's EffectPhi.
    pub(crate) effect: Node,
}

impl OpenLoop {
    /// The way in, for [`Builder::before_loop`].
    pub fn entry(&self) -> LoopEntry {
        LoopEntry { header: self.header, effect: self.effect }
    }

    /// The Loop node.
    pub fn header(&self) -> Node {
        self.header
    }

    /// One phi for each value that the loop was opened with.
    pub fn phis(&self) -> &[Node] {
        &self.phis
    }
}

/// Appends nodes to the current path. Pure nodes are made on the [`Graph`] that it derefs to.
pub struct Builder<O> {
    graph: Graph<O>,
    path: Option<Edge>,
    terminators: Vec<Node>,
}

impl<O: Operator> Builder<O> {
    /// Starts a function that is called as `descriptor` says.
    pub fn new(descriptor: &'static CallDescriptor) -> Self {
        let graph = Graph::new(descriptor);
        let path = Some(Edge { effect: graph.start(), control: graph.start() });
        Self { graph, path, terminators: Vec::new() }
    }

    /// Goes on with a finished graph. No path is open.
    pub(crate) fn reopen(graph: Graph<O>) -> Self {
        Self { terminators: graph.inputs(graph.end()).to_vec(), graph, path: None }
    }

    /// The finished graph. Every path must have ended.
    pub fn finish(mut self) -> Graph<O> {
        assert!(self.path.is_none(), "a path was left open");
        self.graph.set_source(None);
        let paths = self.terminators.len() as u32;
        self.graph.change(self.graph.end(), Common::End(paths), &self.terminators);
        self.graph
    }

    /// The function's argument at `index`.
    pub fn parameter(&mut self, index: u32) -> Node {
        self.named_parameter(index, Symbol::ANONYMOUS)
    }

    /// Likewise, with a name for text and pictures to show.
    pub fn named_parameter(&mut self, index: u32, name: Symbol) -> Node {
        let rep = self.graph.descriptor().parameter(index).expect("no such parameter").rep;
        let start = self.graph.start();
        self.graph.pure(Common::Parameter(index, rep, name), &[start])
    }

    /// Appends a node to the effect chain. `operands` are its values and then its frame state.
    pub fn effect(&mut self, op: impl Into<O>, operands: &[Node]) -> Node {
        let op = op.into();
        if let Some(value) = op.fold_effect(operands, &mut self.graph) {
            return value;
        }
        let node = self.on_path(op, operands);
        let path = self.path();
        path.effect = node;
        if op.info().outputs.controls > 0 {
            path.control = node;
        }
        node
    }

    /// Leaves through `state` unless `condition` is `expected`.
    pub fn guard(&mut self, condition: Node, expected: bool, exit: Exit, state: Node) {
        let op = if expected { Common::DeoptimizeUnless } else { Common::DeoptimizeIf };
        self.check(op(exit, Safety::Plain), &[condition, state]);
    }

    /// Appends a guard, a trap or a Require, unless a constant condition makes it needless.
    pub fn check(&mut self, op: Common, operands: &[Node]) {
        let truth = self.graph.int_value(operands[0]).map(|value| value != 0);
        if truth.is_none() || truth != op.requires() {
            self.effect(op, operands);
        }
    }

    /// Makes one indivisible region of the effects that `body` appends, and publishes its value.
    pub fn region(
        &mut self,
        observability: Observability,
        body: impl FnOnce(&mut Self) -> Node,
    ) -> Node {
        self.effect(Common::BeginRegion(observability), &[]);
        let value = body(self);
        self.effect(Common::FinishRegion(rep_of(&self.graph, value)), &[value])
    }

    /// Ends the path by returning `values`.
    pub fn return_values(&mut self, values: &[Node]) {
        let mut operands: Inputs = smallvec![self.graph.int(0)];
        operands.extend_from_slice(values);
        self.terminate(Common::Return(values.len() as u32), &operands);
    }

    /// Ends the path with a node such as Return or Deoptimize.
    pub fn terminate(&mut self, op: impl Into<O>, operands: &[Node]) {
        let node = self.on_path(op.into(), operands);
        self.path = None;
        self.terminators.push(node);
    }

    /// Ends the path with a node that has two control outputs: the true edge, then the false.
    pub fn fork(&mut self, op: impl Into<O>, operands: &[Node]) -> [Edge; 2] {
        let node = self.on_path(op.into(), operands);
        let effect = self.leave().effect;
        [Common::IfTrue, Common::IfFalse]
            .map(|side| Edge { effect, control: self.graph.add(side, &[node]) })
    }

    /// Forks on a condition. An edge that a constant condition rules out is `None`.
    pub fn branch(&mut self, condition: Node, hint: Hint) -> [Option<Edge>; 2] {
        self.branch_with(condition, hint, Safety::Plain)
    }

    /// Likewise, with a choice of safety.
    pub fn branch_with(
        &mut self,
        condition: Node,
        hint: Hint,
        safety: Safety,
    ) -> [Option<Edge>; 2] {
        match self.graph.int_value(condition) {
            Some(0) => [None, Some(self.leave())],
            Some(_) => [Some(self.leave()), None],
            None => self.fork(Common::Branch(hint, safety), &[condition]).map(Some),
        }
    }

    /// Forks on which of the distinct `cases` a word is. Returns their edges and then the
    /// default's. An edge that a constant rules out is `None`.
    pub fn switch(
        &mut self,
        value: Node,
        cases: &[(i64, Hint)],
        default: Hint,
    ) -> Vec<Option<Edge>> {
        let constant = self.graph.int_value(value);
        if constant.is_some() || cases.is_empty() {
            let taken = cases.iter().position(|&(case, _)| Some(case) == constant);
            let taken = taken.unwrap_or(cases.len());
            return (0..=cases.len()).map(|side| (side == taken).then(|| self.leave())).collect();
        }
        let node = self.on_path(Common::Switch(cases.len() as u32 + 1).into(), &[value]);
        let effect = self.leave().effect;
        let sides =
            (0..).zip(cases).map(|(order, &(case, hint))| Common::IfValue(case, order, hint));
        let edge = |side| Some(Edge { effect, control: self.graph.add(side, &[node]) });
        sides.chain([Common::IfDefault(default)]).map(edge).collect()
    }

    /// Forks after the call that was just appended, which may throw. Returns the edge on which it
    /// returned, the edge on which it threw, and the exception.
    pub fn catch(&mut self) -> (Edge, Edge, Node) {
        let Edge { effect: call, control } = self.leave();
        let throws = call == control && self.graph.op(call).info().outputs.controls == 2;
        assert!(throws, "the path does not end in a call that may throw");
        let success = self.graph.add(Common::IfSuccess, &[call]);
        let exception = self.graph.add(Common::IfException, &[call, call]);
        let thrown = Edge { effect: exception, control: exception };
        (Edge { effect: call, control: success }, thrown, exception)
    }

    /// Opens a path that is never taken, such as what follows a `return`, and returns its Dead.
    /// A front end can then go on building without asking whether it is reachable.
    pub fn enter_dead(&mut self) -> Node {
        let dead = self.graph.add(Common::Dead, &[]);
        self.enter(Edge { effect: dead, control: dead });
        dead
    }

    /// Whether there is a current path.
    pub fn is_open(&self) -> bool {
        self.path.is_some()
    }

    /// Suspends the current path.
    pub fn leave(&mut self) -> Edge {
        self.path.take().expect("no path is open")
    }

    /// Makes `edge` the current path.
    pub fn enter(&mut self, edge: Edge) {
        assert!(self.path.replace(edge).is_none(), "a path was left open");
    }

    /// Joins paths that each carry as many values, and returns the values as they are after it.
    pub fn merge<V: AsRef<[Node]>>(&mut self, paths: Vec<(Edge, V)>) -> Vec<Node> {
        let (mut edges, values): (Vec<Edge>, Vec<V>) = paths.into_iter().unzip();
        let first = values.first().expect("no path to merge").as_ref();
        if edges.len() == 1 {
            self.enter(edges.remove(0));
            return first.to_vec();
        }
        let count = edges.len() as u32;
        let controls: Inputs = edges.iter().map(|edge| edge.control).collect();
        let control = self.graph.add(Common::Merge(count), &controls);
        let effects = edges.iter().map(|edge| edge.effect);
        let effect = self.phi(|_| Common::EffectPhi(count), effects, control);
        self.enter(Edge { effect, control });
        let merged = |(index, &value)| {
            let inputs = values.iter().map(|values| values.as_ref()[index]);
            self.phi(|graph| Common::Phi(rep_of(graph, value), count), inputs, control)
        };
        first.iter().enumerate().map(merged).collect()
    }

    /// Builds a diamond: `arm` makes each side in turn, and the sides' values are merged.
    pub fn choose<const N: usize>(
        &mut self,
        condition: Node,
        hint: Hint,
        mut arm: impl FnMut(&mut Self, bool) -> [Node; N],
    ) -> [Node; N] {
        let mut paths = Vec::with_capacity(2);
        for (edge, side) in self.branch(condition, hint).into_iter().zip([true, false]) {
            if let Some(edge) = edge {
                self.enter(edge);
                let values = arm(self, side);
                paths.push((self.leave(), values));
            }
        }
        let merged = self.merge(paths);
        std::array::from_fn(|index| merged[index])
    }

    /// Enters a loop, with a phi for each of `values`.
    pub fn open_loop(&mut self, values: &[Node]) -> OpenLoop {
        let entry = self.leave();
        let header = self.graph.add(Common::Merge(1), &[entry.control]);
        let effect = self.graph.add(Common::EffectPhi(1), &[entry.effect, header]);
        let phi = |&value: &Node| {
            let rep = rep_of(&self.graph, value);
            self.graph.add(Common::Phi(rep, 1), &[value, header])
        };
        let phis = values.iter().map(phi).collect();
        self.enter(Edge { effect, control: header });
        OpenLoop { header, effect, phis }
    }

    /// Gives a loop its back edges, each with a value for every phi. There may be none.
    pub fn close_loop<V: AsRef<[Node]>>(&mut self, open: OpenLoop, back_edges: Vec<(Edge, V)>) {
        let OpenLoop { header, effect, phis } = open;
        let count = back_edges.len() as u32 + 1;
        let mut extend = |node, op, input: &dyn Fn(&(Edge, V)) -> Node| {
            let mut inputs: Inputs = smallvec![self.graph.inputs(node)[0]];
            inputs.extend(back_edges.iter().map(input));
            inputs.extend((node != header).then_some(header));
            let op = match op {
                Some(op) => op,
                None => Common::Phi(rep_of(&self.graph, node), count),
            };
            self.graph.change(node, op, &inputs);
        };
        extend(header, Some(Common::Loop(count)), &|(edge, _)| edge.control);
        extend(effect, Some(Common::EffectPhi(count)), &|(edge, _)| edge.effect);
        for (index, &phi) in phis.iter().enumerate() {
            extend(phi, None, &|(_, values)| values.as_ref()[index]);
        }
        if !back_edges.is_empty() {
            self.terminators.push(self.graph.add(Common::Terminate, &[effect, header]));
        }
    }

    /// Takes loads off the effect chain, and gives the uses of each to the value that comes with it.
    pub fn replace_loads(&mut self, loads: impl IntoIterator<Item = (Node, Node)>) {
        self.graph.bypass(&Vec::from_iter(loads.into_iter().map(|(old, new)| (old, Some(new)))));
    }

    /// Has `build` extend the path that enters a loop, open or closed. The current path waits.
    ///
    /// If it gives `None`, what it has appended is left out.
    pub fn before_loop<T>(
        &mut self,
        entry: LoopEntry,
        build: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<T> {
        let [control, effect] = [entry.header, entry.effect].map(|it| self.graph.inputs(it)[0]);
        let (waiting, ended) =
            (self.path.replace(Edge { effect, control }), self.terminators.len());
        let built = build(self);
        match std::mem::replace(&mut self.path, waiting).filter(|_| built.is_some()) {
            Some(Edge { effect, control }) => {
                self.graph.set_first_input(entry.header, control);
                self.graph.set_first_input(entry.effect, effect);
            }
            None => self.terminators.truncate(ended),
        }
        built
    }

    /// Marks the current path as leaving the loop at `header`, and renames the values that leave.
    ///
    /// Peeling needs every value that is made in the loop and used after it to be among them.
    pub fn exit_loop(&mut self, header: Node, values: &mut [Node]) {
        let Edge { effect, control } = self.leave();
        let control = self.graph.add(Common::LoopExit, &[control, header]);
        let effect = self.graph.add(Common::LoopExitEffect, &[effect, control]);
        self.enter(Edge { effect, control });
        for value in values {
            // Older nodes and constants are the same in every iteration.
            if *value > header && !self.graph.inputs(*value).is_empty() {
                let rep = rep_of(&self.graph, *value);
                *value = self.graph.pure(Common::LoopExitValue(rep), &[*value, control]);
            }
        }
    }

    fn phi(
        &mut self,
        op: impl FnOnce(&Graph<O>) -> Common,
        inputs: impl Iterator<Item = Node>,
        control: Node,
    ) -> Node {
        let mut inputs: Inputs = inputs.collect();
        if inputs.iter().all(|&input| input == inputs[0]) {
            return inputs[0];
        }
        inputs.push(control);
        self.graph.pure(op(&self.graph), &inputs)
    }

    fn path(&mut self) -> &mut Edge {
        self.path.as_mut().expect("no path is open")
    }

    fn on_path(&mut self, op: O, operands: &[Node]) -> Node {
        let mut inputs = Inputs::from_slice(operands);
        let path = self.path();
        inputs.extend((op.info().inputs.effects == 1).then_some(path.effect));
        inputs.push(path.control);
        self.graph.add(op, &inputs)
    }
}

fn rep_of<O: Operator>(graph: &Graph<O>, value: Node) -> Rep {
    graph.rep(value).unwrap_or_else(|| panic!("{} has no value", graph.op(value)))
}

impl<O> Deref for Builder<O> {
    type Target = Graph<O>;

    fn deref(&self) -> &Graph<O> {
        &self.graph
    }
}

impl<O> DerefMut for Builder<O> {
    fn deref_mut(&mut self) -> &mut Graph<O> {
        &mut self.graph
    }
}
