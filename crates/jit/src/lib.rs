//! Tiering, profiling, deoptimization and the extension module.
