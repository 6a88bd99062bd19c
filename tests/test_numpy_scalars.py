"""NumPy's scalars keep their types, limits and warnings while they are unboxed."""

import pytest
from loop_support import Loop, Table, each


def pairs(left, right, expression, change="", reports="", setup="pass"):
    """Keeps every result, so that each is compared in type and in bits."""
    return Loop(
        f"a = ramp('{left}'); b = ramp('{right}')[::-1].copy(); {setup}",
        each(f"x = a[i]; y = b[i]; kept.append({expression})", "kept = []", "return kept"),
        change,
        reports,
    )


def total(dtype, start, change="", reports=""):
    body = each("total += a[i]", f"total = {start}", "return total")
    return Loop(f"a = ramp('{dtype}')", body, change, reports)


MIXTURES = "i1 u1, u1 u1, i2 f4, i4 f4, u4 i4, i8 u8, f4 f4, f4 f8, bool i1, f8 i8".split(", ")
IGNORE = "np.seterr(all='ignore')"
OVERFLOW = "RuntimeWarning: overflow"
INVALID = "RuntimeWarning: invalid value"
SIGNALLING = {"f4": "a.view('u4')[70] = 0x7FA00000", "f8": "a.view('u8')[70] = 0x7FF4 << 48"}

LOOPS = {
    **{
        f"{left} with {right}": pairs(left, right, "(x + y, x * y, x / y, x < y)")
        for left, right in map(str.split, MIXTURES)
    },
    "Python's numbers are weak": pairs("u1", "f4", "(x + 1, x * 0.5, y * 0.1, 3 - y, x + True)"),
    "bools": pairs("bool", "bool", "(x & y, x | y, x ^ y, ~x, not x, x + 1)"),
    "sums and products of bools": pairs("bool", "bool", "(x + y, x * y)"),
    "complex": pairs("c16", "f8", "(x * x + y, x / (x + 1j), -x, abs(x), x.real, x.imag)"),
    "floor division": pairs("i4", "i4", "((x - 6) // y, (x - 6) % y, x // -3, x % -3)"),
    "bits": pairs("u1", "u1", "(x << 6, x >> 2, x & y, x | y, x ^ y, ~x)"),
    "shifts": pairs("i4", "i4", "(x << y, -x >> y)", "b[70] = 40; b[71] = -1"),
    "shifts past the width": pairs("u1", "u1", "(x << y, x >> y)"),
    "powers": pairs("i8", "f8", "(x**2, x**x, y**2, y**0.5)"),
    "casts": pairs("f8", "i8", "(np.float32(x), np.int32(x), np.uint8(y), np.bool_(x))"),
    "signed against unsigned": pairs(
        "i8", "u8", "(x < y, x == y)", "a[70] = -1; b[70] = 2**64 - 1"
    ),
    "int8 wraps": pairs("i1", "i1", "x + y", "a[70] = 127", OVERFLOW),
    "uint8 wraps": pairs("u1", "u1", "x + y - y - x", "a[70] = 255", OVERFLOW),
    "int64 wraps": pairs("i8", "i8", "x * y", "a[70] = b[70] = 2**62 + 1", OVERFLOW),
    "the least int is negated": pairs("i4", "i4", "-x", "a[70] = -2**31", OVERFLOW),
    "Python's int is too large": pairs(
        "u1", "u1", "x + k", "k = 256", "OverflowError", setup="k = 1"
    ),
    "float32 overflows": pairs("f4", "f4", "x * y", "a[70] = b[70] = 1e30", OVERFLOW),
    "float divided by zero": pairs("f8", "f8", "x / y", "b[70] = 0", "divide by zero"),
    "int divided by zero": pairs("i8", "i8", "(x // y, x % y)", "b[70] = 0", "divide by zero"),
    "infinities cancel": pairs("f8", "f8", "x - y", "a[70] = b[70] = np.inf", INVALID),
    "an unused result warns": pairs("f8", "f8", "(x / y, x)[1]", "b[70] = 0", "divide by zero"),
    "NaN and infinity pass": pairs("f8", "f8", "x * y", setup="a[::5] = np.nan; a[::7] = np.inf"),
    "ignored wrapping": pairs("u4", "u4", "x * 4_000_000_000 + y", setup=IGNORE),
    "ignored division": pairs("f8", "f8", "x / y", setup=f"b[::3] = 0; {IGNORE}"),
    "no longer ignored": pairs(
        "i1", "i1", "x * 100", "np.seterr(over='warn')", OVERFLOW, setup=IGNORE
    ),
    "errstate raises": pairs(
        "i1", "i1", "x + y", "a[70] = 127; np.seterr(over='raise')", "FloatingPointError.*i = 70"
    ),
    "errstate reports underflow": pairs(
        "f8", "f8", "x * y", "np.seterr(under='warn')", "underflow", "a[70] = b[70] = 1e-200"
    ),
    "a warning is an error": pairs(
        "f8", "f8", "x / y", "b[70] = 0; warnings.simplefilter('error')", "divide.*i = 70"
    ),
    "a store overflows": Loop(
        "a = ramp('i8'); b = np.zeros(N, 'i1')",
        each("b[i] = int(a[i])"),
        "a[70] = 128",
        "OverflowError.*i = 70",
    ),
    "NaN is stored as an int": Loop(
        "a = ramp(); b = np.zeros(N, 'i8')", each("b[i] = a[i]"), "a[70] = np.nan", "NaN|invalid"
    ),
    **{
        f"signalling {dtype} cast to bool": pairs(dtype, dtype, "np.bool_(x)", change, INVALID)
        for dtype, change in SIGNALLING.items()
    },
    **{
        f"signalling {dtype} stored as bool": Loop(
            f"a = ramp('{dtype}'); b = np.zeros(N, bool)", each("b[i] = a[i]"), change, INVALID
        )
        for dtype, change in SIGNALLING.items()
    },
    **{
        f"sum of {dtype} from {start}": total(dtype, start, "a = a[:0]")
        for dtype in ["i4", "f4", "f8", "c16"]
        for start in ["0", "0.0"]
    },
    "sum of bool from 0": total("bool", "0"),
    "a sum wraps": total("i2", "0", "a[70] = 32_700", OVERFLOW),
    "a sum that is seldom added to": Loop(
        "a = ramp('f4')",
        each("if a[i] > 9: total += a[i]", "total = 0", "return total"),
        "a[:] = 1",
    ),
}

TABLE = Table(LOOPS)


@pytest.mark.parametrize("name", LOOPS)
def test_is_native(runs, name):
    TABLE.check_native(runs, name)


def test_guards_may_fail_anywhere(runs):
    for name in LOOPS:
        TABLE.compare(runs, name, "stress")
