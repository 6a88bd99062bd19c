"""Small callees have their frames when they are looked for: in walks, in tracebacks, and later."""

import sys
import warnings

HOT = 300
kept = []
warnings.simplefilter("always")
warnings.showwarning = lambda message, category, file, line, *_: print(message, line)


def describe(frame):
    numbers = {name: it for name, it in frame.f_locals.items() if type(it) in (int, float, tuple)}
    return frame.f_code.co_qualname, frame.f_lineno, sorted(numbers.items())


def outward(frame):
    while frame.f_code.co_name != "main":
        yield frame
        frame = frame.f_back


def walk(n):
    print([describe(frame) for frame in outward(sys._getframe(1))])
    return n


def keep(n):
    kept.append(sys._getframe(1))
    return n


def keep_the_one_between(n):
    kept.append(sys._getframe(2))
    return n


def warn(n):
    for level in (2, 3, 4):
        warnings.warn("deep", stacklevel=level)
    return n


def fail(n):
    raise KeyError(n)


def wrong_type(n):
    return None


def leaf(probe, n):
    half, pair = n / 2, (n, n + 1000)
    found = probe(n)
    half += found
    return half + pair[1]


class Shape:
    def __init__(self, probe, n=None):
        self.probe = probe
        self.n = n if n is None else leaf(probe, n)

    def method(self, n, scale=2, *, shift=0.5):
        return leaf(self.probe, n) * scale + shift

    @staticmethod
    def static(probe, n):
        return leaf(probe, n + 1)

    @classmethod
    def of_class(cls, probe, n):
        return leaf(probe, n + 2)

    @property
    def area(self):
        return leaf(self.probe, 7)

    def __getitem__(self, n):
        return leaf(self.probe, n)

    def __setitem__(self, n, value):
        self.n = leaf(self.probe, n) + value

    def __add__(self, n):
        return leaf(self.probe, n)

    def __eq__(self, n):
        return leaf(self.probe, n) > 0


def by_method(shape, n):
    return n * 1.5 + shape.method(n, shift=n / 4)


def by_bound_method(shape, n):
    bound = shape.method
    return bound(scale=3, n=n)


def by_static_method(shape, n):
    return shape.static(shape.probe, n)


def by_class_method(shape, n):
    return Shape.of_class(shape.probe, n)


def by_property(shape, n):
    return n + shape.area


def by_subscript(shape, n):
    shape[n] += 1
    return shape.n


def by_operator(shape, n):
    return 1 + (shape + n) if shape == n else 0


def by_constructor(shape, n):
    return Shape(shape.probe, n).n


def by_closure(shape, n):
    def inner(step):
        nonlocal n
        n += step
        return leaf(shape.probe, n)

    return inner(1) + n


def by_comprehension(shape, n):
    return sum([leaf(shape.probe, n + step) for step in (1, 2)])


def by_recursion(shape, n, depth=2):
    return by_recursion(shape, n + 1, depth - 1) + 1 if depth else leaf(shape.probe, n)


def steps(shape, n):
    yield leaf(shape.probe, n)
    yield leaf(shape.probe, n + 1)


def by_generator(shape, n):
    return sum(steps(shape, n))


def places(trace):
    if trace is None:
        return []
    position = list(trace.tb_frame.f_code.co_positions())[trace.tb_lasti // 2]
    return [(trace.tb_lineno, position, describe(trace.tb_frame)), *places(trace.tb_next)]


def attempt(route, shape, n):
    try:
        return route(shape, n)
    except (KeyError, TypeError) as error:
        return repr(error), places(error.__traceback__)


def main():
    # The same object stands for every probe, so that the callee cannot tell them apart.
    probe = type("Probe", (), {"__call__": staticmethod(abs)})()
    shape = Shape(probe)
    for route in [it for name, it in globals().items() if name.startswith("by_")]:
        leaf.__code__ = leaf.__code__.replace()  # It forgets the last route's wrong type.
        for late in (walk, keep, keep_the_one_between, warn, fail, wrong_type):
            type(probe).__call__ = staticmethod(abs)
            for n in range(HOT):
                attempt(route, shape, n)
            type(probe).__call__ = staticmethod(late)
            print(route.__name__, late.__name__, [attempt(route, shape, n) for n in (1000, 2000)])
            for frame in kept:
                back = frame.f_back
                print(describe(frame), back and describe(back), kept.count(frame))
            kept.clear()


def own_frame(n):
    frame = sys._getframe()
    doubled = n * 2.0
    return frame, frame.f_lineno, frame is sys._getframe(), dict(locals(), frame=None)


def twice(n):
    """Two calls of one callee have two frames, and the same one behind them."""
    first, *facts = own_frame(n)
    second, *_ = own_frame(n + 1)
    return first is second, first.f_back is second.f_back is sys._getframe(), facts, describe(first)


main()
print([twice(n) for n in range(HOT)][::99])
