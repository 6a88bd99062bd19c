"""What an inlined call or a loop holds can be the last reference, and can end up in `*args`."""

import sys
import types
import weakref

HOT = 300


class Box:
    def __init__(self, content):
        self.content = content

    def plus(self, n):
        return self.content + n


def leaves_its_class(self, act):
    act(Box, "method")
    return payload  # noqa: F821


def reads_result(box, act):
    result = box.method(act)
    return result.content, result


class Act:
    __call__ = staticmethod(getattr)


scope = {"Box": Box, "payload": Box(5), "__builtins__": {}}
Box.method = types.FunctionType(leaves_its_class.__code__, scope)
del scope
# Calls from C give a function a version of its own.
list(map(reads_result, [Box(0)] * HOT, [Act()] * HOT))
Act.__call__ = staticmethod(delattr)
content, result = next(map(reads_result, [Box(0)], [Act()]))
reused = [Box(-1) for _ in range(10)]
print(content, result.content)

escaped = []


class Gathers:
    def __init__(*arguments):
        arguments[0].content = arguments[1]
        if arguments[1] < 0:
            escaped.append(arguments)


def constructs(n):
    return Gathers(n)


*_, last = map(constructs, range(HOT, -2, -1))
print(vars(last), escaped[0][0] is last)


class Meddler:
    def __del__(self):
        second[1] = "changed"


def zips(first):
    seen = []
    for one, other in zip(first, second):  # noqa: B905
        first[0] = one = None
        seen.append(other)
    return seen


second = [1, 2, 3]
list(map(zips, [[None, Box(0), Box(0)] for _ in range(HOT)]))
print(next(map(zips, [[Meddler(), Box(0), Box(0)]])))
print(sum(map(len, map(zips, [[Box(0), Box(0)] for _ in range(HOT)]))))


def calls_last_reference(methods):
    return methods.pop()(1)


box = Box(1)
list(map(calls_last_reference, [[box.plus] for _ in range(HOT)]))
methods = [box.plus]
watch = weakref.ref(methods[0], lambda _: print("under", sys._getframe(1).f_code.co_name))
print(next(map(calls_last_reference, [methods])))
