//! Lists, tuples, strings and buffers: length, indexing, building and unpacking.

use pelamis_graph::{Access, AliasSet, Comparison, Machine, Memory, Node};

use super::FunctionBuilder;
use super::actions::Results;
use super::frame::Slot;
use super::virtuals::Virtual;
use crate::alias::{BUFFERS, ELEMENTS, FIXED, ITEMS, KEYS, LENGTHS, TYPES};
use crate::emit::{Emit, WORD, int32, word};
use crate::{ArrayType, Leaf, Model, NdArray, Reason, Types};

/// A type whose items have places.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sequence {
    List,
    Tuple,
    ListOrTuple,
    Str,
    /// A str of ASCII that lies within the object.
    Ascii,
    Bytes,
    ByteArray,
    Array(ArrayType),
    View(ArrayType),
    /// Only a loop takes one for a sequence. Its items are rows, if it has several axes.
    NdArray(NdArray),
}

const LIST_OR_TUPLE: Types = Types::LIST.union(Types::TUPLE);

impl Sequence {
    fn holds_objects(self) -> bool {
        matches!(self, Self::List | Self::Tuple | Self::ListOrTuple)
    }

    /// The memory that its length and its storage pointer belong to.
    fn extent(self) -> AliasSet {
        match self {
            Self::List | Self::ListOrTuple | Self::ByteArray | Self::Array(_) => LENGTHS,
            Self::Tuple | Self::Str | Self::Ascii | Self::Bytes => FIXED,
            Self::View(_) | Self::NdArray(_) => TYPES,
        }
    }
}

impl FunctionBuilder<'_> {
    pub(super) fn sequence_kind(&self, types: Types) -> Option<Sequence> {
        Some(match types {
            Types::LIST => Sequence::List,
            Types::TUPLE => Sequence::Tuple,
            LIST_OR_TUPLE => Sequence::ListOrTuple,
            Types::STR => Sequence::Str,
            Types::BYTES => Sequence::Bytes,
            Types::BYTEARRAY => Sequence::ByteArray,
            Types::ARRAY => Sequence::Array(self.step.site.array?),
            Types::VIEW => Sequence::View(self.step.site.array?),
            _ => return None,
        })
    }

    /// Likewise for a sequence whose items are to be read.
    pub(super) fn readable_kind(&self, types: Types) -> Option<Sequence> {
        let is_ascii = types == Types::STR && !self.step.site.has_wide_text;
        if is_ascii { Some(Sequence::Ascii) } else { self.sequence_kind(types) }
    }

    /// The kind of an operand, if its iterator can be done without.
    pub(super) fn iterable_kind(&self, operand: usize) -> Option<Sequence> {
        if self.types(operand) == Types::NDARRAY {
            return self
                .walked_kind(operand)
                .filter(|_| !self.loop_has_failed())
                .map(Sequence::NdArray);
        }
        // An exit could not make the iterator of a view that has been released.
        self.readable_kind(self.types(operand)).filter(|it| !matches!(it, Sequence::View(_)))
    }

    /// The address of a value that must be this kind of sequence.
    pub(super) fn expect_sequence(&mut self, value: Node, kind: Sequence) -> Node {
        let class = match kind {
            Sequence::List => self.layout.list_type,
            Sequence::Tuple => self.layout.tuple_type,
            Sequence::ListOrTuple => {
                return self.expect_one_of(value, &[self.layout.list_type, self.layout.tuple_type]);
            }
            Sequence::Str => self.layout.str_type,
            Sequence::Ascii => return self.expect_ascii(value),
            Sequence::Bytes => self.layout.bytes_type,
            Sequence::ByteArray => self.layout.bytearray_type,
            Sequence::Array(array) => array.class,
            Sequence::View(kind) => return self.expect_view(value, kind),
            Sequence::NdArray(kind) => return self.expect_array(value, kind),
        };
        self.expect(value, class)
    }

    pub(super) fn sequence_operand(&mut self, index: usize, kind: Sequence) -> Node {
        let value = self.operand(index);
        let address = self.expect_sequence(value, kind);
        if let Sequence::Array(array) = kind {
            let descriptor = self.graph.load(address, word(self.layout.array_descriptor, FIXED));
            let same = self.graph.equals(descriptor, array.descriptor);
            self.require(same, Reason::Type);
        }
        address
    }

    /// An operand of an [iterable kind](Self::iterable_kind), which may be a virtual row.
    pub(super) fn iterable_operand(&mut self, index: usize, kind: Sequence) -> Node {
        let value = self.value(index);
        if self.virtual_object(value).is_some_and(Virtual::is_row) {
            return value;
        }
        self.sequence_operand(index, kind);
        self.operand(index)
    }

    pub(super) fn has_length(&self, types: Types) -> bool {
        self.sequence_kind(types).is_some() || self.length_offset(types).is_some()
    }

    /// Where the length of a container that is no sequence lies.
    fn length_offset(&self, types: Types) -> Option<i32> {
        match (types, self.model()) {
            (Types::DICT, _) => Some(self.layout.dict_length),
            (Types::SET | Types::FROZENSET, _) => Some(self.layout.set_length),
            (Types::OTHER, Some(Model::Sized(offset))) => Some(offset),
            _ => None,
        }
    }

    /// The length of a value whose types [have one](Self::has_length).
    pub(super) fn length(&mut self, value: Node, types: Types) -> Node {
        let Some(kind) = self.sequence_kind(types) else {
            let offset = self.length_offset(types).expect("it has a length");
            let (container, alias) = match types {
                Types::OTHER => (self.expect_model(value), KEYS | LENGTHS),
                _ => (self.expect_types(value, types), KEYS),
            };
            return self.graph.load(container, word(offset, alias));
        };
        let sequence = self.expect_sequence(value, kind);
        self.sequence_length(sequence, kind)
    }

    pub(super) fn sequence_length(&mut self, sequence: Node, kind: Sequence) -> Node {
        let offset = match kind {
            Sequence::Str | Sequence::Ascii => self.layout.str_length,
            Sequence::View(_) => return self.view_length(sequence),
            Sequence::NdArray(_) => return self.array_length(sequence),
            _ => self.layout.object_size,
        };
        self.graph.load(sequence, word(offset, kind.extent()))
    }

    /// Where the item at an index in range lies.
    fn place(&mut self, sequence: Node, kind: Sequence, index: Node) -> (Node, Access) {
        let layout = self.layout;
        self.has_buffers |=
            matches!(kind, Sequence::ByteArray | Sequence::Array(_) | Sequence::View(_));
        let mut storage = |offset| self.graph.load(sequence, word(offset, kind.extent()));
        let (base, memory, offset, alias) = match kind {
            Sequence::List => (storage(layout.list_items), Memory::I64, 0, ITEMS),
            Sequence::Tuple => (sequence, Memory::I64, layout.tuple_items, FIXED),
            Sequence::ListOrTuple => (self.items_of_either(sequence), Memory::I64, 0, ITEMS),
            Sequence::Bytes => (sequence, Memory::U8, layout.bytes_data, FIXED),
            Sequence::Ascii => (sequence, Memory::U8, layout.str_ascii_data, FIXED),
            Sequence::ByteArray => (storage(layout.bytearray_data), Memory::U8, 0, BUFFERS),
            Sequence::Array(array) => (storage(layout.array_data), array.element, 0, BUFFERS),
            Sequence::View(view) => (storage(layout.view_data), view.element, 0, ELEMENTS),
            Sequence::Str | Sequence::NdArray(_) => {
                unreachable!("the place depends on more than the index")
            }
        };
        (self.graph.element(base, index, memory), Access { memory, offset, alias })
    }

    fn items_of_either(&mut self, sequence: Node) -> Node {
        let layout = self.layout;
        // An iterator's sequence can be of a subclass.
        let is_list = self.type_has_flag(sequence, layout.list_flag);
        let [items] = self.choose(is_list, |this, is_list| {
            [if is_list {
                this.graph.load(sequence, word(layout.list_items, LENGTHS))
            } else {
                this.graph.with_constant(Machine::Add, sequence, layout.tuple_items.into())
            }]
        });
        items
    }

    /// The item at an index in range.
    pub(super) fn item(&mut self, sequence: Node, kind: Sequence, index: Node) -> Node {
        if kind == Sequence::Str {
            let character = self.graph.leaf(self.host, Leaf::StrItem, &[sequence, index]);
            return self.own_new(character, Types::STR);
        }
        let (address, access) = self.place(sequence, kind, index);
        let item = self.graph.load(address, access);
        match kind {
            Sequence::Ascii => self.character(item),
            _ if kind.holds_objects() => self.borrow(item),
            _ => self.box_number(item),
        }
    }

    /// The index in an operand, counted from the start. Leaves if it is out of range.
    fn checked_index(&mut self, sequence: Node, kind: Sequence, operand: usize) -> Node {
        let length = self.sequence_length(sequence, kind);
        let index = self.int_operand(operand);
        self.index_within(index, length, self.goes_negative(operand))
    }

    /// Likewise for any index and length.
    pub(super) fn index_within(
        &mut self,
        mut index: Node,
        length: Node,
        goes_negative: bool,
    ) -> Node {
        if goes_negative {
            let from_end = self.graph.binary(Machine::Add, index, length);
            let negative = self.graph.is_negative(index);
            index = self.graph.select(negative, from_end, index);
        }
        let in_range = self.graph.compare(Comparison::Below, index, length);
        self.require(in_range, Reason::Missing);
        index
    }

    pub(super) fn load_item(&mut self) -> Option<Node> {
        let kind = self.sequence_kind(self.types(0))?;
        if let Some(bounds) = self.slice_operand(1) {
            return self.load_slice(kind, bounds);
        }
        let kind = self.readable_kind(self.types(0))?;
        self.is_integral(1).then(|| {
            let sequence = self.sequence_operand(0, kind);
            let index = self.checked_index(sequence, kind, 1);
            self.item(sequence, kind, index)
        })
    }

    pub(super) fn store_item(&mut self) -> Option<Results> {
        let kind = self.sequence_kind(self.types(1))?;
        if let Some(bounds) = self.slice_operand(2) {
            return self.store_slice(kind, bounds);
        }
        let element = match kind {
            Sequence::List => None,
            Sequence::ByteArray => Some(Memory::U8),
            Sequence::Array(array) | Sequence::View(array) => Some(array.element),
            _ => return None,
        };
        if !self.is_integral(2) {
            return None;
        }
        let number = match element {
            Some(memory) => Some(self.number_for(memory)?),
            None => None,
        };
        self.survey.begin_afresh(&self.graph);
        let sequence = self.sequence_operand(1, kind);
        if let (Sequence::View(view), Some(number)) = (kind, number) {
            self.require_field(sequence, int32(self.layout.view_is_read_only, TYPES), 0);
            if view.element == Memory::F32 {
                self.require_single(number);
            }
        }
        let index = self.checked_index(sequence, kind, 2);
        let (address, access) = self.place(sequence, kind, index);
        if let Some(number) = number {
            self.graph.store(address, access, number);
        } else {
            let value = self.operand(0);
            self.displaced = Some(self.exchange(address, access, value, false)[0]);
        }
        Some(Results::new())
    }

    /// The first operand as a buffer would hold it. Leaves if it does not fit.
    fn number_for(&mut self, memory: Memory) -> Option<Node> {
        let (low, high) = match memory {
            Memory::F32 | Memory::F64 => return self.float_operand(0),
            Memory::I64 => return self.is_integral(0).then(|| self.int_operand(0)),
            Memory::Reference | Memory::Single => return None,
            Memory::I8 => (i8::MIN.into(), i8::MAX.into()),
            Memory::U8 => (0, u8::MAX.into()),
            Memory::I16 => (i16::MIN.into(), i16::MAX.into()),
            Memory::U16 => (0, u16::MAX.into()),
            Memory::I32 => (i32::MIN.into(), i32::MAX.into()),
            Memory::U32 => (0, u32::MAX.into()),
        };
        self.is_integral(0).then(|| {
            let value = self.int_operand(0);
            let fits = self.graph.within(value, low, high);
            self.require(fits, Reason::Value);
            value
        })
    }

    pub(super) fn unpack(&mut self) -> Option<Results> {
        let kind = self.readable_kind(self.types(0))?;
        let sequence = self.sequence_operand(0, kind);
        let (length, count) =
            (self.sequence_length(sequence, kind), self.step.results.len() as i64);
        let fits = self.graph.equals(length, count);
        self.require(fits, Reason::Value);
        let item = |index| {
            let index = self.graph.int(index);
            Slot::Object(self.item(sequence, kind, index))
        };
        Some((0..count).rev().map(item).collect())
    }

    /// A list of the operands.
    pub(super) fn build_list(&mut self) -> Node {
        let items = self.operands();
        self.handed_over.extend(&items);
        self.new_sequence(Sequence::List, &items)
    }

    /// A list or tuple, which is given a reference to each item.
    pub(super) fn new_sequence(&mut self, kind: Sequence, items: &[Node]) -> Node {
        let is_list = kind == Sequence::List;
        let length = self.graph.int(items.len() as i64);
        let leaf = if is_list { Leaf::NewList } else { Leaf::NewTuple };
        let sequence = self.graph.leaf(self.host, leaf, &[length]);
        let zero = self.graph.int(0);
        let (base, first) = self.place(sequence, kind, zero);
        for (offset, &item) in (first.offset..).step_by(WORD as usize).zip(items) {
            self.fill(base, offset, item);
        }
        self.own_new(sequence, if is_list { Types::LIST } else { Types::TUPLE })
    }

    /// Appends to the list that a comprehension or a display is making.
    pub(super) fn append_to_display(&mut self) -> Results {
        let (list, item) = (self.operand_address(0), self.operand(1));
        self.append(list, item);
        Results::new()
    }

    pub(super) fn append(&mut self, list: Node, item: Node) {
        let length = self.sequence_length(list, Sequence::List);
        let capacity = self.graph.load(list, word(self.layout.list_capacity, LENGTHS));
        let full = self.graph.compare(Comparison::LessEqual, capacity, length);
        self.try_leaf_if(full, Leaf::GrowList, &[list]);
        let (address, access) = self.place(list, Sequence::List, length);
        self.initialize(address, access, item);
        let longer = self.graph.with_constant(Machine::Add, length, 1);
        self.graph.store(list, word(self.layout.object_size, LENGTHS), longer);
    }
}
