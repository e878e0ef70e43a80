"""The syscalls plugin."""

import csv
import itertools
import json
import random
import re
from collections import Counter

import pytest
from perfdata import Recording
from support import PERFHOST, need, need_recording, perf, perfhost, record, refusal, run
from tracedata import SYS_ENTER, SYS_EXIT, TraceRecording

READ, WRITE, SIGRETURN, EXECVE, EXIT_GROUP = 0, 1, 15, 59, 231


def calls(**options):
    return TraceRecording(SYS_ENTER, SYS_EXIT, **options)


def call(recording, number, duration=1000, result=0, pid=1, tid=None):
    recording.trace(SYS_ENTER, pid, tid=tid, id=number)
    recording.trace(SYS_EXIT, pid, tid=tid, time=recording.time + duration, id=number, ret=result)


def rows(*options):
    return json.loads(perfhost("syscalls", "--format", "json", *options))


def test_each_format_has_the_count_errors_and_times():
    recording = calls()
    for duration, result in [(1000, 5), (2000, -4095), (6000, -4096)]:
        call(recording, READ, duration, result)
    recording.trace(SYS_ENTER, id=EXIT_GROUP)
    recording.write()
    assert perfhost("syscalls") == (
        "syscall     count  errors  total_ms  mean_us  p99_us\n"
        "read            3       1     0.009    3.000   6.000\n"
        "exit_group      1       -         -        -       -\n"
    )
    assert perfhost("syscalls", "--format", "csv").splitlines()[1:] == [
        "read,3,1,0.009,3.000,6.000",
        "exit_group,1,,,,",
    ]
    assert rows()[1] == {"syscall": "exit_group", "count": 1} | dict.fromkeys(
        ["errors", "total_ms", "mean_us", "p99_us"]
    )


def test_calls_are_paired_within_their_thread():
    recording = calls()
    recording.trace(SYS_EXIT, id=EXECVE)
    recording.trace(SYS_ENTER, 1, tid=1, id=READ)
    call(recording, READ, 5000, tid=2)
    recording.trace(SYS_EXIT, 1, tid=1, id=READ)
    recording.trace(SYS_ENTER, id=SIGRETURN)
    recording.trace(SYS_EXIT, id=-1, ret=-4)
    recording.write()
    figures = [(row["syscall"], row["count"], row["errors"], row["total_ms"]) for row in rows()]
    assert figures == [("read", 2, 0, 0.012), ("rt_sigreturn", 1, 0, 0.001)]


@pytest.mark.parametrize("count", [1, 99, 100, 101, 2500])
def test_the_p99_is_never_low_and_at_most_a_little_high(count):
    generator = random.Random(count)
    durations = [int(generator.lognormvariate(10, 2)) + 1 for _ in range(count)]
    recording = calls()
    for duration in durations:
        call(recording, WRITE, duration)
    recording.write()
    exact = sorted(durations)[-(-count * 99 // 100) - 1]
    assert exact <= round(rows()[0]["p99_us"] * 1000) <= exact * 1.004


def test_rows_split_by_process_or_name_and_keep_names_as_text():
    recording = calls()
    recording.comm(1, '=a,"b"\n')
    recording.comm(1, "worker", tid=2)
    recording.comm(3, "worker")
    for pid, tid in [(1, 1), (1, 2), (3, 3)]:
        call(recording, READ, pid=pid, tid=tid)
    recording.write()
    assert [(row["comm"], row["pid"], row["count"]) for row in rows("--by", "process")] == [
        ('=a,"b"\n', 1, 2),
        ("worker", 3, 1),
    ]
    table = csv.DictReader(perfhost("syscalls", "--by", "comm", "--format", "csv").splitlines(keepends=True))
    assert [(row["comm"], row["count"]) for row in table] == [('\'=a,"b"\n', "1"), ("worker", "2")]
    assert len(perfhost("syscalls", "--by", "comm").splitlines()) == 3


@pytest.mark.parametrize(
    ("arch", "options", "names"),
    [("x86_64", {}, {3: "close", 335: "uretprobe", 462: "mseal", 400: "syscall_400", -1: "syscall_-1"}),
     ("i686", {"long_size": 4}, {3: "read", 403: "clock_gettime64"}),
     ("aarch64", {}, {63: "read", 470: "listns"}),
     ("armv7b", {"long_size": 4, "order": ">"}, {322: "openat", 0xF0005: "set_tls", 435: "clone3"}),
     ("s390x", {"order": ">"}, {3: "syscall_3"})],
)  # fmt: skip
def test_names_follow_the_recordings_architecture(arch, options, names):
    recording = calls(arch=arch, **options)
    for number in names:
        call(recording, number)
    recording.write()
    assert {row["syscall"] for row in rows()} == set(names.values())


@pytest.mark.parametrize(("arch", "compiler"), [("x86_64", "x86_64-linux-gnu-gcc"), ("arm64", "aarch64-linux-gnu-gcc")])
def test_names_equal_those_of_the_kernels_headers(arch, compiler):
    need(compiler)
    macros = run(compiler, "-dM", "-E", "-include", "asm/unistd.h", "-", input="").stdout
    numbers = {int(number): name for name, number in re.findall(r"#define __NR_(\w+) (\d+)", macros)}
    numbers = {number: name for number, name in numbers.items() if name not in ("syscalls", "arch_specific_syscall")}
    recording = calls(arch="other")
    for rank, number in enumerate(numbers):
        recording.trace(SYS_ENTER, rank + 1, id=number)
    recording.write()
    assert len(numbers) > 250
    assert [row["syscall"] for row in rows("--arch", arch, "--by", "process")] == list(numbers.values())


def test_a_loss_is_reported_and_no_time_spans_it():
    recording = calls()
    call(recording, READ)
    recording.trace(SYS_ENTER, id=READ)
    recording.lost(40)
    recording.trace(SYS_EXIT, time=2 * 10**9, id=READ)
    recording.write()
    done = run(PERFHOST, "syscalls", "--format", "csv")
    assert done.stdout.splitlines()[1] == "read,2,0,0.001,1.000,1.000" and "40 records" in done.stderr
    perfhost("syscalls", "--save-state", "state")
    assert "80 records" in run(PERFHOST, "syscalls", "--merge-state", "state", "--merge-state", "state").stderr


def test_merging_in_any_order_equals_one_recording():
    generator = random.Random(3)
    whole = calls()
    for name in "abc":
        part = calls()
        for _ in range(300):
            figures = (
                generator.randrange(4),
                generator.randrange(1, 50000),
                generator.choice([0, -2]),
                generator.randint(1, 3),
            )
            call(part, *figures)
            call(whole, *figures)
        part.write(name)
        perfhost("syscalls", "-i", name, "--by", "process", "--save-state", f"{name}.state")
    whole.write()
    expected = rows("--by", "process")
    for order in itertools.permutations("abc"):
        assert (
            rows("--by", "process", *(word for name in order for word in ("--merge-state", f"{name}.state")))
            == expected
        )
    assert rows("--by", "process", "--jobs", "3", "-i", "c", "-i", "a", "-i", "b") == expected


def test_entries_alone_give_counts_and_other_events_a_refusal():
    recording = TraceRecording(SYS_ENTER)
    recording.trace(SYS_ENTER, id=WRITE)
    recording.write()
    assert [(row["syscall"], row["count"], row["mean_us"]) for row in rows()] == [("write", 1, None)]
    Recording().write()
    assert "perf record -e raw_syscalls:sys_enter,raw_syscalls:sys_exit" in refusal("syscalls")


def test_the_counts_of_a_real_recording_equal_perfs():
    record(
        "raw_syscalls:sys_enter,raw_syscalls:sys_exit", "--", "sh", "-c", "ls /nonesuch 2>/dev/null; ls / >/dev/null"
    )
    text = perf("script", "-F", "event,trace")
    entered = Counter(re.findall(r"sys_enter: NR (\d+)", text))
    failed = [result for result in re.findall(r"sys_exit: NR \d+ = -(\d+)", text) if int(result) < 4096]
    assert sorted(row["count"] for row in rows()) == sorted(entered.values())
    assert sum(row["errors"] or 0 for row in rows()) == len(failed) > 0


def test_a_live_run_has_counts_and_times():
    need_recording("raw_syscalls:sys_enter")
    found = rows("--", "dd", "if=/dev/zero", "of=/dev/null", "count=100", "status=none")
    assert [(row["count"], row["mean_us"] > 0) for row in found if row["syscall"] == "write"] == [(100, True)]
