"""Fixtures and helpers for the tests that decode traces."""

import functools
import platform
from collections import defaultdict

import pytest
from support import PERFHOST, need, run

from . import packets
from .program import Program


@functools.cache
def has_decoder():
    return b"libipt.so" in PERFHOST.read_bytes()


@pytest.fixture(scope="session")
def need_tools():
    if platform.machine() != "x86_64" or not packets.available():
        pytest.skip("traces are made with libipt and an x86 assembler")
    need("as", "ld", "objcopy")


@pytest.fixture(scope="session")
def need_decoder(need_tools):
    if not has_decoder():
        pytest.skip("perfhost was built without libipt")


@pytest.fixture(scope="session")
def program(need_tools, tmp_path_factory):
    return Program(tmp_path_factory.mktemp("symfs") / "app", seed=3)


@pytest.fixture(scope="session")
def kernel(program):
    return Program(program.path.with_name("vmlinux"), seed=4, functions=6, kernel=True, specials=())


def reading(machine, path):
    """The options with which perf and perfhost find the machine's code."""
    return [
        "-i",
        path,
        "--symfs",
        machine.program.path.parent,
        *(["--vmlinux", machine.kernel.path] if machine.kernel else []),
    ]


def decode(machine, path):
    """The branches (from, to) by thread, the codes of the errors, and standard error."""
    done = run(PERFHOST, "script", *reading(machine, path), "--itrace=be", "-G", "-F", "tid,event,ip,addr")
    threads, errors = defaultdict(list), []
    for words in map(str.split, done.stdout.splitlines()):
        if "error" in words:
            errors.append(int(words[words.index("code") + 1].rstrip(":")))
        elif words[1].startswith("branches"):
            threads[int(words[0])].append((int(words[2], 16), int(words[-1], 16)))
    return threads, errors, done.stderr
