"""What a live run costs: how much it slows the command, and how long the result takes once the command has ended."""

import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from inputs import HERE, PERF, Command
from measuring import Rows, forget_binaries, repeat, run_once, shown
from suite import Suite

HEADING = "Live run | The command | Against the command alone | From its end to the result"
# perfhost's defaults for a plugin that needs stacks.
FREQUENCY, CALL_GRAPH = "499", "dwarf,32768"
# A profiler gives the steps that lead from a command to a result.
Profiler = Callable[[Suite, Command], list[Command]]


def alone(suite: Suite, command: Command) -> list[Command]:
    return [command]


def perfhost(suite: Suite, command: Command) -> list[Command]:
    return [["env", f"PERFHOST_PERF={PERF}", suite.perfhost, "report", "--", *command]]


def perf(suite: Suite, command: Command) -> list[Command]:
    path = suite.scratch / "live.data"
    return [
        [PERF, "record", "--no-buildid-cache", "-F", FREQUENCY, "--call-graph", CALL_GRAPH, "-o", path, "--", *command],
        [PERF, "report", "--stdio", "--no-inline", "-g", "none", "-i", path],
    ]


def samply(suite: Suite, command: Command) -> list[Command]:
    return [["samply", "record", "--save-only", "--rate", FREQUENCY, "-o", suite.scratch / "live.json", "--", *command]]


def time_once(steps: list[Command], stamps: Path) -> tuple[float, float]:
    """The command's own time, and the wait after it."""
    forget_binaries()
    for step in steps:
        run_once(step)
    done = time.time()
    start, end = map(float, stamps.read_text().replace(",", ".").split())
    return end - start, done - end


def rows(suite: Suite) -> Rows:
    commands: dict[str, Callable[[], Command]] = {
        "a compiler": lambda: ["c++", "-c", HERE / "workload.cc", "-o", "/dev/null"],
        "ripgrep": suite.recordings.searches,
    }
    profilers: dict[str, Profiler] = {
        "`perfhost report`": perfhost,
        "`perf record`, `perf report`": perf,
        "`samply record`": samply,
    }

    @cache
    def best(work: str, profiler: Profiler) -> list[float]:
        stamps = suite.scratch / "stamps"
        script = 'start=$EPOCHREALTIME; "$@" >/dev/null; echo $start $EPOCHREALTIME >"$0"'
        steps = profiler(suite, ["bash", "-ec", script, stamps, *commands[work]()])
        return [min(each) for each in zip(*repeat(lambda: time_once(steps, stamps)), strict=True)]

    def cells(work: str, profiler: Profiler) -> list[str]:
        command, wait = best(work, profiler)
        return [shown(command), f"{command / best(work, alone)[0] - 1:+.0%}", shown(wait)]

    return {
        f"{name}, live on {work}": partial(cells, work, profiler)
        for work in commands
        for name, profiler in profilers.items()
    }
