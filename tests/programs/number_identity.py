"""A number that has two names is one object, through branches, loops and exits."""

from functools import partial

INF = float("inf")


def show(function, usual, *edges):
    for _ in range(3000):
        function(*usual)
    print(function.__name__, [function(*arguments) for arguments in (usual, *edges)])


def through_a_branch(x, flag):
    first = x * 3
    second = first if flag else x * 5
    return first is second, [first] == [second]


def through_a_loop(x, n):
    best = latest = x - x
    for i in range(n):
        latest = x * i - x
        if i & 1:
            best = latest
    return best is latest, best in [latest]


def only_at_an_exit(x, n, odd):
    best = latest = x - x
    for i in range(n):
        latest = x * i - x
        if i & 1:
            best = latest
    if odd:
        return best is latest, best in [latest]
    return None


def boxed_on_one_path(x, flag):
    kept, value = [], x + 1000
    if flag:
        kept.append(value)
    kept.append(value)
    return kept[0] is kept[-1] is value


def loaded_and_passed_on(items, flag):
    value = items[0]
    if flag:
        value = value * 2
    return value is items[0]


def a_literal_and_its_copy(n):
    first = 0.5
    second = first
    for _ in range(n):
        second += 1.0
    return first is second


def a_literal_met_again_after_an_exit(n, odd):
    best = 1e9
    for _ in range(n):
        best -= 1.0
    if odd:
        unset = 1e9
        return best is unset
    return None


def through_builtins(x):
    return abs(x) is x, +x is x, int(x) is x, max(x, 0) is x


def seen_by_two_calls(x, call):
    value = x * 7.0
    return call(value) is call(value)


def swapped(x, n):
    a = b = x * 1.5
    c = x * 2.5
    for _ in range(n):
        a, b, c = c, a, b
    return a is b, b is c, a is c


def an_int_meets_a_float(n, copies, converts, asks):
    x = n + 1000
    copy = x if copies else n + 1
    if converts:
        x = n * 0.5
    return asks and x is copy


for turn in range(2000):
    an_int_meets_a_float(turn, turn & 1, turn & 2, False)
print(an_int_meets_a_float(5, True, False, True))
show(through_a_branch, (1000, True), (1000, False), (2.5, True), (INF - INF, True))
show(through_a_branch, (2.5, False), (2.5, True), (INF * 0, True), (INF * 0, False))
show(through_a_loop, (1000.5, 4), (1000.5, 5), (INF, 4), (INF, 5), (INF, 0))
show(only_at_an_exit, (1000.5, 4, False), (INF, 5, True))
only_at_an_exit.__code__ = only_at_an_exit.__code__.replace()
show(only_at_an_exit, (1000.5, 4, False), (INF, 4, True))
only_at_an_exit.__code__ = only_at_an_exit.__code__.replace()
show(only_at_an_exit, (1000, 4, False), (1000, 4, True))
show(boxed_on_one_path, (5, True), (5, False), (0.5, True))
show(loaded_and_passed_on, ([1000.5], False), ([1000.5], True), ([INF * 0], False))
show(a_literal_and_its_copy, (2,), (0,))
show(a_literal_met_again_after_an_exit, (2, False), (0, True))
show(through_builtins, (1000,), (-1000,))
show(seen_by_two_calls, (1.0, partial(lambda value: value)))
show(swapped, (1.0, 4), (1.0, 5), (1.0, 0), (INF * 0, 4))
