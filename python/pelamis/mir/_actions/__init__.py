"""One class for each variant of `Action` in the `pelamis-mir` crate.

A field picks operands and results by their places on the operand stack, which `Action` states.
Fields print in the order in which they are declared.
"""

from pelamis.mir._actions import containers, exceptions, functions, modules, objects, variables
from pelamis.mir._nodes import SerialMirNode

BY_NAME: dict[str, type[SerialMirNode]] = {
    name.removesuffix("MirNode"): value
    for module in (variables, objects, containers, functions, exceptions, modules)
    for name, value in vars(module).items()
    if isinstance(value, type) and SerialMirNode in value.__bases__
}
