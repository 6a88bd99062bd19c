/* Prints where CPython keeps things, as its own internal headers say. `build.rs` runs this and
 * makes Rust of it. It holds no logic, and is not part of the extension. */

/* Nothing runs on a free-threaded build, so any layout will do for it. */
#include <pyconfig.h>
#undef Py_GIL_DISABLED

#define Py_BUILD_CORE_MODULE
#define NDEBUG
#include <Python.h>
#include <opcode.h>
#include <structmember.h>

#define SINCE(minor) (PY_MINOR_VERSION >= minor)

#include <internal/pycore_dict.h>
#include <internal/pycore_frame.h>
#include <internal/pycore_interp.h>
#include <internal/pycore_moduleobject.h>
#include <internal/pycore_pymem.h>
#include <internal/pycore_runtime.h>
#if SINCE(13)
#include <internal/pycore_ceval.h>
#include <internal/pycore_intrinsics.h>
#endif
#if SINCE(14)
#include <internal/pycore_audit.h>
#include <internal/pycore_interpframe.h>
#endif

#if PYLONG_BITS_IN_DIGIT != 30 || SIZEOF_VOID_P != 8
#error "Pelamis needs a 64-bit build of CPython with 30-bit digits"
#endif
#if defined(Py_TRACE_REFS) || (defined(Py_REF_DEBUG) && SINCE(12))
#error "Of CPython's debug builds, Pelamis supports only that of 3.11, without --with-trace-refs"
#endif

/* Opens a mirror: a Rust struct with the fields that follow, and padding in between. */
#define MIRROR(type) typedef type Self; puts("struct " #type)
#define ROW(name, path, size, ...) \
    printf("field %s %zu %zu %s\n", #name, offsetof(Self, path), (size_t)(size), #__VA_ARGS__)
#define AS(name, path, ...) ROW(name, path, sizeof(((Self *)0)->path), __VA_ARGS__)
#define FIELD(name, ...) AS(name, name, __VA_ARGS__)
/* An array that runs past the end of its struct. */
#define TAIL(name, element) ROW(name, name, 0, [element; 0])
#define CONSTANT(name, value) printf("const %s %lld\n", #name, (long long)(value))
/* An entry of the optimizer's layout table. */
#define ENTRY(name, value) printf("entry %s %lld\n", #name, (long long)(value))
#define OFFSET(name, type, path) ENTRY(name, offsetof(type, path))

/* Not every version's headers declare these. `check.rs` tries them on live objects. */
#if SINCE(12)
typedef struct { PyObject_HEAD long start, step, length; } RangeIterator;
#else
typedef struct { PyObject_HEAD long index, start, step, length; } RangeIterator;
#endif
typedef struct { PyObject_HEAD PyObject *start, *stop, *step, *length; } Range;
typedef struct { PyObject_HEAD Py_ssize_t index; PyObject *sequence; } SequenceIterator;
typedef struct { PyObject_VAR_HEAD char *data; Py_ssize_t capacity; void *descriptor; } Array;
typedef struct { Py_ssize_t size; void *extras[1]; } CodeExtra;
typedef struct { PyObject_HEAD PyObject *getter; } Property;
typedef struct { PyObject_HEAD PyObject *callable; } Wrapper;
typedef struct {
    PyObject_HEAD PyObject *dict;
    Py_ssize_t length, place;
    PyObject *pair;
    Py_ssize_t left;
} DictIterator;
typedef struct { PyObject_HEAD PyObject *set; Py_ssize_t length; } SetIterator;
typedef struct { PyObject_HEAD Py_ssize_t count; PyObject *iterator, *pair; } Enumerate;
typedef struct { PyObject_HEAD Py_ssize_t size; PyObject *iterators, *tuple; int strict; } Zip;
typedef struct {
    PyObject_VAR_HEAD void *left, *right;
    Py_ssize_t left_index, right_index, state, limit;
} Deque;
typedef setentry SetEntry;

/* The first fields of NumPy 2's objects. `numpy/mod.rs` tries them when NumPy first appears. */
typedef struct {
    PyObject_HEAD char *data;
    int rank;
    Py_ssize_t *shape, *strides;
    PyObject *base;
    void *dtype;
    int flags;
    PyObject *weak_list;
    void *buffer_info;
    PyObject *allocator;
} NdArray;
typedef struct { PyObject_HEAD PyObject *scalar_type; char kind, code, byte_order, unused; int number; } Dtype;
typedef struct { PyObject_HEAD char value[16]; } Scalar;
typedef struct {
    PyObject_HEAD int inputs, outputs, operands, identity;
    void **loops, **data;
    int loop_count, unused;
    const char *name, *types;
} Ufunc;
enum { ARRAY_ALIGNED = 0x100, ARRAY_WRITABLE = 0x400, ARRAY_WRITES_BACK = 0x2000 };
#define ARRAY_WARNS_ON_WRITE (1u << 31)

static void objects(void) {
    {
        MIRROR(PyObject);
#if SINCE(12)
        ROW(ob_refcnt, ob_refcnt, 4, Cell<i32>);
#else
        FIELD(ob_refcnt, Cell<isize>);
#endif
        FIELD(ob_type, Cell<Class>);
    }
    {
        MIRROR(PyTypeObject);
        FIELD(tp_name, Cell<*const c_char>);
        FIELD(tp_basicsize, usize);
        FIELD(tp_dealloc, Cell<usize>);
        FIELD(tp_as_async, Cell<Option<Ref<PyAsyncMethods>>>);
        FIELD(tp_as_number, Cell<Option<Ref<PyNumberMethods>>>);
        FIELD(tp_as_sequence, Cell<Option<Ref<PySequenceMethods>>>);
        FIELD(tp_as_mapping, Cell<Option<Ref<PyMappingMethods>>>);
        FIELD(tp_repr, Cell<Option<Unary>>);
        FIELD(tp_hash, Cell<Option<extern "C" fn(Object) -> isize>>);
        FIELD(tp_getattro, Cell<usize>);
        FIELD(tp_setattro, Cell<usize>);
        FIELD(tp_flags, Cell<c_ulong>);
        FIELD(tp_traverse, Cell<Option<extern "C" fn(Object, Visit, *mut c_void) -> c_int>>);
        FIELD(tp_richcompare, Cell<Option<extern "C" fn(Object, Object, c_int) -> Option<Owned>>>);
        FIELD(tp_weaklistoffset, Cell<isize>);
        FIELD(tp_methods, *const PyMethodDef);
        FIELD(tp_iter, Cell<usize>);
        FIELD(tp_iternext, Cell<Option<Unary>>);
        FIELD(tp_dict, Slot);
        FIELD(tp_bases, Slot);
        FIELD(tp_mro, Slot);
        FIELD(tp_base, Cell<Option<Class>>);
        FIELD(tp_descr_get, Cell<Option<Getter>>);
        FIELD(tp_descr_set, Cell<usize>);
        FIELD(tp_dictoffset, Cell<isize>);
        FIELD(tp_alloc, Option<extern "C" fn(Class, isize) -> Option<Owned>>);
        FIELD(tp_new, Cell<Option<extern "C" fn(Class, Object, Option<Object>) -> Option<Owned>>>);
        FIELD(tp_vectorcall, Cell<usize>);
        FIELD(tp_del, Cell<usize>);
        FIELD(tp_version_tag, Cell<u32>);
        FIELD(tp_finalize, Cell<usize>);
    }
    {
        MIRROR(PyAsyncMethods);
        FIELD(am_await, Cell<Option<Unary>>);
        FIELD(am_aiter, Cell<Option<Unary>>);
        FIELD(am_anext, Cell<Option<Unary>>);
        FIELD(am_send, Cell<Option<Sender>>);
    }
    {
        MIRROR(PyNumberMethods);
        FIELD(nb_bool, Cell<usize>);
    }
    {
        MIRROR(PySequenceMethods);
        FIELD(sq_length, Cell<usize>);
        FIELD(sq_concat, Cell<Option<extern "C" fn(Object, Object) -> Option<Owned>>>);
    }
    {
        MIRROR(PyMappingMethods);
        FIELD(mp_length, Cell<usize>);
        FIELD(mp_subscript, Cell<usize>);
    }
    {
        MIRROR(PyHeapTypeObject);
        FIELD(ht_cached_keys, Cell<Option<Ref<PyDictKeysObject>>>);
        CONSTANT(TYPE_SIZE, sizeof(Self));
    }
    {
        MIRROR(PyLongObject);
#if SINCE(12)
        AS(lv_tag, long_value.lv_tag, Cell<usize>);
        AS(ob_digit, long_value.ob_digit, Cell<u32>);
#else
        AS(ob_size, ob_base.ob_size, Cell<isize>);
        FIELD(ob_digit, Cell<u32>);
#endif
        CONSTANT(NEGATIVE_SMALL_INTS, _PY_NSMALLNEGINTS);
        CONSTANT(SMALL_INTS, _PY_NSMALLNEGINTS + _PY_NSMALLPOSINTS);
    }
    {
        MIRROR(PyFloatObject);
        /* A free float's link to the next takes the place of one of these two. */
        ROW(count, ob_base.ob_refcnt, sizeof(void *), Cell<usize>);
        AS(class, ob_base.ob_type, Cell<usize>);
        FIELD(ob_fval, Cell<f64>);
    }
    {
        MIRROR(PyASCIIObject);
        FIELD(length, isize);
        FIELD(hash, Cell<isize>);
        /* The bit fields. */
        AS(state, state, u32);
        CONSTANT(ASCII_SIZE, sizeof(Self));
        union { Self text; unsigned char bytes[sizeof(Self)]; } ascii = {0};
        ascii.text.state.compact = ascii.text.state.ascii = 1;
        uint32_t ascii_bits = *(uint32_t *)(ascii.bytes + offsetof(Self, state));
        CONSTANT(COMPACT_ASCII, ascii_bits);
        ENTRY(str_ascii_bits, ascii_bits);
    }
    {
        MIRROR(PySliceObject);
        FIELD(start, Object);
        FIELD(stop, Object);
        FIELD(step, Object);
    }
    {
        MIRROR(PyCellObject);
        FIELD(ob_ref, Slot);
    }
    {
        MIRROR(PyModuleObject);
        FIELD(md_dict, Slot);
    }
    {
        MIRROR(PyModuleDef);
        FIELD(m_name, *const c_char);
    }
}

static void containers(void) {
    {
        MIRROR(PyListObject);
        AS(ob_size, ob_base.ob_size, Cell<isize>);
        FIELD(ob_item, Cell<*mut Object>);
        FIELD(allocated, Cell<isize>);
    }
    {
        MIRROR(PyTupleObject);
        AS(ob_size, ob_base.ob_size, isize);
#if SINCE(14)
        FIELD(ob_hash, Cell<isize>);
#endif
        TAIL(ob_item, Object);
    }
    {
        MIRROR(PyDictObject);
#if SINCE(14)
        AS(tag, _ma_watcher_tag, Cell<u64>);
#else
        AS(tag, ma_version_tag, Cell<u64>);
#endif
        FIELD(ma_used, Cell<isize>);
        FIELD(ma_keys, Cell<Ref<PyDictKeysObject>>);
        FIELD(ma_values, Cell<Option<Ref<PyDictValues>>>);
    }
    {
        MIRROR(PyDictKeysObject);
        FIELD(dk_log2_size, u8);
        FIELD(dk_log2_index_bytes, u8);
        FIELD(dk_kind, u8);
        FIELD(dk_version, Cell<u32>);
        FIELD(dk_usable, Cell<isize>);
        FIELD(dk_nentries, Cell<isize>);
        TAIL(dk_indices, u8);
    }
    {
        MIRROR(PyDictValues);
#if SINCE(13)
        FIELD(capacity, u8);
        FIELD(size, Cell<u8>);
        FIELD(embedded, u8);
        FIELD(valid, Cell<u8>);
#endif
        TAIL(values, Slot);
    }
    {
        MIRROR(PySetObject);
        FIELD(used, Cell<isize>);
        FIELD(mask, Cell<usize>);
        FIELD(table, Cell<*const SetEntry>);
    }
    {
        MIRROR(SetEntry);
        FIELD(key, Option<Object>);
        FIELD(hash, isize);
    }
    {
        MIRROR(Range);
        FIELD(start, Cell<Object>);
        FIELD(stop, Cell<Object>);
        FIELD(step, Cell<Object>);
        FIELD(length, Cell<Object>);
    }
    {
        MIRROR(RangeIterator);
#if !SINCE(12)
        FIELD(index, Cell<i64>);
#endif
        FIELD(start, Cell<i64>);
        FIELD(step, Cell<i64>);
        FIELD(length, Cell<i64>);
    }
    {
        MIRROR(SequenceIterator);
        FIELD(index, Cell<isize>);
        FIELD(sequence, Slot);
    }
    {
        MIRROR(DictIterator);
        FIELD(dict, Slot);
        FIELD(length, Cell<isize>);
        FIELD(place, Cell<isize>);
        FIELD(pair, Slot);
        FIELD(left, Cell<isize>);
    }
    {
        MIRROR(SetIterator);
        FIELD(set, Slot);
    }
    {
        MIRROR(Enumerate);
        FIELD(count, Cell<isize>);
        FIELD(iterator, Object);
        FIELD(pair, Object);
    }
    {
        MIRROR(Zip);
        FIELD(iterators, Object);
        FIELD(tuple, Object);
        FIELD(strict, c_int);
    }
    {
        MIRROR(Deque);
        AS(ob_size, ob_base.ob_size, Cell<isize>);
        FIELD(limit, Cell<isize>);
    }
    {
        MIRROR(Array);
        FIELD(descriptor, i64);
    }
    {
        MIRROR(PyMemoryViewObject);
        FIELD(mbuf, Ref<_PyManagedBufferObject>);
        FIELD(flags, Cell<c_int>);
        AS(format, view.format, *const c_char);
        AS(rank, view.ndim, c_int);
    }
    {
        MIRROR(_PyManagedBufferObject);
        FIELD(flags, Cell<c_int>);
    }
    {
        MIRROR(PyComplexObject);
        FIELD(cval, [f64; 2]);
    }
    CONSTANT(VIEW_RELEASED, _Py_MEMORYVIEW_RELEASED);
    CONSTANT(VIEW_CONTIGUOUS, _Py_MEMORYVIEW_C);
    CONSTANT(BUFFER_RELEASED, _Py_MANAGED_BUFFER_RELEASED);
    {
        MIRROR(NdArray);
        FIELD(data, Cell<*mut u8>);
        FIELD(rank, Cell<c_int>);
        FIELD(shape, Cell<*const isize>);
        FIELD(strides, Cell<*const isize>);
        FIELD(base, Slot);
        FIELD(dtype, Cell<Ref<Dtype>>);
        FIELD(flags, Cell<c_int>);
        FIELD(allocator, Slot);
    }
    {
        MIRROR(Dtype);
        FIELD(scalar_type, Class);
        FIELD(byte_order, u8);
        FIELD(number, c_int);
    }
    {
        MIRROR(Scalar);
        TAIL(value, u8);
    }
    {
        MIRROR(Ufunc);
        FIELD(inputs, c_int);
        FIELD(outputs, c_int);
        FIELD(loops, *const usize);
        FIELD(data, *const usize);
        FIELD(loop_count, c_int);
        FIELD(name, *const c_char);
        FIELD(types, *const u8);
    }
    CONSTANT(ARRAY_ALIGNED, ARRAY_ALIGNED);
    CONSTANT(ARRAY_WRITABLE, ARRAY_WRITABLE);
    CONSTANT(ARRAY_WRITES_BACK, ARRAY_WRITES_BACK);
}

static void callables(void) {
    {
        MIRROR(PyFunctionObject);
        FIELD(func_globals, Object);
        FIELD(func_builtins, Object);
        FIELD(func_code, Cell<Code>);
        FIELD(func_defaults, Slot);
        FIELD(func_kwdefaults, Slot);
        FIELD(func_closure, Slot);
        FIELD(func_annotations, Slot);
#if SINCE(12)
        FIELD(vectorcall, Cell<usize>);
        FIELD(func_version, Cell<u32>);
#endif
#if SINCE(14)
        FIELD(func_annotate, Slot);
#endif
        CONSTANT(FUNCTION_SIZE, sizeof(Self));
    }
    {
        MIRROR(Property);
        FIELD(getter, Slot);
    }
    {
        MIRROR(Wrapper);
        FIELD(callable, Slot);
    }
    {
        MIRROR(PyMethodObject);
        FIELD(im_func, Object);
        FIELD(im_self, Object);
    }
    {
        MIRROR(PyMethodDef);
        FIELD(ml_name, *const c_char);
        FIELD(ml_meth, *const ());
        FIELD(ml_flags, c_int);
        CONSTANT(METHOD_DEFINITION_SIZE, sizeof(Self));
    }
    {
        MIRROR(PyCFunctionObject);
        FIELD(m_ml, Ref<PyMethodDef>);
        FIELD(m_self, Option<Object>);
#if SINCE(12)
        FIELD(vectorcall, Cell<usize>);
#endif
    }
    {
        MIRROR(PyMethodDescrObject);
        AS(d_type, d_common.d_type, Class);
        FIELD(d_method, Ref<PyMethodDef>);
    }
    {
        MIRROR(PyMemberDescrObject);
        AS(d_type, d_common.d_type, Class);
        FIELD(d_member, Ref<PyMemberDef>);
    }
    {
        MIRROR(PyMemberDef);
        AS(kind, type, c_int);
        FIELD(offset, isize);
        FIELD(flags, c_int);
    }
    {
        MIRROR(PyGenObject);
        FIELD(gi_frame_state, Cell<i8>);
        FIELD(gi_exc_state, _PyErr_StackItem);
        CONSTANT(GENERATOR_CREATED, (uint8_t)FRAME_CREATED);
        CONSTANT(GENERATOR_EXECUTING, FRAME_EXECUTING);
        CONSTANT(GENERATOR_FRAME, offsetof(Self, gi_iframe));
        CONSTANT(GENERATOR_SUSPENDED, (uint8_t)FRAME_SUSPENDED);
        CONSTANT(GENERATOR_CLEARED, FRAME_CLEARED);
#if !SINCE(12)
        CONSTANT(GENERATOR_COMPLETED, FRAME_COMPLETED);
#endif
#if SINCE(13)
        CONSTANT(ASYNC_WRAP_INTRINSIC, INTRINSIC_ASYNC_GEN_WRAP);
#endif
    }
    {
        MIRROR(PyCodeObject);
        AS(ob_size, ob_base.ob_size, isize);
        FIELD(co_consts, Object);
        FIELD(co_names, Object);
        FIELD(co_exceptiontable, Object);
        FIELD(co_flags, c_int);
        FIELD(co_argcount, u32);
        FIELD(co_posonlyargcount, u32);
        FIELD(co_kwonlyargcount, u32);
        FIELD(co_stacksize, u32);
        FIELD(co_nlocalsplus, u32);
        FIELD(co_localsplusnames, Object);
        FIELD(co_name, Object);
        FIELD(co_filename, Object);
        FIELD(co_qualname, Object);
        FIELD(_co_firsttraceable, u32);
        FIELD(co_extra, Cell<Option<Ref<CodeExtra>>>);
        FIELD(co_localspluskinds, Object);
        CONSTANT(CELL_KIND, CO_FAST_CELL);
        CONSTANT(FREE_KIND, CO_FAST_FREE);
#if SINCE(12)
        FIELD(co_version, Cell<u32>);
        FIELD(_co_monitoring, Cell<Option<Ref<_PyCoMonitoringData>>>);
#endif
        TAIL(co_code_adaptive, u16);
    }
    {
        MIRROR(CodeExtra);
        FIELD(size, Cell<usize>);
        TAIL(extras, *mut c_void);
    }
}

static void frames(void) {
    {
        MIRROR(_PyInterpreterFrame);
#if SINCE(13)
        AS(code, f_executable, Cell<StackRef>);
        AS(position, instr_ptr, Cell<*mut u16>);
#else
        AS(code, f_code, Cell<StackRef>);
        AS(position, prev_instr, Cell<*mut u16>);
#endif
#if SINCE(12)
        AS(function, f_funcobj, Cell<StackRef>);
#else
        AS(function, f_func, Cell<StackRef>);
#endif
#if SINCE(14)
        FIELD(stackpointer, Cell<*const Cell<StackRef>>);
#else
        FIELD(stacktop, Cell<c_int>);
#endif
        FIELD(f_globals, Cell<Object>);
        FIELD(f_builtins, Cell<Object>);
        FIELD(f_locals, Slot);
        FIELD(frame_obj, Cell<Option<Ref<PyFrameObject>>>);
        FIELD(previous, Cell<Option<Frame>>);
        FIELD(owner, Cell<u8>);
        TAIL(localsplus, Cell<StackRef>);
        CONSTANT(OWNED_BY_FRAME_OBJECT, FRAME_OWNED_BY_FRAME_OBJECT);
    }
    {
        MIRROR(PyFrameObject);
        FIELD(f_back, Slot);
        FIELD(f_frame, Cell<Frame>);
        FIELD(f_lineno, Cell<c_int>);
        FIELD(f_trace_lines, Cell<u8>);
        FIELD(f_trace_opcodes, Cell<u8>);
        TAIL(_f_frame_data, usize);
    }
    {
        MIRROR(_PyStackChunk);
        FIELD(previous, Cell<Option<Ref<_PyStackChunk>>>);
        FIELD(size, Cell<usize>);
        FIELD(top, Cell<usize>);
        TAIL(data, usize);
    }
#if !SINCE(13)
    {
        MIRROR(_PyCFrame);
#if !SINCE(12)
        FIELD(use_tracing, Cell<u8>);
#endif
        FIELD(current_frame, Cell<Option<Frame>>);
    }
#endif
    {
        MIRROR(_PyErr_StackItem);
        FIELD(exc_value, Slot);
        FIELD(previous_item, Cell<Option<Ref<_PyErr_StackItem>>>);
    }
    {
        MIRROR(PyThreadState);
        FIELD(next, Cell<Option<Thread>>);
        FIELD(interp, Ref<PyInterpreterState>);
        FIELD(tracing, Cell<c_int>);
        FIELD(c_tracefunc, Cell<Option<TraceFunction>>);
        FIELD(c_traceobj, Cell<*mut c_void>);
        FIELD(exc_info, Cell<Ref<_PyErr_StackItem>>);
        FIELD(async_exc, Slot);
        FIELD(thread_id, Cell<c_ulong>);
        FIELD(native_thread_id, Cell<c_ulong>);
        FIELD(datastack_chunk, Cell<Option<Ref<_PyStackChunk>>>);
        FIELD(datastack_top, Cell<*mut usize>);
        FIELD(datastack_limit, Cell<*mut usize>);
#if SINCE(12)
        AS(recursion_remaining, py_recursion_remaining, Cell<c_int>);
        AS(recursion_limit, py_recursion_limit, Cell<c_int>);
        AS(exception, current_exception, Slot);
        FIELD(what_event, Cell<c_int>);
#else
        FIELD(recursion_remaining, Cell<c_int>);
        FIELD(recursion_limit, Cell<c_int>);
        AS(exception, curexc_type, Slot);
        FIELD(tracing_what, Cell<c_int>);
        FIELD(c_profilefunc, Cell<Option<TraceFunction>>);
#endif
#if SINCE(12) && !SINCE(14)
        FIELD(c_recursion_remaining, Cell<c_int>);
#endif
#if SINCE(13)
        FIELD(eval_breaker, AtomicUsize);
        FIELD(current_frame, Cell<Option<Frame>>);
#else
        FIELD(cframe, Cell<Ref<_PyCFrame>>);
#endif
#if SINCE(15)
        FIELD(base_frame, Option<Frame>);
        FIELD(last_profiled_frame, Cell<Option<Frame>>);
#endif
    }
}

#define GIL(path) \
    AS(gil_locked, path.locked, AtomicI32); \
    AS(gil_holder, path.last_holder, AtomicUsize)

static void interpreter(void) {
    MIRROR(PyInterpreterState);
    AS(first_thread, threads.head, Cell<Option<Thread>>);
    AS(recursion_limit, ceval.recursion_limit, Cell<c_int>);
    AS(gc_enabled, gc.enabled, Cell<c_int>);
    FIELD(eval_frame, Cell<usize>);
    FIELD(audit_hooks, Slot);
#if SINCE(12)
    AS(importlib, imports.importlib, Slot);
#else
    FIELD(importlib, Slot);
#endif
    /* The last field. If it is in its place, so are those before it. */
#if SINCE(13)
    AS(initial_thread_interp, _initial_thread.base.interp, Cell<usize>);
#else
    AS(initial_thread_interp, _initial_thread.interp, Cell<usize>);
    AS(eval_breaker, ceval.eval_breaker, AtomicI32);
    AS(gil_drop_request, ceval.gil_drop_request, AtomicI32);
    AS(calls_to_do, ceval.pending.calls_to_do, AtomicI32);
    AS(async_exception_pending, ceval.pending.async_exc, AtomicI32);
#endif
#if SINCE(12)
    GIL(_gil);
    AS(next_keys_version, dict_state.next_keys_version, Cell<u32>);
    FIELD(monitors, Tools<GLOBAL_EVENTS>);
    FIELD(active_func_watchers, Cell<u8>);
    FIELD(monitoring_tool_names, [Slot; 8]);
    FIELD(monitoring_callables, [[Slot; EVENTS]; TOOL_COUNT]);
    CONSTANT(EVENTS, _PY_MONITORING_EVENTS);
    CONSTANT(GLOBAL_EVENTS, sizeof(_Py_GlobalMonitors));
#else
    AS(pending_lock, ceval.pending.lock, Cell<*mut c_void>);
    AS(pending_calls, ceval.pending.calls, [[Cell<usize>; 2]; 32]);
    AS(first_pending, ceval.pending.first, Cell<c_int>);
    AS(last_pending, ceval.pending.last, Cell<c_int>);
    AS(gc_collecting, gc.collecting, Cell<c_int>);
    AS(gc_count, gc.generations[0].count, Cell<c_int>);
    AS(gc_threshold, gc.generations[0].threshold, Cell<c_int>);
    AS(gc_freed_young, gc.generation_stats[0].collected, Cell<isize>);
    AS(gc_freed_middle, gc.generation_stats[1].collected, Cell<isize>);
    AS(gc_freed_old, gc.generation_stats[2].collected, Cell<isize>);
#endif
#if SINCE(12) && !SINCE(13)
    AS(gc_scheduled, ceval.gc_scheduled, AtomicI32);
#endif
#if SINCE(14)
    FIELD(common_consts, [Object; COMMON_CONSTANTS]);
    CONSTANT(COMMON_CONSTANTS, NUM_COMMON_CONSTANTS);
    AS(free_floats, object_state.freelists.floats.freelist, Cell<Option<Ref<PyFloatObject>>>);
    AS(free_float_count, object_state.freelists.floats.size, Cell<isize>);
#elif SINCE(13)
    AS(free_floats, object_state.freelists.floats.items, Cell<Option<Ref<PyFloatObject>>>);
    AS(free_float_count, object_state.freelists.floats.numfree, Cell<c_int>);
#else
    AS(free_floats, float_state.free_list, Cell<Option<Ref<PyFloatObject>>>);
    AS(free_float_count, float_state.numfree, Cell<c_int>);
#endif
}

static void runtime(void) {
    MIRROR(_PyRuntimeState);
    AS(main_interpreter, interpreters.main, Cell<usize>);
#if SINCE(13)
    AS(head_lock, interpreters.mutex, AtomicU8);
    CONSTANT(ASYNC_EXCEPTION_BIT, _PY_ASYNC_EXCEPTION_BIT);
#else
    AS(head_lock, interpreters.mutex, Cell<*mut c_void>);
    AS(signals_pending, ceval.signals_pending, AtomicI32);
    FIELD(main_thread, Cell<c_ulong>);
#endif
#if SINCE(12)
    AS(audit_hook_head, audit_hooks.head, Cell<Option<Ref<_Py_AuditHookEntry>>>);
    AS(traces_memory, tracemalloc.config.tracing, Cell<c_int>);
    AS(traced_frames, tracemalloc.config.max_nframe, Cell<c_int>);
#else
    GIL(ceval.gil);
    FIELD(audit_hook_head, Cell<Option<Ref<_Py_AuditHookEntry>>>);
#endif
#if SINCE(12) && !SINCE(13)
    AS(main_calls_to_do, ceval.pending_mainthread.calls_to_do, AtomicI32);
#endif
}

static void events(void) {
#if SINCE(12)
    MIRROR(_PyCoMonitoringData);
#if SINCE(13)
    size_t events = sizeof(_Py_LocalMonitors);
#else
    /* 3.12 has room for more events than a code object can have, and leaves garbage there. */
    size_t events = _PY_MONITORING_LOCAL_EVENTS;
#endif
    ROW(local_monitors, local_monitors, events, Tools<LOCAL_EVENTS>);
    ROW(active_monitors, active_monitors, events, Tools<LOCAL_EVENTS>);
    FIELD(per_instruction_tools, Cell<*mut u8>);
    CONSTANT(LOCAL_EVENTS, events);
    CONSTANT(START_EVENT, PY_MONITORING_EVENT_PY_START);
    CONSTANT(RESUME_EVENT, PY_MONITORING_EVENT_PY_RESUME);
    CONSTANT(INSTRUCTION_EVENT, PY_MONITORING_EVENT_INSTRUCTION);
    CONSTANT(JUMP_EVENT, PY_MONITORING_EVENT_JUMP);
    CONSTANT(LINE_EVENT, PY_MONITORING_EVENT_LINE);
    CONSTANT(RAISE_EVENT, PY_MONITORING_EVENT_RAISE);
    CONSTANT(HANDLED_EVENT, PY_MONITORING_EVENT_EXCEPTION_HANDLED);
    CONSTANT(TOOL_COUNT, PY_MONITORING_TOOL_IDS);
    CONSTANT(LEGACY_LINE, PyTrace_LINE);
    CONSTANT(LEGACY_TRACER, PY_MONITORING_SYS_TRACE_ID);
    CONSTANT(LINE_OPCODE, INSTRUMENTED_LINE);
    CONSTANT(RETURN_OPCODE, RETURN_VALUE);
    CONSTANT(YIELD_OPCODE, YIELD_VALUE);
    CONSTANT(PREFIX_OPCODE, EXTENDED_ARG);
#if SINCE(15)
    CONSTANT(SPECIAL_OPCODE, LOAD_SPECIAL);
#endif
#else
    CONSTANT(CALL_OPCODE, CALL);
    CONSTANT(SEND_OPCODE, SEND);
#endif
}

static void auditing(void) {
    MIRROR(_Py_AuditHookEntry);
    FIELD(next, Cell<Option<Ref<_Py_AuditHookEntry>>>);
    AS(hook, hookCFunction, extern "C" fn(*const c_char) -> c_int);
    FIELD(userData, usize);
}

static void memory_tracing(void) {
#if !SINCE(12)
    typedef struct _PyTraceMalloc_Config TraceMallocConfig;
    MIRROR(TraceMallocConfig);
    AS(traces_memory, tracing, Cell<c_int>);
    AS(traced_frames, max_nframe, Cell<c_int>);
#endif
}

/* `Layout` in the optimizer says what each entry means. `check.rs` adds the addresses. */
static void table(void) {
    OFFSET(object_count, PyObject, ob_refcnt);
    OFFSET(object_type, PyObject, ob_type);
    OFFSET(object_size, PyVarObject, ob_size);
    OFFSET(type_version, PyTypeObject, tp_version_tag);
    OFFSET(type_flags, PyTypeObject, tp_flags);
    OFFSET(type_descriptor_get, PyTypeObject, tp_descr_get);
    ENTRY(list_flag, Py_TPFLAGS_LIST_SUBCLASS);
    ENTRY(mapping_flag, Py_TPFLAGS_MAPPING);
    ENTRY(sequence_flag, Py_TPFLAGS_SEQUENCE);
    OFFSET(type_shared_keys, PyHeapTypeObject, ht_cached_keys);
    OFFSET(float_value, PyFloatObject, ob_fval);
    OFFSET(str_length, PyASCIIObject, length);
    OFFSET(str_state, PyASCIIObject, state);
    ENTRY(str_ascii_data, sizeof(PyASCIIObject));
    OFFSET(set_length, PySetObject, used);
    OFFSET(bytes_data, PyBytesObject, ob_sval);
    OFFSET(bytearray_data, PyByteArrayObject, ob_start);
    OFFSET(array_data, Array, data);
    OFFSET(array_descriptor, Array, descriptor);
    OFFSET(complex_value, PyComplexObject, cval);
    OFFSET(view_data, PyMemoryViewObject, view.buf);
    OFFSET(view_flags, PyMemoryViewObject, flags);
    OFFSET(view_format, PyMemoryViewObject, view.format);
    OFFSET(view_is_read_only, PyMemoryViewObject, view.readonly);
    OFFSET(view_rank, PyMemoryViewObject, view.ndim);
    OFFSET(view_shape, PyMemoryViewObject, view.shape);
    OFFSET(view_buffer, PyMemoryViewObject, mbuf);
    OFFSET(buffer_flags, _PyManagedBufferObject, flags);
    ENTRY(view_released_flag, _Py_MEMORYVIEW_RELEASED);
    ENTRY(view_contiguous_flag, _Py_MEMORYVIEW_C);
    ENTRY(buffer_released_flag, _Py_MANAGED_BUFFER_RELEASED);
    OFFSET(ndarray_data, NdArray, data);
    OFFSET(ndarray_rank, NdArray, rank);
    OFFSET(ndarray_shape, NdArray, shape);
    OFFSET(ndarray_strides, NdArray, strides);
    OFFSET(ndarray_dtype, NdArray, dtype);
    OFFSET(ndarray_flags, NdArray, flags);
    OFFSET(ndarray_weak_list, NdArray, weak_list);
    ENTRY(ndarray_aligned_flag, ARRAY_ALIGNED);
    ENTRY(ndarray_writable_flag, ARRAY_WRITABLE);
    ENTRY(ndarray_warning_flag, ARRAY_WARNS_ON_WRITE);
    OFFSET(dtype_byte_order, Dtype, byte_order);
    OFFSET(dtype_number, Dtype, number);
    OFFSET(scalar_value, Scalar, value);
    OFFSET(enumerate_count, Enumerate, count);
    OFFSET(enumerate_iterator, Enumerate, iterator);
    OFFSET(zip_size, Zip, size);
    OFFSET(zip_iterators, Zip, iterators);
    OFFSET(zip_is_strict, Zip, strict);
#if SINCE(14)
    ENTRY(mixes_real_with_complex, 1);
#endif
    OFFSET(list_items, PyListObject, ob_item);
    OFFSET(list_capacity, PyListObject, allocated);
    OFFSET(tuple_items, PyTupleObject, ob_item);
    OFFSET(dict_length, PyDictObject, ma_used);
    OFFSET(dict_keys, PyDictObject, ma_keys);
    OFFSET(keys_shape, PyDictKeysObject, dk_log2_index_bytes);
    OFFSET(keys_version, PyDictKeysObject, dk_version);
    OFFSET(entry_value, PyDictUnicodeEntry, me_value);
    ENTRY(instance_values, (SINCE(12) ? -3 : -4) * SIZEOF_VOID_P);
    ENTRY(instance_dict, -3 * SIZEOF_VOID_P);
    OFFSET(values_first, PyDictValues, values);
    OFFSET(module_dict, PyModuleObject, md_dict);
    OFFSET(cell_value, PyCellObject, ob_ref);
    OFFSET(function_closure, PyFunctionObject, func_closure);
    OFFSET(function_code, PyFunctionObject, func_code);
    OFFSET(function_globals, PyFunctionObject, func_globals);
    OFFSET(function_builtins, PyFunctionObject, func_builtins);
    OFFSET(function_defaults, PyFunctionObject, func_defaults);
    OFFSET(method_function, PyMethodObject, im_func);
    OFFSET(method_self, PyMethodObject, im_self);
    OFFSET(method_weak_list, PyMethodObject, im_weakreflist);
    OFFSET(wrapper_callable, Wrapper, callable);
    ENTRY(lowest_small_int, -_PY_NSMALLNEGINTS);
    ENTRY(highest_small_int, _PY_NSMALLPOSINTS - 1);
    ENTRY(int_size, sizeof(PyLongObject));
    OFFSET(property_getter, Property, getter);
    OFFSET(builtin_definition, PyCFunctionObject, m_ml);
    OFFSET(builtin_self, PyCFunctionObject, m_self);
    OFFSET(range_iterator_start, RangeIterator, start);
    OFFSET(range_iterator_step, RangeIterator, step);
    OFFSET(range_iterator_length, RangeIterator, length);
    OFFSET(iterator_index, SequenceIterator, index);
    OFFSET(iterator_sequence, SequenceIterator, sequence);
    OFFSET(frame_globals, _PyInterpreterFrame, f_globals);
    OFFSET(frame_builtins, _PyInterpreterFrame, f_builtins);
    OFFSET(frame_namespace, _PyInterpreterFrame, f_locals);
    OFFSET(frame_object, _PyInterpreterFrame, frame_obj);
    OFFSET(frame_slots, _PyInterpreterFrame, localsplus);
#if SINCE(12)
    ENTRY(has_immortals, 1);
    OFFSET(function_call, PyFunctionObject, vectorcall);
    OFFSET(int_tag, PyLongObject, long_value.lv_tag);
    OFFSET(int_digit, PyLongObject, long_value.ob_digit);
    ENTRY(dict_watchers, offsetof(PyDictObject, ma_used) + sizeof(Py_ssize_t));
    OFFSET(frame_function, _PyInterpreterFrame, f_funcobj);
#else
    OFFSET(int_digit, PyLongObject, ob_digit);
    OFFSET(range_iterator_index, RangeIterator, index);
    OFFSET(frame_function, _PyInterpreterFrame, f_func);
#endif
#if SINCE(13)
    ENTRY(null_above_callable, 1);
    OFFSET(values_length, PyDictValues, size);
    OFFSET(values_capacity, PyDictValues, capacity);
    OFFSET(values_valid, PyDictValues, valid);
    OFFSET(frame_position, _PyInterpreterFrame, instr_ptr);
#else
    ENTRY(values_length, -2);
    OFFSET(frame_position, _PyInterpreterFrame, prev_instr);
#endif
#if !SINCE(12)
    ENTRY(releases_receiver_last, 1);
#endif
#if SINCE(15)
    ENTRY(releases_right_first, 1);
    ENTRY(rewound_iterators_hold, 1);
#endif
#if SINCE(14) && !SINCE(15)
    ENTRY(releases_displaced_last, 1);
#endif
#if SINCE(14)
    ENTRY(releases_top_first, 1);
    ENTRY(empty_slot, PyStackRef_NULL.bits);
#else
    ENTRY(empty_slot, 0);
#endif
}

int main(void) {
    objects();
    containers();
    callables();
    frames();
    interpreter();
    runtime();
    events();
    auditing();
    memory_tracing();
    table();
}
