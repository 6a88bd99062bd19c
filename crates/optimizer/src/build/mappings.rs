//! Dicts and sets: lookups by hash, and entries whose place feedback knows.

use pelamis_graph::{Access, Comparison, Memory, Node};

use super::FunctionBuilder;
use super::actions::Results;
use crate::alias::{ENTRIES, KEYS, TYPES};
use crate::emit::{Emit, byte, uint32, word};
use crate::operators::Python;
use crate::{CodeId, DictEntry, Leaf, Reason, Types};

/// Tells apart the keys from which a name is proved absent.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum KeysOf {
    /// The globals of this inlined code, or else of the function itself.
    Globals(Option<CodeId>),
    /// The instances of the class with this version.
    Instances(u32),
}

impl FunctionBuilder<'_> {
    /// `dict[key]`
    pub(super) fn load_entry(&mut self) -> Option<Node> {
        let dict = self.dict_operand(0)?;
        let found = self.look_up(dict, 1);
        self.require(found, Reason::Missing);
        Some(self.borrow(found))
    }

    /// `dict[key] = value`
    pub(super) fn store_entry(&mut self) -> Option<Results> {
        let dict = self.dict_operand(1)?;
        let [key, value] = [2, 0].map(|index| self.operand_address(index));
        let old = self.try_leaf(Leaf::DictExchange, &[dict, key, value]);
        self.displaced = Some(self.own(old, true));
        Some(Results::new())
    }

    /// Stores into the dict that a comprehension or a display is making.
    pub(super) fn add_entry(&mut self) -> Results {
        let operands = [0, 1, 2].map(|index| self.operand_address(index));
        let old = self.try_leaf(Leaf::DictExchange, &operands);
        self.displaced = Some(self.own(old, true));
        Results::new()
    }

    /// `key in container`, as zero or one.
    pub(super) fn contains(&mut self) -> Option<Node> {
        let types = self.types(1);
        if !types.is_empty() && (Types::SET | Types::FROZENSET).contains(types) {
            let set = self.operand(1);
            let set = self.expect_types(set, types);
            return Some(self.seek([Leaf::SetContains, Leaf::SetContainsInt], set, 0));
        }
        let dict = self.dict_operand(1)?;
        let found = self.look_up(dict, 0);
        Some(self.graph.differs(found, 0))
    }

    /// The address of the value for the key in an operand, or null.
    pub(super) fn look_up(&mut self, dict: Node, key: usize) -> Node {
        self.seek([Leaf::DictLookup, Leaf::DictLookupInt], dict, key)
    }

    /// Calls the first leaf on a container and a key, or the second if that spares an int its box.
    fn seek(&mut self, [by_object, by_int]: [Leaf; 2], container: Node, key: usize) -> Node {
        let value = self.operand(key);
        let has_box = matches!(self.graph.op(value), Python::Borrow(_) | Python::Own(_));
        let (leaf, key) = match self.types(key) == Types::INT && !has_box {
            true => (by_int, self.unbox_int(value)),
            false => (by_object, self.address(value)),
        };
        self.try_leaf(leaf, &[container, key])
    }

    fn dict_operand(&mut self, index: usize) -> Option<Node> {
        (self.types(index) == Types::DICT).then(|| {
            let dict = self.operand(index);
            self.expect(dict, self.layout.dict_type)
        })
    }

    pub(super) fn keys(&mut self, dict: Node) -> Node {
        self.graph.load(dict, word(self.layout.dict_keys, KEYS))
    }

    /// Checks that a name is still where it was, and returns where its value is.
    ///
    /// Unlike a version check, this survives changes to the dict's other keys.
    fn find_entry(&mut self, dict: Node, entry: DictEntry, name: u32) -> (Node, Access) {
        let keys = self.keys(dict);
        let shape = Access { memory: Memory::U16, offset: self.layout.keys_shape, alias: KEYS };
        for (access, expected) in
            [(shape, entry.shape.into()), (word(entry.offset, KEYS), self.host.name(name))]
        {
            let actual = self.graph.load(keys, access);
            let same = self.graph.equals(actual, expected);
            self.require(same, Reason::Changed);
        }
        (keys, word(entry.offset + self.layout.entry_value, ENTRIES))
    }

    /// The address of a known entry's value. Leaves if that is an import that has yet to happen.
    pub(super) fn read_variable(&mut self, dict: Node, entry: DictEntry, name: u32) -> Node {
        let (keys, access) = self.find_entry(dict, entry, name);
        let value = self.graph.load(keys, access);
        if let Some(placeholder) = self.layout.lazy_import_type {
            let is_lazy = self.has_type(value, placeholder);
            self.reject(is_lazy, Reason::Changed);
        }
        value
    }

    /// Stores into a known entry, and returns the old value.
    pub(super) fn replace_entry(
        &mut self,
        dict: Node,
        entry: DictEntry,
        name: u32,
        value: Node,
    ) -> Node {
        let (keys, access) = self.find_entry(dict, entry, name);
        if let Some(offset) = self.layout.dict_watchers {
            let watchers = self.graph.load(dict, byte(offset, TYPES));
            self.reject(watchers, Reason::Changed);
        }
        let [old, new] = self.exchange(keys, access, value, false);
        self.graph.leaf(self.host, Leaf::NoteDictStore, &[dict, new]);
        old
    }

    /// Leaves if the keys hold the name. The proof is cached by the keys' version, so new keys
    /// cost one lookup and no recompilation.
    pub(super) fn require_absent(&mut self, keys: Node, name: u32, owner: KeysOf) {
        let name = self.host.name(name);
        let cache = *self.caches.entry((name, owner)).or_insert_with(|| self.host.new_cache());
        let [cache, name] = [cache, name].map(|address| self.graph.int(address));
        let version = uint32(self.layout.keys_version, KEYS);
        let version = self.graph.load(keys, version);
        let proven = self.graph.load(cache, word(0, KEYS));
        let stale = self.graph.compare(Comparison::NotEqual, version, proven);
        self.try_leaf_if(stale, Leaf::ProveAbsent, &[keys, name, cache]);
    }
}
