"""Allocation and pointer chasing: fills an unbalanced binary search tree, then walks it."""

from __future__ import annotations


class Node:
    def __init__(self, key: int) -> None:
        self.key = key
        self.left: Node | None = None
        self.right: Node | None = None


def insert(node: Node | None, key: int) -> Node:
    if node is None:
        return Node(key)
    if key < node.key:
        node.left = insert(node.left, key)
    else:
        node.right = insert(node.right, key)
    return node


def total_depth(node: Node | None, depth: int) -> int:
    if node is None:
        return 0
    return depth + total_depth(node.left, depth + 1) + total_depth(node.right, depth + 1)


def run() -> int:
    root, key = None, 1
    for _ in range(40_000):
        key = key * 48_271 % 2_147_483_647
        root = insert(root, key)
    return total_depth(root, 0)
