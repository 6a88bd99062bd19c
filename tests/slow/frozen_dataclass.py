from dataclasses import dataclass


@dataclass(frozen=True)
class Point:
    x: int
    y: int


def walk(count):
    point = Point(0, 0)
    for _ in range(count):
        point = Point(point.y, point.x + 1)
    return point


print(walk(700_000))
