def drain(count):
    queue = list(range(count))
    total = 0
    while queue:
        total += queue.pop(0)
    return total


print(drain(70_000))
