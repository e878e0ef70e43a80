"""The recipes: each as a new project with its own test, and on real recordings against perf's text."""

import json
import re
from collections import Counter
from pathlib import Path

import perfdata as p
import pytest
from profile_support import Story
from support import ROOT, folded, need, perf, perfhost, record, run

COOKBOOK = ROOT / "examples/cookbook"
RECIPES = sorted(path.name for path in COOKBOOK.glob("*.*"))


def cook(recipe, *words):
    need("rustc" if recipe.endswith(".rs") else "cc")
    return perfhost("-f", "--plugin", COOKBOOK / recipe, *words)


def rows(recipe, *words):
    return json.loads(cook(recipe, "--format", "json", *words))


def perfs(pattern):
    return re.findall(pattern, perf("script", "-G", "-i", "perf.data"), re.M)


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_recipe_is_short_listed_and_starts_a_project_that_passes_its_test(recipe):
    name, _, extension = recipe.partition(".")
    assert (COOKBOOK / recipe).read_text().count("\n") <= 60 and name in perfhost("list")
    need("cargo" if extension == "rs" else "make")
    perfhost("new", "mine", "--example", name, "--lang", {"rs": "rust", "c": "c"}[extension])
    run(*(["cargo", "test", "--offline"] if extension == "rs" else ["make", "test"]), cwd="mine")


@pytest.mark.parametrize("recipe", ["failed-syscalls.c", "failed-syscalls.rs"])
def test_failed_calls_are_perfs_and_merge(recipe):
    path = record("raw_syscalls:sys_exit", "sh", "-c", "ls /no/a /no/b || :")
    missing = len(perfs(r"NR \d+ = -2$"))
    assert (
        sum(row["count"] for row in rows(recipe, "-i", path, "-i", path) if row["error"] == "ENOENT") == 2 * missing > 0
    )


def test_bytes_and_sizes_are_perfs():
    record(
        "syscalls:sys_exit_read,syscalls:sys_exit_write",
        "dd",
        "if=/dev/zero",
        "of=/dev/null",
        "bs=1000",
        "count=50",
        "status=none",
    )
    read, written = ([int(size, 16) for size in perfs(rf"exit_{call}: 0x(\w+)")] for call in ("read", "write"))
    assert [(row["read"], row["written"]) for row in rows("io-by-process.rs")] == [(sum(read), sum(written))]
    (row,) = rows("read-sizes.c")
    assert (row["count"], row["median"], sum(bucket["count"] for bucket in row["sizes"])) == (
        len(read),
        1000,
        len(read),
    )


def test_programs_signals_wakeups_and_faults_are_perfs():
    events = "sched:sched_process_exec,sched:sched_process_exit,"
    events += "signal:signal_generate,sched:sched_waking,page-faults/period=1/"
    record(events, "-g", "sh", "-c", "/bin/true; /bin/true; /bin/true; :")
    assert {row["program"]: row["count"] for row in rows("short-lived.c")}["/bin/true"] == 3
    assert sum(row["count"] for row in rows("signals.rs") if row["signal"] == "SIGCHLD") == len(perfs(r"sig=17 "))
    woken = Counter()
    for row in rows("wakeup-chains.c"):
        woken[row["woken"]] += row["count"]
    assert woken == Counter(perfs(r"sched_waking: comm=(.*) pid="))
    assert folded(cook("page-faults.rs")).total() == len(perfs("page-faults")) > 0


def test_futex_waits_are_a_profile_in_every_format():
    Path("wait.py").write_text("import threading\nlock = threading.Lock()\nlock.acquire()\nlock.acquire(timeout=0.2)\n")
    record("syscalls:sys_enter_futex,syscalls:sys_exit_futex", "-g", "/usr/bin/python3", "wait.py")
    assert folded(cook("futex-waits.c")).total() >= 0.19e9
    for name, start in (("w.html", b"<!DOCTYPE"), ("w.svg", b"<?xml"), ("w.pb.gz", b"\x1f\x8b")):
        cook("futex-waits.c", "-o", name)
        assert Path(name).read_bytes().startswith(start)


def test_hot_branches_are_those_that_were_written():
    story = Story(p.Event("cycles", p.USUAL | p.CALLCHAIN | p.BRANCH_STACK, type=0))
    main, lex = story.address("main"), story.address("lex")
    story.at("lex", 2, branches=[(main, lex, 1), (lex, main, 2), (main, lex, 2)])
    assert [
        (row["from"], row["to"], row["count"], row["mispredicted"]) for row in rows("hot-branches.c", *story.input())
    ] == [("main", "lex", 4, 2), ("lex", "main", 2, 0)]
