"""The sched-latency plugin."""

import json
import random
import re

import pytest
from support import PERFHOST, need_recording, perf, perfhost, run
from tracedata import SWITCH, Tracepoint, TraceRecording

WAKING = Tracepoint("sched:sched_waking", ["char comm[16]", "pid_t pid"])
WAKEUP = Tracepoint("sched:sched_wakeup", ["char comm[16]", "pid_t pid"])
RUNTIME = Tracepoint("sched:sched_stat_runtime", ["char comm[16]", "pid_t pid", "u64 runtime"])
RUNNABLE, SLEEPING, PREEMPTED = 0, 1, 256
START, MS = 10**9, 10**6
HISTOGRAM = ["<10us", "<100us", "<1ms", "<10ms", "<100ms", ">=100ms"]


def switch(recording, at, leaving, coming, state=SLEEPING, name=lambda tid: f"task{tid}"):
    recording.trace(SWITCH, leaving, time=START + at, prev_comm=name(leaving), prev_pid=leaving, prev_state=state,
                    next_comm=name(coming), next_pid=coming)  # fmt: skip


def rows(*options):
    return json.loads(perfhost("sched-latency", "--format", "json", *options))


def two_tasks(**naming):
    recording = TraceRecording(SWITCH, WAKING)
    recording.trace(WAKING, time=START, pid=5)
    switch(recording, 2 * MS, 0, 5, **naming)
    recording.trace(WAKING, time=START + 3 * MS - 5000, pid=6)
    switch(recording, 3 * MS, 5, 6, PREEMPTED, **naming)
    switch(recording, 203 * MS, 6, 5, **naming)
    switch(recording, 207 * MS, 5, 0, **naming)
    return recording


def test_waits_follow_wake_ups_and_preemptions():
    two_tasks().write()
    done = run(PERFHOST, "sched-latency", "--format", "csv")
    assert done.stderr == ""
    assert done.stdout.splitlines() == [
        "comm,tid,runtime_ms,switches,mean_ms,max_ms,max_start," + ",".join(HISTOGRAM),
        "task5,5,5.000,2,101.000,200.000,1.003000,0,0,0,1,0,1",
        "task6,6,200.000,1,0.005,0.005,1.002995,1,0,0,0,0,0",
    ]


def test_tasks_of_one_name_can_share_a_row():
    two_tasks(name=lambda tid: "pool").write()
    (row,) = rows("--by", "comm")
    assert (row["tasks"], row["runtime_ms"], row["switches"], row["mean_ms"], row["max_ms"]) == (2, 205, 3, 67.335, 200)
    assert [row[column] for column in HISTOGRAM] == [1, 0, 0, 1, 0, 1]


def test_no_wait_spans_a_loss():
    recording = two_tasks()
    recording.trace(WAKING, pid=6)
    recording.lost(9)
    switch(recording, 900 * MS, 0, 6)
    recording.write()
    assert [(row["switches"], row["max_ms"]) for row in rows() if row["tid"] == 6] == [(2, 0.005)]
    assert "9 records" in run(PERFHOST, "sched-latency").stderr


@pytest.mark.parametrize(("wakes", "words"), [(False, "no wake-ups"), (True, "switches onto a CPU are missing")])
def test_a_recording_with_gaps_is_called_doubtful(wakes, words):
    recording = TraceRecording(SWITCH, WAKING)
    for at in range(50):
        switch(recording, at * MS, 5, 0)
        if wakes:
            recording.trace(WAKING, pid=5)
    recording.write()
    assert words in run(PERFHOST, "sched-latency").stderr


def assert_agrees_with_perf(*options):
    pattern = r":(\d+) *\| *([\d.]+) ms \| *(\d+) \| avg: *([\d.]+) ms \| max: *([\d.]+) ms"
    table = perf("sched", "latency", "-p")
    theirs = {
        int(tid): [float(figure) for figure in figures] for tid, *figures in re.findall(pattern, table) if tid != "0"
    }
    ours = {row["tid"]: row for row in rows(*options) if row["switches"]}
    assert theirs and ours.keys() == theirs.keys()
    for tid, figures in theirs.items():
        assert [ours[tid][key] for key in ("runtime_ms", "switches", "mean_ms", "max_ms")] == pytest.approx(
            figures, abs=0.0011
        )


def test_a_random_schedule_agrees_with_perf_sched_latency():
    generator = random.Random(5)
    recording = TraceRecording(SWITCH, WAKEUP, RUNTIME)
    running, waiting, now = 0, [], 0
    for _ in range(3000):
        now += generator.randrange(1, 300000)
        tid = generator.randint(1, 8)
        if tid != running and tid not in waiting:
            recording.trace(WAKEUP, time=START + now, pid=tid)
            waiting.append(tid)
        elif waiting:
            state = generator.choice([RUNNABLE, SLEEPING]) if running else SLEEPING
            if running:
                recording.trace(
                    RUNTIME, time=START + now - 1, comm=f"task{running}", pid=running, runtime=generator.randrange(MS)
                )
            switch(recording, now, running, waiting[0], state)
            waiting += [running] * (state == RUNNABLE)
            running = waiting.pop(0)
    # perf leaves out a wait that has not ended.
    for at, tid in enumerate(waiting, 1):
        switch(recording, now + at, running, tid)
        running = tid
    recording.write()
    assert_agrees_with_perf()


def test_a_real_recording_agrees_with_perf_6_1():
    need_recording("sched:sched_switch")
    if " 6.1." not in perf("--version"):
        pytest.skip("--as-perf follows perf 6.1")
    options = ["-q", "--no-buildid-cache", "-o", "perf.data", "-e", "sched:sched_wakeup"]
    perf("sched", "record", *options, "--", "perf", "bench", "sched", "pipe", "-l", "200")
    assert_agrees_with_perf("--as-perf")


def test_a_live_run_sees_the_command_wake_up():
    need_recording("sched:sched_switch")
    assert any(row["comm"] == "sleep" and row["mean_ms"] is not None for row in rows("--", "sleep", "0.05"))


def test_a_quiet_interval_is_not_said_to_lack_wake_ups():
    recording = two_tasks()
    recording.trace(WAKING, pid=6, time=recording.time + 300 * MS)
    recording.write()
    assert "no wake-ups" not in run(PERFHOST, "sched-latency", "--interval", "100ms").stderr
