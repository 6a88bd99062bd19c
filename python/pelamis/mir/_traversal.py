"""Walks and lists a whole function, without recursion."""

from __future__ import annotations

from collections.abc import Iterator

from pelamis.mir._nodes import HasNextMirNode, IfMirNode, JoinMirNode, MirNode, label


def walk(node: MirNode, /) -> Iterator[MirNode]:
    """Every node of the function that `node` belongs to, once, handlers included.

    The entry is first. Chains stay together, and come in reverse postorder.
    """
    return (member for chain in _chains(_entry_of(node, "walk")) for member in chain)


def listing(node: MirNode, /) -> str:
    """The function that `node` belongs to, as text for people, in the order of `walk`."""
    lines = []
    for join, *members in _chains(_entry_of(node, "listing")):
        lines.append(f"{label(join)}:")
        for member in members:
            handler = f"  except {label(member.handler)}" if member.handler else ""
            lines.append(f"    {member}{handler}")
        last = members[-1] if members else join
        if isinstance(last, HasNextMirNode) and last.next:
            lines.append(f"    goto {label(last.next)}")
    return "\n".join(lines)


def _entry_of(node: object, caller: str) -> JoinMirNode:
    if not isinstance(node, MirNode):
        raise TypeError(
            f"pelamis.mir.{caller}() takes a node, such as the result of build(),"
            f" not {type(node).__name__!r}"
        )
    return node._function.entry


def _chains(entry: JoinMirNode) -> Iterator[list[MirNode]]:
    postorder = []
    seen = {entry}
    path = [_chain_from(entry)]
    while path:
        chain, targets = path[-1]
        if not targets:
            postorder.append(chain)
            path.pop()
        elif (target := targets.pop()) not in seen:
            seen.add(target)
            path.append(_chain_from(target))
    return reversed(postorder)


def _chain_from(join: JoinMirNode) -> tuple[list[MirNode], list[JoinMirNode]]:
    """The nodes of a chain, and the Joins that it can lead to: the true side first."""
    chain: list[MirNode] = [join]
    node = join.next
    while node is not None and not isinstance(node, JoinMirNode):
        chain.append(node)
        node = node.next if isinstance(node, HasNextMirNode) else None
    last = chain[-1]
    targets = [last.true, last.false] if isinstance(last, IfMirNode) else [node]
    targets += [member.handler for member in chain]
    return chain, [target for target in targets if target is not None]
