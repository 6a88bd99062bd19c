/* Reports where CPython keeps things, as its own internal headers say. Holds no logic. */

#define Py_BUILD_CORE_MODULE
#define NDEBUG
#include <Python.h>
#include <structmember.h>

#include <internal/pycore_dict.h>
#include <internal/pycore_frame.h>
#include <internal/pycore_interp.h>
#include <internal/pycore_moduleobject.h>
#include <internal/pycore_pymem.h>
#include <internal/pycore_runtime.h>

#if defined(Py_REF_DEBUG) || PYLONG_BITS_IN_DIGIT != 30 || SIZEOF_VOID_P != 8
#error "Pelamis needs a 64-bit release build of CPython with 30-bit digits"
#endif

_Static_assert(NPENDINGCALLS == 32, "`places.rs` has the length of this queue");

/* No header declares these. `check.rs` tries them on live objects. */
typedef struct { PyObject_HEAD long index, start, step, length; } RangeIterator;
typedef struct { PyObject_HEAD Py_ssize_t index; PyObject *sequence; } SequenceIterator;
typedef struct { PyObject_VAR_HEAD char *data; Py_ssize_t capacity; void *descriptor; } Array;

/* The fields of `Places` in `places.rs`, in order. */
struct {
    void *interpreter, *eval_breaker, *gil_drop_request, *signals_pending, *calls_to_do;
    void *async_exception_pending, *traces_memory;
    void *pending_lock, *pending_calls, *first_pending, *last_pending;
    void *gil_locked, *gil_interval, *gil_holder, *head_lock, *first_thread, *main_thread;
    void *frame_hook, *audit_hooks, *recursion_limit;
    void *gc_enabled, *gc_collecting, *gc_count, *gc_threshold;
    void *free_floats, *free_float_count, *small_ints;
} pelamis_places;

void pelamis_find_places(void) {
    PyInterpreterState *interpreter = PyInterpreterState_Main();
    pelamis_places = (__typeof__(pelamis_places)){
        .interpreter = interpreter,
        .eval_breaker = &interpreter->ceval.eval_breaker,
        .gil_drop_request = &interpreter->ceval.gil_drop_request,
        .signals_pending = &_PyRuntime.ceval.signals_pending,
        .calls_to_do = &interpreter->ceval.pending.calls_to_do,
        .async_exception_pending = &interpreter->ceval.pending.async_exc,
        .traces_memory = &_Py_tracemalloc_config.tracing,
        .pending_lock = &interpreter->ceval.pending.lock,
        .pending_calls = interpreter->ceval.pending.calls,
        .first_pending = &interpreter->ceval.pending.first,
        .last_pending = &interpreter->ceval.pending.last,
        .gil_locked = &_PyRuntime.ceval.gil.locked,
        .gil_interval = &_PyRuntime.ceval.gil.interval,
        .gil_holder = &_PyRuntime.gilstate.tstate_current,
        .head_lock = &_PyRuntime.interpreters.mutex,
        .first_thread = &interpreter->threads.head,
        .main_thread = &_PyRuntime.main_thread,
        .frame_hook = &interpreter->eval_frame,
        .audit_hooks = &_PyRuntime.audit_hook_head,
        .recursion_limit = &interpreter->ceval.recursion_limit,
        .gc_enabled = &interpreter->gc.enabled,
        .gc_collecting = &interpreter->gc.collecting,
        .gc_count = &interpreter->gc.generations[0].count,
        .gc_threshold = &interpreter->gc.generations[0].threshold,
        .free_floats = &interpreter->float_state.free_list,
        .free_float_count = &interpreter->float_state.numfree,
        .small_ints = _PyRuntime.global_objects.singletons.small_ints,
    };
}

/* Starts far from zero, so that no run of decrements looks like a death. */
static int64_t scratch_count = INT64_C(1) << 62;

#define ENTRY(name, value) report(table, #name, (int64_t)(value))
#define OFFSET(name, type, field) ENTRY(name, offsetof(type, field))
/* A field that `mirror.rs` must have at the same offset. */
#define FIELD(type, field) report(table, #type "." #field, offsetof(type, field))

void pelamis_report_layout(void (*report)(void *, const char *, int64_t), void *table) {
    OFFSET(object_count, PyObject, ob_refcnt);
    OFFSET(object_type, PyObject, ob_type);
    OFFSET(object_size, PyVarObject, ob_size);
    OFFSET(type_version, PyTypeObject, tp_version_tag);
    OFFSET(type_shared_keys, PyHeapTypeObject, ht_cached_keys);
    OFFSET(int_digit, PyLongObject, ob_digit);
    OFFSET(float_value, PyFloatObject, ob_fval);
    OFFSET(str_length, PyASCIIObject, length);
    OFFSET(bytes_data, PyBytesObject, ob_sval);
    OFFSET(bytearray_data, PyByteArrayObject, ob_start);
    OFFSET(array_data, Array, data);
    OFFSET(array_descriptor, Array, descriptor);
    OFFSET(list_items, PyListObject, ob_item);
    OFFSET(list_capacity, PyListObject, allocated);
    OFFSET(tuple_items, PyTupleObject, ob_item);
    OFFSET(dict_length, PyDictObject, ma_used);
    OFFSET(dict_keys, PyDictObject, ma_keys);
    OFFSET(keys_shape, PyDictKeysObject, dk_log2_index_bytes);
    OFFSET(keys_version, PyDictKeysObject, dk_version);
    OFFSET(entry_value, PyDictUnicodeEntry, me_value);
    ENTRY(instance_values, -4 * SIZEOF_VOID_P);
    ENTRY(instance_dict, -3 * SIZEOF_VOID_P);
    ENTRY(values_length, -2);
    OFFSET(module_dict, PyModuleObject, md_dict);
    OFFSET(cell_value, PyCellObject, ob_ref);
    OFFSET(function_closure, PyFunctionObject, func_closure);
    OFFSET(builtin_definition, PyCFunctionObject, m_ml);
    OFFSET(builtin_self, PyCFunctionObject, m_self);
    OFFSET(range_iterator_index, RangeIterator, index);
    OFFSET(range_iterator_start, RangeIterator, start);
    OFFSET(range_iterator_step, RangeIterator, step);
    OFFSET(range_iterator_length, RangeIterator, length);
    OFFSET(iterator_index, SequenceIterator, index);
    OFFSET(iterator_sequence, SequenceIterator, sequence);
    OFFSET(frame_function, _PyInterpreterFrame, f_func);
    OFFSET(frame_globals, _PyInterpreterFrame, f_globals);
    OFFSET(frame_builtins, _PyInterpreterFrame, f_builtins);
    OFFSET(frame_namespace, _PyInterpreterFrame, f_locals);
    OFFSET(frame_object, _PyInterpreterFrame, frame_obj);
    OFFSET(frame_position, _PyInterpreterFrame, prev_instr);
    OFFSET(frame_slots, _PyInterpreterFrame, localsplus);

    ENTRY(eval_breaker, pelamis_places.eval_breaker);
    ENTRY(scratch_count, &scratch_count);
    ENTRY(none, Py_None);
    ENTRY(true_object, Py_True);
    ENTRY(false_object, Py_False);
    ENTRY(type_type, &PyType_Type);
    ENTRY(bool_type, &PyBool_Type);
    ENTRY(int_type, &PyLong_Type);
    ENTRY(float_type, &PyFloat_Type);
    ENTRY(str_type, &PyUnicode_Type);
    ENTRY(bytes_type, &PyBytes_Type);
    ENTRY(bytearray_type, &PyByteArray_Type);
    ENTRY(list_type, &PyList_Type);
    ENTRY(tuple_type, &PyTuple_Type);
    ENTRY(dict_type, &PyDict_Type);
    ENTRY(set_type, &PySet_Type);
    ENTRY(module_type, &PyModule_Type);
    ENTRY(builtin_type, &PyCFunction_Type);
    ENTRY(range_iterator_type, &PyRangeIter_Type);
    ENTRY(list_iterator_type, &PyListIter_Type);
    ENTRY(tuple_iterator_type, &PyTupleIter_Type);

    /* A mirror lists its fields in order, so the last one vouches for those before it. */
    FIELD(PyObject, ob_type);
    FIELD(PyTypeObject, tp_flags);
    FIELD(PyTypeObject, tp_iternext);
    FIELD(PyTypeObject, tp_finalize);
    FIELD(PyHeapTypeObject, ht_cached_keys);
    FIELD(PyLongObject, ob_digit);
    FIELD(PyFloatObject, ob_fval);
    FIELD(PyASCIIObject, hash);
    FIELD(PyListObject, allocated);
    FIELD(PyTupleObject, ob_item);
    FIELD(PyDictObject, ma_values);
    FIELD(PyDictKeysObject, dk_kind);
    FIELD(PyDictKeysObject, dk_indices);
    FIELD(PySetObject, table);
    FIELD(PyModuleObject, md_def);
    FIELD(PyModuleDef, m_name);
    FIELD(PyFunctionObject, func_closure);
    FIELD(PyFunctionObject, func_annotations);
    FIELD(PyMethodObject, im_self);
    FIELD(PyCFunctionObject, m_self);
    FIELD(PyMethodDescrObject, d_method);
    FIELD(PyMemberDescrObject, d_member);
    FIELD(PyMemberDef, flags);
    FIELD(PyGenObject, gi_frame_state);
    FIELD(PyCodeObject, co_nlocalsplus);
    FIELD(PyCodeObject, co_localsplusnames);
    FIELD(PyCodeObject, co_code_adaptive);
    FIELD(_PyInterpreterFrame, owner);
    FIELD(_PyInterpreterFrame, localsplus);
    FIELD(PyFrameObject, f_trace_opcodes);
    FIELD(PyFrameObject, _f_frame_data);
    FIELD(_PyCFrame, previous);
    FIELD(_PyStackChunk, data);
    FIELD(_Py_AuditHookEntry, userData);
    FIELD(PyThreadState, cframe);
    FIELD(PyThreadState, thread_id);
    FIELD(PyThreadState, datastack_limit);
    FIELD(SequenceIterator, sequence);
    FIELD(Array, descriptor);
}
