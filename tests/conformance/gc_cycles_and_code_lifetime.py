"""The collector reclaims cycles made by hot code, spares live ones, and being hot keeps no
object alive.
"""

import gc
import operator
import weakref
from itertools import chain, islice


def ticks(n, *changes):
    """Count to n before and after each change; changes run inside C code, so the loop has
    no cold branch.
    """
    parts = [range(n)]
    for change in changes:
        parts += [islice(map(operator.call, [change]), 1, None), range(n)]
    return chain(*parts)


class Node:
    def __init__(self, value):
        self.value, self.link = value, self

    def get(self):
        return self.value


def cycles(steps):
    keeper, references = Node(7), []
    for i in steps:
        node = Node(i)
        references.append(weakref.ref(node))
        keeper.value += node.link.get()
    gc.collect()
    return keeper.link.value, sum(r() is not None for r in references)


print(cycles(ticks(5000, gc.collect)))


def automatic(limit):
    kept = []
    for _ in range(limit):
        if len(kept) == 20000:
            watch = weakref.ref(Node(0), gone.append)
        kept.append([len(kept)])
        if gone:
            return watch() is None
    return False


gone = []
print("collected without being asked", automatic(300000))


def total(thing, n):
    result = 0
    for _ in range(n):
        result += thing.get() + CURRENT.value
    return result


def short_lived():
    class Local(Node):
        def get(self):
            return 2

    thing = Local(1)
    print(total(thing, 20000))
    return weakref.ref(thing), weakref.ref(Local), weakref.ref(Local.get)


CURRENT = Node(1)
references = [*short_lived(), weakref.ref(CURRENT)]
CURRENT = None
gc.collect()
gc.collect()
print([r() is None for r in references])
