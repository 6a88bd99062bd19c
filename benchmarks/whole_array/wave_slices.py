"""The wave equation on a large grid, by slices. Nearly all of the time is inside NumPy."""

import numpy as np
from numpy.typing import NDArray


def kernel(start: NDArray[np.float64], steps: int) -> NDArray[np.float64]:
    old, u = start.copy(), start.copy()
    for _ in range(steps):
        middle = u[1:-1, 1:-1]
        laplacian = u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:] - 4.0 * middle
        old[1:-1, 1:-1] = 2.0 * middle - old[1:-1, 1:-1] + 0.25 * laplacian
        old, u = u, old
    return u


def inputs() -> tuple[NDArray[np.float64], int]:
    return np.random.default_rng(21).standard_normal((1000, 1000)), 20
