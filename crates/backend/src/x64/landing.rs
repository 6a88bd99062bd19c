//! A call that its callees, however deep, can abandon.

use std::arch::naked_asm;
use std::cell::Cell;

/// The stack pointer of a call of [`enter`], below the registers that it saved.
#[derive(Default)]
#[repr(transparent)]
pub(crate) struct Landing(Cell<usize>);

/// Calls `function(first, second)`. Returns -1 if that returns, and else what [`abandon`] is given.
///
/// # Safety
///
/// `function` must be a C function that is sound to call so.
#[unsafe(naked)]
pub(crate) unsafe extern "C" fn enter(
    first: *const u8,
    second: *mut u64,
    function: *const u8,
    landing: &Landing,
) -> i64 {
    naked_asm!(
        ".irp r, rbp, rbx, r12, r13, r14, r15, rcx",
        "push \\r",
        ".endr",
        "mov [rcx], rsp",
        "call rdx",
        "mov rdi, [rsp]",
        "mov rsi, -1",
        "jmp {abandon}",
        abandon = sym abandon,
    )
}

/// Makes the call of [`enter`] that was given `landing` return `outcome`.
///
/// # Safety
///
/// That call must be in progress on this thread, and no frame since may have anything to clean up.
#[unsafe(naked)]
pub(crate) unsafe extern "C" fn abandon(landing: *const Landing, outcome: i64) -> ! {
    naked_asm!(
        "mov rsp, [rdi]",
        "mov rax, rsi",
        ".irp r, rcx, r15, r14, r13, r12, rbx, rbp",
        "pop \\r",
        ".endr",
        "ret",
    )
}
