"""Integer loops: the longest Collatz sequence below a bound, and the highest value on the way."""


def run() -> tuple[int, int]:
    longest = highest = 0
    for start in range(1, 12_000):
        value, length = start, 0
        while value != 1:
            value = 3 * value + 1 if value & 1 else value // 2
            if value > highest:
                highest = value
            length += 1
        longest = max(longest, length)
    return longest, highest
