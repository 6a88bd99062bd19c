"""An object that escapes only on a rare path arrives whole, once, with all references to it
identical.
"""


class Vector:
    def __init__(self, x, y):
        self.x, self.y = x, y

    def plus(self, other):
        return Vector(self.x + other.x, self.y + other.y)


def simulate(n, rare):
    kept, position = [], Vector(0.0, 0)
    for i in range(n):
        step = Vector(0.5, i)
        alias = step
        pair = (step, [step, position])
        step.x += 1.0
        if i == rare:
            kept.append(pair)
        alias.y = -i
        position = position.plus(step)
    step, (again, earlier) = kept[0]
    return step is again, vars(step), vars(earlier), vars(position)


print(simulate(20000, 19000))


def ring(i, rare):
    first, second = Vector(i, None), Vector(-i, None)
    first.y, second.y = second, first
    if i == rare:
        raise LookupError(first, second)
    first.y = None
    return first.x + second.x


try:
    for i in range(9000):
        ring(i, 8999)
except LookupError as error:
    first, second = error.args
    print(first.y is second, second.y is first, first.x, second.x)


def distinct(n):
    kept = []
    for i in range(n):
        a, b = [], []
        big = i * 1000
        same = big
        if i >= n - 2:
            kept += [a, b, big, same]
    return kept[0] is kept[1], kept[0] is kept[4], kept[2] is kept[3]


print(distinct(20000))


def bound_method(n):
    for i in range(n):
        v = Vector(i, i)
        method = v.plus
        result = method(v)
        if result.x == 2 * (n - 1):
            return method.__self__ is v, result is v, vars(method(result))


print(bound_method(9000))
