//! Reads what a running thread is doing without stopping it.
//!
//! Its frames can be popped and unmapped meanwhile, so the kernel does the reading, and what comes
//! back is plain numbers that may be nonsense. They mean something once they match a live code object.

use std::ffi::c_ulong;
use std::mem::offset_of;
use std::sync::atomic::Ordering::Relaxed;

use super::{ThreadId, is_native, visits, with_threads_kept};
use crate::mirror::{_PyInterpreterFrame, PyCodeObject};
use crate::stack_ref::UNCOUNTED;
use crate::state::gil;
use crate::{Code, Frame, Thread};

/// How many threads are asked whether they are running, while none holds the GIL.
const THREAD_LIMIT: usize = 16;

/// What the thread that matters most is doing.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Occupation {
    /// It holds the GIL, and its innermost frame is the interpreter's.
    Interpreting,
    /// It holds the GIL, and its innermost frame is native code's.
    Native,
    /// Nobody holds the GIL, and it is running C code.
    Detached,
    /// Nobody holds the GIL, it was the last to, and no thread is running.
    Waiting,
}

/// Tells one code object from others, and from most that have had its address.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct CodeKey {
    address: usize,
    name: usize,
}

impl CodeKey {
    /// The key of some code. This needs the GIL.
    pub fn of(code: Code) -> Self {
        Self { address: code.address() as usize, name: code.0.co_qualname.address() as usize }
    }

    /// Likewise, and keeps the code alive for ever, so that no other gets the key. This needs the GIL.
    pub fn reserve(code: Code) -> Self {
        code.0.object().retain().surrender();
        Self::of(code)
    }
}

/// One look at one thread.
pub struct Glimpse {
    /// What it is doing.
    pub occupation: Occupation,
    thread: ThreadId,
    can_be_asked: bool,
    frame: usize,
}

impl Glimpse {
    /// `None` if there is no thread. Only the sampler may call this, since it loses its open files.
    pub fn take() -> Option<Self> {
        let is_locked = gil().gil_locked.load(Relaxed) != 0;
        let holder = ThreadId(gil().gil_holder.load(Relaxed) as i64);
        if is_locked {
            return with_threads_kept(|| {
                let thread = holder.find()?;
                let is_native = is_native(thread);
                Some(Self::of(
                    thread,
                    if is_native { Occupation::Native } else { Occupation::Interpreting },
                ))
            });
        }
        let mut candidates: Vec<_> = with_threads_kept(|| {
            let threads = holder.find().into_iter().chain(Thread::all()).take(THREAD_LIMIT);
            threads
                .map(|it| (it.0.native_thread_id.get(), Self::of(it, Occupation::Waiting)))
                .collect()
        });
        candidates.retain(|(_, glimpse)| glimpse.frame != 0);
        match candidates.iter().position(|&(id, _)| is_running(id)) {
            Some(index) => {
                Some(Self { occupation: Occupation::Detached, ..candidates.remove(index).1 })
            }
            None => candidates.into_iter().next().map(|(_, glimpse)| glimpse),
        }
    }

    fn of(thread: Thread, occupation: Occupation) -> Self {
        let holds_gil = matches!(occupation, Occupation::Interpreting | Occupation::Native);
        Self {
            occupation,
            thread: ThreadId(thread.0.address()),
            can_be_asked: holds_gil && visits::makes_pending_calls(thread),
            frame: thread.innermost().get().map_or(0, Frame::address) as usize,
        }
    }

    /// The code and the offset of each frame, innermost first.
    pub fn frames(&self) -> impl Iterator<Item = (CodeKey, u32)> {
        let previous = |&frame: &usize| read(frame, offset_of!(_PyInterpreterFrame, previous));
        std::iter::successors(Some(self.frame), previous).map_while(|frame| {
            let address = read(frame, offset_of!(_PyInterpreterFrame, code))? & !UNCOUNTED;
            let position = read(frame, offset_of!(_PyInterpreterFrame, position))?;
            let name = read(address, offset_of!(PyCodeObject, co_qualname))?;
            let first = address.wrapping_add(offset_of!(PyCodeObject, co_code_adaptive));
            Some((
                CodeKey { address, name },
                (position.saturating_sub(first) / size_of::<u16>()) as u32,
            ))
        })
    }

    /// Has `visit` called soon with the GIL held, on this thread or on another.
    pub fn follow_up(&self, visit: fn(Thread)) {
        if self.can_be_asked { visits::ask(visit) } else { visits::interrupt(self.thread, visit) }
    }
}

/// A word of a struct, unless that is not mapped.
fn read(base: usize, offset: usize) -> Option<usize> {
    let (mut word, size) = (0, size_of::<usize>());
    let to = libc::iovec { iov_base: (&raw mut word).cast(), iov_len: size };
    let from = std::ptr::without_provenance_mut(base.wrapping_add(offset));
    let from = libc::iovec { iov_base: from, iov_len: size };
    // SAFETY: the kernel checks the source, and writes only to `word`.
    let copied = unsafe { libc::process_vm_readv(libc::getpid(), &to, 1, &from, 1, 0) };
    (copied == size as isize).then_some(word)
}

/// Whether a thread of this process has a processor, or is only waiting for one.
fn is_running(thread: c_ulong) -> bool {
    thread_local!(static HAS_OWN_DESCRIPTORS: () = forgo_descriptors());
    HAS_OWN_DESCRIPTORS.with(|()| ());
    let status = std::fs::read(format!("/proc/self/task/{thread}/stat")).unwrap_or_default();
    // The state follows the thread's name, which is in parentheses and may hold some.
    status.rsplit(|&byte| byte == b')').next().is_some_and(|rest| rest.starts_with(b" R"))
}

/// Gives this thread an empty table of file descriptors, so that it takes no number that the program
/// expects to get. Kernels before 5.9 leave it the shared one.
fn forgo_descriptors() {
    // SAFETY: the sampler's thread owns no descriptor, and those of other threads stay open.
    unsafe { libc::syscall(libc::SYS_close_range, 0, u32::MAX, libc::CLOSE_RANGE_UNSHARE) };
}
