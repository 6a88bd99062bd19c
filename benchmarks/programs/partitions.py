"""Recursion: counts the ways to write a number as a sum, with no memory of earlier answers."""


def ways(total: int, largest: int) -> int:
    if total == 0 or largest == 1:
        return 1
    if largest > total:
        return ways(total, total)
    return ways(total - largest, largest) + ways(total, largest - 1)


def run() -> int:
    return ways(58, 58)
