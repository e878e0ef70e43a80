"""What the benchmark records, and with which options of perf."""

import shlex
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import ceph
from inputs import HERE, PERF, Command, Inputs, make

RIPGREP_VERSION = "14.1.1"


def repeated(times: int, command: Command) -> Command:
    return ["sh", "-ec", f'for _ in $(seq {times}); do "$@" >/dev/null; done', "sh", *command]


def stack_copies(frequency: int, size: int) -> Command:
    return ["-e", "cpu-clock", "-F", str(frequency), "--call-graph", f"dwarf,{size}"]


def call_chains(nanoseconds: int) -> Command:
    return ["-e", "cpu-clock", "-c", str(nanoseconds), "-g"]


@dataclass
class Recordings:
    inputs: Inputs
    percent: int = 100  # of the usual length

    def scaled(self, amount: int) -> int:
        return max(1, amount * self.inputs.scale * self.percent // 100)

    def recorded(self, name: str, arguments: Callable[[], Command], perf: str = "perf") -> Path:
        def record(path: Path) -> None:
            make(perf, "record", "-m", "4096", "--no-buildid-cache", "-o", path, *arguments())

        return self.inputs.kept(f"{name}.data" if self.percent == 100 else f"{name}-{self.percent}.data", record)

    def __getitem__(self, name: str) -> Path:
        arguments: dict[str, Callable[[], Command]] = {
            "stacks": self.stacks,
            "zstd": lambda: ["-z", *self.stacks()],
            "threads": lambda: ["--threads", *self.stacks()],
            "dwarf": lambda: [*stack_copies(4000, 8192), self.inputs.workload(False), str(self.scaled(10_000))],
            "syscalls": self.syscalls,
            "sched": self.sched,
            "faults": lambda: self.provoking(shlex.split("-e page-faults -c 1 -d --data-page-size --code-page-size")),
            "build": self.build,
            "cargo": self.cargo,
            "ripgrep": self.ripgrep,
            "Ceph": lambda: self.ceph(moves=20),
            "Ceph-new": lambda: self.ceph(moves=5),
        }
        return self.recorded(name.lower(), arguments[name], PERF if name in ("cargo", "ripgrep") else "perf")

    def stacks(self) -> Command:
        return [*call_chains(40_000), self.inputs.workload(True), str(self.scaled(20_000))]

    def syscalls(self) -> Command:
        copy = ["dd", "if=/dev/zero", "of=/dev/null", "bs=1", f"count={self.scaled(250_000)}"]
        return ["-e", "raw_syscalls:sys_enter,raw_syscalls:sys_exit", *copy]

    def sched(self) -> Command:
        ping_pong = ["perf", "bench", "sched", "pipe", "--loop", str(self.scaled(100_000))]
        return ["-e", "sched:sched_switch,sched:sched_waking", *ping_pong]

    def provoking(self, options: Command) -> Command:
        """`options` with a program that causes the events that they name."""
        program = self.inputs.compiled("provoke", "cc", "provoke.c", "-D_GNU_SOURCE", "-fno-omit-frame-pointer")
        return [*options, "--", program, " ".join(map(str, options)), str(self.scaled(200_000))]

    def build(self) -> Command:
        """One long run of the compiler, and many short ones."""
        script = """c++ -O1 -c "$1" -o /dev/null
            for _ in $(seq 150); do echo 'int one(void) { return 1; }' | cc -x c -c -o /dev/null -; done"""
        return [*call_chains(50_000), *repeated(self.scaled(1), ["sh", "-ec", script, "sh", HERE / "workload.cc"])]

    def cargo(self) -> Command:
        """The build of ripgrep, with its debug data."""
        root = self.inputs.folder / "ripgrep"
        shutil.rmtree(root, ignore_errors=True)
        profile = ["CARGO_PROFILE_RELEASE_DEBUG=full", "CARGO_PROFILE_RELEASE_STRIP=none"]
        install = ["cargo", "install", "--quiet", "--locked", f"ripgrep@{RIPGREP_VERSION}", f"--root={root}"]
        return ["-z", *stack_copies(300, 16384), "env", *profile, *install, f"--target-dir={root}/target"]

    def searches(self) -> Command:
        """Searches by the ripgrep that the cargo recording built."""
        program = self["cargo"].with_name("ripgrep") / "bin/rg"
        words = ["--threads=1", "--ignore-case", "--count", r"\w+_(lock|mutex)\w*\(", "/usr/include"]
        return repeated(self.scaled(10), [program, *words])

    def ripgrep(self) -> Command:
        """The stack copies are as large as those of cargo-flamegraph."""
        return [*stack_copies(4000, 64000), *self.searches()]

    def ceph(self, moves: int) -> Command:
        return [*stack_copies(2000, 16384), *repeated(self.scaled(5), ceph.balancing(self.inputs, moves))]
