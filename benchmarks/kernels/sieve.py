"""The sieve of Eratosthenes."""

import math

import numpy as np
from numpy.typing import NDArray


def kernel(limit: int) -> NDArray[np.bool_]:
    is_prime = np.ones(limit + 1, dtype=np.bool_)
    is_prime[0] = False
    is_prime[1] = False
    for p in range(2, int(math.sqrt(limit)) + 1):
        if is_prime[p]:
            for multiple in range(p * p, limit + 1, p):
                is_prime[multiple] = False
    return is_prime


def inputs() -> tuple[int]:
    return (1_000_000,)
