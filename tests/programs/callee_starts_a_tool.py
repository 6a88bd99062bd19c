"""A tracer or profiler that starts within a small callee hears the rest of every call under way."""

import sys

HOT = 300
events = []


def record(frame, event, argument):
    numbers = {name: it for name, it in frame.f_locals.items() if type(it) in (int, float, tuple)}
    result = argument if type(argument) in (int, float) else None
    events.append((event, frame.f_code.co_name, frame.f_lineno, sorted(numbers.items()), result))
    return record


def start_tracer():
    frame = sys._getframe(1)
    while frame.f_code.co_name != "main":
        frame.f_trace, frame = record, frame.f_back
    sys.settrace(record)


def start_tracer_for_new_frames():
    sys.settrace(record)


def start_profiler():
    sys.setprofile(record)


def edit(frame, event, argument):
    """Assign to a variable, as a debugger does."""
    if event == "line" and "half" in frame.f_locals:
        frame.f_locals["half"] = 4000
    return edit


def start_debugger():
    sys._getframe(1).f_trace = sys._getframe(2).f_trace = edit
    sys.settrace(edit)


class Hook:
    __call__ = staticmethod(int)


hook = Hook()


def small(n):
    return n + 1


def leaf(n):
    half, pair = n / 2, (n, 1000)
    hook()
    half += small(pair[0])
    return half


class Shape:
    def __init__(self, n=None):
        self.size = n and leaf(n)

    def method(self, n, scale=2):
        half = n * 0.5
        result = leaf(n)
        return result * scale + half

    @property
    def area(self):
        return leaf(6)

    def __getitem__(self, n):
        return leaf(n), n

    def __add__(self, n):
        return leaf(n)


shape = Shape()


def by_method(n):
    total = n * 1.5 + shape.method(n)
    return small(total)


def by_property(n):
    return shape.area + small(n)


def by_subscript(n):
    first, second = shape[n]
    return first + second


def by_operator(n):
    return small(shape + n)


def by_constructor(n):
    return Shape(n).size + small(n)


def by_loop(n):
    total = 0
    for index, step in enumerate((1, 2)):
        total += leaf(n + step) * index
    return total


def by_recursion(n, depth=2):
    return by_recursion(n, depth - 1) + 1 if depth else leaf(n)


def main():
    for route in [it for name, it in globals().items() if name.startswith("by_")]:
        for start in (start_tracer, start_tracer_for_new_frames, start_profiler, start_debugger):
            Hook.__call__ = staticmethod(int)
            for n in range(1, HOT):
                route(n)
            Hook.__call__ = staticmethod(start)
            result = route(1000)
            sys.settrace(None)
            sys.setprofile(None)
            print(route.__name__, start.__name__, result, *events, sep="\n  ")
            events.clear()


main()
