//! Small functions, as Python 3.11 compiles them.

use pelamis_mir::{Bytecode, Function, build};

pub(crate) const fn bytecode<'a>(
    local_count: u32,
    code: &'a [u8],
    table: &'a [u8],
) -> Bytecode<'a> {
    Bytecode { version: (3, 11), code, exception_table: table, local_count }
}

pub(crate) fn verified(bytecode: &Bytecode) -> Function {
    let function = build(bytecode).unwrap();
    function.verify().unwrap_or_else(|error| panic!("{error}\n{function}"));
    function
}

/// ```python
/// def f(x):
///     return g(x, key=1)
/// ```
pub(crate) const KEYWORD_CALL: Bytecode = bytecode(
    1,
    &[
        151, 0, 116, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 124, 0, 100, 1, 172, 2, 166, 2, 0, 0, 171, 2,
        0, 0, 0, 0, 0, 0, 0, 0, 83, 0,
    ],
    &[],
);

/// ```python
/// def f(xs, total):
///     for x in xs:
///         if x:
///             total += x
///     return total
/// ```
pub(crate) const SUM_LOOP: Bytecode = bytecode(
    3,
    &[
        151, 0, 124, 0, 68, 0, 93, 9, 125, 2, 124, 2, 114, 5, 124, 1, 124, 2, 122, 13, 0, 0, 125,
        1, 140, 10, 124, 1, 83, 0,
    ],
    &[],
);

/// ```python
/// def f(a, b, c):
///     return c + (a or b)
/// ```
pub(crate) const SHORT_CIRCUIT: Bytecode =
    bytecode(3, &[151, 0, 124, 2, 124, 0, 112, 1, 124, 1, 122, 0, 0, 0, 83, 0], &[]);

/// ```python
/// def f(a, b, c):
///     return a < b < c
/// ```
pub(crate) const CHAINED_COMPARISON: Bytecode = bytecode(
    3,
    &[
        151, 0, 124, 0, 124, 1, 99, 2, 120, 2, 107, 0, 0, 0, 0, 0, 111, 5, 124, 2, 107, 0, 0, 0, 0,
        0, 110, 2, 99, 2, 1, 0, 83, 0,
    ],
    &[],
);

/// ```python
/// def f(link):
///     while link is not None:
///         link = link.next
/// ```
pub(crate) const NONE_LOOP: Bytecode = bytecode(
    1,
    &[
        151, 0, 124, 0, 129, 11, 124, 0, 106, 0, 0, 0, 0, 0, 0, 0, 0, 0, 125, 0, 124, 0, 173, 9,
        100, 0, 83, 0, 100, 0, 83, 0,
    ],
    &[],
);

/// ```python
/// def f(xs):
///     for x in xs:
///         try:
///             x()
///         except E:
///             pass
/// ```
pub(crate) const GUARDED_LOOP: Bytecode = bytecode(
    2,
    &[
        151, 0, 124, 0, 68, 0, 93, 29, 125, 1, 9, 0, 2, 0, 124, 1, 166, 0, 0, 0, 171, 0, 0, 0, 0,
        0, 0, 0, 0, 0, 1, 0, 140, 14, 35, 0, 116, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 36, 0, 114, 3,
        1, 0, 89, 0, 140, 26, 119, 0, 120, 3, 89, 0, 119, 1, 100, 0, 83, 0,
    ],
    &[134, 10, 17, 2, 145, 10, 30, 5, 157, 1, 30, 5],
);

/// ```python
/// def f(lock):
///     with lock:
///         del lock
/// ```
pub(crate) const WITH: Bytecode = bytecode(
    1,
    &[
        151, 0, 124, 0, 53, 0, 1, 0, 126, 0, 100, 0, 100, 0, 100, 0, 166, 2, 0, 0, 171, 2, 0, 0, 0,
        0, 0, 0, 0, 0, 1, 0, 100, 0, 83, 0, 35, 0, 49, 0, 115, 4, 119, 2, 120, 3, 89, 0, 119, 1, 1,
        0, 89, 0, 1, 0, 1, 0, 100, 0, 83, 0,
    ],
    &[131, 2, 18, 3, 146, 4, 22, 7, 153, 1, 22, 7],
);

/// ```python
/// def f(xs):
///     yield from xs
/// ```
pub(crate) const DELEGATION: Bytecode = bytecode(
    1,
    &[
        75, 0, 1, 0, 151, 0, 124, 0, 69, 0, 100, 0, 123, 3, 86, 0, 151, 2, 134, 4, 1, 0, 100, 0,
        83, 0,
    ],
    &[],
);

pub(crate) const ALL: [Bytecode; 8] = [
    KEYWORD_CALL,
    SUM_LOOP,
    SHORT_CIRCUIT,
    CHAINED_COMPARISON,
    NONE_LOOP,
    GUARDED_LOOP,
    WITH,
    DELEGATION,
];
