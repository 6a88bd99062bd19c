import json

HEADER = {f"field{number}": [number, number / 7] for number in range(60)}


def total_length(count):
    total = 0
    for number in range(count):
        total += len(json.dumps(HEADER)) + number
    return total


print(total_length(6_000))
