"""Every way of passing an argument binds as usual."""

import itertools
import sys

SIGNATURES = ["a, b=2", "a, /, b, *, é=3", "a=0, *r", "a, /, **k", "*r, b, **k", "a, *, b=1, é"]
CALLS = ["", "1", "1, 2", "1, 2, 3", "a=1", "1, b=5", "1, a=4", "b=1, a=2", "1, é=7, b=6", "1, z=0"]
VALUE = object()
for signature, arguments in itertools.product(SIGNATURES, CALLS):
    scope = {"value": VALUE}
    exec(f"def callee({signature}): return sorted(locals().items())", scope)
    exec(f"def call(): return callee({arguments.replace('1', 'value')})", scope)
    outcomes = set()
    for _ in range(150):
        try:
            outcomes.add(repr(scope["call"]()).replace(repr(VALUE), "value"))
        except TypeError as error:
            outcomes.add(str(error))
    print(signature, "<-", arguments, outcomes, sys.getrefcount(VALUE))
    scope.clear()
