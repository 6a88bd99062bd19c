"""Heapsort, in place on a copy of the values."""

import numpy as np
from numpy.typing import NDArray


def sift_down(a: NDArray[np.float64], root: int, end: int) -> None:
    while 2 * root + 1 < end:
        child = 2 * root + 1
        if child + 1 < end and a[child] < a[child + 1]:
            child += 1
        if a[root] >= a[child]:
            return
        a[root], a[child] = a[child], a[root]
        root = child


def kernel(values: NDArray[np.float64]) -> NDArray[np.float64]:
    a = values.copy()
    n = len(a)
    for root in range(n // 2 - 1, -1, -1):
        sift_down(a, root, n)
    for end in range(n - 1, 0, -1):
        a[0], a[end] = a[end], a[0]
        sift_down(a, 0, end)
    return a


def inputs() -> tuple[NDArray[np.float64]]:
    return (np.random.default_rng(9).random(20_000),)
