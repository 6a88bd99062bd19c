"""Actions that raise and handle exceptions, and those of `with`."""

from pelamis.mir._fields import Operand, Parameter, Result, operand, optional_operand, output
from pelamis.mir._nodes import SerialMirNode


def _origin(names: tuple[str, ...]) -> str | None:
    return names[0] if len(names) > 1 else None


# Exceptions


class RaiseMirNode(SerialMirNode):
    """`raise exception from cause`, or a bare `raise`. Ends the chain."""

    exception = optional_operand(0)
    cause = optional_operand(1)


class ReraiseMirNode(SerialMirNode):
    """Sends `exception` on its way, as if from `origin` if there is one. Ends the chain."""

    exception = operand(-1)
    origin = Operand(lambda node: _origin(node.operands))


class CatchMirNode(SerialMirNode):
    """Takes the `exception` in flight, and its `origin` if a Reraise or RecoverThrow needs one."""

    origin = Result(lambda node: _origin(node.results))
    exception = output(-1)


class EnterHandlerMirNode(SerialMirNode):
    """Makes `exception` the one being handled, in place of `previous`. `result` is the same."""

    exception = operand(0)
    previous = output(0)
    result = output(1)


class LeaveHandlerMirNode(SerialMirNode):
    """Makes `previous` the exception being handled again."""

    previous = operand(0)


class ExceptionMatchesMirNode(SerialMirNode):
    """`result` says whether `except classes` catches `exception`."""

    exception = operand(0)
    classes = operand(1)
    result = output()


class SplitExceptionGroupMirNode(SerialMirNode):
    """`match` is what `except* classes` catches of `exception`, or `None`. `rest` remains."""

    exception = operand(0)
    classes = operand(1)
    rest = output(0)
    match = output(1)


class MergeExceptionGroupsMirNode(SerialMirNode):
    """`result` is what to raise, or `None`, after `except*` clauses have `raised` a list."""

    original = operand(0)
    raised = operand(1)
    result = output()


class LoadAssertionErrorMirNode(SerialMirNode):
    """`result = AssertionError`, whatever that name is bound to."""

    result = output()


# Context managers


class EnterContextMirNode(SerialMirNode):
    """`result = manager.__enter__()`, and `exit = manager.__exit__`."""

    manager = operand(0)
    exit = output(0)
    result = output(1)


class EnterAsyncContextMirNode(SerialMirNode):
    """`result = manager.__aenter__()`, and `exit = manager.__aexit__`."""

    manager = operand(0)
    exit = output(0)
    result = output(1)


class LoadSpecialMirNode(SerialMirNode):
    """Looks up a context manager's `method` as the `callee` and `implicit` of a Call."""

    manager = operand(0)
    method = Parameter[str]()
    callee = output(0)
    implicit = output(1)


class ExitContextMirNode(SerialMirNode):
    """`result = exit(type, exception, traceback)`, as `exception` leaves a `with`."""

    exit = operand(0)
    implicit = Operand(lambda node: node.operands[1] if len(node.operands) == 3 else None)
    exception = operand(-1)
    result = output()
