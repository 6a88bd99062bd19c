"""The mean of each pixel's 3x3 neighbourhood in an 8-bit image."""

import numpy as np
from numpy.typing import NDArray


def kernel(image: NDArray[np.uint8]) -> NDArray[np.uint8]:
    height, width = image.shape
    blurred = image.copy()
    for y in range(1, height - 1):
        for x in range(1, width - 1):
            total = 0
            for dy in range(-1, 2):
                for dx in range(-1, 2):
                    total += int(image[y + dy, x + dx])
            blurred[y, x] = total // 9
    return blurred


def inputs() -> tuple[NDArray[np.uint8]]:
    return (np.random.default_rng(11).integers(0, 256, (2000, 2700), dtype=np.uint8),)
