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
