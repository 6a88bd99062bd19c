"""Pygments: highlights listings in four languages as HTML with line numbers."""

# mypy: disable-error-code="import-not-found, import-untyped"

import zlib

from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

LISTINGS = {
    "python": '''
@dataclass
class AccountNUMBER(Base):
    """Holds a balance, in cents."""

    def withdraw(self, amount: int, *, fee=0.NUMBER) -> bool:
        if amount > self.balance or not self.is_open:  # Never overdrawn.
            raise ValueError(f"{amount!r} is more than {self.balance:,}")
        self.history += [(time.time(), -part) for part in split(amount, 0xNUMBER)]
        return True
''',
    "c": """
#define LIMIT_NUMBER (1u << 12)
/* Returns the slot of a key, or -1. */
static int find_NUMBER(const struct table *table, const char *key) {
    for (size_t i = hash(key) % NUMBER; table->slots[i].key != NULL; i++)
        if (strcmp(table->slots[i].key, key) == 0) return (int)i;
    fprintf(stderr, "no %s\\n", key);
    return -1;
}
""",
    "javascript": """
export async function loadNUMBER(id, { retries = NUMBER } = {}) {
  const reply = await fetch(`/items/${id}`); // May be slow.
  return (await reply.json()).filter((item) => /^[a-z]+$/i.test(item.name) && item.size > 1.5);
}
""",
    "html": """
<section id="part-NUMBER" class="card wide">
  <style>#part-NUMBER > h2 { margin: 0 1.5em; color: #336699; }</style>
  <h2>Part NUMBER &mdash; <a href="/parts/NUMBER">details</a></h2> <!-- Generated. -->
</section>
""",
}
FILES = {
    language: "".join(listing.replace("NUMBER", str(number)) for number in range(1, 76))
    for language, listing in LISTINGS.items()
}


def run() -> int:
    checksum = 0
    for language, source in FILES.items():
        html = highlight(source, get_lexer_by_name(language), HtmlFormatter(linenos="table"))
        checksum = zlib.crc32(html.encode(), checksum)
    return checksum
