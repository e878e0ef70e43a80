"""Writes FOLDER/pt.data and its program, for --symfs FOLDER. In tests/e2e: python3 -m pt FOLDER [BRANCHES]"""

import sys
from pathlib import Path

from .cpu import Features
from .machine import Machine
from .program import Program


def write_large_trace(folder, branches, functions=2000):
    """Three threads on two CPUs, with perf's default timing packets."""
    program = Program(folder / "app", functions=functions, specials=())
    machine = Machine(program, Features(mtc_shift=3, psb_bytes=16384), cpus=2, threads=3, remember=False)
    while machine.branch_count < branches:
        machine.play(1, min(branches, 20_000))
    machine.finish().write(folder / "pt.data")
    return machine.branch_count


if __name__ == "__main__":
    print(write_large_trace(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 10_000_000), "branches")
