"""Recordings of awkward shapes, which would take a large machine to record."""

import random
import struct
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

COMM, EXIT, FORK, SAMPLE, MMAP, ROUND = 3, 4, 7, 9, 1, 68
IP_TID_TIME_CALLCHAIN, SAMPLE_ID_ALL, USER_MODE, USER_CONTEXT = 0x27, 1 << 18, 2, 2**64 - 512
PAGE, JIT_CODE = 0x1000, 0x10000000
ATTR = struct.pack("<IIQQQQQ", 1, 64, 0, 1, IP_TID_TIME_CALLCHAIN, 0, SAMPLE_ID_ALL).ljust(64, b"\0")
END_OF_ROUND = struct.pack("<IHH", ROUND, 0, 8)
SAMPLE_LAYOUT = struct.Struct("<IHHQiiQ5Q")


def sample(pid: int, time: int, ip: int) -> bytes:
    return SAMPLE_LAYOUT.pack(SAMPLE, USER_MODE, SAMPLE_LAYOUT.size, ip, pid, pid, time, 4, USER_CONTEXT, ip, 8, 16)


def side_band(kind: int, body: bytes, pid: int, time: int) -> bytes:
    body += bytes(-len(body) % 8) + struct.pack("<iiQ", pid, pid, time)
    return struct.pack("<IHH", kind, USER_MODE, 8 + len(body)) + body


def mmap(pid: int, time: int, start: int, path: str, size: int = PAGE) -> bytes:
    return side_band(MMAP, struct.pack("<iiQQQ", pid, pid, start, size, 0) + path.encode() + b"\0", pid, time)


def interleaved(cpus: int, samples: int, rounds: bool) -> Iterator[bytes]:
    """Each CPU's buffer is emptied in turn, so every sample in time order comes from another run."""
    per_buffer = 200
    for start in range(0, samples, cpus * per_buffer):
        for cpu in range(cpus):
            yield from (sample(1 + cpu, 1 + start + at * cpus + cpu, at) for at in range(per_buffer))
        if rounds:
            yield END_OF_ROUND


def processes(count: int) -> Iterator[bytes]:
    for pid in range(2, count + 2):
        time = 100 * pid
        task = struct.pack("<iiiiQ", pid, 1, pid, 1, time)
        yield side_band(FORK, task, pid, time)
        yield side_band(COMM, struct.pack("<ii", pid, pid) + b"job\0", pid, time + 1)
        yield from (mmap(pid, time + 2 + at, PAGE * (pid + at), f"/absent/lib{at}.so") for at in range(4))
        yield from (sample(pid, time + 10 + at, PAGE * (pid + at % 4) + at) for at in range(5))
        yield side_band(EXIT, task, pid, time + 20)
        if pid % 1000 == 0:
            yield END_OF_ROUND


def mappings(count: int) -> Iterator[bytes]:
    for number in range(1, count + 1):
        yield mmap(1, 10 * number, PAGE * (number * 7919 % count), f"/absent/lib{number % 100}.so")
        yield from (sample(1, 10 * number + at, PAGE * (number * at % count) + at) for at in range(1, 6))
        if number % 1000 == 0:
            yield END_OF_ROUND


def unmapped(count: int) -> Iterator[bytes]:
    for number in range(1, count + 1):
        yield sample(1, number, JIT_CODE + 64 * number)
        if number % 1000 == 0:
            yield END_OF_ROUND


def distinct_stacks(folder: Path, count: int) -> Iterator[bytes]:
    functions, depth, chance = count // 3, 25, random.Random(1)
    lines = (f"{JIT_CODE + at * 64:x} 40 app::method_{at}\n" for at in range(functions))
    (folder / "perf-1.map").write_text("".join(lines))
    yield mmap(1, 1, JIT_CODE, "//anon", functions * 64)
    layout = struct.Struct(f"<IHHQiiQQQ{depth}Q")
    for time in range(2, count + 2):
        chain = [JIT_CODE + chance.randrange(functions) * 64 + 8 for _ in range(depth)]
        yield layout.pack(SAMPLE, USER_MODE, layout.size, chain[0], 1, 1, time, depth + 1, USER_CONTEXT, *chain)
        if time % 1000 == 0:
            yield END_OF_ROUND


def jitdumps(folder: Path, count: int) -> Iterator[bytes]:
    for pid in range(2, count + 2):
        time, path = 100 * pid, folder / f"jit-{pid}.dump"
        load = struct.pack("<IIQQQQ", pid, pid, JIT_CODE, JIT_CODE, 64, 1) + b"compiled\0" + bytes(64)
        path.write_bytes(struct.pack("<6IQQIIQ", 0x4A695444, 1, 40, 62, 0, pid, 0, 0, 0, 16 + len(load), time) + load)
        yield mmap(pid, time, JIT_CODE, "//anon")
        yield mmap(pid, time + 1, PAGE, str(path))
        yield sample(pid, time + 2, JIT_CODE + 8)
        yield side_band(EXIT, struct.pack("<iiiiQ", pid, 1, pid, 1, time), pid, time + 3)
        yield END_OF_ROUND


# Each takes a folder for its JIT files, and a size in tenths of the usual one.
SHAPES: dict[str, Callable[[Path, int], Iterator[bytes]]] = {
    "no round markers": lambda _, tenths: interleaved(8, 102_400 * tenths, rounds=False),
    "256 CPUs": lambda _, tenths: interleaved(256, 102_400 * tenths, rounds=True),
    "100,000 processes": lambda _, tenths: processes(10_000 * tenths),
    "100,000 mappings": lambda _, tenths: mappings(10_000 * tenths),
    "a million unmapped addresses": lambda _, tenths: unmapped(100_000 * tenths),
    "300,000 distinct stacks": lambda folder, tenths: distinct_stacks(folder, 30_000 * tenths),
    "10,000 jitdumps": lambda folder, tenths: jitdumps(folder, 1_000 * tenths),
}


def write(path: Path, records: Iterator[bytes]) -> None:
    attr = ATTR + bytes(16)
    data = b"".join(records)
    header = b"PERFILE2" + struct.pack("<6Q", 104, len(attr), 104, len(attr), 104 + len(attr), len(data))
    path.write_bytes(header.ljust(104, b"\0") + attr + data)


def stream_with_growing_map(folder: Path, count: int) -> None:
    """Writes a pipe's recording to standard output. The map gains a line before each sample, as in a live run."""
    out = sys.stdout.buffer
    out.write(b"PERFILE2" + struct.pack("<QIHH", 16, 64, 0, 16 + len(ATTR)) + ATTR + struct.pack("<Q", 1))
    out.write(mmap(1, 1, JIT_CODE, "//anon", count * 64))
    with (folder / "perf-1.map").open("w", buffering=1) as lines:
        for number in range(count):
            lines.write(f"{JIT_CODE + number * 64:x} 40 method_{number}\n")
            out.write(sample(1, 2 + number, JIT_CODE + number * 64) + END_OF_ROUND)
            out.flush()


if __name__ == "__main__":
    stream_with_growing_map(Path(sys.argv[1]), int(sys.argv[2]))
