"""The program that `loop_support` runs: calls each loop repeatedly, and prints all that it did."""

# ruff: noqa: E402

import pelamis
from pelamis._native import stats  # A wrapper in Python would be compiled, and count itself.

IS_ENABLED = pelamis.is_enabled()
pelamis.disable()  # The eager modes would spend seconds on the imports.

import json
import math
import sys
import warnings
from array import array

import numpy as np

N = 131  # Enough iterations to be compiled, and a tail at every size of vector.
CALLS = 12


def ramp(dtype="f8", shape=N):
    """Numbers from 1 to 11, in no order."""
    values = np.arange(np.prod(shape)) * 7 % 11 + 1
    kind = np.dtype(dtype).kind
    values = {"b": values % 2, "f": values / 1.1 + 0.1, "c": values + 1j / values}.get(kind, values)
    return values.astype(dtype).reshape(shape)


def describe(value):
    if isinstance(value, tuple | list):
        return [describe(item) for item in value]
    if isinstance(value, np.ndarray | np.generic):
        exact = value.tolist() if value.dtype == object else value.tobytes().hex()
        return f"{type(value).__name__} {value.dtype} {value.shape} {exact}"
    if isinstance(value, memoryview):
        return "released" if "released" in repr(value) else value.hex()
    return f"{type(value).__name__} {value!r}"


def call(source, setup):
    """What one call on fresh arguments did, and how it moved the counters."""
    arguments, result, error = {}, None, None
    with np.errstate(), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        exec(setup, source, arguments)
        probe = source["probe"]
        before = stats()
        try:
            result = probe(**arguments)
        except Exception as raised:
            error = raised
        after = stats()
    outcome = {
        "result": describe(result),
        "arguments": {name: describe(value) for name, value in arguments.items()},
        "warnings": [f"{it.category.__name__}: {it.message}, line {it.lineno}" for it in caught],
        "error": None,
    }
    if error:
        place = error.__traceback__.tb_next
        counter = place.tb_frame.f_locals.get("i")
        outcome["error"] = f"{type(error).__name__}: {error}, line {place.tb_lineno}, i = {counter}"
    return outcome, {name: after[name] - before[name] for name in after}


def repeat(source, setup):
    outcomes, counters = [], []
    setup = compile(setup, "<setup>", "exec")
    for _ in range(CALLS if IS_ENABLED else 1):
        outcome, moved = call(source, setup)
        counters.append(moved)
        if outcome not in outcomes:
            outcomes.append(outcome)
    return {"outcomes": outcomes, "counters": counters}


def main(loops):
    if IS_ENABLED:
        pelamis.enable()
    reports = {}
    for name, (text, setup, change) in loops.items():
        source = {
            "np": np,
            "math": math,
            "array": array,
            "ramp": ramp,
            "N": N,
            "warnings": warnings,
        }
        exec(text, source)
        print(f"warming {name}", file=sys.stderr)
        reports[name] = {"warm": repeat(source, setup)}
        print(f"warmed {name}", file=sys.stderr)
        if change:
            reports[name]["changed"] = repeat(source, f"{setup}\n{change}")
    print(json.dumps(reports))
