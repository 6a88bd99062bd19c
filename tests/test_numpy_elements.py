"""Loads and stores of the elements of NumPy's arrays."""

import pytest
from loop_support import Loop, Table, each

DTYPES = "bool i1 u1 i2 u2 i4 u4 i8 u8 f4 f8 c16".split()
PAIR = "a = ramp(); b = np.zeros(N)"
COPY = each("b[i] = a[i]", after="return a[i]")
GRID = "a = ramp('f8', (N, 3)); b = np.zeros((N, 3))"
TRANSPOSE = each("for j in range(3): b[i, j] = a[i, 2 - j] + j")
UNALIGNED = "np.frombuffer(bytearray(1) + ramp().tobytes(), 'f8', offset=1)"
SUBCLASS = """
class Doubling(np.ndarray):
    def __getitem__(self, i): return super().__getitem__(i) * 2
    def __setitem__(self, i, x): super().__setitem__(i, x * 2)
"""

NATIVE = {
    **{dtype: Loop(f"a = ramp('{dtype}'); b = np.zeros_like(a)", COPY) for dtype in DTYPES},
    **{
        f"limits of {dtype}": Loop(
            f"a = np.resize(np.array([np.iinfo('{dtype}').min, np.iinfo('{dtype}').max], "
            f"'{dtype}'), N); b = np.zeros(N)",
            each("b[i] = a[i]", after="return a[0], a[1]"),
        )
        for dtype in ["i1", "u2", "i4", "u4", "i8"]
    },
    "negative indices": Loop(PAIR, each("b[-1 - i] = a[i - 60] + a[-1]")),
    "indices from an array": Loop(f"{PAIR}; k = ramp('i2') - 6", each("b[k[i]] += a[i]")),
    "two indices": Loop(GRID, TRANSPOSE),
    "two negative indices": Loop(GRID, each("b[-i, -1] = a[i - N, -3]")),
    "three indices": Loop("a = ramp('i4', (N, 2, 3))", each("a[i, 1, i % 3] += a[i, 0, -1]")),
    "chained indices": Loop(GRID, each("b[i][i % 3] = a[i][-1] * a[-i][0]")),
    "steps": Loop("a = ramp('f8', 3 * N)[::3]; b = np.zeros(2 * N)[::-2]", COPY),
    "column": Loop("a = ramp('f8', (N, 4))[:, 1]; b = np.zeros(N)", COPY),
    "Fortran order": Loop(f"{GRID}; a = np.asfortranarray(a)", TRANSPOSE),
    "broadcast": Loop("a = np.broadcast_to(2.5, N); b = np.zeros(N)", COPY),
    "read-only source": Loop(f"{PAIR}; a.flags.writeable = False", COPY),
    "overlap": Loop("c = ramp(); a = c[:-1]; b = c[1:]", each("b[i] = a[i] + b[i]")),
    "overlap of two dtypes": Loop(
        "a = ramp('i4'); b = a.view('u1')", each("x = a[i]; b[4 * i] = 99; a[i] += x")
    ),
    "int into float": Loop("a = ramp('i8'); b = np.zeros(N, 'f4')", COPY),
    "float into int": Loop("a = ramp() - 5; b = np.zeros(N, 'i4')", COPY),
}
NATIVE |= {
    f"then {name}": Loop(PAIR, COPY, change, reports, SUBCLASS)
    for name, (change, reports) in {
        "another dtype": ("a = ramp('i8')", ""),
        "strides": ("a = a[::-1]; b = np.zeros(2 * N)[::2]", ""),
        "another rank": ("a = ramp('f8', (N, 2)); b = np.zeros((N, 2))", ""),
        "overlap": ("b = a[1:]; a = a[:-1]", ""),
        "read-only": ("b.flags.writeable = False", "ValueError.*read-only"),
        "a subclass": ("a = a.view(Doubling); b = b.view(Doubling)", ""),
        "swapped bytes": ("a = ramp('>f8')", ""),
        "unaligned": (f"a = {UNALIGNED}", ""),
        "a list": ("a = a.tolist()", ""),
    }.items()
}

GENERIC = {
    "subclass": Loop(f"{PAIR}; a = a.view(Doubling); b = b.view(Doubling)", COPY, helpers=SUBCLASS),
    "swapped source": Loop(f"{PAIR}; a = ramp('>f8')", COPY),
    "swapped target": Loop(f"{PAIR}; b = np.zeros(N, '>i4')", COPY),
    "unaligned": Loop(f"{PAIR}; a = {UNALIGNED}; assert not a.flags.aligned", COPY),
    **{
        dtype: Loop(f"a = ramp('{dtype}'); b = np.zeros_like(a)", COPY)
        for dtype in ["float16", "complex64", "object", "m8[s]"]
    },
}

TABLE = Table(NATIVE | GENERIC)


@pytest.mark.parametrize("name", NATIVE)
def test_is_native(runs, name):
    TABLE.check_native(runs, name)


@pytest.mark.parametrize("name", GENERIC)
def test_is_left_to_numpy(runs, name):
    TABLE.check_generic(runs, name)


def test_guards_may_fail_anywhere(runs):
    for name in TABLE.loops:
        TABLE.compare(runs, name, "stress")
