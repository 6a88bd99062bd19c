"""Keeps docs/mir.md true."""

import doctest
import re
import sys

import pytest
from manual_support import ROOT, sections
from mir_support import ACTIONS, code_objects, field_names, kind

from pelamis import mir
from pelamis.mir._fields import Parameter, Result

PAGE = "docs/mir.md"
SECTIONS = sections(PAGE)
CONSTRUCTS = dict(section.split("\n", 1) for section in SECTIONS["Constructs"].split("### ")[1:])


def listings(source):
    _, *functions = code_objects(compile(source, "<manual>", "exec"))
    return "\n\n".join(mir.listing(mir.build(code)) for code in functions)


def signature(cls):
    reads, results = [], []
    for name in field_names(cls):
        field = getattr(cls, name)
        group = results if isinstance(field, Result) else reads
        group.append(f"*{name}*" if isinstance(field, Parameter) else name)
    return f"`{kind(cls)}`({', '.join(reads)})" + (f" → {', '.join(results)}" if results else "")


def test_the_transcript_is_true():
    failed, attempted = doctest.testfile(str(ROOT / PAGE), module_relative=False, encoding="utf-8")
    assert (failed, attempted > 0) == (0, True)


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="the manual shows 3.11")
@pytest.mark.parametrize("construct", CONSTRUCTS)
def test_listings_are_true(construct):
    source, listing = re.findall(r"```\w+\n(.*?)\n```", CONSTRUCTS[construct], re.S)
    assert listing == listings(source)


def test_the_common_constructs_are_shown():
    shown = re.findall(r"\w+", " ".join(CONSTRUCTS).lower())
    common = "assignment calls if and or while for try with comprehensions generators match"
    assert set(common.split()) <= set(shown)


def test_every_action_is_listed_with_its_fields():
    rows = re.findall(r"^\| [^|]+ \| (`.*) \|$", SECTIONS["Actions"], re.M)
    assert sorted("; ".join(rows).split("; ")) == sorted(map(signature, ACTIONS))
