//! Turns MIR and feedback into a graph of machine operators.
