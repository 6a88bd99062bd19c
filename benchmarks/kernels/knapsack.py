"""The best value of a 0/1 knapsack for each capacity, with one row updated downwards."""

import numpy as np
from numpy.typing import NDArray


def kernel(
    weights: NDArray[np.int64], values: NDArray[np.int64], capacity: int
) -> NDArray[np.int64]:
    best = np.zeros(capacity + 1, dtype=np.int64)
    for item in range(len(weights)):
        weight = weights[item]
        value = values[item]
        for room in range(capacity, weight - 1, -1):
            best[room] = max(best[room], best[room - weight] + value)
    return best


def inputs() -> tuple[NDArray[np.int64], NDArray[np.int64], int]:
    random = np.random.default_rng(5)
    return random.integers(10, 200, 300), random.integers(1, 1000, 300), 6000
