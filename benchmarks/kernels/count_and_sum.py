"""For each of several cuts, the number and the sum of the integer samples above it."""

import numpy as np
from numpy.typing import NDArray


def above(samples: NDArray[np.int64], cut: int) -> tuple[int, int]:
    count = 0
    total = 0
    for x in samples:
        if x > cut:
            count += 1
            total += x
    return count, total


def kernel(
    samples: NDArray[np.int64], cuts: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    counts = np.zeros(len(cuts), dtype=np.int64)
    totals = np.zeros(len(cuts), dtype=np.int64)
    for i, cut in enumerate(cuts):
        counts[i], totals[i] = above(samples, cut)
    return counts, totals


def inputs() -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    return np.random.default_rng(13).integers(0, 4096, 50_000), np.arange(0, 4096, 32)
