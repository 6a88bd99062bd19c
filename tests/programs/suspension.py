"""Generators and coroutines that native code runs are suspended, and fail, as the interpreter's."""

import gc
import sys
import traceback
import types

log = []


class Noisy:
    def __init__(self, name):
        self.name = name

    def __del__(self):
        log.append(self.name)

    def __repr__(self):
        return self.name


def nested(limit):
    total = 0.5
    for i in range(limit):
        for j in (1, 2000, 3):
            if (i + j) % 2:
                total += (yield total * j) or 0
        yield [i, Noisy("kept"), (yield)][0]
    return total


def handling(limit):
    for i in range(limit):
        try:
            try:
                yield 1 // i
            except ZeroDivisionError:
                yield repr(sys.exception())
                raise
            finally:
                yield "finally"
        except ArithmeticError as error:
            yield [it.lineno for it in traceback.extract_tb(error.__traceback__)]
    raise StopIteration


class Listed(list):
    pass


def sequences(_):
    for sequence in ("ab", Listed([1, 2]), b"c", (4,), range(2)):
        yield from sequence


def delegating(limit):
    result = yield from nested(limit)
    yield from [result, Noisy("listed")]
    yield from (i * 1.5 for i in range(limit) if i)
    for bad in (7, finished_coroutine()):
        try:
            yield from bad
        except TypeError as error:
            yield str(error)


def finished_coroutine():
    coroutine = awaiting(0)
    coroutine.close()
    return coroutine


@types.coroutine
def pause(value):
    return (yield value)


class Awaits:
    def __init__(self, result):
        self.result = result

    def __await__(self):
        return self.result


class Async:
    """Each of its methods returns the value that it is given for it."""

    def __init__(self, **results):
        self.results = results

    def __aenter__(self):
        return self.results.get("enter") or pause("enter")

    def __aexit__(self, kind, *_):
        return self.results.get("exit") or pause(kind)

    def __aiter__(self):
        return self.results.get("iter", self)

    def __anext__(self):
        return self.results["next"]


class OnlyEnters:
    __aenter__ = Async.__aenter__


async def counting(limit):
    for i in range(limit):
        yield i * 1000 + (await pause("within") or 0)


async def awaiting(limit):
    total = 0
    async with Async() as entered:
        async for item in counting(limit):
            total += item + (await Awaits(iter(())) or 0)
    return entered, total, [it async for it in counting(2)]


async def misusing(limit):
    busy = awaiting(1)
    busy.send(None)
    for bad in (7, Awaits(7), Awaits(pause(0)), Awaits(finished_coroutine()), busy):
        try:
            await bad
        except (TypeError, RuntimeError) as error:
            await pause(str(error))
    for bad in (7, OnlyEnters(), Async(enter=7), Async(exit=7)):
        try:
            async with bad:
                pass
        except TypeError as error:
            await pause(str(error))
    for bad in (7, Async(iter=7), Async(next=7), Async()):
        try:
            async for _ in bad:
                pass
        except (TypeError, KeyError) as error:
            await pause(f"{error} {error.__cause__}")
    busy.throw(KeyError)


def look_at(generator):
    prefix = "gi" if isinstance(generator, types.GeneratorType) else "cr"
    frame = getattr(generator, f"{prefix}_frame")
    awaited = getattr(generator, "gi_yieldfrom" if prefix == "gi" else "cr_await")
    numbers = {name: it for name, it in frame.f_locals.items() if isinstance(it, int | float)}
    return frame.f_lineno, frame.f_lasti, numbers, type(awaited).__name__


def drive(make, stop_at, stop):
    generator = make(3)
    try:
        for step in range(40):
            if step == stop_at:
                log.append(stop(generator))
            log.append(repr(generator.send(step if step % 4 == 1 and stop_at < 0 else None)))
    except Exception as error:
        places = [(it.name, it.lineno) for it in traceback.extract_tb(error.__traceback__)]
        log.append((repr(error), repr(error.__context__), places))


def throw(generator):
    return generator.throw(OverflowError)


def close(generator):
    return generator.close()


def collect(_):
    return gc.collect(0) >= 0


for make in (nested, handling, sequences, delegating, awaiting, misusing):
    seen = set()
    for _ in range(6):
        for stop in (throw, close, look_at, collect):
            for stop_at in (-1, 1, 2, 3, 4, 9) if make is not misusing else (99,):
                drive(make, stop_at, stop)
                seen.add(f"{stop.__name__} {stop_at} {log}")
                log.clear()
    print(make.__name__, *sorted(seen), sep="\n  ")
