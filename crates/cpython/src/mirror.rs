//! CPython's structs, as far as their last field of interest, under CPython's own names.
//!
//! [`OFFSETS`] lets the import check compare them with the headers.

use std::cell::Cell;
use std::ffi::{c_char, c_int, c_ulong, c_void};
use std::mem::offset_of;
use std::ops::Deref;
use std::ptr::NonNull;

use crate::{Class, Code, Frame, Object, Owned, Thread};

/// A pointer to a struct that CPython owns.
#[repr(transparent)]
pub(crate) struct Ref<T>(pub(crate) NonNull<T>);

impl<T> Ref<T> {
    /// The array that starts `offset` bytes into the struct and runs past its end.
    #[inline]
    pub(crate) fn trailing<U>(self, offset: usize) -> *mut U {
        self.0.as_ptr().wrapping_byte_add(offset).cast()
    }

    #[inline]
    pub(crate) fn address(self) -> i64 {
        self.0.as_ptr() as i64
    }
}

impl<T> Clone for Ref<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Ref<T> {}

impl<T> PartialEq for Ref<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Deref for Ref<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: the target is alive by the crate's third rule, and what changes is in cells.
        unsafe { self.0.as_ref() }
    }
}

/// A field or an array element that holds a counted reference, or null.
pub(crate) type Slot = Cell<Option<Object>>;
pub(crate) type Visit = extern "C" fn(Object, *mut c_void) -> c_int;
pub(crate) type TraceFunction = extern "C" fn(*mut c_void, Ref<PyFrameObject>, c_int) -> c_int;
/// Fields that are only stepped over.
type Words<const N: usize> = Cell<[usize; N]>;

macro_rules! mirrors {
    ($($name:ident { $($field:ident: $type:ty,)+ })+) => {
        $(#[repr(C)]
        #[allow(non_snake_case, non_camel_case_types)]
        pub(crate) struct $name { $(pub(crate) $field: $type,)+ })+

        /// The offset of every field, by `struct.field`.
        pub(crate) const OFFSETS: &[(&str, usize)] = &[$($(
            (concat!(stringify!($name), ".", stringify!($field)), offset_of!($name, $field)),
        )+)+];
    };
}

mirrors! {
    PyObject {
        ob_refcnt: Cell<isize>,
        ob_type: Cell<Class>,
    }
    PyTypeObject {
        head: Words<3>,
        tp_name: Cell<*const c_char>,
        sizes: Words<2>,
        tp_dealloc: Cell<usize>,
        protocols: Words<8>,
        tp_hash: Cell<Option<extern "C" fn(Object) -> isize>>,
        call_and_str: Words<2>,
        tp_getattro: Cell<usize>,
        tp_setattro: Cell<usize>,
        tp_as_buffer: Words<1>,
        tp_flags: Cell<c_ulong>,
        tp_doc: Words<1>,
        tp_traverse: Cell<Option<extern "C" fn(Object, Visit, *mut c_void) -> c_int>>,
        tp_clear: Words<1>,
        tp_richcompare: Cell<Option<extern "C" fn(Object, Object, c_int) -> Option<Owned>>>,
        tp_weaklistoffset: Cell<isize>,
        tp_iter: Cell<usize>,
        tp_iternext: Cell<Option<extern "C" fn(Object) -> Option<Owned>>>,
        definitions: Words<3>,
        tp_base: Cell<Option<Class>>,
        tp_dict: Words<1>,
        tp_descr_get: Cell<usize>,
        tp_descr_set: Cell<usize>,
        tp_dictoffset: Cell<isize>,
        construction_and_family: Words<10>,
        tp_del: Cell<usize>,
        tp_version_tag: Cell<u32>,
        tp_finalize: Cell<usize>,
    }
    PyHeapTypeObject {
        head: Words<109>,
        ht_cached_keys: Cell<Option<Ref<PyDictKeysObject>>>,
    }
    PyLongObject {
        head: Words<2>,
        ob_size: Cell<isize>,
        ob_digit: Cell<u32>,
    }
    PyFloatObject {
        ob_refcnt: Cell<isize>,
        // The type, or the next float on the free list.
        link: Slot,
        ob_fval: Cell<f64>,
    }
    PyASCIIObject {
        head: Words<2>,
        length: isize,
        hash: Cell<isize>,
    }
    PyListObject {
        head: Words<2>,
        ob_size: Cell<isize>,
        ob_item: Cell<*mut Object>,
        allocated: Cell<isize>,
    }
    PyTupleObject {
        head: Words<2>,
        ob_size: isize,
        ob_item: [Object; 0],
    }
    PyDictObject {
        head: Words<3>,
        ma_version_tag: Cell<u64>,
        ma_keys: Cell<Ref<PyDictKeysObject>>,
        ma_values: Cell<*mut Slot>,
    }
    PyDictKeysObject {
        dk_refcnt: Words<1>,
        dk_log2_size: u8,
        dk_log2_index_bytes: u8,
        dk_kind: u8,
        dk_version: Cell<u32>,
        dk_usable: Cell<isize>,
        dk_nentries: Words<1>,
        dk_indices: [u8; 0],
    }
    PySetObject {
        head: Words<4>,
        mask: Cell<usize>,
        table: Cell<*const SetEntry>,
    }
    SetEntry {
        key: Option<Object>,
        hash: isize,
    }
    PyModuleObject {
        head: Words<2>,
        md_dict: Slot,
        md_def: Option<Ref<PyModuleDef>>,
    }
    PyModuleDef {
        head: Words<5>,
        m_name: *const c_char,
    }
    PyFunctionObject {
        head: Words<2>,
        func_globals: Object,
        func_builtins: Object,
        names: Words<2>,
        func_code: Cell<Code>,
        func_defaults: Slot,
        func_kwdefaults: Slot,
        func_closure: Slot,
        metadata: Words<4>,
        func_annotations: Slot,
    }
    PyMethodObject {
        head: Words<2>,
        im_func: Object,
        im_self: Object,
    }
    PyMethodDef {
        ml_name: *const c_char,
        ml_meth: *const (),
        ml_flags: c_int,
    }
    PyCFunctionObject {
        head: Words<2>,
        m_ml: Ref<PyMethodDef>,
        m_self: Option<Object>,
    }
    PyMethodDescrObject {
        head: Words<2>,
        d_type: Class,
        names: Words<2>,
        d_method: Ref<PyMethodDef>,
    }
    PyMemberDescrObject {
        head: Words<2>,
        d_type: Class,
        names: Words<2>,
        d_member: Ref<PyMemberDef>,
    }
    PyMemberDef {
        name: *const c_char,
        kind: c_int,
        offset: isize,
        flags: c_int,
    }
    PyGenObject {
        head: Words<9>,
        flags: Cell<[u8; 3]>,
        gi_frame_state: Cell<i8>,
    }
    PyCodeObject {
        head: Words<2>,
        ob_size: isize,
        co_consts: Object,
        co_names: Object,
        co_exceptiontable: Object,
        co_flags: c_int,
        warmup: Cell<c_int>,
        co_argcount: u32,
        co_posonlyargcount: u32,
        co_kwonlyargcount: u32,
        co_stacksize: u32,
        co_firstlineno: c_int,
        co_nlocalsplus: u32,
        local_counts: Words<2>,
        co_localsplusnames: Object,
        co_localspluskinds: Object,
        co_filename: Slot,
        co_name: Object,
        co_qualname: Object,
        caches: Words<4>,
        _co_firsttraceable: u32,
        co_extra: Cell<Option<Ref<CodeExtra>>>,
        co_code_adaptive: [u16; 0],
    }
    CodeExtra {
        size: Cell<usize>,
        extras: [*mut c_void; 0],
    }
    _PyInterpreterFrame {
        f_func: Object,
        f_globals: Object,
        f_builtins: Object,
        f_locals: Slot,
        f_code: Code,
        frame_obj: Cell<Option<Ref<PyFrameObject>>>,
        previous: Cell<Option<Frame>>,
        prev_instr: Cell<*mut u16>,
        stacktop: Cell<c_int>,
        is_entry: Cell<bool>,
        owner: Cell<u8>,
        localsplus: [Slot; 0],
    }
    PyFrameObject {
        head: Words<2>,
        f_back: Slot,
        f_frame: Cell<Frame>,
        f_trace: Words<1>,
        f_lineno: Cell<c_int>,
        f_trace_lines: Cell<u8>,
        f_trace_opcodes: Cell<u8>,
        f_fast_as_locals: Cell<u8>,
        _f_frame_data: [usize; 0],
    }
    _PyCFrame {
        use_tracing: Cell<u8>,
        current_frame: Cell<Option<Frame>>,
        previous: Ref<_PyCFrame>,
    }
    _PyStackChunk {
        previous: Cell<Option<Ref<_PyStackChunk>>>,
        size: Cell<usize>,
        top: Cell<usize>,
        data: [usize; 0],
    }
    _Py_AuditHookEntry {
        next: Cell<Option<Ref<_Py_AuditHookEntry>>>,
        hook: extern "C" fn(*const c_char) -> c_int,
        userData: usize,
    }
    PyThreadState {
        prev: Words<1>,
        next: Cell<Option<Thread>>,
        interp: *mut c_void,
        initialization: Words<1>,
        recursion_remaining: Cell<c_int>,
        recursion_limit: Cell<c_int>,
        recursion_headroom: Cell<c_int>,
        tracing: Cell<c_int>,
        tracing_what: Cell<c_int>,
        cframe: Cell<Ref<_PyCFrame>>,
        c_profilefunc: Cell<Option<TraceFunction>>,
        c_tracefunc: Cell<Option<TraceFunction>>,
        c_profileobj: Words<1>,
        c_traceobj: Cell<*mut c_void>,
        curexc_type: Slot,
        exception_and_dict: Words<5>,
        async_exc: Slot,
        thread_id: Cell<c_ulong>,
        bookkeeping: Words<17>,
        datastack_chunk: Cell<Option<Ref<_PyStackChunk>>>,
        datastack_top: Cell<*mut usize>,
        datastack_limit: Cell<*mut usize>,
    }
    SequenceIterator {
        head: Words<2>,
        index: Cell<isize>,
        sequence: Slot,
    }
    Array {
        head: Words<5>,
        descriptor: Ref<ArrayDescriptor>,
    }
    ArrayDescriptor {
        type_code: u8,
    }
}
