def series(count):
    print("summing {count} terms".format(**locals()))
    total = 0.0
    for term in range(1, count):
        total += 1 / (term * term)
    return total


print(series(5_000_000))
