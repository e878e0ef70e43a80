"""Runs a perfhost plugin over many recordings on Spark, and combines the results.

    spark-submit perfhost_spark.py --plugin collapse -o fleet.folded /recordings -- --weight samples

The executors need neither perfhost nor its libraries: the driver ships its own.
"""

from __future__ import annotations

import argparse
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tarfile
import tempfile
import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyspark import SparkContext  # type: ignore[import-not-found, unused-ignore]

DONE, FAILED, USAGE, DAMAGED = range(4)
# States wait on an executor's disk until there are this many, and are then merged in one run.
STATES_PER_MERGE = 32
TASKS_PER_CORE = 4
LONGEST_MESSAGE = 1000


class JobError(Exception):
    """The job as a whole cannot go on."""

    def __init__(self, message: str, exit_code: int = FAILED) -> None:
        super().__init__(message)
        self.exit_code = exit_code


@dataclass(frozen=True)
class Job:
    """What to do with each recording."""

    plugin: str
    # The plugin's options, and the host's.
    options: Sequence[str] = ()
    perfhost: str = "perfhost"
    # A command that prints the recording named after it. Without one, the executors open the path.
    fetch: Sequence[str] = ()
    seconds_per_recording: float = 3600


@dataclass(frozen=True, order=True)
class Problem:
    recording: str
    exit_code: int
    message: str


@dataclass
class Partial:
    """The result of some of the recordings."""

    state: bytes | None = None
    used: int = 0
    problems: list[Problem] = field(default_factory=list)


def libraries_of(binary: str) -> tuple[dict[str, str], str | None]:
    """The path of each library that a binary loads, by name, and the path of the dynamic loader."""
    listing = subprocess.run(["ldd", binary], capture_output=True, text=True, check=False).stdout
    if missing := re.findall(r"(\S+) => not found", listing):
        raise JobError(f"{binary} needs {', '.join(missing)}, which this machine lacks.")
    loader = re.search(r"^\s*(/\S+)(?: => .+)? \(0x", listing, re.MULTILINE)
    libraries = dict(re.findall(r"^\s*([^/\s]+) => (.+) \(0x", listing, re.MULTILINE))
    return libraries, loader[1] if loader else None


def find_host(job: Job) -> str:
    host = shutil.which(job.perfhost)
    if not host:
        raise JobError(f"{job.perfhost} was not found. Put it on PATH, or name it with --perfhost.")
    return host


def find_plugin(job: Job) -> str:
    """The plugin's shared object. A source file is compiled here, once."""
    force = [word for word in job.options if word in ("-f", "--force")]
    done = subprocess.run([find_host(job), "check", *force, "--", job.plugin], stdout=subprocess.PIPE, check=False)
    if done.returncode != DONE:
        raise JobError(f"the plugin {job.plugin} cannot be used.", USAGE if done.returncode == USAGE else FAILED)
    facts = dict(re.findall(r"^(\w+): +(.*)$", os.fsdecode(done.stdout).partition("\n\n")[0], re.MULTILINE))
    if not facts.get("state", "").startswith("version"):
        raise JobError(f"{job.plugin} cannot combine recordings. It needs the callbacks save and merge.", USAGE)
    return str(facts["file"])


def write_bundle(job: Job, archive: Path) -> None:
    """Packs the host, the plugin and all their libraries. With the C library and its loader among them, the
    executors may run another distribution."""
    host, plugin = find_host(job), find_plugin(job)
    libraries, loader = libraries_of(host)
    if not loader:
        raise JobError(f"{host} is not the perfhost program itself. Name that with --perfhost.")
    files = {f"lib/{name}": path for name, path in (libraries_of(plugin)[0] | libraries).items()}
    files |= {"bin/perfhost": host, "bin/ld.so": loader, "plugin.so": plugin}
    with tarfile.open(archive, "w:gz", compresslevel=1) as bundle:
        for name, path in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = os.path.getsize(path), 0o755
            with open(path, "rb") as contents:
                bundle.addfile(entry, contents)


def message_of(done: subprocess.CompletedProcess[bytes]) -> str:
    said = " ".join(done.stderr.decode(errors="replace").replace("perfhost: ", "").split())
    if done.returncode < 0:
        return f"{signal.strsignal(-done.returncode)}. {said[-LONGEST_MESSAGE:]}".strip()
    return said[-LONGEST_MESSAGE:] or f"exit code {done.returncode}"


def options_for_workers(options: Sequence[str]) -> list[str]:
    """A state carries what its recordings lack, so the driver's last merge is the one to judge and list that."""
    return [
        word
        for at, word in enumerate(options)
        if (at == 0 or options[at - 1] != "--gaps") and word.partition("=")[0] not in ("--strict", "--gaps")
    ]


def merge_options(states: Iterable[Path]) -> list[str]:
    return [f"--merge-state={state}" for state in states]


@dataclass(frozen=True)
class Worker:
    """Runs the host of an unpacked bundle. A fault of a recording is a Problem; any other raises, so that Spark
    tries the task again."""

    job: Job
    bundle: Path

    def run(self, *words: str, seconds: float | None = None) -> subprocess.CompletedProcess[bytes]:
        host = [f"{self.bundle}/bin/ld.so", "--library-path", f"{self.bundle}/lib", f"{self.bundle}/bin/perfhost"]
        options = options_for_workers(self.job.options)
        command = [*host, "--plugin", f"{self.bundle}/plugin.so", *options, *words]
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=seconds, check=False)

    def save(self, recording: str, state: Path) -> Problem | None:
        seconds = self.job.seconds_per_recording
        with tempfile.NamedTemporaryFile(dir=state.parent) as copy:
            if self.job.fetch:
                fetch = [*self.job.fetch, recording]
                done = subprocess.run(
                    fetch, stdin=subprocess.DEVNULL, stdout=copy, stderr=subprocess.PIPE, timeout=seconds, check=False
                )
                if done.returncode != DONE:
                    return Problem(recording, FAILED, f"cannot be fetched: {message_of(done)}")
            path = copy.name if self.job.fetch else recording
            done = self.run(f"--input={path}", f"--save-state={state}", seconds=seconds)
        if done.returncode == DONE:
            return None
        exit_code = done.returncode if done.returncode in (USAGE, DAMAGED) else FAILED
        return Problem(recording, exit_code, message_of(done).replace(path, recording))

    def merge_files(self, states: Sequence[Path], merged: Path) -> Path:
        if len(states) == 1:
            return states[0]
        done = self.run(*merge_options(states), f"--save-state={merged}")
        if done.returncode not in (DONE, DAMAGED):
            raise RuntimeError(f"states cannot be merged: {message_of(done)}")
        for state in states:
            state.unlink()
        return merged

    def analyse(self, recordings: Iterable[str]) -> Partial:
        result = Partial()
        states: list[Path] = []
        with tempfile.TemporaryDirectory() as folder:
            for number, recording in enumerate(recordings):
                state = Path(folder, f"{number}.state")
                try:
                    problem = self.save(recording, state)
                except subprocess.TimeoutExpired as expired:
                    problem = Problem(recording, FAILED, f"not done after {expired.timeout:g} s. Raise --timeout.")
                if problem:
                    result.problems.append(problem)
                if not problem or (problem.exit_code == DAMAGED and state.exists()):
                    result.used += 1
                    states.append(state)
                if len(states) == STATES_PER_MERGE:
                    states = [self.merge_files(states, Path(folder, f"{number}.merged"))]
            if states:
                result.state = self.merge_files(states, Path(folder, "merged")).read_bytes()
        return result

    def merge(self, left: Partial, right: Partial) -> Partial:
        state = left.state or right.state
        if left.state and right.state:
            with tempfile.TemporaryDirectory() as folder:
                states = [Path(folder, "left"), Path(folder, "right")]
                states[0].write_bytes(left.state)
                states[1].write_bytes(right.state)
                state = self.merge_files(states, Path(folder, "merged")).read_bytes()
        return Partial(state, left.used + right.used, left.problems + right.problems)


def analyse_on_spark(context: SparkContext, job: Job, recordings: Sequence[str], tasks: int | None = None) -> Partial:
    """Maps over the recordings, and tree-reduces their states."""
    from pyspark import SparkFiles

    name = f"perfhost-{uuid.uuid4().hex}"
    # This folder lasts as long as the context, so an executor that joins late still finds the archive.
    archive = Path(SparkFiles.getRootDirectory(), f"{name}.tar.gz")
    write_bundle(job, archive)
    context.addArchive(f"{archive.as_uri()}#{name}")

    def worker() -> Worker:
        return Worker(job, Path(SparkFiles.get(name)).absolute())

    tasks = max(1, min(len(recordings), tasks or TASKS_PER_CORE * context.defaultParallelism))
    partials = context.parallelize(recordings, tasks).mapPartitions(lambda part: [worker().analyse(part)])
    # About eight states meet at each node of the tree.
    depth = max(2, (tasks.bit_length() + 2) // 3)
    result: Partial = partials.treeReduce(lambda left, right: worker().merge(left, right), depth)
    result.problems.sort()
    return result


def write_result(job: Job, state: bytes, *destination: str) -> int:
    """Runs the plugin's `end` here. `destination` is such as "-o", FILE. Gives perfhost's exit code."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "merged")
        path.write_bytes(state)
        command = [find_host(job), "--plugin", job.plugin, *job.options, *merge_options([path]), *destination]
        return subprocess.run(command, check=False).returncode


def files_in(path: Path) -> list[Path]:
    """A folder means the recordings in it, unless it is one recording, from `perf record --threads`."""
    if not path.is_dir() or (path / "data").is_file():
        return [path.absolute()]
    entries = [entry for entry in sorted(path.iterdir()) if entry.name[0] != "." and entry.suffix != ".old"]
    return [found for entry in entries for found in files_in(entry)]


def recordings_in(path: Path) -> list[str]:
    """A link in a folder, such as "latest", does not count its recording again."""
    distinct: dict[object, str] = {}
    for found in files_in(path):
        distinct.setdefault((found.stat().st_dev, found.stat().st_ino) if found.exists() else found, str(found))
    return list(distinct.values())


def parse_arguments(words: list[str]) -> tuple[argparse.Namespace, Job]:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("recordings", nargs="*", metavar="RECORDING", help="a file or folder that the executors see")
    parser.add_argument("--plugin", required=True, help="a name, or the path of a .so, .c or .rs file")
    destination = parser.add_mutually_exclusive_group()
    destination.add_argument("-o", "--output", metavar="FILE", help="the result (default: standard output)")
    destination.add_argument("--save-state", metavar="FILE", help="write the merged state in place of the result")
    parser.add_argument("--list", type=Path, metavar="FILE", help="more recordings, one on each line")
    parser.add_argument("--fetch", type=shlex.split, default=[], metavar="COMMAND", help="prints a recording")
    parser.add_argument("--perfhost", default=Job.perfhost, metavar="PATH", help="the program to ship")
    parser.add_argument("--tasks", type=int, metavar="N", help=f"Spark tasks (default: {TASKS_PER_CORE} a core)")
    parser.add_argument(
        "--timeout", type=float, default=Job.seconds_per_recording, metavar="SECONDS", help="for each recording"
    )
    end = words.index("--") if "--" in words else len(words)
    arguments = parser.parse_intermixed_args(words[:end])
    return arguments, Job(arguments.plugin, words[end + 1 :], arguments.perfhost, arguments.fetch, arguments.timeout)


def say(message: str) -> None:
    print("perfhost-spark:", re.sub(r"[\x00-\x1f\x7f]", "?", message), file=sys.stderr)


def run_job(arguments: argparse.Namespace, job: Job) -> int:
    names: list[str] = arguments.recordings
    if arguments.list:
        names += [os.fsdecode(line) for line in arguments.list.read_bytes().splitlines() if line.strip()]
    recordings = names if job.fetch else [found for name in names for found in recordings_in(Path(name))]
    if not recordings:
        raise JobError("there are no recordings. Name files or folders, or give --list.", USAGE)
    # Refuse what can be refused before a cluster is woken.
    find_plugin(job)
    target = arguments.save_state or arguments.output
    if target and not Path(target).absolute().parent.is_dir():
        raise JobError(f"cannot write {target}: its folder does not exist.")
    if target and str(Path(target).absolute()) in recordings:
        raise JobError(f"{target} is one of the recordings. Write the result elsewhere.", USAGE)

    try:
        from pyspark import SparkContext
    except ImportError as error:
        raise JobError("pyspark is missing. Start this with spark-submit, or: pip install pyspark") from error
    with SparkContext(appName=f"perfhost {job.plugin}") as context:
        result = analyse_on_spark(context, job, recordings, arguments.tasks)

    if not result.used and all(problem.exit_code == USAGE for problem in result.problems):
        raise JobError(result.problems[0].message, USAGE)
    for problem in result.problems:
        say(f"{problem.recording}: {problem.message}")
    say(f"{result.used} of {len(recordings)} recordings are in the result.")
    destination = [f"{'--save-state' if arguments.save_state else '--output'}={target}"] if target else []
    if not result.state:
        return FAILED
    left_out = [f"--left-out={len(recordings) - result.used}"] * (result.used < len(recordings))
    exit_code = write_result(job, result.state, *left_out, *destination)
    return exit_code if exit_code in (DONE, DAMAGED) else FAILED


def main(words: list[str]) -> int:
    try:
        return run_job(*parse_arguments(words))
    except (JobError, OSError) as error:
        say(str(error))
        return error.exit_code if isinstance(error, JobError) else FAILED


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
