"""Runs perfhost and its peers side by side on the same files, and prints the tables of docs/speed.md."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

import gate
import synthetic
from inputs import HERE, ROOT, Command, Inputs, Unavailable, make

# The peer. Only the rows for perf's Python scripts use the perf on PATH, since not every build has Python.
PERF = os.environ.get("NEWEST_PERF", "perf")
PERF_SCRIPTS = Path(os.environ.get("PERF_EXEC_PATH", "/usr/lib/perf-core")) / "scripts/python"
# A command runs until it has had this many seconds or this many runs, and its best run counts.
BUDGET, MOST_RUNS = 4.0, 15


@cache
def best_time(*words: str | Path) -> float:
    times: list[float] = []
    while len(times) < 2 or (sum(times) < BUDGET and len(times) < MOST_RUNS):
        start = time.perf_counter()
        try:
            done = subprocess.run(words, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        except FileNotFoundError as error:
            raise Unavailable(f"{words[0]} is not installed") from error
        times.append(time.perf_counter() - start)
        if done.returncode:
            raise Unavailable(" ".join(done.stderr.decode(errors="replace").split())[-120:])
    return min(times)


def peak_memory(command: Command) -> str:
    done = subprocess.run(["time", "-f", "%M", *command], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    return f"{int(done.stderr.split()[-1]) / 1024:.0f} MB"


def shown(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.{0 if seconds >= 0.01 else 1}f} ms"


def piped(script: str, *arguments: str | Path) -> Command:
    return ["bash", "-o", "pipefail", "-c", script, "bash", *arguments]


@dataclass
class Row:
    recording: Path
    ours: Command
    peers: dict[str, Command] = field(default_factory=dict)


@dataclass
class Bench:
    perfhost: Path
    inputs: Inputs
    scratch: Path

    def row(self, name: str, *words: str | Path, peers: Callable[[Path], dict[str, Command]] = lambda _: {}) -> Row:
        path = self.inputs.recording(name)
        return Row(path, [self.perfhost, *words, "-i", path], peers(path))

    def dlfilter(self, path: Path, *words: str | Path) -> dict[str, Command]:
        library = self.inputs.compiled("drop_all.so", "cc", "drop_all.c", "-shared", "-fPIC")
        return {"a counting `perf script --dlfilter`": [PERF, "script", "-i", path, *words, "--dlfilter", library]}

    def samply(self, path: Path) -> dict[str, Command]:
        return {"`samply import`": ["samply", "import", "--save-only", "-o", self.scratch / "samply.json", path]}

    def folders(self, path: Path) -> dict[str, Command]:
        report = ["--stdio", "--no-inline", "--no-children", "-s", "comm", "-g", "folded,0,caller,count"]
        return {
            "`stackcollapse.py`": [
                "perf",
                "script",
                "-i",
                path,
                "--no-inline",
                "-s",
                PERF_SCRIPTS / "stackcollapse.py",
            ],
            "`perf report`": [PERF, "report", "-i", path, *report],
            **self.samply(path),
        }

    def real(self, name: str) -> Row:
        path = self.inputs.real(name)
        peers = self.folders(path)
        del peers["`stackcollapse.py`"]
        # samply 0.13 finds no sample in the newest perf's compressed records.
        if name == "cargo":
            del peers["`samply import`"]
        return Row(path, [self.perfhost, "collapse", "-i", path], peers)

    def trace(self) -> Row:
        folder = self.inputs.trace()
        words: Command = ["--symfs", folder, "--itrace=b"]
        path = folder / "pt.data"
        return Row(path, [self.perfhost, "count", "-i", path, *words], self.dlfilter(path, *words))

    def cold(self) -> Row:
        row = self.row("stacks", "collapse")
        return Row(row.recording, ["env", "XDG_CACHE_HOME=/dev/null", *row.ours])

    def tiny(self) -> Row:
        path = ROOT / "docs/demo/perf.data"
        words: Command = ["script", "-f", "-i", path, "--symfs", path.parent / "symfs"]
        return Row(path, [self.perfhost, *words], {"`perf script`": [PERF, *words]})

    def text_to(self, name: str, ending: str, *words: str) -> Row:
        """`ending` is the shell's way to a pipe or a file. The file is emptied first, which the time includes."""
        path, script = self.inputs.recording(name), f'out=$1; shift; "$@" {ending}'
        ours, theirs = (
            piped(script, self.scratch / "text", program, "script", "-i", path, *words)
            for program in (self.perfhost, PERF)
        )
        return Row(path, ours, {f"`{' '.join(['perf script', *words])}`": theirs})

    def rows(self) -> dict[str, Callable[[], Row]]:
        def text(*words: str) -> Callable[[Path], dict[str, Command]]:
            return lambda path: {f"`{' '.join(['perf script', *words])}`": [PERF, "script", "-i", path, *words]}

        def syscall_counts(path: Path) -> dict[str, Command]:
            return {"`syscall-counts.py`": ["perf", "script", "-i", path, "-s", PERF_SCRIPTS / "syscall-counts.py"]}

        def unwinders(path: Path) -> dict[str, Command]:
            return text("--no-inline")(path) | self.samply(path)

        row, plain, out = self.row, "--no-inline", self.scratch / "out"
        return {
            **{f"`collapse`, {name}": partial(self.real, name) for name in ("ripgrep", "build", "cargo")},
            "`collapse`, stacks": lambda: row("stacks", "collapse", peers=self.folders),
            "the same, kernel symbols not cached": self.cold,
            "`collapse`, dwarf": lambda: row("dwarf", "collapse", peers=unwinders),
            "`count`, syscalls": lambda: row("syscalls", "count", peers=self.dlfilter),
            "`count`, zstd": lambda: row("zstd", "count", peers=self.dlfilter),
            "`syscalls`, syscalls": lambda: row("syscalls", "syscalls", peers=syscall_counts),
            "`script --no-inline`, stacks, into a pipe": lambda: self.text_to("stacks", "| cat", plain),
            "`script`, syscalls, into a pipe": lambda: self.text_to("syscalls", "| cat"),
            "`gecko`, stacks": lambda: row("stacks", "gecko", peers=self.samply),
            "`pprof`, stacks": lambda: row("stacks", "pprof"),
            "`flamegraph`, stacks": lambda: row("stacks", "flamegraph"),
            "`sqlite`, stacks": lambda: row("stacks", "sqlite", "-o", out),
            "`count --itrace=b`, 10 million branches": self.trace,
            "`script`, the demo recording": self.tiny,
        }

    def race(self, make_row: Callable[[], Row]) -> list[str]:
        row = make_row()
        ours = best_time(*row.ours)
        peers = []
        for name, command in row.peers.items():
            try:
                peers.append(f"{name} {shown(best_time(*command))} (**{best_time(*command) / ours:.1f}x**)")
            except Unavailable as reason:
                peers.append(f"{name}: skipped, {reason}")
        floor = best_time(self.inputs.compiled("read_only", "cc", "read_only.c"), row.recording)
        return [shown(ours), "<br>".join(peers), shown(floor), peak_memory(row.ours)]

    def call_cost(self, plugin: str, *words: str) -> list[str]:
        seconds = best_time(*self.row("syscalls", "-f", "--plugin", HERE / plugin, *words).ours)
        return [f"{seconds * 1000:.1f} ms"]

    def hottest(self, language: str) -> list[str]:
        """The examples of libperfhost, as the tree of the program has them."""
        prefix, program = self.perfhost.parents[1], self.scratch / "release/hottest"
        examples, lib = prefix / "share/perfhost/examples/reader", prefix / "lib"
        if language == "C":
            linking = (f"-L{lib}", "-lperfhost", f"-Wl,-rpath,{lib}")
            make("cc", "-O2", f"-I{prefix}/include", examples / "hottest.c", "-o", self.scratch / "hottest", *linking)
            program = self.scratch / "hottest"
        else:
            manifest = examples / "rust/Cargo.toml"
            make("cargo", "build", "--release", "--offline", "--manifest-path", manifest, "--target-dir", self.scratch)
        path = self.inputs.recording("stacks")
        plugin = self.row("stacks", "-f", "--plugin", ROOT / "docs/demo/hottest.c").ours
        return [shown(best_time(program, path)), shown(best_time(*plugin)), peak_memory([program, path])]

    def growth(self, command: Callable[[int], Command]) -> list[str]:
        """`command` takes a size in tenths."""
        small, large = command(1), command(10)
        ratio = f"{best_time(*large) / best_time(*small):.1f}x"
        return [shown(best_time(*large)), ratio, peak_memory(small), peak_memory(large)]

    def shaped(self, shape: str, tenths: int) -> Command:
        folder = self.inputs.shape(shape, tenths)
        return [self.perfhost, "collapse", "-i", folder / "perf.data", "--jit-dir", folder]

    def growing_map(self, tenths: int) -> Command:
        script = '"$1" -B "$2" "$3" "$4" | "$5" script -i - --jit-dir "$3"'
        return piped(script, sys.executable, HERE / "synthetic.py", self.scratch, str(10_000 * tenths), self.perfhost)

    def fleet_of_builds(self, tenths: int) -> Command:
        return [self.perfhost, "collapse", "--jobs=1", "-i", self.inputs.builds(10 * tenths)]

    def page(self) -> list[str]:
        page = self.scratch / "page.html"
        folder = self.inputs.folder / "page"
        folder.mkdir(exist_ok=True)
        synthetic.write(folder / "perf.data", synthetic.distinct_stacks(folder, 100_000))
        make(self.perfhost, "flamegraph", "-i", folder / "perf.data", "--jit-dir", folder, "-o", page)
        times = subprocess.run(
            [sys.executable, "-B", "page_times.py", page], cwd=ROOT / "tests/e2e", capture_output=True
        )
        if times.returncode:
            raise Unavailable("Chromium could not open it")
        return [f"{page.stat().st_size / 1e6:.1f} MB", *(shown(float(each)) for each in times.stdout.split())]

    def many(self, count: int, option: str, *words: str) -> list[str]:
        """`option` takes the stacks recording, or its saved state, `count` times."""
        collapse: Command = [self.perfhost, "collapse", "--no-inline"]
        source, state = self.inputs.recording("stacks"), self.scratch / "stacks.state"
        make(*collapse, "-i", source, "--save-state", state)
        command: Command = [*collapse, *words, *[f"{option}={source if option == '--input' else state}"] * count]
        return [shown(best_time(*command) / count), peak_memory(command), f"{state.stat().st_size / 1e6:.1f} MB"]

    def probe_cost(self) -> list[str]:
        program, figure = self.inputs.compiled("probed", "cc", "probed.c"), self.scratch / "nanoseconds"
        table = self.scratch / "latency.json"
        make(self.perfhost, "latency", "--format=json", "-o", table, f"--probe={program}:probed", "--", program, figure)
        (row,) = json.loads(table.read_text())
        return [f"{float(figure.read_text()) / 1000:.1f} µs", f"{row['p50_us']:.1f} µs"]

    def tables(self) -> dict[str, dict[str, Callable[[], list[str]]]]:
        calls: dict[str, tuple[str, ...]] = {
            "C, `sample`": ("dispatch/dispatch.c",),
            "Rust, `sample`": ("dispatch/dispatch.rs",),
        }
        calls |= {
            f"typed, `{how}`": ("typed/typed.c", "--call", how) for how in ("none", "direct", "libffi", "handles")
        }
        calls |= {"an aggregate": ("grouping.c",), "a hash table by hand": ("grouping.c", "--by-hand")}
        shapes: dict[str, Callable[[int], Command]] = {shape: partial(self.shaped, shape) for shape in synthetic.SHAPES}
        shapes |= {"a perf map that grows by 100,000 lines": self.growing_map, "100 builds": self.fleet_of_builds}
        return {
            "Work, recording | perfhost | Peers | Only reading | Peak memory": {
                name: partial(self.race, make_row) for name, make_row in self.rows().items()
            },
            "Kind of call, syscalls | Whole run": {
                name: partial(self.call_cost, *words) for name, words in calls.items()
            },
            "A program on libperfhost, stacks | Whole run | As a plugin in C | Peak memory": {
                f"`hottest` in {language}": partial(self.hottest, language) for language in ("C", "Rust")
            },
            "`collapse --no-inline`, many of stacks | For each | Peak memory | One state": {
                "10 recordings, `--jobs 1`": partial(self.many, 10, "--input", "--jobs=1"),
                "10 recordings, `--jobs 2`": partial(self.many, 10, "--input", "--jobs=2"),
                "50 saved states": partial(self.many, 50, "--merge-state"),
            },
            "Shape | Time | Against a tenth of it | Peak memory of a tenth | Peak memory": {
                shape: partial(self.growth, command) for shape, command in shapes.items()
            },
            "Flame graph page | Size | To open | To zoom": {"100,000 distinct stacks": self.page},
            "`latency --probe` | CPU time of a call | Its duration, as reported": {
                "the cost of a probe": self.probe_cost
            },
            "`diff --runs 5 --fail-above 10%` | Fires when unchanged | Fires on a quarter more work": {
                f"the gate, {name}": partial(gate.alarms, self.perfhost, self.inputs, program)
                for name, program in gate.PROGRAMS.items()
            },
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="only the rows that match this regular expression")
    parser.add_argument("--perfhost", type=Path, default=ROOT / "build/release/bin/perfhost")
    parser.add_argument("--recordings", type=Path, help="where they are kept (default: build/bench-SCALE)")
    arguments = parser.parse_args()
    scale = int(os.environ.get("SCALE", "1"))
    inputs = Inputs((arguments.recordings or ROOT / f"build/bench-{scale}").resolve(), scale)
    inputs.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        for heading, rows in Bench(arguments.perfhost.resolve(), inputs, Path(scratch)).tables().items():
            print(f"\n| {heading} |\n|{' --- |' * (heading.count('|') + 1)}")
            for name in filter(re.compile(arguments.pattern).search, rows):
                try:
                    print(f"| {' | '.join([name, *rows[name]()])} |", flush=True)
                except Unavailable as reason:
                    print(f"| {name} | skipped: {reason} |", flush=True)


if __name__ == "__main__":
    main()
