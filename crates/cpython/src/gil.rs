//! Statics that the GIL protects.

use std::ops::Deref;

/// A static that is touched only with the GIL held, and so needs no lock of its own.
pub struct GilBound<T>(T);

// SAFETY: the GIL orders all accesses, by the crate's second rule.
unsafe impl<T> Sync for GilBound<T> {}

impl<T> GilBound<T> {
    /// Puts a value under the GIL's protection.
    pub const fn new(value: T) -> Self {
        Self(value)
    }
}

impl<T> Deref for GilBound<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0
    }
}
