"""Lloyd's iterations: assigns each point to the nearest centre, then moves the centres."""

import numpy as np
from numpy.typing import NDArray


def kernel(
    points: NDArray[np.float64], k: int, iterations: int
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    n, dimensions = points.shape
    centres = points[:k].copy()
    labels = np.zeros(n, dtype=np.int64)
    for _ in range(iterations):
        sums = np.zeros((k, dimensions))
        counts = np.zeros(k, dtype=np.int64)
        for i in range(n):
            nearest = 0
            least = np.inf
            for c in range(k):
                distance = 0.0
                for d in range(dimensions):
                    difference = points[i, d] - centres[c, d]
                    distance += difference * difference
                if distance < least:
                    least = distance
                    nearest = c
            labels[i] = nearest
            counts[nearest] += 1
            for d in range(dimensions):
                sums[nearest, d] += points[i, d]
        for c in range(k):
            if counts[c] > 0:
                for d in range(dimensions):
                    centres[c, d] = sums[c, d] / counts[c]
    return labels, centres


def inputs() -> tuple[NDArray[np.float64], int, int]:
    return np.random.default_rng(21).standard_normal((5000, 6)), 8, 8
