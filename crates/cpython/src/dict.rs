//! Probes dicts and sets without running Python code. `None` means that this cannot be done.

use std::cell::Cell;
use std::mem::offset_of;

use crate::key::Key;
use crate::mirror::{
    PyASCIIObject, PyDictKeysObject, PyDictObject, PyDictValues, PySetObject, Ref, Slot,
};
use crate::object::Interned;
use crate::{Class, Object, Owned, ffi, lookup, versions};

const EMPTY: isize = -1;
const PERTURB_SHIFT: u32 = 5;
/// How many neighbours a set tries before it jumps.
const SET_RUN: usize = 9;
const ANY_KEYS: u8 = 0;
const STRING_KEYS: u8 = 1;

/// The bits of a dict's tag that name its watchers.
const WATCHERS: u64 = if cfg!(Py_3_12) { 0xff } else { 0 };

/// An exact dict.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Dict(Ref<PyDictObject>);

/// The keys of a dict, or those that a class's instances share.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Keys(pub(crate) Ref<PyDictKeysObject>);

/// An exact set or frozenset.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Set(Ref<PySetObject>);

/// Where a name is in a dict that has a table of its own, with only strings for keys.
#[derive(Clone, Copy)]
pub struct Entry {
    /// The size of the table's index and its kind, as they lie in memory.
    pub shape: u16,
    /// Bytes from the keys to the entry.
    pub offset: i32,
}

#[repr(C)]
struct Pair {
    key: Slot,
    value: Slot,
}

impl Keys {
    /// Stores their version, assigned now if need be, if all are strings and none is `name`.
    pub fn prove_absent(self, name: Object, version: &Cell<i64>) -> Option<()> {
        if !self.has_only_strings() || self.find(name)?.is_some() {
            return None;
        }
        if self.0.dk_version.get() == 0 {
            self.0.dk_version.set(versions::for_keys()?);
        }
        version.set(self.0.dk_version.get().into());
        Some(())
    }

    #[inline]
    fn has_only_strings(self) -> bool {
        self.0.dk_kind != ANY_KEYS
    }

    /// The index of a key's entry, if it has one.
    pub(crate) fn find(self, key: Object) -> Option<Option<usize>> {
        self.probe(key, key.hash()?)
    }

    #[inline(always)]
    fn probe(self, key: impl Key, hash: isize) -> Option<Option<usize>> {
        let mask = (1 << self.0.dk_log2_size) - 1;
        let (mut bucket, mut perturb) = (hash as usize & mask, hash as usize);
        loop {
            let index = self.index_in(bucket);
            if index == EMPTY {
                return Some(None);
            }
            if let Ok(index) = usize::try_from(index) {
                let stored = self.pair(index).key.get()?;
                if key.is_object(stored)
                    || (self.hash(index, stored) == hash && key.equals(stored)?)
                {
                    return Some(Some(index));
                }
            }
            perturb >>= PERTURB_SHIFT;
            bucket = (bucket * 5 + 1).wrapping_add(perturb) & mask;
        }
    }

    #[inline]
    fn index_in(self, bucket: usize) -> isize {
        let indices: *mut i8 = self.0.trailing(offset_of!(PyDictKeysObject, dk_indices));
        // SAFETY: the bucket is in the table, whose size decides how wide its indices are.
        unsafe {
            match self.0.dk_log2_size {
                ..8 => indices.add(bucket).read().into(),
                8..16 => indices.cast::<i16>().add(bucket).read().into(),
                16..32 => indices.cast::<i32>().add(bucket).read() as isize,
                _ => indices.cast::<isize>().add(bucket).read(),
            }
        }
    }

    /// Unless all keys are strings, each pair follows its hash.
    #[inline]
    fn pair_offset(self, index: usize) -> usize {
        let hash_size = if self.has_only_strings() { 0 } else { size_of::<isize>() };
        let first = offset_of!(PyDictKeysObject, dk_indices) + (1 << self.0.dk_log2_index_bytes);
        first + index * (hash_size + size_of::<Pair>()) + hash_size
    }

    #[inline]
    fn pair<'a>(self, index: usize) -> &'a Pair {
        // SAFETY: indices come from the table.
        unsafe { &*self.0.trailing(self.pair_offset(index)) }
    }

    #[inline]
    fn hash(self, index: usize, key: Object) -> isize {
        // SAFETY: as above, and the kind says that the key is a string.
        unsafe {
            if self.has_only_strings() {
                key.cast::<PyASCIIObject>().hash.get()
            } else {
                self.0.trailing::<isize>(self.pair_offset(index)).sub(1).read()
            }
        }
    }
}

impl Dict {
    /// The object as a dict, if it is exactly that.
    pub fn new(object: Object) -> Option<Self> {
        object.exactly().map(Self)
    }

    /// Likewise if it is of a subclass, whose methods this ignores.
    #[inline]
    pub(crate) fn derived(object: Object) -> Option<Self> {
        // SAFETY: the flag says that it starts as a dict does.
        object.class().has(Class::DICT).then(|| Self(unsafe { object.cast() }))
    }

    /// Likewise, if it has dict's own method of this name.
    #[inline(always)]
    pub(crate) fn inheriting(object: Object, method: &Interned) -> Option<Self> {
        let inherits = |_: &Self| lookup::inherits(object.class(), Class::dict(), method.get());
        Self::new(object).or_else(|| Self::derived(object).filter(inherits))
    }

    #[inline]
    pub(crate) fn length(self) -> isize {
        self.0.ma_used.get()
    }

    /// Whether removing or adding a key changes nothing but the dict.
    pub(crate) fn is_independent(self) -> bool {
        self.0.ma_values.get().is_none() && !self.is_watched()
    }

    /// The dict's own object for a key, if it has one.
    pub(crate) fn stored_key(self, key: Object) -> Option<Option<Object>> {
        Some(self.keys().find(key)?.and_then(|index| self.keys().pair(index).key.get()))
    }

    /// The value of a key, if it has one.
    #[inline]
    pub fn lookup(self, key: impl Key) -> Option<Option<Object>> {
        let index = self.keys().probe(key, key.hash()?)?;
        Some(index.and_then(|index| self.value(index).get()))
    }

    /// Stores a value, and hands over the one that it replaces. It changes no instance's values.
    #[inline]
    pub fn exchange(self, key: Object, value: Object) -> Option<Option<Owned>> {
        #[cfg(Py_3_13)]
        if self.0.ma_values.get().is_some_and(|values| values.embedded != 0) {
            return None;
        }
        let hash = key.hash().filter(|_| !self.is_watched())?;
        if let Some(slot) = self.keys().probe(key, hash)?.map(|index| self.value(index))
            && let Some(old) = slot.get()
        {
            slot.set(Some(value.retain().surrender()));
            self.note_store(value);
            return Some(Some(old.adopt()));
        }
        if ffi::_PyDict_SetItem_KnownHash(self.0.object(), key, value, hash) < 0 {
            ffi::PyErr_Clear();
            return None;
        }
        Some(None)
    }

    pub(crate) fn has_only_strings(self) -> bool {
        self.keys().has_only_strings()
    }

    #[inline]
    pub(crate) fn is_watched(self) -> bool {
        self.0.tag.get() & WATCHERS != 0
    }

    /// Does the bookkeeping for a value that was stored straight into an entry.
    #[inline]
    pub fn note_store(self, value: Object) {
        if cfg!(Py_3_14) {
            return;
        }
        self.0.tag.update(versions::for_dict);
        if value.class().has(Class::COLLECTED) && ffi::PyObject_GC_IsTracked(self.0.object()) == 0 {
            // SAFETY: it is untracked.
            unsafe { ffi::PyObject_GC_Track(self.0.object()) }
        }
    }

    /// Where `name` is, if it is there. Gives up unless the entry's key is that very object.
    pub fn locate(self, name: Object) -> Option<Option<Entry>> {
        let keys = Some(self.keys()).filter(|keys| keys.0.dk_kind == STRING_KEYS)?;
        let Some(index) = keys.find(name)? else { return Some(None) };
        let entry = Entry {
            shape: u16::from_ne_bytes([keys.0.dk_log2_index_bytes, keys.0.dk_kind]),
            offset: keys.pair_offset(index).try_into().ok()?,
        };
        (keys.pair(index).key.get() == Some(name)).then_some(Some(entry))
    }

    #[inline]
    fn keys(self) -> Keys {
        Keys(self.0.ma_keys.get())
    }

    #[inline]
    fn value<'a>(self, index: usize) -> &'a Slot {
        match self.0.ma_values.get() {
            Some(values) => values.slot(index),
            None => &self.keys().pair(index).value,
        }
    }
}

impl Ref<PyDictValues> {
    /// The slot for one of the shared keys.
    #[inline]
    pub(crate) fn slot<'a>(self, index: usize) -> &'a Slot {
        // SAFETY: values have a slot for every key that they share.
        unsafe { &*self.trailing::<Slot>(offset_of!(PyDictValues, values)).add(index) }
    }
}

impl Set {
    /// The object as a set, if it is exactly that or a frozenset.
    #[inline]
    pub(crate) fn new(object: Object) -> Option<Self> {
        let is_set = object.class() == Class::set() || object.class() == Class::frozenset();
        // SAFETY: both are laid out so.
        is_set.then(|| Self(unsafe { object.cast() }))
    }

    /// What its table holds: the members, the marks of removed ones, and `filler` where nothing is.
    #[inline]
    pub(crate) fn table(self, filler: Object) -> impl Iterator<Item = Object> {
        // SAFETY: the mask is the last bucket.
        let entries =
            unsafe { std::slice::from_raw_parts(self.0.table.get(), self.0.mask.get() + 1) };
        entries.iter().map(move |entry| entry.key.unwrap_or(filler))
    }

    /// Whether a key is a member.
    #[inline]
    pub fn contains(self, key: impl Key) -> Option<bool> {
        let (hash, mask) = (key.hash()?, self.0.mask.get());
        let (mut first, mut perturb) = (hash as usize & mask, hash as usize);
        loop {
            let last = if first + SET_RUN <= mask { first + SET_RUN } else { first };
            for bucket in first..last + 1 {
                // SAFETY: the bucket is within the mask.
                let entry = unsafe { &*self.0.table.get().add(bucket) };
                let Some(stored) = entry.key else { return Some(false) };
                // A removed member leaves a hash of -1, which no key has.
                if entry.hash == hash && key.equals(stored)? {
                    return Some(true);
                }
            }
            perturb >>= PERTURB_SHIFT;
            first = (first * 5 + 1).wrapping_add(perturb) & mask;
        }
    }
}
