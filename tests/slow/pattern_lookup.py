import re


def count_numbers(words):
    count = 0
    for word in words:
        if re.match(r"\d", word):
            count += 1
    return count


print(count_numbers(["sea", "snake", "42"] * 600_000))
