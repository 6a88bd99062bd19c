//! Describes the operands of one instruction in the optimizer's terms. Runs no Python code.

use pelamis_cpython::attribute::{self, Access, Location, Owner};
use pelamis_cpython::classify::{self, Kind};
use pelamis_cpython::dict::{self, Dict};
use pelamis_cpython::instance::{is_instance, lasting_answer};
use pelamis_cpython::likeness::{self, Operation};
use pelamis_cpython::{Frame, Object, inheritance, key};
use pelamis_graph::Memory;
use pelamis_mir::CompareOp::{Equal, NotEqual};
use pelamis_mir::{Action, UnaryOp};
use pelamis_optimizer::Owner::Builtins;
use pelamis_optimizer::{
    self as optimizer, Answer, ArrayType, Attribute, Callee, DictEntry, Dtype, Identity, Inherited,
    Intrinsic, Likeness, Model, Place, Receiver, Shadow, Site, Types, Variable,
};
use rustc_hash::FxHashMap;

use super::callees::{self, WeakCode};
use super::{observe_arrays, quiet};
use crate::analysis::Step;

/// The address of the class that had each version. It is only ever compared.
type Versions = FxHashMap<u32, i64>;

/// What the numbers in a profile's sites stand for.
#[derive(Default)]
pub(crate) struct Acquaintances {
    versions: Versions,
    pub(crate) callees: Vec<WeakCode>,
}

/// A class that keeps changing would otherwise fill [`Versions`] without end.
const VERSION_LIMIT: usize = 256;

/// Adds to a site what a stopped frame is about to do there.
pub(crate) fn step(site: &mut Site, known: &mut Acquaintances, step: &Step, frame: Frame) {
    if let Some(callee) = callees::find(step, frame).filter(|_| !site.generic) {
        if callee.is_unsettled {
            return;
        }
        site.generic = callees::note(site, &mut known.callees, &callee).is_none();
        site.is_loud |= site.generic;
        site.quiet = site.quiet.filter(|_| !site.is_loud);
        return;
    }
    if !site.is_loud {
        let found = quiet::find(step, frame);
        site.quiet = found.filter(|_| site.quiet.is_none_or(|known| Some(known) == found));
        site.is_loud = site.quiet.is_none();
    }
    let (operand, versions) = (|index| step.operand(frame, index), &mut known.versions);
    site.operands.resize(step.operands.len().min(Site::OPERANDS), Types::empty());
    for (index, seen) in site.operands.iter_mut().enumerate() {
        let kind = operand(index).map(|it| (it, classify::kind(it)));
        let (types, array) = kind.map_or((Types::NULL, None), |(it, kind)| describe_as(it, kind));
        site.has_wide_text |= matches!(kind, Some((_, Kind::Str(false))));
        *seen |= if step.action == Some(Action::Next) { as_iterator(types) } else { types };
        site.array = array.or(site.array);
    }
    if observe_arrays::step(site, step, frame) || site.generic {
        return;
    }
    let name = |index| frame.code().name(index);
    let mut access =
        |owner, index, access| note_attribute(site, versions, operand(owner)?, name(index), access);
    let is_top_level = frame.namespace() == Some(frame.globals());
    let described = match step.action {
        Some(Action::LoadAttribute(index) | Action::ImportFrom(index)) => {
            access(0, index, Access::Load)
        }
        Some(Action::LoadMethod(index)) => access(0, index, Access::LoadMethod),
        Some(Action::StoreAttribute(index)) => access(1, index, Access::Store),
        Some(Action::LoadName(_) | Action::StoreName(_)) if !is_top_level => None,
        Some(Action::LoadGlobal(index) | Action::LoadName(index)) => {
            note_load(site, frame, name(index))
        }
        Some(Action::StoreGlobal(index) | Action::StoreName(index)) => {
            note_store(site, frame, name(index))
        }
        Some(Action::LoadSuper { name: index, .. }) => {
            note_inherited(site, [0, 1, 2].map(operand), name(index))
        }
        Some(Action::Call { .. })
            if operand(0).xor(operand(1)).is_some_and(inheritance::is_super) =>
        {
            note_super_call(site, step, frame)
        }
        Some(Action::Call { keywords: None }) => note_callee(site, operand(0), operand(1))
            .and_then(|()| note_answer(site, operand(2), operand(3))),
        Some(Action::Call { .. }) => None,
        _ => Some(()),
    };
    site.generic = described.is_none() || seeks_loud_key(site, step, frame);
    note_likeness(site, step, frame);
}

/// Whether a dict or a set is to be given a key that runs code to be hashed or compared.
fn seeks_loud_key(site: &Site, step: &Step, frame: Frame) -> bool {
    let is_get =
        || site.callee.map(|it| it.intrinsic) == Intrinsic::find(optimizer::Owner::Dict, "get");
    let (container, key) = match step.action {
        Some(Action::LoadItem | Action::DictAdd) => (Some(0), 1),
        Some(Action::StoreItem) => (Some(1), 2),
        Some(Action::Contains { .. }) => (Some(1), 0),
        Some(Action::Call { .. }) if is_get() => (None, 2),
        _ => return false,
    };
    let hashes = |index: usize| {
        site.operands
            .get(index)
            .is_some_and(|it| it.intersects(Types::DICT | Types::SET | Types::FROZENSET))
    };
    container.is_none_or(hashes) && step.operand(frame, key).is_some_and(|it| !key::is_quiet(it))
}

fn note_likeness(site: &mut Site, step: &Step, frame: Frame) {
    let is_length = || site.callee.map(|it| it.intrinsic) == Intrinsic::find(Builtins, "len");
    let (operation, operands) = match step.action {
        Some(Action::Truth | Action::ToBool | Action::Unary(UnaryOp::Not)) => {
            (Operation::Truth, 0..1)
        }
        Some(Action::Compare(Equal | NotEqual) | Action::CompareToBool(Equal | NotEqual)) => {
            (Operation::Equality, 0..2)
        }
        Some(Action::Call { .. }) if is_length() => (Operation::Length, 2..3),
        _ => return,
    };
    let counts = |&it: &Object| operation == Operation::Equality || describe(it).0 == Types::OTHER;
    for object in operands.filter_map(|index| step.operand(frame, index)).filter(counts) {
        if site.likeness == Likeness::Mixed {
            return;
        }
        let found = likeness::find(object, operation).map(|(model, version)| match model {
            likeness::Model::Object => (Model::Object, version),
            likeness::Model::Sized(offset) => (Model::Sized(offset), version),
        });
        match (&mut site.likeness, found) {
            (Likeness::Unknown, Some((model, version))) => {
                site.likeness = Likeness::Of(model, vec![version]);
            }
            (Likeness::Of(_, versions), Some((_, version))) if versions.contains(&version) => {}
            (Likeness::Of(known, versions), Some((model, version)))
                if *known == model && versions.len() < Site::RECEIVERS =>
            {
                versions.push(version);
            }
            _ => site.likeness = Likeness::Mixed,
        }
    }
}

/// The interpreter may walk a sequence in place, where native code is given an iterator.
fn as_iterator(types: Types) -> Types {
    match types {
        Types::LIST => Types::LIST_ITERATOR,
        Types::TUPLE => Types::TUPLE_ITERATOR,
        _ => types,
    }
}

pub(crate) fn types_of(slot: Option<Object>) -> Types {
    slot.map_or(Types::NULL, |object| describe(object).0)
}

/// An object's type, and what kind of array it is if it is one.
pub(crate) fn describe(object: Object) -> (Types, Option<ArrayType>) {
    describe_as(object, classify::kind(object))
}

fn describe_as(object: Object, kind: Kind) -> (Types, Option<ArrayType>) {
    let types = match kind {
        Kind::Int(i64::MIN) | Kind::Other => Types::OTHER,
        Kind::Int(..0) => Types::INT | Types::NEGATIVE,
        Kind::Int(_) => Types::INT,
        Kind::Float => Types::FLOAT,
        Kind::Complex => Types::COMPLEX,
        Kind::Scalar { type_number, is_negative } => {
            let sign = if is_negative { Types::NEGATIVE } else { Types::empty() };
            Dtype::numbered(type_number).expect("both know the same types").types() | sign
        }
        Kind::NdArray => Types::NDARRAY,
        Kind::View(format) => {
            let Some(element) = element(format) else { return (Types::OTHER, None) };
            let (class, descriptor) = (object.class().address(), format.into());
            return (Types::VIEW, Some(ArrayType { class, descriptor, element }));
        }
        Kind::Bool => Types::BOOL,
        Kind::None => Types::NONE,
        Kind::Str(_) => Types::STR,
        Kind::Bytes => Types::BYTES,
        Kind::ByteArray => Types::BYTEARRAY,
        Kind::List => Types::LIST,
        Kind::Tuple => Types::TUPLE,
        Kind::Dict => Types::DICT,
        Kind::Set => Types::SET,
        Kind::FrozenSet => Types::FROZENSET,
        Kind::RangeIterator => Types::RANGE_ITERATOR,
        Kind::ListIterator => Types::LIST_ITERATOR,
        Kind::TupleIterator => Types::TUPLE_ITERATOR,
        Kind::Array { type_code, descriptor } => {
            let Some(element) = element(type_code) else { return (Types::OTHER, None) };
            let class = object.class().address();
            return (Types::ARRAY, Some(ArrayType { class, descriptor, element }));
        }
    };
    (types, None)
}

fn element(type_code: u8) -> Option<Memory> {
    Some(match type_code {
        b'b' => Memory::I8,
        b'B' => Memory::U8,
        b'h' => Memory::I16,
        b'H' => Memory::U16,
        b'i' => Memory::I32,
        b'I' => Memory::U32,
        b'l' | b'q' => Memory::I64,
        b'f' => Memory::F32,
        b'd' => Memory::F64,
        _ => return None,
    })
}

fn entry(dict::Entry { shape, offset }: dict::Entry) -> DictEntry {
    DictEntry { shape, offset }
}

fn shadow(shadow: attribute::Shadow) -> Shadow {
    match shadow {
        attribute::Shadow::None => Shadow::None,
        attribute::Shadow::Values => Shadow::Values,
        attribute::Shadow::Dict { offset, may_have_values } => {
            Shadow::Dict { offset, may_have_values }
        }
    }
}

// Each of the functions below gives `None` if the site cannot describe what it sees.

fn note_load(site: &mut Site, frame: Frame, name: Object) -> Option<()> {
    site.variable = Some(match Dict::new(frame.globals())?.locate(name)? {
        Some(found) => Variable::Global(entry(found)),
        None => Variable::Builtin(entry(Dict::new(frame.builtins())?.locate(name)??)),
    });
    Some(())
}

fn note_store(site: &mut Site, frame: Frame, name: Object) -> Option<()> {
    if let Some(found) = Dict::new(frame.globals())?.locate(name)? {
        site.variable = Some(Variable::Global(entry(found)));
    }
    Some(())
}

fn note_attribute(
    site: &mut Site,
    versions: &mut Versions,
    owner: Object,
    name: Object,
    access: Access,
) -> Option<()> {
    let inline_values = attribute::inline_values(owner);
    let (owner, location) = attribute::find(owner, name, access)?;
    let place = match location {
        Location::Unassigned => return Some(()),
        Location::Value(index) => Place::Value(index),
        Location::Slot(offset) => Place::Slot(offset),
        Location::Entry(found) => Place::Entry(entry(found)),
        Location::Class { value, is_method, shadow: it } => {
            Place::Class { value: value.address(), method: is_method, shadow: shadow(it) }
        }
        Location::Mutable(value) => Place::Mutable(value.address()),
        Location::Wrapped { wrapper, binds_class, shadow: it } => {
            Place::Wrapped { wrapper: wrapper.address(), binds_class, shadow: shadow(it) }
        }
    };
    let receiver = match owner {
        Owner::Instance(_, version) => Receiver::Instance(version),
        Owner::Class(_, version) => Receiver::Class(version),
        Owner::Metaclassed(_, version, metaclass) => Receiver::Metaclassed { version, metaclass },
        Owner::Module => Receiver::Module,
    };
    if let Some(known) = site.attributes.iter().find(|known| known.receiver == receiver) {
        return (known.place == place).then_some(());
    }
    if let Owner::Instance(class, version)
    | Owner::Class(class, version)
    | Owner::Metaclassed(class, version, _) = owner
    {
        // A class never gets an old version back.
        site.attributes.retain(|known| match known.receiver {
            Receiver::Instance(old)
            | Receiver::Class(old)
            | Receiver::Metaclassed { version: old, .. } => {
                old == version || versions.get(&old) != Some(&class.address())
            }
            Receiver::Module => true,
        });
        if versions.len() >= VERSION_LIMIT {
            versions.clear();
        }
        versions.insert(version, class.address());
    }
    (site.attributes.len() < Site::RECEIVERS)
        .then(|| site.attributes.push(Attribute { receiver, place, inline_values }))
}

fn note_super_call(site: &mut Site, step: &Step, frame: Frame) -> Option<()> {
    let operand = |index| step.operand(frame, index);
    let [class, receiver] = match step.operand_count {
        2 => {
            let (arguments, cell) = frame.implicit_super()?;
            site.class_cell = Some(cell);
            arguments.map(Some)
        }
        4 => [2, 3].map(operand),
        _ => return None,
    };
    let name = frame.code().name(step.next_method?);
    note_inherited(site, [operand(0).or(operand(1)), class, receiver], name)
}

fn note_inherited(
    site: &mut Site,
    [callable, class, receiver]: [Option<Object>; 3],
    name: Object,
) -> Option<()> {
    let class = class.filter(|_| callable.is_some_and(inheritance::is_super))?;
    let (function, version) = inheritance::find(class, receiver?, name)?;
    let found = Inherited { version, class: class.address(), function: function.address() };
    if !site.inherited.contains(&found) {
        (site.inherited.len() < Site::RECEIVERS).then(|| site.inherited.push(found))?;
    }
    Some(())
}

fn note_callee(site: &mut Site, lower: Option<Object>, upper: Option<Object>) -> Option<()> {
    let builtin = classify::builtin(lower.or(upper)?)?;
    let owner = match builtin.owner.to_bytes() {
        b"builtins" => Builtins,
        b"math" => optimizer::Owner::Math,
        b"numpy" => optimizer::Owner::NumPy,
        b"list" => optimizer::Owner::List,
        b"dict" => optimizer::Owner::Dict,
        _ => return None,
    };
    // The native forms of a dict's methods are for the exact type.
    if owner == optimizer::Owner::Dict && lower.and(upper).is_some_and(|it| Dict::new(it).is_none())
    {
        return None;
    }
    let identity = match (builtin.identity, lower.and(upper)) {
        (classify::Identity::Type(address), None) => Identity::Type(address),
        (classify::Identity::Definition(address), None) => Identity::Definition(address),
        (classify::Identity::Descriptor(address), Some(_)) => Identity::Descriptor(address),
        _ => return None,
    };
    if owner == optimizer::Owner::NumPy {
        observe_arrays::note_ufunc(site, lower.or(upper)?);
    }
    let callee =
        Callee { intrinsic: Intrinsic::find(owner, builtin.name.to_str().ok()?)?, identity };
    (*site.callee.get_or_insert(callee) == callee).then_some(())
}

/// Abstract classes are common enough in `isinstance` not to wait for failed guards to tell.
fn note_answer(site: &mut Site, object: Option<Object>, classes: Option<Object>) -> Option<()> {
    let asked = Intrinsic::find(Builtins, "isinstance");
    if site.callee.map(|callee| callee.intrinsic) != asked {
        return Some(());
    }
    let (object, classes) = object.zip(classes)?;
    is_instance(object, classes)?;
    let types = describe(object).0 - Types::NEGATIVE;
    let answer = lasting_answer(object, classes).map(|(object, class, is_instance)| Answer {
        types,
        object,
        class,
        is_instance,
    });
    let fits = |new: &Answer| {
        site.answers.len() < Site::RECEIVERS && site.answers.iter().all(|it| it.class == new.class)
    };
    if !site.has_other_answers && answer.is_none_or(|new| !site.answers.contains(&new)) {
        match answer.filter(fits) {
            Some(new) => site.answers.push(new),
            None => (site.answers, site.has_other_answers) = (Vec::new(), true),
        }
    }
    Some(())
}
