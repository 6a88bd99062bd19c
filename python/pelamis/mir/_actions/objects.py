"""Actions on any object: attributes, items, operators, iteration and patterns."""

from pelamis.mir._fields import Parameter, Result, operand, output, raw_parameter
from pelamis.mir._nodes import SerialMirNode


def _unpacked(node: SerialMirNode) -> tuple[str, ...]:
    return node.results[::-1]


# Attributes and items


class LoadAttributeMirNode(SerialMirNode):
    """`result = owner.attribute`"""

    owner = operand(0)
    attribute = Parameter[str]()
    result = output()


class StoreAttributeMirNode(SerialMirNode):
    """`owner.attribute = value`"""

    owner = operand(1)
    attribute = Parameter[str]()
    value = operand(0)


class DeleteAttributeMirNode(SerialMirNode):
    """`del owner.attribute`"""

    owner = operand(0)
    attribute = Parameter[str]()


class LoadMethodMirNode(SerialMirNode):
    """Looks up `owner.attribute` as the `callee` and `implicit` of a Call, without binding it."""

    owner = operand(0)
    attribute = Parameter[str]()
    callee = output(0)
    implicit = output(1)


class LoadSuperMirNode(SerialMirNode):
    """Looks up `function(cls, receiver).attribute`, where `function` is what `super` names.

    Unless the arguments are `explicit`, any other function gets none. The `result` is the callee of
    a Call if there is an `implicit`.
    """

    function = operand(0)
    cls = operand(1)
    receiver = operand(2)
    attribute = Parameter[str](lambda node: raw_parameter(node)[0])
    explicit = Parameter[bool](lambda node: raw_parameter(node)[1])
    result = output(0)
    implicit = Result(lambda node: node.results[1] if len(node.results) > 1 else None)


class LoadItemMirNode(SerialMirNode):
    """`result = container[key]`"""

    container = operand(0)
    key = operand(1)
    result = output()


class StoreItemMirNode(SerialMirNode):
    """`container[key] = value`"""

    container = operand(1)
    key = operand(2)
    value = operand(0)


class DeleteItemMirNode(SerialMirNode):
    """`del container[key]`"""

    container = operand(0)
    key = operand(1)


# Operators


class LoadSliceMirNode(SerialMirNode):
    """`result = container[start:stop]`"""

    container = operand(0)
    start = operand(1)
    stop = operand(2)
    result = output()


class StoreSliceMirNode(SerialMirNode):
    """`container[start:stop] = value`"""

    container = operand(1)
    start = operand(2)
    stop = operand(3)
    value = operand(0)


class UnaryMirNode(SerialMirNode):
    """`result = operator value`, for `+`, `-`, `~` and `not`."""

    operator = Parameter[str]()
    value = operand(0)
    result = output()


class BinaryMirNode(SerialMirNode):
    """`result = left operator right`, for arithmetic and bitwise operators."""

    operator = Parameter[str]()
    left = operand(0)
    right = operand(1)
    result = output()


class InPlaceMirNode(SerialMirNode):
    """`result` is what `left operator= right` would store. The `operator` has no `=`."""

    operator = Parameter[str]()
    left = operand(0)
    right = operand(1)
    result = output()


class CompareMirNode(SerialMirNode):
    """`result = left operator right`, for `<`, `<=`, `==`, `!=`, `>` and `>=`."""

    operator = Parameter[str]()
    left = operand(0)
    right = operand(1)
    result = output()


class CompareToBoolMirNode(SerialMirNode):
    """`result = bool(left operator right)`"""

    operator = Parameter[str]()
    left = operand(0)
    right = operand(1)
    result = output()


class ToBoolMirNode(SerialMirNode):
    """`result = bool(value)`"""

    value = operand(0)
    result = output()


class IsMirNode(SerialMirNode):
    """`result = left is right`, or `is not` if `negated`."""

    left = operand(0)
    right = operand(1)
    negated = Parameter[bool]()
    result = output()


class ContainsMirNode(SerialMirNode):
    """`result = item in container`, or `not in` if `negated`."""

    item = operand(0)
    container = operand(1)
    negated = Parameter[bool]()
    result = output()


class TruthMirNode(SerialMirNode):
    """`result = bool(value)`, for the If that follows."""

    value = operand(0)
    result = output()


class IsNoneMirNode(SerialMirNode):
    """`result = value is None`, for the If that follows."""

    value = operand(0)
    result = output()


# Iteration


class GetIteratorMirNode(SerialMirNode):
    """`result = iter(iterable)`"""

    iterable = operand(0)
    result = output()


class NextMirNode(SerialMirNode):
    """`result = next(iterator)`. At the end it holds nothing, and there is no `StopIteration`."""

    iterator = operand(0)
    result = output()


class HasItemMirNode(SerialMirNode):
    """`result` says whether Next put anything in `item`, for the If that follows."""

    item = operand(0)
    result = output()


class UnpackMirNode(SerialMirNode):
    """`items = iterable`, as in `a, b = iterable`."""

    iterable = operand(0)
    items = Result(_unpacked)


class UnpackStarredMirNode(SerialMirNode):
    """`leading, *starred, trailing = iterable`"""

    iterable = operand(0)
    leading = Result(lambda node: _unpacked(node)[: raw_parameter(node)])
    starred = Result(lambda node: _unpacked(node)[int(raw_parameter(node))])
    trailing = Result(lambda node: _unpacked(node)[raw_parameter(node) + 1 :])


# Patterns


class LengthMirNode(SerialMirNode):
    """`result = len(subject)`"""

    subject = operand(0)
    result = output()


class IsMappingMirNode(SerialMirNode):
    """`result` says whether a mapping pattern applies to `subject`."""

    subject = operand(0)
    result = output()


class IsSequenceMirNode(SerialMirNode):
    """`result` says whether a sequence pattern applies to `subject`."""

    subject = operand(0)
    result = output()


class MatchKeysMirNode(SerialMirNode):
    """`result` is a tuple of the values of `keys` in `subject`, or `None` if one is missing."""

    subject = operand(0)
    keys = operand(1)
    result = output()


class MatchClassMirNode(SerialMirNode):
    """`result` is a tuple of the attributes that a class pattern asks for, or else `None`."""

    subject = operand(0)
    cls = operand(1)
    positional_count = Parameter[int]()
    keywords = operand(2)
    result = output()
