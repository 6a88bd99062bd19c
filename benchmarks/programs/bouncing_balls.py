"""Attributes, slots and method calls: balls fall and bounce in a box."""


class Axis:
    __slots__ = ("position", "speed")

    def __init__(self, position: float, speed: float) -> None:
        self.position = position
        self.speed = speed

    def advance(self, seconds: float) -> bool:
        """Move, and say whether a wall was hit."""
        self.position += self.speed * seconds
        if 0.0 <= self.position <= 10.0:
            return False
        self.position = min(max(self.position, 0.0), 10.0)
        self.speed *= -0.95
        return True


class Ball:
    def __init__(self, number: int) -> None:
        self.across = Axis(number % 10 + 0.5, number % 7 - 3.0)
        self.up = Axis(number % 9 + 1.0, 0.0)
        self.bounces = 0

    def advance(self, seconds: float) -> None:
        self.up.speed -= 9.81 * seconds
        if self.across.advance(seconds):
            self.bounces += 1
        if self.up.advance(seconds):
            self.bounces += 1


def run() -> tuple[int, float]:
    balls = [Ball(number) for number in range(200)]
    for _ in range(1500):
        for ball in balls:
            ball.advance(0.01)
    return sum(ball.bounces for ball in balls), sum(ball.up.position for ball in balls)
