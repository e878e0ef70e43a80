"""The folders of the host: their size, and the order in which they may include each other."""

import graphlib
import re
from collections import Counter, defaultdict

from support import ROOT

HOST = ROOT / "host"
MOST_FILES = 35
# A folder includes only those of earlier layers.
LAYERS = (
    "util < input < record < order < machine < binary < symbols < unwind < stacks < trace itrace counters probes"
    " load output < session < filter < toolkit < plugin < run < live scaffold < stand_in < cli"
)
RANK = {name: rank for rank, layer in enumerate(LAYERS.split("<")) for name in layer.split()}


def sources():
    return [path.relative_to(HOST) for path in HOST.rglob("*.[ch]")]


def includes():
    """Pairs of a file and the folder of a header that it includes."""
    pattern = re.compile(r'^#include "([\w/]+)/\w+\.h"', re.M)
    return [(path, folder) for path in sources() for folder in pattern.findall((HOST / path).read_text())]


def test_a_folder_includes_only_earlier_layers():
    pairs = [(path, folder.split("/")[0]) for path, folder in includes()]
    assert pairs
    assert [(str(path), top) for path, top in pairs if top != path.parts[0] and RANK[top] >= RANK[path.parts[0]]] == []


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
