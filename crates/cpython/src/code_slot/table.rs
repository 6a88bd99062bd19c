//! Data that lives and dies with a code object, kept in a table by that object's address.
//!
//! From 3.14 on, `concurrent.interpreters` will not share code that has extras.

use std::cell::{Cell, RefCell};
use std::ffi::c_int;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::{Code, GilBound, ffi};

const DESTROYED: c_int = 1;

/// Each slot in use, as the way to empty it for one code object.
type Eraser = Box<dyn Fn(Code)>;
static ERASERS: GilBound<RefCell<Vec<Eraser>>> = GilBound::new(RefCell::new(Vec::new()));

/// A place in every code object for one `T`, which is dropped with the code object.
pub struct CodeSlot<T> {
    table: GilBound<RefCell<FxHashMap<i64, Box<T>>>>,
    is_claimed: GilBound<Cell<bool>>,
}

impl<T> CodeSlot<T> {
    /// A slot that is claimed when it is first filled.
    pub const fn unclaimed() -> Self {
        Self {
            table: GilBound::new(RefCell::new(FxHashMap::with_hasher(FxBuildHasher))),
            is_claimed: GilBound::new(Cell::new(false)),
        }
    }

    /// What a code object has in the slot. It is good for as long as the code object is.
    #[inline]
    pub fn get<'a>(&self, code: Code) -> Option<&'a T> {
        let contents = std::ptr::from_ref::<T>(self.table.borrow().get(&code.address())?);
        // SAFETY: the box stays in the table until the code object dies.
        Some(unsafe { &*contents })
    }

    /// Fills an empty slot, unless CPython has no room.
    pub fn fill<'a>(&'static self, code: Code, value: T) -> Option<&'a T> {
        if !self.is_claimed.get() {
            watch_deaths(Box::new(|code| {
                // The contents are dropped once the table is free again.
                let _contents = self.table.borrow_mut().remove(&code.address());
            }))?;
            self.is_claimed.set(true);
        }
        self.table.borrow_mut().entry(code.address()).or_insert_with(|| Box::new(value));
        self.get(code)
    }
}

fn watch_deaths(eraser: Eraser) -> Option<()> {
    extern "C" fn on_event(event: c_int, code: Code) -> c_int {
        if event == DESTROYED {
            ERASERS.borrow().iter().for_each(|erase| erase(code));
        }
        0
    }
    if ERASERS.borrow().is_empty() && ffi::PyCode_AddWatcher(on_event) < 0 {
        ffi::PyErr_Clear();
        return None;
    }
    ERASERS.borrow_mut().push(eraser);
    Some(())
}
