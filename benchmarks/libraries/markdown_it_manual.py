"""markdown-it-py: renders a manual to HTML, and collects its table of contents."""

# mypy: disable-error-code="import-not-found, import-untyped"

import random
import zlib

from markdown_it import MarkdownIt

WORDS = "the a cache request is handler of returns when value & each server <key> timeout".split()
MARKUP = ["*{}*", "**{}**", "`{}`", "[{}](/page#part)", "[{}][index]", "~~{}~~", *["{}"] * 24]


def compose(sections: int) -> str:
    chance = random.Random(1)

    def text(words: int) -> str:
        return " ".join(chance.choice(MARKUP).format(chance.choice(WORDS)) for _ in range(words))

    blocks = ['[index]: /index "The index"']
    for number in range(sections):
        blocks += [
            f"{'#' * (1 + number % 3)} {text(4)}",
            "\n".join(text(12) for _ in range(chance.randrange(2, 7))),
            chance.choice(
                [
                    f"- {text(8)}\n  1. {text(5)}\n  2. {text(5)}\n- {text(9)}",
                    f"> {text(12)}\n>\n> - {text(6)}",
                    f"```python\nif size < {number}:\n    grow()\n```",
                    "| Name | Use |\n|---|--:|" + f"\n| {text(1)} | {text(5)} |" * 3,
                ]
            ),
        ]
    return "\n\n".join(blocks)


MANUAL = compose(240)


def run() -> tuple[int, int]:
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    tokens = parser.parse(MANUAL)
    contents = [tokens[i + 1].content for i, t in enumerate(tokens) if t.type == "heading_open"]
    html = parser.renderer.render(tokens, parser.options, {})
    return zlib.crc32(html.encode()), zlib.crc32("\n".join(contents).encode())
