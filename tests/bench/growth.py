"""How time and memory grow: with many recordings, with awkward shapes, and in a large flame graph."""

import subprocess
import sys
from collections.abc import Callable
from functools import partial

import synthetic
from inputs import HERE, ROOT, Command, Unavailable, make
from measuring import Rows, best_time, peak_memory, shown
from suite import Suite


def growth(command: Callable[[int], Command]) -> list[str]:
    """`command` takes a size in tenths."""
    small, large = command(1), command(10)
    ratio = f"{best_time(*large) / best_time(*small):.1f}x"
    return [shown(best_time(*large)), ratio, peak_memory(small), peak_memory(large)]


def shaped(suite: Suite, shape: str, tenths: int) -> Command:
    folder = suite.inputs.shape(shape, tenths)
    return [suite.perfhost, "collapse", "-i", folder / "perf.data", "--jit-dir", folder]


def growing_map(suite: Suite, tenths: int) -> Command:
    script = '"$1" -B "$2" "$3" "$4" | "$5" script -i - --jit-dir "$3"'
    words: Command = [sys.executable, HERE / "synthetic.py", suite.scratch, str(10_000 * tenths), suite.perfhost]
    return ["bash", "-o", "pipefail", "-c", script, "bash", *words]


def fleet_of_builds(suite: Suite, tenths: int) -> Command:
    return [suite.perfhost, "collapse", "--jobs=1", "-i", suite.inputs.builds(10 * tenths)]


def page(suite: Suite) -> list[str]:
    page = suite.scratch / "page.html"
    folder = suite.inputs.folder / "page"
    folder.mkdir(exist_ok=True)
    synthetic.write(folder / "perf.data", synthetic.distinct_stacks(folder, 100_000))
    make(suite.perfhost, "flamegraph", "-i", folder / "perf.data", "--jit-dir", folder, "-o", page)
    times = subprocess.run([sys.executable, "-B", "page_times.py", page], cwd=ROOT / "tests/e2e", capture_output=True)
    if times.returncode:
        raise Unavailable("Chromium could not open it")
    return [f"{page.stat().st_size / 1e6:.1f} MB", *(shown(float(each)) for each in times.stdout.split())]


def many(suite: Suite, count: int, option: str, *words: str) -> list[str]:
    """`option` takes the stacks recording, or its saved state, `count` times."""
    collapse: Command = [suite.perfhost, "collapse", "--no-inline"]
    source, state = suite.recordings["stacks"], suite.scratch / "stacks.state"
    make(*collapse, "-i", source, "--save-state", state)
    command: Command = [*collapse, *words, *[f"{option}={source if option == '--input' else state}"] * count]
    return [shown(best_time(*command) / count), peak_memory(command), f"{state.stat().st_size / 1e6:.1f} MB"]


def tables(suite: Suite) -> dict[str, Rows]:
    shapes: dict[str, Callable[[int], Command]] = {shape: partial(shaped, suite, shape) for shape in synthetic.SHAPES}
    shapes["a perf map that grows by 100,000 lines"] = partial(growing_map, suite)
    shapes["100 builds"] = partial(fleet_of_builds, suite)
    return {
        "`collapse --no-inline`, many of stacks | For each | Peak memory | One state": {
            "10 recordings, `--jobs 1`": partial(many, suite, 10, "--input", "--jobs=1"),
            "10 recordings, `--jobs 2`": partial(many, suite, 10, "--input", "--jobs=2"),
            "50 saved states": partial(many, suite, 50, "--merge-state"),
        },
        "Shape | Time | Against a tenth of it | Peak memory of a tenth | Peak memory": {
            shape: partial(growth, command) for shape, command in shapes.items()
        },
        "Flame graph page | Size | To open | To zoom": {"100,000 distinct stacks": partial(page, suite)},
    }
