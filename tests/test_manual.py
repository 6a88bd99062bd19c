"""The manual's examples run, its reports are real, and its links lead somewhere.

The examples of integrations.md and mir.md run with the tests of their subjects, and those for
compiler writers under `cargo test`.
"""

import re

import pytest
from manual_support import BLOCK, ROOT, blocks, read

PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in ROOT.glob("docs/*.md"))]
EXAMPLES = {
    f"{page}:{number}": source
    for page in ["README.md", "docs/usage.md", "docs/numba.md", "docs/report.md"]
    for number, source in enumerate(blocks(read(page), "python"), 1)
}


def links(page):
    """Each relative link, as the path that it names and its anchor, which may be empty."""
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", read(page)))
    for target in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose):
        path, _, anchor = target.partition("#")
        yield ((ROOT / page).parent / path if path else ROOT / page).resolve(), anchor


def anchors(page):
    """Those that GitHub gives to the headings."""
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", read(page)), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def worst_finding(report):
    """Its place, line of source, cause and advice, without its share of the time."""
    finding = re.search(r"^ *\d+% +(app\.py:\d+.*(?:\n {6}\S.*)+)", report, re.M)
    assert finding, report
    return finding[1].split()


@pytest.fixture
def run_example(python, tmp_path):
    def run_example(source, *launcher):
        (tmp_path / "app.py").write_text(source, "utf-8")
        outcome = python(*launcher, "app.py")
        assert outcome.status == 0, outcome.stderr
        return outcome

    return run_example


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_runs(run_example, name):
    if "import numpy" in EXAMPLES[name]:
        pytest.importorskip("numpy")
    assert run_example(EXAMPLES[name], "-m", "pelamis").stderr == ""


def test_the_decorator_s_example_compiles_without_the_launcher(run_example):
    output = run_example(EXAMPLES["docs/usage.md:1"]).stdout
    assert output.startswith("True\nsum_of_squares is compiled")


def test_the_example_for_numba_s_users_is_vectorized(run_example):
    pytest.importorskip("numpy")
    output = run_example(EXAMPLES["docs/numba.md:1"], "-m", "pelamis").stdout
    assert output.startswith("smooth is compiled")
    assert int(output.split()[-1]) > 0


@pytest.mark.parametrize("page", ["README.md", "docs/report.md"])
def test_the_report_has_the_line_and_cause_of_a_real_run(run_example, page):
    before, start, after = read(page).partition("```text\nPelamis: ")
    program, shown = blocks(before, "python")[-1], blocks(start + after)[0]
    real = run_example(program, "-m", "pelamis", "--report").stderr
    assert worst_finding(shown) == worst_finding(real)


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    broken = [
        f"{path}#{anchor}"
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []


def test_the_readme_lists_every_page():
    linked = {path for path, _ in links("README.md")}
    assert [page for page in PAGES[1:] if (ROOT / page).resolve() not in linked] == []
