"""Reads the manual's pages, for the tests that keep them true."""

import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.M | re.S)


def read(page):
    """The text of a page, given its path from the repository's root."""
    return (ROOT / page).read_text("utf-8")


def sections(page):
    """The text under each heading of the second level."""
    return dict(re.findall(r"^## (.*?)\n(.*?)(?=^## |\Z)", read(page), re.M | re.S))


def blocks(text, language=None):
    """The blocks of code in a text, or only those in one language."""
    return [code for tag, code in BLOCK.findall(text) if language in (None, tag)]
