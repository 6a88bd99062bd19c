"""Loops over the built-in iterators, in small callees, whose containers change beneath them."""

import signal

HOT = 130


def by_enumerate(items, act, out):
    for index, item in enumerate(items, 2**63 - 2 if len(out) else 0):
        out.append((index, item, act(items)))


def by_zip(items, act, out):
    for item, other in zip(items, "wxyz", strict=True):
        out.append((item, other, act(items)))


def by_one_iterator_twice(items, act, out):
    iterator = iter(items)
    for first, second in zip(iterator, iterator, strict=False):
        out.append((first, second, act(items)))
    out.append(list(iterator))


def by_reversed(items, act, out):
    for item in reversed(items):
        out.append((item, act(items)))


def by_shared_iterator(items, act, out):
    iterator = enumerate(items)
    for pair in iterator:
        out.append((pair, act(items), next(iterator, None)))
        break
    out.append(list(iterator))


def by_keys(items, act, out):
    for key in items.keys():  # noqa: SIM118
        out.append((key, act(items)))


def by_values(items, act, out):
    for value in items.values():
        out.append((value, act(items)))


def by_items(items, act, out):
    for key, value in items.items():
        out.append((key, value, act(items)))


def by_kept_items(items, act, out):
    for pair in items.items():
        out.append(pair)
        act(items)


class Backwards(list):
    def __iter__(self):
        return super().__reversed__()

    def __reversed__(self):
        return super().__iter__()


class Lying(dict):
    def keys(self):
        return "k"

    def values(self):
        return "v"

    def items(self):
        return ["kv", "odd"]


class Attributes:
    def __init__(self):
        self.b, self.a, self.c = 1, 2, 3


def with_holes():
    table = dict.fromkeys(range(8), 0.5)
    for key in (0, 3, 4, 7):
        del table[key]
    return table


def numbers():
    return [1000, 2000, 3000, 4000]


def table():
    return {"a": 1, "b": 2, "c": 3, "d": 4}


def text():
    return "text"


def rehash(items):
    """The size stays, and the entries move."""
    items.update(dict.fromkeys(range(100, 140)))
    for key in range(100, 140):
        del items[key]


LIST_CHANGES = [
    list.pop, list.clear, list.reverse, lambda items: items.insert(0, 0.5),
    lambda items: items.extend(range(40)), lambda items: items.__setitem__(-1, None),
]  # fmt: skip
DICT_CHANGES = [
    dict.popitem, dict.clear, rehash, lambda items: items.update(d=0.5),
    lambda items: items.update(e=5), lambda items: items.update(e=items.pop("a")),
]  # fmt: skip
SEQUENCES = [
    lambda: Backwards(numbers()), list, lambda: (1, 2, 3), lambda: range(5), table, text,
    lambda: "t\xe9\u20ac\U0001f600", lambda: "a\ud800bc", lambda: b"text",
]  # fmt: skip
MAPPINGS = [lambda: Lying(table()), dict, with_holes, lambda: vars(Attributes())]
pending = []


def act(items):
    if pending:
        pending.pop()(items)


def caller(loop, items):
    out = []
    try:
        loop(items, act, out)
    except (RuntimeError, ValueError) as error:
        out.append(repr(error))
    return out


for loops, make, changes, others in (
    ([by_enumerate, by_zip, by_one_iterator_twice], numbers, LIST_CHANGES, SEQUENCES),
    ([by_reversed, by_shared_iterator], numbers, LIST_CHANGES, SEQUENCES),
    ([by_enumerate, by_reversed], text, [], SEQUENCES),
    ([by_keys, by_values, by_items, by_kept_items, by_reversed], table, DICT_CHANGES, MAPPINGS),
):
    for loop in loops:
        loop.__code__, caller.__code__ = loop.__code__.replace(), caller.__code__.replace()
        for _ in range(HOT):
            caller(loop, make())
        for change in changes:
            for delay in (0, 3):
                pending[:] = [change, *[len] * delay]
                print(loop.__name__, caller(loop, make()))
        pending.clear()
        print([caller(loop, other()) for other in others])

past_a_word = [None]
by_enumerate(numbers(), act, past_a_word)
print(past_a_word)


def triangle(count, step):
    total = 0
    for _ in range(count):
        total += step
    return total


def two_triangles(count, step):
    return count * 0.5 + triangle(count, step) + triangle(2, 1)


# A loop that was always short turns long, and overflows on the way.
print(sum(two_triangles(n % 3, n) for n in range(300)), two_triangles(5000, 2**52))


def wait(flags):
    while not flags:
        pass


def waiter(flags):
    wait(flags)
    return flags


def on_alarm(number, frame):
    if frame.f_code is wait.__code__:
        flags.append(frame.f_back.f_code.co_name)
    elif not flags:
        signal.setitimer(signal.ITIMER_REAL, 0.005)


# A callee's loop lets a signal in, and the handler is given the callee's frame.
signal.signal(signal.SIGALRM, on_alarm)
for n in range(300):
    waiter([n])
flags = []
signal.setitimer(signal.ITIMER_REAL, 0.005)
print(waiter(flags))
