//! Nodes and edges in flat arrays, with value numbering for the pure ones.

use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::linkage::CallDescriptor;
use crate::{Cfg, Common, Operator, Rep, Symbol};

/// Identifies a node in its [`Graph`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(u32);
entity_impl!(Node, "v");

/// A place in the program that a graph was made from. Its front end decides what the number means.
///
/// Passes hand it on to the nodes that they make, and the back end to instructions. It changes no code.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SourcePosition(u32);
entity_impl!(SourcePosition, "p");

/// Where a node's values, frame state, effects and controls start and end in `Graph::edges`.
type Bounds = [u32; 5];

/// One function, as nodes of the operators `O`.
///
/// Only what [`Graph::end`] reaches is part of the program. The rest is left behind by a copy.
#[derive(Clone)]
pub struct Graph<O> {
    descriptor: &'static CallDescriptor,
    /// Apart from the bounds, since many sweeps need only one of the two.
    ops: PrimaryMap<Node, O>,
    /// What the operators say, since nothing else is asked of them so often.
    reps: PrimaryMap<Node, Option<Rep>>,
    bounds: PrimaryMap<Node, Bounds>,
    edges: Vec<Node>,
    sources: PrimaryMap<Node, PackedOption<SourcePosition>>,
    /// That of the next node.
    source: Option<SourcePosition>,
    /// Pure nodes by the hash of their operator and inputs. A collision only loses sharing.
    numbered: FxHashMap<u64, Node>,
    /// Forgotten whenever an edge changes.
    cfg: OnceLock<Arc<Cfg>>,
}

impl<O: Operator> Graph<O> {
    /// A graph of only Start and End, for a function that is called as `descriptor` says.
    pub(crate) fn new(descriptor: &'static CallDescriptor) -> Self {
        let (ops, reps, bounds, edges, sources, source, numbered, cfg) = Default::default();
        let mut graph =
            Self { descriptor, ops, reps, bounds, edges, sources, source, numbered, cfg };
        graph.add(Common::Start(descriptor.parameters.len() as u32), &[]);
        graph.add(Common::End(0), &[]);
        graph
    }

    /// Makes room for as much as `other` holds.
    pub(crate) fn reserve_like<A>(&mut self, other: &Graph<A>) {
        self.ops.reserve(other.ops.len());
        self.reps.reserve(other.ops.len());
        self.bounds.reserve(other.ops.len());
        self.sources.reserve(other.ops.len());
        self.edges.reserve(other.edges.len());
        self.numbered.reserve(other.numbered.len());
    }

    /// How the function is called.
    pub fn descriptor(&self) -> &'static CallDescriptor {
        self.descriptor
    }

    /// The control flow, if the graph passes [`Graph::verify`]. Passes that change nothing share it.
    pub fn cfg(&self) -> Arc<Cfg> {
        Arc::clone(self.cfg.get_or_init(|| Arc::new(Cfg::new(self))))
    }

    /// The Start node.
    pub fn start(&self) -> Node {
        Node(0)
    }

    /// The End node.
    pub fn end(&self) -> Node {
        Node(1)
    }

    /// How many nodes were ever made.
    pub fn node_count(&self) -> usize {
        self.ops.len()
    }

    /// The node's operator.
    pub fn op(&self, node: Node) -> O {
        self.ops[node]
    }

    /// The node's operator, if it is a common one.
    pub fn common(&self, node: Node) -> Option<Common> {
        self.op(node).common()
    }

    /// How the node's value is held, if it has one.
    pub fn rep(&self, node: Node) -> Option<Rep> {
        self.reps[node]
    }

    /// Where the node came from. One that is shared has the position of its first use.
    pub fn source(&self, node: Node) -> Option<SourcePosition> {
        self.sources[node].expand()
    }

    /// Gives a position to the nodes that are made from now on, and returns the one before.
    pub fn set_source(&mut self, source: Option<SourcePosition>) -> Option<SourcePosition> {
        std::mem::replace(&mut self.source, source)
    }

    /// All inputs: values, frame state, effects, controls.
    pub fn inputs(&self, node: Node) -> &[Node] {
        self.section(node, 0, 4)
    }

    /// The value inputs.
    pub fn values(&self, node: Node) -> &[Node] {
        self.section(node, 0, 1)
    }

    /// The value inputs and then the frame state, if any.
    pub fn operands(&self, node: Node) -> &[Node] {
        self.section(node, 0, 2)
    }

    /// The frame state input.
    pub fn frame_state(&self, node: Node) -> Option<Node> {
        self.section(node, 1, 2).first().copied()
    }

    /// The effect inputs.
    pub fn effects(&self, node: Node) -> &[Node] {
        self.section(node, 2, 3)
    }

    /// The control inputs.
    pub fn controls(&self, node: Node) -> &[Node] {
        self.section(node, 3, 4)
    }

    fn section(&self, node: Node, from: usize, to: usize) -> &[Node] {
        let bounds = &self.bounds[node];
        &self.edges[bounds[from] as usize..bounds[to] as usize]
    }

    /// The value of an IntConstant.
    pub fn int_value(&self, node: Node) -> Option<i64> {
        match self.common(node)? {
            Common::IntConstant(value) => Some(value),
            _ => None,
        }
    }

    /// The value of a FloatConstant.
    pub fn float_value(&self, node: Node) -> Option<f64> {
        match self.common(node)? {
            Common::FloatConstant(bits) => Some(bits.value()),
            _ => None,
        }
    }

    /// An IntConstant.
    pub fn int(&mut self, value: i64) -> Node {
        self.pure(Common::IntConstant(value), &[])
    }

    /// A FloatConstant.
    pub fn float(&mut self, value: f64) -> Node {
        self.pure(Common::FloatConstant(value.into()), &[])
    }

    /// The address of a function or of data.
    pub fn symbol(&mut self, symbol: Symbol) -> Node {
        self.pure(Common::RelocatableConstant(symbol, 0), &[])
    }

    /// The value of all zero bits that is held so. No vector is a constant.
    pub fn zero(&mut self, rep: Rep) -> Node {
        match rep {
            Rep::Word => self.int(0),
            Rep::Float => self.float(0.0),
            Rep::Tagged => self.pure(Common::PointerConstant(0), &[]),
            Rep::Vector => panic!("no vector is a constant"),
            Rep::State => self.state_values(&[]),
        }
    }

    /// A node without effects: folded if it can be, and shared with any equal node.
    pub fn pure(&mut self, op: impl Into<O>, inputs: &[Node]) -> Node {
        let op = op.into();
        if let Some(folded) = op.fold(inputs, self) {
            return folded;
        }
        let hash = FxBuildHasher.hash_one((op, inputs));
        let next = self.ops.next_key();
        let node = *self.numbered.entry(hash).or_insert(next);
        let is_shared = node != next && self.op(node) == op && self.inputs(node) == inputs;
        if is_shared { node } else { self.add(op, inputs) }
    }

    /// Whether any node that was ever made has such an operator. Passes ask, to skip needless work.
    pub fn has(&self, wanted: impl Fn(O) -> bool) -> bool {
        self.ops.values().any(|&op| wanted(op))
    }

    /// Every node that End reaches, the oldest first.
    pub fn reachable(&self) -> Vec<Node> {
        let mut reached = self.marks(self.inputs(self.end()).iter().copied().chain([self.end()]));
        self.spread(&mut reached, Self::inputs);
        self.ops.keys().filter(|node| reached[node.index()]).collect()
    }

    /// Each Merge or Loop that has an EffectPhi, and that phi. A [`Cfg`] does not list them.
    pub fn effect_phis(&self) -> impl Iterator<Item = (Node, Node)> {
        let phis = self.reachable().into_iter().filter(|&node| self.is_effect_phi(node));
        phis.map(|phi| (self.controls(phi)[0], phi))
    }

    pub(crate) fn is_effect_phi(&self, node: Node) -> bool {
        matches!(self.common(node), Some(Common::EffectPhi(_)))
    }

    /// For each node, whether it is among `nodes`.
    pub(crate) fn marks(&self, nodes: impl IntoIterator<Item = Node>) -> Vec<bool> {
        let mut marks = vec![false; self.node_count()];
        nodes.into_iter().for_each(|node| marks[node.index()] = true);
        marks
    }

    /// Marks all that `edges` lead to from a marked node.
    ///
    /// Nearly every edge leads to an older node, so a sweep from the newest reads memory in order.
    pub(crate) fn spread(&self, marks: &mut [bool], edges: impl Fn(&Self, Node) -> &[Node]) {
        let mut passed = Vec::new();
        for swept in self.ops.keys().rev() {
            passed.extend(marks[swept.index()].then_some(swept));
            while let Some(node) = passed.pop() {
                for &input in edges(self, node) {
                    if !std::mem::replace(&mut marks[input.index()], true) && input > swept {
                        passed.push(input);
                    }
                }
            }
        }
    }

    /// The OsrValues that are used, with their slots. They are read before anything else runs.
    pub(crate) fn osr_values(&self, cfg: &Cfg) -> impl Iterator<Item = (Node, u32)> {
        self.ops.keys().filter_map(|node| match self.common(node)? {
            Common::OsrValue(index, _) => cfg.block_of(node).map(|_| (node, index)),
            _ => None,
        })
    }

    pub(crate) fn add(&mut self, op: impl Into<O>, inputs: &[Node]) -> Node {
        let op = op.into();
        let (rep, bounds) = self.lay_out(op, inputs);
        self.reps.push(rep);
        self.bounds.push(bounds);
        self.sources.push(self.source.into());
        self.ops.push(op)
    }

    /// Adds a node that stands in for `model`, and has its position.
    pub(crate) fn add_for(&mut self, model: Node, op: impl Into<O>, inputs: &[Node]) -> Node {
        let node = self.add(op, inputs);
        self.move_source(node, self.source(model));
        node
    }

    /// Gives a node another position.
    pub(crate) fn move_source(&mut self, node: Node, source: Option<SourcePosition>) {
        self.sources[node] = source.into();
    }

    /// Turns a node into another, keeping its uses.
    pub(crate) fn change(&mut self, node: Node, op: impl Into<O>, inputs: &[Node]) {
        self.cfg.take();
        self.ops[node] = op.into();
        (self.reps[node], self.bounds[node]) = self.lay_out(self.ops[node], inputs);
    }

    pub(crate) fn set_first_input(&mut self, node: Node, input: Node) {
        self.cfg.take();
        self.edges[self.bounds[node][0] as usize] = input;
    }

    /// Points every edge at what `replacement` makes of its target.
    pub(crate) fn redirect(&mut self, mut replacement: impl FnMut(Node) -> Node) {
        self.cfg.take();
        self.edges.iter_mut().for_each(|edge| *edge = replacement(*edge));
    }

    /// Takes nodes off the effect chain. Each comes with what stands in for its value.
    pub(crate) fn bypass(&mut self, bypassed: &[(Node, Option<Node>)]) {
        if bypassed.is_empty() {
            return;
        }
        self.cfg.take();
        let mut replacements = [SecondaryMap::new(), SecondaryMap::new()];
        for &(node, value) in bypassed {
            replacements[0][node] = value;
            replacements[1][node] = Some(self.effects(node)[0]);
        }
        for bounds in self.bounds.values() {
            let [first, _, effects, controls, _] = bounds.map(|bound| bound as usize);
            for (edges, replacements) in
                [first..effects, effects..controls].into_iter().zip(&mut replacements)
            {
                self.edges[edges].iter_mut().for_each(|edge| *edge = follow(replacements, *edge));
            }
        }
    }

    fn lay_out(&mut self, op: O, inputs: &[Node]) -> (Option<Rep>, Bounds) {
        let info = op.info();
        let first = self.edges.len() as u32;
        let frame_state = first + info.inputs.values;
        let effects = frame_state + u32::from(info.frame_state);
        let controls = effects + info.inputs.effects;
        let end = controls + info.inputs.controls;
        assert_eq!((end - first) as usize, inputs.len(), "wrong number of inputs for {op}");
        self.edges.extend_from_slice(inputs);
        (info.rep, [first, frame_state, effects, controls, end])
    }
}

/// The end of a chain of replacements. It shortens the chain, so that following all is linear.
pub(crate) fn follow(replacements: &mut SecondaryMap<Node, Option<Node>>, mut node: Node) -> Node {
    while let Some(next) = replacements[node] {
        // Only dead code has a chain that comes back to its start.
        if next == node {
            break;
        }
        replacements[node] = Some(replacements[next].unwrap_or(next));
        node = next;
    }
    node
}
