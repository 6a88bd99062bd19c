"""Small callees count towards the recursion limit, and give the count back however they end.

Comparisons, C functions and calls with defaults stay away from the limit: whether the interpreter
checks those depends on how warm it is.
"""

import sys

HOT = 300
entered = 0


def leaf(n):
    global entered
    entered += 1
    return 100 // n


def middle(n):
    global entered
    entered += 10
    return leaf(n) + 1


def pure_leaf(n):
    return n + 1


def pure_middle(n):
    return pure_leaf(n) + 1


class Box:
    def method(self, n):
        return middle(n)

    @staticmethod
    def static(n):
        return pure_middle(n)


box = Box()


def functions(n):
    return middle(n)


def without_effects(n):
    return pure_middle(n) + pure_leaf(n)


def methods(n):
    return box.method(n) + Box.static(n)


def closure(n):
    return (lambda: pure_middle(n))()


def descend(n, depth):
    return descend(n, depth - 1) + 1 if depth else pure_leaf(n)


def bounded(n):
    return descend(n, 2)


def on_a_rare_path(n):
    return n or pure_middle(n)


def room():
    try:
        return room() + 1
    except RecursionError:
        return 0


def beneath(depth, function, n):
    return beneath(depth - 1, function, n) if depth else function(n)


def outcome(depth, function, n):
    global entered
    entered = 0
    try:
        return beneath(depth, function, n)
    except (RecursionError, TypeError, ZeroDivisionError) as error:
        trace, length = error.__traceback__, 1
        while trace.tb_next:
            trace, length = trace.tb_next, length + 1
        return type(error).__name__, length, trace.tb_lineno, entered


sys.setrecursionlimit(80)
for function in (functions, without_effects, methods, closure, bounded, on_a_rare_path):
    for _ in range(HOT):
        beneath(2, function, 1)
    free = room()
    for n in (1, 0, 2.5, None):
        for depth in range(free - 7, free):
            print(function.__name__, n, free - depth, outcome(depth, function, n))
    for n in (0, None, 2**70) * 30:
        outcome(1, function, n)
    print(room() - free)


def set_limit(limit):
    sys.setrecursionlimit(limit)


def lowering(limit):
    """The limit drops between two calls, after any check on entry has passed."""
    total = pure_middle(1)
    set_limit(limit)
    return total + descend(2, 4)


for _ in range(HOT):
    beneath(2, lowering, 80)
for limit in range(52, 47, -1):
    print(limit, outcome(40, lowering, limit))
    sys.setrecursionlimit(80)
