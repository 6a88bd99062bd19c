"""The game of life on a small torus, through NumPy functions that are written in Python."""

import numpy as np
from numpy.typing import NDArray


def kernel(board: NDArray[np.uint8], generations: int) -> NDArray[np.uint8]:
    for _ in range(generations):
        columns = board + np.roll(board, 1, axis=0) + np.roll(board, -1, axis=0)
        around = columns + np.roll(columns, 1, axis=1) + np.roll(columns, -1, axis=1) - board
        board = np.where(board == 1, (around == 2) | (around == 3), around == 3).astype(np.uint8)
    return board


def inputs() -> tuple[NDArray[np.uint8], int]:
    return np.random.default_rng(24).integers(0, 2, (32, 32), dtype=np.uint8), 5000
