"""Whether memory stays flat with --interval, under streams in which everything is new."""

import platform
import shutil
import struct
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from inputs import HERE, PERF, Command, make
from measuring import Rows, peak_memory
from suite import Suite
from synthetic import (
    ATTR,
    COMM,
    END_OF_ROUND,
    EXIT,
    FORK,
    JIT_CODE,
    PAGE,
    SAMPLE,
    USER_MODE,
    mmap,
    sample,
    side_band,
)

HEADING = (
    "Peak memory in a soak | A fifth of it, as a whole | A fifth, with `--interval 1s` | All, with `--interval 1s`"
)
IN_INTERVALS = "--interval", "1s"
FIRST_PID, SECOND, MMAP2, HAS_BUILD_ID = 5_000_000, 10**9, 10, 1 << 14
LIBRARY, MODEL_ID, STACK = 0x7F0000000000, bytes(range(20)), 0x7FFF00000000
REGISTERS_AND_STACK = 0x3000
# The masks of the frame pointer, the stack pointer and the instruction pointer.
REGISTER_MASKS = {"x86_64": 0x1C0, "aarch64": 0x1A0000000}
# What a process does between its fork and its exit, given a folder, its pid and the time.
Deed = Callable[[Path, int, int], Iterator[bytes]]


def model_library(folder: Path) -> tuple[bytes, int]:
    """Its bytes, and the offset of its function."""
    path = folder / "model.so"
    if not path.exists():
        (folder / "model.c").write_text("int work(int x) { return x * 3; }\n")
        flags = f"-Wl,--build-id=0x{MODEL_ID.hex()},-z,noseparate-code,-z,norelro,-z,max-page-size=4096"
        make("cc", "-g", "-O1", "-shared", "-nostdlib", flags, folder / "model.c", "-o", path)
        (folder / "offset").write_text(make("nm", "-P", path).partition("work T ")[2].split()[0])
    return path.read_bytes(), int((folder / "offset").read_text(), 16)


def map_library(folder: Path, pid: int, time: int) -> tuple[bytes, int]:
    """The record for a new build at a new path, and the address of its function."""
    model, offset = model_library(folder)
    build_id, path = pid.to_bytes(20, "big"), folder / f"{pid}.so"
    path.write_bytes(model.replace(MODEL_ID, build_id))
    body = struct.pack("<iiQQQB3x20sII", pid, pid, LIBRARY, PAGE, 0, 20, build_id, 5, 2) + bytes(path) + b"\0"
    record = side_band(MMAP2, body, pid, time)
    return record[:4] + struct.pack("<H", USER_MODE | HAS_BUILD_ID) + record[6:], LIBRARY + offset


def run_briefly(folder: Path, pid: int, time: int) -> Iterator[bytes]:
    yield sample(pid, time, PAGE)


def run_library(folder: Path, pid: int, time: int) -> Iterator[bytes]:
    record, address = map_library(folder, pid, time)
    yield record
    yield sample(pid, time, address)


def run_library_with_stack_copy(folder: Path, pid: int, time: int) -> Iterator[bytes]:
    record, address = map_library(folder, pid, time)
    yield record
    stack = struct.pack("<Q", address + 1) * 4
    body = struct.pack("<QiiQQ4QQ", address, pid, pid, time, 0, 2, 0, STACK, address, len(stack))
    body += stack + struct.pack("<Q", len(stack))
    yield struct.pack("<IHH", SAMPLE, USER_MODE, 8 + len(body)) + body


def run_with_perf_map(folder: Path, pid: int, time: int) -> Iterator[bytes]:
    (folder / f"perf-{pid}.map").write_text("".join(f"{JIT_CODE + 64 * at:x} 40 f{pid}_{at}\n" for at in range(10)))
    yield mmap(pid, time, JIT_CODE, "//anon")
    yield sample(pid, time, JIT_CODE + 8)


def run_with_jitdump(folder: Path, pid: int, time: int) -> Iterator[bytes]:
    path = folder / f"jit-{pid}.dump"
    load = struct.pack("<IIQQQQ", pid, pid, JIT_CODE, JIT_CODE, 64, 1) + b"f%d\0" % pid + bytes(64)
    path.write_bytes(struct.pack("<6IQQIIQ", 0x4A695444, 1, 40, 62, 0, pid, 0, 0, 0, 16 + len(load), time) + load)
    yield mmap(pid, time, JIT_CODE, "//anon")
    yield mmap(pid, time, PAGE, str(path))
    yield sample(pid, time, JIT_CODE + 8)


def processes(folder: Path, deed: Deed, count: int) -> Iterator[bytes]:
    """A thousand a second, each with a name of its own."""
    for pid in range(FIRST_PID, FIRST_PID + count):
        time = SECOND + (pid - FIRST_PID) * SECOND // 1000
        task = struct.pack("<iiiiQ", pid, 1, pid, 1, time)
        yield side_band(FORK, task, pid, time)
        yield side_band(COMM, struct.pack("<ii", pid, pid) + b"job%d\0" % pid, pid, time)
        yield from deed(folder, pid, time)
        yield side_band(EXIT, task, pid, time)
        if pid % 100 == 0:
            yield END_OF_ROUND


def write_stream(path: Path, deed: Deed, count: int) -> None:
    attr = bytearray(ATTR.ljust(128, b"\0"))
    struct.pack_into("<I", attr, 4, len(attr))
    if deed is run_library_with_stack_copy:
        struct.pack_into("<Q", attr, 24, struct.unpack_from("<Q", attr, 24)[0] | REGISTERS_AND_STACK)
        struct.pack_into("<QI", attr, 80, REGISTER_MASKS[platform.machine()], 32)
    arch = struct.pack("<IHHQI64s4x", 80, 0, 88, 6, 64, platform.machine().encode())
    with path.open("wb") as file:
        file.write(b"PERFILE2" + struct.pack("<QIHH", 16, 64, 0, 16 + len(attr)) + attr + struct.pack("<Q", 1) + arch)
        file.writelines(processes(path.parent, deed, count))


def stream(suite: Suite, deed: Deed, count: int) -> list[str]:
    folder = suite.scratch / "soak"
    folder.mkdir()
    path = folder / "stream"
    command: Command = ["sh", "-c", 'cat "$0" | "$@"', path, suite.perfhost, "report", "-i", "-", "--jit-dir", folder]
    try:
        write_stream(path, deed, count // 5)
        short = [peak_memory(command), peak_memory([*command, *IN_INTERVALS])]
        write_stream(path, deed, count)
        return [*short, peak_memory([*command, *IN_INTERVALS])]
    finally:
        shutil.rmtree(folder)


def live(suite: Suite) -> list[str]:
    """`time` gives the largest of the processes, so perf's own memory is a floor."""
    model_library(suite.scratch)
    program = suite.scratch / "churn"
    make("cc", "-O1", HERE / "churn.c", "-o", program)

    def peak(count: int, *words: str) -> str:
        command: Command = [program, suite.scratch / "model.so", str(count)]
        # A process gets no sample unless it runs for a whole period.
        report: Command = [suite.perfhost, "report", "--freq", "10000", "--call-graph", "dwarf,1024", *words]
        return peak_memory(["env", f"PERFHOST_PERF={PERF}", *report, "--", *command])

    return [peak(10_000), peak(10_000, *IN_INTERVALS), peak(50_000, *IN_INTERVALS)]


def rows(suite: Suite) -> Rows:
    return {
        "soak: a million processes": partial(stream, suite, run_briefly, 1_000_000),
        "soak: 50,000 builds of a library": partial(stream, suite, run_library, 50_000),
        "soak: the same with stack copies": partial(stream, suite, run_library_with_stack_copy, 50_000),
        "soak: 50,000 perf maps": partial(stream, suite, run_with_perf_map, 50_000),
        "soak: 50,000 processes with jitdumps": partial(stream, suite, run_with_jitdump, 50_000),
        "soak: a live run of 50,000 processes and libraries": partial(live, suite),
    }
