//! Optimizations that know no source language. They ask operators about their properties.

mod peel;
mod phis;
mod redundancy;

pub use peel::peel_loops;
pub use phis::simplify_phis;
pub use redundancy::eliminate_redundancy;
