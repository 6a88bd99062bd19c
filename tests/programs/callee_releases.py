"""What a small callee holds dies in order, when it returns, raises, or meets another type.

No argument dies with a call here: that may happen later than in the interpreter.
"""

import sys
import weakref

HOT = 300
log = []
watches = []


class Quiet:
    def __init__(self, name):
        self.name = name


class Noisy(Quiet):
    def __del__(self):
        frame, places = sys._getframe(1), []
        while frame.f_code.co_name != "main":
            places.append((frame.f_code.co_name, frame.f_lineno))
            frame = frame.f_back
        log.append((self.name, places))


def watched(name):
    thing = Quiet(name)
    watches.append(weakref.ref(thing, lambda _: log.append(name)))
    return thing


def three_locals(things, n):
    first, second, third = things.pop(), things.pop(), things.pop()
    return n + 1


def locals_at_return(things, n):
    result = three_locals(things, n)
    log.append("between")
    return result


def inner(things, n):
    own = things.pop()
    return 1000 // n


def middle(things, n):
    own = things.pop()
    return [things.pop(), inner(things, n)][1]


def nested_with_temporaries(things, n):
    return (things.pop(), middle(things, n), log.append("between"))[1]


def caught_outside(things, n):
    try:
        return middle(things, n)
    except (TypeError, ZeroDivisionError):
        log.append("handling")
    log.append("handled")


def pair(things, n):
    return things.pop(), things.pop(), n + 1


def unpacked(things, n):
    _first, second, n = pair(things, n)
    del second
    log.append("between")
    return n


def one_item_used(things, n):
    return pair(things, n)[2] + len(log)


def result_dropped(things, n):
    pair(things, n)
    return len(log)


def too_many_to_unpack(things, n):
    first, second = pair(things, n)
    return first is second


def tuple_outlives_names(things, n):
    first, second = things.pop(), things.pop()
    both = first, second
    first = second = None
    log.append(n + 1)
    both = None
    return len(log)


class Holder:
    def __init__(self, things, n):
        self.second = things.pop()
        self.first = things.pop()
        self.n = 1000 // n

    def total(self):
        return self.n + len(log)


def temporary_instance(things, n):
    return Holder(things, n).n + len(log)


def instance_in_a_local(things, n):
    holder = Holder(things, n)
    holder.second = None
    total = holder.total()
    del holder
    return total + len(log)


def detach(item, things, n):
    things.clear()
    log.append((item.name, n + 1))


def argument_loses_its_owner(things, n):
    item = things[1]
    detach(item, things, n)
    log.append("between")


def search(things, n):
    for index, item in enumerate([things.pop(), things.pop(), things.pop()]):
        if index + n > 1:
            return item.name


def return_from_a_loop(things, n):
    return search(things, n), len(log)


def drain(things):
    while things:
        yield things.pop()


def iterators_hold_their_last_tuple(things, n):
    for index, item in enumerate(drain(things)):
        del item
        log.append(index + n)


def zip_drops_the_unpaired(things, n):
    for item, index in zip(drain(things), (1, 2), strict=False):
        del item
        log.append(index + n)


def items_hold_their_last_tuple(things, n):
    table = {0: things.pop(), 1: things.pop()}
    for key, item in table.items():
        table[key] = item = None
        log.append(key + n)


def in_a_cell(things, n):
    held = things.pop()
    return lambda: held.name * (n > 0)


def closure_called_once(things, n):
    return in_a_cell(things, n)(), len(log)


def attempt(function, make, n):
    log.clear()
    things = [make(name) for name in "abcd"]
    try:
        log.append(function(things, n))
    except (TypeError, ValueError, ZeroDivisionError) as error:
        log.append(repr(error))
    log.append("returned")
    things.clear()


def forget_training(function):
    callees = three_locals, inner, middle, pair, Holder.__init__, detach, search, in_a_cell
    for it in (function, *callees):
        it.__code__ = it.__code__.replace()


def main():
    for function in (
        locals_at_return, nested_with_temporaries, caught_outside, unpacked, one_item_used,
        result_dropped, too_many_to_unpack, tuple_outlives_names, temporary_instance,
        instance_in_a_local, argument_loses_its_owner, return_from_a_loop,
        iterators_hold_their_last_tuple, zip_drops_the_unpaired, items_hold_their_last_tuple,
        closure_called_once,
    ):  # fmt: skip
        for trained_on in (Quiet, Noisy):
            forget_training(function)
            for _ in range(HOT):
                attempt(function, trained_on, 1)
            for n in (1, 2**70, 0.5, 0, None):
                for make in (Noisy, watched):
                    attempt(function, make, n)
                    print(function.__name__, n, log)


main()
