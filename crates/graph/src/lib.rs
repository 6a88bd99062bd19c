//! A sea-of-nodes graph with its operators, builder, verifier, passes and scheduler.
