//! Arithmetic, comparisons and truth.

use std::ffi::{CStr, c_int};

use super::{Operands, Outcome};
use crate::mirror::PyASCIIObject;
use crate::object::{Interned, answer};
use crate::{Class, Object, Owned, Raised, ffi};

macro_rules! prefix {
    ($($text:literal $name:ident = $symbol:ident,)+) => {
        $(#[doc = concat!("`", $text, "value`")]
        #[inline]
        pub fn $name(operands: Operands) -> Outcome {
            unsafe extern "C" {
                safe fn $symbol(value: Object) -> Option<Owned>;
            }
            let [value] = operands.take();
            operands.finish($symbol(*value))
        })+
    };
}

macro_rules! infix {
    ($($text:literal $name:ident = $symbol:ident,)+) => {
        $(#[doc = concat!("`left ", $text, " right`")]
        #[inline]
        pub fn $name(operands: Operands) -> Outcome {
            unsafe extern "C" {
                safe fn $symbol(left: Object, right: Object) -> Option<Owned>;
            }
            operands.binary(|left, right| $symbol(left, right))
        })+
    };
}

prefix! {
    "+" positive = PyNumber_Positive,
    "-" negative = PyNumber_Negative,
    "~" invert = PyNumber_Invert,
}

infix! {
    "+" add_any = PyNumber_Add,
    "-" subtract = PyNumber_Subtract,
    "*" multiply = PyNumber_Multiply,
    "/" true_divide = PyNumber_TrueDivide,
    "//" floor_divide = PyNumber_FloorDivide,
    "%" remainder = PyNumber_Remainder,
    "@" matrix_multiply = PyNumber_MatrixMultiply,
    "<<" shift_left = PyNumber_Lshift,
    ">>" shift_right = PyNumber_Rshift,
    "&" and = PyNumber_And,
    "|" or = PyNumber_Or,
    "^" xor = PyNumber_Xor,
    "+=" add_any_in_place = PyNumber_InPlaceAdd,
    "-=" subtract_in_place = PyNumber_InPlaceSubtract,
    "*=" multiply_in_place = PyNumber_InPlaceMultiply,
    "/=" true_divide_in_place = PyNumber_InPlaceTrueDivide,
    "//=" floor_divide_in_place = PyNumber_InPlaceFloorDivide,
    "%=" remainder_in_place = PyNumber_InPlaceRemainder,
    "@=" matrix_multiply_in_place = PyNumber_InPlaceMatrixMultiply,
    "<<=" shift_left_in_place = PyNumber_InPlaceLshift,
    ">>=" shift_right_in_place = PyNumber_InPlaceRshift,
    "&=" and_in_place = PyNumber_InPlaceAnd,
    "|=" or_in_place = PyNumber_InPlaceOr,
    "^=" xor_in_place = PyNumber_InPlaceXor,
}

/// The names of an infix operator.
pub struct Operator {
    pub(super) method: Interned,
    pub(super) reflected: Interned,
    pub(super) in_place: Interned,
    symbol: &'static CStr,
}

macro_rules! names {
    ($($name:ident = $symbol:literal $method:literal $reflected:literal $in_place:literal,)+) => {
        $(#[allow(missing_docs)]
        pub static $name: Operator = Operator {
            method: Interned::new($method),
            reflected: Interned::new($reflected),
            in_place: Interned::new($in_place),
            symbol: $symbol,
        };)+
    };
}

names! {
    ADD = c"+" c"__add__" c"__radd__" c"__iadd__",
    SUBTRACT = c"-" c"__sub__" c"__rsub__" c"__isub__",
    MULTIPLY = c"*" c"__mul__" c"__rmul__" c"__imul__",
    TRUE_DIVIDE = c"/" c"__truediv__" c"__rtruediv__" c"__itruediv__",
    FLOOR_DIVIDE = c"//" c"__floordiv__" c"__rfloordiv__" c"__ifloordiv__",
    REMAINDER = c"%" c"__mod__" c"__rmod__" c"__imod__",
    MATRIX_MULTIPLY = c"@" c"__matmul__" c"__rmatmul__" c"__imatmul__",
    AND = c"&" c"__and__" c"__rand__" c"__iand__",
    OR = c"|" c"__or__" c"__ror__" c"__ior__",
    XOR = c"^" c"__xor__" c"__rxor__" c"__ixor__",
}

/// The method of a prefix operator.
pub struct Prefix(pub(super) Interned);

#[allow(missing_docs)]
pub static POSITIVE: Prefix = Prefix(Interned::new(c"__pos__"));
#[allow(missing_docs)]
pub static NEGATIVE: Prefix = Prefix(Interned::new(c"__neg__"));
#[allow(missing_docs)]
pub static INVERT: Prefix = Prefix(Interned::new(c"__invert__"));

impl Operator {
    /// The operator's result, once the left operand's method has returned or raised.
    /// The operands are in the order in which a success releases them.
    pub fn complete(
        &self,
        in_place: bool,
        has_rival: bool,
        mut result: Option<Owned>,
        operands: [Owned; 2],
    ) -> Option<Owned> {
        if has_rival && result.as_deref() == Some(&Object::not_implemented()) {
            let [left, right] = if cfg!(Py_3_15) { [1, 0] } else { [0, 1] }.map(|at| *operands[at]);
            result = self.reflect(left, right);
        }
        if result.as_deref().is_some_and(|&it| it != Object::not_implemented()) {
            return result;
        }
        let mut operands = operands.map(Owned::surrender);
        if cfg!(Py_3_15) {
            operands.reverse();
        }
        if result.is_some() {
            let format = c"unsupported operand type(s) for %s%s: '%.100s' and '%.100s'".as_ptr();
            let [left, right] = operands.map(|it| it.class().name().as_ptr());
            let (symbol, suffix) =
                (self.symbol.as_ptr(), if in_place { c"=" } else { c"" }.as_ptr());
            // SAFETY: the format takes four strings.
            unsafe { ffi::PyErr_Format(ffi::PyExc_TypeError, format, symbol, suffix, left, right) };
        }
        super::release(&operands);
        None
    }

    fn reflect(&self, left: Object, right: Object) -> Option<Owned> {
        let found = ffi::_PyType_Lookup(right.class(), self.reflected.get());
        let Some(method) = found.map(Object::retain) else {
            return Some(Object::not_implemented().retain());
        };
        let bind = method.class().0.tp_descr_get.get();
        let bound = bind.map(|bind| bind(*method, Some(right), right.class()));
        super::call_with(*bound.unwrap_or(Some(method))?, &[left], None)
    }
}

/// `left + right`
#[inline]
pub fn add(operands: Operands) -> Outcome {
    append_or(operands, add_any)
}

/// `left += right`
#[inline]
pub fn add_in_place(operands: Operands) -> Outcome {
    append_or(operands, add_any_in_place)
}

/// Joins two strings. One that nothing else refers to grows where it is.
#[inline]
fn append_or(operands: Operands, otherwise: impl FnOnce(Operands) -> Outcome) -> Outcome {
    if !operands.rest(0).iter().all(|operand| operand.is::<PyASCIIObject>()) {
        return otherwise(operands);
    }
    let [left, right] = operands.take();
    let mut result = Some(left);
    ffi::PyUnicode_Append(&mut result, *right);
    operands.finish(result)
}

/// `left ** right`
pub fn power(operands: Operands) -> Outcome {
    operands.binary(|left, right| ffi::PyNumber_Power(left, right, Object::none()))
}

/// `left **= right`
pub fn power_in_place(operands: Operands) -> Outcome {
    operands.binary(|left, right| ffi::PyNumber_InPlacePower(left, right, Object::none()))
}

/// `left, right -> result`, for a test from `Py_LT` to `Py_GE`.
#[inline]
pub fn compare(operands: Operands, test: c_int) -> Outcome {
    operands.finish(comparison(&operands, test))
}

/// The same, but only the result's truth.
#[inline]
pub fn compare_to_bool(operands: Operands, test: c_int) -> Outcome {
    let result = comparison(&operands, test).ok_or(Raised)?;
    finish_with_truth(&operands, result, true)
}

#[inline]
fn comparison(operands: &Operands, test: c_int) -> Option<Owned> {
    let held = operands.hold::<2>();
    let (left, right, class) = (held.0[0], held.0[1], held.0[0].class());
    // The interpreter compares these without taking a level of recursion.
    let is_simple =
        class == right.class() && [Class::int(), Class::float(), Class::str()].contains(&class);
    let direct = class.0.tp_richcompare.get().filter(|_| is_simple);
    direct.unwrap_or(ffi::PyObject_RichCompare)(left, right, test)
}

/// `item, container -> bool`
#[inline]
pub fn contains(operands: Operands, is_negated: bool) -> Outcome {
    let held = operands.hold::<2>();
    let is_member = answer(ffi::PySequence_Contains(held.0[1], held.0[0]))?;
    operands.finish(Some(Object::from_bool(is_member != is_negated).retain()))
}

/// `not value`
#[inline]
pub fn not(operands: Operands) -> Outcome {
    finish_with_truth(&operands, operands.take_one(0), false)
}

/// `bool(value)`
#[inline]
pub fn to_bool(operands: Operands) -> Outcome {
    finish_with_truth(&operands, operands.take_one(0), true)
}

#[inline]
fn finish_with_truth(operands: &Operands, value: Owned, expected: bool) -> Outcome {
    let is_true = answer(ffi::PyObject_IsTrue(*value))?;
    operands.finish(Some(Object::from_bool(is_true == expected).retain()))
}

/// `value -> True or null`
#[inline]
pub fn truth(operands: Operands) -> Outcome {
    let [value] = operands.take();
    let is_true = answer(ffi::PyObject_IsTrue(*value))?;
    operands.put(0, is_true.then(|| Object::true_object().retain()));
    Ok(())
}
