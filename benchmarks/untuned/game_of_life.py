"""Generations of Conway's Game of Life on a torus."""

import numpy as np
from numpy.typing import NDArray


def kernel(start: NDArray[np.uint8], generations: int) -> NDArray[np.uint8]:
    rows, columns = start.shape
    board = start.copy()
    following = np.empty_like(board)
    for _ in range(generations):
        for i in range(rows):
            up, down = (i - 1) % rows, (i + 1) % rows
            for j in range(columns):
                left, right = (j - 1) % columns, (j + 1) % columns
                neighbours = (
                    board[up, left]
                    + board[up, j]
                    + board[up, right]
                    + board[i, left]
                    + board[i, right]
                    + board[down, left]
                    + board[down, j]
                    + board[down, right]
                )
                if neighbours == 3 or (neighbours == 2 and board[i, j] == 1):
                    following[i, j] = 1
                else:
                    following[i, j] = 0
        board, following = following, board
    return board


def inputs() -> tuple[NDArray[np.uint8], int]:
    return np.random.default_rng(23).integers(0, 2, (128, 128), dtype=np.uint8), 20
