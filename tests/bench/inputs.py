"""The programs and made-up files that the benchmark needs. Each is made once, and kept in a folder."""

import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import synthetic

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
# The peer. Only the rows for perf's Python scripts use the perf on PATH, since not every build has Python.
PERF = os.environ.get("NEWEST_PERF", "perf")
Command = Sequence[str | Path]


class Unavailable(Exception):
    """Something that a row needs cannot be had on this machine."""


def make(*words: str | Path, cwd: Path | None = None) -> str:
    """Runs a command, and returns what it printed."""
    try:
        return subprocess.run(words, check=True, capture_output=True, errors="replace", cwd=cwd).stdout
    except subprocess.CalledProcessError as error:
        raise Unavailable(f"{words[0]} failed: {' '.join(error.stderr.split())[:200]}") from error
    except FileNotFoundError as error:
        raise Unavailable(f"{words[0]} is not installed") from error


def build_id(binary: Path) -> str:
    return make("readelf", "-n", binary).partition("Build ID: ")[2].split()[0]


@dataclass
class Inputs:
    folder: Path
    scale: int

    def kept(self, name: str, maker: Callable[[Path], object]) -> Path:
        path = self.folder / name
        if not path.exists():
            print(f"making {name}", file=sys.stderr)
            maker(path.with_name(f"part-{name}"))
            path.with_name(f"part-{name}").rename(path)
        return path

    def compiled(self, name: str, compiler: str, source: str, *flags: str) -> Path:
        return self.kept(name, lambda path: make(compiler, "-O2", "-g", *flags, HERE / source, "-o", path))

    def workload(self, frame_pointers: bool) -> Path:
        flag = "-fno-omit-frame-pointer" if frame_pointers else "-fomit-frame-pointer"
        return self.compiled(f"workload{flag}", "c++", "workload.cc", "-pthread", flag)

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
            program = self.workload(True)
            image = program.read_bytes()
            own_id = bytes.fromhex(build_id(program))
            entry = int.from_bytes(image[24:32], "little")
            for number in range(count):
                copy = self.folder / f"build-{number}"
                copy.write_bytes(image.replace(own_id, number.to_bytes(len(own_id), "big")))
                mapping = synthetic.mmap(1, 1, synthetic.JIT_CODE, str(copy), len(image))
                records = [mapping, synthetic.sample(1, 2, synthetic.JIT_CODE + entry)]
                synthetic.write(path / f"{number}.data", iter(records))

        return self.kept(f"builds-{count}", synthesize)
