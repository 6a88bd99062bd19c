//! Finds out, without running Python code, whether the NumPy in this process is one that we know.

use std::cell::RefCell;
use std::ffi::{CStr, c_int, c_uint};
use std::mem::transmute;
use std::ops::RangeInclusive;

use super::errors::{DEFAULT_MASK, mask_in};
use super::{Array, BOOL, COMPLEX, NumPy, ScalarType, TYPES, value_of};
use crate::mirror::{ARRAY_ALIGNED, ARRAY_WRITABLE, Dtype, PyTypeObject, Ref};
use crate::{Class, GilBound, Object, Owned, allocate, ffi};

/// The releases of NumPy 2 whose rules for scalars have been compared with ours.
const MINOR_VERSIONS: RangeInclusive<u32> = 0..=5;
const ABI_VERSION: c_uint = 0x0200_0000;
/// Places in the table of NumPy's C API.
const GET_ABI_VERSION: usize = 0;
const ARRAY_TYPE: usize = 2;
const DTYPE_FROM_NUMBER: usize = 45;
const ZEROS: usize = 183;

const CORE: &CStr = c"numpy._core._multiarray_umath";

pub(super) enum Outcome {
    Known(Box<NumPy>),
    Unknown,
    StillImporting,
}

pub(super) fn meet() -> Outcome {
    let (Some(version), Some(_)) =
        (member(c"numpy.version", c"version"), member(c"numpy", c"ndarray"))
    else {
        return Outcome::StillImporting;
    };
    let found = is_known(version).then(|| allocate::without_collection(examine)).flatten();
    ffi::PyErr_Clear();
    found.map_or(Outcome::Unknown, |numpy| Outcome::Known(numpy.into()))
}

/// A global of a module that has been imported.
pub(super) fn member(module: &CStr, name: &CStr) -> Option<Object> {
    // SAFETY: both names end in a zero.
    unsafe {
        let module = ffi::PyDict_GetItemString(ffi::PyImport_GetModuleDict(), module.as_ptr())?;
        ffi::PyDict_GetItemString(ffi::PyModule_GetDict(module.exactly()?), name.as_ptr())
    }
}

pub(super) fn keep_once(object: Object) -> Object {
    static KEPT: GilBound<RefCell<Vec<Object>>> = GilBound::new(RefCell::new(Vec::new()));
    if !KEPT.borrow().contains(&object) {
        KEPT.borrow_mut().push(object.retain().surrender());
    }
    object
}

fn is_known(version: Object) -> bool {
    let text =
        crate::classify::text(ffi::PyUnicode_AsUTF8(version)).and_then(|it| it.to_str().ok());
    let minor = text.and_then(|it| it.strip_prefix("2.")?.split('.').next()?.parse().ok());
    minor.is_some_and(|minor| MINOR_VERSIONS.contains(&minor))
}

/// The table of NumPy's C API, in a version that has all the places above.
#[derive(Clone, Copy)]
struct Api(*const usize);

impl Api {
    fn find() -> Option<Self> {
        // SAFETY: that capsule has no name, and holds a table which starts with such a function.
        unsafe {
            let table = ffi::PyCapsule_GetPointer(member(CORE, c"_ARRAY_API")?, std::ptr::null())
                .cast::<usize>();
            let abi_version = transmute::<usize, extern "C" fn() -> c_uint>(
                *table.wrapping_add(GET_ABI_VERSION).as_ref()?,
            );
            (abi_version() == ABI_VERSION).then_some(Self(table))
        }
    }

    fn array_type(self) -> Option<Class> {
        // SAFETY: the table has the type there.
        unsafe { Object::at(self.0.add(ARRAY_TYPE).read() as i64) }?
            .exactly::<PyTypeObject>()
            .map(Class)
    }

    /// `zeros(shape, dtype)`, and that dtype.
    fn zeros(self, shape: &[isize], number: u8) -> Option<(Owned, Ref<Dtype>)> {
        type FromNumber = extern "C" fn(c_int) -> Option<Ref<Dtype>>;
        type Zeros = extern "C" fn(c_int, *const isize, Ref<Dtype>, c_int) -> Option<Owned>;
        // SAFETY: the table has these functions there. The second takes over the dtype.
        let (from_number, zeros) = unsafe {
            let function = |place| self.0.add(place).read();
            (
                transmute::<usize, FromNumber>(function(DTYPE_FROM_NUMBER)),
                transmute::<usize, Zeros>(function(ZEROS)),
            )
        };
        let dtype = from_number(number.into())?;
        Some((zeros(shape.len() as c_int, shape.as_ptr(), dtype, 0)?, dtype))
    }
}

fn examine() -> Option<NumPy> {
    let api = Api::find()?;
    let array = api.array_type().filter(|it| {
        !it.has(Class::HEAP) && it.0.tp_basicsize >= size_of::<crate::mirror::NdArray>()
    })?;
    let (mut scalars, mut allocator) = ([None; 16], None);
    for (number, size) in TYPES {
        let (sample, dtype) = api.zeros(&[3, 2], number)?;
        // SAFETY: it is large enough, and no pointer in it is followed until the others have passed.
        let fields = Array(unsafe { sample.cast() });
        let is_as_expected = sample.class() == array
            && (fields.0.rank.get(), fields.0.dtype.get().address()) == (2, dtype.address())
            && fields.base().is_none()
            && [ARRAY_ALIGNED, ARRAY_WRITABLE].into_iter().all(|flag| fields.has(flag))
            && (dtype.number, dtype.byte_order)
                == (number.into(), if size == 1 { b'|' } else { b'=' })
            && fields.axes(fields.0.shape.get()) == [3, 2]
            && fields.strides() == [2 * size as isize, size as isize];
        let class = is_as_expected
            .then(|| scalar_class(fields, size))?
            .filter(|&it| it == dtype.scalar_type)?;
        scalars[usize::from(number)] = Some(ScalarType { class, dtype: dtype.address(), size });
        allocator = fields.0.allocator.get().map(keep_once);
    }
    let error_state = keep_once(member(CORE, c"_extobj_contextvar")?);
    let ufunc = member(CORE, c"add")?.class();
    let booleans = [member(c"numpy", c"False_")?, member(c"numpy", c"True_")?].map(keep_once);
    let numpy = NumPy { array, ufunc, scalars, booleans, allocator, error_state };
    let are_booleans = booleans.iter().all(|it| Some(it.class()) == numpy.scalar_type(BOOL));
    (are_booleans && has_default_mask(error_state)? && rounds_each_product(&numpy)?)
        .then_some(numpy)
}

/// The type of an element, if it keeps its value where we expect.
fn scalar_class(sample: Array, size: usize) -> Option<Class> {
    let pattern: Vec<u8> = (1..=size as u8).collect();
    // SAFETY: the sample has six elements of that size, and a scalar is checked to have room for one.
    unsafe {
        sample.0.data.get().copy_from_nonoverlapping(pattern.as_ptr(), size);
        let element = ffi::PySequence_GetItem(*sample.row(0), 0)?;
        let class = element.class();
        let has_room =
            class.0.tp_basicsize >= value_of(*element).addr() - element.address() as usize + size;
        let is_same = has_room && std::slice::from_raw_parts(value_of(*element), size) == pattern;
        (is_same && !class.has(Class::HEAP | Class::COLLECTED)).then_some(class)
    }
}

/// Asks in a context of its own, since the program may have changed its own.
fn has_default_mask(error_state: Object) -> Option<bool> {
    let (context, mut state) = (ffi::PyContext_New()?, None);
    (ffi::PyContext_Enter(*context) == 0).then_some(())?;
    ffi::PyContextVar_Get(error_state, None, &mut state);
    ffi::PyContext_Exit(*context);
    Some(mask_in(*state?)? == DEFAULT_MASK)
}

/// A build for one processor may have fused the products of complex numbers with their sums.
fn rounds_each_product(numpy: &NumPy) -> Option<bool> {
    let part = 0.1_f64.to_le_bytes();
    let factor = numpy.scalar(COMPLEX, [part, part].concat().try_into().ok()?);
    let square =
        ffi::PyNumber_Multiply(*factor, *factor).filter(|it| it.class() == factor.class())?;
    // SAFETY: it is a complex128, which starts with its real part.
    Some(unsafe { value_of(*square).cast::<f64>().read() } == 0.0)
}
