"""Zeroes the readings below a noise floor, and amplifies and clips the rest. Larger than cache."""

import numpy as np
from numpy.typing import NDArray


def kernel(
    readings: NDArray[np.float64], floor: float, gain: float, ceiling: float
) -> NDArray[np.float64]:
    cleaned = np.empty(readings.size)
    for i in range(readings.size):
        x = readings[i]
        if x < floor:
            cleaned[i] = 0.0
        else:
            cleaned[i] = min(gain * x, ceiling)
    return cleaned


def inputs() -> tuple[NDArray[np.float64], float, float, float]:
    return np.random.default_rng(12).random(2_000_000), 0.25, 1.5, 1.0
