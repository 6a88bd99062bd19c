"""Calls that compiled code makes without a frame: recursion, and callees too long to inline."""

import sys
import traceback
import weakref

log = []


def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def area(low, high, depth=6):
    if depth == 0:
        return (high - low) * (low * low + high * high) / 2
    middle = (low + high) / 2
    return area(low, middle, depth - 1) + area(middle, high, depth=depth - 1)


def is_even(n):
    return True if n == 0 else is_odd(n - 1)


def is_odd(n):
    return False if n == 0 else is_even(n - 1)


def factorial(n):
    return 1 if n == 0 else n * factorial(n - 1)


def many(a, b, c, d, e, f, g, depth):
    if depth == 0:
        return a + b + c + d + e + f + g
    return many(b, c, d, a + 1, f * 0.5, g, e, depth - 1)


for _ in range(40):
    results = (
        fibonacci(9),
        area(0.0, 3.0),
        is_even(21),
        factorial(12),
        many(1, 2, 3, 4, 0.5, 1.5, 2.5, 9),
    )
print(results)
# Arguments and results that no longer suit.
for _ in range(8):
    print(fibonacci(6.5), area(0, 3), area(1j, 2), factorial(25), fibonacci(True), is_odd(4.0))


def handed_down(value, depth):
    return value if depth == 0 else handed_down(value, depth - 1)


def handed_twice(first, second, depth):
    return first is second if depth == 0 else handed_twice(second, first, depth - 1)


def stored(value, depth, into):
    if depth == 0:
        into[0] = value
        return 0
    return stored(value, depth - 1, into)


def identities(seed):
    large, box = seed * 1000 + 1000, [None]
    stored(large, 5, box)
    other = seed * 1000 + 2000
    return handed_down(large, 5) is large, box[0] is large, handed_twice(other, other, 5)


def nan_down(value, depth):
    return value if depth == 0 else nan_down(value, depth - 1)


def nans(infinity):
    nan = infinity - infinity
    return nan in [nan_down(nan, 5)], nan in [nan_down(infinity - infinity, 5)]


print({identities(seed) for seed in range(300)}, {nans(float("inf")) for _ in range(300)})


class Tree:
    def __init__(self, left, value, right):
        self.left, self.value, self.right = left, value, right

    def total(self):
        total = self.value
        if self.left is not None:
            total += self.left.total()
        if self.right is not None:
            total += self.right.total()
        return total


def grow(depth):
    return None if depth == 0 else Tree(grow(depth - 1), depth, grow(depth - 1))


def frames(frame):
    while frame.f_back is not None:
        shown = {name: it for name, it in frame.f_locals.items() if isinstance(it, int | float)}
        yield frame.f_code.co_name, frame.f_lineno, shown
        frame = frame.f_back


class Spy:
    def __add__(self, other):
        log.append(list(frames(sys._getframe(1))))
        return other


print({grow(6).total() for _ in range(60)})
tree = grow(6)
deepest = tree.left.right.left.right.right
for deepest.value in (Spy(), "text", 2.5, 1 << 70):
    try:
        print(tree.total())
    except TypeError as error:
        print(error, [(it.name, it.lineno) for it in traceback.extract_tb(error.__traceback__)])
print(log)
log.clear()


class Plain:
    pass


class Loud:
    def __init__(self, name):
        self.name = name

    def __del__(self):
        log.append((self.name, [place[:2] for place in frames(sys._getframe(1))]))


def let_go(pool, depth):
    first, second = pool.pop(), pool.pop()
    again = first
    return let_go(pool, depth - 1) + (again is second) if depth else 0


def drop_all(last):
    let_go.__code__ = let_go.__code__.replace()
    pools = [[Plain() for _ in range(10)] for _ in range(100)] + [last]
    return sum(map(let_go, pools, [4] * 101))


for loud in (1, 2, 5):
    drop_all([Loud(name) if name < loud else Plain() for name in range(10)])
pool = [Plain() for _ in range(10)]
references = [weakref.ref(it, lambda _, n=n: log.append(n)) for n, it in enumerate(pool)]
drop_all(pool)
print(log)


def keeps_virtual(n):
    pair = (n, n + 0.5)
    depth = descend(n & 7)
    return pair[0] + pair[1] + depth


def descend(n):
    return SCALE // (n + 1) if n == 0 else descend(n - 1) + 1


SCALE = 10
print(sum(keeps_virtual(n) for n in range(400)))
SCALE = 2.5
print(sum(keeps_virtual(n) for n in range(400)))
descend.__code__ = (lambda n: -n).__code__
print(sum(keeps_virtual(n) for n in range(400)))


def dive(n, reached):
    reached[0] = n
    return n if n == reached[1] else dive(n + 1, reached) + 1


for _ in range(50):
    dive(0, [0, 20])
for limit in (60, 333, 1000, 1000, 1000):
    sys.setrecursionlimit(limit)
    reached = [0, -1]
    try:
        dive(0, reached)
    except RecursionError:
        print(limit, limit - reached[0])
sys.setrecursionlimit(200_000)
print([dive(0, [0, 60_000]) for _ in range(2)])
