"""Time steps of particles under their softened mutual gravity."""

import numpy as np
from numpy.typing import NDArray


def accelerate(
    position: NDArray[np.float64],
    velocity: NDArray[np.float64],
    mass: NDArray[np.float64],
    dt: float,
) -> None:
    n = len(mass)
    for i in range(n):
        ax = ay = az = 0.0
        for j in range(n):
            if i != j:
                dx = position[j, 0] - position[i, 0]
                dy = position[j, 1] - position[i, 1]
                dz = position[j, 2] - position[i, 2]
                r2 = dx * dx + dy * dy + dz * dz + 0.01
                pull = mass[j] / (r2 * np.sqrt(r2))
                ax += pull * dx
                ay += pull * dy
                az += pull * dz
        velocity[i, 0] += dt * ax
        velocity[i, 1] += dt * ay
        velocity[i, 2] += dt * az


def kernel(
    start: NDArray[np.float64], mass: NDArray[np.float64], dt: float, steps: int
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    position = start.copy()
    velocity = np.zeros(start.shape)
    for _ in range(steps):
        accelerate(position, velocity, mass, dt)
        for i in range(len(mass)):
            for axis in range(3):
                position[i, axis] += dt * velocity[i, axis]
    return position, velocity


def inputs() -> tuple[NDArray[np.float64], NDArray[np.float64], float, int]:
    random = np.random.default_rng(10)
    return random.standard_normal((200, 3)), random.uniform(0.5, 1.5, 200), 0.001, 12
