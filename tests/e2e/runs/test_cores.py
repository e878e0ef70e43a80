"""Other threads only work ahead, so a result has the same bytes on one CPU as on all."""

import os
from pathlib import Path

import perfdata as pd
import pytest
from support import PERFHOST, compile_c, perfhost, record, run
from symbol_support import BASE, PID, build_id, local_recording, sections

BUSY = "for run in 1 2 3 4 5 6 7 8; do /usr/bin/python3 -c 'import json, decimal, argparse'; done"


def on_one_cpu_and_on_all(*words):
    cpus = os.sched_getaffinity(0)
    if len(cpus) < 2:
        pytest.skip("there is only one CPU")
    runs = (
        run("taskset", "-c", ",".join(map(str, each)), PERFHOST, *words, text=False) for each in ([min(cpus)], cpus)
    )
    return [(done.stdout, done.stderr) for done in runs]


@pytest.mark.parametrize("words", ["collapse", "pprof", "report --by line --top 0"])
def test_one_cpu_gives_the_same_bytes_as_all(words):
    app = compile_c("inlined.cc", "app", "-O2", "-gz", "-lstdc++")
    _, start, size = sections(app)[".text"]
    recording = local_recording(pd.Event(fields=pd.USUAL | pd.CALLCHAIN))
    recording.mmap(PID, BASE, 1 << 20, str(app), build_id=build_id(app))
    for offset in range(start, start + size):
        recording.sample(PID, callchain=[pd.USER, BASE + offset, BASE + start + size - offset % size])
    recording.write()
    alone, together = on_one_cpu_and_on_all(*words.split())
    assert alone == together and len(alone[0]) > 200


@pytest.mark.parametrize("options", [[], ["-z"]])
def test_workers_unwind_as_the_main_thread_does(options):
    record("cpu-clock:u", "--call-graph", "dwarf", "-F", "5000", *options, "sh", "-c", BUSY)
    alone, together = on_one_cpu_and_on_all("collapse")
    assert alone == together and alone[0].count(b";") > 500
    # A plugin that asks for each stack has it found at once, and not in a queue.
    perfhost("jsonl", "-o", "samples", "--plugin", "collapse", "-o", "at-once")
    assert Path("at-once").read_bytes() == alone[0]
