/* The mirrors of frames, and of the state of threads, the interpreter and the runtime. */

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
        FIELD(f_trace, Slot);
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
    AS(switch_microseconds, ceval.gil.interval, AtomicUsize);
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
