//! References to objects, borrowed and counted, and the exception in flight.

use std::cell::OnceCell;
use std::ffi::{CStr, c_int, c_ulong};
use std::mem::{self, offset_of};
use std::ops::Deref;
use std::ptr::NonNull;

use crate::dict::Dict;
use crate::mirror::*;
use crate::{GilBound, allocate, ffi};

/// A borrowed reference.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct Object(pub(crate) Ref<PyObject>);

/// A counted reference. Dropping it can run any Python code.
#[repr(transparent)]
pub struct Owned(Object);

/// A borrowed reference to a type.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct Class(pub(crate) Ref<PyTypeObject>);

/// An exception is set.
#[derive(Clone, Copy, Debug)]
pub struct Raised;

macro_rules! statics {
    ($type:ident($mirror:ident): $($(#[$only:meta])? $name:ident = $symbol:ident,)+) => {
        impl $type {
            $($(#[$only])? #[inline]
            pub(crate) fn $name() -> Self {
                unsafe extern "C" {
                    safe static $symbol: $mirror;
                }
                Self(Ref(NonNull::from(&$symbol)))
            })+
        }
    };
}

statics! { Object(PyObject):
    none = _Py_NoneStruct,
    not_implemented = _Py_NotImplementedStruct,
    true_object = _Py_TrueStruct,
    false_object = _Py_FalseStruct,
}

statics! { Class(PyTypeObject):
    #[cfg(not(Py_3_13))]
    async_wrapper = _PyAsyncGenWrappedValue_Type,
    bool = PyBool_Type,
    builtin = PyCFunction_Type,
    bytearray = PyByteArray_Type,
    bytes = PyBytes_Type,
    bytes_iterator = PyBytesIter_Type,
    cell = PyCell_Type,
    class_method = PyClassMethod_Type,
    code = PyCode_Type,
    complex = PyComplex_Type,
    coroutine = PyCoro_Type,
    dict = PyDict_Type,
    dict_item_iterator = PyDictIterItem_Type,
    dict_items = PyDictItems_Type,
    dict_key_iterator = PyDictIterKey_Type,
    dict_keys = PyDictKeys_Type,
    dict_value_iterator = PyDictIterValue_Type,
    dict_values = PyDictValues_Type,
    enumerate = PyEnum_Type,
    filter = PyFilter_Type,
    float = PyFloat_Type,
    frame = PyFrame_Type,
    frozenset = PyFrozenSet_Type,
    function = PyFunction_Type,
    generator = PyGen_Type,
    int = PyLong_Type,
    #[cfg(Py_3_15)]
    lazy_import = PyLazyImport_Type,
    list = PyList_Type,
    list_iterator = PyListIter_Type,
    list_reverse_iterator = PyListRevIter_Type,
    map = PyMap_Type,
    member_descriptor = PyMemberDescr_Type,
    memory_view = PyMemoryView_Type,
    method = PyMethod_Type,
    method_descriptor = PyMethodDescr_Type,
    module = PyModule_Type,
    object = PyBaseObject_Type,
    property = PyProperty_Type,
    range = PyRange_Type,
    range_iterator = PyRangeIter_Type,
    reversed = PyReversed_Type,
    sequence_iterator = PySeqIter_Type,
    set = PySet_Type,
    set_iterator = PySetIter_Type,
    slice = PySlice_Type,
    static_method = PyStaticMethod_Type,
    str = PyUnicode_Type,
    str_iterator = PyUnicodeIter_Type,
    super_ = PySuper_Type,
    tuple = PyTuple_Type,
    tuple_iterator = PyTupleIter_Type,
    type_ = PyType_Type,
    wrapper_descriptor = PyWrapperDescr_Type,
    zip = PyZip_Type,
}

/// The struct of the objects of exactly one type.
pub(crate) trait Exact {
    fn class() -> Class;
}

macro_rules! exact {
    ($($mirror:ident: $class:ident,)+) => {
        $(impl Exact for $mirror {
            #[inline]
            fn class() -> Class {
                Class::$class()
            }
        })+
    };
}

exact! {
    PyASCIIObject: str,
    PyCFunctionObject: builtin,
    PyCellObject: cell,
    PyCodeObject: code,
    PyComplexObject: complex,
    PyDictObject: dict,
    PyFloatObject: float,
    PyFunctionObject: function,
    PyGenObject: generator,
    PyListObject: list,
    PyLongObject: int,
    PyMemberDescrObject: member_descriptor,
    PyMemoryViewObject: memory_view,
    PyMethodDescrObject: method_descriptor,
    PyMethodObject: method,
    PyModuleObject: module,
    PySliceObject: slice,
    PyTupleObject: tuple,
    PyTypeObject: type_,
    Range: range,
}

impl<T: Exact> Ref<T> {
    #[inline]
    pub(crate) fn object(self) -> Object {
        Object(Ref(self.0.cast()))
    }
}

impl Object {
    /// The object at an address, unless that is zero.
    ///
    /// # Safety
    ///
    /// A live object must be there.
    #[inline]
    pub unsafe fn at(address: i64) -> Option<Self> {
        NonNull::new(address as *mut PyObject).map(|pointer| Self(Ref(pointer)))
    }

    /// Where the object is.
    #[inline]
    pub fn address(self) -> i64 {
        self.0.address()
    }

    /// Its type.
    #[inline]
    pub fn class(self) -> Class {
        self.0.ob_type.get()
    }

    /// A new reference.
    #[inline]
    pub fn retain(self) -> Owned {
        if !self.is_immortal() {
            self.0.ob_refcnt.update(|count| count + 1);
            tally(1);
        }
        Owned(self)
    }

    /// Gives up a reference without freeing the object.
    ///
    /// # Safety
    ///
    /// It must be given a new one before anything else happens to it.
    pub(crate) unsafe fn uncount(self) {
        if !self.is_immortal() {
            self.0.ob_refcnt.update(|count| count - 1);
            tally(-1);
        }
    }

    #[inline]
    pub(crate) fn is_immortal(self) -> bool {
        cfg!(Py_3_12) && self.0.ob_refcnt.get() < 0
    }

    /// Takes over a reference that a slot or compiled code has given up.
    #[inline]
    pub fn adopt(self) -> Owned {
        Owned(self)
    }

    /// The value of an exact int that fits 64 bits.
    #[inline]
    pub fn as_int(self) -> Option<i64> {
        let int = self.exactly::<PyLongObject>()?;
        #[cfg(Py_3_12)]
        let (digits, sign) = (int.lv_tag.get() >> 3, 1 - (int.lv_tag.get() & 3) as i64);
        #[cfg(not(Py_3_12))]
        let (digits, sign) = (int.ob_size.get().unsigned_abs(), int.ob_size.get() as i64);
        if digits <= 1 {
            return Some(sign * i64::from(int.ob_digit.get()));
        }
        crate::ints::long_value(int, digits, sign < 0)
    }

    /// Whether it is `None`.
    pub fn is_none(self) -> bool {
        self == Self::none()
    }

    /// The value of a bool.
    pub fn as_bool(self) -> Option<bool> {
        (self.class() == Class::bool()).then(|| self == Self::true_object())
    }

    /// The value of an exact float.
    #[inline]
    pub fn as_float(self) -> Option<f64> {
        Some(self.exactly::<PyFloatObject>()?.ob_fval.get())
    }

    /// The items of an exact tuple.
    pub fn as_tuple<'a>(self) -> Option<&'a [Object]> {
        Some(self.exactly::<PyTupleObject>()?.items())
    }

    /// The text of an exact str, if it is ASCII.
    pub fn as_ascii<'a>(self) -> Option<&'a str> {
        str::from_utf8(crate::sequence::Str::new(self)?.ascii()?).ok()
    }

    /// The parts of an exact complex.
    pub fn as_complex(self) -> Option<[f64; 2]> {
        Some(self.exactly::<PyComplexObject>()?.cval)
    }

    /// The start, stop and step of a slice, if each is `None` or an int that fits 64 bits.
    pub fn as_slice(self) -> Option<[Option<i64>; 3]> {
        let slice = self.exactly::<PySliceObject>()?;
        let bound =
            |it: Object| if it == Self::none() { Some(None) } else { it.as_int().map(Some) };
        Some([bound(slice.start)?, bound(slice.stop)?, bound(slice.step)?])
    }

    /// Whether it is data that refers to nothing else, and whose death no program can notice.
    pub fn is_plain_data(self) -> bool {
        match self.exactly::<PyTupleObject>() {
            Some(tuple) => tuple.items().iter().all(|item| crate::free::is_atom(*item)),
            None => crate::free::is_atom(self),
        }
    }

    #[inline]
    pub(crate) fn from_bool(value: bool) -> Self {
        if value { Self::true_object() } else { Self::false_object() }
    }

    #[inline]
    pub(crate) fn is<T: Exact>(self) -> bool {
        self.class() == T::class()
    }

    #[inline]
    pub(crate) fn exactly<T: Exact>(self) -> Option<Ref<T>> {
        self.is::<T>().then(|| Ref(self.0.0.cast()))
    }

    /// # Safety
    ///
    /// The object must be laid out as a `T`.
    #[inline]
    pub(crate) unsafe fn cast<T>(self) -> Ref<T> {
        Ref(self.0.0.cast())
    }

    /// The items of an exact list or tuple. A list's are good until it next changes.
    #[inline]
    pub(crate) fn items<'a>(self) -> Option<&'a [Object]> {
        match self.exactly::<PyListObject>() {
            Some(list) => Some(list.items()),
            None => self.exactly::<PyTupleObject>().map(|tuple| tuple.items()),
        }
    }
}

#[inline]
fn filled(slots: &[Slot]) -> &[Object] {
    // SAFETY: CPython, too, takes every slot to be filled once a program reads the sequence.
    unsafe { std::slice::from_raw_parts(slots.as_ptr().cast(), slots.len()) }
}

impl Ref<PyListObject> {
    #[inline]
    pub(crate) fn items<'a>(self) -> &'a [Object] {
        filled(self.slots())
    }

    #[inline]
    pub(crate) fn slots<'a>(self) -> &'a [Slot] {
        match self.ob_size.get() {
            0 => &[],
            // SAFETY: a list has as many slots as its size says.
            size => unsafe { std::slice::from_raw_parts(self.ob_item.get().cast(), size as usize) },
        }
    }
}

impl Ref<PyTupleObject> {
    #[inline]
    pub(crate) fn items<'a>(self) -> &'a [Object] {
        filled(self.slots())
    }

    #[inline]
    pub(crate) fn slots<'a>(self) -> &'a [Slot] {
        let first = self.trailing(offset_of!(PyTupleObject, ob_item));
        // SAFETY: a tuple ends in as many slots as its size says.
        unsafe { std::slice::from_raw_parts(first, self.ob_size as usize) }
    }
}

impl Owned {
    /// Hands the reference to a slot or to compiled code.
    #[inline]
    pub fn surrender(self) -> Object {
        let object = self.0;
        mem::forget(self);
        object
    }
}

impl Deref for Owned {
    type Target = Object;

    #[inline]
    fn deref(&self) -> &Object {
        &self.0
    }
}

impl Drop for Owned {
    #[inline]
    fn drop(&mut self) {
        if self.is_immortal() {
            return;
        }
        let count = self.0.0.ob_refcnt.get() - 1;
        self.0.0.ob_refcnt.set(count);
        tally(-1);
        if count == 0 {
            // SAFETY: that was the last reference.
            unsafe { ffi::_Py_Dealloc(self.0) }
        }
    }
}

/// Keeps a debug build's total of all counts in step with a change to one.
#[inline(always)]
pub(crate) fn tally(_change: isize) {
    #[cfg(py_sys_config = "Py_REF_DEBUG")]
    ffi::_Py_RefTotal.update(|total| total + _change);
}

impl Class {
    /// From 3.13 on.
    pub(crate) const INLINE_VALUES: c_ulong = 1 << 2;
    pub(crate) const MANAGED_DICT: c_ulong = 1 << 4;
    pub(crate) const UNCALLABLE: c_ulong = 1 << 7;
    pub(crate) const IMMUTABLE: c_ulong = 1 << 8;
    pub(crate) const HEAP: c_ulong = 1 << 9;
    pub(crate) const COLLECTED: c_ulong = 1 << 14;
    pub(crate) const METHOD_DESCRIPTOR: c_ulong = 1 << 17;
    pub(crate) const ABSTRACT: c_ulong = 1 << 20;
    #[cfg(not(Py_3_13))]
    pub(crate) const MATCHES_SELF: c_ulong = 1 << 22;
    /// These mark a type and its subclasses.
    pub(crate) const INT: c_ulong = 1 << 24;
    pub(crate) const LIST: c_ulong = 1 << 25;
    pub(crate) const STR: c_ulong = 1 << 28;
    pub(crate) const DICT: c_ulong = 1 << 29;
    pub(crate) const TUPLE: c_ulong = 1 << 26;
    pub(crate) const EXCEPTION: c_ulong = 1 << 30;
    pub(crate) const TYPE: c_ulong = 1 << 31;

    /// The object as a type, if it is one.
    #[inline]
    pub fn new(object: Object) -> Option<Self> {
        // SAFETY: the flag says that it starts as a type does.
        object.class().has(Self::TYPE).then(|| Self(unsafe { object.cast() }))
    }

    /// Where the type is.
    pub fn address(self) -> i64 {
        self.0.address()
    }

    #[inline]
    pub(crate) fn has(self, flag: c_ulong) -> bool {
        self.0.tp_flags.get() & flag != 0
    }

    /// The type of list, tuple, str or dict that it is or derives from.
    #[inline]
    pub(crate) fn built_in_base(self) -> Option<Self> {
        let bases: [(_, fn() -> Self); 4] = [
            (Self::LIST, Self::list),
            (Self::TUPLE, Self::tuple),
            (Self::STR, Self::str),
            (Self::DICT, Self::dict),
        ];
        bases.into_iter().find(|&(flag, _)| self.has(flag)).map(|(_, base)| base())
    }

    /// Whether it has a slot as that type has it.
    #[inline]
    pub(crate) fn inherits(self, slot: impl Fn(Ref<PyTypeObject>) -> Option<usize>) -> bool {
        self.built_in_base().is_some_and(|base| slot(base.0) == slot(self.0))
    }

    /// The classes in which its attributes are sought, in order.
    #[inline]
    pub(crate) fn lineage<'a>(self) -> &'a [Class] {
        let classes = self.0.tp_mro.get().and_then(Object::items).unwrap_or_default();
        // SAFETY: they are all types, and both handles are pointers.
        unsafe { std::slice::from_raw_parts(classes.as_ptr().cast(), classes.len()) }
    }

    /// Whether seeking an attribute runs no code, as comparing a key that is no string could.
    pub(crate) fn has_plain_names(self) -> bool {
        let dicts = self.lineage().iter().filter_map(|class| class.0.tp_dict.get());
        dicts.map(Dict::new).all(|dict| dict.is_some_and(Dict::has_only_strings))
    }

    /// The number by which caches know it unchanged. A lookup assigns one, so this comes after one.
    pub(crate) fn version(self) -> Option<u32> {
        Some(self.0.tp_version_tag.get()).filter(|&version| version != 0)
    }

    /// Its version, assigned now if need be and if that runs no code.
    pub(crate) fn assigned_version(self) -> Option<u32> {
        static ANY_NAME: Interned = Interned::new(c"__class__");
        crate::lookup::find(self, ANY_NAME.get()).and_then(|_| self.version())
    }

    /// Its `tp_name`, which has the module only for a class written in C.
    pub fn name<'a>(self) -> &'a CStr {
        // SAFETY: every type has a name.
        unsafe { CStr::from_ptr(self.0.tp_name.get()) }
    }
}

/// A string that is interned on first use and kept for ever.
pub(crate) struct Interned(&'static CStr, GilBound<OnceCell<Object>>);

impl Interned {
    pub(crate) const fn new(text: &'static CStr) -> Self {
        Self(text, GilBound::new(OnceCell::new()))
    }

    #[inline]
    pub(crate) fn get(&self) -> Object {
        // SAFETY: the text ends in a zero.
        let intern = || unsafe { ffi::PyUnicode_InternFromString(self.0.as_ptr()) };
        *self.1.get_or_init(|| allocate::surely(intern).surrender())
    }
}

/// An exception that has been taken out of flight: its class, value and traceback.
#[must_use]
pub(crate) struct Exception([Slot; 3]);

impl Exception {
    pub(crate) fn take() -> Self {
        let parts @ [class, value, traceback] = &<[Slot; 3]>::default();
        ffi::PyErr_Fetch(class, value, traceback);
        Self(parts.clone())
    }

    /// The parts of an exception object.
    pub(crate) fn of(instance: Owned) -> Self {
        // SAFETY: handlers are only ever given exceptions.
        let traceback = unsafe { ffi::PyException_GetTraceback(*instance) };
        let parts = [Some(instance.class().0.object().retain()), Some(instance), traceback];
        Self(parts.map(|part| Slot::new(part.map(Owned::surrender))))
    }

    /// The exception object, as a handler is given it.
    pub(crate) fn into_instance(self) -> Option<Owned> {
        // Later versions hold only instances, and asking again could run a `__subclasscheck__`.
        if !cfg!(Py_3_12) {
            self.normalize();
        }
        let (instance, traceback) = (self.0[1].take()?.adopt(), self.0[2].get());
        // SAFETY: it has been normalized.
        unsafe { ffi::PyException_SetTraceback(*instance, traceback.unwrap_or(Object::none())) };
        Some(instance)
    }

    /// The value as it was raised, which need not be an instance of the class.
    pub(crate) fn value(&self) -> Option<Object> {
        self.0[1].get()
    }

    /// Makes the value an instance of the class. Returns what `sys.exc_info` would.
    pub(crate) fn normalize(&self) -> [Object; 3] {
        let [class, value, traceback] = &self.0;
        ffi::PyErr_NormalizeException(class, value, traceback);
        self.0.each_ref().map(|part| part.get().unwrap_or(Object::none()))
    }

    pub(crate) fn restore(self) {
        let [class, value, traceback] = self.0.each_ref().map(Slot::take);
        // SAFETY: these are the references that `take` was given.
        unsafe { ffi::PyErr_Restore(class, value, traceback) }
    }
}

impl Drop for Exception {
    fn drop(&mut self) {
        self.0.iter().for_each(|part| drop(part.take().map(Object::adopt)));
    }
}

/// Reads the result of a function that answers yes or no, or is negative after an exception.
#[inline]
pub(crate) fn answer(status: c_int) -> Result<bool, Raised> {
    if status < 0 { Err(Raised) } else { Ok(status > 0) }
}

/// Reads the result of a function that is negative after an exception.
#[inline]
pub(crate) fn status(status: c_int) -> Result<(), Raised> {
    answer(status).map(drop)
}
