"""Float loops and `math`: a driven, damped pendulum, integrated by the midpoint method."""

import math


def swing(drive: float, steps: int) -> float:
    angle, speed, step = 0.2, 0.0, 0.01
    for tick in range(steps):
        force = drive * math.cos(tick * step * 2 / 3)
        half_angle = angle + speed * step / 2
        half_speed = speed + (force - math.sin(angle) - speed / 2) * step / 2
        angle += half_speed * step
        speed += (force - math.sin(half_angle) - half_speed / 2) * step
    return angle


def run() -> float:
    return sum(swing(0.9 + notch / 20, 30_000) for notch in range(10))
