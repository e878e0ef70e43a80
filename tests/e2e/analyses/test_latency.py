"""latency: real probes, and pairs of events with known times."""

import json
import signal
import subprocess
import time
from pathlib import Path

import pytest
from perfdata import Event, Recording
from support import FIXTURES, PERFHOST, need, need_probes, perfhost, refusal, run

PROBES = Path("/sys/kernel/tracing/uprobe_events")
PROGRAM = """#include <cstdio>
#include <unistd.h>
namespace app {
__attribute__((noinline)) void nap(int) { usleep(20000); }
__attribute__((noinline)) void nap(long) { usleep(20000); }
__attribute__((noinline)) int descend(int depth) { return depth ? descend(depth - 1) + 1 : usleep(10000); }
}
int main(int count, char **) {
    app::nap(1), app::nap(1L), app::descend(4);
    if (count > 1) fclose(fopen("running", "w")), pause();
}
"""


def rows(*words):
    return json.loads(perfhost("latency", "--format", "json", *words))


@pytest.fixture
def program():
    need("c++")
    need_probes()
    Path("app.cc").write_text(PROGRAM)
    run("c++", "-O0", "app.cc", "-o", "my app")
    return "./my app"


def test_probes_measure_overloads_and_recursion_and_are_removed(program):
    with subprocess.Popen(
        [
            PERFHOST,
            "latency",
            "--format=json",
            "--keep=kept.data",
            f"--probe={program}:app::nap",
            f"--probe={program}: app::descend",
            "--",
            program,
        ],
        stdout=subprocess.PIPE,
    ) as child:
        measured = json.load(child.stdout)
    assert child.returncode == 0 and f"perfhost_{child.pid}/" not in PROBES.read_text()
    assert [(row["name"], row["count"], row["unpaired"]) for row in measured] == [
        ("app::descend", 5, 0),
        ("app::nap", 2, 0),
    ]
    assert measured[0]["p50_us"] >= 10000 and measured[1]["p50_us"] >= 20000
    assert rows("-i", "kept.data") == measured
    assert "The nearest is: app::nap" in refusal("latency", "--probe", f"{program}:nap", "--", program)


def test_probes_are_removed_when_perfhost_is_killed(program):
    deadline = time.monotonic() + 60
    with subprocess.Popen([PERFHOST, "latency", "--probe", f"{program}:main", "--", program, "stay"]) as child:
        while not Path("running").exists() and time.monotonic() < deadline:
            time.sleep(0.02)
        assert f"perfhost_{child.pid}/" in PROBES.read_text()
        child.send_signal(signal.SIGKILL)
    while f"perfhost_{child.pid}/" in PROBES.read_text():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_any_two_events_are_paired_by_thread_and_the_rest_are_counted():
    recording = Recording(Event("open", config=2), Event("close", config=3))
    for tid, event, microseconds in ((1, 1, 0), (1, 0, 10), (2, 0, 20), (1, 1, 110), (2, 1, 320), (2, 0, 400)):
        recording.sample(tid, event=event, time=2 * 10**9 + 1000 * microseconds)
    recording.write()
    (row,) = rows("--begin", "open", "--end", "close")
    assert (row["count"], row["unpaired"], row["p50_us"], row["max_us"]) == (4, 2, 100, 300)
    assert "no event shut" in refusal("latency", "--begin", "open", "--end", "shut")
    assert "--begin" in refusal("latency")


def test_a_state_of_release_1_1_merges_without_the_later_columns():
    state = FIXTURES / "latency-1.1.state"
    words = ("--begin", "open", "--end", "close", "--merge-state")
    perfhost("latency", *words, state, "--save-state", "again")
    (row,) = rows(*words, state, "--merge-state", "again")
    assert (row["count"], row["unpaired"], row["total_ms"], row["max_us"], row["unwound"]) == (8, 4, 0.8, 300, None)


def test_the_return_probes_of_perf_probe_are_paired_too():
    recording = Recording(Event("probe_app:work", config=2), Event("probe_app:work__return", config=3))
    for event, microseconds in ((0, 0), (0, 10), (1, 30), (1, 100)):
        recording.sample(1, event=event, time=2 * 10**9 + 1000 * microseconds)
    recording.write()
    assert [(row["count"], row["p50_us"], row["max_us"]) for row in rows()] == [(2, 20, 100)]
