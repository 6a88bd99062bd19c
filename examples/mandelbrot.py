"""Draws the Mandelbrot set in the terminal. An ordinary program: it knows nothing of Pelamis."""

COLUMNS, ROWS = 72, 22
SAMPLES = 5  # Along each side of a character.
LIMIT = 3000
SHADES = " .:-=+*#%@"


def escape_time(real: float, imaginary: float) -> int:
    x = y = 0.0
    for step in range(LIMIT):
        if x * x + y * y > 4.0:
            return step
        x, y = x * x - y * y + real, 2.0 * x * y + imaginary
    return LIMIT


def shade(column: int, row: int) -> str:
    total = 0
    for down in range(SAMPLES):
        for across in range(SAMPLES):
            real = -2.1 + 2.8 * (column + across / SAMPLES) / COLUMNS
            imaginary = -1.15 + 2.3 * (row + down / SAMPLES) / ROWS
            total += escape_time(real, imaginary)
    darkness = (total / (SAMPLES * SAMPLES * LIMIT)) ** 0.35
    return SHADES[int(darkness * (len(SHADES) - 1))]


if __name__ == "__main__":
    for row in range(ROWS):
        print("".join(shade(column, row) for column in range(COLUMNS)).rstrip())
