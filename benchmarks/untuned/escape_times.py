"""Escape times of the Mandelbrot set over a grid of complex numbers."""

import numpy as np
from numpy.typing import NDArray


def escape_time(c: complex, limit: int) -> int:
    z = 0j
    for n in range(limit):
        z = z * z + c
        if z.real * z.real + z.imag * z.imag > 4.0:
            return n
    return limit


def kernel(xs: NDArray[np.float64], ys: NDArray[np.float64], limit: int) -> NDArray[np.int32]:
    image = np.zeros((ys.size, xs.size), dtype=np.int32)
    for i, y in enumerate(ys):
        for j, x in enumerate(xs):
            image[i, j] = escape_time(complex(x, y), limit)
    return image


def inputs() -> tuple[NDArray[np.float64], NDArray[np.float64], int]:
    return np.linspace(-2.0, 0.6, 180), np.linspace(-1.2, 1.2, 140), 100
