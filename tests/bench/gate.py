"""How often `diff --fail-above` fires on a real program: unchanged, and with a quarter more work."""

import os
import random
import shlex
import shutil
import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from inputs import HERE, Inputs, Unavailable
from measuring import Rows
from suite import Suite

TRIALS = int(os.environ.get("TRIALS", "20"))
RUNS, GATE, REGRESSION = 5, "10%", 1.25
HEADING = f"`diff --runs {RUNS} --fail-above {GATE}` | Fires when unchanged | Fires on a quarter more work"


def lua(inputs: Inputs, work: float) -> list[str]:
    return ["lua5.4", str(HERE / "words.lua"), str(round(240 * work))]


def sqlite(inputs: Inputs, work: float) -> list[str]:
    numbers = f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT {round(340_000 * work)})"
    return ["sqlite3", ":memory:", f"{numbers} SELECT count(DISTINCT i * 7919 % 1009), max(printf('%x', i)) FROM n"]


def xz(inputs: Inputs, work: float) -> list[str]:
    lines = round(90_000 * work)

    def write(path: Path) -> None:
        chance = random.Random(0)
        path.write_text("".join(f"{chance.randrange(10_000)} {chance.randrange(100)}\n" for _ in range(lines)))

    return ["xz", "--threads=1", "--stdout", str(inputs.kept(f"{lines}-lines.txt", write))]


Program = Callable[[Inputs, float], list[str]]
PROGRAMS: dict[str, Program] = {"lua5.4": lua, "sqlite3": sqlite, "xz": xz}


def fires(perfhost: Path, base: list[str], new: list[str]) -> bool:
    words = ["diff", "--runs", str(RUNS), "--fail-above", GATE, "--base-command", shlex.join(base), "--", *new]
    done = subprocess.run([perfhost, *words], stdin=subprocess.DEVNULL, capture_output=True, errors="replace")
    if done.returncode and "grown by more than" not in done.stderr:
        raise Unavailable(" ".join(done.stderr.split())[-120:])
    return done.returncode != 0


def alarms(perfhost: Path, inputs: Inputs, program: Program) -> list[str]:
    base, slower = program(inputs, 1), program(inputs, REGRESSION)
    if not shutil.which(base[0]):
        raise Unavailable(f"{base[0]} is not installed")
    # Two at once take half the time, and disturb each other as the jobs of a shared machine do.
    with ThreadPoolExecutor(2) as pool:
        fired = list(pool.map(partial(fires, perfhost, base), [base, slower] * TRIALS))
    return [f"{sum(fired[kind::2])} of {TRIALS}" for kind in range(2)]


def rows(suite: Suite) -> Rows:
    return {f"the gate, {name}": partial(alarms, suite.perfhost, suite.inputs, each) for name, each in PROGRAMS.items()}
