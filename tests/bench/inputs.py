"""The recordings, programs and plugins that the benchmark needs. Each is made once, and kept in a folder."""

import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import synthetic

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
Command = Sequence[str | Path]


class Unavailable(Exception):
    """Something that a row needs cannot be had on this machine."""


def make(*words: str | Path, cwd: Path | None = None) -> None:
    try:
        subprocess.run(words, check=True, capture_output=True, text=True, cwd=cwd)
    except subprocess.CalledProcessError as error:
        raise Unavailable(f"{words[0]} failed: {' '.join(error.stderr.split())[:200]}") from error
    except FileNotFoundError as error:
        raise Unavailable(f"{words[0]} is not installed") from error


@dataclass
class Inputs:
    folder: Path
    scale: int

    def kept(self, name: str, maker: Callable[[Path], None]) -> Path:
        path = self.folder / name
        if not path.exists():
            print(f"making {name}", file=sys.stderr)
            maker(path.with_name(f"part-{name}"))
            path.with_name(f"part-{name}").rename(path)
        return path

    def compiled(self, name: str, compiler: str, source: str, *flags: str) -> Path:
        return self.kept(name, lambda path: make(compiler, "-O2", "-g", *flags, HERE / source, "-o", path))

    def workload(self, frame_pointers: bool, seconds: int) -> Command:
        flag = "-fno-omit-frame-pointer" if frame_pointers else "-fomit-frame-pointer"
        return [self.compiled(f"workload{flag}", "c++", "workload.cc", "-pthread", flag), str(seconds * self.scale)]

    def record_arguments(self, name: str) -> Command:
        if name == "syscalls":
            copy = ["dd", "if=/dev/zero", "of=/dev/null", "bs=1", f"count={250_000 * self.scale}"]
            return ["-e", "raw_syscalls:sys_enter,raw_syscalls:sys_exit", *copy]
        if name == "dwarf":
            return ["-e", "cpu-clock", "-c", "250000", "--call-graph", "dwarf", *self.workload(False, 5)]
        return [*(["-z"] if name == "zstd" else []), "-e", "cpu-clock", "-c", "40000", "-g", *self.workload(True, 10)]

    def recording(self, name: str) -> Path:
        record = ("perf", "record", "-q", "-m", "4096", "--no-buildid-cache")
        return self.kept(f"{name}.data", lambda path: make(*record, "-o", path, *self.record_arguments(name)))

    def trace(self) -> Path:
        """A folder with pt.data and its program."""

        def synthesize(path: Path) -> None:
            path.mkdir(exist_ok=True)
            make(sys.executable, "-B", "-m", "pt", path, cwd=ROOT / "tests/e2e")

        return self.kept("intel-pt", synthesize)

    def shape(self, name: str, tenths: int) -> Path:
        """A folder with perf.data and its JIT files."""

        def synthesize(path: Path) -> None:
            path.mkdir(exist_ok=True)
            synthetic.write(path / "perf.data", synthetic.SHAPES[name](path, tenths))

        return self.kept(f"{name.replace(' ', '-').replace(',', '')}-{tenths}", synthesize)

    def builds(self, count: int) -> Path:
        """A folder of recordings, each with one sample in a copy of its own of the workload."""

        def synthesize(path: Path) -> None:
            path.mkdir(exist_ok=True)
            program = Path(self.workload(True, 1)[0])
            image = program.read_bytes()
            notes = subprocess.run(["readelf", "-n", program], check=True, capture_output=True, text=True).stdout
            build_id = bytes.fromhex(notes.partition("Build ID: ")[2].split()[0])
            entry = int.from_bytes(image[24:32], "little")
            for number in range(count):
                copy = self.folder / f"build-{number}"
                copy.write_bytes(image.replace(build_id, number.to_bytes(len(build_id), "big")))
                mapping = synthetic.mmap(1, 1, synthetic.JIT_CODE, str(copy), len(image))
                records = [mapping, synthetic.sample(1, 2, synthetic.JIT_CODE + entry)]
                synthetic.write(path / f"{number}.data", iter(records))

        return self.kept(f"builds-{count}", synthesize)

    def real(self, name: str) -> Path:
        """A recording of a program that is not ours."""
        recorder = ROOT.parent / "shared/bench/record"
        folder = Path(os.environ.get("REAL_RECORDINGS", self.folder / "real"))
        if not (folder / f"{name}.data").exists():
            if not recorder.exists():
                raise Unavailable("../shared is not there")
            make(recorder, folder, name)
        return folder / f"{name}.data"
