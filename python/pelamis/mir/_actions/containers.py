"""Actions that build containers and strings."""

from pelamis.mir._fields import Operand, Parameter, all_operands, operand, optional_operand, output
from pelamis.mir._nodes import SerialMirNode


class BuildTupleMirNode(SerialMirNode):
    """`result = (items)`"""

    items = all_operands()
    result = output()


class BuildListMirNode(SerialMirNode):
    """`result = [items]`"""

    items = all_operands()
    result = output()


class BuildSetMirNode(SerialMirNode):
    """`result = {items}`"""

    items = all_operands()
    result = output()


class BuildDictMirNode(SerialMirNode):
    """`result = {key: value, ...}`, for each of `keys` and `values`."""

    keys = Operand(lambda node: node.operands[::2])
    values = Operand(lambda node: node.operands[1::2])
    result = output()


class BuildKeyedDictMirNode(SerialMirNode):
    """`result = dict(zip(keys, values))`, where `keys` holds one tuple."""

    keys = operand(-1)
    values = Operand(lambda node: node.operands[:-1])
    result = output()


class BuildStringMirNode(SerialMirNode):
    """`result = "".join(parts)`"""

    parts = all_operands()
    result = output()


class BuildSliceMirNode(SerialMirNode):
    """`result = slice(start, stop, step)`"""

    start = operand(0)
    stop = operand(1)
    step = optional_operand(2)
    result = output()


class FormatMirNode(SerialMirNode):
    """`result = f"{value!conversion:specification}"`, where `conversion` is `s`, `r` or `a`."""

    value = operand(0)
    conversion = Parameter[str | None]()
    specification = optional_operand(1)
    result = output()


class ConvertMirNode(SerialMirNode):
    """`result` is `str`, `repr` or `ascii` of `value`, as `conversion` is `s`, `r` or `a`."""

    value = operand(0)
    conversion = Parameter[str]()
    result = output()


class BuildInterpolationMirNode(SerialMirNode):
    """`result` is the `{value!conversion:specification}` of a template string."""

    value = operand(0)
    source = operand(1)
    conversion = Parameter[str | None]()
    specification = optional_operand(2)
    result = output()


class BuildTemplateMirNode(SerialMirNode):
    """`result` is a template string, from two tuples."""

    strings = operand(0)
    interpolations = operand(1)
    result = output()


class ListAppendMirNode(SerialMirNode):
    """`container.append(item)`, for a list being built."""

    container = operand(0)
    item = operand(1)


class ListExtendMirNode(SerialMirNode):
    """`container.extend(iterable)`, for a list being built."""

    container = operand(0)
    iterable = operand(1)


class ListToTupleMirNode(SerialMirNode):
    """`result = tuple(container)`, for a list that has been built."""

    container = operand(0)
    result = output()


class SetAddMirNode(SerialMirNode):
    """`container.add(item)`, for a set being built."""

    container = operand(0)
    item = operand(1)


class SetUpdateMirNode(SerialMirNode):
    """`container.update(iterable)`, for a set being built."""

    container = operand(0)
    iterable = operand(1)


class DictAddMirNode(SerialMirNode):
    """`container[key] = value`, for a dict being built."""

    container = operand(0)
    key = operand(1)
    value = operand(2)


class DictUpdateMirNode(SerialMirNode):
    """`container.update(mapping)`, for a dict being built."""

    container = operand(0)
    mapping = operand(1)


class MergeKeywordsMirNode(SerialMirNode):
    """Adds `**mapping` to the `keywords` for `callee`, and raises if one is repeated."""

    callee = operand(0)
    keywords = operand(1)
    mapping = operand(2)
