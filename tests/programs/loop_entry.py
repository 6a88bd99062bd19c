"""Entering a running loop works at any depth, with any iterator, and with locals still unbound."""

N = 30_000


def nest():
    total = 0
    for i in range(3):
        for row in [(1, 2.5), (3, 4.5)]:
            k = 0
            while k < N:
                k += 1
                if k % 7 == 0:
                    continue
                total += row[0] * i
            else:
                late = row[1]
            total += late
    return total


def breaking_out():
    for outer in (10, 20, 30):
        for inner in range(outer, 10 * N, 3):
            if inner > outer * N // 10:
                break
        if outer == 20:
            return outer, inner
    return None


def over_a_shared_iterator():
    numbers, total = iter(list(range(5 * N))), 0
    for number in numbers:
        total += number
        if number == 4 * N:
            break
    return total, next(numbers), sum(1 for _ in numbers), next(numbers, "exhausted")


def growing_while_iterated():
    items = [1]
    for item in items:
        if len(items) < 3 * N:
            items.append(item * 3 % 1001)
    return len(items), items[-1]


def inside_a_handler_and_a_with():
    total = 0
    with open(__file__) as file:
        try:
            for i in range(3 * N, -1, -1):
                total += 1000 // i
        except ZeroDivisionError:
            total = -total
    return total, file.closed


def text():
    result = ""
    for i in range(20 * N):
        result += "ab"[i & 1]
    return len(result), result[-3:]


for function in (
    nest,
    breaking_out,
    over_a_shared_iterator,
    growing_while_iterated,
    inside_a_handler_and_a_with,
    text,
):
    print(function.__name__, function())
