"""Puts real programs into synthesized recordings, and reads stacks back."""

import json
import platform
import struct
from pathlib import Path

from perfdata import HOSTNAME, OS_RELEASE, Recording
from support import perfhost, run

BASE = 0x555500000000
PID = 2**22 + 10  # Above the kernel's limit, so that perf finds no real process to take its files from.


def local_recording(*events, **options):
    """One whose binaries are trusted to be this machine's, although it has no build ids."""
    recording = Recording(*events, **options)
    recording.features[HOSTNAME] = recording.string(platform.node())
    recording.features[OS_RELEASE] = recording.string(platform.release())
    recording.comm(PID, "app")
    return recording


def map_program(recording, path, base=BASE):
    """Map the code of a 64-bit program, so that a link address plus `base` is a run-time address."""
    data = Path(path).read_bytes()
    (table,), (count,) = struct.unpack_from("<Q", data, 32), struct.unpack_from("<H", data, 56)
    for kind, flags, offset, address, _, size, _, _ in struct.iter_unpack(
        "<IIQQQQQQ", data[table : table + 56 * count]
    ):
        if kind == 1 and flags & 1:
            recording.mmap(PID, base + address, size, str(Path(path).resolve()), offset)


def functions(path):
    """Each function's link address and size."""
    rows = (line.split() for line in run("nm", "-S", "--defined-only", path).stdout.splitlines())
    return {row[3]: (int(row[0], 16), int(row[1], 16)) for row in rows if len(row) == 4 and row[2] in "tTwW"}


def samples(*words):
    return [json.loads(line) for line in perfhost("jsonl", *words).split("\n")[:-1]]


def stacks(*words):
    """Each sample's functions from the root, joined by ';', and why the stack ended."""
    return [(";".join(reversed(row["stack"])), row.get("stack_end")) for row in samples("--stack", "names", *words)]
