//! Turns a graph of machine operators into native code.
