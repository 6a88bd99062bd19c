//! Safe handles on CPython's objects, frames and hooks.
