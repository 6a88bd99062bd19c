"""Exceptions that native code raises and catches have the interpreter's tracebacks and effects."""

import gc
import sys
import traceback

gc.disable()  # When it runs may differ.
log = []


class Noisy:
    def __init__(self, name):
        self.name = name

    def __del__(self):
        log.append((self.name, sys._getframe(1).f_lineno, repr(sys.exception())))

    def __iter__(self):
        return self

    def __next__(self):
        return 1

    def __enter__(self):
        return self.name

    def __exit__(self, kind, error, trace):
        log.append(("exit", kind, trace and trace.tb_lineno, sys._getframe(1).f_lineno))
        if self.name == "fails":
            raise OSError("from exit")
        return self.name == "swallows"


class Odd(Exception):
    def __new__(cls):
        return 7


class Picky(Exception):
    def __init__(self, needed):
        pass


def fail(value):
    raise value


def describe(error):
    if not isinstance(error, BaseException):
        return error
    places = [(it.name, it.lineno, it.colno) for it in traceback.extract_tb(error.__traceback__)]
    links = [describe(it) for it in (error.__cause__, error.__context__)]
    return repr(error), places, error.__suppress_context__, links


def raising(value):
    try:
        raise value
    except BaseException as error:
        return describe(error)


def raising_from(value):
    try:
        raise KeyError from value
    except Exception as error:
        return describe(error)


def matching(value):
    try:
        try:
            fail(KeyError(1))
        except value:
            return "matched"
    except (TypeError, KeyError) as error:
        return describe(error)


def dropping(value):
    try:
        for _ in Noisy("iterator"):
            for i in range(3):
                for _ in [Noisy("item")]:
                    print(Noisy("first"), i * 0.5, Noisy("second"), fail(value))
    except Exception as error:
        log.append("caught")
        return describe(error)


def cleaning_up(value):
    try:
        for _ in Noisy("iterator"):
            try:
                [fail(value) for _ in Noisy("inner")]
            except ValueError:
                raise
            except KeyError:
                raise IndexError("instead")  # noqa: B904
            finally:
                log.append(repr(sys.exception()))
    except Exception as error:
        return describe(error), sys.exception() is error


def raising_nothing(value):
    try:
        raise
    except RuntimeError as error:
        return describe(error)


def leaving(value):
    try:
        with Noisy("passes"), Noisy("swallows"):
            fail(value)
        with Noisy("passes"), Noisy("fails"):
            fail(value)
    except OSError as error:
        return describe(error)


def closing_over(value):
    try:
        fail(value)
    except Exception as error:
        peek = lambda: error  # noqa: E731, F821
        log.append(repr(peek()))
    try:
        return peek()
    except NameError as unbound:
        return str(unbound)


def looping_within(value):
    total = 0
    try:
        with Noisy("passes"):
            try:
                fail(value)
            finally:
                for i in range(40):
                    total += i * 0.5
    except Exception as error:
        while total < 500:
            total += 3
        return total, describe(error)


def values():
    yield from (KeyError, ValueError("made"), Odd, Picky, None, 7, int)
    yield from ((KeyError, 7), (ValueError, LookupError))


cases = [raising, raising_from, matching, dropping, cleaning_up, raising_nothing, leaving]
for case in [*cases, closing_over, looping_within]:
    seen = set()
    for _ in range(30):
        for index, value in enumerate(values()):
            seen.add(f"{index} {case(value)} {log} {sys.exception()}")
            log.clear()
    gc.collect()
    log.clear()
    print(case.__name__, *sorted(seen), sep="\n  ")
