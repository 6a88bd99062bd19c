//! Turns MIR and feedback into a graph of machine operators.
//!
//! The optimizer sees the interpreter through [`Host`] and object layouts through [`Layout`]. It
//! links neither libpython nor a back end.

#![forbid(unsafe_code)]

mod alias;
mod build;
mod call;
mod emit;
mod exit;
mod feedback;
mod host;
mod intrinsic;
mod layout;
mod leaf;
mod liveness;
mod lower;
mod operators;
mod ownership;
mod pipeline;
mod quiet;
mod representation;
mod signature;
mod site;
mod states;

pub use build::{INLINING_DEPTH, handler, method_loaded_next};
pub use call::{Call, CodeId, Right, Route, Source};
pub use exit::{Completion, FrameSnapshot, Origin, Reason, Resume, Snapshot, Target, Value};
pub use feedback::Feedback;
pub use host::{Constant, ConstantValue, Host, Opaque};
pub use intrinsic::{Intrinsic, Owner};
pub use layout::{Layout, MissingEntry};
pub use leaf::Leaf;
pub use pipeline::{Draft, Entry, Error, Offer, Optimized, Request, Unit, later_entries};
pub use quiet::{Changes, Gives, Quiet};
pub use signature::Signature;
pub use site::{
    Answer, ArrayType, Attribute, Callee, DictEntry, Identity, Inherited, Likeness, Model, Place,
    Receiver, Shadow, Site, Types, Variable,
};
