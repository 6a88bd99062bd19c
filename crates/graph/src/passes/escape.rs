//! Replaces each object that nothing else can reach by the values of its fields.
//!
//! An object is private if it is only loaded from, stored to, and listed in frame states. There it
//! becomes a TypedObjectState, and the language builds it if the exit is taken. An object that is
//! stored in a private one turns private in the next round.
//!
//! Helped by: simplified phis, since an object that meets a phi escapes.
//! Cost: a copy for each level of nested objects.

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;

use super::edit::Edit;
use super::{resolve_checkpoints, simplify_phis};
use crate::copy::{Copier, Operands, Sides};
use crate::{
    Access, Block, Cfg, Common, EmbedsMachine, Graph, Machine, Memory, Node, Rep, ValueType,
};

const ROUND_LIMIT: usize = 4;
/// The most fields that are followed at once. It bounds what each merge costs.
const FIELD_LIMIT: usize = 128;

/// Removes the allocations that do not escape.
pub fn remove_allocations<O: EmbedsMachine>(graph: &mut Graph<O>) {
    for _ in 0..ROUND_LIMIT {
        if !graph.has(|op| matches!(op.machine(), Some(Machine::Allocate(..)))) {
            return;
        }
        resolve_checkpoints(graph);
        let cfg = graph.cfg();
        let last_uses = private_objects(graph, &cfg);
        if last_uses.is_empty() {
            return;
        }
        let objects = vec![Vec::new(); cfg.blocks().len()];
        Escape { last_uses, objects, next_id: first_free_id(graph), mentions: SecondaryMap::new() }
            .apply(graph, &cfg);
        simplify_phis(graph);
    }
}

/// An Allocate's shape and field types.
fn layout<O: EmbedsMachine>(graph: &Graph<O>, node: Node) -> Option<(u16, &'static [ValueType])> {
    match graph.op(node).machine()? {
        Machine::Allocate(shape, fields) => Some((shape, fields.as_slice())),
        _ => None,
    }
}

/// The field of its first input that a load or a store names, if it names just one, and rightly.
fn field<O: EmbedsMachine>(graph: &Graph<O>, node: Node) -> Option<usize> {
    let (Machine::Load(access) | Machine::Store(access)) = graph.op(node).machine()? else {
        return None;
    };
    let Access { memory, offset, .. } = access;
    let index = usize::try_from(offset).ok().filter(|offset| offset % 8 == 0)? / 8;
    let own = layout(graph, graph.values(node)[0])?.1.get(index)?;
    (memory == Memory::holding(own.rep())).then_some(index)
}

/// Each private object, with the last block through which its fields must be carried.
fn private_objects<O: EmbedsMachine>(graph: &Graph<O>, cfg: &Cfg) -> FxHashMap<Node, Block> {
    let mut last_uses = FxHashMap::default();
    let mut seen = SecondaryMap::<Node, bool>::new();
    for block in cfg.blocks().rev() {
        let fixed = cfg[block].effects.iter().chain(&cfg[block].terminator);
        let mut work: Vec<Node> = fixed.flat_map(|&node| graph.operands(node)).copied().collect();
        while let Some(node) = work.pop() {
            if std::mem::replace(&mut seen[node], true) {
                continue;
            }
            if graph.rep(node) == Some(Rep::State) {
                work.extend(graph.operands(node));
            } else if let Some(home) = layout(graph, node).and_then(|_| cfg.block_of(node)) {
                let repeating = cfg.loops(block).take_while(|&header| !cfg.contains(header, home));
                let loop_end = repeating.last().and_then(|header| cfg.body(header).next_back());
                last_uses.insert(node, loop_end.unwrap_or(block));
            }
        }
    }
    for user in graph.reachable() {
        use Common::{ObjectState, StateValues, TypedObjectState, TypedStateValues};
        if !matches!(
            graph.common(user),
            Some(StateValues(..) | TypedStateValues(..) | ObjectState(..) | TypedObjectState(..))
        ) {
            let escaping = &graph.values(user)[usize::from(field(graph, user).is_some())..];
            escaping.iter().for_each(|object| _ = last_uses.remove(object));
        }
    }
    last_uses
}

fn first_free_id<O: EmbedsMachine>(graph: &Graph<O>) -> u32 {
    let ids = graph.reachable().into_iter().filter_map(|node| match graph.common(node)? {
        Common::ObjectState(id, ..) | Common::TypedObjectState(id, ..) | Common::ObjectId(id) => {
            Some(id)
        }
        _ => None,
    });
    ids.max().map_or(0, |id| id.wrapping_add(1))
}

/// An object that is not allocated. Its fields are nodes of the copy.
#[derive(Clone)]
struct Virtual {
    allocation: Node,
    id: u32,
    fields: Vec<Node>,
}

struct Escape {
    last_uses: FxHashMap<Node, Block>,
    /// The objects at the end of each block that has been reached, or at the current node.
    objects: Vec<Vec<Virtual>>,
    next_id: u32,
    /// Whether a state lists a private object, and so differs from one exit to the next.
    mentions: SecondaryMap<Node, Option<bool>>,
}

impl Escape {
    fn find(&mut self, block: Block, allocation: Node) -> Option<&mut Virtual> {
        self.objects[block.index()].iter_mut().find(|object| object.allocation == allocation)
    }

    /// The objects that are still wanted in `block`, as its dominator left them.
    fn carried_into(&self, cfg: &Cfg, block: Block) -> Vec<Virtual> {
        let known = cfg.dominator(block).map_or(&[][..], |above| &self.objects[above.index()]);
        known.iter().filter(|object| self.last_uses[&object.allocation] >= block).cloned().collect()
    }

    fn mentions<O: EmbedsMachine>(&mut self, graph: &Graph<O>, node: Node) -> bool {
        if graph.rep(node) != Some(Rep::State) {
            return self.last_uses.contains_key(&node);
        }
        let known = self.mentions[node];
        let found = known
            .unwrap_or_else(|| graph.operands(node).iter().any(|&it| self.mentions(graph, it)));
        *self.mentions[node].insert(found)
    }

    /// The copy of an operand, with each virtual object in it as it now stands.
    fn describe<O: EmbedsMachine>(&mut self, copier: &mut Copier<'_, O, O>, old: Node) -> Node {
        let graph = copier.old;
        if let Some((shape, types)) = layout(graph, old)
            && let Some(object) = self.find(copier.block(), old)
        {
            let op = Common::TypedObjectState(object.id, shape, types.iter().copied().collect());
            return copier.new.pure(op, &object.fields);
        }
        match graph.common(old) {
            Some(state) if self.mentions(graph, old) => {
                let operands = self.operands(copier, old);
                copier.new.retyped_state(state, &operands)
            }
            _ => copier.value(self, old),
        }
    }

    fn operands<O: EmbedsMachine>(&mut self, copier: &mut Copier<'_, O, O>, old: Node) -> Operands {
        copier.old.operands(old).iter().map(|&input| self.describe(copier, input)).collect()
    }
}

impl<O: EmbedsMachine> Edit<O> for Escape {
    fn enter(&mut self, copier: &mut Copier<'_, O, O>, values: &[Node]) {
        let (cfg, block) = (copier.cfg, copier.block());
        copier.define_phis(values);
        let mut objects = self.carried_into(cfg, block);
        let fields = objects.iter_mut().flat_map(|object| &mut object.fields);
        fields.zip(&values[cfg[block].phis.len()..]).for_each(|(field, &merged)| *field = merged);
        self.objects[block.index()] = objects;
    }

    fn leave(&mut self, copier: &mut Copier<'_, O, O>, to: Block) -> Vec<Node> {
        let mut values = copier.phi_inputs(self, to);
        for wanted in self.carried_into(copier.cfg, to) {
            let object =
                self.find(copier.block(), wanted.allocation).expect("it is carried this far");
            values.extend(&object.fields);
        }
        values
    }

    fn effect(&mut self, copier: &mut Copier<'_, O, O>, old: Node) -> Option<Node> {
        let (graph, block) = (copier.old, copier.block());
        if let Some((_, types)) = layout(graph, old).filter(|_| self.last_uses.contains_key(&old)) {
            let objects = &mut self.objects[block.index()];
            let followed: usize = objects.iter().map(|object| object.fields.len().max(1)).sum();
            if followed + types.len().max(1) <= FIELD_LIMIT {
                let fields = types.iter().map(|field| copier.new.zero(field.rep())).collect();
                objects.push(Virtual { allocation: old, id: self.next_id, fields });
                self.next_id = self.next_id.wrapping_add(1);
                return None;
            }
        }
        if let Some(index) = field(graph, old) {
            let stored = graph.values(old).get(1).map(|&value| copier.value(self, value));
            if let Some(object) = self.find(block, graph.values(old)[0]) {
                object.fields[index] = stored.unwrap_or(object.fields[index]);
                return Some(object.fields[index]);
            }
        }
        let operands = self.operands(copier, old);
        copier.keep_effect(graph.op(old), &operands)
    }

    fn terminator(&mut self, copier: &mut Copier<'_, O, O>, old: Node) -> Sides {
        let operands = self.operands(copier, old);
        copier.keep_terminator(copier.old.op(old), &operands)
    }
}
