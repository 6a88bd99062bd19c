"""Nothing of a dead list, tuple, int or instance shows in one that takes its place."""

import gc
import weakref


class Noisy:
    def __init__(self, name):
        self.name = name

    def __del__(self):
        log.append(self.name)


class Forwards:
    def __init__(self, first, second):
        self.first, self.second = first, second


class Backwards:
    def __init__(self, first, second):
        self.second, self.first = second, first


class Partial:
    def __init__(self, first, second):
        if first:
            self.first = first
        self.second = second


def churn(count):
    box = [None]
    for index in range(count):
        box[0] = Forwards(index, [index] * 2)
        box[0] = Backwards((index, 2.5), index << 35)
        box[0] = Partial(index & 1, -index << 31)
        box[0] = (index, str(index))
        box[0] = {box[0]: index, (index, "0"): 0}
        box[0] = [index, index, index][index % 3 :]
    made = [Backwards(1, 2), Forwards(3, 4), Partial(0, count << 33), Partial(5, -count << 40)]
    made += [made[0]]
    return [(type(it).__name__, vars(it), gc.is_tracked(it)) for it in made], box


def drop(box):
    box[0] = None
    log.append("dropped")


def nest(depth, inner):
    for _ in range(depth):
        inner = [1.5, (inner, "text"), Forwards(2.5, None)]
    return inner


log, shared = [], [0]
for _ in range(4):
    print(churn(200))
for make in [
    lambda: [Noisy(1), shared, 2.5, Noisy(2), shared, 3.5],
    lambda: (Noisy(1), [Noisy(2), 2.5], Forwards(Noisy(3), Noisy(4)), 3.5),
    lambda: Backwards([2.5, Noisy(1)], (2.5, Noisy(2))),
    lambda: [Noisy(1)] * 3 + [shared] * 400,
    lambda: nest(9, Noisy(1)),
    lambda: nest(20_000, None),
]:
    drop.__code__ = drop.__code__.replace()
    for _ in range(150):
        drop([nest(1, None)])
    log.clear()
    drop([make()])
    print(log)


def outlive():
    Passing = type("Passing", (), {"__init__": Forwards.__init__})
    for index in range(300):
        shared[0] = Passing(index, None)
    shared[0] = None
    return weakref.ref(Passing)


reference = outlive()
gc.collect()
print(reference(), churn(20))
