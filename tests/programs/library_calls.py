"""Strings, and the standard library's C types, used as their native forms expect and otherwise."""

import io
import random
from collections import deque


def heated(function, familiar, strangers=()):
    """The results for the familiar arguments, and for each stranger that follows them."""
    results = []
    for arguments in [familiar, *strangers]:
        function.__code__ = function.__code__.replace()
        for _ in range(150):
            function(*familiar)
        try:
            results.append(function(*arguments))
        except Exception as error:
            results.append(repr(error))
    print(results)


def read(text):
    first, _, last = text
    return [(it, it is text[1]) for it in text], first, text[-1], ord(last), "b" in text


def compare(one, other):
    return one == other, one != other, one == "a", "" == other, one + other == "ab"  # noqa: SIM300


def recode(text, data):
    return text.encode("utf-8", "replace"), str(data, "ascii"), data.decode("utf-8", "ignore")


TEXTS = ["abc", "aéc", "ab€", "\0\x7f😀", "", "abcd"]
for familiar in TEXTS[:2]:
    heated(read, [familiar], [[it] for it in TEXTS])
heated(lambda it: ord(it), ["a"], [["é"], [""], ["ab"], [b"a"]])
WORDS = ["", "a", "b", "ab", "".join("ab"), "aa", "é", "".join("éa"), "éa", "aé"]
heated(compare, ["a", "b"])
print([compare(one, other) for one in WORDS for other in WORDS])
heated(recode, ["a", b"a"], [["\ud800", b"a"], ["a", b"\xff"], ["a", "a"]])


class Noisy:
    def __del__(self):
        seen.append(len(seen))


def queue(limit, count):
    seen.clear()
    items, lengths = deque(maxlen=limit), []
    for _ in range(3):
        items.append(Noisy())
        items.appendleft(Noisy())
        lengths.append((len(items), len(seen)))
    for _ in range(count):
        items.popleft()
        lengths.append((len(items), len(seen)))
    return lengths


def write(kind, piece, ending):
    stream = kind()
    counts = [stream.write(piece), stream.tell(), stream.seek(0)]
    held = ending(stream)
    return counts, stream.read(1), stream.readline(), stream.write(piece * 9), stream.tell()


def draw(seed, bits):
    source = random.Random(seed)
    return source.random(), source.getrandbits(bits), source.uniform(1, 2)


seen = []
heated(queue, [None, 2], [[0, 0], [3, 2], [None, 7]])
heated(write, [io.StringIO, "é\nb", id], [[io.StringIO, b"a", id], [io.BytesIO, b"a", id]])
heated(
    write,
    [io.BytesIO, b"a\nb", id],
    [[io.BytesIO, b"a", io.BytesIO.close], [io.BytesIO, b"a", io.BytesIO.getbuffer]],
)
heated(draw, [1, 70], [[2, -1], [3, 0.5]])
