//! What tools are told of code: where it came from, how to unwind it, and its symbol file.

use std::cell::RefCell;
use std::ffi::c_int;
use std::process::Command;
use std::sync::Mutex;

use gimli::{BaseAddresses, EhFrame, EhFrameHdr, LittleEndian, UnwindSection};
use iced_x86::{Decoder, DecoderOptions, Mnemonic};
use pelamis_backend::{SourceLine, compile};
use pelamis_graph::runtime::{Completion, Value};
use pelamis_graph::{Graph, Machine, Rep, SourcePosition};

use crate::support::{EXIT, Function, OPTIONS, c_call, code_of, graph_of, repeat, state};

unsafe extern "C" {
    fn backtrace(addresses: *mut usize, room: c_int) -> c_int;
    fn _Unwind_Find_FDE(address: *const u8, bases: &mut [usize; 3]) -> *const u8;
}

/// Held while a test has tables, lest they take the addresses of those that another has dropped.
static REGISTERING: Mutex<()> = Mutex::new(());

thread_local! {
    static TRACES: RefCell<Vec<Vec<usize>>> = const { RefCell::new(Vec::new()) };
}

/// The return addresses on the stack, innermost first.
fn trace() -> Vec<usize> {
    let mut addresses = vec![0; 200];
    // SAFETY: there is that much room.
    let count = unsafe { backtrace(addresses.as_mut_ptr(), addresses.len() as c_int) };
    addresses.truncate(count as usize);
    addresses
}

extern "C" fn note_trace() {
    TRACES.with_borrow_mut(|traces| traces.push(trace()));
}

/// Calls `note_trace` on a slow path if its first argument is set, and leaves if its second is.
fn traced() -> Graph<Machine> {
    graph_of(c_call(&[Rep::Word; 2], Some(Rep::Word)), |builder, it| {
        let inputs = [it[0], builder.int(0), builder.int(note_trace as *const () as i64)];
        builder.effect(Machine::CallIf(c_call(&[], None)), &inputs);
        let state = state(builder, it);
        builder.guard(it[1], false, EXIT, state);
        it[0]
    })
}

#[test]
fn libgcc_unwinds_a_slow_path_and_an_exit_while_the_code_lives() {
    let _alone = REGISTERING.lock();
    let on_exit = |_, _| {
        note_trace();
        Completion::Return(vec![Value::Word(0)])
    };
    let code = compile(&traced(), OPTIONS.unwinding(true), on_exit).unwrap();
    let (entry, span) = (code.entry(), code.entry().addr()..code.entry().addr() + code.size());
    let function = Function::<i64, i64>::of_code(&traced(), code);
    function.call(1, 1);

    let (traces, ours) = (TRACES.take(), trace());
    let compiled = |trace: &Vec<_>| trace.iter().filter(|&it| span.contains(it)).count();
    assert_eq!(Vec::from_iter(traces.iter().map(compiled)), [2, 1], "a stub has its own frame");
    // The first two of ours are in `trace` and in this function.
    assert!(traces.iter().all(|trace| trace.ends_with(&ours[2..])), "{traces:x?}\n{ours:x?}");

    let table = function.code.unwind_tables().unwrap().0.as_ptr_range();
    // SAFETY: the call only looks the address up.
    let is_known = || table.contains(&unsafe { _Unwind_Find_FDE(entry, &mut [0; 3]) });
    assert!(is_known());
    drop(function);
    assert!(!is_known());
}

#[test]
fn the_tables_follow_the_code_and_lead_to_it() {
    let _alone = REGISTERING.lock();
    let code = code_of(&traced(), OPTIONS.unwinding(true));
    let (frames, header) = code.unwind_tables().unwrap();
    let [start, frames_at, header_at] = [code.bytes(), frames, header].map(|it| it.as_ptr() as u64);
    assert_eq!(frames_at, (start + code.size() as u64).next_multiple_of(8));
    assert_eq!(header_at, frames_at + frames.len() as u64);

    let bases = BaseAddresses::default().set_eh_frame(frames_at).set_eh_frame_hdr(header_at);
    let header = EhFrameHdr::new(header, LittleEndian).parse(&bases, 8).unwrap();
    assert_eq!(header.eh_frame_ptr().direct(), Ok(frames_at));
    let (index, frames) = (header.table().unwrap(), EhFrame::new(frames, LittleEndian));
    assert_eq!(index.iter(&bases).next().unwrap().unwrap().0.direct(), Ok(start));
    let entry = index.fde_for_address(&frames, &bases, start, EhFrame::cie_from_offset).unwrap();
    assert_eq!((entry.initial_address(), entry.len()), (start, code.size() as u64));
}

/// A loop that multiplies at position 1 and shifts at 2, and then an or at 3.
fn placed() -> Graph<Machine> {
    graph_of(c_call(&[Rep::Word; 2], Some(Rep::Word)), |builder, it| {
        let at = |position| Some(SourcePosition::from_u32(position));
        builder.set_source(at(0));
        let result = repeat(builder, it[0], &[it[1]], |builder, index, carried| {
            builder.set_source(at(1));
            let product = builder.pure(Machine::Multiply, &[carried[0], it[1]]);
            builder.set_source(at(2));
            let shifted = builder.pure(Machine::ShiftLeft, &[product, index]);
            builder.set_source(at(0));
            vec![shifted]
        });
        builder.set_source(at(3));
        let result = builder.pure(Machine::Or, &[result[0], it[1]]);
        builder.set_source(at(0));
        result
    })
}

#[test]
fn describing_code_does_not_change_it() {
    let _alone = REGISTERING.lock();
    let plain = code_of(&placed(), OPTIONS);
    let described = code_of(&placed(), OPTIONS.stretches(true).unwinding(true));
    assert_eq!((plain.bytes(), plain.listing()), (described.bytes(), described.listing()));
    assert_eq!((plain.stretches(), plain.unwind_tables()), (&[][..], None));
}

#[test]
fn stretches_place_each_instruction_in_the_bytes_and_in_the_listing() {
    let code = code_of(&placed(), OPTIONS.stretches(true));
    let stretches = code.stretches();
    assert_eq!((stretches[0].offset, stretches[0].line), (0, 0));
    assert!(stretches.is_sorted_by(|a, b| a.offset <= b.offset && a.line <= b.line));

    let decoded = Vec::from_iter(Decoder::new(64, code.bytes(), DecoderOptions::NONE));
    let expected = [
        (Mnemonic::Push, "pushq", None),
        (Mnemonic::Imul, "imulq", Some(1)),
        (Mnemonic::Shl, "shlq", Some(2)),
        (Mnemonic::Or, " orq", Some(3)),
    ];
    for (mnemonic, text, source) in expected {
        let offset = decoded.iter().find(|it| it.mnemonic() == mnemonic).unwrap().ip() as usize;
        let line = code.listing().unwrap().lines().position(|it| it.contains(text)).unwrap();
        let by_offset = stretches.iter().rfind(|it| it.offset <= offset).unwrap();
        let by_line = stretches.iter().rfind(|it| it.line <= line).unwrap();
        assert_eq!(by_offset, by_line, "{text}");
        assert_eq!(by_offset.source.map(SourcePosition::as_u32), source, "{text}");
    }
}

fn line(offset: usize, file: &str, line: u32) -> SourceLine {
    SourceLine { offset, file: file.into(), line }
}

#[test]
fn binutils_find_the_name_and_lines_in_a_symbol_file() {
    let _alone = REGISTERING.lock();
    let code = code_of(&placed(), OPTIONS.unwinding(true));
    let lines = [line(0, "/a.src", 7), line(4, "/ü.src", 300), line(9, "/a.src", 2)];
    let path = format!("{}/symbols-{}", env!("CARGO_TARGET_TMPDIR"), std::process::id());
    std::fs::write(&path, code.symbol_file("a name", &lines).unwrap()).unwrap();
    let addresses = [3, 4, code.size() - 1].map(|it| format!("{:x}", code.entry().addr() + it));
    let output = Command::new("addr2line").args(["-pfe", &path]).args(addresses).output().unwrap();
    std::fs::remove_file(path).unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    assert_eq!(
        String::from_utf8_lossy(&output.stdout),
        "a name at /a.src:7\na name at /ü.src:300\na name at /a.src:2\n"
    );
}

#[test]
fn a_symbol_file_is_refused_for_what_it_cannot_hold() {
    let code = code_of(&placed(), OPTIONS);
    let is_refused = |name, lines: &[_]| code.symbol_file(name, lines).is_err();
    assert!(!is_refused("f", &[]));
    assert!(is_refused("", &[]) && is_refused("f\0", &[]) && is_refused("f", &[line(0, "", 1)]));
    assert!(is_refused("f", &[line(4, "a", 1), line(0, "a", 2)]));
    assert!(is_refused("f", &[line(code.size() + 1, "a", 1)]));
}
