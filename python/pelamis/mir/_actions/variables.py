"""Actions that make values, and move them between `@` names and variables."""

from pelamis.mir._fields import Parameter, Result, all_operands, operand, output
from pelamis.mir._nodes import SerialMirNode

# Values


class LiteralMirNode(SerialMirNode):
    """`result = value`, for a constant."""

    value = Parameter[object]()
    result = output()


class NullMirNode(SerialMirNode):
    """`result` holds nothing: it stands for an argument that is not passed, or an unused slot."""

    result = output()


class AssignMirNode(SerialMirNode):
    """`targets = sources`, all at once, on the way into a Join."""

    sources = all_operands()
    targets = Result(lambda node: node.results)


class DiscardMirNode(SerialMirNode):
    """Lets go of `value`."""

    value = operand(0)


# Variables


class LoadLocalMirNode(SerialMirNode):
    """`result = name`, for a local. If the local is kept in a cell, gives the cell itself."""

    name = Parameter[str]()
    result = output()


class TakeLocalMirNode(SerialMirNode):
    """Moves the local `name`, bound or not, into `result`, to free it for a comprehension."""

    name = Parameter[str]()
    result = output()


class StoreLocalMirNode(SerialMirNode):
    """`name = value`, for a local."""

    name = Parameter[str]()
    value = operand(0)


class DeleteLocalMirNode(SerialMirNode):
    """`del name`, for a local."""

    name = Parameter[str]()


class MakeCellMirNode(SerialMirNode):
    """Moves the local `name`, bound or not, into a new cell for inner functions to share."""

    name = Parameter[str]()


class CopyFreeVariablesMirNode(SerialMirNode):
    """Takes the cells of `names` from the function's closure."""

    names = Parameter[tuple[str, ...]]()


class LoadCellMirNode(SerialMirNode):
    """`result = name`, for a variable in a cell."""

    name = Parameter[str]()
    result = output()


class StoreCellMirNode(SerialMirNode):
    """`name = value`, for a variable in a cell."""

    name = Parameter[str]()
    value = operand(0)


class DeleteCellMirNode(SerialMirNode):
    """`del name`, for a variable in a cell."""

    name = Parameter[str]()


class LoadGlobalMirNode(SerialMirNode):
    """`result = name`, for a global or a built-in."""

    name = Parameter[str]()
    result = output()


class StoreGlobalMirNode(SerialMirNode):
    """`name = value`, for a global."""

    name = Parameter[str]()
    value = operand(0)


class DeleteGlobalMirNode(SerialMirNode):
    """`del name`, for a global."""

    name = Parameter[str]()


class LoadNameMirNode(SerialMirNode):
    """`result = name`, in a module or a class body."""

    name = Parameter[str]()
    result = output()


class StoreNameMirNode(SerialMirNode):
    """`name = value`, in a module or a class body."""

    name = Parameter[str]()
    value = operand(0)


class DeleteNameMirNode(SerialMirNode):
    """`del name`, in a module or a class body."""

    name = Parameter[str]()
