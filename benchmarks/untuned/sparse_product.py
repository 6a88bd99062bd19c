"""PageRank by repeated products of a matrix in compressed sparse rows with a vector."""

import numpy as np
from numpy.typing import NDArray


def multiply(
    indptr: NDArray[np.int32],
    indices: NDArray[np.int32],
    data: NDArray[np.float64],
    x: NDArray[np.float64],
) -> NDArray[np.float64]:
    y = np.empty(len(indptr) - 1)
    for row in range(len(y)):
        total = 0.0
        for k in range(indptr[row], indptr[row + 1]):
            total += data[k] * x[indices[k]]
        y[row] = total
    return y


def kernel(
    indptr: NDArray[np.int32], indices: NDArray[np.int32], data: NDArray[np.float64], steps: int
) -> NDArray[np.float64]:
    n = len(indptr) - 1
    rank = np.full(n, 1.0 / n)
    for _ in range(steps):
        incoming = multiply(indptr, indices, data, rank)
        for i in range(n):
            rank[i] = 0.15 / n + 0.85 * incoming[i]
    return rank


def inputs() -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float64], int]:
    random, n = np.random.default_rng(22), 5000
    indptr = np.zeros(n + 1, dtype=np.int32)
    indptr[1:] = np.cumsum(random.poisson(20, n))
    indices = random.integers(0, n, indptr[-1], dtype=np.int32)
    return indptr, indices, 1.0 / np.bincount(indices)[indices], 15
