//! The layout table, and the check at import that it describes the running interpreter.
//!
//! The table comes from the headers that the shim was built against. Patch releases have moved
//! fields, so it is compared both with the mirrors and with what CPython's own functions say.

use std::collections::HashMap;
use std::ffi::{CStr, c_char};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

use crate::mirror::{OFFSETS, PyFloatObject, SequenceIterator};
use crate::places::{pelamis_find_places, places};
use crate::{Object, Thread, VERSION, allocate, ffi, free};

/// Offsets and addresses by name.
pub type Table = HashMap<String, i64>;

/// Whether the caller runs in the main interpreter. Needs no layout.
pub fn is_main_interpreter() -> bool {
    ffi::PyInterpreterState_Get() == ffi::PyInterpreterState_Main()
}

/// The layout table, or the name of something that is not where it says.
pub fn layout() -> Result<&'static Table, &'static str> {
    static CHECKED: OnceLock<Result<Table, String>> = OnceLock::new();
    let checked = CHECKED.get_or_init(|| {
        pelamis_find_places();
        let table = read_table();
        check_mirrors(&table)?;
        check_runtime()?;
        check_objects(&table)?;
        Ok(table)
    });
    checked.as_ref().map_err(String::as_str)
}

fn read_table() -> Table {
    type Report = extern "C" fn(&mut Table, *const c_char, i64);
    #[allow(improper_ctypes)]
    unsafe extern "C" {
        safe fn pelamis_report_layout(report: Report, table: &mut Table);
    }
    extern "C" fn report(table: &mut Table, name: *const c_char, value: i64) {
        // SAFETY: the shim passes string literals.
        table.insert(unsafe { CStr::from_ptr(name) }.to_string_lossy().into(), value);
    }
    let mut table = Table::new();
    pelamis_report_layout(report, &mut table);
    table
}

fn require(holds: bool, what: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(what.into()) }
}

fn check_mirrors(table: &Table) -> Result<(), String> {
    let mut fields = table.iter().filter(|(name, _)| name.contains('.'));
    fields.try_for_each(|(name, &offset)| {
        require(OFFSETS.contains(&(name.as_str(), offset as usize)), name)
    })
}

fn check_runtime() -> Result<(), String> {
    let [.., major, minor, _, _] = ffi::Py_Version.to_be_bytes();
    require((major, minor) == VERSION, "the version")?;
    let (places, thread) = (places(), ffi::PyThreadState_Get());
    require(places.gil_holder.load(Relaxed) as i64 == thread.0.address(), "the current thread")?;
    require(places.gil_locked.load(Relaxed) == 1, "the GIL")?;
    require(places.gil_interval.get() == ffi::_PyEval_GetSwitchInterval(), "the switch interval")?;
    require(places.recursion_limit.get() == ffi::Py_GetRecursionLimit(), "the recursion limit")?;
    require(places.gc_enabled.get() == ffi::PyGC_IsEnabled(), "the collector")?;
    // SAFETY: that is the main interpreter.
    let first_thread = unsafe { ffi::PyInterpreterState_ThreadHead(places.interpreter) };
    require(places.first_thread.get() == first_thread, "the list of threads")?;
    require(thread.0.interp == places.interpreter, "the thread's interpreter")?;
    require(thread.0.thread_id.get() == ffi::PyThread_get_thread_ident(), "the thread's id")?;
    check_frame(thread)
}

fn check_frame(thread: Thread) -> Result<(), String> {
    let Some(frame) = thread.frame() else { return Ok(()) };
    let object = allocate::without_collection(|| ffi::PyThreadState_GetFrame(thread));
    let address = frame.0.frame_obj.get().map(|object| object.address());
    require(object.map(|object| object.address()) == address, "the current frame")?;
    let (top, limit) = (thread.0.datastack_top.get(), thread.0.datastack_limit.get());
    let chunk = thread.0.datastack_chunk.get().map_or(0, |chunk| chunk.address());
    require(chunk <= top as i64 && top <= limit, "the data stack")
}

fn check_objects(table: &Table) -> Result<(), String> {
    let zero = allocate::surely(|| ffi::PyLong_FromLong(0));
    require(*allocate::int(0) == *zero, "the small ints")?;

    let float = allocate::surely(|| ffi::PyFloat_FromDouble(0.5));
    let freed = *float;
    require(freed.is::<PyFloatObject>() && freed.as_float() == Some(0.5), "a float's value")?;
    drop(float);
    require(places().free_floats.get() == Some(freed), "the free floats")?;

    let iterator = allocate::range_iterator(3, 38, 5);
    let field = |name: &str| {
        // SAFETY: the shim's offsets lie within the size that a range iterator has always had.
        unsafe { iterator.0.trailing::<i64>(table[name] as usize).read() }
    };
    let fields = ["index", "start", "step", "length"].map(|it| format!("range_iterator_{it}"));
    require(fields.map(|name| field(&name)) == [0, 3, 5, 7], "a range iterator")?;

    for sequence in [allocate::list(0), allocate::tuple(0)] {
        let iterator = allocate::sequence_iterator(*sequence, 0);
        // SAFETY: as above.
        let held: Option<Object> = unsafe { iterator.cast::<SequenceIterator>() }.sequence.get();
        require(held == Some(*sequence), "a sequence iterator")?;
    }
    require(free::learn_types(), "a class's destructor")
}
