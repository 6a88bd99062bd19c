"""Lists, string indexing and `min`: the Levenshtein distance between two strands of DNA."""


def strand(seed: int, length: int) -> str:
    letters = []
    for _ in range(length):
        seed = seed * 48_271 % 2_147_483_647
        letters.append("ACGT"[seed >> 8 & 3])
    return "".join(letters)


def distance(left: str, right: str) -> int:
    above = list(range(len(right) + 1))
    for i in range(len(left)):
        row = [i + 1]
        for j in range(len(right)):
            row.append(min(above[j] + (left[i] != right[j]), above[j + 1] + 1, row[j] + 1))
        above = row
    return above[-1]


def run() -> int:
    return distance(strand(1, 600), strand(2, 600))
