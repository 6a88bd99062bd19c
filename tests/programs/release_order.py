"""Code trained on objects that die quietly runs finalizers at the right moment when they come."""

import sys
import weakref

log = []


class Quiet:
    def __init__(self, name):
        self.name = name


class Noisy(Quiet):
    def __del__(self):
        frame = sys._getframe(1)
        log.append((self.name, frame.f_code.co_name, frame.f_lineno))


def watched(name):
    thing = Quiet(name)
    watches.append(weakref.ref(thing, lambda _: log.append(name)))
    return thing


def rebinding(things, mark):
    item = things.pop()
    mark.append(1)
    item = things.pop()
    mark.append(2)
    del item
    mark.append(3)


def overwriting(things, mark):
    holder, table = Quiet(things.pop()), {0: things.pop()}
    things[0] = 1.5
    mark.append(1)
    holder.name = 2.5
    mark.append(2)
    table[0] = 3.5
    mark.append(3)


def borrowed_then_detached(things, mark):
    first = things[0]
    things[0] = None
    mark.append(1)
    last = things[-1]
    things.pop()
    mark.append(2)
    things[:] = []
    mark.append(3)
    return first is last


def nested(things, mark):
    pair = (things.pop(), [things.pop()])
    inner = pair[1][0]
    pair = None
    mark.append(1)
    inner = inner is None
    mark.append(2)


def leaving_a_loop(things, mark):
    for _ in [things.pop(), things.pop()]:
        break
    mark.append(1)
    for _ in (things.pop(),):
        mark.append(2)
    mark.append(3)


def at_return(things, mark):
    everything = [things.pop(), things.pop(), things.pop()]
    middle = everything[1]
    mark.append(middle is None)


def in_a_cell(things, mark):
    held = things.pop()
    mark.append((lambda: held is None)())
    held = 0
    mark.append(1)


watches = []
for function in (
    rebinding,
    overwriting,
    borrowed_then_detached,
    nested,
    leaving_a_loop,
    at_return,
    in_a_cell,
):
    for make in (Noisy, watched):
        function.__code__ = function.__code__.replace()
        orders = set()
        for call in range(3400):
            log.clear()
            things = [(Quiet if call < 3000 else make)(name) for name in "abc"]
            function(things, log)
            log.append("returned")
            del things
            orders.add(repr(log))
        print(function.__name__, sorted(orders))
