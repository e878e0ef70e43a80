"""Recordings of awkward shapes, which would take a large machine to record."""

import struct
from collections.abc import Callable, Iterator
from pathlib import Path

COMM, EXIT, FORK, SAMPLE, MMAP, ROUND = 3, 4, 7, 9, 1, 68
IP_TID_TIME_CALLCHAIN, SAMPLE_ID_ALL, USER_MODE, USER_CONTEXT = 0x27, 1 << 18, 2, 2**64 - 512
PAGE = 0x1000
END_OF_ROUND = struct.pack("<IHH", ROUND, 0, 8)
SAMPLE_LAYOUT = struct.Struct("<IHHQiiQ5Q")


def sample(pid: int, time: int, ip: int) -> bytes:
    return SAMPLE_LAYOUT.pack(SAMPLE, USER_MODE, SAMPLE_LAYOUT.size, ip, pid, pid, time, 4, USER_CONTEXT, ip, 8, 16)


def side_band(kind: int, body: bytes, pid: int, time: int) -> bytes:
    body += bytes(-len(body) % 8) + struct.pack("<iiQ", pid, pid, time)
    return struct.pack("<IHH", kind, USER_MODE, 8 + len(body)) + body


def mmap(pid: int, time: int, start: int, path: str) -> bytes:
    return side_band(MMAP, struct.pack("<iiQQQ", pid, pid, start, PAGE, 0) + path.encode() + b"\0", pid, time)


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


# Each takes a size in tenths of the usual one.
SHAPES: dict[str, Callable[[int], Iterator[bytes]]] = {
    "no round markers": lambda tenths: interleaved(8, 102_400 * tenths, rounds=False),
    "256 CPUs": lambda tenths: interleaved(256, 102_400 * tenths, rounds=True),
    "100,000 processes": lambda tenths: processes(10_000 * tenths),
    "100,000 mappings": lambda tenths: mappings(10_000 * tenths),
}


def write(path: Path, records: Iterator[bytes]) -> None:
    attr = struct.pack("<IIQQQQQ", 1, 64, 0, 1, IP_TID_TIME_CALLCHAIN, 0, SAMPLE_ID_ALL).ljust(80, b"\0")
    data = b"".join(records)
    header = b"PERFILE2" + struct.pack("<6Q", 104, len(attr), 104, len(attr), 104 + len(attr), len(data))
    path.write_bytes(header.ljust(104, b"\0") + attr + data)
