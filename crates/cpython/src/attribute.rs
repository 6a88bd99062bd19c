//! Finds where an attribute is, if it can be reached without running any code.

use std::ffi::c_int;
use std::ptr::NonNull;

use crate::dict::{Dict, Entry, Keys};
use crate::mirror::{
    PyDictValues, PyFunctionObject, PyHeapTypeObject, PyMemberDescrObject, PyModuleObject, Ref,
    Slot, Wrapper,
};
use crate::{Class, Object, ffi, lookup};

const OBJECT_MEMBER: c_int = 16;
/// It reads as `None` while it is null. Such a read is left to CPython, as a missing one is.
const OPTIONAL_MEMBER: c_int = 6;
const READ_ONLY: c_int = 1;
const AUDITED: c_int = 2;
/// How many words before an instance its managed dict is.
const DICT_WORD: usize = 3;

/// What is done to an attribute.
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Access {
    Load,
    LoadMethod,
    Store,
}

/// The owners for which a finding holds.
#[derive(Clone, Copy)]
pub enum Owner {
    /// Objects of this type, while it has this version.
    Instance(Class, u32),
    /// This class, while it has this version.
    Class(Class, u32),
    /// The same for a class that has a metaclass, while that has the second version.
    Metaclassed(Class, u32, u32),
    /// Exact modules.
    Module,
}

/// Where an attribute is.
#[derive(Clone, Copy)]
pub enum Location {
    /// At this index of the instance's values.
    Value(u8),
    /// At this offset in the instance.
    Slot(i32),
    /// In the owner's dict.
    Entry(Entry),
    /// In the class.
    Class {
        /// The attribute.
        value: Object,
        /// It takes the owner as its first argument.
        is_method: bool,
        /// What could come to hide it.
        shadow: Shadow,
    },
    /// In the owner, which is a class. It is no descriptor, but its own class can change.
    Mutable(Object),
    /// In a class or static method of the class. A class method is about to be called.
    Wrapped {
        /// The descriptor.
        wrapper: Object,
        /// It is a class method.
        binds_class: bool,
        /// What could come to hide it.
        shadow: Shadow,
    },
    /// Nowhere yet: this store will make a place for it.
    Unassigned,
}

/// What an instance has that could come to hide an attribute of its class.
#[derive(Clone, Copy)]
pub enum Shadow {
    /// Nothing.
    None,
    /// Its values.
    Values,
    /// A dict, if it has one.
    Dict {
        /// Where it keeps that.
        offset: i32,
        /// Other instances of its class may have values instead.
        may_have_values: bool,
    },
}

/// Where `name` is for `owner`. `None` means that only the general rules can tell.
pub fn find(owner: Object, name: Object, access: Access) -> Option<(Owner, Location)> {
    if let Some(module) = owner.exactly::<PyModuleObject>() {
        if ffi::_PyType_Lookup(Class::module(), name).is_some() {
            return None;
        }
        return Some((Owner::Module, in_dict(module.md_dict.get()?, name, access)?));
    }
    if let Some(class) = Class::new(owner) {
        let metaclass = owner.class();
        lookup::find(metaclass, name).filter(|it| it.follows_rules && it.inherited.is_none())?;
        let location = class.has_plain_names().then(|| in_class(class, name, access))??;
        let owner = match metaclass == Class::type_() {
            true => Owner::Class(class, class.version()?),
            false => Owner::Metaclassed(class, class.version()?, metaclass.version()?),
        };
        return Some((owner, location));
    }
    owner.class().has_plain_names().then_some(())?;
    let location = in_instance(owner, name, access)?;
    Some((Owner::Instance(owner.class(), owner.class().version()?), location))
}

/// Whether an object can never become, or cease to be, a descriptor.
fn has_fixed_class(value: Object) -> bool {
    // A module's type is immutable, yet its `__class__` can be assigned.
    value.class().has(Class::IMMUTABLE) && value.class() != Class::module()
}

fn is_inert(value: Object) -> bool {
    has_fixed_class(value) && value.class().0.tp_descr_get.get().is_none()
}

fn in_dict(dict: Object, name: Object, access: Access) -> Option<Location> {
    match Dict::new(dict)?.locate(name)? {
        Some(entry) => Some(Location::Entry(entry)),
        None => (access == Access::Store).then_some(Location::Unassigned),
    }
}

fn in_class(class: Class, name: Object, access: Access) -> Option<Location> {
    let value = ffi::_PyType_Lookup(class, name).filter(|_| access != Access::Store)?;
    if !has_fixed_class(value) {
        return value.class().0.tp_descr_get.get().is_none().then_some(Location::Mutable(value));
    }
    let location = Location::Class { value, is_method: false, shadow: Shadow::None };
    let is_itself = value.is::<PyFunctionObject>()
        || [Class::method_descriptor(), Class::wrapper_descriptor()].contains(&value.class());
    (is_itself || is_inert(value))
        .then_some(location)
        .or_else(|| wrapped(value, access, Shadow::None))
}

/// The Python function within a class or static method.
#[inline]
pub(crate) fn unwrap(value: Object) -> Option<Object> {
    [Class::class_method(), Class::static_method()].contains(&value.class()).then_some(())?;
    // SAFETY: both are laid out so.
    unsafe { value.cast::<Wrapper>() }.callable.get().filter(|it| it.is::<PyFunctionObject>())
}

fn wrapped(wrapper: Object, access: Access, shadow: Shadow) -> Option<Location> {
    let binds_class = wrapper.class() == Class::class_method();
    unwrap(wrapper).filter(|_| access == Access::LoadMethod || !binds_class)?;
    Some(Location::Wrapped { wrapper, binds_class, shadow })
}

fn in_instance(owner: Object, name: Object, access: Access) -> Option<Location> {
    let class = owner.class();
    let accessor = |class: Class| match access {
        Access::Store => class.0.tp_setattro.get(),
        _ => class.0.tp_getattro.get(),
    };
    if accessor(class) != accessor(Class::object()) {
        return None;
    }
    let inherited = ffi::_PyType_Lookup(class, name);
    if let Some(value) = inherited {
        if !has_fixed_class(value) {
            return None;
        }
        if value.class().0.tp_descr_set.get() != 0 {
            return in_slot(class, value, access);
        }
    }
    let from_class = |shadow| {
        let value = inherited.filter(|_| access != Access::Store)?;
        let is_method = value.is::<PyFunctionObject>()
            || (access == Access::LoadMethod && value.class().has(Class::METHOD_DESCRIPTOR));
        let location = Location::Class { value, is_method, shadow };
        let plain = (is_method || is_inert(value)).then_some(location);
        plain.or_else(|| wrapped(value, access, shadow))
    };
    let past_dict = |dict: Option<Object>, offset: isize, may_have_values| {
        let own = dict.map_or(Some(None), |dict| Dict::new(dict)?.lookup(name))?;
        own.is_none()
            .then(|| from_class(Shadow::Dict { offset: offset as i32, may_have_values }))?
    };
    if !class.has(Class::MANAGED_DICT) {
        return match class.0.tp_dictoffset.get() {
            0 => from_class(Shadow::None),
            offset => past_dict(unmanaged_dict(owner)?, offset, false),
        };
    }
    let past_managed_dict = |dict| {
        let offset = -((DICT_WORD * size_of::<usize>()) as isize);
        past_dict(dict, offset, !cfg!(Py_3_13) || class.has(Class::INLINE_VALUES))
    };
    let values = match storage(owner) {
        Some(Storage::Values(values)) => values,
        Some(Storage::Dict(dict)) => {
            return in_dict(dict, name, access).or_else(|| past_managed_dict(Some(dict)));
        }
        None => return past_managed_dict(None),
    };
    // Inline values that a dict also shows can be written only through the dict.
    if access == Access::Store && cfg!(Py_3_13) && managed(owner, DICT_WORD) != 0 {
        return None;
    }
    // SAFETY: a class with a managed dict is a heap type.
    let keys = unsafe { class.0.object().cast::<PyHeapTypeObject>() }.ht_cached_keys.get();
    let keys = Keys(keys?);
    match keys.find(name)? {
        Some(index) => {
            let is_set = values.slot(index).get().is_some();
            (is_set || access == Access::Store).then_some(Location::Value(index.try_into().ok()?))
        }
        None if access == Access::Store => {
            (keys.0.dk_usable.get() > 0).then_some(Location::Unassigned)
        }
        None => from_class(Shadow::Values),
    }
}

/// What an instance of a class with a managed dict keeps its attributes in.
pub(crate) enum Storage {
    Values(Ref<PyDictValues>),
    Dict(Object),
}

/// One of the words that such a class puts before its instances.
fn managed(owner: Object, words_before: usize) -> usize {
    // SAFETY: the callers have seen the class's flag.
    unsafe { owner.0.trailing::<usize>(0).sub(words_before).read() }
}

#[inline]
pub(crate) fn storage(owner: Object) -> Option<Storage> {
    let pointer = |address: usize| NonNull::new(address as *mut u8);
    let dict = managed(owner, DICT_WORD);
    #[cfg(Py_3_13)]
    let values = owner
        .class()
        .has(Class::INLINE_VALUES)
        .then(|| pointer((owner.address() + i64::from(inline_values(owner))) as usize))
        .flatten()
        .filter(|&values| Ref::<PyDictValues>(values.cast()).valid.get() != 0);
    #[cfg(all(Py_3_12, not(Py_3_13)))]
    let values = pointer(dict + 1).filter(|_| dict & 1 != 0);
    #[cfg(not(Py_3_12))]
    let values = pointer(managed(owner, DICT_WORD + 1));
    Some(match values {
        Some(values) => Storage::Values(Ref(values.cast())),
        None => Storage::Dict(Object(Ref(pointer(dict)?.cast()))),
    })
}

/// The values of an instance of a class with a managed dict, if they are all that it has.
#[inline]
pub(crate) fn values<'a>(owner: Object) -> Option<&'a [Slot]> {
    let (Storage::Values(values), None) = (storage(owner)?, managed_dict(owner)) else {
        return None;
    };
    let count = lookup::count_shared(owner.class()).into();
    // SAFETY: there is a slot for every key that is shared.
    Some(unsafe { std::slice::from_raw_parts(values.slot(0), count) })
}

/// Has an instance whose values are all null forget that it had any, if it has `room` for so many.
#[inline]
pub(crate) fn forget_order(owner: Object, _room: usize) -> Option<()> {
    let Storage::Values(values) = storage(owner)? else { return None };
    #[cfg(Py_3_13)]
    let count = (usize::from(values.capacity) == _room).then_some(&values.size)?;
    #[cfg(not(Py_3_13))]
    // SAFETY: the count of those that are set lies there.
    let count = unsafe { &*values.trailing::<std::cell::Cell<u8>>(0).sub(2) };
    count.set(0);
    Some(())
}

/// The dict of an instance whose class does not manage one, if it has any. `None` if its place
/// depends on the instance's size.
#[inline]
pub(crate) fn unmanaged_dict(owner: Object) -> Option<Option<Object>> {
    match owner.class().0.tp_dictoffset.get() {
        0 => Some(None),
        // SAFETY: that is where the type says its instances keep their dicts.
        offset @ 1.. => Some(unsafe { &*owner.0.trailing::<Slot>(offset as usize) }.get()),
        _ => None,
    }
}

/// The dict of an instance of a class with a managed dict, if it has been made.
#[inline]
pub(crate) fn managed_dict(owner: Object) -> Option<Object> {
    let word = Some(managed(owner, DICT_WORD)).filter(|word| word & 1 == 0)?;
    NonNull::new(word as *mut _).map(|dict| Object(Ref(dict)))
}

/// The offset of an instance's values, if they are inline.
pub fn inline_values(owner: Object) -> i32 {
    owner.class().0.tp_basicsize as i32
}

pub(crate) fn in_slot(class: Class, descriptor: Object, access: Access) -> Option<Location> {
    let descriptor = descriptor.exactly::<PyMemberDescrObject>()?;
    let member = descriptor.d_member;
    let forbidden = if access == Access::Store { READ_ONLY } else { AUDITED };
    let applies = ffi::PyType_IsSubtype(class, descriptor.d_type) != 0;
    let is_object =
        member.kind == OBJECT_MEMBER || (member.kind == OPTIONAL_MEMBER && access != Access::Store);
    (applies && is_object && member.flags & forbidden == 0)
        .then_some(Location::Slot(member.offset.try_into().ok()?))
}
