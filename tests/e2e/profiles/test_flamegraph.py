"""flamegraph: the page in headless Chromium, and the SVG in an XML parser."""

import itertools
import json
import os
import random
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from browser import Browser
from perfdata import USUAL
from profile_support import HOSTILE, MS, Story, clock, faults, wall_story
from support import PERFHOST, folded, need, perfhost, refusal, run

ROW, MARGIN = 19, 10
SVG = "{http://www.w3.org/2000/svg}"


def sample_story():
    """app has 8 ms: emit 2, parse 1, and lex 5 of which 1 is under emit. io has 2 ms in nap."""
    story = Story(clock(), faults())
    story.thread(11, "io")
    for stack, times in (("main;parse;lex", 4), ("main;parse", 1), ("main;emit", 2), ("main;emit;lex", 1)):
        story.at(stack, times, period=MS)
    return story.at("nap;k:syscall", 2, tid=11, period=MS).at("main;emit", 3, event=1, period=5)


class Page:
    """Finds boxes as a user does: by pointing at them."""

    def __init__(self, browser):
        self.browser = browser

    def __getattr__(self, name):
        return getattr(self.browser, name)

    def show(self, story, *options):
        perfhost("flamegraph", *story.input(), *options, "-o", "page.html")
        self.open("page.html")

    def position(self, depth, across):
        graph = self.bounds("#graph")
        offset = MARGIN + (depth + 0.5) * ROW
        y = graph["top"] + offset if self.evaluate("inverted.checked") else graph["bottom"] - offset
        return graph["left"] + MARGIN + across * (graph["width"] - 2 * MARGIN), y

    def tooltip(self, depth, across):
        self.move(*self.position(depth, across))
        return self.evaluate("tooltip.hidden ? '' : tooltip.innerText")

    def row(self, depth, parts=10):
        return [self.tooltip(depth, (part + 0.5) / parts).partition("\n")[0] for part in range(parts)]

    def color(self, depth, across):
        x, y = self.position(depth, across)
        y -= self.bounds("#graph")["top"] + ROW / 2 - 2
        return self.evaluate(f"[...graph.pen.getImageData({x}, {y}, 1, 1).data]")

    def search(self, query):
        self.key("/")
        self.type(query)
        while (matches := self.text("#matches")) == "Searching…":
            self.settle()
        self.press("#title")
        return matches


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    need("chromium")
    started = Browser(tmp_path_factory.mktemp("chromium"))
    yield started
    started.close()


@pytest.fixture
def page(browser):
    yield Page(browser)
    assert browser.seen("Runtime.exceptionThrown") == []
    assert [note for note in browser.seen("Log.entryAdded") if note["entry"]["level"] == "error"] == []
    addresses = {sent["request"]["url"].partition(":")[0] for sent in browser.seen("Network.requestWillBeSent")}
    assert addresses - {"blob"} == {"file"}


def test_boxes_are_as_wide_as_their_weight_and_tell_it(page):
    story = sample_story()
    page.show(story)
    assert page.text("#summary").startswith("cpu-clock · 10 ms · 10 samples")
    assert page.row(1) == ["app"] * 8 + ["io"] * 2
    assert page.row(3) == ["emit"] * 3 + ["parse"] * 5 + ["syscall"] * 2
    assert page.row(4) == ["lex", "", ""] + ["lex"] * 4 + [""] * 3
    assert page.tooltip(3, 0.5).split() == f"parse {story.module} Total 5 ms 50.0% Self 1 ms 10.0% Samples 5".split()


def test_a_click_zooms_in_and_an_ancestor_the_button_or_escape_zooms_out(page):
    page.show(sample_story())
    for way_out in (
        lambda: page.click(*page.position(0, 0.5)),
        lambda: page.press("#reset"),
        lambda: page.key("Escape"),
    ):
        page.click(*page.position(3, 0.5))
        assert page.row(4, 5) == ["lex"] * 4 + [""]
        assert page.text("#status") == "50.0% in parse"
        way_out()
        assert page.row(1, 5) == ["app"] * 4 + ["io"]


def test_search_marks_boxes_and_counts_each_stack_once(page):
    page.show(sample_story())
    plain = page.color(4, 0.5)
    assert page.search("^(lex|parse)$") == "No match"
    page.press("#regex")
    assert page.search("^(lex|parse)$") == "60.0% matched"
    assert page.color(4, 0.5) == page.color(3, 0.5) != plain
    assert page.search("LEX") == "No match" and page.search("lex(") == "Broken expression"
    page.key("/")
    page.key("Escape")
    assert (page.text("#matches"), page.color(4, 0.5)) == ("", plain)


def test_the_inverted_view_starts_from_the_functions_that_ran(page):
    page.show(sample_story())
    page.press("#inverted")
    assert page.row(1) == ["emit"] * 2 + ["lex"] * 5 + ["parse"] + ["syscall"] * 2
    assert page.row(2)[2:7] == ["emit"] + ["parse"] * 4
    page.show(sample_story(), "--inverted")
    assert page.tooltip(1, 0.5).startswith("lex\n")


def test_threads_can_be_chosen_or_merged(page):
    story = sample_story()
    story.thread(12, "io")
    page.show(story.at("emit", 10, tid=12, period=MS))
    assert [text.strip() for text in page.options("#thread")] == [
        "All threads", "io × 2 (60.0%)", "process 10, app (100.0%)", "io 12 (50.0%)", "app 10 (40.0%)", "io 11 (10.0%)"
    ]  # fmt: skip
    page.choose("#thread", "io 11")
    assert page.row(2, 2) == ["nap", "nap"]
    page.choose("#thread", "io × 2")
    page.press("#split")
    assert page.row(1, 6) == ["emit"] * 5 + ["nap"]


def test_each_event_has_a_graph_of_its_own(page):
    page.show(sample_story())
    assert page.options("#event") == ["cpu-clock", "page-faults"]
    page.choose("#event", "page-faults")
    assert page.text("#summary").startswith("page-faults · 15 events · 3 samples")
    assert page.row(3, 2) == ["emit", "emit"]


def test_time_off_the_cpu_is_blue(page):
    story = wall_story().at("main;lex", 10, period=MS)
    story.sleep("main;nap", 2000, 2030)
    page.show(story, "--weight", "wall")
    assert re.search(r"Total\s+40 ms.*Off CPU\s+30 ms\s+75.0%", page.tooltip(2, 0.5), re.S)
    (busy_red, _, busy_blue, _), (idle_red, _, idle_blue, _) = page.color(3, 0.1), page.color(3, 0.9)
    assert busy_red > busy_blue and idle_blue > idle_red


def test_hostile_names_stay_text(page):
    story = Story(clock("<img src=x>"), faults(), names=HOSTILE)
    story.comm(10, "</option><b>")
    page.show(story.at(HOSTILE, 2).at(HOSTILE, event=1), "--title", "</title><b>&lt;")
    assert "</script><b>" not in Path("page.html").read_text()
    for depth, name in enumerate(["</option><b>", *HOSTILE], 1):
        page.tooltip(depth, 0.5)
        assert page.evaluate("document.getElementById('tooltip-name').textContent") == name.replace("\udcff", "\ufffd")
    assert page.text("#title") == "</title><b>&lt;" and page.options("#event")[0] == "<img src=x>"
    assert page.evaluate("document.querySelectorAll('b, img').length") == 0


def test_a_graph_taller_than_the_window_scrolls_from_its_root(page):
    page.show(Story().at(["main"] + ["parse"] * 900 + ["lex"]))
    for height in (400, 600):
        page.resize(1000, height)
        assert page.tooltip(2, 0.5).startswith("main\n")
    page.evaluate("document.getElementById('scroller').scrollTop = 0")
    page.settle()
    page.move(500, page.bounds("#graph")["top"] + MARGIN + ROW / 2)
    assert page.text("#tooltip-name") == "lex"


def test_100000_distinct_stacks_cost_only_the_boxes_that_show(page):
    names = [f"level{level}_{branch}" for level in range(5) for branch in range(10)]
    story = Story(names=names)
    for stack in itertools.product(*(names[start : start + 10] for start in range(0, 50, 10))):
        story.at(stack)
    page.show(story, "--weight", "samples")
    assert page.text("#summary").startswith("cpu-clock · 100,000 samples")
    assert page.evaluate("graph.rows.flat().length") < 2000
    assert page.search("level4_3") == "10.0% matched"
    for depth in range(2, 6):
        page.click(*page.position(depth, 0.75))
    assert page.row(6) == names[40:]
    page.key("Escape")
    page.press("#inverted")
    assert page.row(1) == names[40:]


SPECIAL = ["f::operator()", "operator+", "a.plt", "aplt", "v<alloc>::push_back", "alloc", "x[0]", "a|b", "w" * 60]


def special_story(seed=1):
    chance, story = random.Random(seed), Story(clock(), names=SPECIAL)
    for at in range(300):
        stack = chance.choices([*SPECIAL, 0x1234], k=chance.randint(1, 4))
        story.at(stack, period=MS, time=2 * 10**9 + at * MS)
    return story


def shown(part, whole):
    return pytest.approx(100 * part / whole, abs=0.051)


def percentages(text):
    return [float(number) for number in re.findall(r"([\d.]+)%", text)]


def test_text_is_searched_as_text_and_gives_the_shares_of_collapse(page):
    story = special_story()
    stacks = folded(perfhost("collapse", *story.input()))
    page.show(story)
    for query in ("operator()", "operator+", ".plt", "[unknown]", "x[0]", "a|b", "app", "v<alloc>"):
        having = sum(weight for stack, weight in stacks.items() if query in stack)
        assert percentages(page.search(query)) == [shown(having, 300)], query
    having = sum(weight for stack, weight in stacks.items() if "alloc" in stack.split(";"))
    assert percentages(page.search("alloc")) == [shown(having, 300)]
    assert page.search("v<…>::push") == page.search("push_back")


def test_a_search_in_a_zoomed_part_gives_both_shares(page):
    page.show(sample_story())
    page.click(*page.position(3, 0.5))
    assert page.search("lex") == "50.0% matched, 80.0% of the zoomed part"


def test_an_expression_that_takes_for_ever_is_given_up(page):
    page.show(special_story())
    page.press("#regex")
    assert page.search(r"(\w+:*)+push_back") == "This expression is too slow"
    assert page.search("^alloc$").endswith("matched")


def test_the_table_has_the_weights_of_report_also_for_merged_recordings(page):
    special_story(2).write("other.data")
    story = special_story()
    words = (*story.input(), "-i", "other.data", "--weight", "samples")
    page.show(story, *words[-4:])
    page.key("f")

    def rows(body):
        cells = (
            "[row.querySelector('button').title, ...[...row.cells].slice(1).map((cell) => parseInt(cell.innerText))]"
        )
        return page.evaluate(f"[...document.getElementById('{body}').rows].map((row) => {cells})")

    def report(*more):
        return json.loads(perfhost("report", *words, "--format", "json", *more))

    assert sorted(rows("functions")) == sorted([row["function"], row["self"], row["total"]] for row in report())
    page.press("#sort-total")
    assert [row[2] for row in rows("functions")] == sorted((row["total"] for row in report()), reverse=True)
    name = rows("functions")[0][0]
    page.press("#functions button")
    for side in ("callers", "callees"):
        assert sorted(rows(side)) == sorted([row["function"], row["total"]] for row in report(f"--{side}", name))


def test_a_dragged_range_has_the_samples_of_that_time(page):
    story = special_story()
    page.show(story, "--weight", "samples")
    strip = page.bounds("#strip")
    page.drag(strip["left"] + 0.25 * strip["width"], strip["left"] + 0.5 * strip["width"], strip["top"] + 5)
    start, end = re.match(r"(\d+) ms to (\d+) ms, in steps of 4 ms", page.text("#range")).groups()
    inside = folded(perfhost("collapse", *story.input(), "--time", f"+{start}ms,+{int(end) - 0.5}ms")).total()
    assert 70 < inside < 90 and page.text("#summary").startswith(f"cpu-clock · {inside} samples")


def test_the_address_restores_the_view_and_its_controls(page):
    def view():
        controls = page.evaluate("[thread.value, inverted.checked, document.getElementById('search').value]")
        return controls, page.row(2), page.text("#matches"), page.text("#status")

    def go(steps):
        page.evaluate(
            f"new Promise((done) => {{ addEventListener('popstate', done); history.go({steps}); }}).then(() => 0)"
        )

    page.show(sample_story())
    first = view()
    page.choose("#thread", "app 10")
    page.click(*page.position(3, 0.7))
    page.press("#inverted")
    assert page.text("#status").endswith("in parse")
    page.search("lex")
    last = view()
    go(-4)
    assert view() == first != last
    go(4)
    assert view() == last
    page.reload()
    assert view() == last


def test_the_keyboard_moves_zooms_and_goes_back(page):
    page.show(sample_story())
    page.evaluate("document.getElementById('scroller').focus()")
    for key in ("ArrowUp", "ArrowUp", "ArrowUp", "ArrowLeft", "Enter"):
        page.key(key)
    assert page.text("#status") == "30.0% in emit" and page.row(3, 2) == ["emit", "emit"]
    assert page.evaluate("document.getElementById('whole-name').value") == "emit"
    page.key("Backspace")
    assert page.text("#status") == "80.0% in main"
    page.evaluate("thread.focus()")
    page.key("i")
    assert page.evaluate("inverted.checked")


def test_a_function_that_is_inlined_and_called_is_one_box(page):
    page.show(sample_story())
    places = "[0, 1, 0, 0, 1, 2]"
    assert (
        page.evaluate(f"new Profile({{...data, labels: [], stacks: [], costs: [], places: {places}}}).functionCount")
        == 1
    )


def test_with_a_base_colour_shows_the_change_and_vanished_code_can_be_seen(page):
    Story(clock()).at("main;parse", 2, period=MS).at("main;emit", 6, period=MS).at("nap", 2, period=MS).write(
        "base.data"
    )
    page.show(Story(clock()).at("main;parse", 8, period=MS).at("main;emit", 2, period=MS), "--base", "base.data")
    assert re.search(r"Total\s+8 ms.*Base\s+2 ms\s+20.0%\s+Change\s+\+6 ms", page.tooltip(3, 0.5), re.S)
    (shrunk_red, _, shrunk_blue, _), (grown_red, _, grown_blue, _) = page.color(3, 0.1), page.color(3, 0.5)
    assert grown_red > grown_blue and shrunk_blue > shrunk_red
    assert "nap" not in page.row(2)
    page.press("#baseWidths")
    assert page.row(2) == ["main"] * 8 + ["nap"] * 2


def test_labels_have_enough_contrast_and_nothing_overflows(page):
    def luminance(colour):
        parts = [part / 255 / 12.92 if part < 11 else ((part / 255 + 0.055) / 1.055) ** 2.4 for part in colour]
        return 0.2126 * parts[0] + 0.7152 * parts[1] + 0.0722 * parts[2]

    page.show(sample_story(), "--title", "long" * 200)
    styles = (
        "Object.keys(PALETTE).flatMap((kind) => [0, 1].flatMap((at) => [0, 0.35, 1].map((by) => colour(kind, at, by))))"
    )
    ink, *fills = page.evaluate(
        f"[LABEL_INK, ...{styles}].map((style) => (graph.pen.fillStyle = style, graph.pen.fillStyle))"
    )
    assert min(luminance(bytes.fromhex(fill[1:])) + 0.05 for fill in fills) > 4.5 * (
        luminance(bytes.fromhex(ink[1:])) + 0.05
    )
    page.key("f")
    page.resize(360, 600)
    widest = page.evaluate(
        "Math.max(...[...document.querySelectorAll('header *, footer *, aside')]"
        ".map((each) => each.getBoundingClientRect().right))"
    )
    page.resize(1000, 600)
    assert widest <= 360


def test_a_browser_shows_the_svg_with_the_shares_of_collapse(page):
    story = special_story()
    stacks = folded(perfhost("collapse", *story.input()))
    perfhost("flamegraph", *story.input(), "--inverted", "-o", "picture.svg")
    page.open("picture.svg")
    titles = page.evaluate(
        "[...document.querySelectorAll('rect[y=\"69\"]')].map((box) => box.previousSibling.textContent)"
    )
    assert len(titles) == len(SPECIAL) + 1
    for name, _, figures in (title.rpartition(" (") for title in titles):
        own = sum(weight for stack, weight in stacks.items() if stack.split(";")[-1] == name)
        assert percentages(figures) == [shown(own, 300)]


def test_a_page_without_samples_says_so(page):
    page.show(Story())
    assert page.text("#summary") == "No samples"


def svg(story, *options):
    """Each box as its row from the top, its title, its left edge and its width, and its label."""
    root = ElementTree.fromstring(perfhost("flamegraph", *story.input(), "--format", "svg", *options, text=False))
    assert root.find(f".//{SVG}script") is None
    boxes = [(box.find(f"{SVG}rect").attrib, box) for box in root.iter(f"{SVG}g")]
    tops = sorted({float(shape["y"]) for shape, _ in boxes})
    return sorted(
        (
            tops.index(float(shape["y"])),
            box.findtext(f"{SVG}title"),
            float(shape["x"]),
            float(shape["width"]),
            box.findtext(f"{SVG}text"),
        )
        for shape, box in boxes
    )


def test_firefox_draws_the_page_and_restores_its_search():
    need("firefox-esr")
    perfhost("flamegraph", *sample_story().input(), "-o", "page.html")
    # Firefox has no pipe to be driven through, so the page itself says what it shows.
    report = """<script>setInterval(() => {
        const matches = document.getElementById("matches").textContent, { canvas } = graph.pen;
        const painted = graph.pen.getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean);
        if (matches.includes("%")) dump(`shows ${matches}, painted ${painted}\\n`);
    }, 200)</script>"""
    Path("page.html").write_text(Path("page.html").read_text() + report)
    Path("profile").mkdir()
    Path("profile/user.js").write_text('user_pref("browser.dom.window.dump.enabled", true);')
    address = f"{Path('page.html').resolve().as_uri()}#search=lex"
    words = ["timeout", "120", "firefox-esr", "--headless", "--offline", "--profile", "profile", address]
    environment = {**os.environ, "HOME": str(Path.cwd())}
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True, env=environment) as firefox:
        shown = next((line for line in firefox.stdout if line.startswith("shows ")), None)
        firefox.terminate()
    assert shown == "shows 50.0% matched, painted true\n"


def test_the_svg_has_a_box_for_each_call():
    assert [box[:4] for box in svg(sample_story(), "--width", 1020, "--weight", "samples")] == [
        (0, "lex (1 sample, 10.00%)", 10, 100),
        (0, "lex (4 samples, 40.00%)", 310, 400),
        (1, "emit (3 samples, 30.00%)", 10, 300),
        (1, "parse (5 samples, 50.00%)", 310, 500),
        (1, "syscall (2 samples, 20.00%)", 810, 200),
        (2, "main (8 samples, 80.00%)", 10, 800),
        (2, "nap (2 samples, 20.00%)", 810, 200),
        (3, "app (8 samples, 80.00%)", 10, 800),
        (3, "io (2 samples, 20.00%)", 810, 200),
        (4, "all (10 samples, 100.00%)", 10, 1000),
    ]


def test_the_inverted_svg_hangs_from_the_functions_that_ran():
    assert [title for row, title, *_ in svg(sample_story(), "--inverted") if row == 1] == [
        "emit (2.000 ms, 20.00%)", "lex (5.000 ms, 50.00%)", "parse (1.000 ms, 10.00%)", "syscall (2.000 ms, 20.00%)"
    ]  # fmt: skip


def test_the_svg_names_the_events_that_it_leaves_out():
    assert "--event page-faults" in run(PERFHOST, "flamegraph", *sample_story().input(), "--format", "svg").stderr


def test_the_svg_keeps_hostile_names_as_text_and_cuts_long_ones_between_characters():
    names = [*HOSTILE, "語" * 100]
    labels = [label for *_, label in svg(Story(names=names).at(names), "--width", 200, "--title", "<&")]
    assert labels[0] == "語" * 24 + "…"
    assert labels[1:-2] == [re.sub("[\n\udcff\uffff]", "\ufffd", name) for name in reversed(HOSTILE)]


def test_an_svg_without_samples_is_valid():
    assert svg(Story()) == []


def test_a_width_that_makes_no_sense_is_wrong_usage():
    assert "--width" in refusal("flamegraph", *Story().input(), "--width", 0, status=2)


def test_a_recording_without_call_chains_gets_the_cure():
    assert "perf record -g" in run(PERFHOST, "flamegraph", *Story(clock(fields=USUAL)).at("lex").input()).stderr
