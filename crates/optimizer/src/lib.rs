//! Turns MIR and feedback into a graph of machine operators.
//!
//! The optimizer sees the interpreter through [`Host`] and object layouts through [`Layout`]. It
//! links neither libpython nor a back end.

#![forbid(unsafe_code)]

mod alias;
mod build;
mod call;
mod dtype;
mod emit;
mod exit;
mod feedback;
mod host;
mod intrinsic;
mod layout;
mod leaf;
mod liveness;
mod loans;
mod lower;
mod number;
mod operators;
mod ownership;
mod pipeline;
mod provenance;
mod quiet;
mod representation;
mod request;
mod signature;
mod site;
mod snapshot;
mod stage;
mod states;

pub use build::{INLINING_DEPTH, handler, later_entries, method_loaded_next};
pub use call::{Call, CodeId, Right, Route, Source};
pub use dtype::Dtype;
pub use exit::{Completion, Reason, Resume, Target};
pub use feedback::Feedback;
pub use host::{Constant, ConstantValue, Host, NumPy, Opaque};
pub use intrinsic::{Intrinsic, Owner};
pub use layout::{Layout, MissingEntry};
pub use leaf::Leaf;
pub use number::Unboxed;
pub use pipeline::{Draft, Error, Optimized};
pub use provenance::{Marker, Provenance, Provenances};
pub use quiet::{Changes, Gives, Quiet};
pub use request::{Daring, Entry, Offer, Request, Unit};
pub use signature::Signature;
pub use site::{
    Answer, ArrayType, Attribute, Callee, DictEntry, Field, Identity, Inherited, Likeness, Model,
    NdArray, Place, Receiver, Shadow, Site, Types, Variable, Walk,
};
pub use snapshot::{FrameSnapshot, Origin, Snapshot, Value};
pub use stage::{Inspector, Stage};
