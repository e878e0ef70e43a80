"""Each bundled plugin and each recipe, on a small and a large recording, against `count`. The caches are warm."""

import re
import shlex
from collections.abc import Callable
from functools import partial
from pathlib import Path

from inputs import ROOT, Command, Unavailable, make
from measuring import Rows, best_time, shown
from recordings import Recordings
from suite import Suite

HEADING = "Every plugin | Samples, small | Time | Against `count` | Samples, large | Time | Against `count`"
SMALL_PERCENT = 1
LANGUAGES = {".c": "C", ".rs": "Rust"}
# The other bundled plugins read stacks.
RECORDINGS = {
    "io": "syscalls",
    "latency": "syscalls",
    "page-sizes": "faults",
    "sched-latency": "sched",
    "syscalls": "syscalls",
}
UNFIT = {"counting": "it reads no recording", "pause-check": "it needs an Intel PT trace that pauses and resumes"}


def cells(suite: Suite, record: Callable[[Recordings], Path], command: Callable[[Path], Command]) -> list[str]:
    row = []
    for recordings in (Recordings(suite.inputs, SMALL_PERCENT), suite.recordings):
        path = record(recordings)
        count: Command = [suite.perfhost, "count", "-i", path]
        samples = sum(int(line.split()[0]) for line in make(*count).splitlines())
        if not samples:
            raise Unavailable(f"{path.name} has no samples")
        seconds = best_time(*command(path), "-i", path)
        row += [f"{samples:,}", shown(seconds), f"{seconds / best_time(*count):.1f}x"]
    return row


def bundled(suite: Suite, name: str, recording: str) -> list[str]:
    def command(path: Path) -> Command:
        options: dict[str, Command] = {
            "diff": ["--base", path],
            "latency": ["--begin", "raw_syscalls:sys_enter", "--end", "raw_syscalls:sys_exit"],
            "sqlite": ["-o", suite.scratch / "out"],
        }
        return [suite.perfhost, name, *options.get(name, [])]

    if name in UNFIT:
        raise Unavailable(UNFIT[name])
    return cells(suite, lambda recordings: recordings[recording], command)


def record_options(source: Path) -> list[str]:
    """The options of perf record in a recipe's first comment."""
    advice = re.search(r"perf record (.*?)(?: COMMAND| sleep| \*/)", source.read_text())
    if not advice:
        raise Unavailable("it does not say what to record")
    # Only a disk's interrupts come outside the recorded program.
    return [word for word in shlex.split(advice[1]) if word != "-a" or "block:" in advice[1]]


def recipe(suite: Suite, source: Path) -> list[str]:
    def record(recordings: Recordings) -> Path:
        return recordings.recorded(source.stem, lambda: recordings.provoking(record_options(source)))

    return cells(suite, record, lambda _: suite.plugin(source))


def rows(suite: Suite) -> Rows:
    table: Rows = {}
    for name in make(suite.perfhost, "list", "--format=names").split():
        recording = RECORDINGS.get(name, "stacks")
        table[f"plugin `{name}`{'' if name in UNFIT else f', {recording}'}"] = partial(bundled, suite, name, recording)
    for source in sorted(ROOT.glob("examples/cookbook/*.*")):
        table[f"recipe `{source.stem}` in {LANGUAGES[source.suffix]}"] = partial(recipe, suite, source)
    return table
