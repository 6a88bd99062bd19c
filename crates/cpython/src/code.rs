//! Code objects.

use std::ffi::c_int;
use std::mem::offset_of;

use crate::mirror::{PyCodeObject, PyTupleObject, Ref};
use crate::{Object, Text, allocate, ffi};

const OPTIMIZED: c_int = 0x1;
const VARIABLE_POSITIONAL: c_int = 0x4;
const VARIABLE_KEYWORD: c_int = 0x8;
const GENERATOR: c_int = 0x20;
/// Generators, coroutines and asynchronous generators.
const RESUMABLE: c_int = GENERATOR | 0x80 | 0x200;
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

    /// Whether a call makes a generator that a `for` loop can take.
    pub fn is_generator(self) -> bool {
        self.0.co_flags & GENERATOR != 0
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
        items(self.0.co_consts)[index as usize]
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
        items(self.0.co_names)[index as usize]
    }

    /// The name of each local slot.
    #[inline]
    pub fn local_names<'a>(self) -> &'a [Object] {
        items(self.0.co_localsplusnames)
    }

    /// Its `co_name`.
    pub fn short_name(self) -> Text {
        text(self.0.co_name)
    }

    /// Its `co_qualname`.
    pub fn qualified_name(self) -> Text {
        text(self.0.co_qualname)
    }

    /// Its `co_filename`.
    pub fn file_name(self) -> Text {
        text(self.0.co_filename)
    }

    /// The line on which its definition starts.
    pub fn first_line(self) -> Option<u32> {
        self.0.co_firstlineno.try_into().ok()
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

impl From<Code> for Object {
    fn from(code: Code) -> Self {
        code.0.object()
    }
}

#[inline]
fn items<'a>(tuple: Object) -> &'a [Object] {
    // SAFETY: a code object's constants and names are tuples.
    unsafe { tuple.cast::<PyTupleObject>() }.items()
}

fn text(name: Object) -> Text {
    Text::of(name).unwrap_or_default()
}

pub(crate) fn bytes<'a>(object: Object) -> &'a [u8] {
    let (mut data, mut size) = (std::ptr::dangling(), 0);
    // SAFETY: the call either describes the object's bytes or leaves an empty slice.
    unsafe {
        ffi::PyBytes_AsStringAndSize(object, &mut data, &mut size);
        std::slice::from_raw_parts(data, size)
    }
}
