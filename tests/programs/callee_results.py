"""Tuples and instances that callees make keep their identity, whenever they come to be seen."""

import sys

HOT = 300
seen = []


def pair(n):
    return n, n + 0.5


def same(value):
    return value


def publish(value, n):
    if n >= HOT:
        seen.append(value)


def two_names(n):
    first = second = pair(n)
    step = n + 1
    return first is second, first is same(first), first is pair(n), step


def escapes_twice(n):
    both = pair(n)
    nested = both, both
    publish(both, n)
    publish(nested, n)
    return [seen[0] is both, seen[1][0] is seen[1][1] is both] if seen else both[1]


def peek(n):
    if n >= HOT:
        seen.append(sys._getframe(1).f_locals["both"])


def found_in_the_frame(n):
    both = pair(n)
    peek(n)
    return [it is both for it in seen]


def raised(n):
    both = pair(n)
    try:
        if n % 3 == 0:
            raise ValueError(both)
    except ValueError as error:
        return error.args[0] is both
    return both[0]


def carried_round_a_loop(n):
    previous = current = pair(n)
    sames = 0
    for step in range(4):
        previous, current = current, pair(n + step) if step & 1 else current
        sames += previous is current
    return sames, previous, current


def varying(n):
    if n == HOT:
        return [1, 2]
    if n == HOT + 1:
        return 1, 2, 3
    return iter("ab") if n == HOT + 2 else (n, 2)


def unpacked(n):
    first = second = None
    try:
        first, second = varying(n)
    except ValueError as error:
        return first, second, str(error)
    return first, second


def rest(*arguments):
    return arguments


def gathered(n):
    both = pair(n)
    return rest(n)[0] + 1, rest() is rest(), rest(both)[0] is both, tuple(both) is both


class Point:
    def __init__(self, x):
        self.x = x
        publish(self, x)
        self.y = x + 1
        if x == HOT + 1:
            return x
        self.z = 1 // (x - HOT - 2)

    def __add__(self, other):
        return Point(self.x % 7 + other) if type(other) is int else NotImplemented

    def __iadd__(self, other):
        return self if other == 0 else NotImplemented


def leaks_itself(n):
    try:
        point = Point(n)
    except (TypeError, ZeroDivisionError) as error:
        return repr(error), [vars(it) for it in seen]
    point.x = -1
    return point.y, [(it is point, vars(it)) for it in seen]


def aliased_instance(n):
    point = Point(1)
    alias = same(point)
    alias.x = n
    point.y = n * 2
    return point.x, alias.y, point is alias, list(vars(point)) if n > HOT else None


def in_place_or_not(n):
    point = before = Point(2)
    point += n % 2
    return point is before, point.x, before.x


def attempt(function, n):
    seen.clear()
    try:
        return function(n)
    except TypeError as error:
        return repr(error)


for function in (
    two_names, escapes_twice, found_in_the_frame, raised, carried_round_a_loop, unpacked, gathered,
    leaks_itself, aliased_instance, in_place_or_not,
):  # fmt: skip
    results = [attempt(function, n) for n in (*range(HOT + 4), 2**70, 2.5, None)]
    print(function.__name__, results[HOT - 3 :])
