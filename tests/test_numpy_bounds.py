"""However early bounds are checked, an IndexError comes in its turn, after the earlier stores."""

import pytest
from loop_support import Loop, Table, each

PAIR = "a = ramp(); b = np.zeros(N); k = 0"
GRID = "a = ramp('f8', (N, 9)); b = np.zeros((N, 9)); k = 9"
NEST = each("for j in range(k): b[i, j] = a[i, j] + 1")


def at(iteration):
    return f"IndexError.*, i = {iteration}$"


LOOPS = {
    "short target": Loop(PAIR, each("b[i] = a[i] * 2"), "b = b[:70]", at(70)),
    "short source": Loop(PAIR, each("a[i] = b[i] * 2"), "b = b[:70]", at(70)),
    "empty source": Loop(PAIR, each("a[i] = b[i] * 2"), "b = b[:0]", at(0)),
    "last iteration": Loop(PAIR, each("b[i] = a[i + k]"), "k = 1", at(130)),
    "between two stores": Loop(PAIR, each("a[i] = 0; b[i] = 1"), "b = b[:70]", at(70)),
    "below the start": Loop(PAIR, each("b[i] = a[k - i]"), "k = -62", at(70)),
    "an offset wraps around": Loop(PAIR, each("b[i] = a[i + k]"), "k = -3"),
    "a huge offset": Loop(PAIR, each("b[i] = a[i + k]"), "k = 2**63 - 2", at(0)),
    "counting down": Loop(
        PAIR, each("b[i] = a[i]", over="i in range(N - 1, k, -1)"), "k = -200", at(-132)
    ),
    "index from an array": Loop(
        f"{PAIR}; k = ramp('i8')", each("b[k[i]] += a[i]"), "k[70] = N", at(70)
    ),
    "huge unsigned index": Loop(
        f"{PAIR}; k = ramp('u8')", each("b[k[i]] += a[i]"), "k[70] = 2**64 - 1", "Error.*i = 70$"
    ),
    "invariant index": Loop(PAIR, each("b[i] = 1\nif i >= 70: b[i] = a[k]"), "k = N", at(70)),
    "an index that is never used": Loop(PAIR, each("if i >= k: b[i] = a[k]"), "k = N"),
    "a break comes first": Loop(PAIR, each("if i == 100: break\nb[i] = a[i]"), "b = b[:100]"),
    "first axis": Loop(GRID, NEST, "b = b[:70]", at(70)),
    "second axis": Loop(GRID, NEST, "k = 10", at(0)),
    "chained indices": Loop(GRID, each("b[i][i // 15] = a[i][0]"), "b = b[:, :5]", at(75)),
    "too many indices": Loop(GRID, NEST, "b = np.zeros(N)", at(0)),
    "in a helper": Loop(
        PAIR,
        each("b[i] = get(a, i + k)"),
        "k = 61",
        at(70),
        helpers="def get(a, i): return a[i]",
    ),
    "caught in the loop": Loop(
        PAIR, each("try: b[i] = a[i + k]\nexcept IndexError: b[i] = -i"), "k = 61"
    ),
    "the array shrinks": Loop(
        f"{PAIR}; k = -1",
        each("if i == k: shrink(b)\nb[i] = a[i]"),
        "k = 70",
        at(90),
        helpers="def shrink(b): b.resize(90, refcheck=False)",
    ),
}

TABLE = Table(LOOPS)


@pytest.mark.parametrize("name", LOOPS)
def test_warm_loop_meets_a_bad_index(runs, name):
    TABLE.check_native(runs, name)
