"""Shifts and bit operations act on unbounded two's complement integers and reject negative
counts.
"""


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


USUAL = [(5, 2), (1000, 3), (77, 0)]
SHIFTS = [
    (1, 30),
    (1, 31),
    (1, 32),
    (1, 62),
    (1, 63),
    (1, 64),
    (-1, 63),
    (-3, 62),
    (3, 62),
    (-5, 1),
    (-5, 64),
    (5, 65),
    (5, 200),
    (0, 10**6),
    (1, -1),
    (0, -1),
    (1.0, 1),
    (True, True),
]
probe("<<", lambda a, b: a << b, USUAL, SHIFTS)
probe(">>", lambda a, b: a >> b, USUAL, SHIFTS + [(-1, 2**70), (2**64, 1)])
BITS = [
    (-1, 2**64 - 1),
    (-(2**63), 2**63),
    (-6, 3),
    (2**63 - 1, -1),
    (True, False),
    (True, 2),
    (1, 1.0),
]
probe("& | ^", lambda a, b: (a & b, a | b, a ^ b), USUAL, BITS)
probe(
    "~",
    lambda a, b: (~a, a.bit_length(), a.bit_count()),
    USUAL,
    [(-1, 0), (0, 0), (-(2**63), 0), (2**63, 0)],
)
probe(
    "mask",
    lambda a, b: ((a << 13) ^ (a >> 7)) & 0xFFFFFFFF,
    USUAL,
    [(-1, 0), (2**51, 0), (2**64 + 5, 0)],
)


def scramble(n):
    x, negatives = 88172645463325252, 0
    for _ in range(n):
        x ^= (x << 13) & 0xFFFFFFFFFFFFFFFF
        x ^= x >> 7
        x ^= (x << 17) & 0xFFFFFFFFFFFFFFFF
        negatives += x < 0
    return x, negatives


print(scramble(20000))
