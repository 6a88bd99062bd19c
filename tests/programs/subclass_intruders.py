"""Code that has seen only built-in types, one or two of them, is given instances of subclasses."""

ITEMS, ROW = [1, 2, 3], (4, 5, 6)


def read(value):
    results = []
    for item in iter(value):
        results += [item]
    first, second, third = value
    return results, [[it] for it in value], first, third, len(value), value[1], second


def compute(value):
    return value + 1, -value, value < 3, ROW[int(value)], abs(value), not value


def variants(value):
    """Equal values: of a subclass that changes nothing, and of one that changes every read."""
    changes = {
        "__getitem__": lambda self, index: "item",
        "__iter__": lambda self: iter([7, 8, 9]),
        "__len__": lambda self: 0,
        "__add__": lambda self, other: "sum",
        "__lt__": lambda self, other: "less",
    }
    changes = {name: method for name, method in changes.items() if hasattr(value, name)}
    return [type("Derived", (type(value),), members)(value) for members in ({}, changes)]


CASES = {
    read: [[ITEMS], [ROW], [ITEMS, ROW], ["abc"], [b"abc"], [bytearray(3)], [{0: 1, 1: 2, 2: 3}]],
    compute: [[2], [2.5], [2, 2.5]],
}
for function, cases in CASES.items():
    for familiar in cases:
        for intruder in [it for value in familiar for it in variants(value)]:
            function.__code__ = function.__code__.replace()
            for value in familiar * 200:
                function(value)
            print(function(intruder))
