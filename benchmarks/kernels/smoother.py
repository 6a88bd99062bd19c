"""Repeated three-point smoothing of a signal, in single precision."""

import numpy as np
from numpy.typing import NDArray


def kernel(signal: NDArray[np.float32], passes: int) -> NDArray[np.float32]:
    quarter = np.float32(0.25)
    half = np.float32(0.5)
    x = signal.copy()
    y = signal.copy()
    for _ in range(passes):
        for i in range(1, len(x) - 1):
            y[i] = quarter * x[i - 1] + half * x[i] + quarter * x[i + 1]
        x, y = y, x
    return x


def inputs() -> tuple[NDArray[np.float32], int]:
    return np.random.default_rng(2).standard_normal(20_000, dtype=np.float32), 450
