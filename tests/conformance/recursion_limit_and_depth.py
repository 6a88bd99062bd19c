"""Hot recursion hits the recursion limit at the usual depth, and runs very deep once the
limit is raised.
"""

import sys
import threading


def depth(n):
    return 0 if n == 0 else 1 + depth(n - 1)


def is_even(n):
    return True if n == 0 else is_odd(n - 1)


def is_odd(n):
    return False if n == 0 else is_even(n - 1)


class Chain:
    def length(self, n):
        return 0.0 if n == 0 else self.length(n - 1) + 1.0


def deepest(fn):
    low, high = 0, 4000
    while high - low > 1:
        middle = (low + high) // 2
        try:
            fn(middle)
            low = middle
        except RecursionError:
            high = middle
    return low


FUNCTIONS = (depth, is_even, Chain().length)
for fn in FUNCTIONS:
    for _ in range(500):
        fn(20)


def gained(fn):
    """Depths are compared with each other, because a launcher may own a few frames of the stack."""
    sys.setrecursionlimit(200)
    before = deepest(fn)
    sys.setrecursionlimit(1003)
    return deepest(fn) - before, before - cold_depth(200)


def cold_depth(limit):
    sys.setrecursionlimit(limit)
    scope = {}
    exec(
        "def down(n):\n    try:\n        return down(n + 1)\n"
        "    except RecursionError:\n        return n",
        scope,
    )
    return scope["down"](0)


print([gained(fn) for fn in FUNCTIONS])
sys.setrecursionlimit(1000)
try:
    depth(-1)
except RecursionError as error:
    print("RecursionError", depth(500))
sys.setrecursionlimit(10**6)
print([fn(150000) for fn in FUNCTIONS])
threading.stack_size(512 * 1024)
thread = threading.Thread(target=lambda: print("small stack", depth(100000)))
thread.start()
thread.join()
