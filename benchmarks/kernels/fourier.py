"""An iterative radix-2 fast Fourier transform, with a table of twiddle factors."""

import numpy as np
from numpy.typing import NDArray


def kernel(
    signal: NDArray[np.complex128], twiddles: NDArray[np.complex128]
) -> NDArray[np.complex128]:
    n = len(signal)
    a = signal.copy()
    j = 0
    for i in range(1, n):
        bit = n >> 1
        while j & bit:
            j ^= bit
            bit >>= 1
        j ^= bit
        if i < j:
            a[i], a[j] = a[j], a[i]
    size = 2
    while size <= n:
        half = size // 2
        step = n // size
        for start in range(0, n, size):
            for k in range(half):
                even = a[start + k]
                odd = a[start + k + half] * twiddles[k * step]
                a[start + k] = even + odd
                a[start + k + half] = even - odd
        size *= 2
    return a


def inputs() -> tuple[NDArray[np.complex128], NDArray[np.complex128]]:
    n = 2**16
    random = np.random.default_rng(14)
    signal = random.standard_normal(n) + 1j * random.standard_normal(n)
    return signal, np.exp(-2j * np.pi * np.arange(n // 2) / n)
