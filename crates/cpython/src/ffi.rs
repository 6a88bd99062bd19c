//! CPython's functions and variables, typed by what they borrow and hand over.
//!
//! A function is `safe` if it checks its operands' types or takes any object. `Option<Owned>` and
//! a negative int are how they report an exception.

use std::ffi::{c_char, c_int, c_uint, c_ulong, c_void};

use crate::mirror::*;
use crate::{Class, Code, Frame, Object, Owned, Thread};

#[repr(C)]
pub(crate) struct ArenaAllocator {
    pub(crate) context: *mut c_void,
    pub(crate) allocate: extern "C" fn(*mut c_void, usize) -> *mut c_void,
    pub(crate) free: unsafe extern "C" fn(*mut c_void, *mut c_void, usize),
}

/// A `PyType_Slot`.
#[repr(C)]
pub(crate) struct TypeSlot {
    pub(crate) id: c_int,
    pub(crate) function: usize,
}

impl TypeSlot {
    pub(crate) const ITER: c_int = 62;
    pub(crate) const NEXT: c_int = 63;
}

/// A `PyType_Spec`.
#[repr(C)]
pub(crate) struct TypeSpecification {
    pub(crate) name: *const c_char,
    pub(crate) size: c_int,
    pub(crate) item_size: c_int,
    pub(crate) flags: c_uint,
    pub(crate) slots: *mut TypeSlot,
}

/// The bit of an argument count that lets a callee borrow the slot before its arguments.
pub(crate) const SPARE_SLOT: usize = 1 << (usize::BITS - 1);

pub(crate) type PendingCall = extern "C" fn(*mut c_void) -> c_int;

unsafe extern "C" {
    pub(crate) safe static Py_Version: c_ulong;
    pub(crate) safe static _PyRuntime: _PyRuntimeState;
    pub(crate) safe static PyExc_AssertionError: Object;
    pub(crate) safe static PyExc_OverflowError: Object;
    pub(crate) safe static PyExc_AttributeError: Object;
    pub(crate) safe static PyExc_BaseExceptionGroup: Class;
    pub(crate) safe static PyExc_ImportError: Object;
    pub(crate) safe static PyExc_KeyError: Object;
    pub(crate) safe static PyExc_MemoryError: Object;
    pub(crate) safe static PyExc_NameError: Object;
    pub(crate) safe static PyExc_RuntimeError: Object;
    pub(crate) safe static PyExc_StopAsyncIteration: Object;
    pub(crate) safe static PyExc_StopIteration: Object;
    pub(crate) safe static PyExc_SystemError: Object;
    pub(crate) safe static PyExc_TypeError: Object;
    pub(crate) safe static PyExc_ValueError: Object;

    // The runtime.
    pub(crate) safe fn PyInterpreterState_Get() -> Ref<PyInterpreterState>;
    pub(crate) safe fn PyInterpreterState_Main() -> Ref<PyInterpreterState>;
    pub(crate) safe fn PyInterpreterState_ThreadHead(of: Ref<PyInterpreterState>)
    -> Option<Thread>;
    pub(crate) safe fn PyThreadState_Get() -> Thread;
    pub(crate) safe fn PyThreadState_New(interpreter: Ref<PyInterpreterState>) -> Option<Thread>;
    pub(crate) fn PyThreadState_Clear(thread: Thread);
    pub(crate) fn PyThreadState_Delete(thread: Thread);
    pub(crate) safe fn PyThreadState_GetFrame(thread: Thread) -> Option<Owned>;
    pub(crate) safe fn PyThread_get_thread_ident() -> c_ulong;
    pub(crate) safe fn Py_AddPendingCall(function: PendingCall, argument: *mut c_void) -> c_int;
    pub(crate) safe fn Py_GetRecursionLimit() -> c_int;
    #[cfg_attr(not(Py_3_13), link_name = "_Py_IsFinalizing")]
    pub(crate) safe fn Py_IsFinalizing() -> c_int;
    pub(crate) fn _Py_FatalErrorFunc(function: *const c_char, message: *const c_char) -> !;
    pub(crate) fn PyImport_ImportModule(name: *const c_char) -> Option<Owned>;

    // Code and frames.
    pub(crate) safe fn _PyEval_EvalFrameDefault(
        thread: Thread,
        frame: Frame,
        throwing: c_int,
    ) -> Option<Owned>;
    #[cfg(not(Py_3_14))]
    #[cfg_attr(not(Py_3_12), link_name = "_PyEval_RequestCodeExtraIndex")]
    pub(crate) safe fn PyUnstable_Eval_RequestCodeExtraIndex(
        free: extern "C" fn(*mut c_void),
    ) -> isize;
    #[cfg(not(Py_3_14))]
    #[cfg_attr(not(Py_3_12), link_name = "_PyCode_SetExtra")]
    pub(crate) fn PyUnstable_Code_SetExtra(code: Code, index: usize, extra: *mut c_void) -> c_int;
    pub(crate) safe fn PyCode_GetCode(code: Code) -> Option<Owned>;
    pub(crate) safe fn PyCode_Addr2Line(code: Code, byte_offset: c_int) -> c_int;
    pub(crate) safe fn PyFunction_New(code: Code, globals: Object) -> Option<Owned>;

    // Memory.
    pub(crate) fn _PyObject_New(class: Class) -> Option<Owned>;
    pub(crate) fn _Py_Dealloc(object: Object);
    pub(crate) safe fn PyMem_Calloc(count: usize, size: usize) -> *mut c_void;
    pub(crate) fn PyMem_Realloc(block: *mut c_void, size: usize) -> *mut c_void;
    pub(crate) fn PyObject_GetArenaAllocator(allocator: *mut ArenaAllocator);
    pub(crate) fn PyObject_SetArenaAllocator(allocator: &ArenaAllocator);
    pub(crate) safe fn PyGC_IsEnabled() -> c_int;
    pub(crate) safe fn PyObject_GC_IsTracked(object: Object) -> c_int;
    pub(crate) safe fn PyObject_GC_IsFinalized(object: Object) -> c_int;
    pub(crate) fn PyObject_GC_Track(object: Object);
    pub(crate) fn PyObject_GC_UnTrack(object: Object);

    // Exceptions.
    pub(crate) safe fn PyErr_Clear();
    pub(crate) safe fn PyErr_ExceptionMatches(class: Object) -> c_int;
    pub(crate) safe fn PyErr_Fetch(class: &Slot, value: &Slot, traceback: &Slot);
    pub(crate) safe fn PyErr_NormalizeException(class: &Slot, value: &Slot, traceback: &Slot);
    pub(crate) fn PyErr_Restore(
        class: Option<Object>,
        value: Option<Object>,
        traceback: Option<Object>,
    );
    pub(crate) fn PyErr_Format(class: Object, format: *const c_char, ...) -> Option<Owned>;
    pub(crate) fn _PyErr_FormatFromCause(
        class: Object,
        format: *const c_char,
        ...
    ) -> Option<Owned>;
    pub(crate) fn PyErr_SetString(class: Object, message: *const c_char);
    pub(crate) safe fn PyErr_SetObject(class: Object, value: Object);
    pub(crate) safe fn PyErr_GivenExceptionMatches(exception: Object, classes: Object) -> c_int;
    pub(crate) safe fn PyErr_GetHandledException() -> Option<Owned>;
    pub(crate) fn PyErr_SetHandledException(exception: Object);
    pub(crate) fn PyException_GetTraceback(exception: Object) -> Option<Owned>;
    pub(crate) fn PyException_SetTraceback(exception: Object, traceback: Object) -> c_int;
    pub(crate) fn PyException_SetCause(exception: Object, cause: Option<Owned>);
    pub(crate) fn PyTraceBack_Here(frame: Object) -> c_int;

    // Any object.
    pub(crate) safe fn PyObject_ASCII(object: Object) -> Option<Owned>;
    pub(crate) safe fn PyObject_Repr(object: Object) -> Option<Owned>;
    pub(crate) safe fn PyObject_Str(object: Object) -> Option<Owned>;
    pub(crate) safe fn PyObject_Format(object: Object, format: Option<Object>) -> Option<Owned>;
    pub(crate) safe fn PyNumber_Index(object: Object) -> Option<Owned>;
    pub(crate) safe fn PyNumber_AsSsize_t(object: Object, overflow: Option<Object>) -> isize;
    pub(crate) safe fn PyObject_IsTrue(object: Object) -> c_int;
    pub(crate) safe fn PyObject_RichCompare(a: Object, b: Object, test: c_int) -> Option<Owned>;
    pub(crate) safe fn PyObject_GetAttr(owner: Object, name: Object) -> Option<Owned>;
    pub(crate) safe fn PyObject_SetAttr(owner: Object, name: Object, to: Option<Object>) -> c_int;
    pub(crate) safe fn _PyObject_GetMethod(
        owner: Object,
        name: Object,
        found: &mut Option<Owned>,
    ) -> c_int;
    pub(crate) safe fn _PyObject_LookupSpecial(owner: Object, name: Object) -> Option<Owned>;
    pub(crate) safe fn PyObject_GetItem(container: Object, key: Object) -> Option<Owned>;
    pub(crate) safe fn PyObject_SetItem(container: Object, key: Object, value: Object) -> c_int;
    pub(crate) safe fn PyObject_DelItem(container: Object, key: Object) -> c_int;
    pub(crate) safe fn PyObject_GetIter(iterable: Object) -> Option<Owned>;
    pub(crate) safe fn _PyGen_FetchStopIterationValue(value: &mut Option<Owned>) -> c_int;
    pub(crate) safe fn _PyGen_SetStopIterationValue(value: Object) -> c_int;
    pub(crate) safe fn PyIter_Check(object: Object) -> c_int;
    pub(crate) fn PyIter_Next(iterator: Object) -> Option<Owned>;
    pub(crate) safe fn PyIter_Send(
        receiver: Object,
        value: Object,
        reply: &mut Option<Owned>,
    ) -> c_int;
    pub(crate) safe fn PyObject_Size(object: Object) -> isize;
    pub(crate) safe fn PySequence_List(iterable: Object) -> Option<Owned>;
    pub(crate) safe fn PySequence_GetItem(sequence: Object, index: isize) -> Option<Owned>;
    pub(crate) safe fn PyComplex_FromDoubles(real: f64, imaginary: f64) -> Option<Owned>;
    pub(crate) safe fn PyImport_GetModuleDict() -> Object;
    pub(crate) safe fn PyModule_GetDict(module: Ref<PyModuleObject>) -> Object;
    pub(crate) fn PyDict_GetItemString(dict: Object, key: *const c_char) -> Option<Object>;
    pub(crate) fn PyCapsule_GetPointer(capsule: Object, name: *const c_char) -> *const c_void;
    pub(crate) safe fn PyContextVar_Get(
        variable: Object,
        default: Option<Object>,
        value: &mut Option<Owned>,
    ) -> c_int;
    pub(crate) safe fn PySeqIter_New(sequence: Object) -> Option<Owned>;
    pub(crate) safe fn PyContext_New() -> Option<Owned>;
    pub(crate) safe fn PyContext_Enter(context: Object) -> c_int;
    pub(crate) safe fn PyContext_Exit(context: Object) -> c_int;
    pub(crate) safe fn PySequence_Check(object: Object) -> c_int;
    pub(crate) safe fn PySequence_Contains(container: Object, item: Object) -> c_int;
    pub(crate) safe fn PySequence_Tuple(iterable: Object) -> Option<Owned>;
    pub(crate) safe fn PyObject_CallNoArgs(callable: Object) -> Option<Owned>;
    pub(crate) fn PyObject_Call(
        callable: Object,
        positional: Object,
        keywords: Option<Object>,
    ) -> Option<Owned>;
    pub(crate) fn PyObject_Vectorcall(
        callable: Object,
        arguments: *const Object,
        count: usize,
        keywords: Option<Object>,
    ) -> Option<Owned>;
    pub(crate) safe fn _PyType_Lookup(class: Class, name: Object) -> Option<Object>;
    pub(crate) fn _Py_CheckFunctionResult(
        thread: Thread,
        callable: Object,
        result: Option<Owned>,
        place: *const c_char,
    ) -> Option<Owned>;
    pub(crate) fn PyType_FromSpec(specification: &TypeSpecification) -> Option<Owned>;
    pub(crate) safe fn PyType_IsSubtype(class: Class, base: Class) -> c_int;

    // Numbers and strings.
    pub(crate) safe fn PyNumber_Add(a: Object, b: Object) -> Option<Owned>;
    pub(crate) safe fn PyNumber_Subtract(a: Object, b: Object) -> Option<Owned>;
    pub(crate) safe fn PyNumber_Multiply(a: Object, b: Object) -> Option<Owned>;
    pub(crate) safe fn PyNumber_And(a: Object, b: Object) -> Option<Owned>;
    pub(crate) safe fn PyNumber_Or(a: Object, b: Object) -> Option<Owned>;
    pub(crate) safe fn PyNumber_Xor(a: Object, b: Object) -> Option<Owned>;
    pub(crate) safe fn PyNumber_Lshift(a: Object, b: Object) -> Option<Owned>;
    pub(crate) safe fn PyNumber_Rshift(a: Object, b: Object) -> Option<Owned>;
    pub(crate) safe fn PyNumber_Power(a: Object, b: Object, modulus: Object) -> Option<Owned>;
    pub(crate) safe fn PyNumber_InPlacePower(a: Object, b: Object, by: Object) -> Option<Owned>;
    pub(crate) safe fn PyFloat_FromDouble(value: f64) -> Option<Owned>;
    pub(crate) safe fn PyLong_FromLong(value: i64) -> Option<Owned>;
    pub(crate) fn PyBytes_AsStringAndSize(
        bytes: Object,
        data: &mut *const u8,
        size: &mut usize,
    ) -> c_int;
    pub(crate) fn PyUnicode_New(length: usize, highest: u32) -> Option<Owned>;
    pub(crate) safe fn PyUnicode_Contains(text: Object, part: Object) -> c_int;
    pub(crate) safe fn PyUnicode_Find(
        text: Object,
        part: Object,
        start: isize,
        stop: isize,
        direction: c_int,
    ) -> isize;
    pub(crate) safe fn PyUnicode_Tailmatch(
        text: Object,
        part: Object,
        start: isize,
        stop: isize,
        direction: c_int,
    ) -> isize;
    pub(crate) safe fn PyUnicode_Append(left: &mut Option<Owned>, right: Object);
    pub(crate) safe fn PyUnicode_AsUTF8(string: Object) -> *const c_char;
    pub(crate) safe fn PyUnicode_FromOrdinal(character: u32) -> Option<Owned>;
    pub(crate) fn PyUnicode_InternFromString(text: *const c_char) -> Option<Owned>;
    pub(crate) safe fn PyUnicode_GetLength(string: Object) -> isize;
    pub(crate) safe fn PyUnicode_ReadChar(string: Object, index: isize) -> u32;
    pub(crate) fn PyUnicode_Substring(string: Object, start: isize, stop: isize) -> Option<Owned>;
    pub(crate) fn _PyUnicode_Equal(a: Object, b: Object) -> c_int;
    pub(crate) fn _PyUnicode_JoinArray(
        separator: Object,
        items: *const Object,
        count: usize,
    ) -> Option<Owned>;

    // Containers.
    pub(crate) safe fn PyCell_New(value: Option<Object>) -> Option<Owned>;
    pub(crate) safe fn PyMethod_New(function: Object, receiver: Object) -> Option<Owned>;
    pub(crate) safe fn PySlice_New(start: Object, stop: Object, step: Object) -> Option<Owned>;
    pub(crate) safe fn PyTuple_New(length: usize) -> Option<Owned>;
    pub(crate) safe fn PyList_New(length: usize) -> Option<Owned>;
    pub(crate) safe fn PyList_Append(list: Object, item: Object) -> c_int;
    pub(crate) safe fn PyList_AsTuple(list: Object) -> Option<Owned>;
    pub(crate) safe fn PyList_SetSlice(list: Object, from: isize, to: isize, new: Object) -> c_int;
    pub(crate) fn _PyList_Extend(list: Object, iterable: Object) -> Option<Owned>;
    pub(crate) safe fn PySet_New(iterable: Option<Object>) -> Option<Owned>;
    pub(crate) safe fn PySet_Add(set: Object, item: Object) -> c_int;
    pub(crate) safe fn _PySet_Update(set: Object, iterable: Object) -> c_int;
    pub(crate) safe fn PyDict_New() -> Option<Owned>;
    pub(crate) safe fn PyDict_GetItemWithError(dict: Object, key: Object) -> Option<Object>;
    pub(crate) safe fn PyDict_SetItem(dict: Object, key: Object, value: Object) -> c_int;
    pub(crate) safe fn _PyDict_SetItem_KnownHash(
        dict: Object,
        key: Object,
        value: Object,
        hash: isize,
    ) -> c_int;
    pub(crate) safe fn PyDict_Next(
        dict: Object,
        place: &mut isize,
        key: &mut Option<Object>,
        value: &mut Option<Object>,
    ) -> c_int;
    pub(crate) safe fn PyDict_DelItem(dict: Object, key: Object) -> c_int;
    pub(crate) safe fn PyDict_Update(dict: Object, mapping: Object) -> c_int;
    pub(crate) safe fn PyModule_GetDef(module: Ref<PyModuleObject>) -> Option<Ref<PyModuleDef>>;
    pub(crate) safe fn PyModule_GetName(module: Object) -> *const c_char;
}

#[cfg(not(Py_3_12))]
unsafe extern "C" {
    pub(crate) safe static _Py_tracemalloc_config: TraceMallocConfig;
    pub(crate) fn _PyFunction_Vectorcall(
        function: Object,
        arguments: *const Object,
        positional: usize,
        keywords: Option<Object>,
    ) -> Option<Owned>;
    pub(crate) safe fn PyThreadState_EnterTracing(thread: Thread);
    pub(crate) safe fn PyThreadState_LeaveTracing(thread: Thread);
    pub(crate) fn PyGILState_Ensure() -> c_int;
    pub(crate) fn PyGILState_Release(state: c_int);
    pub(crate) safe fn _PyEval_AddPendingCall(
        interpreter: &PyInterpreterState,
        function: PendingCall,
        argument: *mut c_void,
    ) -> c_int;
    pub(crate) safe fn Py_MakePendingCalls() -> c_int;
    pub(crate) safe fn PyMem_RawMalloc(size: usize) -> *mut c_void;
}

#[cfg(py_sys_config = "Py_REF_DEBUG")]
unsafe extern "C" {
    pub(crate) safe static _Py_RefTotal: std::cell::Cell<isize>;
}

#[cfg(not(Py_3_13))]
unsafe extern "C" {
    pub(crate) fn PyThread_acquire_lock(lock: *mut c_void, wait: c_int) -> c_int;
    pub(crate) fn PyThread_release_lock(lock: *mut c_void);
    pub(crate) fn PyEval_SaveThread() -> Thread;
    pub(crate) fn PyEval_RestoreThread(thread: Thread);
    pub(crate) safe fn PyFrame_GetBack(frame: Ref<PyFrameObject>) -> Option<Owned>;
    pub(crate) safe fn PyErr_SetNone(class: Object);
    pub(crate) safe fn PyObject_IsInstance(object: Object, classes: Object) -> c_int;
    pub(crate) safe fn _PyObject_LookupAttr(
        owner: Object,
        name: Object,
        found: &mut Option<Owned>,
    ) -> c_int;
    pub(crate) fn _PyObject_GC_New(class: Class) -> Option<Owned>;
}

#[cfg(not(Py_3_14))]
unsafe extern "C" {
    pub(crate) safe fn _PyObject_FunctionStr(callable: Object) -> Option<Owned>;
}

#[cfg(not(Py_3_15))]
unsafe extern "C" {
    pub(crate) safe fn _PyDict_MergeEx(dict: Object, mapping: Object, on_clash: c_int) -> c_int;
}

#[cfg(Py_3_12)]
unsafe extern "C" {
    pub(crate) safe fn _PyEval_AddPendingCall(
        interpreter: &PyInterpreterState,
        function: PendingCall,
        argument: *mut c_void,
        flags: c_int,
    ) -> c_int;
    pub(crate) fn PySys_GetObject(name: *const c_char) -> Option<Object>;
    pub(crate) fn PyCMethod_New(
        definition: *const MethodDefinition,
        receiver: Option<Object>,
        module: Option<Object>,
        class: Option<Class>,
    ) -> Option<Owned>;
    pub(crate) safe fn PyCode_AddWatcher(watcher: extern "C" fn(c_int, Code) -> c_int) -> c_int;
    pub(crate) safe fn PyCode_ClearWatcher(id: c_int) -> c_int;
    pub(crate) fn PyUnstable_GC_VisitObjects(visit: Visit, argument: *mut c_void);
    pub(crate) safe fn PyErr_GetRaisedException() -> Option<Owned>;
    pub(crate) safe fn PyUnstable_Exc_PrepReraiseStar(
        original: Object,
        raised: Object,
    ) -> Option<Owned>;
}

/// A whole `PyMethodDef`, for a function that takes an array of arguments.
#[cfg(Py_3_12)]
#[repr(C)]
pub(crate) struct MethodDefinition {
    pub(crate) name: *const c_char,
    pub(crate) function: extern "C" fn(*mut c_void, *const Object, usize) -> Option<Owned>,
    pub(crate) flags: c_int,
    pub(crate) doc: *const c_char,
}

#[cfg(all(Py_3_12, not(Py_3_13)))]
unsafe extern "C" {
    pub(crate) safe fn _PyEval_MakePendingCalls(thread: Thread) -> c_int;
    pub(crate) safe fn PyErr_CheckSignals() -> c_int;
}

/// A function that an instruction calls by its number.
#[cfg(Py_3_13)]
#[repr(C)]
pub(crate) struct Intrinsic {
    pub(crate) function: extern "C" fn(Thread, Object) -> Option<Owned>,
    name: *const c_char,
}

#[cfg(Py_3_13)]
unsafe extern "C" {
    pub(crate) safe static _PyIntrinsics_UnaryFunctions: [Intrinsic; ASYNC_WRAP_INTRINSIC + 1];
    pub(crate) safe fn _PyCoro_GetAwaitableIter(value: Object) -> Option<Owned>;
    pub(crate) fn _PyEval_ExceptionGroupMatch(
        #[cfg(Py_3_14)] frame: Frame,
        exception: Object,
        classes: Object,
        taken: &mut Option<Owned>,
        rest: &mut Option<Owned>,
    ) -> c_int;
    pub(crate) safe fn _PyEval_MatchKeys(
        thread: Thread,
        subject: Object,
        keys: Object,
    ) -> Option<Owned>;
    pub(crate) safe fn _PyEval_MatchClass(
        thread: Thread,
        subject: Object,
        class: Object,
        positional: usize,
        keywords: Object,
    ) -> Option<Owned>;
    pub(crate) safe fn PyMutex_Lock(mutex: &std::sync::atomic::AtomicU8);
    pub(crate) fn PyMutex_Unlock(mutex: &std::sync::atomic::AtomicU8);
    pub(crate) safe fn _Py_HandlePending(thread: Thread) -> c_int;
    pub(crate) fn _PyEval_FrameClearAndPop(thread: Thread, frame: Frame);
    pub(crate) safe fn _PySuper_Lookup(
        class: Class,
        receiver: Object,
        name: Object,
        is_unbound: Option<&mut c_int>,
    ) -> Option<Owned>;
    pub(crate) safe fn _PyEval_FormatKwargsError(
        thread: Thread,
        callable: Object,
        mapping: Object,
        #[cfg(Py_3_15)] duplicate: Option<Object>,
    );
}

/// A method of a context manager, and the two ways to say that it is missing.
#[cfg(Py_3_14)]
#[repr(C)]
pub(crate) struct SpecialMethod {
    pub(crate) name: Object,
    pub(crate) complaint: *const c_char,
    pub(crate) suggestion: *const c_char,
}

#[cfg(Py_3_14)]
unsafe extern "C" {
    pub(crate) safe static _Py_SpecialMethods: [SpecialMethod; 4];
    pub(crate) safe fn _PyEval_SpecialMethodCanSuggest(owner: Object, index: c_int) -> c_int;
    pub(crate) safe fn _Py_Check_ArgsIterable(
        thread: Thread,
        callable: Object,
        it: Object,
    ) -> c_int;
    pub(crate) safe fn _PyInterpolation_Build(
        value: Object,
        text: Object,
        conversion: c_int,
        specification: Object,
    ) -> Option<Owned>;
    pub(crate) fn _PyTemplate_Build(strings: Object, interpolations: Object) -> Option<Owned>;
}

#[cfg(all(Py_3_14, not(Py_3_15)))]
unsafe extern "C" {
    pub(crate) fn PyUnicode_FromFormat(format: *const c_char, ...) -> Option<Owned>;
}

#[cfg(Py_3_15)]
unsafe extern "C" {
    pub(crate) safe fn _PyDict_MergeUniq(
        dict: Object,
        from: Object,
        key: &mut Option<Owned>,
    ) -> c_int;
    pub(crate) fn _PyImport_LoadLazyImportTstate(thread: Thread, lazy: Object) -> Option<Owned>;
    pub(crate) fn _PyErr_ChainExceptions1(earlier: Option<Owned>);
    pub(crate) safe fn PyObject_HasAttrWithError(owner: Object, name: Object) -> c_int;
}
