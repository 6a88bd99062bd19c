import json

HEADER = {f"field{number}": [number, number / 7] for number in range(60)}


def total_length(count):
    total, header = 0, json.dumps(HEADER)
    for number in range(count):
        total += len(header) + number
    return total


print(total_length(6_000))
