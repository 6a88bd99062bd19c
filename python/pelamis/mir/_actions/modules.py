"""Actions of imports, class bodies and the top level."""

from pelamis.mir._fields import Parameter, all_operands, operand, output
from pelamis.mir._nodes import SerialMirNode

# Imports


class ImportMirNode(SerialMirNode):
    """`result = __import__(name, fromlist=names, level=level)`"""

    name = Parameter[str]()
    level = operand(0)
    names = operand(1)
    result = output()


class ImportLazilyMirNode(SerialMirNode):
    """Like Import, but `result` is a placeholder until it is first used."""

    name = Parameter[str]()
    level = operand(0)
    names = operand(1)
    result = output()


class ImportFromMirNode(SerialMirNode):
    """`result` is what `from module import name` binds."""

    module = operand(0)
    name = Parameter[str]()
    result = output()


class ImportAllMirNode(SerialMirNode):
    """`from module import *`"""

    module = operand(0)


# Classes and modules


class LoadClassBuilderMirNode(SerialMirNode):
    """`result = builtins.__build_class__`"""

    result = output()


class LoadClassCellMirNode(SerialMirNode):
    """`result = name`, from a class body's namespace or else from an outer function's cell."""

    name = Parameter[str]()
    result = output()


class LoadNamespaceMirNode(SerialMirNode):
    """`result` is the namespace of a class body."""

    result = output()


class LoadEntryOrCellMirNode(SerialMirNode):
    """`result = name`, from `namespace` or else from an outer function's cell."""

    namespace = operand(0)
    name = Parameter[str]()
    result = output()


class LoadEntryOrGlobalMirNode(SerialMirNode):
    """`result = name`, from `namespace` or else from the globals or the built-ins."""

    namespace = operand(0)
    name = Parameter[str]()
    result = output()


class TypingMirNode(SerialMirNode):
    """Makes or completes a type parameter, a generic class or function, or a `type` alias."""

    operation = Parameter[str]()
    arguments = all_operands()
    result = output()


class SetUpAnnotationsMirNode(SerialMirNode):
    """Makes `__annotations__` in a module or a class body, unless it is there."""


class DisplayMirNode(SerialMirNode):
    """`sys.displayhook(value)`, for an expression at the interactive prompt."""

    value = operand(0)
