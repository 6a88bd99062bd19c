import re

DIGIT = re.compile(r"\d")


def count_numbers(words):
    count = 0
    for word in words:
        if DIGIT.match(word):
            count += 1
    return count


print(count_numbers(["sea", "snake", "42"] * 600_000))
