"""Explicit time steps of the heat equation on a plate: a five-point stencil that fits in cache."""

import numpy as np
from numpy.typing import NDArray


def kernel(start: NDArray[np.float64], alpha: float, steps: int) -> NDArray[np.float64]:
    rows, columns = start.shape
    u = start.copy()
    new = start.copy()
    for _ in range(steps):
        for i in range(1, rows - 1):
            for j in range(1, columns - 1):
                around = u[i - 1, j] + u[i + 1, j] + u[i, j - 1] + u[i, j + 1]
                new[i, j] = u[i, j] + alpha * (around - 4.0 * u[i, j])
        u, new = new, u
    return u


def inputs() -> tuple[NDArray[np.float64], float, int]:
    return np.random.default_rng(1).uniform(0, 100, (128, 128)), 0.2, 150
