//! GDB's JIT interface: a list of symbol files in memory, and a function to call when it changes.
//!
//! gdb finds both by name, in each library that exports them, so they are defined here and not in
//! the back end, which a program may link beside LLVM. A library that is loaded later keeps a list
//! of its own. If the interpreter has one, as 3.15 can, the dynamic linker binds these names to that,
//! and gdb reads that too. So the list may hold entries that are not ours, and the GIL guards it.

use std::cell::Cell;
use std::hint::black_box;
use std::ptr::NonNull;

const REGISTER: u32 = 1;
const UNREGISTER: u32 = 2;

type Link = Cell<Option<NonNull<Entry>>>;

/// gdb's `jit_code_entry`.
#[repr(C)]
struct Entry {
    next: Link,
    previous: Link,
    file: *const u8,
    size: u64,
}

/// gdb's `jit_descriptor`.
#[repr(C)]
struct List {
    version: u32,
    action: Cell<u32>,
    subject: Link,
    first: Link,
}

// SAFETY: it is touched only with the GIL held.
unsafe impl Sync for List {}

#[unsafe(export_name = "__jit_debug_descriptor")]
static LIST: List =
    List { version: 1, action: Cell::new(0), subject: Cell::new(None), first: Cell::new(None) };

/// gdb keeps a breakpoint here.
#[unsafe(export_name = "__jit_debug_register_code")]
#[inline(never)]
extern "C" fn list_changed() {
    // Keeps the call, and the writes before it.
    black_box(&LIST);
}

/// A symbol file that is in the list until this is dropped.
pub(super) struct Registration {
    /// From a `Box`. Its neighbours point at it too.
    entry: NonNull<Entry>,
    _file: Vec<u8>,
}

impl Registration {
    pub(super) fn new(file: Vec<u8>) -> Self {
        let entry = NonNull::from(Box::leak(Box::new(Entry {
            next: LIST.first.clone(),
            previous: Cell::new(None),
            file: file.as_ptr(),
            size: file.len() as u64,
        })));
        if let Some(next) = LIST.first.replace(Some(entry)) {
            // SAFETY: an entry lives for as long as it is in the list.
            unsafe { next.as_ref() }.previous.set(Some(entry));
        }
        notify(REGISTER, entry);
        Self { entry, _file: file }
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        // SAFETY: an entry lives for as long as it is in the list, as this and its neighbours are.
        unsafe {
            let Entry { next, previous, .. } = self.entry.as_ref();
            previous.get().map_or(&LIST.first, |it| &it.as_ref().next).set(next.get());
            if let Some(next) = next.get() {
                next.as_ref().previous.set(previous.get());
            }
        }
        notify(UNREGISTER, self.entry);
        // SAFETY: `new` leaked this box, and nothing points at it any more.
        drop(unsafe { Box::from_raw(self.entry.as_ptr()) });
    }
}

fn notify(action: u32, subject: NonNull<Entry>) {
    LIST.action.set(action);
    LIST.subject.set(Some(subject));
    list_changed();
    LIST.action.set(0);
    LIST.subject.set(None);
}
