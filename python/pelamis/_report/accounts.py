"""Sorts each function's time into compiled code, the interpreter, C code and waiting."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pelamis._native import _FunctionFacts, _StepFacts

_LOADS = {"Literal", "LoadLocal", "LoadCell", "LoadGlobal", "LoadName", "Null"}
_CALLS = {"Call", "CallUnpacked"}
# The other actions that can run C code for long.
_OPERATIONS = {
    *("Binary", "InPlace", "Unary", "Compare", "CompareToBool", "Contains", "Format", "Next"),
    *("LoadItem", "StoreItem", "DeleteItem", "LoadSlice", "StoreSlice"),
    *("ListExtend", "SetUpdate", "DictUpdate"),
}
# Fewer samples than this cannot show that an instruction stands out.
_LEAST_SECONDS = 0.005


class Use(Enum):
    """What time can go into, as the report names it."""

    NATIVE = "compiled code"
    INTERPRETER = "interpreter"
    C = "C code"
    WAITING = "waiting"
    COMPILER = "compiling"


@dataclass
class Account:
    """One function's seconds."""

    facts: _FunctionFacts
    uses: dict[Use, float]
    outside: list[float]
    """For each of its steps, those in C code or waiting."""

    @classmethod
    def of(cls, facts: _FunctionFacts) -> Account:
        steps, in_c = facts["steps"], _seconds_in_c(facts)
        uses = {
            Use.NATIVE: facts["native"],
            Use.INTERPRETER: sum(step["interpreted"] for step in steps) - sum(in_c),
            Use.C: sum(step["called_out"] for step in steps) + sum(in_c),
            Use.WAITING: sum(step["waiting"] for step in steps),
            Use.COMPILER: facts["compiling"],
        }
        outside = [c + s["called_out"] + s["waiting"] for c, s in zip(in_c, steps, strict=True)]
        return cls(facts, uses, outside)

    @property
    def seconds(self) -> float:
        return sum(self.uses.values())


def _seconds_in_c(facts: _FunctionFacts) -> list[float]:
    """For each step, the part of the interpreter's time that went into C code.

    Bytecode spreads its time about evenly, so an instruction that outweighs all the loads does more
    than it seems. In code that Pelamis had to leave alone, only a call is believed to.
    """
    steps, (kind, _) = facts["steps"], facts["obstacle"] or ("cold", "")
    loads = sum(step["interpreted"] for step in steps if step["action"] in _LOADS)
    suspects = _CALLS | _OPERATIONS if kind in ("cold", "small") else _CALLS

    def stands_out(step: _StepFacts) -> bool:
        may_run_c = step["action"] in suspects and "calls Python" not in step["traits"]
        return may_run_c and step["interpreted"] > max(2 * loads, _LEAST_SECONDS)

    return [step["interpreted"] if stands_out(step) else 0.0 for step in steps]
