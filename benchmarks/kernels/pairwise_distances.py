"""The Euclidean distance between each pair of points, by a helper that takes two rows."""

import math

import numpy as np
from numpy.typing import NDArray


def distance(p: NDArray[np.float64], q: NDArray[np.float64]) -> float:
    total = 0.0
    for k in range(len(p)):
        difference = p[k] - q[k]
        total += difference * difference
    return math.sqrt(total)


def kernel(points: NDArray[np.float64]) -> NDArray[np.float64]:
    n = points.shape[0]
    distances = np.empty((n, n))
    for i in range(n):
        for j in range(n):
            distances[i, j] = distance(points[i], points[j])
    return distances


def inputs() -> tuple[NDArray[np.float64]]:
    return (np.random.default_rng(7).standard_normal((450, 10)),)
