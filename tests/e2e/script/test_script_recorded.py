"""The `script` plugin against perf, on what perf itself recorded."""

import os
from pathlib import Path

import pytest
from perf_text import assert_same_lines, frames_after_perf_gives_up
from script_support import Program, both, same_as_perf
from support import PERFHOST, assert_same, dialect, need_recording, perf, perf_version, perfhost, record, run, shared

SIDE_BAND = "--show-task-events --show-mmap-events --show-switch-events --show-lost-events --show-namespace-events"


@pytest.fixture(scope="module")
def workload(tmp_path_factory):
    return Program(tmp_path_factory.mktemp("program")).path


@pytest.mark.parametrize(
    ("events", "recorded_with", "printed_with"),
    [
        ("cpu-clock:u", "", ["", "-F +srcline", "--header"]),
        ("cpu-clock:u", "-g", ["", "-G", "--max-stack 3", "-F +srcline,+pid"]),
        ("cpu-clock:u", "-g -z", ["--header"]),
        ("cpu-clock:u", "-g --threads", ["--header"]),
        ("cpu-clock:u", "--call-graph dwarf -F 999", ["--no-inline", "-G -F +uregs", "-F +srcline"]),
        ("cpu-clock:u", "--switch-events --sample-cpu -k mono --buildid-mmap", [f"-F +tod,+misc --header {SIDE_BAND}"]),
        ("cpu-clock:u", "--intr-regs --user-regs", ["-F +iregs,+uregs"]),
        ("{cpu-clock,page-faults}:Su", "", ["--header"]),
        ("page-faults:u", "-c 1 -d -W", ["", "-F +addr,+data_src,+weight"]),
        ("sched:sched_switch,raw_syscalls:sys_exit,cpu-clock:u", "", ["", "-F trace:tid,trace", "-F +ip,+sym"]),
        ("sched:sched_switch,cpu-clock", "-g", ["", "-G", "-F +pid"]),
    ],
)
def test_a_real_recording_prints_as_in_perf(workload, events, recorded_with, printed_with):
    record(events, *recorded_with.split(), workload)
    # perf 6.12 does not unwind the samples that fall into the dynamic loader's start.
    also = [frames_after_perf_gives_up] if "dwarf" in recorded_with and perf_version() == (6, 12) else []
    for words in printed_with:
        same_as_perf(*words.split(), also=also)


def test_rounds_print_as_in_perf(workload):
    """On one CPU, since in file order perf can meet a thread's exit before its samples, and then names none."""
    cpus = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cpus)})
    try:
        record("page-faults:u", "-c", "1", "-d", workload)
    finally:
        os.sched_setaffinity(0, cpus)
    same_as_perf("--show-round-events")


@pytest.mark.parametrize("events", ["cpu-clock:u", "sched:sched_switch,cpu-clock"])
def test_a_pipe_prints_as_in_perf(workload, events):
    need_recording(events)
    with Path("perf.data").open("wb") as output:
        perf("record", "-q", "-e", events, "-g", "-o", "-", workload, stdout=output)
    same_as_perf("-F", "comm,tid")
    text = same_as_perf("--header")
    with Path("perf.data").open("rb") as stream:
        assert_same(perfhost("script", *dialect(), "--header", "-i", "-", stdin=stream).split("\n"), text.split("\n"))


def test_a_live_run_records_the_fields_that_are_named(workload):
    need_recording()
    text = perfhost("script", "-G", "-F", "comm,cpu", "--show-switch-events", "--", workload)
    assert "workload [0" in text and "PERF_RECORD_SWITCH OUT" in text


def test_the_corpus_prints_as_in_perf(tmp_path):
    paths = [path for path in sorted(shared("corpus").iterdir()) if "data" in path.name and "LICENSE" not in path.name]
    compared = 0
    for path in paths:
        words = ("-i", path, "--symfs", tmp_path, "--no-itrace", "--header", "-F", "+misc,+brstack", *SIDE_BAND.split())
        ours, theirs = both(*words, env={**os.environ, "HOME": str(tmp_path)})
        if theirs.returncode == 0:
            assert_same_lines(ours.stdout, theirs.stdout, words)
            compared += 1
    assert compared >= 20


@pytest.mark.parametrize(
    "words",
    [
        "",
        "--itrace=b",
        "--itrace=bep --ns -F pid,tid,flags,ip,addr,sym,symoff,synth,dso,event,period",
        "--itrace=i7i -F +misc,+pid",
        "--itrace=b -F +srcline",
    ],
)
def test_a_processor_trace_prints_as_in_perf(words):
    traces = shared("intel-pt")
    reading = ("-i", traces / "thread.data", "--symfs", traces / "symfs")
    if not run(PERFHOST, "script", "-f", *reading, "--itrace=b", "-F", "event").stdout:
        pytest.skip("this build does not decode Intel PT")
    same_as_perf(*reading, *words.split())
