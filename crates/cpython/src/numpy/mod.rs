//! NumPy's arrays, scalars and ufuncs, if the program has imported a NumPy that we know.
//!
//! Nothing here imports it or links to it. When one of its objects is first seen, its version is
//! read and its layout is tried on a sample. Unless both pass, its objects are like any others.

mod array;
mod errors;
mod meeting;
mod ufunc;

use std::cell::{Cell, OnceCell};
use std::mem::offset_of;

pub use array::{Array, Description};
pub use errors::{Error, is_ignored};
pub use ufunc::{Loop, Ufunc};

use crate::mirror::Scalar;
use crate::{Class, Code, GilBound, Object, Owned, allocate};

/// NumPy's numbers for the types whose values compiled code can hold, each with its size.
const TYPES: [(u8, usize); 12] = [
    (BOOL, 1),
    (1, 1),
    (2, 1),
    (3, 2),
    (4, 2),
    (5, 4),
    (6, 4),
    (7, 8),
    (8, 8),
    (SINGLE, 4),
    (DOUBLE, 8),
    (COMPLEX, 16),
];
const BOOL: u8 = 0;
const SINGLE: u8 = 11;
const DOUBLE: u8 = 12;
const COMPLEX: u8 = 15;

/// What has been learnt of the NumPy in this process. All of it is kept for ever.
pub struct NumPy {
    array: Class,
    ufunc: Class,
    /// By type number.
    scalars: [Option<ScalarType>; 16],
    booleans: [Object; 2],
    /// What frees an array's data, unless a program has installed another.
    allocator: Option<Object>,
    /// The context variable behind `errstate`.
    error_state: Object,
}

#[derive(Clone, Copy)]
struct ScalarType {
    class: Class,
    /// The dtype that it has unless someone has made another.
    dtype: i64,
    size: usize,
}

static KNOWN: GilBound<OnceCell<NumPy>> = GilBound::new(OnceCell::new());
static IS_REJECTED: GilBound<Cell<bool>> = GilBound::new(Cell::new(false));

impl NumPy {
    /// NumPy, if it has been met and has passed.
    #[inline]
    pub fn known() -> Option<&'static Self> {
        KNOWN.get()
    }

    /// Likewise, meeting it now if this is the first of its types to appear.
    pub(crate) fn behind(class: Class) -> Option<&'static Self> {
        let is_new = Self::known().is_none() && !IS_REJECTED.get();
        if is_new && !class.has(Class::HEAP) && class.name().to_bytes().starts_with(b"numpy.") {
            match meeting::meet() {
                meeting::Outcome::Known(numpy) => _ = KNOWN.set(*numpy),
                meeting::Outcome::Unknown => IS_REJECTED.set(true),
                meeting::Outcome::StillImporting => {}
            }
        }
        Self::known()
    }

    /// The type `ndarray`.
    pub fn array_type(&self) -> Class {
        self.array
    }

    /// The type of the scalars that have a type number.
    pub fn scalar_type(&self, number: u8) -> Option<Class> {
        Some(self.scalars.get(usize::from(number)).copied()??.class)
    }

    /// The type number of an exact scalar type.
    #[inline]
    pub(crate) fn number_of(&self, class: Class) -> Option<u8> {
        self.scalars.iter().position(|it| it.is_some_and(|it| it.class == class)).map(|it| it as u8)
    }

    /// A scalar whose value is the first of these bytes.
    pub fn scalar(&self, number: u8, bytes: [u8; 16]) -> Owned {
        if number == BOOL {
            return self.booleans[usize::from(bytes[0] != 0)].retain();
        }
        let ScalarType { class, size, .. } =
            self.scalars[usize::from(number)].expect("it is one of `TYPES`");
        let scalar = allocate::surely(|| class.0.tp_alloc?(class, 0));
        // SAFETY: the meeting has found a value of that size there.
        unsafe { value_of(*scalar).copy_from_nonoverlapping(bytes.as_ptr(), size) };
        scalar
    }
}

fn value_of(scalar: Object) -> *mut u8 {
    scalar.0.trailing(offset_of!(Scalar, value))
}

/// Whether an object is a scalar of one of those types.
#[inline]
pub(crate) fn is_scalar(object: Object) -> bool {
    NumPy::known().is_some_and(|numpy| numpy.number_of(object.class()).is_some())
}

/// For a scalar that has this type number.
pub(crate) fn is_negative_integer(scalar: Object, number: u8) -> bool {
    let signed = TYPES.iter().find(|&&(it, _)| it == number && it < SINGLE && it % 2 == 1);
    // SAFETY: its value has that size, with the sign in the last byte.
    signed
        .is_some_and(|&(_, size)| unsafe { value_of(scalar).add(size - 1).cast::<i8>().read() } < 0)
}

/// Whether code comes from a file of NumPy's own, of whatever version.
pub fn defines(code: Code) -> bool {
    let home = || meeting::member(c"numpy", c"__file__")?.as_ascii()?.strip_suffix("__init__.py");
    let file = code.0.co_filename.as_ascii().filter(|file| file.contains("/numpy/"));
    file.is_some_and(|file| home().is_some_and(|home| file.starts_with(home)))
}
