//! The elements, rows and shapes of arrays.
//!
//! Each use checks the array's kind afresh, and later passes keep one such check. A row is virtual:
//! it is its array and its indices, until something needs the view itself.

use pelamis_graph::{Access, Machine, Node};
use pelamis_mir::Action;
use smallvec::{SmallVec, smallvec};

use super::Typed;
use crate::alias::{ELEMENTS, FIXED, TYPES};
use crate::build::FunctionBuilder;
use crate::build::actions::{Results, one};
use crate::build::exits::Values;
use crate::build::frame::Slot;
use crate::build::intrinsics::FIRST;
use crate::build::sequences::Sequence;
use crate::build::virtuals::Form;
use crate::emit::{Emit, WORD, byte, int32, word};
use crate::intrinsic::Builtin;
use crate::number::Number;
use crate::{Dtype, Field, Leaf, NdArray, Reason, Types};

type Kinds = SmallVec<[NdArray; 1]>;

/// An operand that is an array or a row.
struct Subject {
    /// The real array.
    array: Node,
    /// What that can be. They all have the same rank.
    kinds: Kinds,
    /// The words that pick the row.
    indices: Values,
}

impl Subject {
    /// How many axes are left.
    fn rank(&self) -> usize {
        usize::from(self.kinds[0].rank) - self.indices.len()
    }
}

impl FunctionBuilder<'_> {
    /// Builds the step if it looks into an array. `None` has changed nothing.
    pub(in crate::build) fn use_array(&mut self) -> Option<Results> {
        let site = Some(self.step.site).filter(|site| !site.generic && self.owns_site())?;
        let result = match (self.step.action, site.field) {
            (Action::LoadItem, _) => self.load_subscript()?,
            (Action::StoreItem, _) => return self.store_subscript(),
            (Action::Unpack, _) => return self.unpack_array(),
            (Action::LoadAttribute(_), Some(field @ (Field::Real | Field::Imaginary))) => {
                self.complex_part(field)?
            }
            (Action::LoadAttribute(_), Some(field)) => self.measure(field)?,
            (Action::Call { keywords: None }, _) if self.step.operands.len() == FIRST + 1 => {
                let callee = site.callee.filter(|callee| callee.intrinsic.0 == Builtin::Len)?;
                let subject = self.subject(FIRST)?;
                self.recognize(callee.identity);
                let length = self.extents(&subject)[0];
                self.box_number(length)
            }
            _ => return None,
        };
        Some(one(result))
    }

    fn subject(&self, operand: usize) -> Option<Subject> {
        let Slot::Object(value) = self.frame.get(self.step.operands[operand]) else { return None };
        if self.is_virtual(value) {
            return self.row(value);
        }
        let kinds =
            Some(self.array_kinds(operand)).filter(|_| self.types(operand) == Types::NDARRAY)?;
        let rank = kinds.first()?.rank;
        kinds.iter().all(|kind| kind.rank == rank).then_some(Subject {
            array: value,
            kinds,
            indices: Values::new(),
        })
    }

    fn row(&self, value: Node) -> Option<Subject> {
        let row = self.virtual_object(value)?;
        let Form::Row(kind) = row.form else { return None };
        Some(Subject {
            array: row.fields[0],
            kinds: smallvec![kind],
            indices: row.fields[1..].into(),
        })
    }

    /// The kind of an operand that a loop is to go through.
    pub(in crate::build) fn walked_kind(&self, operand: usize) -> Option<NdArray> {
        let subject = self.subject(operand)?;
        let [kind] = subject.kinds[..] else { return None };
        Some(NdArray { rank: subject.rank() as u8, ..kind })
    }

    fn array_kinds(&self, operand: usize) -> Kinds {
        let seen = self.step.site.ndarrays.iter();
        seen.filter(|&&(index, _)| usize::from(index) == operand).map(|&(_, kind)| kind).collect()
    }

    pub(in crate::build) fn sole_array_kind(&self, operand: usize) -> Option<NdArray> {
        let [kind] = self.array_kinds(operand)[..] else { return None };
        Some(kind)
    }

    /// The address of a value that must be an array of this rank.
    fn expect_rank(&mut self, value: Node, rank: u8) -> Node {
        self.has_buffers = true;
        self.survey.begin_afresh(&self.graph);
        let array = self.expect(value, self.numpy().array);
        self.require_field(array, int32(self.layout.ndarray_rank, TYPES), rank.into());
        array
    }

    /// The address of a value that must be an array of this kind.
    pub(in crate::build) fn expect_array(&mut self, value: Node, kind: NdArray) -> Node {
        let array = self.expect_rank(value, kind.rank);
        self.require_kind(array, kind);
        array
    }

    /// For an array of the right rank.
    fn require_kind(&mut self, array: Node, kind: NdArray) {
        let (layout, is_same) = (self.layout, self.has_dtype(array, kind.dtype));
        self.require(is_same, Reason::Type);
        let dtype = self.graph.load(array, word(layout.ndarray_dtype, TYPES));
        let order = self.graph.load(dtype, byte(layout.dtype_byte_order, TYPES));
        let is_swapped = self.graph.equals(order, b'>'.into());
        self.reject(is_swapped, Reason::Type);
        self.require_flags(
            array,
            layout.ndarray_flags,
            layout.ndarray_aligned_flag,
            layout.ndarray_aligned_flag,
        );
        if kind.is_dense {
            let last = self.axis_entry(array, layout.ndarray_strides, usize::from(kind.rank) - 1);
            let is_dense = self.graph.equals(last, kind.dtype.size());
            self.require(is_dense, Reason::Type);
        }
    }

    fn has_dtype(&mut self, array: Node, expected: Dtype) -> Node {
        let dtype = self.graph.load(array, word(self.layout.ndarray_dtype, TYPES));
        let number = self.graph.load(dtype, int32(self.layout.dtype_number, TYPES));
        self.graph.equals(number, expected as i64)
    }

    /// An entry of the shape or of the strides.
    fn axis_entry(&mut self, array: Node, list: i32, axis: usize) -> Node {
        let entries = self.graph.load(array, word(list, TYPES));
        self.graph.load(entries, word(WORD * axis as i32, TYPES))
    }

    pub(in crate::build) fn array_length(&mut self, array: Node) -> Node {
        self.axis_entry(array, self.layout.ndarray_shape, 0)
    }

    /// The lengths of the axes that are left.
    fn extents(&mut self, subject: &Subject) -> Values {
        let rank = subject.kinds[0].rank;
        let array = self.expect_rank(subject.array, rank);
        (subject.indices.len()..rank.into())
            .map(|axis| self.axis_entry(array, self.layout.ndarray_shape, axis))
            .collect()
    }

    fn measure(&mut self, field: Field) -> Option<Node> {
        let extents = self.extents(&self.subject(0)?);
        let word = match field {
            Field::Shape => {
                let items = extents.into_iter().map(|extent| self.box_number(extent)).collect();
                return Some(self.new_tuple(items));
            }
            Field::Size => extents
                .into_iter()
                .reduce(|one, other| self.graph.binary(Machine::Multiply, one, other))?,
            _ => self.graph.int(extents.len() as i64),
        };
        Some(self.box_number(word))
    }

    /// The types of the indices in an operand, if it is one index or a tuple of them.
    fn index_types(&self, operand: usize) -> Option<SmallVec<[Types; 2]>> {
        let Slot::Object(key) = self.frame.get(self.step.operands[operand]) else { return None };
        let mut types: SmallVec<[Types; 2]> = match self.types(operand) {
            Types::TUPLE => self.step.site.indices[..].into(),
            _ => smallvec![self.signed_types(operand)],
        };
        if let Some(tuple) = self.virtual_object(key) {
            (tuple.form == Form::Tuple && tuple.fields.len() == types.len()).then_some(())?;
            types
                .iter_mut()
                .zip(&tuple.fields)
                .for_each(|(seen, &it)| *seen = self.refined(it, *seen));
        }
        (!types.is_empty() && types.iter().all(|&it| Self::are_indices(it))).then_some(types)
    }

    /// The objects that those are the types of.
    fn index_objects(&mut self, operand: usize, count: usize) -> Values {
        let key = self.value(operand);
        if let Some(items) = self.fields_of(key, &Form::Tuple) {
            return items.clone();
        }
        if self.types(operand) != Types::TUPLE {
            return smallvec![key];
        }
        let tuple = self.expect_sequence(key, Sequence::Tuple);
        self.require_field(tuple, word(self.layout.object_size, FIXED), count as i64);
        let indices: Values = (0..count).map(|index| self.graph.int(index as i64)).collect();
        indices.into_iter().map(|index| self.item(tuple, Sequence::Tuple, index)).collect()
    }

    /// All the indices so far, counted from the start. Leaves if one is out of range.
    fn checked_indices(&mut self, subject: &Subject, operand: usize, types: &[Types]) -> Values {
        let (extents, objects) = (self.extents(subject), self.index_objects(operand, types.len()));
        let mut indices = subject.indices.clone();
        for ((object, &types), extent) in objects.into_iter().zip(types).zip(extents) {
            self.survey.begin_afresh(&self.graph);
            let index = self.index_value(object, types);
            indices.push(self.index_within(index, extent, types.contains(Types::NEGATIVE)));
        }
        indices
    }

    /// Builds `access` for each kind that the subject can be, given the address of an element.
    fn at_element<const N: usize>(
        &mut self,
        (array, kinds): (Node, &[NdArray]),
        locate: &mut dyn FnMut(&mut Self) -> Values,
        access: &mut dyn FnMut(&mut Self, Dtype, Node) -> [Node; N],
    ) -> [Node; N] {
        let [kind] = *kinds else {
            let applies = self.has_dtype(array, kinds[0].dtype);
            return self.choose(applies, |this, applies| {
                this.at_element(
                    (array, if applies { &kinds[..1] } else { &kinds[1..] }),
                    locate,
                    access,
                )
            });
        };
        self.require_kind(array, kind);
        let layout = self.strides(array, kind);
        let indices = locate(self);
        let address = self.element_address(layout, &indices);
        access(self, kind.dtype, address)
    }

    /// Where the elements start, and the bytes from one to the next along each axis.
    fn strides(&mut self, array: Node, kind: NdArray) -> (Node, Values) {
        let stride = |axis: u8| match kind.is_dense && axis + 1 == kind.rank {
            true => self.graph.int(kind.dtype.size()),
            false => self.axis_entry(array, self.layout.ndarray_strides, axis.into()),
        };
        let strides = (0..kind.rank).map(stride).collect();
        (self.graph.load(array, word(self.layout.ndarray_data, TYPES)), strides)
    }

    fn element_address(&mut self, (data, strides): (Node, Values), indices: &[Node]) -> Node {
        self.work.is_fine_grained = true;
        indices.iter().zip(strides).fold(data, |address, (&index, stride)| {
            let distance = self.graph.binary(Machine::Multiply, index, stride);
            self.graph.binary(Machine::Add, address, distance)
        })
    }

    fn load_element(&mut self, dtype: Dtype, address: Node) -> Node {
        let mut load = |part| self.graph.load(address, element(dtype, part));
        let first = load(0);
        let parts = match dtype {
            Dtype::C128 => [first, load(1)],
            Dtype::Bool => [self.graph.differs(first, 0); 2],
            _ => [first; 2],
        };
        self.box_typed(Typed { number: Number::Scalar(dtype), parts })
    }

    /// The row or the element at some indices that are in range.
    fn pick(&mut self, value: Node, kind: NdArray, indices: &[Node]) -> Node {
        if indices.len() < kind.rank.into() {
            let fields = [value].iter().chain(indices).copied().collect();
            return self.new_virtual(Form::Row(kind), fields, Types::NDARRAY);
        }
        let array = self.address(value);
        let layout = self.strides(array, kind);
        let address = self.element_address(layout, indices);
        self.load_element(kind.dtype, address)
    }

    /// An array of this kind that a loop goes through, or a row that is like one.
    fn walked(&self, value: Node, kind: NdArray) -> Subject {
        self.row(value).unwrap_or_else(|| Subject {
            array: value,
            kinds: smallvec![kind],
            indices: Values::new(),
        })
    }

    /// Checks the kind of such a one, and gives its length.
    pub(in crate::build) fn walked_length(&mut self, value: Node, kind: NdArray) -> Node {
        let subject = self.walked(value, kind);
        let array = self.expect_subject(&subject, subject.rank() > 1);
        self.axis_entry(array, self.layout.ndarray_shape, subject.indices.len())
    }

    /// Its item at an index below that.
    pub(in crate::build) fn array_item(&mut self, value: Node, kind: NdArray, index: Node) -> Node {
        let Subject { array, kinds, mut indices } = self.walked(value, kind);
        indices.push(index);
        self.pick(array, kinds[0], &indices)
    }

    /// The address of a subject that has one kind.
    fn expect_subject(&mut self, subject: &Subject, gives_rows: bool) -> Node {
        let array = self.expect_array(subject.array, subject.kinds[0]);
        if gives_rows {
            // A real row holds only the owner of the data, so no one must see this array live on.
            self.require_field(array, word(self.layout.ndarray_weak_list, TYPES), 0);
        }
        array
    }

    fn load_subscript(&mut self) -> Option<Node> {
        let (subject, types) = (self.subject(0)?, self.index_types(1)?);
        if types.len() != subject.rank() {
            let ([kind], true) = (&subject.kinds[..], types.len() < subject.rank()) else {
                return None;
            };
            self.expect_subject(&subject, true);
            let indices = self.checked_indices(&subject, 1, &types);
            return Some(self.pick(subject.array, *kind, &indices));
        }
        let array = self.expect_rank(subject.array, subject.kinds[0].rank);
        let [element] = self.at_element(
            (array, &subject.kinds),
            &mut |this| this.checked_indices(&subject, 1, &types),
            &mut |this, dtype, address| [this.load_element(dtype, address)],
        );
        Some(element)
    }

    fn store_subscript(&mut self) -> Option<Results> {
        let (subject, types) = (self.subject(1)?, self.index_types(2)?);
        (types.len() == subject.rank()
            && subject.kinds.iter().all(|it| self.can_cast(0, it.dtype)))
        .then_some(())?;
        let (layout, array) = (self.layout, self.expect_rank(subject.array, subject.kinds[0].rank));
        let asked = layout.ndarray_writable_flag | layout.ndarray_warning_flag;
        self.require_flags(array, layout.ndarray_flags, asked, layout.ndarray_writable_flag);
        self.at_element(
            (array, &subject.kinds),
            &mut |this| this.checked_indices(&subject, 2, &types),
            &mut |this, dtype, address| {
                let value = this.cast(0, dtype, false);
                for (index, &part) in (0..).zip(&value.parts[..value.number.parts().len()]) {
                    this.graph.store(address, element(dtype, index), part);
                }
                []
            },
        );
        Some(Results::new())
    }

    fn unpack_array(&mut self) -> Option<Results> {
        let subject = self.subject(0)?;
        let [kind] = subject.kinds[..] else { return None };
        self.expect_subject(&subject, subject.rank() > 1);
        let (length, count) = (self.extents(&subject)[0], self.step.results.len() as i64);
        let fits = self.graph.equals(length, count);
        self.require(fits, Reason::Value);
        let item = |index| {
            let indices: Values =
                subject.indices.iter().copied().chain([self.graph.int(index)]).collect();
            Slot::Object(self.pick(subject.array, kind, &indices))
        };
        Some((0..count).rev().map(item).collect())
    }

    /// The view that a virtual row with these fields stands for.
    pub(in crate::build) fn allocate_row(&mut self, fields: &[Node]) -> Node {
        let mut view = fields[0];
        for &index in &fields[1..] {
            let arguments = [self.address(view), index];
            let row = self.graph.leaf(self.host, Leaf::NewRow, &arguments);
            let row = self.own_new(row, Types::NDARRAY);
            // The row holds the data, so no more than a view can die here.
            self.release_quietly(std::mem::replace(&mut view, row));
        }
        view
    }
}

/// One part of an element.
fn element(dtype: Dtype, part: i32) -> Access {
    Access { memory: dtype.memory(), offset: WORD * part, alias: ELEMENTS }
}
