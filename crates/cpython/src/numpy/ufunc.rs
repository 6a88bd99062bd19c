//! Applies a ufunc's own inner loop to one element, so that the result is NumPy's to the last bit.

use std::ffi::CStr;
use std::slice;

use super::{DOUBLE, NumPy, SINGLE};
use crate::Object;
use crate::mirror::{self, Ref};

/// A borrowed reference to one.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Ufunc(Ref<mirror::Ufunc>);

/// The index of a loop among those of its ufunc.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Loop(pub usize);

type Inner = unsafe extern "C" fn(*const *mut f64, *const isize, *const isize, usize);

impl Ufunc {
    /// The object and its name, if it is the ufunc that NumPy itself has under that name. It is
    /// from now on kept for ever.
    pub(crate) fn of_numpy<'a>(object: Object) -> Option<(Self, &'a CStr)> {
        (NumPy::behind(object.class())?.ufunc == object.class()).then_some(())?;
        // SAFETY: it is one, and its name ends in a zero.
        let (ufunc, name) = unsafe {
            let ufunc: Ref<mirror::Ufunc> = object.cast();
            (ufunc, CStr::from_ptr(ufunc.name.as_ref()?))
        };
        (super::meeting::member(c"numpy._core._multiarray_umath", name)? == object).then_some(())?;
        super::meeting::keep_once(object);
        Some((Self(ufunc), name))
    }

    /// The object, if it is one.
    pub fn new(object: Object) -> Option<Self> {
        Self::of_numpy(object).map(|(ufunc, _)| ufunc)
    }

    /// Its loops from singles to a single and from floats to a float.
    pub fn float_loops(self) -> Option<[Loop; 2]> {
        (self.0.outputs == 1 && self.0.inputs <= 2).then_some(())?;
        let operands = self.0.inputs as usize + 1;
        // SAFETY: it lists the type of each operand of each loop.
        let types = unsafe {
            slice::from_raw_parts(self.0.types.as_ref()?, operands * self.0.loop_count as usize)
        };
        let find = |number| types.chunks(operands).position(|it| it.iter().all(|&it| it == number));
        Some([Loop(find(SINGLE)?), Loop(find(DOUBLE)?)])
    }

    /// The result of one of those loops. A single lies in the low half of a float, with zeros above.
    pub fn apply(self, Loop(index): Loop, [mut x, mut y]: [f64; 2]) -> f64 {
        let mut result = 0.0;
        let (inputs, mut operands, mut steps) =
            (self.0.inputs as usize, [&raw mut x, &raw mut y, &raw mut y], [0; 3]);
        // A loop may choose its method by the steps, so they are those that NumPy gives for scalars.
        // SAFETY: it lists the type of each operand of each loop.
        let is_single = unsafe { self.0.types.add(index * (inputs + 1)).read() } == SINGLE;
        (operands[inputs], steps[inputs]) = (&raw mut result, if is_single { 4 } else { 8 });
        // SAFETY: the loop is one that `float_loops` has found, and is given one element of each.
        unsafe {
            let data = if self.0.data.is_null() { 0 } else { self.0.data.add(index).read() };
            let inner = std::mem::transmute::<usize, Inner>(self.0.loops.add(index).read());
            inner(operands.as_ptr(), &1, steps.as_ptr(), data);
        }
        result
    }
}
