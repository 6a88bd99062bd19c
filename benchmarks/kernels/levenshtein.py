"""The table of edit distances between the prefixes of two DNA sequences."""

import numpy as np
from numpy.typing import NDArray


def kernel(a: NDArray[np.uint8], b: NDArray[np.uint8]) -> NDArray[np.int64]:
    n, m = len(a), len(b)
    d = np.zeros((n + 1, m + 1), dtype=np.int64)
    for i in range(n + 1):
        d[i, 0] = i
    for j in range(m + 1):
        d[0, j] = j
    for i in range(1, n + 1):
        for j in range(1, m + 1):
            cost = 0 if a[i - 1] == b[j - 1] else 1
            d[i, j] = min(d[i - 1, j] + 1, d[i, j - 1] + 1, d[i - 1, j - 1] + cost)
    return d


def inputs() -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    random = np.random.default_rng(4)
    return random.integers(0, 4, 800, dtype=np.uint8), random.integers(0, 4, 900, dtype=np.uint8)
