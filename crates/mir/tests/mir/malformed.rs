//! Bad bytecode is an error, never a panic or bad MIR.

use pelamis_mir::{Bytecode, Error, build};

use crate::fixtures::{ALL, SUM_LOOP, bytecode};

#[test]
fn an_unknown_version_is_named() {
    let error = build(&Bytecode { version: (2, 7), ..SUM_LOOP }).unwrap_err();
    assert_eq!(error.to_string(), "there is no decoder for the bytecode of Python 2.7");
}

#[test]
fn each_fault_has_its_error() {
    let cases: [(&str, &[u8], Error); 11] = [
        ("no code", &[], Error::Truncated),
        ("half a unit", &[9], Error::Truncated),
        ("missing caches", &[116, 0], Error::Truncated),
        ("a quickened opcode", &[3, 0], Error::UnknownOpcode { offset: 0, opcode: 3 }),
        ("no such local", &[124, 1], Error::BadArgument { offset: 0 }),
        ("a jump before the start", &[140, 2], Error::BadArgument { offset: 0 }),
        ("PRECALL alone", &[166, 0, 0, 0, 83, 0], Error::BrokenSequence { offset: 0 }),
        ("running off the end", &[9, 0], Error::BadTarget { target: 1 }),
        ("nothing to return", &[83, 0], Error::StackUnderflow { offset: 0 }),
        ("a loop that pushes", &[100, 0, 140, 2], Error::StackMismatch { offset: 0 }),
        ("a huge unpacking", &[100, 0, 144, 9, 144, 0, 144, 0, 92, 0, 0, 0], Error::TooLarge),
    ];
    for (fault, code, expected) in cases {
        assert_eq!(build(&bytecode(1, code, &[])).unwrap_err(), expected, "{fault}");
    }
}

#[test]
fn a_bad_exception_table_is_refused() {
    let (cut_short, endless, overlapping) = ([128, 1], [255; 9], [128, 2, 0, 0, 129, 1, 0, 0]);
    for exception_table in [&cut_short[..], &endless, &overlapping] {
        let error = build(&Bytecode { exception_table, ..SUM_LOOP }).unwrap_err();
        assert_eq!(error, Error::BadExceptionTable);
    }
}

#[test]
fn damaged_code_is_refused_or_verifies() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut accepted = 0;
    for original in ALL.iter().cycle().take(40_000) {
        let mut bytes = [original.code, original.exception_table].concat();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..bytes.len());
            bytes[at] = if random.bool() { random.u8(..) } else { random.u8(..12) };
        }
        let (code, exception_table) = bytes.split_at(original.code.len());
        if let Ok(function) = build(&Bytecode { code, exception_table, ..*original }) {
            function.verify().unwrap_or_else(|error| panic!("{bytes:?}: {error}\n{function}"));
            accepted += 1;
        }
    }
    assert!(accepted > 1000, "the damage was too heavy to test the builder");
}
