"""The folders of the host: their size, and the order in which they may include each other."""

import graphlib
import re
from collections import Counter, defaultdict
from pathlib import Path

from support import ROOT

HOST = ROOT / "host"
MOST_FILES = 35
# A folder includes only those of earlier layers.
READER = (
    "util < gaps < input < record < order < machine < binary < symbols < unwind < stacks < trace itrace"
    " < session < filter < services < delivery < library"
)
RUNNER = (
    "system < load output counters probes < settings < dlfilter formats < toolkit < plugin < run < live scaffold"
    " < stand_in < cli"
)
RANK = {name: rank for rank, layer in enumerate(f"{READER} < {RUNNER}".split("<")) for name in layer.split()}
# The reader's folders that each of the runner's may include, besides util/ and gaps/. A new entry needs a good reason.
REACHES_INTO_THE_READER = {
    "output": "input",
    "probes": "binary unwind",
    "settings": "session",
    "dlfilter": "binary stacks session filter",
    "toolkit": "binary stacks trace session filter services",
    "plugin": "input trace filter services",
    "run": "stacks session filter delivery",
    "live": "input machine binary stacks session filter",
    "scaffold": "order trace",
    "stand_in": "order itrace",
    "cli": "input itrace session filter",
}


def sources():
    """Each as it is included, which is without reader/ or runner/, with its text."""
    return {path.relative_to(half): path.read_text() for half in HOST.glob("*/") for path in half.rglob("*.[ch]")}


def includes():
    """Pairs of a file and the folder of a header that it includes."""
    pattern = re.compile(r'^#include "([\w/]+)/\w+\.h"', re.M)
    return [(path, folder) for path, text in sources().items() for folder in pattern.findall(text)]


def test_a_folder_includes_only_earlier_layers():
    pairs = [(path, folder.split("/")[0]) for path, folder in includes()]
    assert pairs
    assert [(str(path), top) for path, top in pairs if top != path.parts[0] and RANK[top] >= RANK[path.parts[0]]] == []


def test_each_folder_is_in_its_half():
    for half, layers in ("reader", READER), ("runner", RUNNER):
        assert {path.name for path in (HOST / half).iterdir()} <= set(layers.split())


def test_the_reader_knows_no_plugin_and_no_exit_code_and_cannot_print():
    foreign = r"\b(ph_plugin|ph_script|ph_option|EXIT_[A-Z]+|std(?:out|err)|STD(?:OUT|ERR)_FILENO)\b"
    found = {str(path): re.findall(foreign, path.read_text()) for path in (HOST / "reader").rglob("*.[ch]")}
    assert found
    assert {path: names for path, names in found.items() if names} == {}


def test_the_runner_reaches_into_the_reader_only_where_it_is_listed():
    private = set(READER.split()) - {"util", "gaps"}
    reaches = defaultdict(set)
    for path, folder in includes():
        if path.parts[0] in RUNNER.split() and (top := folder.split("/")[0]) in private:
            reaches[path.parts[0]].add(top)
    assert reaches == {folder: set(listed.split()) for folder, listed in REACHES_INTO_THE_READER.items()}


def test_the_runner_takes_records_from_the_public_call_alone():
    runner = {str(path): text for path, text in sources().items() if path.parts[0] in RUNNER.split()}
    assert [path for path, text in runner.items() if "ph_recording_next(" in text] == ["run/reading.c"]
    private = r"\b(order_next|sample_parse|machine_(comm|fork|exit|mmap))\(|delivery/steps\.h"
    assert [path for path, text in runner.items() if re.search(private, text)] == []


def test_the_formats_include_only_what_a_plugin_can():
    formats = {path: text for path, text in sources().items() if path.parts[0] == "formats"}
    headers = {header for text in formats.values() for header in re.findall(r'^#include [<"](.*)[>"]', text, re.M)}
    assert "perfhost/plugin.h" in headers
    assert {
        header for header in headers if Path(header) in sources().keys() - formats.keys() or ".." in header
    } == set()


def test_no_two_folders_include_each_other():
    uses = defaultdict(set)
    for path, folder in includes():
        uses[str(path.parent)] |= {folder} - {str(path.parent)}
    assert set(graphlib.TopologicalSorter(uses).static_order()) >= {"util", "cli"}


def test_no_folder_is_crowded():
    sizes = Counter(str(path.parent) for path in sources())
    assert {folder: size for folder, size in sizes.items() if size > MOST_FILES} == {}


def test_the_unit_tests_mirror_the_host():
    units = ROOT / "tests/unit"
    folders = {path.parent.relative_to(units) for path in units.rglob("*_test.c")}
    assert {str(folder) for folder in folders if not (HOST / folder).is_dir()} == {"sdk"}
