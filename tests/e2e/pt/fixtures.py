"""Fixtures for the tests that decode traces, as a pytest plugin."""

import platform

import pytest
from support import need

from . import packets
from .program import Program
from .support import has_decoder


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
