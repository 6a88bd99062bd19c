"""An exception that leaves native code finds its own handler, however the frame was entered."""

import sys
import traceback


def fail(is_due):
    if is_due:
        raise ValueError
    return 1


def after_a_guarded_loop(count, is_due):
    try:
        for _ in range(count):
            fail(False)
    except ValueError:
        return "wrong handler"
    return fail(is_due)


def in_a_loop(count, is_due):
    caught = 0
    for i in range(count):
        try:
            fail(is_due and i % 150 == 149)
        except ValueError:
            caught += 1
    return caught


def first_in_its_try(count, is_due):
    try:
        undefined if is_due else None  # noqa: B018
    except NameError:
        return "caught"


def just_after_a_try(count, is_due):
    try:
        fail(False)
    finally:
        count += 1
    return fail(is_due)


class Guard:
    def __enter__(self):
        return self

    def __exit__(self, kind, error, place):
        print("exit", kind, place and place.tb_lineno) if kind else None


def within_a_with(count, is_due):
    with Guard():
        for i in range(count):
            fail(is_due and i == count - 1)


def in_a_comprehension(count, is_due):
    i = "kept"
    try:
        return len([fail(is_due and i == count - 1) for i in range(count)])
    except ValueError:
        return i


def closure(count, is_due):
    def inner():
        return count

    return fail(is_due) + inner()


def describe(function, count):
    try:
        return function(count, True)
    except ValueError as error:
        places = traceback.extract_tb(error.__traceback__)
        frame = error.__traceback__.tb_next.tb_frame
        return [(it.name, it.lineno, it.colno) for it in places], frame.f_lineno, [*frame.f_locals]


def from_native_code(function):
    for _ in range(300):
        function(3, False)
    return describe(function, 3)


for function in (
    after_a_guarded_loop,
    in_a_loop,
    first_in_its_try,
    just_after_a_try,
    within_a_with,
    in_a_comprehension,
    closure,
):
    print(function.__name__, describe(function, 1000), from_native_code(function), sys.exception())
