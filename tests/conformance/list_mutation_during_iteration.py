"""A loop over a list sees every append, removal and replacement, and an exhausted iterator
stays exhausted.
"""

from functools import partial


def clone(fn):
    """Copy fn with a new code object, so that each probe is compiled afresh."""
    return type(fn)(fn.__code__.replace(), fn.__globals__, None, fn.__defaults__, fn.__closure__)


def attempt(fn, *args):
    try:
        return fn(*args)
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def hooks(n, *changes):
    """Callables of one C type: n idle ones before and after each change, so the caller has
    no cold branch.
    """
    idle = [partial(int)] * n
    return idle + [hook for change in changes for hook in [partial(change)] + idle]


def iterate(items, calls):
    count = total = 0
    for item in items:
        calls[count]()
        count += 1
        total += item
    return count, total


def by_index(items, calls):
    total = 0
    for i in range(len(items)):
        calls[i]()
        total += items[i]
    return total


def backwards(items, calls):
    count = total = 0
    for item in reversed(items):
        calls[count]()
        count += 1
        total += item
    return count, total


CHANGES = {
    "clear": lambda: data.clear(),
    "grow": lambda: data.extend(range(5000)),
    "pop": lambda: data.pop(),
    "insert": lambda: data.insert(0, -1),
    "reverse": lambda: data.reverse(),
    "truncate": lambda: data.__delitem__(slice(100, None)),
    "retype": lambda: data.__setitem__(slice(None), [0.5] * 9000),
}
for name, change in CHANGES.items():
    for loop in (iterate, by_index, backwards):
        data = list(range(9000))
        print(name, loop.__name__, attempt(clone(loop), data, hooks(8000, change)))


def worklist(limit):
    queue = [0]
    for item in queue:
        if item < limit:
            queue.append(item + 1)
    return len(queue)


print(worklist(20000))


def drain(items):
    cursor = iter(items)
    for _ in cursor:
        pass
    items.append("late")
    return next(cursor, "exhausted")


print({drain([1, 2]) for _ in range(6000)})
