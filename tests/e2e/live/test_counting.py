"""The counting plugin, and libperfhost-counters."""

import functools
import json
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest
from support import PERFHOST, ROOT, SANITIZED, compile_c, need, need_recording, perf, perfhost, refusal, run

LINE = re.compile(r"^For (\S+) val: (\d+) enable: (\d+) run: (\d+)(?: cpu: (-?\d+) thread: (-?\d+))?$", re.M)
PAGES = 3000


@functools.cache
def refusal_to_count(*options):
    return run(PERFHOST, "counting", *options, "--", "true", status=None).stderr


def need_counting(*options):
    message = refusal_to_count("-e", "page-faults:u", *options)
    if "no permission" in message or "no perf_event_open" in message:
        pytest.skip(message)


def values(text):
    return [(name, int(value)) for name, value, *_ in LINE.findall(text)]


def started(*options):
    words = [PERFHOST, "counting", *map(str, options)]
    process = subprocess.Popen(
        words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )
    assert "counting until" in process.stderr.readline()
    return process


def test_a_command_and_its_children_are_counted():
    need_counting()
    command = ["--", "sh", "-c", f"{compile_c('faulting.c', 'faulting')} {PAGES}; true"]
    (_, faults), (name, time) = values(perfhost("counting", "-e", "{page-faults,task-clock}:u", *command))
    assert PAGES <= faults < PAGES + 500 and name == "task-clock:u" and time > 0
    assert values(perfhost("counting", "-e", "page-faults:u", "--no-inherit", *command))[0][1] < 500


def test_a_tracepoint_counts_what_perf_stat_counts():
    need_recording("raw_syscalls:sys_enter")
    # dd makes one call fewer when SIGINT is ignored, as in a background job, and perf does not pass that on.
    command = ["--", "env", "--default-signal", "/bin/dd", "if=/dev/zero", "of=/dev/null", "count=1000", "status=none"]
    perf("stat", "-x,", "-o", "stat", "-e", "raw_syscalls:sys_enter", *command)
    theirs = int(Path("stat").read_text().splitlines()[-1].split(",")[0])
    assert values(perfhost("counting", "-e", "raw_syscalls:sys_ent*", *command)) == [("raw_syscalls:sys_enter", theirs)]


def test_whole_cpus_get_a_line_each_and_one_row_in_the_summary():
    need_counting("-a")
    lines = LINE.findall(perfhost("counting", "-a", "--where", "-e", "cpu-clock", "-e", "cs", "--", "sleep", "0.05"))
    cpus = os.sysconf("SC_NPROCESSORS_ONLN")
    assert [name for name, *_ in lines] == ["cpu-clock"] * cpus + ["cs"] * cpus
    assert len({line[4] for line in lines}) == cpus and all(int(line[1]) > 0.04e9 for line in lines[:cpus])
    (row,) = json.loads(perfhost("counting", "-C", "0", "-e", "cpu-clock", "--format", "json", "--", "sleep", "0.05"))
    assert row["scaled"] == row["counted"] > 0.04e9 and row["enabled_ms"] == row["running_ms"]


def test_a_running_process_is_counted_until_it_ends():
    need_counting()
    with subprocess.Popen([compile_c("faulting.c", "faulting"), str(PAGES), "wait"], stdin=subprocess.PIPE) as target:
        counter = started("-e", "page-faults:u", "-p", target.pid, "--summary")
        target.stdin.write(b"\n")
        target.stdin.flush()
        heading, row = counter.communicate(timeout=60)[0].splitlines()
    assert counter.returncode == 0 and heading.startswith("event") and PAGES <= int(row.split()[1]) < PAGES + 500


def test_an_interrupt_ends_the_counting_with_its_result():
    need_counting()
    counter = started("-e", "task-clock:u", "-t", os.getpid())
    counter.send_signal(signal.SIGINT)
    assert len(values(counter.communicate(timeout=60)[0])) == 1 and counter.returncode == 0


def test_a_failed_command_keeps_its_counts_and_fails_the_run():
    need_counting()
    assert "exited with code 7" in refusal("counting", "-o", "counts", "--", "sh", "-c", "exit 7")
    assert len(values(Path("counts").read_text())) == 4
    assert "cannot run ./nonesuch: No such file" in refusal("counting", "--", "./nonesuch")


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [(["-e", "no-such-event"], 2, "no event 'no-such-event'"), (["-C", "1-"], 2, "not a list of CPUs"),
     (["-p", "1,x"], 2, "takes ids"), (["-p", "2147483647"], 1, "there is no process"), (["-C", "60000"], 1, "CPU")],
)  # fmt: skip
def test_a_bad_request_is_refused_before_the_command_runs(options, status, words):
    assert words in refusal("counting", *options, "--", "touch", "ran", status=status)
    assert not Path("ran").exists()


def test_there_must_be_something_to_count():
    assert "nothing to count" in refusal("counting", status=2)


def test_the_example_of_the_docs_counts_through_the_installed_library():
    need_counting()
    need("pkg-config")
    if SANITIZED:
        pytest.skip("the library needs the sanitizer's runtime")
    tree = PERFHOST.parents[1]
    Path("count.c").write_text(
        re.search(r"```text\n(#include.*?)```", (ROOT / "docs/counting.md").read_text(), re.S)[1]
    )
    environment = {**os.environ, "PKG_CONFIG_PATH": str(tree / "lib/pkgconfig"), "LD_LIBRARY_PATH": str(tree / "lib")}
    flags = run("pkg-config", "--cflags", "--libs", "perfhost-counters", env=environment).stdout.split()
    program = compile_c(Path("count.c").resolve(), "count", "-Wall", "-Werror", *flags)
    assert b"libperfhost-counters.so.1\0" in program.read_bytes()
    printed = dict(line.split() for line in run(program, env=environment).stdout.splitlines())
    assert int(printed["task-clock:u"]) > 0 and int(printed["page-faults:u"]) < 50
