def series(count):
    print(f"summing {count} terms")
    total = 0.0
    for term in range(1, count):
        total += 1 / (term * term)
    return total


print(series(5_000_000))
