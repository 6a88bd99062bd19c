"""Runge-Kutta steps of a few coupled oscillators: many operations on tiny arrays."""

import numpy as np
from numpy.typing import NDArray


def slope(phase: NDArray[np.float64], frequency: NDArray[np.float64]) -> NDArray[np.float64]:
    pull: NDArray[np.float64] = np.sin(phase[None, :] - phase[:, None]).sum(axis=1)
    return frequency + 0.1 * pull


def kernel(
    phase: NDArray[np.float64], frequency: NDArray[np.float64], dt: float, steps: int
) -> NDArray[np.float64]:
    for _ in range(steps):
        k1 = slope(phase, frequency)
        k2 = slope(phase + 0.5 * dt * k1, frequency)
        k3 = slope(phase + 0.5 * dt * k2, frequency)
        k4 = slope(phase + dt * k3, frequency)
        phase = phase + dt / 6 * (k1 + 2 * k2 + 2 * k3 + k4)
    return phase


def inputs() -> tuple[NDArray[np.float64], NDArray[np.float64], float, int]:
    random = np.random.default_rng(22)
    return random.uniform(0, 2 * np.pi, 6), random.standard_normal(6), 0.01, 6000
