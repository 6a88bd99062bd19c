"""Objects that are made on different paths, and meet before anything needs them."""

log = []


class Point:
    def __init__(self, x, y):
        self.x, self.y = x, y

    def get_x(self):
        return self.x

    def get_y(self):
        return self.y


class Mirrored(Point):
    pass


class Loud:
    def __init__(self, name):
        self.name = name

    def __del__(self):
        log.append(self.name)


def tuples(flag, x):
    pair = (x, 1) if flag else (2.5, x)
    return pair[0] + x, pair[1] + x


def lengths(flag, x):
    items = (x, 1) if flag else (x, 2, 3)
    return items[-1] + x


def crossed(flag, x):
    first, second = (x, 1), (2, x)
    if flag:
        first, second = second, first
    return first[0] + x, second[0], first is second


def one_or_two(flag, x):
    first = (x, 1)
    second = first if flag else (x, 1)
    return first[1] + x, first is second


def made_in_another_order(flag, x):
    if flag:
        first = (x, 1)
        second = (2, 3, x)
    else:
        second = (x, 5, 6)
        first = (7, x)
    return first[0] + x, first[1], second[0], second[2]


def shared(flag, x):
    if flag:
        first = second = Point(x, 1)
    else:
        first = second = Point(2, x)
    first.x = first.y + x
    return second.x, first is second


def classes(flag, x):
    point = Point(x, 1) if flag else Mirrored(2, x)
    return point.x + x, isinstance(point, Mirrored)


def methods(flag, x, point=Point(3, 4)):  # noqa: B008
    getter = point.get_x if flag else point.get_y
    return getter() + x


def releases(flag, x):
    pair = (Loud("a"), Loud("b")) if flag else (Loud("c"), Loud("d"))
    log.append(x + 1)
    del pair
    log.append("after")


def attempt(function, *arguments):
    log.clear()
    try:
        return function(*arguments), log[:]
    except TypeError as error:
        names = error.__traceback__.tb_next.tb_frame.f_locals
        return [value for value in map(names.get, ("first", "second")) if type(value) is tuple]


for function in (
    tuples, lengths, crossed, one_or_two, made_in_another_order, shared, classes, methods, releases,
):  # fmt: skip
    for call in range(300):
        function(call % 2, call)
    for x in (7, 2**70, 0.5, None):
        print(function.__name__, attempt(function, 0, x), attempt(function, 1, x))
