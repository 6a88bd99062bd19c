/* The mirrors of built-in objects. */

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
        FIELD(tp_call, Cell<usize>);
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
        FIELD(co_firstlineno, c_int);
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
