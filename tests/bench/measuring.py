"""Times a command, and finds its peak memory."""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import TypeVar

from inputs import Command, Unavailable, make

# After its first run, a command gets this many seconds, but no more than this many runs in all.
BUDGET, MOST_RUNS = 4.0, int(os.environ.get("RUNS", "15"))
# perfhost's exit code for a recording whose last record is cut short, as perf record -z can leave it.
READ_BUT_DAMAGED = 3
Result = TypeVar("Result")
# A table's rows by their names. Each gives its other cells when it is called.
Rows = dict[str, Callable[[], list[str]]]


def cache_folder() -> Path:
    return Path(os.environ["XDG_CACHE_HOME"]) / "perfhost"


def forget_binaries() -> None:
    """Empties perfhost's cache of binaries. The kernel's symbols stay."""
    shutil.rmtree(cache_folder() / "binaries", ignore_errors=True)


def files_of(recording: Path) -> list[Path]:
    return sorted(recording.iterdir()) if recording.is_dir() else [recording]


def evict(recording: Path) -> None:
    for path in files_of(recording):
        with path.open("rb") as file:
            os.fsync(file)
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


@dataclass(frozen=True)
class Conditions:
    """How each run starts, and where its output goes."""

    first_run: bool = False  # the cache of binaries is empty...
    warmed_by: tuple[str | Path, ...] = ()  # ...until this command fills it
    evicted: Path | None = None  # a recording that is not in the page cache
    piped: bool = False

    def prepare(self) -> None:
        if self.first_run:
            forget_binaries()
        if self.warmed_by:
            make(*self.warmed_by)
        if self.evicted:
            evict(self.evicted)


AS_IT_IS = Conditions()


@dataclass(order=True)
class Times:
    wall: float
    main_thread: float


def run_once(command: Command, conditions: Conditions = AS_IT_IS) -> Times:
    conditions.prepare()
    with tempfile.TemporaryFile("w+", errors="replace") as errors:
        reader = subprocess.Popen(["cat"], stdin=PIPE, stdout=DEVNULL) if conditions.piped else None
        start = time.perf_counter()
        try:
            child = subprocess.Popen(command, stdin=DEVNULL, stdout=reader.stdin if reader else DEVNULL, stderr=errors)
            os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
        except FileNotFoundError as error:
            raise Unavailable(f"{command[0]} is not installed") from error
        finally:
            if reader:
                reader.communicate()
        wall = time.perf_counter() - start
        # Until it is reaped, the first thread keeps its own CPU time, apart from that of the other threads.
        nanoseconds = int(Path(f"/proc/{child.pid}/task/{child.pid}/schedstat").read_text().split()[0])
        if child.wait() not in (0, READ_BUT_DAMAGED):
            errors.seek(0)
            raise Unavailable(" ".join(errors.read().split())[-120:])
    return Times(wall, nanoseconds / 1e9)


def repeat(run: Callable[[], Result]) -> list[Result]:
    """At least two results, since the first run may have to fill a cache."""
    results = [run()]
    deadline = time.perf_counter() + BUDGET
    results.append(run())
    while len(results) < MOST_RUNS and time.perf_counter() < deadline:
        results.append(run())
    return results


@cache
def best_run(conditions: Conditions, *words: str | Path) -> Times:
    return min(repeat(lambda: run_once(words, conditions)))


def best_time(*words: str | Path) -> float:
    return best_run(AS_IT_IS, *words).wall


def peak_memory(command: Command, conditions: Conditions = AS_IT_IS) -> str:
    """GNU time starts the command, since a child of Python would inherit Python's peak."""
    with tempfile.NamedTemporaryFile("r") as kilobytes:
        run_once(["time", "--quiet", "-f", "%M", "-o", kilobytes.name, *command], conditions)
        return f"{int(kilobytes.read()) / 1024:.0f} MB"


def shown(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.{0 if seconds >= 0.01 else 1}f} ms"
