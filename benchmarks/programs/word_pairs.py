"""Dictionaries and string methods: counts which word follows which in a generated text."""

SYLLABLES = ["ka", "lo", "Mi", "ne", "su", "Ta", "ri", "po,", "ve."]


def compose(words: int) -> str:
    state, text = 7, []
    for _ in range(words):
        state = state * 48_271 % 2_147_483_647
        text.append(SYLLABLES[state % 7] + SYLLABLES[state // 7 % 9])
    return " ".join(text)


def run() -> tuple[int, int]:
    followers: dict[str, dict[str, int]] = {}
    previous = ""
    for token in compose(200_000).split():
        word = token.lower().rstrip(",.")
        if previous not in followers:
            followers[previous] = {}
        counts = followers[previous]
        counts[word] = counts.get(word, 0) + 1
        previous = word
    return len(followers), sum(max(counts.values()) for counts in followers.values())
