from collections import deque


def drain(count):
    queue = deque(range(count))
    total = 0
    while queue:
        total += queue.popleft()
    return total


print(drain(70_000))
