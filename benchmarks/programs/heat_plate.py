"""An `array.array` kernel: heat spreads over a square plate from one hot edge."""

from __future__ import annotations

from array import array

SIDE = 96


def diffuse(source: array[float], target: array[float]) -> None:
    for row in range(1, SIDE - 1):
        for cell in range(row * SIDE + 1, (row + 1) * SIDE - 1):
            around = source[cell - 1] + source[cell + 1] + source[cell - SIDE] + source[cell + SIDE]
            target[cell] = 0.2 * (source[cell] + around)


def run() -> float:
    plate = array("d", [100.0] * SIDE + [0.0] * (SIDE * (SIDE - 1)))
    spare = array("d", plate)
    for _ in range(60):
        diffuse(plate, spare)
        plate, spare = spare, plate
    return sum(plate)
