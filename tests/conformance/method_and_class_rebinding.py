"""Changes to methods, class attributes, __class__ and __bases__ take effect on the very
next call.
"""

import operator
from itertools import chain, groupby, islice


def ticks(n, *changes):
    """Count to n before and after each change; changes run inside C code, so the loop has
    no cold branch.
    """
    parts = [range(n)]
    for change in changes:
        parts += [islice(map(operator.call, [change]), 1, None), range(n)]
    return chain(*parts)


def runs(values):
    """Run-length form of values: shows the exact iteration at which a result changed."""
    return [(text, len(list(group))) for text, group in groupby(map(repr, values))]


class Shape:
    sides = 3

    def area(self):
        return self.size * self.sides


class Other:
    sides = 10

    def area(self):
        return "other"


class Middle(Shape):
    pass


class Leaf(Middle):
    def __init__(self, size):
        self.size = size


class Flat:
    sides = 0

    def area(self):
        return -self.size


def measure(steps, shape):
    seen = []
    for _ in steps:
        seen.append((shape.area(), shape.sides, isinstance(shape, Shape)))
    return seen


def show(label, shape, *changes):
    print(label, runs(measure(ticks(4500, *changes), shape)))


leaf = Leaf(2)
show(
    "base class",
    leaf,
    lambda: setattr(Shape, "sides", 4),
    lambda: setattr(Shape, "area", lambda self: self.size + 0.5),
)
show(
    "shadowed between",
    leaf,
    lambda: setattr(Middle, "area", staticmethod(lambda: "middle")),
    lambda: delattr(Middle, "area"),
)
show(
    "shadowed on instance",
    leaf,
    lambda: setattr(leaf, "area", lambda: "mine"),
    lambda: delattr(leaf, "area"),
)
show(
    "__bases__",
    leaf,
    lambda: setattr(Middle, "__bases__", (Other,)),
    lambda: setattr(Middle, "__bases__", (Shape,)),
)
show(
    "__class__",
    leaf,
    lambda: setattr(leaf, "__class__", Flat),
    lambda: setattr(leaf, "__class__", Leaf),
)


class Stranger:
    size = "not a Leaf"


def build(steps):
    return [Leaf(1).size for _ in steps]


print(
    "constructor",
    runs(
        build(
            ticks(
                4500,
                lambda: setattr(Leaf, "__init__", lambda self, n: setattr(self, "size", -n)),
                lambda: setattr(Shape, "__new__", lambda cls, n: Stranger()),
            )
        )
    ),
)


def truth(steps, shape):
    return ["yes" if shape else "no" for _ in steps]


print(
    "special methods",
    runs(
        truth(
            ticks(
                4500,
                lambda: setattr(Shape, "__len__", lambda self: 0),
                lambda: setattr(Middle, "__bool__", lambda self: True),
            ),
            leaf,
        )
    ),
)
