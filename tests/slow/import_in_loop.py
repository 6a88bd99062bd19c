def distance(x, y):
    from math import sqrt

    return sqrt(x * x + y * y)


def path_length(count):
    total = 0.0
    for step in range(count):
        total += distance(step % 5, 2)
    return total


print(path_length(700_000))
