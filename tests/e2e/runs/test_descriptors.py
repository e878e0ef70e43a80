"""An output that names one of the process's descriptors is written to that descriptor."""

import os
import socket
import subprocess
import time
from pathlib import Path

import pytest
from perfdata import Recording
from support import PERFHOST, perfhost, run


@pytest.fixture(autouse=True)
def _recording():
    recording = Recording()
    for _ in range(5000):
        recording.sample()
    recording.write()


def shell(script, **options):
    return run("sh", "-c", script, PERFHOST, **options)


@pytest.mark.parametrize("redirection", [">", ">>"])
@pytest.mark.parametrize(("path", "number"), [("/dev/stdout", 1), ("/dev/fd/7", 7), ("/proc/thread-self/fd/7", 7)])
def test_the_output_stands_between_what_others_write(path, number, redirection):
    Path("file").write_text("earlier\n")
    shell(f'{{ echo head >&{number}; "$0" count -o {path}; echo tail >&{number}; }} {number}{redirection}file')
    earlier = "earlier\n" if redirection == ">>" else ""
    assert Path("file").read_text() == f"{earlier}head\n{perfhost('count')}tail\n"


def test_a_descriptor_for_reading_is_refused():
    Path("file").write_text("earlier\n")
    assert "7>FILE" in shell('"$0" count -o /dev/fd/7 7<file', status=1).stderr
    assert "3>FILE" in shell('"$0" count -o /dev/fd/3', status=1).stderr
    assert Path("file").read_text() == "earlier\n"


def test_a_socket_is_written():
    ours, theirs = socket.socketpair()
    with ours, theirs:
        run(PERFHOST, "count", "-o", "/dev/stdout", stdout=theirs)
        assert ours.recv(4096).decode() == perfhost("count")


def test_a_pipe_that_does_not_block_is_waited_for():
    reading, writing = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    os.set_blocking(reading, True)
    with subprocess.Popen([PERFHOST, "script", "-o", "/dev/stdout"], stdout=writing) as child, open(reading) as pipe:
        os.close(writing)
        time.sleep(0.2)
        assert pipe.read() == perfhost("script")
    assert child.returncode == 0
