"""Counts samples into equal bins."""

import numpy as np
from numpy.typing import NDArray


def kernel(samples: NDArray[np.float64], low: float, high: float, bins: int) -> NDArray[np.int64]:
    counts = np.zeros(bins, dtype=np.int64)
    scale = bins / (high - low)
    for x in samples:
        if low <= x < high:
            counts[min(int((x - low) * scale), bins - 1)] += 1
    return counts


def inputs() -> tuple[NDArray[np.float64], float, float, int]:
    return np.random.default_rng(6).standard_normal(1_000_000), -3.0, 3.0, 100
