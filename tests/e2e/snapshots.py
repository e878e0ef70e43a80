"""Recordings from the samples that a program took of itself, as fixtures/snapshots.c describes them."""

import struct
from pathlib import Path

from perfdata import CALLCHAIN, REGS_USER, STACK_USER, USUAL, Event
from programs import PID, local_recording

COPIES = USUAL | CALLCHAIN | REGS_USER | STACK_USER
# The register mask, and the place of the instruction pointer among the registers.
LAYOUTS = {"x86_64": (0xFF01FF, 8), "aarch64": (2**33 - 1, 32)}


def read_snapshots(data, arch, more_registers=0):
    """The registers and stack copy of each sample."""
    at, taken, count = 0, [], LAYOUTS[arch][0].bit_count() + more_registers
    while at < len(data):
        *registers, size = struct.unpack_from(f"<{count + 1}Q", data, at)
        at += 8 * (count + 1) + size
        taken.append((registers, data[at - size : at]))
    return taken


def write_snapshots(taken, arch="x86_64", stack_size=65528, more_registers=0, **values):
    mask, ip = LAYOUTS[arch]
    recording = local_recording(
        Event(fields=COPIES, user_registers=mask | more_registers, stack_size=stack_size), arch=arch
    )
    for span, access, offset, _, _, *path in map(str.split, Path("maps").read_text().splitlines()):
        start, end = (int(part, 16) for part in span.split("-"))
        if path:
            # An emulator does not run the code where it lies, and shows it as data.
            is_code = "x" in access or arch == "aarch64"
            recording.mmap(PID, start, end - start, path[0], int(offset, 16), protection=5 if is_code else 1)
    for registers, copy in taken:
        recording.sample(PID, **{"ip": registers[ip], "regs_user": registers, "stack": copy, **values})
    return recording.write()
