//! The layout table, and the check at import that it describes the running interpreter.
//!
//! The table and the mirrors come from the headers that Pelamis was built against. Patch releases
//! have moved fields, so they are compared with what CPython's own functions and types say.

use std::cell::Cell;
use std::collections::HashMap;
use std::mem::offset_of;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

use crate::mirror::*;
#[cfg(Py_3_12)]
use crate::operations::call;
use crate::operations::call_with;
use crate::state::{self, gil, interpreter, runtime, tracemalloc};
use crate::{Class, Object, Thread, VERSION, allocate, ffi, free, quiet};

/// Offsets and addresses by name.
pub type Table = HashMap<&'static str, i64>;

type Verdict = Result<(), &'static str>;

/// Whether the caller runs in the main interpreter. Needs no layout.
pub fn is_main_interpreter() -> bool {
    ffi::PyInterpreterState_Get() == ffi::PyInterpreterState_Main()
}

/// The layout table, or the name of something that is not where it says.
pub fn layout() -> Result<&'static Table, &'static str> {
    static CHECKED: OnceLock<Result<Table, &str>> = OnceLock::new();
    let checked = CHECKED.get_or_init(|| {
        let [.., major, minor, _, _] = ffi::Py_Version.to_be_bytes();
        require((major, minor) == VERSION, "the version")?;
        require(!cfg!(Py_GIL_DISABLED), "the GIL")?;
        let lowest = ffi::PyLong_FromLong(-(NEGATIVE_SMALL_INTS as i64));
        state::locate(lowest.and_then(|it| it.exactly()).ok_or("the small ints")?);
        check_sizes()?;
        check_runtime()?;
        check_thread(Thread::current())?;
        #[cfg(Py_3_12)]
        require(call::learn_plain_call(), "a function's call")?;
        let table = TABLE.iter().copied().chain(addresses()).collect();
        check_objects(&table)?;
        Ok(table)
    });
    checked.as_ref().map_err(|&what| what)
}

fn addresses() -> impl Iterator<Item = (&'static str, i64)> {
    let objects = [
        ("none", Object::none()),
        ("not_implemented", Object::not_implemented()),
        ("true_object", Object::true_object()),
        ("false_object", Object::false_object()),
    ];
    let classes = [
        ("type_type", Class::type_()),
        ("bool_type", Class::bool()),
        ("int_type", Class::int()),
        ("float_type", Class::float()),
        ("str_type", Class::str()),
        ("bytes_type", Class::bytes()),
        ("bytearray_type", Class::bytearray()),
        ("list_type", Class::list()),
        ("tuple_type", Class::tuple()),
        ("dict_type", Class::dict()),
        ("set_type", Class::set()),
        ("frozenset_type", Class::frozenset()),
        ("complex_type", Class::complex()),
        ("sequence_iterator_type", Class::sequence_iterator()),
        ("enumerate_type", Class::enumerate()),
        ("zip_type", Class::zip()),
        ("module_type", Class::module()),
        ("builtin_type", Class::builtin()),
        ("function_type", Class::function()),
        ("method_type", Class::method()),
        ("super_type", Class::super_()),
        ("range_iterator_type", Class::range_iterator()),
        ("list_iterator_type", Class::list_iterator()),
        ("tuple_iterator_type", Class::tuple_iterator()),
        #[cfg(Py_3_15)]
        ("lazy_import_type", Class::lazy_import()),
    ];
    (objects.into_iter().map(|(name, object)| (name, object.address())))
        .chain(classes.into_iter().map(|(name, class)| (name, class.address())))
        .chain([
            ("operands", quiet::operands()),
            ("ascii_characters", character(0)),
            ("character_size", character(1) - character(0)),
            ("small_ints", state::small_ints().as_ptr() as i64),
            #[cfg(Py_3_12)]
            ("plain_call", call::PLAIN_CALL.get() as i64),
            #[cfg(py_sys_config = "Py_REF_DEBUG")]
            ("total_count", ffi::_Py_RefTotal.as_ptr() as i64),
        ])
}

/// The address of the one string that is this ASCII character.
fn character(code: u32) -> i64 {
    allocate::surely(|| ffi::PyUnicode_FromOrdinal(code)).address()
}

fn require(holds: bool, what: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(what) }
}

/// A struct that has gained or lost a field has another size.
fn check_sizes() -> Verdict {
    let frame_size = offset_of!(PyFrameObject, _f_frame_data) + size_of::<_PyInterpreterFrame>();
    let sizes = [
        (Class::type_(), TYPE_SIZE, "a class"),
        (Class::function(), FUNCTION_SIZE, "a function"),
        (Class::code(), offset_of!(PyCodeObject, co_code_adaptive), "a code object"),
        (Class::frame(), frame_size, "a frame"),
        (Class::tuple(), offset_of!(PyTupleObject, ob_item), "a tuple"),
        (Class::range(), size_of::<Range>(), "a range"),
        (Class::range_iterator(), size_of::<RangeIterator>(), "a range iterator"),
    ];
    sizes.iter().try_for_each(|&(class, size, what)| require(class.0.tp_basicsize == size, what))
}

fn check_runtime() -> Verdict {
    let (main, it) = (ffi::PyInterpreterState_Main(), interpreter());
    require(runtime().main_interpreter.get() == main.address() as usize, "the runtime")?;
    require(it.initial_thread_interp.get() == main.address() as usize, "the interpreter")?;
    require(it.first_thread.get() == ffi::PyInterpreterState_ThreadHead(main), "the threads")?;
    require(it.recursion_limit.get() == ffi::Py_GetRecursionLimit(), "the recursion limit")?;
    require(it.gc_enabled.get() == ffi::PyGC_IsEnabled(), "the collector")?;
    let holder = gil().gil_holder.load(Relaxed) as i64;
    require(holder == Thread::current().0.address(), "the GIL's holder")?;
    require(gil().gil_locked.load(Relaxed) == 1, "the GIL")?;
    let (is_on, frames) = (tracemalloc().traces_memory.get(), tracemalloc().traced_frames.get());
    require(matches!((is_on, frames), (0..=1, 1..=0xffff)), "tracemalloc")?;
    #[cfg(Py_3_14)]
    require(it.common_consts[0] == ffi::PyExc_AssertionError, "the common constants")?;
    Ok(())
}

fn check_thread(thread: Thread) -> Verdict {
    require(thread.0.interp == ffi::PyInterpreterState_Main(), "the thread's interpreter")?;
    require(thread.0.thread_id.get() == ffi::PyThread_get_thread_ident(), "the thread's id")?;
    let Some(frame) = thread.frame() else { return Ok(()) };
    let address = thread.frame_object().map(|object| object.address());
    require(address == frame.0.frame_obj.get().map(Ref::address), "the current frame")?;
    let (top, limit) = (thread.0.datastack_top.get(), thread.0.datastack_limit.get());
    let chunk = thread.0.datastack_chunk.get().map_or(0, Ref::address);
    require(chunk <= top as i64 && top <= limit, "the data stack")
}

fn check_objects(table: &Table) -> Verdict {
    let highest = (SMALL_INTS - NEGATIVE_SMALL_INTS - 1) as i64;
    let int = allocate::surely(|| ffi::PyLong_FromLong(highest));
    require(*allocate::int(highest) == *int && int.as_int() == Some(highest), "the small ints")?;

    let place = |code| table["ascii_characters"] + table["character_size"] * i64::from(code);
    require((0..128).all(|code| character(code) == place(code)), "the characters")?;

    let float = allocate::surely(|| ffi::PyFloat_FromDouble(0.5));
    let freed = float.exactly::<PyFloatObject>();
    require(float.as_float() == Some(0.5), "a float's value")?;
    drop(float);
    require(interpreter().free_floats.get() == freed, "the free floats")?;

    let iterator = allocate::surely(|| ffi::PyObject_GetIter(*allocate::range(3, 38, 5)));
    // SAFETY: its size has been checked.
    let it = unsafe { iterator.cast::<RangeIterator>() };
    require([&it.start, &it.step, &it.length].map(Cell::get) == [3, 5, 7], "a range iterator")?;

    for sequence in [allocate::list(0), allocate::tuple(0)] {
        let iterator = allocate::sequence_iterator(*sequence, 0);
        // SAFETY: the mirror is no larger than such an iterator has always been.
        let held = unsafe { iterator.cast::<SequenceIterator>() }.sequence.get();
        require(held == Some(*sequence), "a sequence iterator")?;
    }
    let getter = Object::true_object();
    let property = allocate::surely(|| call_with(Class::property().0.object(), &[getter], None));
    // SAFETY: a property has always had several fields.
    require(unsafe { property.cast::<Property>() }.getter.get() == Some(getter), "a property")?;
    let wrapper =
        allocate::surely(|| call_with(Class::static_method().0.object(), &[getter], None));
    // SAFETY: likewise.
    let wrapped = unsafe { wrapper.cast::<Wrapper>() }.callable.get();
    require(wrapped == Some(getter), "a static method")?;
    require(quiet::knows_iterators(), "the iterators")?;
    require(free::learn_types(), "a class's destructor")
}
