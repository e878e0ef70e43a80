"""Other threads only work ahead, so a result has the same bytes on one CPU as on all."""

import os

import perfdata as pd
import pytest
from support import PERFHOST, compile_c, run
from symbol_support import BASE, PID, build_id, local_recording, sections


@pytest.mark.parametrize("words", ["collapse", "pprof", "report --by line --top 0"])
def test_one_cpu_gives_the_same_bytes_as_all(words):
    cpus = os.sched_getaffinity(0)
    if len(cpus) < 2:
        pytest.skip("there is only one CPU")
    app = compile_c("inlined.cc", "app", "-O2", "-gz", "-lstdc++")
    _, start, size = sections(app)[".text"]
    recording = local_recording(pd.Event(fields=pd.USUAL | pd.CALLCHAIN))
    recording.mmap(PID, BASE, 1 << 20, str(app), build_id=build_id(app))
    for offset in range(start, start + size):
        recording.sample(PID, callchain=[pd.USER, BASE + offset, BASE + start + size - offset % size])
    recording.write()
    alone, together = (
        run("taskset", "-c", ",".join(map(str, each)), PERFHOST, *words.split(), text=False).stdout
        for each in ([min(cpus)], cpus)
    )
    assert alone == together and len(alone) > 200
