//! Remembers what classes say of names, for code that meets too many classes to test for each.

use std::cell::Cell;

use crate::dict::Keys;
use crate::mirror::PyHeapTypeObject;
use crate::object::Interned;
use crate::{Class, GilBound, Object, ffi};

const SIZE: usize = 1024;

/// What a class says of a name, while it keeps its version.
#[derive(Clone, Copy)]
pub(crate) struct Finding {
    /// The attribute that the class has or inherits.
    pub(crate) inherited: Option<Object>,
    /// Attributes are sought by the rules of `object` or `type`, if perhaps with a `__getattr__`.
    pub(crate) follows_rules: bool,
    /// The name's place among the keys that instances share.
    pub(crate) index: Option<u8>,
    /// How many keys they shared. They only ever gain more.
    shared: u8,
    version: u32,
    /// It is held, so that its address names nothing else.
    name: Object,
}

static FINDINGS: GilBound<[Cell<Option<Finding>>; SIZE]> =
    GilBound::new([const { Cell::new(None) }; SIZE]);

#[inline(always)]
fn place(version: u32, name: Object) -> &'static Cell<Option<Finding>> {
    &FINDINGS[((version as usize).wrapping_mul(37) ^ (name.address() as usize >> 4)) % SIZE]
}

#[inline(always)]
pub(crate) fn shared_keys(class: Class) -> Option<Keys> {
    let is_managed = class.has(Class::MANAGED_DICT) && class.has(Class::HEAP);
    // SAFETY: it is a heap type.
    is_managed
        .then(|| unsafe { class.0.object().cast::<PyHeapTypeObject>() }.ht_cached_keys.get())?
        .map(Keys)
}

#[inline(always)]
pub(crate) fn count_shared(class: Class) -> u8 {
    shared_keys(class).map_or(0, |keys| keys.0.dk_nentries.get() as u8)
}

/// `name` must be an exact str. `None` if seeking it could run code.
#[inline(always)]
pub(crate) fn find(class: Class, name: Object) -> Option<Finding> {
    let version = class.0.tp_version_tag.get();
    let known = place(version, name).get().filter(|it| {
        it.version == version
            && it.name == name
            && (it.index.is_some() || it.shared == count_shared(class))
    });
    known.or_else(|| learn(class, name))
}

/// Whether a class is known to have the attribute that its base has.
#[inline]
pub(crate) fn inherits(class: Class, base: Class, name: Object) -> bool {
    find(class, name)
        .zip(find(base, name))
        .is_some_and(|(own, usual)| own.inherited == usual.inherited)
}

#[inline(never)]
fn learn(class: Class, name: Object) -> Option<Finding> {
    static ACCESSOR: Interned = Interned::new(c"__getattribute__");
    class.has_plain_names().then_some(())?;
    let base = if class.has(Class::TYPE) { Class::type_() } else { Class::object() };
    let [own, usual] = [class, base].map(|it| ffi::_PyType_Lookup(it, ACCESSOR.get()));
    let follows_rules = class.0.tp_getattro.get() == base.0.tp_getattro.get()
        || (own == usual && !class.has(Class::IMMUTABLE));
    let index = shared_keys(class).map_or(Some(None), |keys| keys.find(name))?;
    let finding = Finding {
        inherited: ffi::_PyType_Lookup(class, name),
        follows_rules,
        index: index.map(|index| index as u8),
        shared: count_shared(class),
        version: class.version()?,
        name: name.retain().surrender(),
    };
    replace(place(finding.version, name), Some(finding));
    Some(finding)
}

/// Forgets every finding, and lets go of the names.
pub fn clear_lookups() {
    FINDINGS.iter().for_each(|place| replace(place, None));
}

fn replace(place: &Cell<Option<Finding>>, finding: Option<Finding>) {
    drop(place.replace(finding).map(|evicted| evicted.name.adopt()));
}
