"""perfhost, run through a link named perf."""

import os
import re
import shutil
from pathlib import Path

import pytest
from perfdata import CALLCHAIN, USER, USUAL, Event, Recording
from support import PERFHOST, ROOT, need, need_recording, perf, run

SPIN = "i=0; while [ $i -lt 60000 ]; do i=$((i+1)); done"


@pytest.fixture(autouse=True)
def link(empty_folder):
    Path("bin").mkdir()
    Path("bin/perf").symlink_to(PERFHOST)
    made = Recording(Event(fields=USUAL | CALLCHAIN))
    for pid in (1, 2):
        made.comm(pid, f"app{pid}")
        made.mmap(pid, 0x1000, 0x1000, "/absent/app")
        made.sample(pid, ip=0x1010, cpu=pid, callchain=[USER, 0x1010, 0x1020])
    made.write()
    made.write("pipe.data", pipe=True)


def script_at(path, text):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(f"#!/bin/sh\n{text}\n")
    Path(path).chmod(0o755)


def with_path(*folders):
    return {**os.environ, "PATH": ":".join(str(Path(folder).absolute()) for folder in folders)}


def before_a_perf_that_only_tells(version):
    script_at("real/perf", f'[ "$1" = --version ] && echo "{version.strip()}"')
    return with_path("bin", "real")


@pytest.mark.parametrize(
    "line",
    [
        "script",
        "script --force --no-inline -i pipe.data",
        "script -fG -Fcomm,pid,ip -C 2 --ns",
        "script -i absent -i perf.data --show-mmap-events -F comm,pid --pid 1 --pid 2",
        "script -F -period -c app1 --show-task-events --no-itrace",
    ],
)
def test_script_is_answered_with_the_text_of_the_perf_behind(line):
    environment = before_a_perf_that_only_tells(perf("--version"))
    assert run("perf", *line.split(), env=environment).stdout == perf(*line.split()) != ""


def test_a_pipe_on_standard_input_is_the_default():
    os.remove("perf.data")
    options = {"input": Path("pipe.data").read_bytes(), "text": False}
    environment = before_a_perf_that_only_tells(perf("--version"))
    assert (
        run("bin/perf", "script", env=environment, **options).stdout
        == perf("script", "-i", "pipe.data", text=False)
        != b""
    )


@pytest.mark.parametrize(
    "version, address",
    [(None, "10"), ("5.15.0", "10"), ("6.1.187", "10"), ("6.11.g12ab", "10"), ("6.12.43", "1010"), ("7.10", "1010")],
)
def test_a_version_takes_the_nearest_older_format(version, address):
    environment = before_a_perf_that_only_tells(f"perf version {version}") if version else with_path("bin")
    assert run("perf", "script", "-F", "ip", env=environment).stdout.split()[0] == address


def test_what_is_no_version_is_refused():
    assert "such as 6.12" in run(PERFHOST, "script", "--perf-version", "newest", status=2).stderr


def test_perfhost_has_every_option_that_it_answers_for():
    table = (ROOT / "host/runner/stand_in/as_perf.c").read_text()
    ours = run(PERFHOST, "script", "--help").stdout + run(PERFHOST, "--help").stdout
    names = re.findall(r'\{\.name = "([A-Za-z-]+)"', table)
    assert len(names) > 20 and [name for name in names if not re.search(rf"--{name}\b", ours)] == []


@pytest.mark.parametrize(
    "line", ["", "--version", "record -g ls", "script -s a.py", "script -F ip,insn -i x", "script --symfs=a,flat"]
)
def test_all_else_goes_to_the_real_perf_unchanged(line):
    script_at("real/perf", 'echo real "$@"; exit 42')
    assert run("perf", *line.split(), env=with_path("bin", "real"), status=42).stdout.split() == ["real", *line.split()]


def test_a_recording_that_perfhost_cannot_decode_or_read_goes_to_the_real_perf():
    arm_spe = Recording()
    arm_spe.add(70, arm_spe.pack("II", 4, 0))
    arm_spe.sample(1)
    arm_spe.write("spe.data")
    Path("other.data").write_text("not a recording")
    script_at("real/perf", "echo real")

    def answer(*words):
        return run("perf", "script", "-F", "tid", *words, env=with_path("bin", "real")).stdout.split()

    assert answer("-i", "spe.data") == answer("-i", "spe.data", "--itrace=b") == answer("-i", "other.data") == ["real"]
    assert answer("-i", "spe.data", "--no-itrace") == ["1"] and answer() == ["1", "2"]


def test_a_copy_or_a_wrapper_of_perfhost_is_not_taken_for_the_real_perf():
    Path("copy").mkdir()
    shutil.copy(PERFHOST, "copy/perf")
    script_at("wrapper/perf", f'exec "{Path.cwd()}/bin/perf" "$@"')
    script_at("real/perf", "echo real")
    assert run("perf", "list", env=with_path("bin", "copy", "wrapper", "real")).stdout == "real\n"
    assert "perfhost itself" in run("perf", "list", env=with_path("bin", "copy", "wrapper"), status=1).stderr


def test_cargo_flamegraph_draws_the_same_graph_through_the_link():
    need("flamegraph")
    need_recording()
    script_at("real/perf", f'echo "$1" >>"{Path.cwd()}/asked"; exec "{shutil.which("perf")}" "$@"')
    environment = {**os.environ, "PATH": f"{Path.cwd()}/bin:{Path.cwd()}/real:{os.environ['PATH']}"}
    draw = ("flamegraph", "--deterministic", "--no-inline", "-o")
    record = "record -e cpu-clock:u -F 499 -g --user-callchains -N -o own.data"
    run(*draw, "ours.svg", "-c", record, "--", "sh", "-c", SPIN, env=environment)
    assert set(Path("asked").read_text().split()) - {"--help", "--version"} == {"record"}
    run(*draw, "perfs.svg", "--perfdata", "own.data")
    assert "<title>sh (" in Path("ours.svg").read_text()
    assert Path("ours.svg").read_text() == Path("perfs.svg").read_text()
