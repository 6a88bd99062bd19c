"""Updating a number or string in place never changes an object that something else still holds."""

from functools import partial


def hooks(n, *changes):
    """Callables of one C type: n idle ones before and after each change, so the caller has
    no cold branch.
    """
    idle = [partial(int)] * n
    return idle + [hook for change in changes for hook in [partial(change)] + idle]


def history(n):
    kept, x = [], 0.5
    for _ in range(n):
        x += 1.0
        kept.append(x)
    return kept[:2], kept[-2:]


print(history(20000))


def from_constant():
    x = 1.5
    x += 1.0
    x *= 2.0
    return x


print({from_constant() for _ in range(9000)})


class Body:
    def __init__(self, speed):
        self.speed = speed


def accelerate(body, cells, calls):
    for call in calls:
        body.speed += 0.25
        cells[0] += 0.5
        cells[1] += 1000
        call()


start = float("1.0")
body, cells, kept = Body(start), [start, 10**6], []
accelerate(
    body,
    cells,
    hooks(
        6000,
        lambda: kept.append(body.speed),
        lambda: kept.append(cells.copy()),
        lambda: kept.append({cells[0]: body.speed}),
    ),
)
print(start, kept, body.speed, cells)


def previous_value(n):
    x = before = float(n)
    for _ in range(n):
        before = x
        x *= 1.0001
    return before, x


print(previous_value(20000))


def same_element(n):
    row = [float(n)] * 3
    for i in range(n):
        row[i % 2] += 1.0
    return row


print(same_element(20001))


def text(n):
    s, marks = "", []
    for i in range(n):
        s += "x"
        if i % 7000 == 6999:
            marks.append(s)
    return [len(m) for m in marks], len(s)


print(text(20000))
