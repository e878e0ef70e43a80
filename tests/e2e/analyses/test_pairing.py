"""Spans, as syscalls and sched-latency use them: filters, losses, exits and missing halves never invent a time."""

import json
import random
from collections import defaultdict

import pytest
from support import perfhost, refusal
from tracedata import SWITCH, SYS_ENTER, SYS_EXIT, Tracepoint, TraceRecording

WAKING = Tracepoint("sched:sched_waking", ["char comm[16]", "pid_t pid"])
READ, WRITE, EXECVE = 0, 1, 59
NAMES = {READ: "read", WRITE: "write"}
START, US, MS = 2 * 10**9, 1000, 10**6


def rows(plugin, *options):
    return json.loads(perfhost(plugin, "--format", "json", *options))


def calls(*options):
    return {row["syscall"]: (row["count"], row["errors"], row["total_ms"]) for row in rows("syscalls", *options)}


def random_filter(chance):
    """The options, and what they keep of (time, tid, cpu)."""
    cpu, tid, start = chance.randrange(3), chance.randrange(1, 5), START + chance.randrange(200) * US + 500
    end = start + chance.randrange(100, 400) * US
    return chance.choice([
        ((), lambda *_: True),
        (("--cpu", cpu), lambda _, __, on: on == cpu),
        (("--tid", tid), lambda _, of, __: of == tid),
        (("--comms", f"task{tid}"), lambda _, of, __: of == tid),
        (("--time", f"{start / 1e9:.9f},{end / 1e9:.9f}"), lambda at, *_: start <= at <= end),
    ])  # fmt: skip


@pytest.mark.parametrize("seed", range(25))
def test_random_calls_keep_their_durations_through_filters_and_losses(seed):
    chance = random.Random(seed)
    options, keeps = random_filter(chance)
    recording = TraceRecording(SYS_ENTER, SYS_EXIT)
    for tid in range(1, 5):
        recording.comm(tid, f"task{tid}")
    counts, totals, open_calls = defaultdict(int), defaultdict(int), {}
    visited, last_loss = defaultdict(set), defaultdict(int)
    for step in range(600):
        time, tid = START + step * US, chance.randrange(1, 5)
        cpu = chance.randrange(3) if tid > 2 else tid
        if chance.random() < 0.02:
            recording.lost(1, time=time, cpu=cpu)
            last_loss[cpu] = time
            continue
        visited[tid].add(cpu)
        if tid in open_calls:
            number, began = open_calls.pop(tid)
            recording.trace(SYS_EXIT, tid, time=time, cpu=cpu, id=number)
            is_timed = began and all(last_loss[place] < began for place in visited[tid])
            totals[NAMES[number]] += time - began if is_timed else 0
        else:
            number, is_kept = chance.choice(list(NAMES)), keeps(time, tid, cpu)
            recording.trace(SYS_ENTER, tid, time=time, cpu=cpu, id=number)
            open_calls[tid] = (number, time if is_kept else None)
            counts[NAMES[number]] += is_kept
    recording.write()
    found = {name: (count, round((total or 0) * MS)) for name, (count, _, total) in calls(*options).items()}
    assert found == {name: (count, totals[name]) for name, count in counts.items() if count} != {}


def test_calls_that_seccomp_refused_have_a_row():
    recording = TraceRecording(SYS_ENTER, SYS_EXIT)
    for _ in range(100):
        recording.trace(SYS_EXIT, id=WRITE, ret=-1)
    recording.write()
    assert calls() == {"write": (100, 100, None)}


def test_a_return_that_was_written_twice_is_one_call():
    recording = TraceRecording(SYS_ENTER, SYS_EXIT)
    recording.trace(SYS_ENTER, time=START, id=READ)
    for _ in range(2):
        recording.trace(SYS_EXIT, time=START + MS, id=READ)
    recording.write()
    assert calls() == {"read": (1, 0, 1)}


def test_an_exec_from_a_second_thread_ends_under_the_leaders_tid():
    recording = TraceRecording(SYS_ENTER, SYS_EXIT)
    recording.comm(1, "app")
    recording.fork(1, 1, tid=2)
    recording.trace(SYS_ENTER, 1, tid=2, time=2 * START, id=EXECVE)
    recording.exit(1, tid=1)
    recording.comm(1, "tool", exec=True)
    recording.trace(SYS_EXIT, 1, time=2 * START + 3 * MS, id=EXECVE)
    recording.write()
    assert calls() == {"execve": (1, 0, 3)}


def test_no_call_reaches_into_the_next_life_of_its_tid():
    recording = TraceRecording(SYS_ENTER, SYS_EXIT)
    recording.trace(SYS_ENTER, 7, id=READ)
    recording.exit(7)
    recording.fork(7, 1)
    recording.trace(SYS_EXIT, 7, time=9 * START, id=READ)
    recording.write()
    assert calls()["read"][2] is None


def test_thinned_tracepoints_and_a_missing_half_are_refused():
    recording = TraceRecording(SYS_ENTER, SYS_EXIT)
    recording.trace(SYS_ENTER, id=READ)
    recording.trace(SYS_EXIT, id=READ)
    recording.write()
    assert "raw_syscalls:sys_enter" in refusal("syscalls", "--event", "raw_syscalls:sys_exit", status=None)
    for event in recording.events:
        event.period = 100
    recording.write()
    assert "/period=1/" in refusal("syscalls")


def switch(recording, at, leaving, coming, cpu=0, state=1):
    recording.trace(SWITCH, leaving, time=START + at, cpu=cpu, prev_comm=f"task{leaving}", prev_pid=leaving,
                    prev_state=state, next_comm=f"task{coming}", next_pid=coming)  # fmt: skip


def wake(recording, at, tid, cpu=0):
    recording.trace(WAKING, 9, time=START + at, cpu=cpu, comm=f"task{tid}", pid=tid)


def longest_waits(*options):
    return {row["tid"]: row["max_ms"] for row in rows("sched-latency", *options) if row["max_ms"]}


def test_a_task_that_still_starves_has_the_worst_wait():
    recording = TraceRecording(SWITCH, WAKING)
    wake(recording, 0, 5)
    wake(recording, MS, 6)
    switch(recording, 2 * MS, 0, 6)
    switch(recording, 500 * MS, 6, 0)
    recording.write()
    assert longest_waits() == {5: 500, 6: 1}


def test_a_wake_up_may_come_just_before_the_switch_to_sleep():
    recording = TraceRecording(SWITCH, WAKING)
    switch(recording, 0, 0, 5)
    wake(recording, MS - US, 5, cpu=1)
    switch(recording, MS, 5, 6)
    switch(recording, 8 * MS, 6, 5)
    recording.write()
    assert longest_waits()[5] == pytest.approx(7, abs=0.002)


@pytest.mark.parametrize("options", [("--cpu", "0"), ("--comms", "task5"), ("--tid", "5")])
def test_a_filter_changes_no_wait(options):
    recording = TraceRecording(SWITCH, WAKING)
    for start, cpu in ((0, 1), (100 * MS, 0)):
        wake(recording, start, 5, cpu=1 - cpu)
        switch(recording, start + 2 * MS, 0, 5, cpu)
        switch(recording, start + 3 * MS, 5, 0, cpu)
    recording.write()
    assert longest_waits(*options) == {5: 2}
