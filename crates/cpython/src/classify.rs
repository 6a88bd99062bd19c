//! Tells which of the built-in types and functions an object is.

use std::cell::Cell;
use std::ffi::{CStr, c_char};
use std::ptr::NonNull;

use crate::mirror::{
    Array, BUFFER_RELEASED, METHOD_DEFINITION_SIZE, PyCFunctionObject, PyMemoryViewObject,
    PyMethodDef, PyMethodDescrObject, PyModuleObject, PyTypeObject, Ref, VIEW_CONTIGUOUS,
    VIEW_RELEASED,
};
use crate::numpy::{self, NumPy, Ufunc};
use crate::object::Interned;
use crate::sequence::Str;
use crate::{Class, GilBound, Object, allocate, ffi};

/// An exact type.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub enum Kind {
    /// An int that fits 64 bits.
    Int(i64),
    Float,
    Complex,
    Bool,
    None,
    /// With whether it is ASCII that lies within the object.
    Str(bool),
    Bytes,
    ByteArray,
    List,
    Tuple,
    Dict,
    Set,
    FrozenSet,
    /// An `array.array`, whose type is from now on kept for ever.
    Array {
        type_code: u8,
        /// The address of the static description of that code.
        descriptor: i64,
    },
    /// A `memoryview` of adjacent values along one axis, with a format of this one character.
    View(u8),
    /// One of NumPy's.
    Scalar {
        type_number: u8,
        is_negative: bool,
    },
    /// One that can be [described](numpy::Array::describe).
    NdArray,
    RangeIterator,
    ListIterator,
    TupleIterator,
    Other,
}

/// What type an object is.
pub fn kind(object: Object) -> Kind {
    if let Some(value) = object.as_int() {
        return Kind::Int(value);
    }
    if let Some(string) = Str::new(object) {
        return Kind::Str(string.ascii().is_some());
    }
    let class = object.class();
    if class.has(Class::HEAP) {
        return array(object).unwrap_or(Kind::Other);
    }
    let kinds = [
        (Class::float(), Kind::Float),
        (Class::list(), Kind::List),
        (Class::bool(), Kind::Bool),
        (Class::tuple(), Kind::Tuple),
        (Object::none().class(), Kind::None),
        (Class::dict(), Kind::Dict),
        (Class::range_iterator(), Kind::RangeIterator),
        (Class::list_iterator(), Kind::ListIterator),
        (Class::tuple_iterator(), Kind::TupleIterator),
        (Class::set(), Kind::Set),
        (Class::frozenset(), Kind::FrozenSet),
        (Class::bytes(), Kind::Bytes),
        (Class::bytearray(), Kind::ByteArray),
        (Class::complex(), Kind::Complex),
    ];
    let built_in = kinds.iter().find(|(known, _)| *known == class).map(|&(_, kind)| kind);
    built_in.or_else(|| view(object)).or_else(|| of_numpy(object)).unwrap_or(Kind::Other)
}

fn view(object: Object) -> Option<Kind> {
    let view = object.exactly::<PyMemoryViewObject>()?;
    let is_whole = view.flags.get() as usize & (VIEW_RELEASED | VIEW_CONTIGUOUS) == VIEW_CONTIGUOUS
        && view.mbuf.flags.get() as usize & BUFFER_RELEASED == 0;
    let &[format] = (is_whole && view.rank == 1).then(|| text(view.format))??.to_bytes() else {
        return None;
    };
    Some(Kind::View(format))
}

fn of_numpy(object: Object) -> Option<Kind> {
    let Some(type_number) = NumPy::behind(object.class())?.number_of(object.class()) else {
        return numpy::Array::new(object)?.describe().map(|_| Kind::NdArray);
    };
    Some(Kind::Scalar { type_number, is_negative: numpy::is_negative_integer(object, type_number) })
}

fn array(object: Object) -> Option<Kind> {
    static KEPT: GilBound<Cell<Option<Class>>> = GilBound::new(Cell::new(None));
    let class = object.class();
    if KEPT.get() != Some(class) {
        // No class that a program defines is immutable.
        if !class.has(Class::IMMUTABLE) || class.name() != c"array.array" {
            return None;
        }
        class.0.object().retain().surrender();
        KEPT.set(Some(class));
    }
    static TYPE_CODE: Interned = Interned::new(c"typecode");
    let type_code = allocate::surely(|| ffi::PyObject_GetAttr(object, TYPE_CODE.get()));
    let &[type_code] = text(ffi::PyUnicode_AsUTF8(*type_code))?.to_bytes() else { return None };
    // SAFETY: it is an array.
    Some(Kind::Array { type_code, descriptor: unsafe { object.cast::<Array>() }.descriptor })
}

/// A callable that is written in C.
pub struct Builtin<'a> {
    /// The name of the module or the type that defines it.
    pub owner: &'a CStr,
    /// Its name there.
    pub name: &'a CStr,
    /// What stays the same from one call to the next.
    pub identity: Identity,
}

/// The address that identifies a callable. It is of static data, but for a heap type's descriptor.
#[derive(Clone, Copy)]
pub enum Identity {
    /// It is this type or ufunc.
    Type(i64),
    /// It is a function or a bound method with this `PyMethodDef`.
    Definition(i64),
    /// It is this method descriptor.
    Descriptor(i64),
}

/// Describes a callable, if it is a static type, one of NumPy's ufuncs, or one of a module's or a type's own.
pub fn builtin<'a>(callable: Object) -> Option<Builtin<'a>> {
    if let Some(class) = callable.exactly::<PyTypeObject>().map(Class) {
        // The names of static types from other modules have a dot.
        NumPy::behind(class);
        let identity = Identity::Type(class.address());
        let builtin = Builtin { owner: c"builtins", name: class.name(), identity };
        return (!class.has(Class::HEAP)).then_some(builtin);
    }
    if let Some((_, name)) = Ufunc::of_numpy(callable) {
        return Some(Builtin {
            owner: c"numpy",
            name,
            identity: Identity::Type(callable.address()),
        });
    }
    if let Some(descriptor) = callable.exactly::<PyMethodDescrObject>() {
        let (class, name) = (descriptor.d_type, text(descriptor.d_method.ml_name)?);
        let identity = Identity::Descriptor(callable.address());
        return Some(Builtin { owner: name_as_owner(class)?, name, identity });
    }
    let function = callable.exactly::<PyCFunctionObject>()?;
    let (receiver, name) = (function.m_self?, text(function.m_ml.ml_name)?);
    let owner = match receiver.exactly::<PyModuleObject>() {
        Some(module) => {
            // A package's extension module may be defined under a name as short as `math`.
            let defined_as = text(ffi::PyModule_GetDef(module)?.m_name)?;
            let imported_as = text(ffi::PyModule_GetName(receiver)).or_else(|| {
                ffi::PyErr_Clear();
                None
            })?;
            (defined_as == imported_as).then_some(defined_as)?
        }
        None => {
            let defines = |class: &&Class| methods(**class).any(|it| it == function.m_ml);
            name_as_owner(*receiver.class().lineage().iter().find(defines)?)?
        }
    };
    Some(Builtin { owner, name, identity: Identity::Definition(function.m_ml.address()) })
}

/// A heap type can be renamed, and must not pass for one of the built-in ones.
fn name_as_owner<'a>(class: Class) -> Option<&'a CStr> {
    Some(class.name()).filter(|name| !class.has(Class::HEAP) || name.to_bytes().contains(&b'.'))
}

/// The methods that a type defines in C.
fn methods(class: Class) -> impl Iterator<Item = Ref<PyMethodDef>> {
    let place = move |index| class.0.tp_methods.wrapping_byte_add(index * METHOD_DEFINITION_SIZE);
    (0..)
        .map_while(move |index| NonNull::new(place(index).cast_mut()).map(Ref))
        .take_while(|definition| !definition.ml_name.is_null())
}

pub(crate) fn text<'a>(pointer: *const c_char) -> Option<&'a CStr> {
    // SAFETY: CPython's names end in a zero.
    (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) })
}
