"""Functions that exceptions leave again and again, with all sorts of things in their frames."""

import sys
import traceback


class Noisy:
    def __init__(self, name):
        self.name = name

    def __del__(self):
        log.append(self.name)


def fail(number):
    if number % 3:
        raise ValueError(number)
    return number


def within_loops(number):
    total = number * 1.5
    for index in range(number, number + 2):
        for item in [Noisy("first"), Noisy("second")]:  # noqa: B007
            total += [Noisy("operand"), index << 40, callee[0](number)][2]
    return total, item.name


def within_pairs(number):
    for one, other in zip([Noisy("one")], [Noisy("other")]):  # noqa: B905
        return one.name, other.name, callee[0](number)


def raises_itself(number):
    for item in (Noisy("item"), number):
        pair = (item, number + 1000)
        raise KeyError(pair[1]) from None


def within_a_handler(number):
    try:
        raise KeyError(number)
    except KeyError as error:
        return error.args, callee[0](number)


def unmatched(number):
    held = Noisy("held")
    try:
        return [callee[0](it) for it in (0, number)]
    except KeyError:
        return None


def generates(number):
    return list(callee[0](number + it) for it in range(2))  # noqa: C400


def attempt(function, number):
    log.clear()
    try:
        log.append(function(number))
    except Exception as error:
        walk = traceback.walk_tb(error.__traceback__.tb_next)
        log.append([(line, sorted(frame.f_locals)) for frame, line in walk])
        log.append((repr(error), repr(error.__context__)))
    log.append(sys.exception())


log, callee = [], [fail]
for function in [within_loops, within_pairs, raises_itself, within_a_handler, unmatched, generates]:
    for number in range(400):
        attempt(function, number)
        if number > 396:
            print(log)
