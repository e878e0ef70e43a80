"""What a live run costs: how much it slows the command, and how long the result takes once the command has ended.

And whether it keeps up with frequent events, with default options.
"""

import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path

from inputs import HERE, PERF, Command, Unavailable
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


KEEPING_UP_HEADING = "Frequent events | Samples | Lost | Stacks cut short | Time"
FAULTING = """#include <sys/mman.h>
int main(void) {
    const long size = 50000L * 4096;
    volatile char *pages = mmap(0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)pages, size, MADV_NOHUGEPAGE);
    for (long at = 0; at < size; at += 4096) pages[at] = 1;
}"""


def checked(*words: str | Path) -> None:
    try:
        done = subprocess.run(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, cwd="/")
    except FileNotFoundError as error:
        raise Unavailable(f"{words[0]} is not installed") from error
    if done.returncode:
        raise Unavailable(done.stderr.partition("\n")[0])


def keeping_up(suite: Suite, *words: str | Path) -> list[str]:
    """Of three runs, the one that lost the most. The figures are those of --gaps, where the kernel counts the loss."""
    path = suite.scratch / "gaps.json"

    def once() -> tuple[float, float, int, float]:
        start = time.perf_counter()
        checked("env", f"PERFHOST_PERF={PERF}", suite.perfhost, "--gaps", path, *words)
        seconds = time.perf_counter() - start
        (result,) = json.loads(path.read_text())["results"]
        lost, cut = (
            sum(gap["share"] for gap in result["gaps"] if gap["code"] == code) for code in ("lost", "cut-stacks")
        )
        return lost, cut, result["samples"], seconds

    lost, cut, samples, seconds = max(once() for _ in range(3))
    return [f"{samples:,}", f"{lost:.1%}", f"{cut:.1%}", shown(seconds)]


@contextmanager
def postgresql() -> Iterator[tuple[Command, str]]:
    """A server of its own on a Unix socket. Gives the start of a pgbench command, and the server's pid."""
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"), default=None)
    if not programs or os.geteuid():
        raise Unavailable("it needs root, and Debian's postgresql")
    with tempfile.TemporaryDirectory() as folder:
        shutil.chown(folder, "postgres")
        data = Path(folder, "data")
        as_owner: Command = ["runuser", "-u", "postgres", "--"]
        control: Command = [*as_owner, programs / "pg_ctl", "-w", "-D", data]
        pgbench: Command = [programs / "pgbench", "-h", folder, "-U", "postgres"]
        checked(*as_owner, programs / "initdb", "--no-sync", "-A", "trust", data)
        checked(*control, "-o", f"-k {folder} -c listen_addresses=''", "-l", data / "log", "start")
        try:
            checked(*pgbench, "-i", "-s", "5", "postgres")
            yield pgbench, (data / "postmaster.pid").read_text().split()[0]
        finally:
            checked(*control, "-m", "immediate", "stop")


def keeping_up_rows(suite: Suite) -> Rows:
    def burst(*words: str) -> list[str]:
        source = suite.scratch / "faulting.c"
        source.write_text(FAULTING)
        checked("cc", "-O1", "-g", source, "-o", source.with_suffix(""))
        return keeping_up(suite, *words, "--", source.with_suffix(""))

    def server(*load: str) -> list[str]:
        with postgresql() as (pgbench, pid):
            command = [*pgbench, *load, "-n", "-c", "8", "-j", "2", "-T", "4", "postgres"]
            return keeping_up(suite, "collapse", "--weight", "wall", "--pid", pid, "--", *command)

    compiler: Command = ["c++", "-c", HERE / "workload.cc", "-o", "/dev/null"]
    copier: Command = ["dd", "if=/dev/zero", "of=/dev/null", "count=250000"]
    return {
        "`page-faults`, 50,000 in a burst": partial(burst, "page-faults"),
        "`count -e page-faults`, the same": partial(burst, "count", "-e", "page-faults"),
        "`page-faults` on a compiler": lambda: keeping_up(suite, "page-faults", "--", *compiler),
        "`syscalls` on `dd`": lambda: keeping_up(suite, "syscalls", "--", *copier),
        "`collapse --weight wall` on PostgreSQL, `pgbench -c 8`": server,
        "the same with `pgbench -S`": partial(server, "-S"),
    }
