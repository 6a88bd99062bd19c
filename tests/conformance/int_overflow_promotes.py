"""Integer arithmetic stays exact when a hot value crosses 2**30, 2**31, 2**32, 2**63 or 2**64."""


def clone(fn):
    """Copy fn with a new code object, so that each probe is compiled afresh."""
    return type(fn)(fn.__code__.replace(), fn.__globals__, None, fn.__defaults__, fn.__closure__)


def attempt(fn, *args):
    try:
        return fn(*args)
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def drive(op, rows):
    for a, b in rows:
        result = op(a, b)
    return result


def probe(label, op, usual, edges):
    """For each edge, heat new copies of op and its calling loop, then end that loop on the edge."""
    warm = usual * (4500 // len(usual))
    for number, edge in enumerate(edges):
        result = attempt(clone(drive), clone(op), warm + [edge])
        print(label, number, type(result).__name__, ascii(result))


SMALL = [(3, 4), (1000, -7), (-90, 12)]
TOP, BOTTOM = 2**63 - 1, -(2**63)
probe(
    "add",
    lambda a, b: a + b,
    SMALL,
    [
        (2**30 - 1, 1),
        (2**31 - 1, 1),
        (2**32 - 1, 1),
        (2**62, 2**62),
        (TOP, 1),
        (BOTTOM, -1),
        (TOP, TOP),
        (2**64, -(2**64)),
    ],
)
probe(
    "sub",
    lambda a, b: a - b,
    SMALL,
    [(-(2**31), 1), (BOTTOM, 1), (0, BOTTOM), (TOP, -1), (-1, BOTTOM)],
)
probe(
    "mul",
    lambda a, b: a * b,
    SMALL,
    [
        (46341, 46341),
        (2**32, 2**31),
        (-(2**32), 2**31),
        (3037000500, 3037000500),
        (BOTTOM, -1),
        (2**32, 2**32),
        (2**70, 0),
    ],
)
probe("neg", lambda a, b: (-a, abs(b)), SMALL, [(BOTTOM, 0), (0, BOTTOM), (-(2**31), -(2**31))])
probe(
    "only the middle overflows",
    lambda a, b: (a * b) // b + (a + a - a),
    SMALL,
    [(2**40, 2**40), (TOP, 2)],
)
probe("wrap test", lambda a, b: a + 1 > a and b * 2 // 2 == b, SMALL, [(TOP, 1), (1, 2**62)])


def accumulate(start, step, n):
    total = start
    for _ in range(n):
        total += step
    return total


for limit in (2**30, 2**31, 2**53, 2**63, 2**64):
    print(clone(accumulate)(limit - 20000, 1, 20005), clone(accumulate)(20000 - limit, -1, 20005))


def product(factors):
    total = 1
    for count, factor in enumerate(factors):
        total *= factor
    return count, total


print(product([1] * 20000 + list(range(1, 31))))


def generator_state(n):
    state = 1
    for _ in range(n):
        state = (state * 6364136223846793005 + 1442695040888963407) & 0xFFFFFFFFFFFFFFFF
    return state


print(generator_state(20000))
