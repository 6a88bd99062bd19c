//! Loads and stores, and what must hold of their addresses for the order of a round not to matter.
//!
//! A round makes all its loads and then all its stores, each for every lane at once.

use super::Round;
use super::linear::Linear;
use super::values::Wide;
use crate::passes::interval::Interval;
use crate::{Access, Comparison, LanewiseUnary, Machine, Memory, Node, Rep};

/// A place that the loop reads or writes: a new one in each iteration, or always the same.
#[derive(Clone, PartialEq)]
pub(super) struct Touch {
    address: Linear,
    /// Its offset is zero.
    access: Access,
    writes: bool,
}

impl Touch {
    pub(super) fn streams(&self) -> bool {
        self.address.stride != 0
    }

    fn size(&self) -> i64 {
        self.access.memory.size().into()
    }

    fn is_at(&self, other: &Self) -> bool {
        self.address == other.address && self.access.memory == other.access.memory
    }
}

#[derive(Clone)]
pub(super) struct Store {
    place: Touch,
    value: Node,
}

impl Round<'_> {
    fn place(&mut self, address: Node, access: Access, writes: bool) -> Option<Touch> {
        let mut address = self.linear(address)?;
        address.constant = address.constant.wrapping_add(access.offset.into());
        let place = Touch { address, access: Access { offset: 0, ..access }, writes };
        let fits =
            place.address.stride == place.size() && 8 * place.size() <= self.lanes.bits().into();
        let converts = access.memory == Memory::F32 && self.lanes.bits() < 64;
        let is_simple = access.memory != Memory::Reference && !converts;
        (is_simple && (fits || !(writes || place.streams()))).then_some(place)
    }

    pub(super) fn load(&mut self, old: Node, address: Node, access: Access) -> Option<()> {
        let (place, memory) = (self.place(address, access, false)?, access.memory);
        let is_known_safe = self.touched.iter().any(|it| it.is_at(&place));
        (self.mask.is_none() || is_known_safe || (self.may_load && place.streams()))
            .then_some(())?;
        let stored = self.stores.last().filter(|it| it.place.is_at(&place)).map(|it| it.value);
        let bits = match stored.filter(|_| 8 * place.size() == self.lanes.bits().into()) {
            Some(value) => value,
            None => {
                self.keep_apart(&place)?;
                let address = self.evaluate(&place.address, self.counter, 0);
                if place.streams() {
                    self.graph.effect(Machine::VectorLoad(self.lanes, place.access), &[address])
                } else {
                    let bits = self.load_once(address, place.access)?;
                    if memory.rep() == Rep::Word {
                        self.uniforms.insert(old, bits);
                        return Some(());
                    }
                    self.graph.effect(Machine::VectorSplat(self.lanes), &[bits])
                }
            }
        };
        let loaded = self.widen(bits, memory)?;
        self.vectors.insert(old, Some(loaded));
        Some(())
    }

    /// A word, or the bits of a float: scalar float instructions do not mix well with wide vectors.
    fn load_once(&mut self, address: Node, access: Access) -> Option<Node> {
        let memory = match access.memory {
            Memory::F64 => (self.lanes.bits() == 64).then_some(Memory::I64)?,
            Memory::F32 | Memory::Single => Memory::U32,
            word => word,
        };
        Some(self.graph.effect(Machine::Load(Access { memory, ..access }), &[address]))
    }

    /// What a scalar load would make of the bits in each lane.
    fn widen(&mut self, bits: Node, memory: Memory) -> Option<Wide> {
        let range = Interval::loaded(memory);
        match memory {
            Memory::F32 => Some(Wide::float(self.transform(LanewiseUnary::SingleToFloat, bits)?)),
            Memory::F64 | Memory::Single => Some(Wide::float(bits)),
            _ if range.min == 0 => self.word(bits, range),
            _ => {
                let extended = self.extend_sign(bits, 8 * memory.size());
                self.word(extended, range)
            }
        }
    }

    pub(super) fn store(&mut self, address: Node, access: Access, value: Node) -> Option<()> {
        let place = self.place(address, access, true)?;
        let mut value = self.vector(value)?.node;
        if access.memory == Memory::F32 {
            value = self.transform(LanewiseUnary::FloatToSingle, value)?;
        }
        self.keep_apart(&place)?;
        self.stores.retain(|earlier| earlier.place != place);
        self.stores.push(Store { place, value });
        Some(())
    }

    /// The stores after a merge, if all its paths have stored to the same places.
    pub(super) fn merge_stores(
        &mut self,
        mut paths: impl Iterator<Item = (Option<Node>, Vec<Store>)>,
    ) -> Option<Vec<Store>> {
        let (_, mut merged) = paths.next()?;
        for (mask, stores) in paths {
            merged.iter().map(|it| &it.place).eq(stores.iter().map(|it| &it.place)).then_some(())?;
            for (known, store) in merged.iter_mut().zip(stores) {
                known.value = self.select(mask?, store.value, known.value);
            }
        }
        Some(merged)
    }

    pub(super) fn commit(&mut self, Store { place, value }: Store) {
        let address = self.evaluate(&place.address, self.counter, 0);
        self.graph.effect(Machine::VectorStore(self.lanes, place.access), &[address, value]);
    }

    /// Requires that no earlier access is overtaken by this one, nor this one by a later lane's.
    fn keep_apart(&mut self, later: &Touch) -> Option<()> {
        for earlier in self.touched.clone() {
            let may_clash = (earlier.writes || later.writes)
                && earlier.access.alias.intersects(later.access.alias);
            let (store, other) = if later.writes { (later, &earlier) } else { (&earlier, later) };
            let is_apart = match may_clash {
                false => continue,
                true if store.address.stride != other.address.stride => {
                    self.are_disjoint(store, other)
                }
                // A store must not reach what later lanes touch, nor what a load that overtakes it does.
                true => self.is_out_of_reach(
                    store,
                    other,
                    if later.writes { 1 } else { 1 - store.size() },
                ),
            };
            self.require(is_apart)?;
        }
        if !self.touched.contains(later) {
            self.touched.push(later.clone());
        }
        Some(())
    }

    /// Whether the store lies below `other + nearest`, or a whole round above `other`.
    fn is_out_of_reach(&mut self, store: &Touch, other: &Touch, nearest: i64) -> Node {
        let mut distance = store.address.clone().plus(-1, &other.address);
        distance.constant = distance.constant.wrapping_sub(nearest);
        let distance = self.evaluate(&distance, self.first, 0);
        let reach = self.graph.int(i64::from(self.lanes.count()) * store.size() - nearest);
        self.graph.pure(Machine::Compare(Comparison::BelowEqual), &[reach, distance])
    }

    /// Whether all that the loop touches in one way lies apart from all that it does in another.
    fn are_disjoint(&mut self, one: &Touch, other: &Touch) -> Node {
        // With more trips than any memory could serve, the extents would wrap.
        let most_trips = self.graph.int(1 << 48);
        let mut all =
            self.graph.pure(Machine::Compare(Comparison::Below), &[self.trips, most_trips]);
        for (lower, upper) in [(one, other), (other, one)] {
            let gap = self.evaluate(&upper.address.clone().plus(-1, &lower.address), self.first, 0);
            let mut extent = self.graph.int(lower.size());
            if lower.streams() {
                extent = self.graph.pure(Machine::Multiply, &[self.trips, extent]);
            }
            let is_beyond =
                self.graph.pure(Machine::Compare(Comparison::BelowEqual), &[extent, gap]);
            all = self.graph.pure(Machine::And, &[all, is_beyond]);
        }
        all
    }
}
