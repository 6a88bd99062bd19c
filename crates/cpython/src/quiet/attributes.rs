//! Loads and stores attributes of any class that follows the usual rules.

use super::{Quiet, constant, exactly};
use crate::attribute::{self, Access, Location, Storage};
use crate::dict::Dict;
use crate::lookup::{self, Finding};
use crate::mirror::Slot;
use crate::{Class, Object, Owned, ffi};

/// What a load comes to.
#[derive(Clone, Copy)]
pub(super) enum Found {
    Value(Object),
    /// A descriptor that only binds, with the instance and the class that it is given.
    Bound(Object, Option<Object>, Class),
    /// An AttributeError.
    Missing,
}

impl Found {
    #[inline(always)]
    pub(super) fn get(self) -> Option<Owned> {
        match self {
            Self::Value(value) => Some(value.retain()),
            Self::Bound(descriptor, instance, class) => {
                descriptor.class().0.tp_descr_get.get()?(descriptor, instance, class)
            }
            Self::Missing => None,
        }
    }
}

/// `owner -> value`
pub fn load(name: Object) -> Quiet {
    quiet!(Object, Nothing, name.address() as usize, |operands, name| {
        let found = find_present(operands, name)?;
        move || found.get()
    })
}

/// `owner -> callee`
pub fn load_method(name: Object) -> Quiet {
    quiet!(Callee, Nothing, name.address() as usize, |operands, name| {
        let found = find_present(operands, name)?;
        move || match found {
            Found::Bound(method, Some(_), class) if stays_unbound(method, class) => {
                Some(Word::word(method.retain()) + 1)
            }
            _ => found.get().map(Word::word),
        }
    })
}

/// A class with a `__getattr__` has its methods bound, which shows in the errors of built-in ones.
#[inline(always)]
fn stays_unbound(method: Object, class: Class) -> bool {
    method.class() == Class::function()
        || (method.class().has(Class::METHOD_DESCRIPTOR)
            && class.0.tp_getattro.get() == Class::object().0.tp_getattro.get())
}

#[inline(always)]
fn find_present(operands: &[Option<Object>], name: usize) -> Option<Found> {
    find(exactly::<1>(operands)?[0], constant(name)?).filter(|it| !matches!(it, Found::Missing))
}

/// `name` must be an exact str.
#[inline(always)]
pub(super) fn find(owner: Object, name: Object) -> Option<Found> {
    let class = owner.class();
    let finding = lookup::find(class, name).filter(|it| it.follows_rules)?;
    let comes_first =
        |kind: Class| kind.0.tp_descr_set.get() != 0 && kind.0.tp_descr_get.get().is_some();
    if let Some(descriptor) = finding.inherited.filter(|it| comes_first(it.class())) {
        return through_descriptor(owner, descriptor, name);
    }
    let base = if let Some(own) = Class::new(owner) {
        if let Some(value) = lookup::find(own, name)?.inherited {
            return from_class(value, None, own);
        }
        Class::type_()
    } else if let Some(value) = own_value(owner, name, finding)? {
        return Some(Found::Value(value));
    } else {
        Class::object()
    };
    match finding.inherited {
        Some(value) => from_class(value, Some(owner), class),
        None => (class.0.tp_getattro.get() == base.0.tp_getattro.get()).then_some(Found::Missing),
    }
}

#[inline(always)]
fn from_class(value: Object, instance: Option<Object>, class: Class) -> Option<Found> {
    let kind = value.class();
    if kind.0.tp_descr_get.get().is_none() {
        return Some(Found::Value(value));
    }
    let only_binds = kind == Class::function()
        || kind == Class::method_descriptor()
        || kind == Class::wrapper_descriptor()
        || attribute::unwrap(value).is_some();
    only_binds.then_some(Found::Bound(value, instance, class))
}

#[inline(never)]
fn through_descriptor(owner: Object, descriptor: Object, name: Object) -> Option<Found> {
    let (class, kind) = (owner.class(), descriptor.class());
    if let Some(slot) = slot_of(owner, descriptor, Access::Load) {
        return slot.get().map(Found::Value);
    }
    let is_class = crate::sequence::Str::new(name)?.ascii() == Some(b"__class__")
        && lookup::find(Class::object(), name)?.inherited == Some(descriptor);
    if is_class {
        return Some(Found::Value(class.0.object()));
    }
    let is_field =
        kind.has(Class::IMMUTABLE) && kind.name().to_bytes().ends_with(b"collections._tuplegetter");
    is_field.then_some(Found::Bound(descriptor, Some(owner), class))
}

#[inline(always)]
fn slot_of<'a>(owner: Object, descriptor: Object, access: Access) -> Option<&'a Slot> {
    let Location::Slot(offset) = attribute::in_slot(owner.class(), descriptor, access)? else {
        return None;
    };
    // SAFETY: the descriptor says that such an instance has a reference there.
    Some(unsafe { &*owner.0.trailing(offset as usize) })
}

/// What the instance itself has for the name.
#[inline(always)]
fn own_value(owner: Object, name: Object, finding: Finding) -> Option<Option<Object>> {
    let dict = match owner.class().has(Class::MANAGED_DICT).then(|| attribute::storage(owner)) {
        Some(Some(Storage::Values(values))) => {
            return Some(finding.index.and_then(|index| values.slot(index.into()).get()));
        }
        Some(Some(Storage::Dict(dict))) => Some(dict),
        Some(None) => None,
        None => attribute::unmanaged_dict(owner)?,
    };
    dict.map_or(Some(None), |dict| Dict::new(dict)?.lookup(name))
}

/// `value, owner ->`
pub fn store(name: Object) -> Quiet {
    quiet!(Displaced, Instances, name.address() as usize, |operands, name| {
        let ([value, owner], name) = (exactly(operands)?, constant(name)?);
        let class = owner.class();
        (class.0.tp_setattro.get() == Class::object().0.tp_setattro.get()).then_some(())?;
        let finding = lookup::find(class, name)?;
        let descriptor = finding.inherited.filter(|it| it.class().0.tp_descr_set.get() != 0);
        let (slot, old) = match (descriptor, class.has(Class::MANAGED_DICT)) {
            (Some(descriptor), _) => (Some(slot_of(owner, descriptor, Access::Store)?), None),
            (None, true) if !has_watched_dict(owner) => (None, own_value(owner, name, finding)?),
            _ => return None,
        };
        move || {
            if let Some(slot) = slot {
                return Some(slot.replace(Some(value.retain().surrender())).map(Object::adopt));
            }
            let old = old.map(Object::retain);
            (ffi::PyObject_SetAttr(owner, name, Some(value)) == 0).then_some(old)
        }
    })
}

#[inline(always)]
fn has_watched_dict(owner: Object) -> bool {
    attribute::managed_dict(owner).is_some_and(|it| Dict::new(it).is_none_or(Dict::is_watched))
}
