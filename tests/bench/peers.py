"""The other tools' commands for a recording. Each function gives a name and a command."""

import os
import re
from collections.abc import Callable
from pathlib import Path

import ceph
from inputs import PERF, Command, Unavailable, make
from suite import Suite

PERF_SCRIPTS = Path(os.environ.get("PERF_EXEC_PATH", "/usr/lib/perf-core")) / "scripts/python"
ADDR2LINE = os.environ.get("ADDR2LINE", "addr2line")
Peer = Callable[[Suite, Path], tuple[str, Command]]


def report(suite: Suite, path: Path) -> tuple[str, Command]:
    folded = ["--stdio", "--no-inline", "--no-children", "-s", "comm", "-g", "folded,0,caller,count"]
    return "`perf report`", [PERF, "report", "-i", path, *folded]


def samply(suite: Suite, path: Path) -> tuple[str, Command]:
    return "`samply import`", ["samply", "import", "--save-only", "-o", suite.scratch / "samply.json", path]


def perf(*words: str, options: Command = ()) -> Peer:
    return lambda _, path: (f"`perf {' '.join(words)}`", [PERF, *words, *options, "-i", path])


def python_script(name: str, *words: str) -> Peer:
    return lambda _, path: (f"`{name}`", ["perf", "script", "-i", path, *words, "-s", PERF_SCRIPTS / name])


def dlfilter(*words: str | Path) -> Peer:
    def peer(suite: Suite, path: Path) -> tuple[str, Command]:
        library = suite.inputs.compiled("drop_all.so", "cc", "drop_all.c", "-shared", "-fPIC")
        return "a counting `perf script --dlfilter`", [PERF, "script", "-i", path, *words, "--dlfilter", library]

    return peer


def addr2line(suite: Suite, path: Path) -> tuple[str, Command]:
    """It reads no recording: it is handed the distinct addresses in Ceph's library, and the debug file."""
    if "GNU" in make(ADDR2LINE, "--version"):
        raise Unavailable("addr2line is GNU's; name gimli's in ADDR2LINE")
    root = ceph.tree(suite.inputs)
    frames = make(suite.perfhost, "script", "--no-inline", "-F", "ip,dso", "-i", path)
    addresses = sorted(set(re.findall(rf"(\w+) \({re.escape(str(ceph.library(root)))}\)", frames)))
    name = f"gimli's `addr2line` on {len(addresses):,} addresses"
    return name, [ADDR2LINE, "--functions", "--inlines", "--demangle", "-e", ceph.debug_file(root), *addresses]
