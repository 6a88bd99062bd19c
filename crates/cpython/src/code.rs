//! Code objects, and data that lives and dies with one.

use std::cell::Cell;
use std::ffi::{CStr, c_int, c_void};
use std::marker::PhantomData;
use std::mem::offset_of;
use std::ptr::NonNull;

use crate::mirror::{CodeExtra, PyCodeObject, PyTupleObject, Ref};
use crate::{GilBound, Object, allocate, ffi};

const OPTIMIZED: c_int = 0x1;
const VARIABLE_POSITIONAL: c_int = 0x4;
const VARIABLE_KEYWORD: c_int = 0x8;
/// Generators, coroutines and asynchronous generators.
const RESUMABLE: c_int = 0x20 | 0x80 | 0x200;
/// Coroutines, and generators that are marked as such.
const AWAITABLE: c_int = 0x80 | 0x100;

/// A borrowed reference to a code object. Offsets count code units.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct Code(pub(crate) Ref<PyCodeObject>);

impl Code {
    /// The object as code, if that is what it is.
    pub fn new(object: Object) -> Option<Self> {
        object.exactly().map(Self)
    }

    /// How many code units there are.
    pub fn length(self) -> u32 {
        self.0.ob_size as u32
    }

    /// The frame's local slots: variables, then cells, then free variables.
    #[inline]
    pub fn local_count(self) -> u32 {
        self.0.co_nlocalsplus
    }

    /// How many slots its frame has, for locals and operands.
    pub fn slot_count(self) -> u32 {
        self.local_count() + self.0.co_stacksize
    }

    /// Where the code object is.
    pub fn address(self) -> i64 {
        self.0.address()
    }

    /// How many locals a call binds.
    pub fn parameter_count(self) -> u32 {
        let starred = self.0.co_flags & (VARIABLE_POSITIONAL | VARIABLE_KEYWORD);
        self.0.co_argcount + self.0.co_kwonlyargcount + starred.count_ones()
    }

    /// Whether this is a function's code, rather than a module's or a class body's.
    #[inline]
    pub fn is_function(self) -> bool {
        self.0.co_flags & OPTIMIZED != 0
    }

    /// Whether a call makes a generator or a coroutine.
    #[inline]
    pub fn is_resumable(self) -> bool {
        self.0.co_flags & RESUMABLE != 0
    }

    pub(crate) fn is_awaitable(self) -> bool {
        self.0.co_flags & AWAITABLE != 0
    }

    /// Whether this is a function whose parameters can all be passed by position, one for one.
    #[inline]
    pub(crate) fn is_positional(self) -> bool {
        self.0.co_flags & (OPTIMIZED | VARIABLE_POSITIONAL | VARIABLE_KEYWORD) == OPTIMIZED
            && self.0.co_kwonlyargcount == 0
    }

    /// Whether it has a `*` parameter.
    pub(crate) fn gathers_positional(self) -> bool {
        self.0.co_flags & VARIABLE_POSITIONAL != 0
    }

    /// Whether it has a `**` parameter.
    pub(crate) fn gathers_keywords(self) -> bool {
        self.0.co_flags & VARIABLE_KEYWORD != 0
    }

    /// The offset at which a tracer hears of a call. It hears nothing of the instructions up to it.
    pub fn start_offset(self) -> u32 {
        self.0._co_firsttraceable
    }

    /// One of its constants.
    pub fn constant(self, index: u32) -> Object {
        item(self.0.co_consts, index)
    }

    /// One of the constants that the interpreter keeps for all code.
    pub fn common_constant(index: u8) -> Object {
        #[cfg(Py_3_14)]
        return crate::state::interpreter().common_consts[usize::from(index)];
        #[cfg(not(Py_3_14))]
        unreachable!("this Python has no common constant {index}")
    }

    /// One of the names of the globals and attributes that it uses.
    pub fn name(self, index: u32) -> Object {
        item(self.0.co_names, index)
    }

    /// Its `co_name`.
    pub fn short_name(self) -> String {
        text(self.0.co_name)
    }

    /// Its `co_qualname`.
    pub fn qualified_name(self) -> String {
        text(self.0.co_qualname)
    }

    /// The source line of an instruction.
    pub fn line(self, offset: u32) -> Option<u32> {
        ffi::PyCode_Addr2Line(self, 2 * offset as c_int).try_into().ok()
    }

    /// A copy of its instructions, unquickened.
    pub fn instructions(self) -> Vec<u8> {
        self.with_instructions(<[u8]>::to_vec)
    }

    pub(crate) fn with_instructions<T>(self, read: impl FnOnce(&[u8]) -> T) -> T {
        read(bytes(*allocate::surely(|| ffi::PyCode_GetCode(self))))
    }

    /// A copy of its exception table.
    pub fn exception_table(self) -> Vec<u8> {
        bytes(self.0.co_exceptiontable).to_vec()
    }

    /// What a frame's position is while the instruction at `offset` runs.
    #[inline]
    pub fn position(self, offset: u32) -> *mut u16 {
        let first: *mut u16 = self.0.trailing(offset_of!(PyCodeObject, co_code_adaptive));
        first.wrapping_add(offset as usize)
    }
}

fn item(tuple: Object, index: u32) -> Object {
    // SAFETY: a code object's constants and names are tuples.
    unsafe { tuple.cast::<PyTupleObject>() }.items()[index as usize]
}

fn text(string: Object) -> String {
    let utf8 = ffi::PyUnicode_AsUTF8(string);
    if utf8.is_null() {
        ffi::PyErr_Clear();
        return char::REPLACEMENT_CHARACTER.into();
    }
    // SAFETY: the string keeps its encoded form, which ends in a zero.
    unsafe { CStr::from_ptr(utf8) }.to_string_lossy().into()
}

pub(crate) fn bytes<'a>(object: Object) -> &'a [u8] {
    let (mut data, mut size) = (std::ptr::dangling(), 0);
    // SAFETY: the call either describes the object's bytes or leaves an empty slice.
    unsafe {
        ffi::PyBytes_AsStringAndSize(object, &mut data, &mut size);
        std::slice::from_raw_parts(data, size)
    }
}

/// Gives code that has no extras just `count` of them. CPython would make one for every tool, and
/// then call each tool's destructor for code that it has never seen.
fn make_extras(code: Code, count: usize) -> Option<()> {
    if code.0.co_extra.get().is_none() {
        let size = offset_of!(CodeExtra, extras) + count * size_of::<*mut c_void>();
        let extra = Ref::<CodeExtra>(NonNull::new(ffi::PyMem_Calloc(1, size).cast())?);
        extra.size.set(count);
        code.0.co_extra.set(Some(extra));
    }
    Some(())
}

/// Room for a `T` in every code object. The `T` is dropped when the code object dies.
pub struct CodeSlot<T> {
    index: GilBound<Cell<usize>>,
    contents: PhantomData<fn() -> T>,
}

impl<T> CodeSlot<T> {
    const UNCLAIMED: usize = usize::MAX;

    /// A slot that is claimed when it is first filled.
    pub const fn unclaimed() -> Self {
        Self { index: GilBound::new(Cell::new(Self::UNCLAIMED)), contents: PhantomData }
    }

    /// What a code object has in the slot. It is good for as long as the code object is.
    #[inline]
    pub fn get<'a>(&self, code: Code) -> Option<&'a T> {
        let index = self.index.get();
        let extra = code.0.co_extra.get().filter(|extra| index < extra.size.get())?;
        let extras: *mut *const T = extra.trailing(offset_of!(CodeExtra, extras));
        // SAFETY: the index is in range, and only `fill` stores there.
        unsafe { extras.add(index).read().as_ref() }
    }

    /// Fills an empty slot, unless CPython has no room.
    pub fn fill<'a>(&self, code: Code, value: T) -> Option<&'a T> {
        extern "C" fn free<T>(extra: *mut c_void) {
            if !extra.is_null() {
                // SAFETY: `fill` boxed it, and CPython frees each extra once.
                drop(unsafe { Box::from_raw(extra.cast::<T>()) });
            }
        }
        if self.index.get() == Self::UNCLAIMED {
            self.index.set(ffi::PyUnstable_Eval_RequestCodeExtraIndex(free::<T>).try_into().ok()?);
        }
        make_extras(code, self.index.get() + 1)?;
        let extra = Box::into_raw(Box::new(value)).cast();
        // SAFETY: the index was claimed with the function that frees this.
        if unsafe { ffi::PyUnstable_Code_SetExtra(code, self.index.get(), extra) } < 0 {
            ffi::PyErr_Clear();
            free::<T>(extra);
        }
        self.get(code)
    }
}
