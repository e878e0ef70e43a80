"""gecko, against the shapes that the Firefox Profiler declares in src/types/gecko-profile.ts."""

import json
import os
from collections import Counter
from pathlib import Path

import pytest
from perfdata import OS_RELEASE, USUAL
from profile_support import (
    BASE,
    FREQUENCY,
    HOSTILE,
    MS,
    SAMPLE_ID_ALL,
    SIZE,
    Story,
    clock,
    cycles,
    faults,
    random_story,
    record_phases,
)
from support import PERFHOST, compile_c, folded, need, perfhost, record, refusal, run

NUMBER, NULL = (int, float), type(None)
# The members that are not optional, and the columns of each table in their order.
META = {"version": int, "startTime": NUMBER, "shutdownTime": NULL, "categories": list, "markerSchema": list,
        "interval": NUMBER, "stackwalk": int, "debug": int, "gcpoison": int, "asyncstack": int,
        "processType": int}  # fmt: skip
PROFILE = {"meta": dict, "libs": list, "sources": dict, "threads": list, "pausedRanges": list, "processes": list}
THREAD = {"name": str, "registerTime": NUMBER, "unregisterTime": (NUMBER, NULL), "processType": str, "tid": int,
          "pid": int,
          "stringTable": list}  # fmt: skip
TABLES = {
    "markers": dict.fromkeys(["name", "startTime", "endTime", "phase", "category", "data"], object),
    "samples": {"stack": int, "time": NUMBER, "responsiveness": NUMBER},
    "stackTable": {"prefix": (int, NULL), "frame": int},
    "frameTable": {"location": int, "relevantForJS": bool, "innerWindowID": (int, NULL), "implementation": NULL,
                   "line": (int, NULL), "column": (int, NULL), "category": int, "subcategory": int},
}  # fmt: skip


def require_shape(value, shape):
    for name, kind in shape.items():
        assert isinstance(value[name], kind), name


def gecko(*words):
    """The profile, once its shape has been checked."""
    profile = json.loads(perfhost("gecko", *words, errors="strict"))
    require_shape(profile, PROFILE)
    require_shape(profile["meta"], META)
    assert "grey" in [category["color"] for category in profile["meta"]["categories"]]
    for thread in profile["threads"]:
        require_shape(thread, THREAD)
        for name, columns in TABLES.items():
            assert thread[name]["schema"] == {column: at for at, column in enumerate(columns)}
            for row in thread[name]["data"]:
                require_shape(dict(zip(columns, row, strict=True)), columns)
        assert all(prefix is None or prefix < at for at, (prefix, _) in enumerate(thread["stackTable"]["data"]))
    return profile


def stacks(thread):
    """Each sample's frames from the root, as their name and category."""

    def frames(row):
        if row is None:
            return []
        prefix, frame = thread["stackTable"]["data"][row]
        location, *_, category, _ = thread["frameTable"]["data"][frame]
        return [*frames(prefix), (thread["stringTable"][location], category)]

    return [frames(row) for row, _, _ in thread["samples"]["data"]]


def test_frames_have_their_module_and_category_and_none_is_dropped():
    story = Story().at([0x1234, "main", BASE + SIZE - 8, "k:syscall"])
    profile = gecko(*story.input())
    assert [category["name"] for category in profile["meta"]["categories"][:2]] == ["User", "Kernel"]
    assert stacks(profile["threads"][0]) == [
        [("[unknown]", 0), (f"main (in {story.module})", 0), (f"[unknown] (in {story.module})", 0),
         ("syscall (in [kernel.kallsyms])", 1)]
    ]  # fmt: skip


def test_a_sample_without_a_call_chain_is_its_own_symbol():
    story = Story(clock(fields=USUAL)).at("lex").at([0x1234])
    assert stacks(gecko(*story.input())["threads"][0]) == [[(f"lex (in {story.module})", 0)], [("[unknown]", 0)]]


def test_a_threads_life_ends_at_its_exit_and_at_an_exec():
    story = Story().at("main")
    story.thread(11, "first")
    story.at("lex", tid=11).exit(10, 11)
    story.thread(11, "second")
    story.at("lex", tid=11).comm(10, "last", 11)
    story.process(10, "tool")
    threads = gecko(*story.at("main", 2).input())["threads"]
    assert [(t["name"], t["processName"], t["tid"], len(stacks(t)), t["unregisterTime"] is None) for t in threads] == [
        ("app", "app", 10, 1, False), ("first", "app", 11, 1, False), ("last", "app", 11, 1, True),
        ("tool", "tool", 10, 2, True),
    ]  # fmt: skip


def test_the_idle_task_is_idle_and_a_library_keeps_its_brackets_to_itself():
    story = Story().at("k:schedule", 5, pid=0)
    story.mmap(10, 0x1000, 0x1000, "/opt/a (old)/lib.so")
    profile = gecko(*story.at([0x1010]).input())
    idle, app = profile["threads"]
    categories = [category["name"] for category in profile["meta"]["categories"]]
    assert {categories[frame[6]] for frame in idle["frameTable"]["data"]} == {"Idle"} and profile["meta"][
        "product"
    ] == "app"
    assert app["stringTable"] == ["[unknown] (in /opt/a [old]/lib.so)"]
    assert "/opt/a (old)/lib.so" in [library["path"] for library in profile["libs"]]


def test_tracepoints_and_sleeps_are_markers_and_frames_have_lines():
    program = compile_c("phases.c", "phases")
    (*_, thread) = gecko(
        "-i",
        record(
            "cpu-clock,syscalls:sys_enter_clock_nanosleep",
            "--switch-events",
            "-g",
            "sh",
            "-c",
            f"{program} & sleep 0.05; wait",
        ),
        "--comms",
        "sleep",
    )["threads"]
    markers = {
        thread["stringTable"][name]: (end - start, data) for name, start, end, _, _, data in thread["markers"]["data"]
    }
    assert "which_clock" in markers["syscalls:sys_enter_clock_nanosleep"][1]["text"]
    assert "Asleep" in markers
    (thread, *_) = gecko("--comms", "phases")["threads"]
    assert any(frame[4] for frame in thread["frameTable"]["data"])


def test_the_tables_hold_each_thing_once_and_give_the_stacks_of_collapse():
    words = random_story(1, 500).input()
    seen = Counter()
    for thread in gecko(*words)["threads"]:
        for table in (thread["stringTable"], thread["stackTable"]["data"], thread["frameTable"]["data"]):
            assert len({str(row) for row in table}) == len(table)
        seen.update(";".join([thread["name"], *(name.split()[0] for name, _ in stack)]) for stack in stacks(thread))
    assert seen == folded(perfhost("collapse", *words, "--weight", "samples"))


@pytest.mark.parametrize("order", ["time", "file"])
def test_times_are_milliseconds_in_order_from_the_start_time(order):
    story = Story().at("lex", time=2003 * MS + 40).at("lex", time=2000 * MS).at("lex", time=2010 * MS + 500_000)
    profile = gecko(*story.input(), *(["--order", "file"] if order == "file" else []))
    assert profile["meta"]["startTime"] == 2000
    assert [time for _, time, _ in profile["threads"][0]["samples"]["data"]] == [0, 3.00004, 10.5]


@pytest.mark.parametrize(
    ("event", "interval"),
    [(clock(period=250_000), 0.25), (cycles(period=99, flags=SAMPLE_ID_ALL | FREQUENCY), 10.10101), (faults(), 3)],
)
def test_the_interval_is_the_one_asked_for_or_else_the_median(event, interval):
    story = Story(event)
    for time in (2000, 2003, 2005, 2100):
        story.at("lex", time=time * MS)
    assert gecko(*story.input())["meta"]["interval"] == interval


def test_the_product_and_the_system_come_from_the_recording():
    story = Story().at("main")
    story.features[OS_RELEASE] = story.string("9.9.9")
    story.process(20, "busiest")
    meta = gecko(*story.at("lex", 2, pid=20).input())["meta"]
    assert (meta["product"], meta["oscpu"], meta["abi"], meta["logicalCPUs"]) == ("busiest", "Linux 9.9.9", "x86_64", 8)


def test_colours_can_be_set_to_those_that_the_profiler_has():
    words = Story().at("main").input()
    categories = gecko(*words, "--user-color", "green", "--kernel-color", "red")["meta"]["categories"]
    assert [category["color"] for category in categories[:2]] == ["green", "red"]
    assert "lightblue" in refusal("gecko", *words, "--user-color", "teal", status=2)


def test_one_event_is_shown_with_its_hybrid_halves_joined():
    story = Story(faults(), cycles("cpu_core/cycles/"), cycles("cpu_atom/cycles/"))
    story.thread(11, "faulting")
    story.at("emit", 3, tid=11).at("lex", 2, event=1).at("lex", 2, event=2)
    assert [len(stacks(thread)) for thread in gecko(*story.input())["threads"]] == [4]
    assert "--event page-faults" in run(PERFHOST, "gecko", *story.input()).stderr


def test_hostile_names_stay_text():
    story = Story(names=HOSTILE)
    story.comm(10, '"\n\udcfe')
    (thread,) = gecko(*story.at(HOSTILE).input())["threads"]
    assert thread["name"] == '"\n\ufffd'
    assert thread["stringTable"] == [f"{name} (in {story.module})".replace("\udcff", "\ufffd") for name in HOSTILE]


def test_a_recording_without_samples_gives_a_valid_profile():
    assert gecko(*Story().input())["threads"] == []


def test_a_real_recording_has_its_inlines_and_its_length():
    (thread,) = gecko("-i", record_phases("-g"))["threads"]
    usual = Counter(";".join(name.split()[0] for name, _ in stack) for stack in stacks(thread)).most_common(1)[0][0]
    assert usual.endswith("main;work;step;spin")
    assert 150 < thread["samples"]["data"][-1][1] < 300_000


def test_the_firefox_profilers_own_code_reads_the_samples():
    need("profiler-cli")  # From npm: @firefox-devtools/profiler-cli.
    perfhost("gecko", *Story().at("main;parse", 3).at("main;emit").input(), "-o", "profile.json")
    environment = {**os.environ, "HOME": str(Path.cwd())}
    run("profiler-cli", "load", "profile.json", env=environment)
    try:
        functions = run("profiler-cli", "thread", "functions", env=environment).stdout
    finally:
        run("profiler-cli", "stop", env=environment)
    assert "parse - self: 3 (75.0%)" in functions and "main - self: 0 (0.0%), total: 4 (100.0%)" in functions
