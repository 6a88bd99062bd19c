//! DWARF's call frame information, for the frames of [`frame`](super::frame).
//!
//! Float registers get no rules. A frame keeps only half of one, and libunwind gives up on a
//! function whose rules name any.

use gimli::X86_64;
use gimli::write::{CallFrameInstruction as Rule, CommonInformationEntry};
use pelamis_graph::linkage::Register;

use super::{GP_NAMES, RBP};

/// What holds at the first instruction of every function.
pub(crate) fn common_entry(encoding: gimli::Encoding) -> CommonInformationEntry {
    let mut entry = CommonInformationEntry::new(encoding, 1, -8, X86_64::RA);
    entry.add_instruction(Rule::Cfa(X86_64::RSP, 8));
    entry.add_instruction(Rule::Offset(X86_64::RA, -8));
    entry
}

/// The caller's `rbp` is on top of the stack, and the return address above it.
pub(super) fn pushed_link() -> [Rule; 2] {
    [Rule::Cfa(X86_64::RSP, 16), saved(RBP, 0)]
}

/// `rbp` points at the caller's.
pub(super) fn linked() -> [Rule; 2] {
    [Rule::Cfa(X86_64::RBP, 16), saved(RBP, 0)]
}

/// The return address is on top of the stack, and `rbp` is the caller's.
pub(super) fn unlinked() -> [Rule; 2] {
    [Rule::Cfa(X86_64::RSP, 8), restored(RBP)]
}

/// The caller's value of a general register is so many words below the caller's `rbp`.
pub(super) fn saved(register: Register, words: i32) -> Rule {
    Rule::Offset(number(register), -16 - 8 * words)
}

/// A general register holds the caller's value.
pub(super) fn restored(register: Register) -> Rule {
    Rule::Restore(number(register))
}

/// DWARF does not number the registers as instructions do.
fn number(register: Register) -> gimli::Register {
    let Register::General(index) = register else { unreachable!("{register:?} has no rules") };
    X86_64::name_to_register(GP_NAMES[usize::from(index)]).expect("DWARF knows every register")
}
