"""The page that `--explore` and `pelamis-ir explore` write, in a real Chromium.

Every test that opens a page also checks that it logs nothing and asks for nothing.
"""

import json
import py_compile
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from conftest import run_command

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

CHROMIUM_FLAGS = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking"
    " --disable-component-update --disable-sync"
).split()
MATCH = "[data-mark=match]"

SHAPES = """\
def area(side):
    return side * side

def total_area(sides):
    total = 0.5
    for side in sides:
        if side > 2.0:
            total += area(side)
    return total

for _ in range(300):
    total_area([1.5, 2.5, 3.5])
"""

# A loop, without its last line break, for the tests that put something odd around it.
HOT = "total = 0\nfor i in range(500):\n    total += i"


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or pytest.skip("there is no chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page(viewport={"width": 1600, "height": 900})


@pytest.fixture
def visit(tab):
    """Open a page, which must neither complain nor ask for anything but itself."""
    complaints, requests, visited = [], [], []
    listeners = {
        "console": lambda message: complaints.append(message.text),
        "pageerror": lambda error: complaints.append(error.stack),
        "dialog": lambda dialog: (complaints.append(dialog.message), dialog.dismiss()),
        "request": lambda request: requests.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def visit(path):
        visited.append(path.as_uri())
        tab.goto(path.as_uri())
        settle(tab)
        return tab

    yield visit
    tab.goto("about:blank")
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert complaints == []
    assert requests == visited


def settle(page):
    """Wait until the graph has been drawn where it now is."""
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")


def write_page(folder, program, *, options=("--eager",), env=None):
    """Run a source text, its bytes, or the rest of a command line, and return the page's path."""
    if not isinstance(program, list):
        source = program.encode() if isinstance(program, str) else program
        (folder / "program.py").write_bytes(source)
        program = ["program.py"]
    command = [sys.executable, "-m", "pelamis", *options, "--explore", "page.html", *program]
    outcome = run_command(command, cwd=folder, env=env)
    assert outcome.status == 0, outcome.stderr
    assert "Traceback" not in outcome.stderr
    return folder / "page.html"


def data(path, name):
    """One of a page's tables, for what needs no browser."""
    return json.loads(re.search(f'id="data-{name}">(.*?)</script>', path.read_text("utf-8"))[1])


def open_version(page, function, entry):
    """Show the latest version of a function that has this entry."""
    group = page.locator(".function", has=page.get_by_text(function, exact=True))
    group.get_by_text(entry, exact=True).last.click()
    settle(page)


def open_pass(page, name):
    page.locator("#passes button", has_text=name).first.click()
    settle(page)


def texts(page, selector):
    return page.locator(f"{selector} > .text").all_text_contents()


@pytest.fixture(scope="module")
def shapes_file(tmp_path_factory):
    return write_page(tmp_path_factory.mktemp("shapes"), SHAPES)


@pytest.fixture
def shapes(visit, shapes_file):
    page = visit(shapes_file)
    open_version(page, "total_area", "call")
    return page


def test_a_version_shows_every_stage(shapes):
    lines = SHAPES.splitlines()
    assert texts(shapes, "#source .row") == lines[3:9] + lines[0:2]
    expect(shapes.locator("#source .heading").last).to_contain_text("inlinedarea")
    expect(shapes.locator("#mir")).to_contain_text("StoreLocal[total]")
    expect(shapes.locator("#assembly")).to_contain_text("pushq")
    passes = [re.sub(r"[\d,]", "", it) for it in shapes.locator("#passes > *").all_text_contents()]
    assert passes[:2] + passes[-2:] == ["build", "peel", "lower", "selects"]
    for _ in passes[1:]:
        shapes.keyboard.press("]")
        settle(shapes)
        expect(shapes.locator(".node").first).to_contain_text("Start")
    expect(shapes.locator("#passes [aria-current=true]")).to_contain_text("selects")


def test_a_line_selects_its_counterparts_after_each_pass(shapes):
    shapes.locator("#source .row", has_text="return side * side").click()
    expect(shapes.locator(f"#mir {MATCH}", has_text="Binary[*]")).to_be_in_viewport()
    expect(shapes.locator(f"#assembly {MATCH}", has_text="mulsd").first).to_be_in_viewport()
    assert texts(shapes, "#source [data-mark=related]") == ["            total += area(side)"]
    for name in ["build", "redundancy", "lower"]:
        open_pass(shapes, name)
        expect(shapes.locator(f".node{MATCH}", has_text="FloatMultiply").last).to_be_in_viewport()
        expect(shapes.locator(f".node{MATCH}", has_text="FloatAdd")).to_have_count(0)
    shapes.keyboard.press("Escape")
    expect(shapes.locator("[data-mark]")).to_have_count(0)


def test_a_step_a_node_and_an_instruction_select_each_other(shapes):
    open_pass(shapes, "lower")
    items = [
        shapes.locator("#mir .row", has_text="InPlace[+]"),
        shapes.locator(".node", has_text="FloatAdd").last,
        shapes.locator("#assembly .row", has_text="addsd").first,
    ]
    for chosen in items:
        chosen.click()
        expect(chosen).to_have_attribute("data-mark", "selected")
        for other in items:
            expect(other).to_be_in_viewport()
            expect(other).to_have_attribute("data-mark", "selected" if other is chosen else "match")
        assert texts(shapes, f"#source {MATCH}") == ["            total += area(side)"]


def test_a_node_leads_to_its_inputs(shapes):
    shapes.fill("#search", "FloatAdd")
    shapes.locator("#details .links", has_text="takes").locator(".link").last.click()
    expect(shapes.locator(".node[data-mark=selected]")).to_contain_text("FloatMultiply")
    assert texts(shapes, f"#source {MATCH}") == ["    return side * side"]


def test_edges_differ_in_more_than_colour(shapes):
    expect(shapes.locator(".node", has_text="FrameState")).to_have_count(0)
    shapes.check("#states")
    shapes.fill("#search", "FrameState")
    expect(shapes.locator(".node[data-mark=selected]")).to_contain_text("FrameState")
    look = "it => ['strokeWidth', 'strokeDasharray'].map(key => getComputedStyle(it)[key]).join()"
    looks = set()
    for kind in ["value", "effect", "control", "state"]:
        drawn = shapes.locator(f"#world > svg > [class={kind}]")
        expect(drawn).to_have_attribute("d", re.compile(r"^M[-\d. MCV]+$"))
        assert drawn.evaluate(look) == shapes.locator(f"#legend .{kind}").evaluate(look)
        looks.add(drawn.evaluate(look))
    assert len(looks) == 4


def test_the_graph_pans_and_zooms(shapes):
    def first_node():
        settle(shapes)
        return shapes.locator(".node").first.bounding_box()

    before = first_node()
    shapes.mouse.move(900, 400)
    shapes.mouse.down()
    shapes.mouse.move(930, 450)
    shapes.mouse.up()
    dragged = first_node()
    assert [dragged[it] - before[it] for it in "xy"] == pytest.approx([30, 50], abs=1)
    expect(shapes.locator("[data-mark]")).to_have_count(0)

    shapes.keyboard.press("ArrowDown")
    assert first_node()["y"] < dragged["y"]
    shapes.click("#zoom-out")
    assert first_node()["width"] < before["width"]
    shapes.click("#zoom-in")
    assert first_node()["width"] == pytest.approx(before["width"])
    shapes.hover("#graph")
    shapes.keyboard.down("Control")
    shapes.mouse.wheel(0, -10)
    shapes.keyboard.up("Control")
    shapes.wait_for_function(
        "width => document.querySelector('.node').getBoundingClientRect().width > width + 1",
        arg=before["width"],
    )


def test_a_search_goes_round_what_it_finds(shapes):
    open_pass(shapes, "peel")
    shapes.keyboard.press("/")
    shapes.keyboard.type("floatadd")
    seen = []
    for count in ["1 of 2", "2 of 2", "1 of 2"]:
        expect(shapes.locator("#found")).to_have_text(count)
        selected = shapes.locator(".node.found[data-mark=selected]")
        expect(selected).to_be_in_viewport()
        seen.append(selected.text_content())
        shapes.keyboard.press("Enter")
    assert seen[0] == seen[2] != seen[1]
    shapes.fill("#search", "(<")
    expect(shapes.locator("#found")).to_have_text("0 found")


def test_failed_guards_have_the_counts_of_their_own_version(visit, tmp_path):
    # A missing item teaches nothing new, so the version fails a few times before it is replaced.
    program = (
        "def pick(items, index):\n"
        "    return items[index]\n"
        "def twice(index):\n"
        "    first = pick([1, 2], index)\n"
        "    return first + first + first + first + first + first + first + first\n"
        "for _ in map(twice, [0] * 300):\n"
        "    pass\n"
        "for _ in range(9):\n"
        "    try:\n"
        "        twice(5)\n"
        "    except IndexError:\n"
        "        pass\n"
    )
    path = write_page(tmp_path, program, options=["--eager", "--stats", "stats.json"])
    deopts = json.loads((tmp_path / "stats.json").read_text())["deopts"]
    page = visit(path)
    open_version(page, "pick", "call")
    expect(page.locator(".exit .failure")).to_have_text("1\N{MULTIPLICATION SIGN}")
    # The rest happened where `pick` was inlined.
    assert deopts > 2
    count = f"{deopts - 1}\N{MULTIPLICATION SIGN}"
    page.locator(".version.discarded", has_text=count).click()
    expect(page.locator("#entry")).to_have_text("call, later discarded")
    expect(page.locator(".exit")).to_contain_text([f"line 2 of pick{count}an index"])
    assert texts(page, "#source .row:has(.failure)") == ["    return items[index]"]
    expect(page.locator("#mir .row:has(.failure)")).to_contain_text("LoadItem")
    for name in ["build", "lower"]:
        page.click(".exit")
        open_pass(page, name)
        guard = page.locator(".node.failed").last
        expect(guard).to_be_in_viewport()
        expect(guard).to_contain_text(re.compile(f"Missing.*{count}"))
        guard.click()
        expect(page.locator("#details")).to_contain_text(f"{count} an index, a key")


def test_every_kind_of_version_is_shown_after_its_code_has_died(visit, tmp_path):
    source = (
        "def fib(n):\n"
        "    return n if n < 2 else fib(n - 1) + fib(n - 2)\n"
        "def evens():\n"
        "    for i in range(900):\n"
        "        yield 2 * i\n"
        "fib(18), list(evens())\n"
        "total = 0\n"
        "for item in [1] * 400 + [0.5]:\n"
        "    total += item\n"
    )
    (tmp_path / "short_lived.py").write_text(source)
    program = (
        "import gc, weakref\n"
        "code, names = compile(open('short_lived.py').read(), 'short_lived.py', 'exec'), {}\n"
        "exec(code, names)\n"
        "codes = [weakref.ref(it) for it in (code, names['fib'].__code__)]\n"
        "del code, names\n"
        "gc.collect()\n"
        "assert [it() for it in codes] == [None, None]\n"
    )
    page = visit(write_page(tmp_path, program))
    for function, entry in [("fib", "call"), ("fib", "direct call")]:
        open_version(page, function, entry)
        expect(page.locator("#source")).to_contain_text("return n if n < 2")
    expect(page.locator(".version", has_text="resumption at line 5").first).to_be_visible()
    page.fill("#filter", "<module>")
    expect(page.locator(".function:visible")).to_have_count(1)
    page.locator(".version.discarded:visible", has_text="loop at line 8").first.click()
    assert texts(page, "#source .row:has(.failure)") == ["    total += item"]


def test_markup_stays_text(visit, tmp_path):
    markup = "</script><img src=x onerror=alert(1)><!--<script>&amp;"
    lines = [
        "def marked(n):",
        f"    for i in range(n):  # {markup}",
        f"        text = '{markup}'",
        "        other = '\\udc80\u2028'",
        "\f",
        "    return text, other",
    ]
    rename = (
        f"marked.__code__ = marked.__code__.replace(co_qualname='{markup}\\ud800\\n',"
        f" co_varnames=('n', 'i', '<b>\\udfff', 'other'))"
    )
    script = tmp_path / "<img src=y>\udce9.py"
    script.write_text("\n".join([*lines, rename, "marked(500)"]), "utf-8")
    page = visit(write_page(tmp_path, [script.name]))
    spelt = [line.replace("\u2028", "\\u2028").replace("\f", "\\u000c") for line in lines]
    assert texts(page, "#source .row") == spelt
    assert page.title().startswith("<img src=y>\\udce9.py")
    expect(page.locator("#versions .name")).to_have_text(f"{markup}\\ud800\\u000a")
    expect(page.locator("#mir")).to_contain_text(f"Literal['{markup}']")
    expect(page.locator("#mir")).to_contain_text("Literal['\\udc80\\u2028']")
    expect(page.locator("#mir")).to_contain_text("StoreLocal[<b>\\udfff]")
    page.fill("#search", "onerror")
    expect(page.locator("#details")).to_contain_text(markup)
    expect(page.locator("img, b")).to_have_count(0)


@pytest.mark.parametrize(
    "source",
    [
        f"\ufeff# caf\xe9\r\n{HOT}  # caf\xe9\n".replace("0\n", "0\r\n").encode(),
        f"# coding: latin-1\n{HOT}  # caf\xe9".encode("latin-1"),
        f"# \f \x1c \x85 \u2028\n{HOT}  # caf\xe9\r".replace(":\n", ":\r").encode(),
        f"import os, sys; os.chdir('/'); sys.path.clear()\n{HOT}  # caf\xe9".encode(),
    ],
    ids=["bom and crlf", "latin-1", "odd line breaks", "moved"],
)
def test_source_is_read_as_python_reads_it(tmp_path, source):
    shown = dict(data(write_page(tmp_path, source), "function-0")["source"])
    assert [shown[3], shown[4]] == ["for i in range(500):", "    total += i  # caf\xe9"]


def test_the_program_keeps_its_own_modules_of_standard_names(python, tmp_path):
    names = ["keyword", "linecache", "token", "tokenize"]
    (tmp_path / "app").mkdir()
    for name in names:
        (tmp_path / f"app/{name}.py").write_text("is_mine = True")
    checks = "".join(f"import {name}; print(hasattr({name}, 'is_mine'))\n" for name in names)
    (tmp_path / "app/main.py").write_text(checks + HOT)
    # On some versions `python -m` imports `keyword` for itself.
    expected = python("-m", "pelamis", "app/main.py")
    assert expected.stdout.endswith("True\n" * 3)
    assert python("-m", "pelamis", "--eager", "--explore", "page.html", "app/main.py") == expected
    assert data(tmp_path / "page.html", "function-0")["source"][-1] == [7, "    total += i"]


def test_source_is_found_in_a_zip_file(tmp_path):
    with zipfile.ZipFile(tmp_path / "library.zip", "w") as archive:
        archive.writestr("zipped.py", HOT)
    path = write_page(tmp_path, "import sys; sys.path.append('library.zip'); import zipped")
    [index] = {it["function"] for it in data(path, "summaries") if "zipped" in it["file"]}
    assert data(path, f"function-{index}")["source"][-1] == [3, "    total += i"]


@pytest.mark.parametrize("kind", ["command", "exec", "pyc"])
def test_lines_without_source_can_still_be_selected(visit, tmp_path, kind):
    (tmp_path / "gone.py").write_text(HOT)
    py_compile.compile(tmp_path / "gone.py", tmp_path / "gone.pyc")
    (tmp_path / "gone.py").unlink()
    program = {"command": ["-c", HOT], "exec": f"exec({HOT!r})", "pyc": ["gone.pyc"]}[kind]
    page = visit(write_page(tmp_path, program))
    assert texts(page, "#source .row") == ["source not available"] * 3
    page.locator("#source .row").last.click()
    expect(page.locator(f".node{MATCH}", has_text="CheckedAdd")).to_be_in_viewport()


def test_a_large_graph_is_drawn_a_part_at_a_time(visit, tmp_path):
    branches = "".join(
        f"        if i & {n}: total = total * 3 % 1009 + {n}\n" for n in range(1, 91)
    )
    program = f"def large():\n    total = 0\n    for i in range(400):\n{branches}large()\n"
    page = visit(write_page(tmp_path, program))
    page.locator(".version").last.click()
    assert int(page.text_content("#passes .faint").replace(",", "")) > 2_000
    page.locator("#source .row", has_text="i & 90:").click()
    expect(page.locator(f".node{MATCH}", has_text=re.compile(r"And v\d+, 90$"))).to_be_in_viewport()
    expect(page.locator(f"#assembly {MATCH}", has_text="$90").first).to_be_in_viewport()
    assert page.locator(".node").count() < 500

    page.click("#fit")
    expect(page.locator(".node")).to_have_count(0)
    boxes = page.eval_on_selector_all(
        ".block", "blocks => blocks.map(it => [it.offsetLeft, it.offsetTop, it.offsetWidth])"
    )
    assert len(boxes) > 270
    assert len({left for left, _, _ in boxes}) > 1, "the blocks were put in one column"
    for left, top, width in boxes:
        assert sum(y == top and left <= x < left + width for x, y, _ in boxes) == 1
    expect(page.locator(".block").first).to_be_in_viewport()
    expect(page.locator(".block").last).to_be_in_viewport()
    page.check("#states")
    page.fill("#search", "v2000")
    expect(page.locator(".node[data-mark=selected] .id")).to_have_text("v2000")
    expect(page.locator(".node[data-mark=selected]")).to_be_in_viewport()


def test_a_full_page_says_what_it_left_out_and_has_room_for_the_program(visit, tmp_path):
    program = (
        "from pelamis import _native\n"
        "_native.start_exploring(5_000, 5_000, ['library'])\n"
        "for name in ['library'] * 20 + ['own']:\n"
        f"    exec(compile({HOT!r}, name, 'exec'), {{}})\n"
    )
    path = write_page(tmp_path, program, options=["--eager", "--stats", "stats.json"])
    page = visit(path)
    limit, abridged, omitted = map(int, re.findall(r"\d+", page.text_content("#notices")))
    compiled = json.loads((tmp_path / "stats.json").read_text())["compiled"]
    assert (limit, abridged > 0, omitted > 0) == (5_000, True, True)
    expect(page.locator(".version")).to_have_count(compiled - omitted)
    expect(page.locator(".function").first).to_contain_text("own")
    expect(page.locator("#source .heading")).to_contain_text("own")
    expect(page.locator("#passes")).to_contain_text("redundancy")
    page.locator(".version").last.click()
    expect(page.locator("#passes button")).to_contain_text(["build", "selects"])
    expect(page.locator("#passes button")).to_have_count(2)


def test_exploring_changes_no_code(python, tmp_path):
    write_page(tmp_path, SHAPES, options=["--eager", "--stats", "with.json"])
    python("-m", "pelamis", "--eager", "--stats", "without.json", "program.py")
    counters = [json.loads((tmp_path / it).read_text()) for it in ["with.json", "without.json"]]
    for name in ["compiled", "inlined", "deopts", "native_entries", "osr_entries"]:
        assert counters[0][name] == counters[1][name]


def test_an_empty_page_says_why(visit, tmp_path, unavailable):
    for program, env, reason in [
        ("pass", None, "no code ran long enough"),
        (HOT, {"PELAMIS": "0"}, "PELAMIS=0 is set"),
        (HOT, unavailable, "the cause; the remedy"),
    ]:
        page = visit(write_page(tmp_path, program, options=[], env=env))
        expect(page.locator("#notices")).to_contain_text(f"Nothing was compiled: {reason}")


def test_an_unwritable_page_is_reported_before_the_program_starts(python):
    outcome = python("-m", "pelamis", "--explore", "missing/page.html", "-c", "print('ran')")
    assert (outcome.status, outcome.stdout) == (2, "")
    assert "can't write the explorer to 'missing/page.html'" in outcome.stderr


def test_pelamis_ir_writes_the_same_page(visit, tmp_path):
    root = Path(__file__).parent.parent
    manual = (root / "docs/graph-format.md").read_text("utf-8")
    graph = "# </script><b>\n" + re.search(r"```graph\n(.*?)```", manual, re.DOTALL)[1]
    (tmp_path / "sum.graph").write_text("\ufeff" + graph, "utf-8", newline="\r\n")
    tool = ["cargo", "run", "--quiet", "--package", "pelamis-cli", "--"]
    arguments = ["explore", tmp_path / "sum.graph", "-o", tmp_path / "sum.html"]
    subprocess.run([*tool, *arguments], cwd=root, check=True, timeout=900)

    page = visit(tmp_path / "sum.html")
    assert texts(page, "#source .row") == graph.splitlines()
    expect(page.locator("#mir-pane")).to_be_hidden()
    page.locator("#source .row", has_text="CheckedAdd").click()
    expect(page.locator(f".node{MATCH}")).to_contain_text(["CheckedAdd[Eager 1 0]"])
    expect(page.locator(f"#assembly {MATCH}", has_text="addq")).to_be_visible()
    page.locator("#passes button").last.click()
    page.locator(".node", has_text="Return").click()
    assert texts(page, f"#source {MATCH}") == ["  Return[1] 0, total"]
