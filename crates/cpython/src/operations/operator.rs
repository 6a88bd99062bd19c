//! Arithmetic, comparisons and truth.

use std::ffi::c_int;

use super::{Operands, Outcome};
use crate::mirror::PyASCIIObject;
use crate::object::answer;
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
