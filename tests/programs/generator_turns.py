"""Generators that C code resumes, alone and at the end of a chain of `yield from`."""

import sys
import traceback


class Noisy:
    def __init__(self, name):
        self.name = name

    def __del__(self):
        log.append(self.name)


def state(generator):
    frame = generator.gi_frame
    # 3.11 can crash if it is asked this of one that is running.
    delegate = generator.gi_suspended and generator.gi_yieldfrom
    return generator.gi_running, generator.gi_suspended, frame and frame.f_lineno, bool(delegate)


def leaf(ending):
    held = Noisy("leaf")
    received = yield 1
    log.append((received, repr(sys.exception()), [state(it) for it in chain]))
    log.append([(it.name, it.lineno) for it in traceback.extract_stack()[-4:]])
    yield 2
    return ending()


def middle(ending, depth):
    held = Noisy(depth)
    inner = middle(ending, depth - 1) if depth else leaf(ending)
    chain.append(inner)
    try:
        raise KeyError(depth)
    except KeyError:
        try:
            result = yield from inner
        except ZeroDivisionError:
            result = "caught"
    yield result
    return result


def stop():
    raise StopIteration


def reenter():
    return next(chain[0])


def profile():
    sys.setprofile(lambda frame, event, _: log.append((frame.f_code.co_name, event)))


def by_steps(generator):
    for item in generator:
        log.append((item, [state(it) for it in chain]))


def by_sending(generator):
    def sender():
        return (yield from generator)

    outer = sender()
    log.extend([next(outer), outer.send("sent"), *outer])


def by_next(generator):
    while True:
        log.append(next(generator))


def by_throwing(generator):
    log.extend([next(generator), next(generator), generator.throw(ZeroDivisionError), *generator])


ENDINGS = [lambda: None, lambda: (7,), lambda: 1 / 0, lambda: [][0], stop, reenter]
CONSUMERS = [list, by_steps, by_sending, by_next, by_throwing]


def attempt(consume, ending):
    log.clear()
    chain[:] = [middle(ending, 2)]
    try:
        log.append(consume(chain[0]))
    except Exception as error:
        places = [(it.name, it.lineno) for it in traceback.extract_tb(error.__traceback__)]
        log.append((repr(error), repr(error.__cause__), repr(error.__context__), places))
    sys.setprofile(None)
    log.append([state(it) for it in chain])
    chain.clear()


log, chain = [], []
for consume in CONSUMERS:
    for ending in ENDINGS:
        for _ in range(25):
            attempt(consume, ending)
        print(log)
attempt(list, profile)
print(log)


def countdown(depth):
    if depth:
        yield from countdown(depth - 1)
    yield depth


print(sum(countdown(300)), sum(sum(it * it for it in range(n)) for n in range(300)))
try:
    list(countdown(10**6))
except RecursionError:
    print("too deep")
