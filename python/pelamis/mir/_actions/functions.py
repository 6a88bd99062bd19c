"""Actions that make, call, suspend and leave functions."""

from pelamis.mir._fields import Operand, Parameter, operand, optional_operand, output, raw_parameter
from pelamis.mir._nodes import SerialMirNode

_ASYNC_CONTEXT_METHODS = {1: "__aenter__", 2: "__aexit__"}
_FUNCTION_PARTS = ("defaults", "keyword_defaults", "annotations", "closure", "annotate")


def _callee_and_implicit(call: SerialMirNode) -> tuple[str, str]:
    first, second = call.operands[:2]
    return (second, first) if first in call._function.nulls else (first, second)


def _first_keyword(call: SerialMirNode) -> int:
    return len(call.operands) - len(raw_parameter(call) or ())


def _keywords(call: SerialMirNode) -> tuple[tuple[str, str], ...]:
    return tuple(zip(raw_parameter(call) or (), call.operands[_first_keyword(call) :], strict=True))


def _function_part(bit: int) -> Operand[str | None]:
    def read(node: SerialMirNode) -> str | None:
        present: int = raw_parameter(node)
        index = (present % (1 << bit)).bit_count()
        return node.operands[index] if present >> bit & 1 else None

    return Operand(read)


# Functions


class CallMirNode(SerialMirNode):
    """`result = callee(implicit, arguments, keywords)`, less `implicit` if that holds nothing.

    Each of `keywords` is a pair of a keyword and an `@` name.
    """

    callee = Operand(lambda node: _callee_and_implicit(node)[0])
    implicit = Operand(lambda node: _callee_and_implicit(node)[1])
    arguments = Operand(lambda node: node.operands[2 : _first_keyword(node)])
    keywords = Operand(_keywords)
    result = output()


class CallUnpackedMirNode(SerialMirNode):
    """`result = callee(*arguments, **keywords)`. `implicit` holds nothing, as `keywords` may."""

    callee = Operand(lambda node: _callee_and_implicit(node)[0])
    implicit = Operand(lambda node: _callee_and_implicit(node)[1])
    arguments = operand(2)
    keywords = optional_operand(3)
    result = output()


class MakeFunctionMirNode(SerialMirNode):
    """`result` is a new function, from a `def`, a `lambda`, a class body or a comprehension."""

    code = operand(-1)
    defaults = _function_part(0)
    keyword_defaults = _function_part(1)
    annotations = _function_part(2)
    closure = _function_part(3)
    result = output()


class SetFunctionPartMirNode(SerialMirNode):
    """Gives `function` a `part`: one of MakeFunction's, or `annotate`. `result` is `function`."""

    function = operand(1)
    part = Parameter(lambda node: _FUNCTION_PARTS[raw_parameter(node)])
    value = operand(0)
    result = output()


class ReturnMirNode(SerialMirNode):
    """`return value`. Ends the chain."""

    value = operand(0)


# Generators and coroutines


class StartGeneratorMirNode(SerialMirNode):
    """Returns a generator or a coroutine. When that is first resumed, `result` is what was sent."""

    result = output()


class YieldMirNode(SerialMirNode):
    """`result = yield value`"""

    value = operand(0)
    result = output()


class GetDelegateMirNode(SerialMirNode):
    """`result` is the iterator that `yield from iterable` sends to."""

    iterable = operand(0)
    result = output()


class GetAwaitableMirNode(SerialMirNode):
    """`result` is the iterator that `await value` sends to.

    `returned_by` is `__aenter__` or `__aexit__`, if `value` comes from one of them.
    """

    value = operand(0)
    returned_by = Parameter(lambda node: _ASYNC_CONTEXT_METHODS.get(raw_parameter(node)))
    result = output()


class SendMirNode(SerialMirNode):
    """Sends `value` to `receiver`. `result` is what that yields or returns."""

    receiver = operand(0)
    value = operand(1)
    result = output()


class HasYieldedMirNode(SerialMirNode):
    """`result` says whether Send's `reply` was yielded, for the If that follows."""

    reply = operand(0)
    result = output()


class FinishSendMirNode(SerialMirNode):
    """Lets go of `receiver`, which has returned `value`. `result` is that."""

    receiver = operand(0)
    value = operand(1)
    result = output()


class RecoverThrowMirNode(SerialMirNode):
    """`result` is the value of `exception` if that is a `StopIteration`. Else raises it again."""

    sent = operand(0)
    exception = operand(1)
    result = output()


class ConvertStopIterationMirNode(SerialMirNode):
    """`result` is what a generator raises for `exception`: a `RuntimeError` for `StopIteration`."""

    exception = operand(0)
    result = output()


class WrapAsyncYieldMirNode(SerialMirNode):
    """`result` marks `value` as an asynchronous generator's `yield`, and not its `await`."""

    value = operand(0)
    result = output()


class GetAsyncIteratorMirNode(SerialMirNode):
    """`result = aiter(iterable)`"""

    iterable = operand(0)
    result = output()


class AsyncNextMirNode(SerialMirNode):
    """`result` is the iterator that `await anext(iterator)` sends to."""

    iterator = operand(0)
    result = output()


class EndAsyncForMirNode(SerialMirNode):
    """Lets go of `iterator`, and raises `exception` again unless it is `StopAsyncIteration`."""

    iterator = operand(0)
    exception = operand(1)
