//! Decides which code is compiled, and when.
//!
//! The `sampler` gives code heat (`hotness`), with which it pays the `price` of a version once it
//! has been traced for long enough (`pace`). Prices rise if the `gain` does not cover the `budget`.
//! `routing` and `trial` send calls back to the interpreter where native code does not pay.

pub(crate) mod budget;
pub(crate) mod gain;
pub(crate) mod hotness;
pub(crate) mod pace;
pub(crate) mod price;
pub(crate) mod routing;
pub(crate) mod sampler;
pub(crate) mod trial;
