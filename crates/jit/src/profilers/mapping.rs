//! Mappings that are made only for perf's sake. Nothing reads or writes them.

use std::ffi::c_void;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::ptr;

use libc::{MAP_ANONYMOUS, MAP_FAILED, MAP_PRIVATE, PROT_EXEC, PROT_NONE, PROT_READ};

/// An executable mapping of a jitdump. `perf record` notes it, and so learns where the file is.
pub(super) struct Marker(*mut c_void);

impl Marker {
    pub(super) fn new(file: &File) -> io::Result<Self> {
        let (protection, file) = (PROT_READ | PROT_EXEC, file.as_raw_fd());
        // SAFETY: a mapping that is not fixed replaces no other.
        let start = unsafe { libc::mmap(ptr::null_mut(), 1, protection, MAP_PRIVATE, file, 0) };
        if start == MAP_FAILED {
            let cause = io::Error::last_os_error();
            return Err(io::Error::other(format!("it cannot be mapped as executable: {cause}")));
        }
        Ok(Self(start))
    }
}

impl Drop for Marker {
    fn drop(&mut self) {
        // SAFETY: `new` made the mapping, and nothing points into it.
        unsafe { libc::munmap(self.0, 1) };
    }
}

/// Keeps the pages of some addresses from being mapped again, if they are free. That takes no memory.
pub(super) fn retire(addresses: Range<usize>) {
    // SAFETY: the call has no preconditions.
    let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
    let start = addresses.start - addresses.start % page;
    let (wanted, size) = (ptr::without_provenance_mut(start), addresses.end - start);
    // SAFETY: a mapping that is not fixed replaces no other.
    let given = unsafe { libc::mmap(wanted, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) };
    if given != wanted && given != MAP_FAILED {
        // SAFETY: this is the mapping that was just made.
        unsafe { libc::munmap(given, size) };
    }
}
